"""Tests layouts, annotations, curved reformation, and the views that a workspace stores."""

import json
import zipfile

import numpy as np
import pytest
from PIL import Image
from scipy.spatial import KDTree


def test_each_panel_is_the_picture_of_its_view(render, marker):
    scene = [marker, "--plain", "--passes", 2, "--at", "12,27,27"]
    four = render(*scene, "--layout", "four", "--size", "122x102")
    for (row, column), view in {
        (0, 0): "axial",
        (0, 1): "3d",
        (1, 0): "coronal",
        (1, 1): "sagittal",
    }.items():
        panel = four[52 * row :, 62 * column :][:50, :60]
        assert np.abs(panel - render(*scene, "--layout", view, "--size", "60x50")).max() <= 2, view
    merged = render(*scene, "--layout", "coronal,-/coronal,axial", "--size", "122x102")
    assert np.array_equal(merged[:, :60], render(*scene, "--slice", "coronal", "--size", "60x102"))
    assert not merged[:50, 60:].any()


def test_a_panel_can_show_one_image_alone(render, marker):
    scene = [marker, "--step=invert out=other", "--overlay", "other", "--overlay-colormap", "red"]
    picture = render(*scene, "--layout", "axial:scan,axial:other", "--plain", "--size", "84x41")
    assert tuple(picture[10, 30]) == (255, 255, 255) and not picture[35, 5].any()
    assert tuple(picture[35, 48]) == (255, 0, 0) and not picture[10, 73].any()


def test_marks_lie_at_their_voxels_and_only_in_their_slice(render, volume):
    scene = [*volume(np.zeros((40, 40, 9))), "--slice", "axial", "--size", "400x400"]

    def ink(*marks):
        bare = render(*scene, "--annotations", "none")
        return np.argwhere((render(*scene, "--annotations", "marks", *marks) != bare).any(axis=2))

    arrow = ink("--arrow", "5,10,4:20,10,4")
    np.testing.assert_allclose([arrow[:, 1].min(), arrow[:, 1].max()], [55, 205], atol=2.5)
    assert np.ptp(arrow[arrow[:, 1] > 190, 0]) > 7 > np.ptp(arrow[arrow[:, 1] < 180, 0])
    assert arrow[:, 0].mean() == pytest.approx(104.5, abs=1)
    text = ink("--text", "10,30,4:Größe: <b>&")
    assert 103 < text[:, 1].min() < 110 and 60 < np.ptp(text[:, 1]) < 130
    assert len(ink("--ruler", "5,10,4:20,10,4")) > len(ink("--ruler", "5,10,4:6,10,4")) > 0
    assert len(ink("--ruler", "5,10,5:20,10,5", "--text", "1,1,3:A")) == 0


def test_the_legend_lists_the_visible_labels_in_their_colours(render, marker):
    steps = ["threshold min=0", "describe name=Block color=255,0,0"]
    steps += [
        "region shape=ball center=30,5,5 radius=2vox label=2",
        "describe label=2 color=0,255,0",
    ]
    scene = [marker, *(f"--step={step}" for step in steps), "--slice", "axial", "--at", "0,0,40"]

    def colours(*more):
        return set(map(tuple, render(*scene, "--size", "200x200", *more)[:60, :20].reshape(-1, 3)))

    both = {(255, 0, 0), (0, 255, 0)}
    assert colours("--annotations", "legend") & both == both
    assert colours("--annotations", "legend", "--label-opacity", "Block=0") & both == {(0, 255, 0)}
    assert not colours() & both


def test_the_dpi_is_stored_and_sets_the_size_of_text(render, volume, tmp_path):
    scene = [*volume(np.zeros((9, 9, 9))), "--slice", "axial", "--annotations", "letters"]
    for dpi in (150, 600):
        rows = np.nonzero(
            render(*scene, "--window", "0,1", "--size", "300x300", "--dpi", dpi).max(axis=(1, 2))
            > 128
        )
        assert Image.open(tmp_path / "out.png").info["dpi"] == pytest.approx((dpi, dpi), abs=0.02)
        assert np.ptp(rows) / dpi * 72 == pytest.approx(7.5, abs=1)


RADIUS, PITCH, TURNS, TUBE = 14, 16, 2, 3.0
HELIX_SPACING = np.array([0.5, 0.6, 0.8])


def helix(turns):
    angle = 2 * np.pi * turns
    return np.stack(
        [20 + RADIUS * np.cos(angle), 20 + RADIUS * np.sin(angle), 8 + PITCH * turns], -1
    )


@pytest.fixture
def tube(volume):
    """A helical tube in anisotropic voxels, and a curve that is clicked ten times a turn."""
    places = np.indices((80, 68, 62)).T * HELIX_SPACING
    distance = (
        KDTree(helix(np.linspace(-0.2, TURNS + 0.2, 1500)))
        .query(places, distance_upper_bound=5)[0]
        .T
    )
    source = volume(1000 * np.clip((TUBE - distance) / 1.5 + 0.5, 0, 1), "0.5,0.6,0.8")
    clicks = helix(np.linspace(0, TURNS, 10 * TURNS + 1)) / HELIX_SPACING
    curve = ":".join("{:.2f},{:.2f},{:.2f}".format(*click) for click in clicks)
    return [*source, "--curve", curve, "--window", "0,1000", "--plain"]


