"""Each step on float32 matches a float64 reference, on both engines, whole and in slabs."""

import numpy as np
import pytest
import references
import scans
from jobs import SPACING
from scipy import ndimage
from skimage.filters import threshold_otsu

SIZE = (31, 15, 520)
LABEL = "threshold min=0.1"


def smooth_noise(size=SIZE):
    white = np.random.default_rng(0).normal(size=size)
    return (0.2 * white + 3 * references.gaussian(white, 1.5)).astype("float32")


def box(rank_filter, size):
    return lambda v: rank_filter(v, size, mode="nearest")


def laplacian(values):
    return sum(
        ndimage.correlate1d(values, [1, -2, 1], axis, mode="nearest") / spacing**2
        for axis, spacing in enumerate(SPACING)
    )


def resampled(values, order, mode):
    """Resamples to 0.25 x 0.375 x 0.625 mm, which halves each spacing."""
    shape = 2 * np.array(values.shape)
    return ndimage.affine_transform(values, [0.5] * 3, -0.25, shape, order=order, mode=mode)


def region(values, seed):
    numbers, _ = ndimage.label(values)
    return (numbers == numbers[seed]) & values


HALVED = "resample spacing=0.25,0.375,0.625mm interpolation="
ROUNDED = {
    "gaussian sigma=1vox": lambda v: references.gaussian(v, 1),
    "gaussian sigma=1mm": lambda v: references.gaussian(v, 1 / SPACING),
    "gaussian sigma=2mm": lambda v: references.gaussian(v, 2 / SPACING),
    "mean radius=2vox": box(ndimage.uniform_filter, 5),
    "tophat radius=2vox": box(ndimage.white_tophat, 5),
    "unsharp sigma=1vox amount=1.5": lambda v: v + 1.5 * (v - references.gaussian(v, 1)),
    "gradient sigma=1mm": lambda v: references.gradient(v, 1 / SPACING, SPACING),
    "laplacian": laplacian,
    "bilateral sigma=0.8mm range=0.3": lambda v: references.bilateral(v, 0.8 / SPACING, 0.3),
    "diffusion iterations=4 conductance=0.5": lambda v: references.diffusion(v, 4, 0.5, SPACING),
    "nlm strength=0.4 search=1mm patch=1vox": lambda v: references.nlm(
        v, 0.4, (2, 1, 1), (1, 1, 1)
    ),
    "invert": lambda v: v.min() + v.max() - v,
    'calculate expr="exp(scan) / 3 - sqrt(abs(scan))"': lambda v: np.exp(v) / 3 - abs(v) ** 0.5,
    HALVED + "linear": lambda v: resampled(v, 1, "nearest"),
    HALVED + "cubic": lambda v: resampled(v, 3, "mirror"),
    f"{LABEL};distance": lambda v: ndimage.distance_transform_edt(v >= 0.1, SPACING),
}
EXACT = {
    "median radius=1vox": box(ndimage.median_filter, 3),
    "median radius=2vox": box(ndimage.median_filter, 5),
    "median radius=0.6mm": box(ndimage.median_filter, (3, 3, 1)),
    "median radius=0.9mm": box(ndimage.median_filter, (5, 3, 3)),
    "minimum radius=2vox": box(ndimage.minimum_filter, 5),
    "maximum radius=5vox": box(ndimage.maximum_filter, 11),
    "clamp min=-0.25 max=0.5": lambda v: v.clip(-0.25, 0.5),
    f"{LABEL};mask outside=-7": lambda v: np.where(v >= 0.1, v, -7),
    "crop from=2,3,4 to=30,9,200": lambda v: v[2:31, 3:10, 4:201],
    "median;restore": lambda v: v,
    HALVED + "nearest": lambda v: v.repeat(2, 0).repeat(2, 1).repeat(2, 2),
}
LABELS = {
    "threshold min=-0.1 max=0.3": lambda v: (v >= -0.1) & (v <= 0.3),
    "threshold min=40%": lambda v: v >= 0.4 * v.max(),
    "grow seed=5,5,5 min=-0.35": lambda v: region(v >= -0.35, (5, 5, 5)),
    "paint points=0,0,0 radius=999vox min=0.2": lambda v: v >= 0.2,
}


@pytest.fixture(params=["whole", "slabs"])
def result_of(request, job):
    def run(values, steps, output="-o"):
        limit = ["--memory", "8M" if "resample" in steps else "1500K"]
        said = job.run(
            values, steps.split(";"), output, "out.nrrd", *limit * (request.param == "slabs")
        )
        assert ("runs in slabs" in said) == (request.param == "slabs")
        return scans.read(job.folder / "out.nrrd").values

    return run


@pytest.mark.parametrize("steps", [*ROUNDED, *EXACT])
def test_values(result_of, steps):
    values = smooth_noise()
    expected = (ROUNDED | EXACT)[steps](values.astype(float))
    found = result_of(values, steps)
    assert found.dtype == np.float32 and found.shape == expected.shape
    assert np.abs(found - expected).max() <= (1e-5 * np.ptp(expected) if steps in ROUNDED else 0)


