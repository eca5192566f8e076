"""Several named images, each on its own grid, through `process`, workspaces and batches."""

import nibabel
import numpy as np
import pydicom
import pytest
import scans
from jobs import rows_of, scan_of
from scipy import ndimage

SIZE = (40, 36, 30)


def coarse_pet():
    """Two hot spots of different heights, on a grid that covers only part of the scan."""
    i, j, k = np.indices((9, 11, 14))
    spot = lambda x, y, z: np.exp(-((i - x) ** 2 + (j - y) ** 2 + (k - z) ** 2) / 4)  # noqa: E731
    affine = np.diag([3.0, 3, 3, 1])
    affine[:3, 3] = (7.25, -3.75, 4.25)
    return scans.Scan((0.5 + 20 * spot(4, 4, 3) + 6 * spot(4, 6, 10)).astype("float32"), affine)


def sampled(image, like):
    """Samples linearly. The edge value holds for half a voxel, and further out is NaN."""
    at = np.tensordot(
        np.linalg.solve(image.affine, like.affine)[:3],
        [*np.indices(like.values.shape), np.ones(like.values.shape)],
        1,
    )
    inside = np.all(
        [(a >= -0.5) & (a < n - 0.5) for a, n in zip(at, image.values.shape, strict=True)], axis=0
    )
    return np.where(
        inside,
        ndimage.map_coordinates(image.values.astype(float), at, order=1, mode="nearest"),
        np.nan,
    )


@pytest.fixture
def study(tmp_path):
    ct = scan_of(scans.random_scan(size=SIZE).values, (1, 1, 1.5))
    pet = coarse_pet()
    scans.write_nifti(pet, tmp_path / "pet.nii")
    return ct, pet


def run(job, ct, steps, *outputs, **more):
    return job.run(ct, steps, "--image", "pet=pet.nii", *outputs, **more)


def test_each_image_keeps_its_grid_and_steps_change_only_their_own(job, study):
    ct, pet = study
    run(
        job,
        ct,
        ["median in=pet", "maximum out=bright"],
        "-o",
        "ct.nrrd",
        "--save",
        "pet=p.nrrd",
        "--save",
        "bright=b.nrrd",
    )
    scans.assert_same(scans.read(job.folder / "ct.nrrd"), ct)
    for file, image, rank_filter in [
        ("p.nrrd", pet, ndimage.median_filter),
        ("b.nrrd", ct, ndimage.maximum_filter),
    ]:
        scans.assert_same(
            scans.read(job.folder / file),
            scans.Scan(rank_filter(image.values, 3, mode="nearest"), image.affine),
        )


@pytest.mark.parametrize("step", ["resample in=pet like=scan out=on", "calculate expr=pet out=on"])
def test_an_image_is_sampled_linearly_and_is_missing_outside(job, study, step):
    ct, pet = study
    run(job, ct, [step], "--save", "on=on.nrrd")
    found, expected = scans.read(job.folder / "on.nrrd"), sampled(pet, ct)
    assert 0.1 < np.isnan(expected).mean() < 0.9
    np.testing.assert_allclose(found.affine, ct.affine)
    np.testing.assert_allclose(found.values, expected, atol=2e-4)