def test_a_straightened_helix_has_its_length_and_a_constant_width(cli, render, tube):
    length = TURNS * np.hypot(2 * np.pi * RADIUS, PITCH)
    printed = cli("render", *tube, "-o", "a.png", "--size", "9x9").stdout
    assert float(printed.split()[-2]) == pytest.approx(length, rel=0.002)
    for angle in (0, 60):
        # The width sets the scale here: 0.2 mm a pixel.
        picture = render(*tube, "--size", "1000x80", "--curve-width", 16, "--curve-angle", angle)
        cover = picture[..., 0] / 255
        assert (cover[40] > 0.5).sum() * 0.2 == pytest.approx(length, rel=0.01)
        inside = cover[:, cover[40] > 0.5]
        np.testing.assert_allclose(inside.sum(axis=0) * 0.2, 2 * TUBE, rtol=0.03)
        middle = (inside * np.arange(80)[:, None]).sum(axis=0) / inside.sum(axis=0)
        assert np.abs(middle - 39.5).max() * 0.2 < 0.5


@pytest.mark.parametrize("place", [0.13, 0.5, 0.81])
def test_the_helix_has_a_round_cross_section(render, tube, place):
    options = ["--layout", "section", "--curve-at", place, "--curve-width", 10, "--size", "100x100"]
    inside = (np.argwhere(render(*tube, *options)[..., 0] > 127) - 49.5) * 0.1
    np.testing.assert_allclose(2 * np.sqrt(np.linalg.eigvalsh(np.cov(inside.T))), TUBE, rtol=0.015)
    assert np.abs(inside.mean(axis=0)).max() < 0.1


def test_a_straight_curve_gives_the_slice(render, volume):
    values = np.random.default_rng(0).integers(0, 256, (21, 21, 5))
    scene = [*volume(values), "--window", "0,255", "--plain", "--size", "20x21"]
    picture = render(*scene, "--curve", "0,10,2:7,10,2:20,10,2", "--curve-width", 21)[..., 0]
    expected = (values[:-1, :, 2] + values[1:, :, 2]).T / 2
    assert np.abs(picture - expected).max() <= 1


def test_a_workspace_is_drawn_with_its_views_unless_options_change_them(
    cli, render, marker, tmp_path
):
    cli("process", marker, "-o", "plain.vxs")
    views = {"version": 1, "appearance": {"colormap": "green", "window": [-1000, 4000]}}
    views |= {
        "figure": {"layout": "axial", "size": [50, 40], "annotations": []},
        "cursor": [0, 0, 27],
    }
    with (
        zipfile.ZipFile(tmp_path / "plain.vxs") as old,
        zipfile.ZipFile(tmp_path / "a.vxs", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, json.dumps(views) if name == "views.json" else old.read(name))
    stored = render("a.vxs")
    assert stored.shape == (40, 50, 3) and tuple(stored.max(axis=(0, 1))) == (0, 102, 0)
    assert tuple(render("a.vxs", "--colormap", "red").max(axis=(0, 1))) == (102, 0, 0)
    small = ["--size", "40x40", "--passes", 1]
    assert np.array_equal(render("a.vxs", "--reset-views", *small), render(marker, *small))


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("--layout axal", "did you mean 'axial'"),
        ("--layout axial,3d/coronal", "as many cells"),
        ("--layout axial:pet", "pet"),
        ("--layout cpr", "no curve"),
        ("--layout four --size 2x2", "too small"),
        ("--layout four --slice axial", "--slice"),
        ("--curve 1,1,1", "two or more"),
        ("--curve 1,1,1:1,1,1", "different points"),
        ("--ruler 1,1,1:1,1,99", "--ruler"),
        ("--text 1,1,1", "words"),
        ("--annotations legnd", "legend"),
        ("--exposure 1", "--mode cinematic"),
        ("--mode cinematic --environment stdio", "did you mean 'studio'"),
        ("--label-preset 1", "--label-preset"),
        ("--dpi 0", "--dpi"),
    ],
)
def test_wrong_options_are_named(cli, marker, tmp_path, options, named):
    assert named in cli("render", marker, "-o", "a.png", *options.split(), status=2).stderr
    assert not list(tmp_path.glob("*.png"))


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--slice", "axial", "--text", "3,3,0:Here"], "lies in no slice"),
        (["--curve", "1,1,1:9,9,9", "--zoom", 2], "--curve-width"),
        (["--fps", 10], "only to movies"),
        (["--step=threshold min=1", "--label-opacity", "99=0.5"], "no label 99"),
    ],
)
def test_what_is_not_shown_is_said(cli, marker, options, said):
    scene = ["render", marker, "--size", "20x20", "--passes", 1, "-o", "a.png"]
    assert said in cli(*scene, *options).stderr
    assert not cli(*scene).stderr


def test_text_stays_in_the_picture_and_is_dark_on_white(render, volume):
    scene = [*volume(np.zeros((40, 40, 9))), "--size", "300x300", "--annotations", "marks"]
    scene += ["--background", "white", "--frame", "volume", "--passes", 1]
    dark = [(render(*scene, "--text", f"{i},20,4:Ascending aorta") < 99).sum() for i in (5, 39)]
    assert dark[0] > 200 and dark[1] == pytest.approx(dark[0], rel=0.15)
