"""Tests `classify`: its features, its accuracy, its file, and its use on other scans."""

import json
import shutil

import nibabel
import numpy as np
import pytest
import scans
from jobs import SPACING, scan_of
from project import ROOT
from scipy import ndimage

SIZE = (48, 40, 70)
STEP = "classify scale=4vox"


def dice(found, expected):
    return 2 * (found & expected).sum() / (found.sum() + expected.sum())


def textures(seed=0, size=SIZE):
    """Returns three phases, of which 2 and 5 differ only in their noise, and strokes on them."""
    random = np.random.default_rng(seed)
    field = ndimage.gaussian_filter(random.normal(size=size), 7 * SPACING[1] / SPACING)
    truth = np.array([1, 2, 5])[np.digitize(field, np.quantile(field, [0.33, 0.67]))]
    values = random.normal(np.where(truth == 1, 900, 1200), np.where(truth == 5, 150, 20))
    strokes = np.zeros(size, int)
    strokes[:, 5::10, 4::12] = truth[:, 5::10, 4::12]
    return values.astype("int16"), truth, strokes


@pytest.mark.parametrize("dtype", ["int16", "float32"])
def test_phases_that_differ_in_texture_alone_are_told_apart(job, dtype):
    values, truth, strokes = textures()
    values = values * np.float32(1e-12) if dtype == "float32" else values
    found = job.labels(values, STEP, labels=strokes)
    assert np.array_equal(found[strokes > 0], strokes[strokes > 0])
    assert min(dice(found == label, truth == label) for label in (1, 2, 5)) > 0.9
    assert np.array_equal(job.labels(values, STEP, labels=strokes), found)


def test_the_abdomen_is_within_three_points_of_scikit_learn(job, cli, tmp_path, real_scan):
    folder = real_scan("jobs/abdomen")
    given = [folder / "ct.nii.gz", "--with-labels", folder / "scribbles.nii.gz"]
    cli("process", *given, "--engine", job.engine, "--step", "classify", "--labels", "out.nii")
    found, truth = (
        np.asarray(nibabel.load(path).dataobj)
        for path in (tmp_path / "out.nii", folder / "classes.nii.gz")
    )
    scores = [dice(found == label, truth == label) for label in (2, 3, 4)]
    assert np.mean(scores) >= np.mean([0.867, 0.862, 0.805]) - 0.03, scores


def features_of(values, widest):
    """Returns the 33 features that docs/segmenting.md defines, for a sigma in mm."""

    def shifted(field, *moves):
        for axis, step in moves:
            field = field.take(
                (np.arange(field.shape[axis]) + step).clip(0, field.shape[axis] - 1), axis
            )
        return field

    def slope(field, axis):
        return (shifted(field, (axis, 1)) - shifted(field, (axis, -1))) / 2

    def curvature(field, a, b):
        if a != b:
            return slope(slope(field, a), b)
        return shifted(field, (a, 1)) + shifted(field, (a, -1)) - 2 * field

    def eigenvalues(entry):
        matrix = np.array([[entry(a, b) for a in range(3)] for b in range(3)])
        return list(np.moveaxis(np.linalg.eigvalsh(np.moveaxis(matrix, (0, 1), (3, 4))), 3, 0))

    def blurred(field, sigma):
        return ndimage.gaussian_filter(field, sigma, mode="nearest")

    features = []
    for sigma in (widest / SPACING / 2**level for level in range(5, -1, -1)):
        smooth = blurred(values, sigma)
        features += [smooth, np.sqrt(sum((slope(smooth, a) * sigma[a]) ** 2 for a in range(3)))]
        features += eigenvalues(lambda a, b, f=smooth, s=sigma: curvature(f, a, b) * s[a] * s[b])
    sigma = widest / SPACING / 8
    return features + eigenvalues(
        lambda a, b: blurred(slope(values, a) * slope(values, b) * sigma[a] * sigma[b], sigma)
    )


def model_with(tmp_path, **changes):
    model = json.loads((ROOT / "tests/formats/classifier-1.json").read_text()) | changes
    (tmp_path / "model.json").write_text(json.dumps(model))
    return "classify model=model.json"


