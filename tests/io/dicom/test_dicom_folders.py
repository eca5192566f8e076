"""Tests opening DICOM folders and archives in the layouts that users receive."""

import copy
import gzip
import json
import os
import random
import zipfile

import numpy as np
import pydicom
import pytest
import scans
import tifffile


def volumes(cli, *arguments):
    return json.loads(cli("info", *arguments, "--json").stdout)["volumes"]


def test_nested_folders_with_odd_names_strays_and_a_localizer(cli, opened, tmp_path):
    scan = scans.random_scan()
    slices = scans.dicom_slices(scan)
    scout = copy.deepcopy(slices[0])
    scout.SOPInstanceUID, scout.ImageOrientationPatient = "1.2.3.4.5.6.7.8.9", [0, 1, 0, 0, 0, -1]
    scans.write_dicom([scout, *slices[:4]], tmp_path / "ct/Größe [1]/扫描")
    files = scans.write_dicom(slices[3:], tmp_path / "ct" / os.fsdecode(b"caf\xe9"))
    (files[0].parent / f"._{files[0].name}").write_bytes(b"\0\5\x16\7".ljust(4096, b"\0"))
    (tmp_path / "ct/LOCKFILE").touch()
    (tmp_path / "ct/loop").symlink_to(tmp_path / "ct")
    assert sorted(volume["size"][2] for volume in volumes(cli, "ct")) == [1, 11]
    scans.assert_same(opened("ct", "--volume", "largest"), scan)


def test_bare_data_sets_with_blank_uids(opened, tmp_path):
    scan = scans.random_scan()
    (tmp_path / "ct").mkdir()
    for k, ds in enumerate(scans.dicom_slices(scan, SeriesInstanceUID="", SOPInstanceUID="")):
        del ds.file_meta
        ds.save_as(tmp_path / f"ct/I.{k}", implicit_vr=True)
    scans.assert_same(opened(), scan)


def test_rounded_positions_are_not_resampled(cli, opened, tmp_path):
    scan = scans.random_scan()
    slices = scans.dicom_slices(scan)
    for k, ds in enumerate(slices):
        ds.ImagePositionPatient = [f"{mm:.2f}" for mm in ds.ImagePositionPatient]
        ds.ImageOrientationPatient = [
            f"{c + 1e-6 * (k % 3):.6f}" for c in ds.ImageOrientationPatient
        ]
    scans.write_dicom(slices, tmp_path / "ct")
    assert np.array_equal(opened().values, scan.values)
    assert volumes(cli, "ct")[0]["notices"] == []


def repeated(key):
    """Makes three volumes at the same positions, which only the attribute `key` tells apart."""
    times = [scans.random_scan("uint16", 1000 * t, 1000 * t + 900) for t in range(3)]
    stacks = [
        scans.dicom_slices(scan, Modality="MR", SeriesInstanceUID="1.2.3", **{key: f"10150{t}"})
        for t, scan in enumerate(times)
    ]
    slices = [ds for stack in stacks for ds in stack]
    for number, ds in enumerate(random.Random(0).sample(slices, len(slices))):
        ds.InstanceNumber = number
    return times, slices


@pytest.mark.parametrize(
    "key",
    [
        "EchoNumbers",
        "EchoTime",
        "TemporalPositionIdentifier",
        "AcquisitionNumber",
        "TriggerTime",
        "AcquisitionTime",
    ],
)
def test_echoes_and_time_points_are_volumes_even_with_a_file_missing(cli, opened, tmp_path, key):
    times, slices = repeated(key)
    files = scans.write_dicom(slices, tmp_path / "ct")
    for number, scan in enumerate(times, 1):
        scans.assert_same(opened("ct", "--volume", number), scan)
    files[4].unlink()
    assert ["missing" in str(volume["notices"]) for volume in volumes(cli, "ct")] == [
        True,
        False,
        False,
    ]
    scans.assert_same(opened("ct", "--volume", 2), times[1])


