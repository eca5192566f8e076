"""Tests each intensity filter against a reference implementation, on both engines."""

import numpy as np
import pytest
import references
import scans
from jobs import SPACING, scan_of
from scipy import ndimage

SIZES = [(37, 17, 11), (1, 1, 1), (1, 70, 3), (130, 2, 1)]
sizes = pytest.mark.parametrize("size", SIZES)


def noise(size, dtype="uint16", low=0, high=65535):
    return scans.random_scan(dtype, low, high, size).values


def worst(found, expected):
    assert found.shape == expected.shape
    return np.abs(found - expected).max()


@sizes
@pytest.mark.parametrize(
    ("length", "sigma"), [("0mm", 0), ("1vox", 1), ("900um", 0.9 / SPACING), ("12mm", 12 / SPACING)]
)
def test_gaussian(job, size, length, sigma):
    values = noise(size)
    assert (
        worst(job.values(values, f"gaussian sigma={length}"), references.gaussian(values, sigma))
        < 0.6
    )


def test_gaussian_of_real_numbers_is_within_a_level(job):
    values = noise(SIZES[0], "float32", -0.5, 0.25)
    assert (
        worst(job.values(values, "gaussian sigma=1vox"), references.gaussian(values, 1))
        <= 0.75 / 65535
    )


@sizes
@pytest.mark.parametrize(("length", "box"), [("1vox", 3), ("0.9mm", (5, 3, 3)), ("3vox", 7)])
def test_median(job, size, length, box):
    values = noise(size, "int16", -32768, 32767)
    expected = ndimage.median_filter(values, box, mode="nearest")
    assert np.array_equal(job.values(values, f"median radius={length}"), expected)


@sizes
@pytest.mark.parametrize(("length", "box"), [("0.6mm", (3, 3, 1)), ("20vox", 41)])
@pytest.mark.parametrize(
    ("step", "reference", "tolerance"),
    [
        ("mean", ndimage.uniform_filter, 0.6),
        ("minimum", ndimage.minimum_filter, 0),
        ("maximum", ndimage.maximum_filter, 0),
        ("tophat", ndimage.white_tophat, 0),
    ],
)
def test_box_filters(job, size, length, box, step, reference, tolerance):
    values = noise(size, "int16", -32768, 32767)
    expected = reference(values.astype(float), box, mode="nearest")
    assert worst(job.values(values, f"{step} radius={length}"), expected) <= tolerance


@sizes
@pytest.mark.parametrize(("high", "tolerance"), [(3000, 0.6), (65535, 0.1)])
def test_unsharp_neither_wraps_nor_clips(job, size, high, tolerance):
    values = noise(size, high=high)
    expected = values + 1.5 * (values - references.gaussian(values, 1 / SPACING))
    job.run(values, ["unsharp sigma=1mm amount=1.5"], "-o", "out.nii")
    assert worst(scans.read(job.folder / "out.nii").values, expected) <= tolerance


@sizes
def test_gradient(job, size):
    values = noise(size)
    expected = references.gradient(values, 1 / SPACING, SPACING)
    assert worst(job.values(values, "gradient sigma=1mm"), expected) <= 0.7  # within a grey level


@sizes
def test_laplacian(job, size):
    values = noise(size, "int16", -1000, 3000)
    expected = sum(
        ndimage.correlate1d(values.astype(float), [1, -2, 1], axis, mode="nearest") / spacing**2
        for axis, spacing in enumerate(SPACING)
    )
    level = 2 * (SPACING**-2.0).sum() * np.ptp(values) / 32767
    assert worst(job.values(values, "laplacian"), expected) <= 0.51 * level


@sizes
@pytest.mark.parametrize(
    ("step", "reference"),
    [
        (
            "bilateral sigma=0.8mm range=9000",
            lambda v: references.bilateral(v, 0.8 / SPACING, 9000),
        ),
        (
            "diffusion iterations=4 conductance=20000",
            lambda v: references.diffusion(v, 4, 20000, SPACING),
        ),
        (
            "nlm strength=15000 search=1mm patch=1vox",
            lambda v: references.nlm(v, 15000, (2, 1, 1), (1, 1, 1)),
        ),
    ],
)
def test_denoisers_follow_their_equations(job, size, step, reference):
    values = noise(size)
    assert worst(job.values(values, step), reference(values.astype(float))) < 0.6


@pytest.mark.parametrize("step", ["bilateral", "diffusion", "nlm"])
@pytest.mark.parametrize("contrast", [0.02, 3000])
def test_default_denoisers_halve_the_noise_and_keep_an_edge(job, step, contrast):
    clean = contrast * (np.indices((40, 30, 20))[0] >= 20)
    noisy = clean + np.random.default_rng(0).normal(0, contrast / 20, clean.shape)
    error = job.values(scan_of(noisy.astype("float32"), (1, 1, 1)), step) - clean
    assert error.std() < contrast / 40
    assert np.abs(error[19:21].mean(axis=(1, 2))).max() < contrast / 100


@pytest.mark.parametrize("step", ["bilateral", "diffusion", "nlm"])
def test_default_denoisers_leave_a_volume_without_noise_alone(job, step):
    radius = np.linalg.norm(np.indices((30, 30, 30)) - 14.3, axis=0)
    clean = (1000 * (radius < 11) + 300 * (radius < 4)).astype("int16")
    assert np.array_equal(job.values(scan_of(clean, (1, 1, 1)), step), clean)


