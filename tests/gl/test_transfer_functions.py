"""Tests transfer functions over gradient magnitude, those of labels, and the framing of a view."""

import numpy as np
import pytest

BLACK = (0, 0, 0)
THROUGH = [
    "--projection",
    "parallel",
    "--frame",
    "volume",
    "--background",
    "white",
    "--gloss",
    "0",
    "--passes",
    "2",
]
MODES = ["composite", "cinematic"]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("values", "gradients", "thickness"),
    [
        ([200, 600], [0, 1e9], (40, 10)),
        ([200, 600], [20, 60], (0, 10)),
        ([200, 400], [0, 20], (20, 0)),
        ([4000, 5000], [0, 1e9], (0, 0)),
    ],
)
def test_a_region_absorbs_where_value_and_gradient_lie_in_it(
    light, volume, preset, mode, values, gradients, thickness
):
    # Along the rays, the values rise by 10 a millimetre at the left and by 40 at the right.
    depth = 2.0 * np.arange(40)
    ramps = np.stack([10 * depth] * 8 + [40 * depth] * 8)[..., None].repeat(16, axis=2)
    region = {"values": values, "gradients": gradients, "color": BLACK, "opacity": 0.03}
    file = preset((0, BLACK, 0), (1000, BLACK, 0), regions=[region])
    scene = [*volume(ramps, "1,2,1"), "--preset", file, "--mode", mode, "--size", "16x16"]
    found = light(*scene, *THROUGH)[8, [2, 13], 0]
    np.testing.assert_allclose(found, 0.97 ** np.array(thickness), rtol=0.01)


def test_a_transparent_region_leaves_only_boundaries(light, volume, preset):
    block = np.zeros((16, 60, 16))
    block[:, 10:50] = 1000
    erased = {"values": [-1e4, 1e4], "gradients": [0, 100], "opacity": 0}
    file = preset((400, BLACK, 0), (500, BLACK, 0.05), regions=[erased])
    assert 0.8 < light(*volume(block), "--preset", file, *THROUGH, "--size", "8x8")[4, 4, 0] < 0.9


@pytest.mark.parametrize("mode", MODES)
def test_a_label_has_its_own_function_or_vanishes(light, volume, preset, mode):
    values = np.full((30, 20, 10), 500)
    scene = [*volume(values), "--preset", preset((0, BLACK, 0.02), (1000, BLACK, 0.02))]
    for label, centre in (1, "4.5,9.5,4.5"), (2, "24.5,9.5,4.5"):
        scene += [f"--step=region shape=box center={centre} size=10,10,10vox label={label}"]
    scene += ["--step=describe label=2 name=Table", "--mode", mode, "--size", "30x10", *THROUGH]
    dense = preset((0, BLACK, 0), (1000, BLACK, 0.2), name="dense.json")
    scene += ["--label-preset", f"1={dense}", "--label-preset", "Table=none"]

    def across(*more):
        return light(*scene, "--zoom", 3, *more)[5, [4, 15, 25], 0]

    np.testing.assert_allclose(across(), [0.9**10 * 0.98**10, 0.98**20, 0.98**9], rtol=0.02)
    np.testing.assert_allclose(across("--label-mode", "alone"), [0.9**10, 1, 1], rtol=0.02)
    np.testing.assert_allclose(across("--hide-labels"), [0.98**20] * 3, rtol=0.02)


def test_a_vanishing_label_takes_nothing_from_its_neighbour(light, volume, preset):
    scene = [*volume(np.full((30, 20, 10), 500)), "--step=threshold min=0 label=2"]
    scene += ["--step=region shape=box center=14.5,9.5,4.5 size=10,10,10vox", "--size", "30x10"]
    scene += ["--label-preset", f"1={preset((0, BLACK, 0), (1000, BLACK, 0.2))}", *THROUGH]
    seen = light(*scene, "--label-preset", "2=none", "--zoom", 3)
    np.testing.assert_allclose(seen[5, 15, 0], 0.9**10, rtol=0.02)


def test_too_many_functions_of_labels_are_refused(cli, volume, preset):
    scene = volume(np.arange(20).reshape(20, 1, 1).repeat(2, 1).repeat(2, 2))
    for label in range(1, 17):
        file = preset((0, BLACK, 0), (label, BLACK, 1), name=f"{label}.json")
        scene += [f"--step=threshold min={label} max={label} label={label}"]
        scene += ["--label-preset", f"{label}={file}"]
    assert "at most 15" in cli("render", *scene, "-o", "a.png", status=2).stderr


def filled(picture):
    """The shares of the height and the width that the visible part spans, and its middle."""
    places = np.argwhere(picture[..., 3] > 25)
    low, high = places.min(axis=0), places.max(axis=0) + 1
    return (high - low) / picture.shape[:2], (high + low) / 2 / picture.shape[:2]


@pytest.mark.parametrize(
    "options",
    [
        "--size 96x96",
        "--size 160x60 --turn 40,30",
        "--size 60x160 --projection parallel --view left",
        "--size 96x64 --angle 90 --mode iso --iso 500",
        "--size 96x96 --crop 0,0,0:13,63,63",
        "--size 96x96 --step=crop~from=8,0,0~to=40,20,63",
        "--size 96x96 --step=region~shape=ball~center=50,50,9~radius=2vox --label-mode alone",
        "--size 48x48 --mode cinematic",
    ],
)
def test_what_is_visible_fills_the_picture(render, volume, options):
    values = np.zeros((64, 64, 64))
    values[6:26, 8:14, 44:52] = 1000
    words = [word.replace("~", " ") for word in options.split()]
    scene = [*volume(values), "--plain", "--background", "transparent", "--passes", 2, *words]
    shares, middle = filled(render(*scene))
    assert 0.8 < shares.max() < 0.95
    np.testing.assert_allclose(middle, 0.5, atol=0.04)
    if "crop~" not in options:
        assert filled(render(*scene, "--frame", "volume"))[0].max() < 0.7
