"""Tests the steps that move the boundary between labels, on both engines."""

import json

import numpy as np
import pytest
import references
import scans
from scipy import ndimage
from skimage.filters import threshold_multiotsu
from skimage.segmentation import morphological_chan_vese, morphsnakes


def noisy_blobs(size, seed=0):
    random = np.random.default_rng(seed)
    field = ndimage.gaussian_filter(random.normal(size=size), 3)
    return random.normal(100 + 60 * (field > 0), 25).astype("int16")


def chan_vese(values, iterations, start, smoothing):
    """Runs scikit-image with the edge voxels repeated, and with its operators' turns reset."""

    def padded(operator):
        return lambda u: operator(np.pad(u, 1, "edge"))[(slice(1, -1),) * u.ndim]

    first, second = padded(morphsnakes.sup_inf), padded(morphsnakes.inf_sup)
    morphsnakes._curvop = morphsnakes._fcycle(
        [lambda u: first(second(u)), lambda u: second(first(u))]
    )
    return morphological_chan_vese(values.astype(float), iterations, start, smoothing)


def test_active_contour_on_one_slice_equals_the_method_in_two_dimensions(job):
    values = noisy_blobs((70, 50, 1))
    start = ndimage.gaussian_filter(values, 2) > 135
    found = job.labels(values, "active-contour iterations=20", labels=start)[..., 0]
    assert found.any() and np.array_equal(found, chan_vese(values[..., 0], 20, start[..., 0], 1))


@pytest.mark.parametrize("size", [(64, 21, 17), (37, 20, 2)])
@pytest.mark.parametrize(("iterations", "smoothing"), [(0, 1), (1, 0), (9, 1), (5, 2), (3, 3)])
@pytest.mark.parametrize("sign", [1, -1])
def test_active_contour_equals_scikit_image(job, size, iterations, smoothing, sign):
    values = sign * noisy_blobs(size)
    start = ndimage.gaussian_filter(sign * values, 2) > 135
    expected = chan_vese(values, iterations, start, smoothing)
    step = f"active-contour iterations={iterations} smoothing={smoothing}"
    for scan in (values, (values / 64).astype("float32")):
        assert np.array_equal(job.labels(scan, step, labels=start), expected)


def test_active_contour_finds_a_ball_from_the_means_within_a_label(job):
    distance = np.linalg.norm(np.indices((40, 40, 40)).T - 20, axis=-1).T
    values = np.random.default_rng(0).normal(
        np.select([distance < 9, distance < 16], [80, 40], -1000), 10
    )
    labels = np.select([distance < 4, distance < 15], [1, 2])
    found = job.labels(values.astype("int16"), "active-contour within=1,2", labels=labels) == 1
    # Curvature flow rounds off the voxels that stand out of the ball.
    assert found[distance < 8].all() and not found[distance > 9.5].any()


@pytest.mark.parametrize("classes", [2, 3, 4])
def test_multi_otsu_equals_scikit_image(job, tmp_path, classes):
    random = np.random.default_rng(classes)
    values = random.normal(random.choice([-20, 15, 40, 90], (30, 20, 10)), 9).astype("int16")
    job.run(values, [f"otsu classes={classes} label=3"], "--labels", "l.nii", "--summary", "s.json")
    thresholds = threshold_multiotsu(values, classes)
    assert list(
        json.loads((tmp_path / "s.json").read_text())["steps"][0]["chose"].values()
    ) == list(thresholds)
    assert np.array_equal(
        scans.read(tmp_path / "l.nii").values, 3 + np.digitize(values, thresholds, right=True)
    )


def test_multi_otsu_on_floats_with_an_outlier_and_within_a_label(job):
    random = np.random.default_rng(0)
    truth = random.integers(0, 3, (30, 20, 10))
    values = random.normal(truth, 0.05).astype("float32")
    values[0, 0, 0], truth[0, 0, 0], values[20:] = 1e38, 2, 7
    labels = 9 * (np.indices(truth.shape)[0] < 20)
    found = job.labels(values, "otsu classes=3 within=9", labels=labels)
    assert np.array_equal(found, (1 + truth) * (labels > 0))


def test_multi_otsu_leaves_a_class_empty_if_the_values_are_too_few(job):
    values = np.array([[[3, 3, 8]]], "uint8")
    assert job.labels(values, "otsu classes=4").tolist() == [[[1, 1, 2]]]


@pytest.fixture
def seeded():
    """Returns noise, and the seeds 1 and 2 beside a label 3 that cuts off the end of the volume."""
    random = np.random.default_rng(0)
    values = random.integers(0, 1000, (24, 13, 9)).astype("int32")
    labels = 3 * (random.random(values.shape) < 0.2)
    labels[18], labels[2, 2, 2], labels[12, 9, 6] = 3, 1, 2
    return values, labels


def test_a_locked_label_is_a_wall_with_no_moat(job, seeded):
    values, labels = seeded
    found = job.labels(values, "describe label=3 lock=yes", "grow-from-seeds", labels=labels)
    grown = references.cheapest_labels(values, labels % 3, walls=labels == 3)
    assert np.array_equal(found, np.where(labels == 3, 3, grown))
    assert found[17].all() and not (found[19:] % 3).any()


@pytest.mark.parametrize("overwrite", ["no", "yes"])
def test_only_the_chosen_seeds_compete(job, seeded, overwrite):
    values, labels = seeded
    found = job.labels(values, f"grow-from-seeds seeds=1,2 overwrite={overwrite}", labels=labels)
    grown = references.cheapest_labels(values, labels % 3)
    assert np.array_equal(found, np.where((labels == 3) & (overwrite == "no"), 3, grown))


def test_seeds_grow_only_within_a_label(job, seeded):
    values, labels = seeded
    labels = np.where(labels == 0, 4, labels % 3)
    found = job.labels(values, "grow-from-seeds within=4", labels=labels)
    grown = references.cheapest_labels(values, labels % 4, walls=labels == 0)
    assert np.array_equal(found, np.where(grown > 0, grown, labels))


def test_walls_hold_on_a_path_that_winds_through_thousands_of_tiles(job):
    labels = np.full((200, 201, 1), 3)
    labels[:, ::2] = labels[-1, 1::4] = labels[0, 3::4] = 0
    labels[0, 0], labels[:, 197] = 1, 3
    values = np.random.default_rng(0).integers(0, 9, labels.shape).astype("uint8")
    found = job.labels(values, "describe label=3 lock=yes", "grow-from-seeds", labels=labels)
    assert np.array_equal(found, np.where(labels == 3, 3, np.indices(labels.shape)[1] < 197))


@pytest.mark.parametrize("erase", ["no", "yes"])
def test_a_stroke_stays_within_a_label(job, erase):
    labels = np.zeros((20, 9, 5), int)
    labels[:8] = 2
    first = ["region overwrite=share"] * (erase == "yes")
    stroke = f"paint points=0,4,2;19,4,2 radius=0vox within=2 erase={erase} overwrite=share"
    rows = job.table(labels.astype("uint8"), *first, stroke, labels=labels)
    assert [row["voxels"] for row in rows] == [900 - 8 if erase == "yes" else 8, 360]
