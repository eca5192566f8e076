"""Tests the `render` command."""

import json

import numpy as np
import pytest
from PIL import Image


@pytest.mark.parametrize(
    ("options", "quadrant"),
    [
        ("--view anterior", "upper right"),
        ("--view posterior --mode mip", "upper left"),
        ("--view left --projection parallel", "upper left"),
        ("--view right", "upper right"),
        ("--view superior", "upper left"),
        ("--view inferior", "upper right"),
        ("--slice axial", "upper right"),
        ("--slice coronal", "upper right"),
        ("--slice sagittal", "upper left"),
    ],
)
def test_views_are_in_patient_orientation(render, marker, options, quadrant):
    picture = render(marker, *options.split(), "--frame", "volume", "--plain", "--size", "80x60")
    assert picture.shape == (60, 80, 3)
    y, x = np.argwhere(picture.max(axis=2) > 50).mean(axis=0)
    assert f"{'upper' if y < 25 else 'lower'} {'left' if x < 35 else 'right'}" == quadrant
    assert not picture[-1].any()


def test_window_maps_values_linearly(render, marker):
    for view in (["--slice", "axial"], ["--mode", "mip", "--projection", "parallel"]):
        picture = render(marker, *view, "--window", "-2000,3000", "--plain", "--size", "41x41")
        assert (picture[10, 30, 0], picture[35, 5, 0]) == (153, 51)


def test_letters_need_a_known_orientation(cli, render, marker):
    def annotated(*source):
        options = [*source, "--slice", "axial", "--size", "99x99"]
        return (render(*options) != render(*options, "--plain")).any()

    cli("process", marker, "-o", "a.raw")
    assert annotated(marker)
    assert not annotated("a.raw", "--raw", "41x41x41")


def test_a_preset_file_sets_the_colour(render, marker, tmp_path):
    points = [{"value": v, "color": [0, 1, 0], "opacity": o} for v, o in ((0, 0), (500, 1))]
    (tmp_path / "green.json").write_text(json.dumps({"version": 1, "points": points}))
    red, green, _ = render(marker, "--preset", "green.json", "--plain", "--size", "41x41")[20, 20]
    assert green > red + 100


def test_every_way_to_the_screen_draws_the_same_labels(render, marker, engine):
    options = [marker, "--step", "median", "--step", "threshold min=0", "--size", "64x64"]
    expected = render(*options, "--engine", "cpu")
    assert expected[32, 32, 2] > expected[32, 32, 0] + 30
    for interop in ("on", "off"):
        assert np.array_equal(render(*options, "--engine", engine, "--interop", interop), expected)


@pytest.fixture
def speckles(tmp_path):
    """Writes noise from 0 to 255 to a file with LPS axes, and gives its values as [i, j, k]."""
    values = np.random.default_rng(5).integers(0, 256, (21, 21, 21)).astype("int16")
    values.T.tofile(tmp_path / "speckles.raw")
    source = "speckles.raw --raw 21x21x21 --type int16 --orientation LPS --spacing 1"
    return f"{source} --window 0,255 --sampling nearest --plain --size 21x21".split(), values


@pytest.mark.parametrize(
    ("mode", "reduce"), [("mip", np.max), ("minip", np.min), ("average", np.mean)]
)
def test_projections_and_slabs_equal_numpy(render, speckles, mode, reduce):
    source, values = speckles
    for options, rows in [
        (f"--mode {mode} --projection parallel", slice(None)),
        (f"--mode {mode} --projection parallel --crop 0,4,0:20,11,20", slice(4, 12)),
        (f"--mode {mode} --projection parallel --clip anterior --at 10,12.5,10", slice(13, None)),
        (f"--slice coronal --slab 6 --slab-mode {mode} --at 10,7,10", slice(4, 11)),
        (f"--slice coronal --slab 6 --slab-mode {mode} --at 10,1,10", slice(0, 5)),
    ]:
        expected = reduce(values[:, rows], axis=1).T[::-1]
        assert np.abs(render(*source, *options.split())[..., 0] - expected).max() <= 0.6, options


@pytest.mark.parametrize(
    ("name", "entry", "published"),
    [
        ("viridis", 0, (0.267004, 0.004874, 0.329415)),
        ("viridis", 100, (0.166617, 0.463708, 0.558119)),
        ("viridis", 255, (0.993248, 0.906157, 0.143936)),
        ("hot", 0, (0.0416, 0, 0)),
        ("hot", 100, (1, 0.071078, 0)),
        ("coolwarm", 0, (0.229806, 0.298718, 0.753683)),
        ("coolwarm", 255, (0.705673, 0.015556, 0.150233)),
        ("inferno", 0, (0.001462, 0.000466, 0.013866)),
        ("inferno", 100, (0.565854, 0.143567, 0.408258)),
        ("inferno", 255, (0.988362, 0.998364, 0.644924)),
    ],
)
def test_published_colour_maps_match_matplotlib(render, speckles, name, entry, published):
    source, values = speckles
    picture = render(*source, "--slice", "coronal", "--colormap", name)
    drawn = picture[values[:, 10].T[::-1] == entry]
    assert np.abs(drawn - 255 * np.array(published)).max() < 0.51


