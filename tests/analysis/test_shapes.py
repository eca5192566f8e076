"""Tests the optional columns against IBSI, SciPy and formulas, and what is built on them."""

import json

import numpy as np
import pytest
import scans
from jobs import SPACING, rows_of, scan_of
from scipy import ndimage, stats
from scipy.spatial import ConvexHull
from scipy.spatial.distance import pdist
from scipy.spatial.transform import Rotation
from skimage.measure import euler_number

ALL = ["--columns", "all"]
TURN = Rotation.from_euler("xyz", [25, 40, 65], degrees=True).as_matrix()


def points_of(extent, spacing):
    """The position of each voxel in mm from a point near the middle, as [i, j, k, axis]."""
    size = (extent / np.asarray(spacing)).astype(int)
    return (np.moveaxis(np.indices(size), 0, -1) - size / 2 + [0.21, 0.37, 0.13]) * spacing


def row_of(job, mask, spacing):
    (row,) = job.table(scan_of(mask.astype("uint8"), spacing), "threshold min=1", more=ALL)
    return row


@pytest.fixture
def blobs():
    random = np.random.default_rng(5)
    field = ndimage.gaussian_filter(random.normal(size=(45, 33, 21)), 1.3)
    labels = np.where(field > 0.07, 1, np.where(field < -0.1, 4, 0))
    return random.gamma(2, 100, field.shape).astype("float32"), labels


def components_of(labels):
    """The mask of each 6-connected component, in the order of the table's rows."""
    masks = []
    for label in np.unique(labels)[1:]:
        numbers, count = ndimage.label(label == labels.T)
        masks += sorted(((numbers == n + 1).T for n in range(count)), key=lambda m: -m.sum())
    return masks


def test_the_digital_phantom_of_ibsi(cli, engine, real_scan, tmp_path):
    folder = real_scan("jobs/ibsi_phantom")
    scan, mask = next(folder.rglob("phantom.nii*")), next(folder.rglob("mask.nii*"))
    cli("process", scan, "--with-labels", mask, "--engine", engine, *ALL, "--table", "t.csv")
    (row,) = rows_of(tmp_path / "t.csv")
    for name, known in json.loads((folder / "expected.json").read_text())["columns"].items():
        assert abs(row[name] - known["value"]) <= known["tolerance"], name


@pytest.mark.parametrize("spacing", [(0.5, 0.5, 0.5), (0.4, 0.5, 0.9)])
@pytest.mark.parametrize("kind", ["ellipsoid", "rod", "plate", "torus"])
def test_oblique_shapes_follow_their_formulas(job, spacing, kind):
    x, y, z = np.moveaxis(points_of(76, spacing) @ TURN, -1, 0)
    mask, variances, diameter, solidity, euler = {
        "ellipsoid": (
            (x / 30) ** 2 + (y / 20) ** 2 + (z / 12) ** 2 <= 1,
            [180, 80, 28.8],
            60,
            1,
            1,
        ),
        "rod": (
            (abs(x) <= 30) & (np.hypot(y, z) <= 9),
            [300, 20.25, 20.25],
            np.hypot(60, 18),
            1,
            1,
        ),
        "plate": (
            (abs(x) <= 27) & (abs(y) <= 18) & (abs(z) <= 6),
            [243, 108, 12],
            np.linalg.norm([54, 36, 12]),
            1,
            1,
        ),
        # The hull of a torus is a cylinder with the outer half of the tube.
        "torus": (np.hypot(np.hypot(x, y) - 24, z) <= 9, [318.4, 318.4, 20.25], 66, 0.7, 0),
    }[kind]
    row = row_of(job, mask, spacing)
    axes = 4 * np.sqrt(variances)
    found = [row[f"{name}_axis_mm"] for name in ("major", "minor", "least")]
    np.testing.assert_allclose(found, axes, rtol=0.005)
    np.testing.assert_allclose([row["elongation"], row["flatness"]], axes[1:] / axes[0], rtol=0.005)
    assert row["max_diameter_mm"] == pytest.approx(diameter, abs=max(spacing))
    # The hull lies on the outermost voxels, up to half a voxel outside the true surface.
    assert 0.9 * solidity < row["solidity"] < solidity
    assert row["euler"] == euler
    along = np.dot([row["major_l"], row["major_p"], row["major_s"]], TURN)
    assert abs(along[2]) < 0.01 and (kind == "torus" or abs(along[0]) > 0.9999)


