"""Tests each segmentation step against a reference implementation, on both engines."""

import numpy as np
import pytest
import references
import scans
from jobs import SPACING, scan_of
from scipy import ndimage

SIZE = (71, 19, 13)


def blobs(size, sigma=1.5, share=0.45, seed=0):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=size), sigma)
    return field > np.quantile(field, 1 - share)


MASKS = {
    "blobs": blobs(SIZE),
    "specks": blobs((64, 9, 7), 0, 0.25),
    "flat": blobs((1, 45, 30)),
    "row": blobs((97, 1, 1)),
    "voxel": np.ones((1, 1, 1), bool),
    "empty": np.zeros((33, 4, 3), bool),
    "full": np.ones((33, 4, 3), bool),
    "spiral": references.spiral((37, 21, 15)),
}
masks = pytest.mark.parametrize("mask", MASKS.values(), ids=MASKS)


@pytest.mark.parametrize(
    ("steps", "formula"),
    [
        (["min=-3"], lambda v: v >= -3),
        (["max=2.5 label=65535"], lambda v: 65535 * (v <= 2.5)),
        (["min=-3 max=-3"], lambda v: v == -3),
        (["min=-1e9 max=1e9"], lambda v: v == v),
        (["min=1e9"], lambda v: v != v),
        (["min=40%"], lambda v: v >= 8),
        (["min=5", "max=0"], lambda v: v <= 0),
        (["min=0", "max=5 label=2"], lambda v: np.where(v <= 5, 2, 1)),
        (["min=0", "max=5 label=2 overwrite=no"], lambda v: np.where(v < 0, 2, 1)),
        (["max=10 label=2", "min=50% within=2"], lambda v: np.select([v < 5, v <= 10], [2, 1])),
    ],
)
def test_threshold(job, steps, formula):
    scan = scans.random_scan("int16", -20, 20)
    assert np.array_equal(
        job.labels(scan, *(f"threshold {step}" for step in steps)), formula(scan.values)
    )


@pytest.mark.parametrize(("low", "high"), [(0, 65535), (100, 140), (7, 7)])
def test_otsu(job, low, high):
    from_skimage = pytest.importorskip("skimage.filters").threshold_otsu
    shares = np.random.default_rng(0).beta(0.7, 2, SIZE)
    values = np.round(low + (high - low) * shares / shares.max()).astype("uint16")
    assert np.array_equal(job.labels(values, "otsu"), values > from_skimage(values))
    seen = MASKS["blobs"]
    expected = np.where(values <= from_skimage(values[seen]), 1, 2) * seen
    assert np.array_equal(job.labels(values, "otsu side=below within=2", labels=2 * seen), expected)


@masks
@pytest.mark.parametrize(
    ("length", "radius", "spacing"),
    [
        ("2vox", 2, np.ones(3)),
        ("1.5mm", 1.5, SPACING),
        ("10mm", 10, SPACING),
        ("99vox", 99, np.ones(3)),
    ],
)
def test_dilate_and_erode(job, mask, length, radius, spacing):
    sparse = mask & (np.random.default_rng(0).random(mask.shape) < (1 if radius < 3 else 0.0003))
    assert np.array_equal(
        job.relabel(sparse, f"dilate radius={length}"), references.dilate(sparse, radius, spacing)
    )
    assert np.array_equal(
        job.relabel(~sparse, f"erode radius={length}"), references.erode(~sparse, radius, spacing)
    )


@pytest.mark.parametrize("radius", [10.9, 11, 11.2, 11.4, 12, 17])
def test_a_ball_is_the_same_by_bits_and_by_distances(job, radius):
    """These radii span the engine's switch from bitwise morphology to a distance transform."""
    centre = np.zeros((67, 41, 41), bool)
    centre[33, 20, 20] = True
    squared = np.sum((np.indices(centre.shape).T - [33, 20, 20]) ** 2, axis=-1).T
    assert np.array_equal(job.relabel(centre, f"dilate radius={radius}vox"), squared <= radius**2)


@masks
def test_open_close_smooth_and_fill_holes(job, mask):
    def dilate(mask):
        return references.dilate(mask, 1.25, SPACING)

    def erode(mask):
        return references.erode(mask, 1.25, SPACING)

    assert np.array_equal(job.relabel(mask, "open radius=1.25mm"), dilate(erode(mask)))
    closed = erode(dilate(np.pad(mask, 8)))[8:-8, 8:-8, 8:-8]
    assert np.array_equal(job.relabel(mask, "close radius=1.25mm"), closed)
    assert np.array_equal(job.relabel(~mask, "fill-holes"), ndimage.binary_fill_holes(~mask))
    smooth = references.gaussian(mask * 1.0, 0.9 / SPACING)
    clear = np.abs(smooth - 0.5) > 1e-6
    assert np.array_equal(job.relabel(mask, "smooth sigma=0.9mm")[clear], smooth[clear] > 0.5)