@pytest.mark.parametrize("steps", LABELS)
def test_labels(result_of, steps):
    values = smooth_noise()
    expected = LABELS[steps](values.astype(float))
    assert 0 < expected.mean() < 1
    assert np.array_equal(result_of(values, steps, "--labels"), expected)


def test_vesselness(result_of):
    values = smooth_noise()
    expected, jumps = references.vesselness(values, [0.6], SPACING)
    found = result_of(values, "vesselness from=0.6mm to=0.6mm scales=1")
    assert np.abs(found - expected)[~jumps].max() <= 1e-5
    assert jumps.mean() < 0.01


def test_thickness(job):
    values = smooth_noise((19, 13, 11))
    expected = references.thickness(values >= -0.2, SPACING)
    assert (
        np.abs(job.values(values, "threshold min=-0.2", "thickness") - expected).max()
        <= 1e-5 * expected.max()
    )


@pytest.mark.parametrize("seed", range(3))
def test_otsu_on_classes_that_overlap(result_of, seed):
    random = np.random.default_rng(seed)
    values = (random.normal(size=SIZE) + 2.5 * (smooth_noise() > 0.1)).astype("float32")
    exact = values.astype(float)
    found = result_of(values, "otsu", "--labels")

    # The between-class variance of every split of the sorted values, with no bins at all.
    ordered = np.sort(exact, axis=None)
    below = np.arange(1, ordered.size)
    variances = np.cumsum(ordered - exact.mean())[:-1] ** 2 / (below * (ordered.size - below))
    assert variances[np.count_nonzero(found == 0) - 1] >= (1 - 1e-7) * variances.max()

    bins = np.floor(ordered / 2 ** np.ceil(np.log2(np.ptp(exact) / 65532)) + 0.5)
    variances = np.cumsum(bins - bins.mean())[:-1] ** 2 / (below * (ordered.size - below))
    assert np.array_equal(found, exact > ordered[np.argmax(variances * (np.diff(bins) > 0))])


@pytest.mark.parametrize("outlier", [0, 400, 1e38])
def test_grow_from_seeds(job, outlier):
    """An outlier of 400 is near enough to stretch the range, and must cost no precision."""
    values = smooth_noise((31, 23, 17))
    values[3, 3, 3] += outlier
    random = np.random.default_rng(0)
    seeds = random.integers(1, 9, values.shape) * (random.random(values.shape) < 0.003)
    expected = references.cheapest_labels(values.astype(float), seeds)
    found = job.labels(values, "grow-from-seeds", labels=seeds)
    if outlier > 1e30:  # All paths into that voxel cost the same in float64.
        found[3, 3, 3] = expected[3, 3, 3]
    assert np.array_equal(found, expected)


@pytest.mark.parametrize("outlier", [None, 1e38, -1e38, np.nan, np.inf])
def test_otsu_and_statistics_survive_an_outlier(job, outlier):
    solid = smooth_noise((40, 30, 20)) > 0.3
    values = (solid + np.random.default_rng(1).normal(0, 0.05, solid.shape)).astype("float32")
    threshold = threshold_otsu(values)
    if outlier is not None:
        values[0, 0, 0] = outlier
    found = job.labels(values, "otsu")
    assert np.array_equal(found.ravel()[1:], values.ravel()[1:] > max(threshold, 0.5))

    [row] = job.table(values, "region")
    valid = values[np.isfinite(values)].astype(float)
    assert (row["mean"], row["std"]) == pytest.approx((valid.mean(), valid.std()), rel=1e-6)
    assert (row["min"], row["max"]) == pytest.approx((valid.min(), valid.max()), rel=1e-7)


@pytest.mark.parametrize(
    "step", ["gaussian", "median", "minimum", "maximum", "mean", "bilateral range=9"]
)
def test_nan_stays_missing_and_pulls_no_neighbour(job, step):
    values = 5 + np.random.default_rng(0).random((20, 17, 11), "float32")
    values[3:9, 4:9, 2:7] = values[15, 15, 9] = np.nan
    found = job.values(values, step)
    assert np.array_equal(np.isnan(found), np.isnan(values))
    assert np.nanmin(found) >= 5 and np.nanmax(found) <= 6


@pytest.mark.parametrize(("border", "kept"), [("drop", [300]), ("drop-sides", [20, 300, 497])])
def test_missing_slices_at_the_ends_are_outside_the_volume(result_of, border, kept):
    values = np.zeros(SIZE, "float32")
    values[:, :, :20] = values[:, :, 500:] = values[15, 7, 299] = np.nan
    for k in (20, 300, 497):
        values[14:17, 6:9, k : k + 3] = 1
    found = result_of(values, f"threshold min=1;islands border={border}", "--labels")
    assert list(np.flatnonzero(found[15, 7])) == [k + i for k in kept for i in range(3)]


@pytest.mark.parametrize("dtype", ["float32", "float64", "int32", "uint32"])
def test_a_plain_conversion_keeps_every_value(job, dtype):
    values = scans.random_scan(dtype, 0, 2**31 - 1).values
    values[3:9] = 0
    found = job.values(values)
    assert found.dtype == values.dtype and np.array_equal(found, values)
