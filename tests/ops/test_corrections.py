"""Tests the removal of shading and of rings, on phantoms whose clean form is known."""

import numpy as np
import pytest
import scans
from jobs import scan_of
from scipy import ndimage

SIZE = (64, 60, 40)
X, Y, Z = (np.indices(SIZE).T / (np.array(SIZE) - 1) * 2 - 1).T
RANDOM_FIELD = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=SIZE), 2)
HEAD = X**2 + Y**2 + Z**2 < 0.9
ROD = X**2 + Y**2 < 0.8
PHANTOMS = {
    "bias field": (
        HEAD * np.where(RANDOM_FIELD > 0, 1000, 700),
        np.exp(0.25 * X - 0.2 * Y * Z + 0.1 * Z**2),
    ),
    "cupping": (ROD * np.where(RANDOM_FIELD > 0.03, 0, 1000), 0.75 + 0.4 * (X**2 + Y**2)),
    "no background": (np.full(SIZE, 1000), 1 + 0.2 * X + 0.1 * Y**2),
}


def shaded(name):
    clean, field = PHANTOMS[name]
    return np.abs(np.random.default_rng(1).normal(clean * field, 15)).astype("uint16")


def unevenness(corrected, values, name):
    """The coefficient of variation, over the object, of the shading that is left."""
    clean, field = PHANTOMS[name]
    left = field[clean > 0] * corrected[clean > 0] / values[clean > 0]
    return left.std() / left.mean()


@pytest.mark.parametrize("name", PHANTOMS)
def test_shading_is_removed_as_well_as_by_n4(job, name):
    itk = pytest.importorskip("SimpleITK")
    values, inside = shaded(name), PHANTOMS[name][0] > 0
    found = job.values(values, "correct-background")
    image, mask = (
        itk.GetImageFromArray(values.astype("float32")),
        itk.GetImageFromArray(inside.astype("uint8")),
    )
    n4 = itk.N4BiasFieldCorrectionImageFilter()
    n4.Execute(itk.Shrink(image, [2] * 3), itk.Shrink(mask, [2] * 3))
    expected = values / np.exp(itk.GetArrayFromImage(n4.GetLogBiasFieldAsImage(image)))
    before, ours, theirs = (
        unevenness(result, values, name) for result in (values, found, expected)
    )
    assert ours < max(1.2 * theirs, 0.005) and ours < before / 4, (before, ours, theirs)
    assert np.log(found[inside]).mean() == pytest.approx(np.log(values[inside]).mean(), abs=0.01)


def test_shading_counts_from_zero_and_spares_missing_voxels(job):
    values = shaded("cupping").astype("float32")
    values[:9, :9] = np.nan
    plain = job.values(values, "correct-background")
    np.testing.assert_allclose(
        job.values(values - 1000, "correct-background zero=-1000") + 1000, plain, atol=1
    )
    assert np.array_equal(np.isnan(plain), np.isnan(values))


def test_a_ct_without_a_unit_is_known_by_its_air(job):
    values = shaded("cupping").astype("int16") - 1000
    assert np.array_equal(
        job.values(values, "correct-background"),
        job.values(values, "correct-background zero=-1000"),
    )


def test_an_even_volume_stays_as_it_is(job):
    np.testing.assert_allclose(job.values(np.full(SIZE, 5, "uint8"), "correct-background"), 5, 1e-5)


def test_shading_is_fitted_within_a_label(job):
    values = shaded("cupping")
    values[~ROD] = 3000
    found = job.values(values, "correct-background within=1", labels=PHANTOMS["cupping"][0] > 0)
    assert unevenness(found, values, "cupping") < 0.02


def ringed(centre, slices=3):
    """Returns a centred porous rod with noise, and rings that differ from slice to slice."""
    random = np.random.default_rng(0)
    i, j = np.indices((201, 190))
    radius = np.hypot(i - centre[0], j - centre[1])
    pores = ndimage.gaussian_filter(random.normal(size=(201, 190, slices)), (4, 4, 0)) > 0.07
    clean = ndimage.gaussian_filter(
        2000.0 + 6000 * ((radius < 80)[..., None] & ~pores), (0.8, 0.8, 0)
    )
    rings = np.zeros(clean.shape)
    for k in range(slices):
        for place in np.array([10, 22, 37, 50, 66]) + random.uniform(-3, 3, 5):
            rings[..., k] += random.choice([-500, 400]) * np.exp(
                -0.5 * ((radius - place) / random.uniform(0.5, 1)) ** 2
            )
    return random.normal(clean, 100), rings


def rms(values):
    return np.sqrt(np.nanmean(np.square(values)))


@pytest.mark.parametrize("dtype", ["uint16", "float32"])
@pytest.mark.parametrize(("centre", "more"), [((100, 94.5), ""), ((91.3, 99), " center=91.3,99,0")])
def test_rings_go_and_the_sample_stays(job, dtype, centre, more):
    clean, rings = ringed(centre)
    if dtype == "float32":
        clean[40:50, 60:70] = np.nan

    def corrected(values):
        return job.values(scan_of(values.astype(dtype), (1, 1, 1)), "remove-rings" + more)

    found = corrected(clean + rings)
    assert np.array_equal(np.isnan(found), np.isnan(clean))
    assert rms(found - clean) < 0.25 * rms(rings)
    assert rms(corrected(clean) - clean) < 20


def test_rings_keep_their_centre_through_a_crop(job, tmp_path):
    clean, rings = ringed((100, 94.5))
    job.run(
        scan_of((clean + rings).astype("uint16"), (1, 1, 1)),
        ["crop from=60,0,0", "remove-rings"],
        "-o",
        "out.nii",
    )
    assert rms(scans.read(tmp_path / "out.nii").values - clean[60:]) < 0.3 * rms(rings[60:])
