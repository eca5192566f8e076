"""Tests that jobs in the window equal `process` run on the recipe that the window saved."""

import filecmp
import os
import subprocess

import motions
import nibabel
import numpy as np
import pydicom
import pytest
import scans
import tifffile
from dicom_checks import read_segments
from jobs import rows_of, scan_of
from scipy import ndimage


@pytest.fixture(params=["on", "off"])
def in_window(request, programs, tmp_path, has_gpu):
    """Runs a job with or without interop, and returns the folder of its results."""
    if request.param == "off" and not has_gpu:
        pytest.skip("no GPU")

    def run(job, source):
        folder = tmp_path / "window"
        folder.mkdir()
        env = {
            "VOXELSMITH_JOB_INPUT": str(source),
            "VOXELSMITH_JOB_OUTPUT": str(folder),
            "VOXELSMITH_TEST_INTEROP": request.param,
        }
        subprocess.run([programs / "window-tasks", job], env=os.environ | env, check=True)
        if "VOXELSMITH_REQUIRE_GPU" in os.environ:
            expected = "CUDA on GL textures" if request.param == "on" else "CUDA, copied to GL"
            assert (folder / "engine.txt").read_text().startswith(expected)
        return folder

    return run


@pytest.fixture(params=["generated", "ct_head_phantom"])
def head(request, cli, tmp_path, real_scan, has_gpu):
    if request.param == "generated":
        cli("phantom", "--size", "80x96x72", "-o", "head/")
        return tmp_path / "head"
    if not has_gpu and "VOXELSMITH_TEST_SCREENSHOTS" not in os.environ:
        pytest.skip("a whole CT is slow to draw in software")
    return real_scan(request.param)


def operations(recipe):
    return [line.split()[0] for line in recipe.read_text().splitlines()]


def test_a_skull_from_dicom_to_stl_with_a_scissor_cut(cli, tmp_path, head, in_window):
    window = in_window("skull", head)
    assert operations(window / "recipe.txt") == ["threshold", "islands", "scissors"]
    cli(
        "process",
        head,
        "--recipe",
        window / "recipe.txt",
        "--mesh",
        "m.stl",
        "--mesh-smooth",
        5,
        "--mesh-surface",
        "smooth",
    )
    assert filecmp.cmp(window / "skull.stl", tmp_path / "m.stl", shallow=False)


def test_a_painted_and_grown_region_to_dicom_seg(cli, tmp_path, head, in_window):
    window = in_window("region", head)
    assert operations(window / "recipe.txt")[:4] == ["describe", "paint", "paint", "grow"]
    cli("process", head, "--recipe", window / "recipe.txt", "--labels", "seg.dcm")
    ours, theirs = (pydicom.dcmread(path) for path in (window / "region.dcm", tmp_path / "seg.dcm"))
    assert [segment.SegmentLabel for segment in ours.SegmentSequence] == ["Lesion"]
    assert any(ours.PixelData) and ours.PixelData == theirs.PixelData
    assert ours.PerFrameFunctionalGroupsSequence == theirs.PerFrameFunctionalGroupsSequence


def test_a_raw_micro_ct_to_a_table_of_pores(cli, tmp_path, in_window):
    z, y, x = np.indices((48, 60, 64))
    solid = ((x - 32) ** 2 + (y - 30) ** 2 < 27**2) & (abs(z - 24) < 21)
    centres = [(i, j, k) for i in (22, 42) for j in (20, 40) for k in (12, 24, 36)]
    for number, (i, j, k) in enumerate(centres):
        solid &= (x - i) ** 2 + (y - j) ** 2 + (z - k) ** 2 > (2.5 + number / 6) ** 2
    values = np.random.default_rng(1).normal(5000 + 20000 * solid, 1000)
    source = tmp_path / "part_64x60x48_uint16.raw"
    values.clip(0).astype("<u2").tofile(source)

    window = in_window("pores", source)
    steps = ["--spacing", "0.02,0.02,0.02", "--recipe", window / "recipe.txt"]
    cli("process", source, *steps, "--components", "pores.csv")
    table = (window / "pores.csv").read_text()
    assert table == (tmp_path / "pores.csv").read_text()
    assert len(table.splitlines()) == 1 + len(centres)


@pytest.fixture(params=["generated", "jobs/sarcoma"])
def pet_and_ct(request, tmp_path, real_scan):
    if request.param != "generated":
        return real_scan(request.param)
    distance = np.linalg.norm(np.indices((60, 60, 30)).T - (31, 28, 16), axis=-1).T
    ct = scan_of(np.where(distance < 26, 40, -1000).astype("int16"), (1, 1, 2))
    uptake = 1 + 12 * np.exp(-((distance[1::4, 1::4, ::2] / 9) ** 2))
    pet = scans.Scan(
        uptake.astype("float32"),
        ct.affine @ [[4, 0, 0, 1], [0, 4, 0, 1], [0, 0, 2, 0], [0, 0, 0, 1]],
    )
    scans.write_nifti(ct, tmp_path / "CT_image.nii.gz")
    scans.write_nifti(pet, tmp_path / "PET_image.nii.gz")
    return tmp_path