@masks
@pytest.mark.parametrize("connectivity", [6, 26])
def test_split_islands_and_grow(job, mask, connectivity):
    components = references.connected_components(mask, connectivity)
    assert np.array_equal(job.relabel(mask, f"split connectivity={connectivity}"), components)
    expected = mask & (components <= 5) & (np.bincount(components.ravel())[components] >= 3)
    assert np.array_equal(
        job.relabel(mask, f"islands keep=5 min-size=3 connectivity={connectivity}"), expected
    )
    seed = np.unravel_index(np.argmax(components == min(components.max(), 2)), mask.shape)
    step = "grow seed={},{},{} min=65535 ".format(*seed) + f"connectivity={connectivity}"
    assert np.array_equal(
        job.labels(mask * np.uint16(65535), step), mask & (components == components[seed])
    )


def test_the_spiral_is_one_long_component():
    assert references.connected_components(MASKS["spiral"]).max() == 1


@pytest.mark.parametrize(
    ("border", "order", "axes"),
    [
        ("drop", [0, 1, 2], [0, 1, 2]),
        ("drop-sides", [0, 1, 2], [0, 1]),
        ("drop-sides", [2, 0, 1], [1, 2]),
    ],
)
def test_islands_on_the_border(job, border, order, axes):
    scan = scans.reoriented(scan_of(blobs(SIZE, 0.7, 0.1).astype("uint8")), order, [])
    components = references.connected_components(scan.values)
    dropped = np.concatenate([components.take([0, -1], axis).ravel() for axis in axes])
    expected = (components > 0) & ~np.isin(components, dropped)
    assert np.array_equal(job.labels(scan, "threshold min=1", f"islands border={border}"), expected)


def test_split_takes_free_labels_and_says_when_they_run_out(job):
    labels = np.array([2, 0, 2, 2, 2, 1, 2, 2, 4]).reshape(-1, 1, 1)
    assert list(job.relabel(labels, "split label=2").flat) == [5, 0, 2, 2, 2, 1, 3, 3, 4]
    checkers = (np.indices((64, 64, 33)).sum(axis=0) % 2).astype("uint8")
    said = job.run(checkers, ["threshold min=1", "split"], "--labels", "a.nii", status=1)
    assert all(words in said for words in ("67584 components", "islands", "--components"))


def test_a_seed_keeps_its_place_through_a_crop(job):
    values = MASKS["blobs"].astype("uint8")
    seed = "grow min=1 seed={},{},{}".format(*np.argwhere(values[30:])[0] + [30.4, 0, 0])
    components = references.connected_components(values[20:])
    expected = components == components[10:][values[30:] > 0][0]
    assert np.array_equal(job.labels(values, "crop from=20,0,0", seed), expected)
    assert "outside" in job.run(values, ["crop to=20,9,9", seed], "--labels", "a.nii", status=2)


@masks
def test_distance_and_thickness(job, mask):
    values, diagonal = np.zeros(mask.shape, "uint8"), np.linalg.norm(mask.shape * SPACING)
    distance = diagonal if mask.all() else ndimage.distance_transform_edt(mask, SPACING)
    labels = mask * np.random.default_rng(0).choice([1, 65535], mask.shape)
    assert (
        np.abs(job.values(values, "distance label=1,65535", labels=labels) - distance).max()
        <= diagonal / 65535
    )
    thickness = 2 * diagonal if mask.all() else references.thickness(mask, SPACING)
    assert (
        np.abs(job.values(values, "thickness", labels=mask) - thickness).max()
        <= 2 * diagonal / 65535
    )


@pytest.mark.parametrize("spacing", [np.ones(3), np.array([0.3, 0.4, 0.7])])
def test_thickness_of_thick_shapes(job, spacing):
    mask = blobs((34, 29, 14), 4, 0.7)
    found = job.values(scan_of(np.zeros(mask.shape, "uint8"), spacing), "thickness", labels=mask)
    assert np.abs(found - references.thickness(mask, spacing)).max() < 2e-3