def test_colour_maps_run_from_dark_to_light(render, speckles):
    source, values = speckles
    order = np.argsort(values[:, 10].T[::-1].ravel())
    for name in ("grey", "heat", "ice", "meadow"):
        for sense, flags in ((1, []), (-1, ["--invert"])):
            picture = render(*source, "--slice", "coronal", "--colormap", name, *flags)
            lightness = sense * (picture.reshape(-1, 3) @ [0.21, 0.72, 0.07])[order]
            assert np.diff(lightness).min() > -1
            assert np.ptp(lightness) > 150
            assert (np.ptp(picture, axis=2).max() > 50) == (name != "grey")


def test_a_transparent_picture_over_black_is_the_plain_one(render, marker):
    options = [marker, "--plain", "--size", "64x64", "--turn", "30,20"]
    clear, plain = render(*options, "--background", "transparent"), render(*options)
    opacity = clear[..., 3]
    assert clear.shape == (64, 64, 4)
    assert ((opacity > 0) & (opacity < 255)).sum() > 20
    assert not plain[opacity == 0].max() > 12
    assert np.abs(clear[opacity == 255, :3] - plain[opacity == 255]).max() <= 1
    assert (opacity == 255).sum() > 300


def test_a_turntable_passes_the_four_sides(cli, render, marker, tmp_path):
    options = [marker, "--mode", "mip", "--plain", "--size", "48x48"]
    cli("render", *options, "--turntable", "4", "-o", "spin.png")
    assert len(list(tmp_path.glob("spin*"))) == 4
    for number, side in enumerate(["anterior", "left", "posterior", "right"], 1):
        frame = np.asarray(Image.open(tmp_path / f"spin_{number:04}.png"))
        assert np.abs(frame - render(*options, "--view", side)).mean() < 0.5, side


def test_a_picture_can_be_wider_than_a_texture(render, marker):
    picture = render(marker, "--slice", "axial", "--plain", "--size", "40000x41")
    narrow = render(marker, "--slice", "axial", "--plain", "--size", "100x41")
    assert np.abs(picture[:, 19950:20050] - narrow).max() <= 1
    assert narrow.max() == 255


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("--at 41,0,0", "--at"),
        ("--crop 0,0,0:41,5,5", "--crop"),
        ("--crop 5,0,0:4,5,5", "--crop"),
        ("--clip 0,0,0", "--clip"),
        ("--iso 5", "--mode iso"),
        ("--slab 5", "--slice"),
        ("--label-opacity 1=2", "--label-opacity"),
        ("--colormap heet", "did you mean 'heat'"),
        ("--size 60000x60000", "million pixels"),
        ("--turntable 3 --slice axial", "--turntable"),
    ],
)
def test_wrong_options_are_named(cli, marker, tmp_path, options, named):
    assert named in cli("render", marker, "-o", "a.png", *options.split(), status=2).stderr
    assert not list(tmp_path.glob("*.png"))


def test_a_turned_volume_stays_in_the_picture(render, speckles):
    for projection in ("parallel", "perspective"):
        options = ["--mode", "mip", "--turn", "45,35", "--projection", projection]
        picture = render(*speckles[0][:-1], "90x60", *options)
        assert picture[30, 45].all()
        assert (picture[[0, -1]].max(axis=2) > 0).sum() <= 8


def test_options_without_effect_get_a_notice(cli, marker):
    options = ["--slice", "axial", "--view", "left", "--label-mode", "alone", "--size", "9x9"]
    notices = cli("render", marker, *options, "-o", "a.png").stderr
    assert "--view do not apply" in notices
    assert "no labels" in notices


def test_rays_of_more_steps_than_a_float_counts_end(cli, marker):
    far = ["--spacing", "1000,1000,0.000001", "--size", "32x32", "--passes", 1]
    cli("render", marker, *far, "-o", "out.png", timeout=100)


def test_an_overlay_and_a_label_are_chosen_by_name(cli, tmp_path, marker):
    steps = ["threshold min=0", "describe name=Block", "distance out=depth"]
    scene = [marker, *(f"--step={step}" for step in steps), "--slice", "axial", "--at", "12,27,27"]
    pictures = {
        "bare": ["--hide-labels"],
        "named": ["--label-opacity", "Block=0"],
        "fused": ["--hide-labels", "--overlay", "depth", "--overlay-colormap", "spectrum"],
    }
    for name, options in pictures.items():
        cli("render", *scene, *options, "--plain", "--size", "82x82", "-o", f"{name}.png")
    bare, named, fused = (
        np.asarray(Image.open(tmp_path / f"{name}.png").convert("RGB"), int) for name in pictures
    )
    assert np.array_equal(named, bare)
    coloured = np.ptp(fused, axis=-1) > 50
    assert coloured.mean() == pytest.approx((18 / 41) ** 2, rel=0.3)
    assert np.ptp(bare, axis=-1).max() == 0