def test_a_pet_lesion_by_one_click_over_its_ct(cli, tmp_path, pet_and_ct, in_window):
    window = in_window("lesion", pet_and_ct)
    assert operations(window / "recipe.txt") == ["lesion", "describe"]
    files = [pet_and_ct / f"{name}_image.nii.gz" for name in ("CT", "PET")]
    steps = ["--image", f"pet={files[1]}", "--recipe", window / "recipe.txt"]
    table = ["--measure-in", "pet", "--columns", "peak,total", "--table", "table.csv"]
    cli("process", files[0], *steps, *table, "--labels", "labels.nrrd")
    assert (window / "table.csv").read_text() == (tmp_path / "table.csv").read_text()

    ct, pet = (
        scans.Scan(np.asarray(image.dataobj), scans.FLIP @ image.affine)
        for image in map(nibabel.load, files)
    )
    matrix = np.linalg.solve(pet.affine, ct.affine)
    on_ct = ndimage.affine_transform(
        pet.values, matrix, output_shape=ct.values.shape, output=float, order=1, mode="nearest"
    )
    numbers, _ = ndimage.label(on_ct >= 0.4 * pet.values.max())
    expected = numbers == numbers.flat[on_ct.argmax()]
    lesion = read_segments(window / "lesion.dcm", ct)["Lesion"]
    assert np.array_equal(lesion, expected)
    assert np.array_equal(lesion, scans.read(tmp_path / "labels.nrrd").values)

    own = scans.centres_in(pet, scans.Scan(lesion, ct.affine))
    volume, mean = lesion.sum() * ct.spacing.prod(), pet.values[own].mean(dtype=float)
    [row] = rows_of(window / "table.csv")
    assert [
        row[column] for column in ("max", "mean", "peak", "volume_mm3", "total")
    ] == pytest.approx(
        [pet.values.max(), mean, scans.ball_means(pet)[own].max(), volume, mean * volume / 1000],
        rel=1e-5,
    )


def test_ticked_series_open_as_a_pet_in_suv_over_its_ct(tmp_path, in_window):
    distance = np.linalg.norm(np.indices((48, 48, 24)).T - (24, 24, 12), axis=-1).T
    ct = scan_of(np.where(distance < 20, 40, -1000).astype("int16"), (2, 2, 2))
    pet = scan_of((30000 * np.exp(-((distance / 6) ** 2))).astype("int16"), (2, 2, 2))
    dose = scans.group(RadionuclideTotalDose=4e8, RadionuclideHalfLife=6586.2)
    tags = {"Modality": "PT", "Units": "BQML", "DecayCorrection": "ADMIN", "PatientWeight": 80}
    tags |= {"CorrectedImage": ["ATTN", "DECY"], "RadiopharmaceuticalInformationSequence": dose}
    scans.write_dicom(scans.dicom_slices(pet, **tags), tmp_path / "study/a")
    scans.write_dicom(scans.dicom_slices(ct, SeriesNumber=2), tmp_path / "study/b")
    [row] = rows_of(in_window("series", tmp_path / "study") / "table.csv")
    lesion = pet.values[pet.values >= 12000] * 80e3 / 4e8
    assert (row["voxels"], row["max"], row["mean"]) == pytest.approx(
        (lesion.size, 6, lesion.mean())
    )


def test_an_organ_keeps_the_lesion_inside_it(cli, tmp_path, in_window):
    distance = np.linalg.norm(np.indices((48, 48, 48)).T - 24, axis=-1).T
    rough = distance + np.random.default_rng(0).uniform(-1, 1, distance.shape)
    scan = scan_of(np.select([distance < 6, rough < 18], [40, 100]).astype("int16"), (1, 1, 1))
    source = scans.write_nifti(scan, tmp_path / "organ.nii")
    window = in_window("organ", source)
    assert operations(window / "recipe.txt")[-2:] == ["fill-holes", "smooth"]

    found = read_segments(window / "organ.dcm", scan)
    assert np.array_equal(found["Lesion"], distance < 6)
    assert found["Organ"][distance < 17].all() and not found["Organ"][distance > 19].any()
    assert ndimage.label(found["Organ"])[1] == 1 < ndimage.label(rough < 18)[1]
    cli("process", source, "--recipe", window / "recipe.txt", "--labels", "recipe.dcm")
    for name, mask in read_segments(tmp_path / "recipe.dcm", scan).items():
        assert np.array_equal(found[name], mask)
    flat = tifffile.imread(window / "flat.tif").T
    assert np.array_equal(flat, np.select([found["Lesion"], found["Organ"]], [1, 2]))