def test_statistics_come_from_the_images_own_voxels(job, study):
    ct, pet = study
    table = ["--measure-in", "pet", "--columns", "peak,total", "--table", "t.csv"]
    run(job, ct, ["threshold in=pet min=40%"], "--labels", "l.nrrd", *table)
    labels = scans.read(job.folder / "l.nrrd").values > 0
    assert np.array_equal(labels, sampled(pet, ct) >= 0.4 * pet.values.max())

    own = scans.centres_in(pet, scans.Scan(labels, ct.affine))
    [row] = rows_of(job.folder / "t.csv")
    values = pet.values[own].astype(float)
    assert row["voxels"] == labels.sum()
    assert (row["max"], row["mean"], row["std"]) == pytest.approx(
        (values.max(), values.mean(), values.std()), rel=1e-6
    )
    assert row["total"] == pytest.approx(values.mean() * labels.sum() * 1.5 / 1000, rel=1e-6)
    assert row["peak"] == pytest.approx(scans.ball_means(pet)[own].max(), rel=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_a_bounding_box_holds_its_label_on_any_grid(job, study, seed):
    ct, _ = study
    turned = scans.random_scan(size=(40, 30, 14), seed=seed)
    turned.affine[:3, 3] += (ct.affine @ [20, 18, 15, 1] - turned.affine @ [20, 15, 7, 1])[:3]
    scans.write_nifti(turned, job.folder / "pet.nii")
    steps = ["resample like=pet", "region shape=ball radius=5mm"]
    run(job, ct, steps, "--table", "t.csv", "--labels", "l.nrrd")
    labels, [row] = scans.read(job.folder / "l.nrrd"), rows_of(job.folder / "t.csv")
    to_source = np.linalg.solve(ct.affine, labels.affine)
    at = np.argwhere(labels.values) @ to_source[:3, :3].T + to_source[:3, 3]
    for axis, indices in zip("ijk", at.T, strict=True):
        assert (
            row[f"first_{axis}"] - 0.01
            <= indices.min()
            < indices.max()
            <= row[f"last_{axis}"] + 0.01
        )


def test_an_image_without_a_patient_does_not_join_a_patients_study(cli, tmp_path, study):
    ct, _ = study
    identity = {"PatientID": "7", "StudyInstanceUID": "1.2.3", "FrameOfReferenceUID": "1.2.4"}
    scans.write_dicom(scans.dicom_slices(ct, **identity), tmp_path / "ct")
    cli("process", "ct", "--image", "pet=pet.nii", "--save", "pet=out/")
    saved = pydicom.dcmread(tmp_path / "out/slice-00001.dcm")
    assert saved.StudyInstanceUID != "1.2.3" and saved.FrameOfReferenceUID == "1.2.4"


def test_a_lesion_is_cut_at_its_own_maximum(job, study):
    ct, pet = study
    run(job, ct, ["lesion in=pet seed=18,20,19"], "--labels", "l.nrrd")
    numbers, count = ndimage.label(sampled(pet, ct) >= 0.4 * pet.values[4, 6, 10])
    assert count == 2
    assert np.array_equal(scans.read(job.folder / "l.nrrd").values, numbers == numbers[18, 20, 19])


def test_a_workspace_holds_all_images_and_names_one_that_is_lost(job, cli, study):
    ct, _ = study
    steps = [
        "gaussian in=pet",
        "threshold in=pet min=3",
        "region shape=ball label=2 overwrite=share",
    ]
    table = ["--measure-in", "pet", "--table"]
    run(job, ct, steps, "-o", "w.vxs", *table, "first.csv")
    cli("process", "w.vxs", "--engine", job.engine, *table, "again.csv")
    assert (job.folder / "first.csv").read_text() == (job.folder / "again.csv").read_text()
    (job.folder / "pet.nii").unlink()
    assert "pet.nii" in cli("process", "w.vxs", "-o", "a.nii", status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--step", "median in=mr"], "mr"),
        (["--step", 'calculate expr="pet +"'], "expr"),
        (["--save", "mr=b.nii"], "mr"),
        (["--image", "pet=pet.nii"], "already"),
        (["--image", "2nd=pet.nii"], "2nd"),
        (["--spacing", "mr=1,1,1"], "mr"),
    ],
)
def test_a_wrong_name_is_an_error(job, study, arguments, cause):
    assert cause in run(job, study[0], [], "-o", "a.nii", *arguments, status=2)
    assert not (job.folder / "a.nii").exists()


def test_an_image_is_never_overwritten(job, study):
    before = (job.folder / "pet.nii").read_bytes()
    assert "input" in run(job, study[0], ["median in=pet"], "--save", "pet=pet.nii", status=1)
    assert (job.folder / "pet.nii").read_bytes() == before