def test_a_gap_in_volumes_that_nothing_tells_apart_is_refused(cli, tmp_path):
    scans.write_dicom(repeated("StudyID")[1][1:], tmp_path / "ct")
    said = cli("process", "ct", "--volume", 1, "-o", "out.nii", status=1).stderr
    assert "do not say which volume" in said


def test_a_damaged_series_does_not_stop_the_one_beside_it(cli, opened, tmp_path):
    scan = scans.random_scan()
    scans.write_dicom(scans.dicom_slices(scan), tmp_path / "ct")
    files = scans.write_dicom(scans.dicom_slices(scan, SeriesNumber=2), tmp_path / "ct")
    whole = files[2].read_bytes()
    files[2].write_bytes(whole[: whole.index(b"MONOCHROME") + 4])
    scans.assert_same(opened("ct", "--volume", 1), scan)
    assert files[2].name in cli("info", "ct", "--volume", 2, status=1).stderr


@pytest.mark.parametrize(
    ("character_set", "text"),
    [
        ("ISO_IR 100", "Crâne à blanc"),
        ("ISO_IR 144", "Череп"),
        ("ISO_IR 192", "頭部 Ω"),
        ("GB18030", "头部平扫"),
        ("ISO_IR 13", "ﾄｳﾌﾞ"),
        (["", "ISO 2022 IR 149"], "머리"),
    ],
)
def test_character_sets_are_read_and_exported(cli, tmp_path, character_set, text):
    attributes = {
        "SpecificCharacterSet": character_set,
        "SeriesDescription": text,
        "PatientName": f"A^B={text}",
    }
    scans.write_dicom(scans.dicom_slices(scans.random_scan(), **attributes), tmp_path / "ct")
    assert volumes(cli, "ct")[0]["description"] == text
    cli("process", "ct", "-o", "out/")
    assert pydicom.dcmread(tmp_path / "out/slice-00001.dcm").PatientName == f"A^B={text}"


@pytest.mark.parametrize(
    ("character_set", "text", "shown"),
    [
        (["", "ISO 2022 IR 87"], "CT 頭部単純", "CT ?"),
        (["ISO 2022 IR 13", "ISO 2022 IR 87"], "頭部ﾄｳﾌﾞ", "?"),
        (None, "Crâne", "Cr?ne"),
    ],
)
def test_text_that_cannot_be_converted_opens_and_is_exported_as_it_is(
    cli, tmp_path, character_set, text, shown
):
    attributes = {"SeriesDescription": text, "PatientName": f"A^B={text}"}
    attributes |= {"SpecificCharacterSet": character_set} if character_set else {}
    scans.write_dicom(scans.dicom_slices(scans.random_scan(), **attributes), tmp_path / "ct")
    assert volumes(cli, "ct")[0]["description"] == shown
    steps = "--step", "otsu", "--step", "describe name=Läsion"
    cli("process", "ct", *steps, "-o", "out/", "--labels", "seg.dcm")
    for name in ("out/slice-00001.dcm", "seg.dcm"):
        assert pydicom.dcmread(tmp_path / name).PatientName == f"A^B={text}"
    assert pydicom.dcmread(tmp_path / "seg.dcm").SegmentSequence[0].SegmentLabel == "Läsion"


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """Provides the folder in which archives are unpacked, and checks that it ends up empty."""
    folder = tmp_path / "temporary/files"
    folder.mkdir(parents=True)
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    assert list(folder.parent.rglob("*")) == [folder]


