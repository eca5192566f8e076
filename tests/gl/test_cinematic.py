"""Tests the path tracer against physics, and against Mitsuba 3."""

import numpy as np
import pytest
from scattering import Cloud, relative_error

WHITE, BLACK = (1, 1, 1), (0, 0, 0)
CINEMATIC = ["--mode", "cinematic", "--plain"]
RAW = [*CINEMATIC, "--denoise", "off", "--projection", "parallel", "--frame", "volume"]


def ball(side=24, radius=9, centre=None):
    distance = np.linalg.norm(np.indices((side,) * 3).T - (centre or (side - 1) / 2), axis=-1).T
    return 1000 * np.clip((radius - distance) / 3 + 0.5, 0, 1)


@pytest.mark.parametrize(
    "material",
    [
        "--surfaces 0",
        "--surfaces 1 --gloss 1",
        "--surfaces 0.5 --gloss 0.3 --clip 1,-1,0 --window=-2,-1",
        "--step=threshold~min=900 --step=describe~color=255,255,255 --label-mode inside",
    ],
)
def test_a_white_medium_vanishes_in_a_white_furnace(light, volume, preset, material):
    scene = [*volume(ball()), "--preset", preset((0, WHITE, 0), (1000, WHITE, 0.3))]
    scene += [word.replace("~", " ") for word in material.split()]
    furnace = ["--environment", "uniform", "--background", "white", "--bounces", 500]
    picture = light(*scene, *RAW, *furnace, "--size", "16x16", "--passes", 1024)
    assert picture[4:12, 4:12].mean() == pytest.approx(1, abs=0.01)
    assert np.abs(picture.reshape(4, 4, 4, 4, 3).mean(axis=(1, 3)) - 1).max() < 0.02
    # The medium is there: the same light reaches the camera with nothing behind it.
    alone = light(*scene, *RAW, "--environment", "uniform", "--size", "16x16", "--passes", 16)
    assert alone[6:10, 6:10].mean() > 0.8


@pytest.mark.parametrize("degrees", [0, 40])
@pytest.mark.parametrize("opacity", [0.02, 0.2])
def test_a_black_slab_follows_beer_and_lambert(light, volume, preset, degrees, opacity):
    slab = volume(np.full((60, 16, 30), 500), "1,0.5,2")
    options = ["--preset", preset((0, BLACK, opacity), (1000, BLACK, opacity)), "--gloss", 0]
    options += ["--background", "white", "--turn", f"{degrees},0", "--size", "16x16"]
    picture = light(*slab, *RAW, *options, "--passes", 4)
    expected = (1 - opacity) ** (8 / np.cos(np.radians(degrees)))
    np.testing.assert_allclose(picture[6:10, 6:10], expected, rtol=0.002)


def test_a_scattering_cloud_equals_mitsubas(programs, tmp_path):
    scene = Cloud(programs / "voxelsmith-cli", tmp_path, 16)
    expected, _ = scene.by_mitsuba(16384)
    assert relative_error(scene.by_voxelsmith(2048)[0], expected) < 0.03
    assert relative_error(expected[:, ::-1], expected) > 0.5


@pytest.fixture
def solid(volume, preset):
    opaque = preset((400, (0.9, 0.9, 0.9), 0), (600, (0.9, 0.9, 0.9), 0.99))
    return [*volume(ball()), "--preset", opaque, *CINEMATIC, "--size", "48x48"]


def test_the_same_settings_give_the_same_picture(light, solid):
    first = light(*solid, "--passes", 8)
    assert np.array_equal(light(*solid, "--passes", 8), first)
    np.testing.assert_allclose(light(*solid, "--passes", 8, "--exposure", 2), 4 * first, rtol=1e-5)


def test_the_denoiser_removes_most_of_the_noise_and_keeps_the_brightness(light, solid):
    expected = light(*solid, "--passes", 512, "--denoise", "off")
    raw, denoised = (light(*solid, "--passes", 8, "--denoise", on) for on in ("off", "on"))
    assert relative_error(denoised, expected) < 0.6 * relative_error(raw, expected)
    assert denoised.mean() == pytest.approx(expected.mean(), rel=0.03)