def test_images_on_one_grid_stream(job):
    before, after = (
        scan_of(scans.random_scan(size=(40, 30, 300), seed=seed).values) for seed in (1, 2)
    )
    in_mni = nibabel.Nifti1Image(after.values, None)
    in_mni.set_sform(scans.FLIP @ after.affine, "mni")
    in_mni.to_filename(job.folder / "after.nii")
    steps = ['calculate expr="after - scan" out=change', "threshold in=change min=500"]
    outputs = [
        "--save",
        "change=c.nrrd",
        "--save",
        "after=a.nii",
        "--labels",
        "l.nrrd",
        "--memory",
        "2M",
    ]
    assert "runs in slabs" in job.run(before, steps, "--image", "after=after.nii", *outputs)
    assert nibabel.load(job.folder / "a.nii").header["sform_code"] == 4
    change = after.values.astype(float) - before.values
    assert np.array_equal(scans.read(job.folder / "c.nrrd").values, change)
    assert np.array_equal(scans.read(job.folder / "l.nrrd").values, change >= 500)


def test_time_curves_follow_labels_from_the_chosen_time_point(job, cli):
    series = np.random.default_rng(0).uniform(0, 9, (12, 10, 8, 5)).astype("float32")
    image = nibabel.Nifti1Image(series, np.eye(4))
    image.header.set_xyzt_units("mm", "sec")
    image.header.set_zooms((1, 1, 1, 2.5))
    image.to_filename(job.folder / "series.nii")
    steps = ["--step", "threshold min=6", "--step", "threshold max=1 label=2"]
    cli("process", "series.nii", "--engine", job.engine, "--volume", 3, *steps, "--curves", "c.csv")
    masks = {1: series[..., 2] >= 6, 2: series[..., 2] <= 1}
    rows = rows_of(job.folder / "c.csv")
    assert [(r["time_index"], r["time_s"], r["label"]) for r in rows] == [
        (t, 2.5 * t, label) for t in range(5) for label in masks
    ]
    assert [r["mean"] for r in rows] == pytest.approx(
        [series[..., t][mask].mean(dtype=float) for t in range(5) for mask in masks.values()],
        rel=1e-6,
    )


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("scan,pet,labels", "{files}"),
        ("\ufeffScan;PET;Labels", "{files}"),
        ("sep=;\r\nscan;pet;labels", "{files}"),
        ("# exported today\r\nStudy 4,,\r\nscan,pet,labels", "{files}"),
        ("id,scan,pet,labels", "#{case},{files}"),
        ("notes,scan,pet,labels", '"two\nlines, ""quoted""",{files}'),
        ("notes,scan,pet,labels", '2" wide,{files}'),
        ("scan,pet,labels", "{files}\r\n# a comment, with a comma\r\n,,"),
    ],
)
def test_a_cohort_table_gives_each_scan_its_images_and_labels(cli, tmp_path, header, row):
    lines, means = [header], []
    for case in range(2):
        ct, pet = (scans.random_scan(seed=case, high=high) for high in (3000, 900))
        mask = scans.Scan((ct.values > 0).astype("uint8"), ct.affine)
        images = {f"ct{case}.nii": ct, f"pet{case}.nii": pet, f"mask{case}.nii": mask}
        for name, scan in images.items():
            scans.write_nifti(scan, tmp_path / name)
        lines.append(row.format(case=case, files=(";" if ";" in header else ",").join(images)))
        means.append(pet.values[ct.values > 0].mean())
    (tmp_path / "cohort.csv").write_bytes("\r\n".join(lines).encode())
    (tmp_path / "recipe.txt").write_text("measure name=uptake in=pet")
    cli("batch", "recipe.txt", "--inputs", "cohort.csv", "--out", "out")
    rows = rows_of(tmp_path / "out/results.csv")
    assert [result["uptake_mean"] for result in rows] == pytest.approx(means)