def test_each_feature_is_as_the_manual_defines_it(job, tmp_path):
    values = np.random.default_rng(0).integers(-500, 500, (13, 11, 37)).astype("int16")
    classes = [{"label": 1}, {"label": 2}]
    for number, feature in enumerate(features_of(values.astype(float), 8)):
        # One tree of one split shows on which side of its median the feature lies in each voxel.
        middle = np.median(feature)
        step = model_with(tmp_path, scale=8, classes=classes, trees=[[[number, middle, 1], 0, 1]])
        wrong = (job.labels(values, step) == 2) != (feature >= middle)
        assert np.abs(feature - middle)[wrong].max(initial=0) < 2e-3 * np.ptp(feature) + 2e-3, (
            number
        )


def test_a_stored_classifier_gives_its_labels_and_their_names(job, tmp_path):
    values = np.full((9, 8, 7), -1000, "int16")
    values[:3] = 2000
    rows = job.table(values, model_with(tmp_path))
    assert [(row["label"], row["name"], row["voxels"]) for row in rows] == [
        (1, "Air", 336),
        (70000, "Bone", 168),
    ]


def test_a_classifier_is_saved_and_applied_to_a_cohort(job, cli, tmp_path):
    values, _, strokes = textures()
    job.run(
        values,
        ["describe label=5 name=Rough", STEP],
        "--classifier",
        "model.json",
        "--labels",
        "own.nrrd",
        labels=strokes,
    )
    applied = job.labels(values, "classify model=model.json")
    assert np.array_equal(
        applied[strokes == 0], scans.read(tmp_path / "own.nrrd").values[strokes == 0]
    )

    truths = {}
    for name, seed in (("b", 1), ("c", 2)):
        other, truths[name], _ = textures(seed)
        scans.write_nifti(scan_of(other), tmp_path / f"{name}.nii")
    # A recipe names its classifier relative to itself.
    (tmp_path / "kit").mkdir()
    shutil.move(tmp_path / "model.json", tmp_path / "kit")
    (tmp_path / "kit/recipe.txt").write_text("classify model=model.json\nmeasure label=Rough\n")
    cli(
        "batch",
        "kit/recipe.txt",
        "b.nii",
        "c.nii",
        "--out",
        "all",
        "--labels",
        "l.nii",
        "--engine",
        job.engine,
    )
    for name, truth in truths.items():
        assert (scans.read(tmp_path / "all" / name / "l.nii").values == truth).mean() > 0.88


def test_a_workspace_holds_the_classifier_that_it_applies(job, cli, tmp_path):
    values = np.random.default_rng(0).integers(-1000, 2000, (9, 8, 7)).astype("int16")
    job.run(values, [model_with(tmp_path)], "-o", "work.vxs", "--labels", "first.nrrd")
    (tmp_path / "model.json").unlink()
    cli("process", "work.vxs", "--labels", "again.nrrd", "--classifier", "model.json")
    first, again = (scans.read(tmp_path / name).values for name in ("first.nrrd", "again.nrrd"))
    assert np.array_equal(first, again) and len(np.unique(first)) == 2
    assert json.loads((tmp_path / "model.json").read_text())["trees"][0] == [[0, 300, 1], 0, 1]
    assert "classify scale=16vox model=model.json\n" in cli("info", "work.vxs").stdout


def test_uncertainty_is_the_share_of_votes_by_which_the_winner_does_not_lead(job, tmp_path):
    values = np.tile(np.repeat([0, 1000, np.nan], 30)[:, None, None], (1, 2, 2)).astype("float32")
    job.run(
        values,
        [model_with(tmp_path) + " uncertainty=doubt"],
        "--save",
        "doubt=d.nrrd",
        "--labels",
        "l.nrrd",
    )
    np.testing.assert_allclose(
        scans.read(tmp_path / "d.nrrd").values[[9, 45, 80], 0, 0], [0, 2 / 3, np.nan], 1e-6
    )
    assert list(scans.read(tmp_path / "l.nrrd").values[[9, 45, 80], 0, 0]) == [1, 70000, 0]


def test_uncertainty_is_highest_where_the_result_is_wrong(job, tmp_path):
    values, truth, strokes = textures()
    job.run(
        values,
        [STEP + " uncertainty=doubt"],
        "--save",
        "doubt=d.nrrd",
        "--labels",
        "l.nrrd",
        labels=strokes,
    )
    doubt, right = (
        scans.read(tmp_path / "d.nrrd").values,
        scans.read(tmp_path / "l.nrrd").values == truth,
    )
    assert doubt[~right].mean() > 3 * doubt[right].mean()