def test_the_axial_axes_lie_in_the_axial_plane_however_the_file_is_stored(job):
    x, y, z = np.moveaxis(points_of(70, (0.5, 0.5, 2)), -1, 0)
    mask = ((0.8 * x + 0.6 * y) / 22) ** 2 + ((0.8 * y - 0.6 * x) / 9) ** 2 + (z / 33) ** 2 <= 1
    upright = scan_of(mask.astype("uint8"), (0.5, 0.5, 2))
    for scan in upright, scans.Scan(upright.values.T, upright.affine[:, [2, 1, 0, 3]]):
        (row,) = job.table(scan, "threshold min=1", more=ALL)
        assert [row["axial_long_mm"], row["axial_short_mm"]] == pytest.approx([44, 18], abs=0.6)


def test_each_component_agrees_with_scipy(job, blobs):
    values, labels = blobs
    more = [*ALL, "--instances", "n.nrrd"]
    rows = job.table(values, option="--components", more=more, labels=labels)
    instances = scans.read(job.folder / "n.nrrd").values
    assert instances.dtype == "uint32" and instances.max() == len(rows) > 40
    faces = np.vstack([np.eye(3), -np.eye(3)]) / 2
    for number, (row, mask) in enumerate(zip(rows, components_of(labels), strict=True), 1):
        assert np.array_equal(instances == number, mask)
        own, voxels = values[mask].astype(float), np.argwhere(mask)
        found = [row["p10"], row["median"], row["p90"]]
        assert found == pytest.approx(np.percentile(own, [10, 50, 90]))
        assert row["euler"] == euler_number(mask, 3)
        hull = ConvexHull((voxels[:, None] + faces).reshape(-1, 3) * SPACING)
        assert row["max_diameter_mm"] == pytest.approx(pdist(hull.points[hull.vertices]).max())
        if len(own) == 1:
            assert (row["solidity"], row["major_axis_mm"], row["flatness"]) == (1, 0, "")
            continue
        assert [row["skewness"], row["kurtosis"]] == pytest.approx(
            [stats.skew(own), stats.kurtosis(own)], abs=1e-6
        )
        variances = np.linalg.eigvalsh(np.cov((voxels * SPACING).T)).clip(0)
        found = [row[f"{name}_axis_mm"] for name in ("least", "minor", "major")]
        assert found == pytest.approx(4 * np.sqrt(variances), abs=1e-6)


@pytest.mark.parametrize("spacing", [(0.7, 0.7, 5), (3, 0.8, 0.8)])
@pytest.mark.parametrize("radius", [15, 22.3, 40])
def test_the_area_of_a_ball_in_thick_slices(job, spacing, radius):
    mask = np.linalg.norm(points_of(2 * radius + 14, spacing), axis=-1) <= radius
    (row,) = job.table(scan_of(mask.astype("uint8"), spacing), "threshold min=1")
    assert row["surface_area_mm2"] == pytest.approx(4 * np.pi * radius**2, rel=0.03)