def write_zip(path, entries, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, data in entries:
            archive.writestr(name, data)


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize("name", ["study/série 2/{}", "study\\{}.dcm", "../{}", "/{}", "same"])
def test_a_zip_opens_like_its_folder(cli, opened, scratch, tmp_path, name):
    scan = scans.random_scan()
    files = scans.write_dicom(scans.dicom_slices(scan), tmp_path / "ct")
    entries = [(name.format(file.name), file.read_bytes()) for file in files]
    write_zip(tmp_path / "A (1).ZIP", [*entries, ("__MACOSX/._a.dcm", b""), ("empty/", b"")])
    scans.assert_same(opened("A (1).ZIP"), scan)
    cli("process", "A (1).ZIP", "-o", "out/")
    scans.assert_same(scans.read_dicom(tmp_path / "out"), scan)


def test_a_zip_or_folder_of_other_formats(cli, opened, scratch, tmp_path):
    scan = scans.random_scan("uint16", 0, 9000)
    for k in range(scan.values.shape[2]):
        tifffile.imwrite(tmp_path / f"{k}.tif", scan.values[:, :, k].T)
    write_zip(
        tmp_path / "a.zip", [(f"core/rec/{f.name}", f.read_bytes()) for f in tmp_path.glob("*.tif")]
    )
    assert np.array_equal(opened("a.zip").values, scan.values)
    nifti = scans.write_nifti(scan, tmp_path / "a.nii.gz").read_bytes()
    write_zip(
        tmp_path / "b.zip", [("t1.nii.gz", nifti), ("t2.nii.gz", nifti), ("broken.nii", b"?")]
    )
    assert [volume["description"] for volume in volumes(cli, "b.zip")] == [
        "broken.nii (unreadable)",
        "t1.nii.gz",
        "t2.nii.gz",
    ]
    assert volumes(cli, "b.zip")[0]["error"].startswith("b.zip/broken.nii: ")
    scans.assert_same(opened("b.zip", "--volume", 3), scan)


def test_faults_in_a_zip_are_named_by_their_place_in_it(cli, scratch, tmp_path):
    files = scans.write_dicom(scans.dicom_slices(scans.random_scan()), tmp_path / "ct")
    entries = [(f"study/{k}", file.read_bytes()) for k, file in enumerate(files)]
    write_zip(tmp_path / "a.zip", [*entries[:-1], ("study/cut", entries[-1][1][:-99])])
    assert "error: a.zip/study/cut: " in cli("info", "a.zip", status=1).stderr

    write_zip(tmp_path / "a.zip", entries, zipfile.ZIP_STORED)
    whole = (tmp_path / "a.zip").read_bytes()
    (tmp_path / "a.zip").write_bytes(whole.replace(entries[3][1][-20:], bytes(20)))
    assert "a.zip/study/3: cannot be unpacked: CRC" in cli("info", "a.zip", status=1).stderr
    (tmp_path / "a.zip").write_bytes(whole[:-200])
    assert "a.zip: the zip archive is truncated" in cli("info", "a.zip", status=1).stderr
    write_zip(tmp_path / "a.zip", [("README", b"text")])
    assert "a.zip: there is no volume" in cli("info", "a.zip", status=1).stderr


def test_an_empty_folder_and_a_gzipped_file_are_named_as_such(cli, tmp_path):
    assert "there is no volume" in cli("info", ".", status=1).stderr
    (tmp_path / "a.dcm.gz").write_bytes(gzip.compress(bytes(999)))
    assert "gzip" in cli("info", "a.dcm.gz", status=1).stderr


def test_magnitude_and_phase_are_two_volumes(opened, tmp_path):
    times, slices = repeated("StudyID")
    for number, ds in enumerate(slices):
        ds.ImageType = ["ORIGINAL", "PRIMARY", "MPR"[number // 11], "ND"]
    scans.write_dicom(slices, tmp_path / "ct")
    for number, scan in enumerate(times, 1):
        scans.assert_same(opened("ct", "--volume", number), scan)


@pytest.mark.parametrize(("shift", "depths"), [(0.2, [11, 11]), (0.5, [22]), (11, [22])])
def test_acquisitions_are_one_volume_unless_they_overlap(cli, tmp_path, shift, depths):
    scan = scans.random_scan()
    for number in (1, 2):
        slices = scans.dicom_slices(scan, SeriesInstanceUID="1.2.3", AcquisitionNumber=number)
        scans.write_dicom(slices, tmp_path / "ct")
        scan.affine[:, 3] += shift * scan.affine[:, 2]
    assert [volume["size"][2] for volume in volumes(cli, "ct")] == depths