@pytest.mark.parametrize("spacing", [np.ones(3), np.array([1, 0.5, 2])])
@pytest.mark.parametrize("shape", ["rough ball", "leaning slab", "cone", "one speck outside"])
def test_thickness_of_shapes_that_are_dozens_of_voxels_thick(job, shape, spacing):
    size = (45, 41, 27)
    x, y, z = ((np.indices(size).T - [21.3, 19.6, 13.2]) * spacing).T
    roughness = np.random.default_rng(0).random(size)
    mask = {
        "rough ball": np.sqrt(x**2 + y**2 + z**2) < 15 + 3 * roughness,
        "leaning slab": abs(0.8 * x + 0.5 * y + 0.3 * z) < 12,
        "cone": np.hypot(y, z) < 9 + 0.4 * x,
        "one speck outside": np.arange(31 * 21 * 14).reshape(31, 21, 14) != 700,
    }[shape]
    found = job.values(scan_of(mask.astype("uint8"), spacing), "thickness", labels=mask)
    assert np.abs(found - references.thickness_by_radii(mask, spacing)).max() < 2e-3


@pytest.mark.parametrize("step", ["mask label=2", "distance label=2,3", "thickness label=2"])
def test_a_step_on_an_absent_label_says_so(job, step):
    values = np.arange(24, dtype="uint8").reshape(2, 3, 4)
    for before in ([], ["threshold min=5"]):
        assert "no voxel with the label 2" in job.run(values, [*before, step], "-o", "a.nii")
    assert "no voxel" not in job.run(values, ["threshold min=23 label=2", step], "-o", "a.nii")


@pytest.mark.parametrize("spacing", [np.ones(3), SPACING])
@pytest.mark.parametrize("axis", range(3))
def test_fill_between(job, axis, spacing):
    size = (41, 37, 35)
    painted = np.zeros(size, bool)
    slices, shapes = (np.moveaxis(m, axis, 0) for m in (painted, blobs(size, 4, 0.5)))
    for number in (2, 3, 9, 11, 26):
        slices[number] = shapes[number]
    slices[33] = True
    expected = references.fill_between(painted, axis, spacing)
    assert expected.sum() > 3 * painted.sum()
    for step in ("fill-between", f"fill-between axis={'ijk'[axis]}"):
        assert np.array_equal(job.relabel(painted, step, spacing=spacing), expected)
    others = np.where(painted, 7, 2 * blobs(size, seed=1))
    found = job.relabel(others, "fill-between label=7 overwrite=no", spacing=spacing)
    assert np.array_equal(found, np.where(expected & (others == 0), 7, others))


def test_fill_between_makes_a_cone_of_two_discs(job):
    i, j, k = np.indices((61, 61, 21))
    beyond = np.hypot(i - 30, j - 30) - (5 + k)
    found = job.relabel((beyond <= 0) & (k % 20 == 0), "fill-between", spacing=np.ones(3))
    assert found[beyond < -1].all() and not found[beyond > 1].any()


def test_fill_between_is_not_misled_by_a_wider_gap_between_two_organs(job):
    i, j, k = np.indices((70, 15, 9))
    organs = np.hypot(abs(i - 35) - 28, j - 7) < 6
    assert np.array_equal(job.relabel(organs & (k % 4 == 0), "fill-between"), organs)


@pytest.mark.parametrize("name", ["voxel", "empty", "full", "spiral"])
def test_fill_between_says_when_there_is_no_gap(job, name):
    mask = MASKS[name]
    said = job.run(mask.astype("uint8"), ["fill-between"], "--labels", "a.nii", labels=mask)
    assert "no empty slice" in said
    assert np.array_equal(scans.read(job.folder / "a.nii").values, mask)


@pytest.mark.parametrize("count", [2, 17, 18, 60])
def test_a_long_stroke_that_leaves_the_volume(job, count):
    random = np.random.default_rng(count)
    points = np.add([30, 9, 6.5], np.cumsum(random.normal(0, [4, 2, 1], (count, 3)), axis=0)).round(
        3
    )
    labels = random.integers(0, 4, SIZE)
    near = references.stroke(SIZE, points, 1.9, SPACING)
    paint = "paint radius=1.9mm points=" + ";".join(",".join(map(str, p)) for p in points)
    assert np.array_equal(
        job.relabel(labels, "describe label=3 lock=yes", paint),
        np.where(near & (labels != 3), 1, labels),
    )
    for axis, normal in enumerate(["1,0,0", "0,-1,0", "0,0,1"]):
        disc = near & (np.indices(SIZE)[axis] == np.round(points[0, axis]))
        assert np.array_equal(
            job.relabel(labels, f"{paint} normal={normal} erase=yes"),
            np.where(disc & (labels == 1), 0, labels),
        )


