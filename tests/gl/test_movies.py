"""Tests the movies of `render`, as ffprobe and ffmpeg read them."""

import json
import os
import subprocess

import nibabel
import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def series(tmp_path):
    """Writes five time points, 2 s apart, whose values are 0, 50, 100, 150 and 200."""
    image = nibabel.Nifti1Image(
        np.zeros((8, 8, 7, 5), "int16") + np.arange(0, 250, 50, "int16"), np.eye(4)
    )
    image.header.set_zooms((1, 1, 1, 2))
    image.header.set_xyzt_units("mm", "sec")
    image.to_filename(tmp_path / "series.nii")
    return "series.nii"


@pytest.fixture
def keys(tmp_path):
    def write(*frames):
        (tmp_path / "keys.json").write_text(json.dumps({"version": 1, "key_frames": frames}))
        return ["--key-frames", "keys.json"]

    return write


def probe(path):
    command = ["ffprobe", "-v", "error", "-count_frames", "-show_streams", "-of", "json", path]
    [stream] = json.loads(subprocess.check_output(command))["streams"]
    return stream


def frames_of(path):
    stream = probe(path)
    command = ["ffmpeg", "-v", "error", "-i", path, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    values = np.frombuffer(subprocess.check_output(command), "uint8")
    return values.reshape(-1, stream["height"], stream["width"], 3).astype(int)


def pictures_of(folder):
    return np.array([Image.open(path) for path in sorted(folder.glob("p_*.png"))], int)


@pytest.mark.parametrize(("suffix", "codec"), [("mp4", "h264"), ("webm", "vp9")])
@pytest.mark.parametrize(
    ("kind", "count"),
    [
        ("--turntable 6", 6),
        ("--sweep coronal", 41),
        ("--sweep axial --frames 9 --layout axial,3d", 9),
        ("--sweep curve --curve 0,0,0:20,0,0", 21),
        ("keys", 13),
        ("--time-series --slice axial --window 0,255", 5),
    ],
)
def test_a_movie_holds_the_frames_of_its_pictures(
    cli, tmp_path, marker, series, keys, suffix, codec, kind, count
):
    options = keys({}, {"seconds": 1.5, "turn": [90, 0]}) if kind == "keys" else kind.split()
    options += [series if "time" in kind else marker, "--size", "64x48", "--fps", 8, "--passes", 1]
    options += ["--colormap", "viridis"]
    cli("render", *options, "-o", f"./-a: b.{suffix}")
    stream = probe(tmp_path / f"-a: b.{suffix}")
    found = [
        stream[key] for key in ("codec_name", "width", "height", "nb_read_frames", "r_frame_rate")
    ]
    assert found == [codec, 64, 48, str(count), "8/1"]
    cli("render", *options, "-o", "p.png")
    assert np.abs(frames_of(tmp_path / f"-a: b.{suffix}") - pictures_of(tmp_path)).mean() < 5


@pytest.mark.parametrize("suffix", ["mp4", "webm"])
def test_an_odd_size_is_kept(cli, tmp_path, marker, suffix):
    cli("render", marker, "--sweep", "axial", "--frames", 2, "--size", "45x33", "-o", f"a.{suffix}")
    assert frames_of(tmp_path / f"a.{suffix}").shape == (2, 33, 45, 3)


def test_a_sweep_shows_each_slice_once(cli, tmp_path, volume):
    source = volume(np.zeros((4, 4, 1)) + 20 * np.arange(11))
    cli(
        "render",
        *source,
        "--sweep",
        "axial",
        "--window",
        "0,255",
        "--plain",
        "--size",
        "4x4",
        "-o",
        "p.png",
    )
    assert pictures_of(tmp_path)[:, 2, 2, 0].tolist() == list(range(0, 220, 20))


def test_steps_run_again_at_each_time_point(cli, tmp_path, series):
    options = [
        "--step",
        "calculate expr=scan+5",
        "--slice",
        "axial",
        "--window",
        "0,255",
        "--plain",
    ]
    cli("render", series, "--time-series", *options, "--size", "8x8", "-o", "p.png")
    assert pictures_of(tmp_path)[:, 4, 4, 0].tolist() == [5, 55, 105, 155, 205]


def test_key_frames_move_the_camera_the_cut_and_the_transfer_function(
    cli, render, tmp_path, volume, keys
):
    scene = [*volume(np.full((20, 20, 20), 100)), "--projection", "parallel", "--frame", "volume"]
    scene += ["--background", "white", "--annotations", "none", "--gloss", 0, "--size", "20x20"]

    def haze(opacity):
        return {"points": [{"value": v, "color": [0, 0, 0], "opacity": opacity} for v in (0, 200)]}

    def middles(*frames):
        cli("render", *scene, *keys(*frames), "--fps", 2, "--passes", 1, "-o", "p.png")
        return pictures_of(tmp_path)

    def linear(pictures):
        return ((pictures[:, 10, 10, 0] / 255 + 0.055) / 1.055) ** 2.4

    thickening = middles({"appearance": haze(0)}, {"seconds": 1, "appearance": haze(0.1)})
    np.testing.assert_allclose(linear(thickening), np.array([1, 0.95, 0.9]) ** 20, rtol=0.03)
    cut = {"cuts": {"plane": {"point": [0, 0, 4.5], "normal": [0, 0, 1]}}}
    lowering = middles({"appearance": haze(0.1)}, {"seconds": 1, "appearance": cut})
    np.testing.assert_allclose((lowering[:, :, 10, 0] < 200).sum(axis=1), [20, 12.5, 5], atol=0.5)
    turning = middles({"appearance": haze(0.02)}, {"seconds": 1, "turn": [90, 0]})
    np.testing.assert_allclose(
        linear(turning), 0.98 ** np.array([20, 20 * 2**0.5 - 1, 20]), rtol=0.03
    )


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("-o a.mp4", "needs a turntable"),
        ("-o a.avi --turntable 2", ".webm"),
        ("-o a.mp4 --turntable 2 --background transparent", "WebM"),
        ("-o a.png --turntable 721", "720"),
        ("-o a.mp4 --turntable 2 --layout slices", "3D view"),
        ("-o a.mp4 --sweep axial --slice coronal", "--sweep"),
        ("-o a.mp4 --key-frames stored", "two or more key frames"),
        ("-o a.pfm --slice axial", "3D view alone"),
    ],
)
def test_an_impossible_movie_is_refused(cli, marker, tmp_path, options, named):
    assert named in cli("render", marker, *options.split(), status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == [marker.name]


def test_a_missing_or_failing_ffmpeg_leaves_the_old_movie(cli, marker, tmp_path):
    (tmp_path / "a.mp4").write_text("old")
    (tmp_path / "bin").mkdir()
    command = ["render", marker, "--sweep", "axial", "--size", "200x200", "-o", "a.mp4"]
    env = {"PATH": str(tmp_path / "bin")}
    assert "Debian package ffmpeg" in cli(*command, status=1, env=env).stderr
    (tmp_path / "bin/ffmpeg").write_text("#!/bin/sh\necho Unknown encoder >&2\nexit 1\n")
    os.chmod(tmp_path / "bin/ffmpeg", 0o755)
    assert "Unknown encoder" in cli(*command, status=1, env=env).stderr
    assert (tmp_path / "a.mp4").read_text() == "old"


@pytest.mark.parametrize("wrong", [{"rotate": [9, 0]}, {"appearance": {"cuts": {"hi": [1, 1, 1]}}}])
def test_an_unknown_key_of_a_key_frame_is_refused(cli, marker, tmp_path, wrong):
    (tmp_path / "keys.json").write_text(json.dumps({"version": 1, "key_frames": [{}, wrong]}))
    result = cli("render", marker, "--key-frames", "keys.json", "-o", "a.png", status=1)
    assert "unknown key" in result.stderr


def test_frames_of_an_earlier_series_are_pointed_out(cli, marker):
    scene = ["render", marker, "--size", "16x16", "--passes", 1, "-o", "a.png", "--turntable"]
    assert not cli(*scene, 3).stderr
    assert "a_0003.png is left" in cli(*scene, 2).stderr