@sizes
@pytest.mark.parametrize("contrast", [None, 3000])
def test_vesselness_follows_its_equation(job, size, contrast):
    values = noise(size)
    expected, jumps = references.vesselness(values, [0.6, 0.9, 1.35], SPACING, contrast)
    found = job.values(
        values, f"vesselness from=0.6mm to=1.35mm scales=3 contrast={contrast or 'auto'}"
    )
    assert np.abs(found - expected)[~jumps].max() <= 1 / 65535
    assert jumps.mean() < 0.01


def test_default_vesselness_prefers_a_tube_to_a_plate_and_a_blob(job):
    i, j, k = np.indices((70, 30, 30))
    tube, plate = np.hypot(i - 10, j - 15), np.abs(i - 35)
    blob = np.sqrt((i - 58) ** 2 + (j - 15) ** 2 + (k - 15) ** 2)
    values = sum(1000 * np.exp(-(distance**2) / 8) for distance in (tube, plate, blob))
    found = job.values(scan_of(values.astype("int16"), (1, 1, 1)), "vesselness")[:, 15, 15]
    assert found[10] > 0.5
    assert max(found[35], found[58]) < 0.15


@pytest.mark.parametrize(
    ("step", "formula"),
    [
        ("clamp min=-100 max=50%", lambda v, _: v.clip(-100, 1500)),
        ("clamp max=0.25", lambda v, _: np.minimum(v, 0.25)),
        ("clamp min=1e6", lambda v, _: v * 0 + 1e6),
        ("invert", lambda v, _: 2000 - v),
        ("mask", lambda v, labels: np.where(labels == 1, v, -1000)),
        ("mask label=2,3 outside=-50000", lambda v, labels: np.where(labels >= 2, v, -50000)),
    ],
)
def test_changes_of_value_are_exact(job, step, formula):
    values, labels = noise(SIZES[0], "int16", -1000, 3000), noise(SIZES[0], "uint8", 0, 3.9)[::-1]
    assert np.array_equal(
        job.values(values, step, labels=labels), formula(values.astype(float), labels)
    )


def test_crops_stay_in_place_and_in_the_source_grid(job):
    scan = scans.random_scan(size=SIZES[0])
    steps = ["threshold min=0", "crop from=2,3,1 to=99,15,9", "crop from=5,0,2 to=20,8,2"]
    affine = scan.affine.copy()
    affine[:, 3] = affine @ [5, 3, 2, 1]
    expected = scan.values[5:21, 3:9, 2:3]
    scans.assert_same(job.scan(scan, *steps), scans.Scan(expected, affine))
    assert np.array_equal(job.labels(scan, *steps), expected >= 0)
    assert np.array_equal(job.values(scan, "median", *steps, "gradient", "restore"), expected)


def test_crop_round_a_label(job):
    values, labels = noise(SIZES[0]), np.zeros(SIZES[0])
    labels[9, 1, 4] = labels[20, 5, 6] = 2
    assert np.array_equal(
        job.values(values, "crop label=2 margin=1.5mm", labels=labels), values[6:24, :8, 3:8]
    )
    assert "no voxels" in job.run(values, ["crop label=1"], "-o", "a.nii", labels=labels, status=1)


@sizes
@pytest.mark.parametrize("spacing", [(0.37, 0.37, 0.37), (1.1, 0.41, 2.9)])
@pytest.mark.parametrize(
    ("method", "order", "mode"),
    [("nearest", 0, "nearest"), ("linear", 1, "nearest"), ("cubic", 3, "mirror")],
)
def test_resample(job, size, spacing, method, order, mode):
    scan = scan_of(noise(size, high=9000))
    found = job.scan(scan, "resample spacing={},{},{}mm interpolation=".format(*spacing) + method)
    np.testing.assert_allclose(found.spacing, spacing)
    assert found.values.shape == tuple(np.maximum(np.round(size * SPACING / spacing), 1))
    centres = [
        each.affine @ [*(np.subtract(each.values.shape, 1) / 2), 1] for each in (scan, found)
    ]
    np.testing.assert_allclose(*centres, atol=1e-9)
    smooth = references.gaussian(
        scan.values, (order > 0) * np.maximum(spacing / SPACING - 1, 0) / 2
    )
    matrix = np.linalg.solve(scan.affine, found.affine) + np.outer([1e-9] * 3 + [0], [0, 0, 0, 1])
    expected = ndimage.affine_transform(
        smooth, matrix, output_shape=found.values.shape, order=order, mode=mode
    )
    assert worst(found.values, expected) < 0.6


@pytest.mark.parametrize(
    ("method", "interpolator"), [("linear", "sitkLinear"), ("cubic", "sitkBSpline")]
)
def test_resample_agrees_with_itk(job, method, interpolator):
    itk = pytest.importorskip("SimpleITK")
    steps = ["threshold min=1000", f"resample spacing=0.43mm interpolation={method}"]
    scan = scans.random_scan()
    found, labels = job.values(scan, *steps), job.labels(scan, *steps)
    source, grid = (
        itk.ReadImage(job.folder / "in.nii", itk.sitkFloat64),
        itk.ReadImage(job.folder / "out.nrrd"),
    )
    linear, nearest = (
        scans.from_itk(
            itk.Resample(source, grid, itk.Transform(), getattr(itk, name), 0.0, itk.sitkFloat64)
        ).values
        for name in (interpolator, "sitkNearestNeighbor")
    )
    assert worst(found, linear) < 1
    assert (labels != (nearest >= 1000)).mean() < 1e-3


def test_restore_after_resampling(job):
    values = noise(SIZES[0])
    assert np.array_equal(
        job.values(values, "median", "resample", "restore"), job.values(values, "resample")
    )