@pytest.mark.parametrize("size", [(17, 13, 9), (70, 1, 35), (3, 131, 4)])
@pytest.mark.parametrize("kind", ["noise", "ties", "spiral", "no seeds"])
def test_grow_from_seeds(job, kind, size):
    random = np.random.default_rng(0)
    values = random.integers(0, 2 if kind == "ties" else 65536, size)
    seeds = (
        random.choice([1, 2, 3, 65535], size) * (random.random(size) < 0.01) * (kind != "no seeds")
    )
    if kind == "spiral":
        values, seeds = 65535 * references.spiral(size), np.zeros(size, int)
        seeds[0, 0, 0], seeds[min(5, size[0] - 2), min(1, size[1] - 1), 0] = 2, 1
    found = job.labels(values.astype("uint16"), "grow-from-seeds", labels=seeds)
    assert np.array_equal(found, references.cheapest_labels(values, seeds))


def balls(size, centres, radii, spacing):
    positions = np.moveaxis(np.indices(size), 0, -1) * spacing
    return np.any(
        [np.linalg.norm(positions - c, axis=-1) <= r for c, r in zip(centres, radii, strict=True)],
        axis=0,
    )


@pytest.mark.parametrize("spacing", [np.ones(3), np.array([1, 0.8, 1.25])])
@pytest.mark.parametrize("seed", range(3))
def test_separate_gives_the_true_count_of_overlapping_balls(job, spacing, seed):
    random, centres, radii = np.random.default_rng(seed), [np.full(3, 30.0)], [8]
    while len(centres) < 12:
        radius, direction, other = (
            random.uniform(5, 9),
            random.normal(size=3),
            random.integers(len(radii)),
        )
        centre = centres[other] + 0.88 * (radius + radii[other]) * direction / np.linalg.norm(
            direction
        )
        gaps = np.linalg.norm(centres - centre, axis=1) / (np.array(radii) + radius)
        if gaps.min() > 0.87 and np.abs(centre - 30).max() < 21:
            centres, radii = [*centres, centre], [*radii, radius]
    mask = balls((62 / spacing).astype(int), centres, radii, spacing)
    found = job.relabel(mask, "separate", spacing=spacing) > 0
    assert [
        references.connected_components(m, c).max() for m, c in ((mask, 6), (found, 6), (found, 26))
    ] == [
        1,
        12,
        12,
    ]
    assert not (found & ~mask).any()
    components = references.connected_components(found)
    beside = sum(ndimage.maximum_filter(components == n, 7) for n in range(1, 13))
    assert beside[mask & ~found].min() >= 2  # voxels are removed only between two grains
    assert ndimage.distance_transform_cdt(~found, "chessboard")[mask].max() <= 2
    assert np.array_equal(job.relabel(mask, "separate depth=20mm", spacing=spacing), mask)


@pytest.mark.parametrize("name", ["voxel", "empty", "full", "spiral", "row"])
def test_separate_leaves_what_has_no_neck(job, name):
    assert np.array_equal(job.relabel(MASKS[name], "separate"), MASKS[name])