def test_a_second_image_on_its_own_grid_tells_what_the_scan_cannot(job, tmp_path):
    _, truth, strokes = textures()
    flat = scan_of(np.zeros(SIZE, "int16"))
    coarse = scans.Scan(truth[::2, ::2].astype("float32"), flat.affine @ np.diag([2, 2, 1, 1]))
    scans.write_nifti(coarse, tmp_path / "pet.nii")
    job.run(
        flat, [STEP + " with=pet"], "--image", "pet=pet.nii", "--labels", "l.nrrd", labels=strokes
    )
    assert (scans.read(tmp_path / "l.nrrd").values == truth)[:-1, :-1].mean() > 0.93


def test_only_voxels_within_are_classified_and_a_locked_label_is_left_alone(job):
    values, truth, labels = textures()
    labels[:24][labels[:24] == 0] = 7
    labels[30:33] = 9
    found = job.labels(values, "describe label=9 lock=yes", STEP + " within=7", labels=labels)
    assert np.array_equal(found[24:], labels[24:])
    assert (found[:24] == truth[:24]).mean() > 0.9
    found = job.labels(
        values, "merge from=7 label=0", "describe label=9 lock=yes", STEP, labels=labels
    )
    assert np.array_equal(found == 9, labels == 9) and found.min() == 1


def test_a_label_that_is_not_learnt_stays_unless_it_may_be_overwritten(job):
    values, _, labels = textures()
    found = job.labels(values, STEP + " seeds=1,2", labels=labels)
    assert np.array_equal(found == 5, labels == 5)
    assert 5 not in job.labels(values, STEP + " seeds=1,2 overwrite=yes", labels=labels)


def test_slabs_give_the_same_classifier_and_labels(job, tmp_path):
    values, _, strokes = textures(size=(24, 20, 1500))
    strokes[:, :, ::2] = np.where(
        strokes[:, :, ::2] > 0, strokes[:, :, ::2], values[:, :, ::2] < 900
    )
    for name, more in (("whole", []), ("slabs", ["--memory", "12M"])):
        said = job.run(
            values,
            [STEP],
            "--labels",
            f"{name}.nii",
            "--classifier",
            f"{name}.json",
            *more,
            labels=strokes,
        )
        assert ("slabs" in said) == bool(more)
    for ending in ("json", "nii"):
        assert (tmp_path / f"whole.{ending}").read_bytes() == (
            tmp_path / f"slabs.{ending}"
        ).read_bytes()


def test_one_label_is_an_error(job):
    values, _, strokes = textures()
    assert "at least two labels" in job.run(
        values, [STEP], "--labels", "l.nii", labels=strokes == 1, status=1
    )


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format": "other"}, "no classifier"),
        ({"version": 2}, "version 2"),
        ({"scale": -1}, "impossible scale"),
        ({"scale": 1e9}, "sigma"),
        ({"trees": []}, "1 to 255 trees"),
        ({"trees": [[]]}, "impossible tree"),
        ({"trees": [[2]]}, "class in a leaf"),
        ({"trees": [[[33, 0, 1], 0, 1]]}, "feature"),
        ({"trees": [[[0, 0, 0], 0, 1]]}, "child"),
        ({"trees": [[[0, 0, 2], 0, 1]]}, "child"),
        ({"trees": [[[0, 1e99, 1], 0, 1]]}, "impossible node"),
        ({"classes": [{"label": 1}, {"label": 1}]}, "repeated label"),
        ({"imageUnits": ["", ""]}, "2 image(s)"),
    ],
)
def test_a_faulty_classifier_is_refused_with_its_cause(job, tmp_path, changes, cause):
    step = model_with(tmp_path, **changes)
    assert cause in job.run(np.zeros((4, 4, 4), "uint8"), [step], "--labels", "l.nii", status=2)


def test_no_output_replaces_the_classifier_that_is_applied(job, tmp_path):
    step = model_with(tmp_path)
    before = (tmp_path / "model.json").read_text()
    job.run(np.zeros((4, 4, 4), "uint8"), [step], "--summary", "model.json", status=1)
    assert (tmp_path / "model.json").read_text() == before