def test_components_are_filtered_and_coloured_by_any_column(job, blobs):
    values, labels = blobs
    rows = job.table(values, option="--components", more=ALL, labels=labels)
    kept, medians = labels.copy(), np.zeros(labels.shape)
    for row, mask in zip(rows, components_of(labels), strict=True):
        meets = (row["solidity"] < 0.8 and row["p90"] > 350) or row["voxels"] == 2
        kept[mask] *= meets or row["label"] == 4
        medians[mask] = row["median"] * (row["label"] == 4)
    assert 0 < (kept == 1).sum() < (labels == 1).sum()
    where = 'where="solidity < 0.8 and p90 > 350 or voxels == 2"'
    assert np.array_equal(job.labels(values, f"islands {where}", labels=labels), kept)
    elsewhere = ["calculate expr=scan out=b", "invert", f"islands in=b {where}"]
    assert np.array_equal(job.labels(values, *elsewhere, labels=labels), kept)
    mapped = job.values(values, "map-components label=4 column=median", labels=labels)
    np.testing.assert_allclose(mapped, medians, rtol=1e-6)


def test_all_columns_suit_a_micro_ct(job):
    row = row_of(job, np.ones((9, 9, 9)), (0.02, 0.02, 0.02))
    assert (row["peak"], row["median"]) == ("", 1)


def test_splitting_some_labels_leaves_the_others(job):
    labels = (
        np.array([9, 0, 1, 9, 0, 1, 1, 9, 2, 0, 2, 2]).reshape(-1, 1, 1).repeat(2, 1).repeat(2, 2)
    )
    found = job.relabel(labels, "split label=1,2")[:, 0, 0]
    assert list(found) == [9, 0, 3, 9, 0, 1, 1, 9, 4, 0, 2, 2]


@pytest.mark.parametrize("memory", [[], ["--memory", "6MB"]])
def test_histograms_and_profiles(job, memory):
    random = np.random.default_rng(1)
    values = random.integers(-20, 20, (128, 128, 96)).astype("int16")
    labels = random.integers(0, 3, values.shape)
    labels[..., :2] = labels[..., 40] = 0
    outputs = ["--histogram", "h.csv", "--profile", "p.csv", *memory]
    assert ("in slabs" in job.run(values, [], *outputs, labels=labels)) == bool(memory)
    counts = [tuple(row.values()) for row in rows_of(job.folder / "h.csv")]
    assert counts == [
        (label, *pair)
        for label in (1, 2)
        for pair in zip(*np.unique(values[labels == label], return_counts=True), strict=True)
    ]
    rows = rows_of(job.folder / "p.csv")
    assert [row["slice"] for row in rows] == 2 * list(range(2, 96))
    for row in rows:
        k = int(row["slice"])
        own = values[..., k][labels[..., k] == row["label"]]
        assert row["voxels"] == own.size
        assert row["mean"] == (pytest.approx(own.mean()) if own.size else "")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--step=islands where=sphericty>1"], "sphericity"),
        (["--step=islands where=voxels>"], "where=voxels>"),
        (["--step=islands where=volume_mm3>1"], "spacing"),
        (["--branches", "b.csv"], "no step makes a skeleton"),
        (["--report", "r.pdf"], ".html"),
    ],
)
def test_mistakes_are_named(cli, tmp_path, options, said):
    np.save(tmp_path / "a.npy", np.ones((4, 4, 4), "uint8"))
    job = ["process", "a.npy", "--step=threshold min=1", "--table", "t.csv"]
    assert said in cli(*job, *options, status=2).stderr


@pytest.mark.parametrize(
    "options",
    [
        ["--columns", "median"],
        ["--instances", "n.nii"],
        ["--report", "r.html"],
        ["--step=islands where=voxels>9"],
        ["--step=pores"],
        ["--step=align"],
    ],
)
def test_what_cannot_stream_says_so_first(cli, tmp_path, options):
    np.save(tmp_path / "a.npy", np.ones((200, 128, 128), "uint8"))
    job = ["process", "a.npy", "--step=threshold min=1", "--table", "t.csv", "--memory", "8MB"]
    assert "in slabs" in cli(*job).stderr
    error = cli(*job, *options, "--plan", status=1).stderr
    assert options[0].removeprefix("--step=").split()[0] in error