INDEX = np.indices((21, 17, 12))
X, Y, Z = ((INDEX.T - [10, 8, 5.5]) * SPACING).T


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("region", X == X),
        ("region shape=box size=4,3,99mm", (abs(X) <= 2) & (abs(Y) <= 1.5)),
        ("region shape=ball radius=3.5mm", X**2 + Y**2 + Z**2 <= 3.5**2),
        ("region shape=ball radius=5vox center=0,0,0", (INDEX**2).sum(axis=0) <= 25),
        ("region shape=ball radius=0mm center=1,1,1", (INDEX == 1).all(axis=0)),
        ("region shape=cylinder radius=3mm", X**2 + Y**2 <= 9),
        ("region shape=cylinder", X**2 + Y**2 <= 5.25**2),
        (
            "region shape=cylinder radius=3mm axis=i length=5mm",
            (Y**2 + Z**2 <= 9) & (abs(X) <= 2.5),
        ),
        (
            "paint points=6,8,5.5;14,8,5.5 radius=2mm",
            np.maximum(abs(X) - 2, 0) ** 2 + Y**2 + Z**2 <= 4,
        ),
        ("paint points=10,8,3 radius=3mm normal=0,0,1", (X**2 + Y**2 <= 9) & (INDEX[2] == 3)),
        ("paint points=-99,0,0", X != X),
        (
            "scissors action=fill-inside outline=-0.5,-0.5,2;9.7,-0.5,2;-0.5,9.7,2",
            INDEX[0] + INDEX[1] <= 9,
        ),
        (
            "scissors action=fill-outside depth=slice outline=4,-1,-1;4,5.5,-1;4,5.5,99;4,-1,99",
            (INDEX[0] == 4) & (INDEX[1] > 5),
        ),
        (
            "scissors action=fill-inside eye=10,8,-2 "
            "outline=8.9,6.9,0;11.1,6.9,0;11.1,9.1,0;8.9,9.1,0",
            np.maximum(abs(INDEX[0] - 10), abs(INDEX[1] - 8)) < 0.55 * (INDEX[2] + 2),
        ),
    ],
)
def test_shapes(job, step, expected):
    assert np.array_equal(job.labels(np.zeros(X.shape, "uint8"), step), expected)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (["dilate"], [1, 1, 1, 2, 0, 3]),
        (["dilate overwrite=no"], [1, 1, 2, 2, 0, 3]),
        (["describe label=2 lock=yes", "dilate radius=9vox"], [1, 1, 2, 2, 1, 1]),
        (
            ["describe label=2 lock=yes", "dilate label=2", "merge from=2,3 label=0"],
            [0, 1, 2, 2, 0, 0],
        ),
        (
            ["describe label=2 lock=yes", "describe label=2 lock=no", "merge from=2,3"],
            [0, 1, 1, 1, 0, 1],
        ),
        (["paint points=3,0,0 radius=1vox min=3"], [0, 1, 2, 1, 1, 3]),
        (["paint points=1,0,0 radius=1vox label=2 erase=yes"], [0, 1, 0, 2, 0, 3]),
        (["scissors label=2 outline=2.5,-1,0;9,-1,0;2.5,9,0"], [0, 1, 2, 0, 0, 3]),
        (["grow seed=2,0,0 within=1,2 max=2 label=7"], [0, 7, 7, 2, 0, 3]),
    ],
)
def test_who_gets_a_voxel(job, steps, expected):
    values, labels = (
        np.arange(6, dtype="uint8").reshape(-1, 1, 1),
        np.reshape([0, 1, 2, 2, 0, 3], (-1, 1, 1)),
    )
    assert list(job.labels(values, *steps, labels=labels).flat) == expected


@pytest.mark.parametrize("depth", [1, 2, 3, 5])
def test_a_threshold_on_distances_includes_its_ends(job, depth):
    mask = np.pad(np.ones((13, 13, 13), bool), 1)
    scan = scan_of(np.zeros(mask.shape, "uint8"), (1, 0.5, 1))
    found = job.labels(scan, "distance", f"threshold min={depth} max={depth}", labels=mask)
    assert np.array_equal(found, ndimage.distance_transform_edt(mask, scan.spacing) == depth)


@pytest.mark.parametrize(
    ("slope", "intercept", "value", "stored"), [(0.1, 0, 7, 70), (0.3, -7.1, 13.9, 70)]
)
def test_a_threshold_includes_its_ends_under_a_float32_scale(
    cli, tmp_path, slope, intercept, value, stored
):
    file = scans.write_nifti(
        scan_of(np.arange(100, dtype="int16").reshape(4, 5, 5)), tmp_path / "in.nii"
    )
    data = file.read_bytes()
    file.write_bytes(data[:112] + np.float32([slope, intercept]).tobytes() + data[120:])
    cli("process", file, "--step", f"threshold min={value} max={value}", "--labels", "l.nii")
    assert list(np.flatnonzero(scans.read(tmp_path / "l.nii").values)) == [stored]


@pytest.mark.parametrize("radius", [4, 17, 33])
def test_close_welds_nothing_to_the_edge(job, radius):
    """The radii cover both dilation algorithms, and bit shifts within and across mask words."""
    mask = np.zeros((45, 12, 9), bool)
    mask[2:20, :9, 1:7] = mask[23:44, 1:10, 2:] = True
    grown = ndimage.distance_transform_edt(~np.pad(mask, radius + 1)) <= radius
    inner = (slice(radius + 1, -radius - 1),) * 3
    closed = (ndimage.distance_transform_edt(grown) > radius)[inner]
    assert closed[20:23].any() and not closed[:2].any()
    assert np.array_equal(job.relabel(mask, f"close radius={radius}vox"), closed)


def test_grow_from_seeds_follows_a_path_that_winds_through_thousands_of_tiles(job):
    values = np.full((200, 201, 2), 9000, "uint16")
    values[:, ::2, 0] = values[-1, 1::4, 0] = values[0, 3::4, 0] = 0
    seeds = np.zeros(values.shape, int)
    seeds[0, 0, 0], seeds[100, 100, 1] = 2, 1
    assert np.array_equal(job.labels(values, "grow-from-seeds", labels=seeds), 1 + (values == 0))
