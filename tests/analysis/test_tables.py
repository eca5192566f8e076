"""Tests statistics tables against NumPy and formulas."""

import numpy as np
import pytest
import references
import scans
from jobs import scan_of
from scipy import ndimage

START = ["label", "voxels", "volume_mm3", "mean", "std", "min", "max"]


def statistics_of(scan, mask):
    values = scan.values[mask].astype(float)
    return [
        values.size,
        values.size * scan.spacing.prod(),
        values.mean(),
        values.std(),
        values.min(),
        values.max(),
    ]


@pytest.mark.parametrize("size", [(71, 9, 8), (1, 1, 1), (1, 40, 33)])
@pytest.mark.parametrize("connectivity", [None, 6, 26])
def test_tables(job, size, connectivity):
    scan = scans.random_scan("int16", -32768, 32767, size)
    labels = np.random.default_rng(0).choice([65535, 0, 0, 0, 0, 1, 1, 7], size)
    labels.flat[0] = 1
    parts = [(label, labels == label) for label in np.unique(labels) if label]
    options = {}
    if connectivity:
        numbered = [
            (label, references.connected_components(mask, connectivity)) for label, mask in parts
        ]
        parts = [
            (label, components == n + 1)
            for label, components in numbered
            for n in range(components.max())
        ]
        options = {"option": "--components", "more": ["--connectivity", connectivity]}
    rows = job.table(scan, labels=labels, **options)
    assert list(rows[0])[:7] == START
    for row, (label, mask) in zip(rows, parts, strict=True):
        indices = np.argwhere(mask)
        centroid = (scan.affine @ [*indices.mean(axis=0), 1])[:3]
        expected = [
            label,
            *statistics_of(scan, mask),
            *centroid,
            *indices.min(axis=0),
            *indices.max(axis=0),
        ]
        np.testing.assert_allclose(list(row.values())[:16], expected, rtol=1e-6, atol=1e-4)


def test_measures(job):
    scan = scans.random_scan()
    steps = [
        "threshold max=0",
        "threshold min=2000 label=2",
        'measure name="=a, b" of=1,2',
        "measure label=1,2",
        "measure label=9 of=9",
    ]
    named, both, empty = job.table(scan, *steps, option="--measures")
    dark, bright = scan.values <= 0, scan.values >= 2000
    assert list(named)[:8] == ["name", *START[1:], "fraction"]
    assert (named["name"], both["name"]) == ("'=a, b", "measure2")
    np.testing.assert_allclose(
        list(named.values())[1:8],
        [*statistics_of(scan, dark), dark.sum() / (dark | bright).sum()],
        rtol=1e-6,
    )
    assert both["fraction"] == pytest.approx((dark | bright).mean())
    assert (empty["voxels"], empty["mean"], empty["fraction"]) == (0, "", "")


def shape(kind, spacing, tilted):
    """Returns the mask, volume and area of a sphere (radius 21.3) or slab (40 coarsest voxels)."""
    unit = max(spacing)
    turn = scans.random_scan().affine[:3, :3] if tilted else np.eye(3)
    size = (np.full(3, 50 if kind == "ball" else 124) * unit / spacing).astype(int)
    # Local thickness is short by twice the distance from a sphere's centre to the nearest voxel.
    shift = 0.1 if kind == "ball" else 0.37
    points = (
        (np.indices(size).T - size / 2 + shift) * spacing @ (turn / np.linalg.norm(turn, axis=0))
    )
    if kind == "ball":
        radius = 21.3 * unit
        return (
            radius >= np.linalg.norm(points, axis=-1).T,
            4 / 3 * np.pi * radius**3,
            4 * np.pi * radius**2,
        )
    return (
        np.all(np.abs(points) <= np.array([40, 40, 20]) * unit, axis=-1).T,
        256000 * unit**3,
        25600 * unit**2,
    )


@pytest.mark.parametrize("spacing", [(1, 1, 1), (0.5, 0.5, 1)])
@pytest.mark.parametrize(
    ("kind", "tilted", "across"), [("ball", False, 42.6), ("slab", False, 40), ("slab", True, 40)]
)
def test_statistics_of_shapes_from_a_formula(job, spacing, kind, tilted, across):
    mask, volume, area = shape(kind, spacing, tilted)
    (row,) = job.table(scan_of(mask.astype("uint8"), spacing), "threshold min=1", "thickness")
    assert row["volume_mm3"] == pytest.approx(volume, rel=0.01)
    assert row["surface_area_mm2"] == pytest.approx(area, rel=0.03)
    assert row["equivalent_diameter_mm"] == pytest.approx(np.cbrt(6 * volume / np.pi), rel=0.01)
    assert row["sphericity"] == pytest.approx(np.cbrt(36 * np.pi * volume**2) / area, rel=0.03)
    assert row["max"] == pytest.approx(across, abs=1)
    assert row["unit"] == "mm"


def test_a_hundred_thousand_touching_balls_are_counted(job):
    counts, pitch = np.array([50, 50, 40]), 8
    random = np.random.default_rng(0)
    centres = (
        (np.indices(counts).reshape(3, -1).T + 0.5) * pitch
        + 2
        + random.uniform(-0.4, 0.4, (counts.prod(), 3))
    )
    mask = np.zeros(counts * pitch + 5, "uint8")
    for offset in references.offsets((5, 5, 5)):
        voxels = centres.round().astype(int) + offset
        mask[tuple(voxels[np.linalg.norm(voxels - centres, axis=1) <= 4.4].T)] = 1
    assert ndimage.label(mask)[1] < 100
    job.run(scan_of(mask, (1, 1, 1)), ["threshold min=1", "separate"], "--components", "out.csv")
    assert len((job.folder / "out.csv").read_text().splitlines()) - 1 == pytest.approx(
        100_000, rel=0.01
    )


def test_millions_of_components(job):
    checkers = (np.indices((200, 200, 100), "uint8").sum(axis=0) % 2).astype("uint8")
    job.run(checkers, ["threshold min=1"], "--components", "out.csv")
    with (job.folder / "out.csv").open() as table:
        assert sum(line.startswith("1,1,") for line in table) == 2_000_000


def test_no_labels_give_an_empty_table_and_no_mesh(job):
    values = np.zeros((3, 3, 3), "uint8")
    assert job.table(values, "threshold min=1", option="--components") == []
    assert "no surface" in job.run(values, ["threshold min=1"], "--mesh", "a.stl", status=1)