def test_the_window_works_with_a_decimal_comma(programs, german):
    test = "numbersAreTypedAsTheLocaleHasThemAndStoredWithAPoint"
    done = subprocess.run(
        [programs / "window-preferences-tests", test], env=os.environ | german, capture_output=True
    )
    assert done.returncode == 0 and b"a half is 0,5" in done.stdout, done.stdout


def test_a_liver_from_strokes_to_a_corrected_label(cli, tmp_path, real_scan, in_window):
    folder = real_scan("jobs/abdomen")
    window = in_window("liver", folder / "ct.nii.gz")
    assert operations(window / "recipe.txt") == ["describe", *["paint"] * 6, "classify"]
    cli("process", folder / "ct.nii.gz", "--recipe", window / "recipe.txt", "--labels", "l.nii")
    assert filecmp.cmp(window / "liver.nii", tmp_path / "l.nii", shallow=False)
    truth = nibabel.load(folder / "classes.nii.gz").get_fdata() == 2
    first, corrected = (
        scans.read(window / name).values == 1 for name in ("first.nii", "liver.nii")
    )
    before, after = (
        2 * (own & truth).sum() / (own.sum() + truth.sum()) for own in (first, corrected)
    )
    assert after > max(before, 0.8), (before, after)


def test_three_phases_of_a_noisy_shaded_sample_to_a_table(cli, tmp_path, in_window):
    random = np.random.default_rng(0)
    field = ndimage.gaussian_filter(random.normal(size=(96, 96, 64)), 4)
    truth = np.digitize(field, np.quantile(field, [0.25, 0.6]))
    x, y, _ = (np.indices(truth.shape).T / 48 - 1).T
    shading = 0.8 + 0.2 * (x**2 + y**2) + 0.15 * x
    values = random.normal(np.array([4000, 12000, 20000])[truth] * shading, 1500).clip(0)
    source = tmp_path / "electrode.tif"
    tifffile.imwrite(
        source,
        values.T.astype("uint16"),
        imagej=True,
        resolution=(2, 2),
        metadata={"spacing": 0.5, "unit": "um", "axes": "ZYX"},
    )
    window = in_window("phases", source)
    cli("process", source, "--recipe", window / "recipe.txt", "--table", "t.csv")
    assert (window / "phases.csv").read_text() == (tmp_path / "t.csv").read_text()
    shares = [row["voxels"] / truth.size for row in rows_of(tmp_path / "t.csv")]
    np.testing.assert_allclose(shares, [0.25, 0.35, 0.4], atol=0.015)


def test_a_follow_up_from_two_folders_to_a_difference_and_a_change_in_volume(
    cli, tmp_path, in_window
):
    def grown(points):
        """The lesion's radius grows from 24 to 26.4 mm, and the patient lies otherwise."""
        offsets = points - motions.CENTRE
        distances = np.linalg.norm(offsets, axis=-1, keepdims=True)
        return pose(motions.CENTRE + offsets * np.interp(distances, [35, 80], [1.1, 1]))

    pose = motions.random_motion("rigid", 1, 8, 10)
    fine = motions.grid((90, 90, 90), (2.4, 2.4, 2.4))
    offsets = motions.positions(fine) - pose(motions.CENTRE)
    texture = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=fine.values.shape), 2)
    body = np.linalg.norm(offsets / [85, 65, 75], axis=-1) < 1
    lesion = np.linalg.norm(offsets, axis=-1) < 26.4
    fine.values = ndimage.gaussian_filter(
        np.where(body, 800 * lesion + 50 * texture / texture.std(), -1000), 1
    )
    onto = motions.grid((56, 48, 52))
    for name, scan in [
        ("baseline", motions.scanned(fine, onto, grown)),
        ("later", motions.scanned(fine, onto, seed=1)),
    ]:
        scans.write_dicom(
            scans.dicom_slices(scans.Scan(scan.values.astype("int16"), scan.affine)),
            tmp_path / name,
        )

    window = in_window("followUp", tmp_path)
    assert operations(window / "recipe.txt") == [
        "register",
        "jacobian",
        "calculate",
        "threshold",
        "islands",
    ]
    [row] = rows_of(window / "growth.csv")
    assert row["mean"] == pytest.approx(1.1**3, abs=0.03)
    change = scans.read(window / "change.nii.gz").values
    assert np.nanpercentile(np.abs(change), 95) < 35
    outputs = [
        "--save=change=change.nii.gz",
        "--transform=ct=transform.nii.gz",
        "--measure-in=growth",
        "--table=growth.csv",
    ]
    cli("process", "baseline", "--image=ct=later", "--recipe", window / "recipe.txt", *outputs)
    assert filecmp.cmp(window / "transform.nii.gz", tmp_path / "transform.nii.gz", shallow=False)
    assert (window / "growth.csv").read_text() == (tmp_path / "growth.csv").read_text()
    np.testing.assert_array_equal(change, scans.read(tmp_path / "change.nii.gz").values)