def test_tone_mapping_rises_steadily_and_does_not_clip(render, light, solid):
    options = [*solid, "--passes", 8, "--exposure", 1.5, "--environment", "uniform"]
    shown = [render(*options[:-3], stops, *options[-2:])[24, 24, 0] for stops in (-4, -2, 0, 2, 4)]
    assert light(*options).max() > 1.5
    assert np.diff(shown).min() > 5 and shown[-1] < 255


def test_the_lens_blurs_only_what_is_out_of_focus(light, volume, preset):
    values = np.zeros((40, 80, 40))
    values[4:16, 2, :] = values[24:36, 77, :] = 1000
    scene = [*volume(values), "--preset", preset((100, BLACK, 0), (300, BLACK, 0.9999)), *RAW]
    scene += ["--background", "white", "--gloss", 0, "--size", "80x80", "--passes", 32]

    def blurred_pixels(*lens):
        row = light(*scene, *lens)[36:44, :, 0].mean(axis=0)
        return [int(((half > 0.1) & (half < 0.9)).sum()) for half in np.split(row, 2)]

    assert max(blurred_pixels()) <= 4
    near, far = blurred_pixels("--aperture", 0.2, "--focus", "10,2,20")
    assert near <= 4 and far > 12
    near, far = blurred_pixels("--aperture", 0.2, "--focus", "30,77,20")
    assert far <= 4 and near > 12
    assert blurred_pixels("--aperture", 0.2)[0] <= 4


@pytest.fixture
def panorama(tmp_path):
    """Writes a panorama that is red at the viewer's left, and blue at the right."""
    import mitsuba

    mitsuba.set_variant("scalar_rgb")

    def write(name, scale=1):
        values = np.zeros((32, 64, 3), "float32")
        values[8:24, 8:24, 0], values[8:24, 40:56, 2] = scale, 3 * scale
        mitsuba.Bitmap(values).write(str(tmp_path / name))
        return name

    return write


def test_a_panorama_lights_the_sides_that_it_faces(light, solid, panorama):
    options = [*solid, "--passes", 16, "--environment"]
    picture = light(*options, panorama("a.hdr"))
    left, right = picture[20:28, 6:12].mean(axis=(0, 1)), picture[20:28, 36:42].mean(axis=(0, 1))
    assert left[0] > 5 * right[0] and right[2] > 5 * left[2]
    assert relative_error(light(*options, panorama("b.exr", 512)), picture) < 0.02
    turned = light(*options, "a.hdr", "--environment-turn", 180)
    assert turned[20:28, 36:42, 0].mean() == pytest.approx(left[0], rel=0.15)


@pytest.mark.parametrize("name", ["a.hdr", "a.exr"])
def test_a_damaged_panorama_is_named(cli, tmp_path, solid, panorama, name):
    whole = (tmp_path / panorama(name)).read_bytes()
    command = ["render", *solid, "--environment", name, "-o", "a.png"]
    for length in (0, 20, len(whole) - 40, len(whole) - 1):
        (tmp_path / name).write_bytes(whole[:length])
        assert name in cli(*command, status=1, timeout=60).stderr
    panorama(name, 0)
    assert "black" in cli(*command, status=1).stderr
    assert not (tmp_path / "a.png").exists()


def test_labels_cuts_and_overlays_cover_the_pixels_that_the_raycaster_gives_them(render, solid):
    steps = ["region shape=ball center=6,8,12 radius=4vox", "describe color=0,255,0"]
    steps += ["distance out=depth", "region shape=ball center=20,20,20 radius=3vox label=2"]
    scene = [*solid, *(f"--step={step}" for step in steps), "--clip", "superior", "--turn", "20,25"]
    scene += ["--overlay", "depth", "--overlay-opacity", 0.1, "--background", "transparent"]
    dim = ["--passes", 16, "--exposure", -1.5]
    traced = render(*scene, *dim)
    cast = render(*(word if word != "cinematic" else "composite" for word in scene), "--passes", 16)
    assert np.abs(traced[..., 3] - cast[..., 3]).mean() < 1.5
    # The label also sheds green light on its surroundings, so only its own pixels are compared.
    label = (cast[..., 1] > 1.4 * cast[..., 0]) & (cast[..., 3] == 255)
    assert label.sum() > 60
    assert (traced[label, 1] > 1.4 * traced[label, 0]).mean() > 0.9
    assert not np.array_equal(traced, render(*scene, *dim, "--overlay-colormap", "blue"))
