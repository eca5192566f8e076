"""Tests the export of derived series and DICOM SEG against pydicom, SimpleITK and dciodvfy."""

import json
import os
import resource

import numpy as np
import pydicom
import pytest
import scans
from dicom_checks import assert_valid, read_seg, read_seg_on_images

STUDY = {
    "SpecificCharacterSet": "ISO_IR 100",
    "PatientName": "Prüfkörper^Kopf",
    "PatientID": "ID-48151623",
    "PatientBirthDate": "19310415",
    "PatientSex": "F",
    "StudyDate": "20010203",
    "StudyTime": "040506",
    "StudyID": "7",
    "StudyInstanceUID": "1.2.826.0.1.999.11",
    "FrameOfReferenceUID": "1.2.826.0.1.999.12",
    "SeriesDescription": "Schädel",
}
PET = {
    "Modality": "PT",
    "Units": "BQML",
    "DecayCorrection": "START",
    "SeriesTime": "101500",
    "PatientWeight": 70,
    "RadiopharmaceuticalInformationSequence": scans.group(RadionuclideTotalDose=3e8),
}
SOURCES = {
    "ct": ("uint16", 0, 4095, {"RescaleSlope": 1, "RescaleIntercept": -1024}),
    "ct-wide": ("uint16", 0, 65535, {"RescaleSlope": 3, "RescaleIntercept": -1000}),
    "mr": ("uint16", 0, 65535, {"Modality": "MR", "ScanningSequence": ["SE", "IR"]}),
    "mr-8-bit": ("uint8", 0, 255, {"Modality": "MR"}),
    "mr-rescaled": (
        "int16",
        -9,
        900,
        {"Modality": "MR", "RescaleSlope": 0.37, "RescaleIntercept": 0.1},
    ),
    "pet": ("int16", 0, 32767, PET | {"RescaleSlope": 0.123456, "RescaleIntercept": 0}),
    "other": ("int16", -5, 5000, {"Modality": "US", "PhotometricInterpretation": "MONOCHROME1"}),
}
BONE = ["--step", "threshold min=1000"]


def write_source(folder, scan, **attributes):
    slices = scans.dicom_slices(scan, **(STUDY | attributes))
    scans.write_dicom(slices, folder)
    return slices


def series_in(folder):
    return [pydicom.dcmread(file) for file in sorted(folder.iterdir())]


def read_with_itk(folder):
    itk = pytest.importorskip("SimpleITK")
    files = itk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder))
    return scans.from_itk(itk.ReadImage(files, itk.sitkFloat64))


@pytest.mark.parametrize("source", SOURCES)
def test_a_derived_series_keeps_values_geometry_and_study(cli, opened, tmp_path, source):
    *values, attributes = SOURCES[source]
    slices = write_source(tmp_path / "in", scans.random_scan(*values), **attributes)
    cli("process", "in", "--step", "median radius=0vox", "-o", "out/")
    expected = scans.read_dicom(tmp_path / "in")
    for found in (
        scans.read_dicom(tmp_path / "out"),
        opened("out"),
        read_with_itk(tmp_path / "out"),
    ):
        scans.assert_same(found, expected, tolerance=1e-3)

    written = series_in(tmp_path / "out")
    for ds, original in zip(written, slices, strict=True):
        for keyword in STUDY.keys() - {"SpecificCharacterSet", "SeriesDescription"}:
            assert str(ds[keyword].value) == STUDY[keyword]
        assert ds.ImageType[0] == "DERIVED"
        assert ds.SeriesDescription == "Schädel: median radius=0vox"
        assert ds.SeriesInstanceUID == written[0].SeriesInstanceUID != original.SeriesInstanceUID
        assert ds.SourceImageSequence[0].ReferencedSOPInstanceUID == original.SOPInstanceUID
        assert ds.PhotometricInterpretation == "MONOCHROME2"  # ITK would invert MONOCHROME1
    assert len({ds.SOPInstanceUID for ds in written + slices}) == 2 * len(slices)
    assert_valid(*(tmp_path / "out").iterdir())


def test_pet_keeps_what_suv_needs_and_has_no_intercept(cli, tmp_path):
    scan = scans.random_scan("int16", -300, 32767)
    slices = scans.dicom_slices(scan, **STUDY, **PET, RescaleIntercept=0)
    for k, ds in enumerate(slices):
        ds.RescaleSlope = f"{0.5 + k / 7:.5f}"
    scans.write_dicom(slices, tmp_path / "in")
    assert cli("process", "in", "-o", "out/").stderr == ""
    scans.assert_same(scans.read_dicom(tmp_path / "out"), scans.read_dicom(tmp_path / "in"))
    ds = series_in(tmp_path / "out")[0]
    assert (ds.Units, ds.SeriesTime, ds.PatientWeight, ds.RescaleIntercept) == (
        "BQML",
        "101500",
        70,
        0,
    )
    assert ds.RadiopharmaceuticalInformationSequence[0].RadionuclideTotalDose == 3e8
    assert_valid(*(tmp_path / "out").iterdir())


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_scan_from_elsewhere_gets_a_study_that_its_seg_shares(cli, tmp_path, mirrored):
    scan = scans.random_scan("float32", -1.5, 2000)
    scan.affine[:3, 2] *= -1 if mirrored else 1
    scans.write_nifti(scan, tmp_path / "in.nii")
    cli("process", "in.nii", *BONE, "-o", "out/", "--labels", "seg.dcm")
    sorted_scan = scans.reoriented(scan, [0, 1, 2], [2] if mirrored else [])
    for found in (scans.read_dicom(tmp_path / "out"), read_with_itk(tmp_path / "out")):
        scans.assert_same(found, sorted_scan, tolerance=0.51 * 2001.5 / 65535)
    assert np.array_equal(read_seg(tmp_path / "seg.dcm", scan), scan.values >= 1000)
    series, seg = series_in(tmp_path / "out"), pydicom.dcmread(tmp_path / "seg.dcm")
    assert seg.FrameOfReferenceUID == series[0].FrameOfReferenceUID
    assert seg.StudyInstanceUID == series[0].StudyInstanceUID
    assert sources_of(seg) == [ds.SOPInstanceUID for ds in series]
    assert_valid(tmp_path / "seg.dcm", *(tmp_path / "out").iterdir())


def test_an_unknown_orientation_stays_unknown(cli, tmp_path):
    (tmp_path / "a_5x4x3_uint8.raw").write_bytes(bytes(range(60)))
    cli("process", "a_5x4x3_uint8.raw", "-o", "out/")
    (volume,) = json.loads(cli("info", "out", "--json").stdout)["volumes"]
    assert (volume["max"], volume["unit"], len(volume["notices"])) == (59, "", 2)


def test_a_changed_geometry_leaves_the_frame_of_reference(cli, tmp_path):
    write_source(tmp_path / "in", scans.random_scan())
    cli("process", "in", "--spacing", "1,1,1", "-o", "out/")
    ds = series_in(tmp_path / "out")[0]
    assert ds.StudyInstanceUID == STUDY["StudyInstanceUID"]
    assert ds.FrameOfReferenceUID != STUDY["FrameOfReferenceUID"]
    assert "SourceImageSequence" not in ds


def sources_of(seg):
    return [
        frame.DerivationImageSequence[0].SourceImageSequence[0].ReferencedSOPInstanceUID
        for frame in seg.PerFrameFunctionalGroupsSequence
    ]


@pytest.mark.parametrize("size", [(16, 8, 4), (23, 17, 11), (3, 1, 5), (1, 1, 2), (6, 2, 3)])
def test_seg_frames_of_any_size(cli, tmp_path, size):
    scan = scans.random_scan(size=size)
    slices = write_source(tmp_path / "in", scan)
    steps = [
        "threshold max=0",
        "threshold min=2000 label=2",
        'describe label=2 name="Schädel # 2" color=255,0,0',
    ]
    cli("process", "in", *(f"--step={step}" for step in steps), "--labels", "seg.dcm")
    expected = (scan.values <= 0) + 2 * (scan.values >= 2000)
    assert np.array_equal(read_seg(tmp_path / "seg.dcm", scan), expected)

    seg = pydicom.dcmread(tmp_path / "seg.dcm")
    assert [segment.SegmentLabel for segment in seg.SegmentSequence] == ["Label 1", "Schädel # 2"]
    lab = np.array(seg.SegmentSequence[1].RecommendedDisplayCIELabValue) / 65535 * [100, 255, 255]
    np.testing.assert_allclose(lab - [0, 128, 128], [53.24, 80.09, 67.20], atol=0.1)  # CIELAB red
    holding = [k for label in (1, 2) for k in range(size[2]) if (expected[:, :, k] == label).any()]
    assert sources_of(seg) == [slices[k].SOPInstanceUID for k in holding]
    assert seg.ReferencedSeriesSequence[0].SeriesInstanceUID == slices[0].SeriesInstanceUID
    assert seg.FrameOfReferenceUID == STUDY["FrameOfReferenceUID"]
    assert_valid(tmp_path / "seg.dcm")


def test_segments_are_renumbered_and_come_back_as_they_were(cli, tmp_path):
    scan = scans.random_scan()
    write_source(tmp_path / "in", scan)
    steps = [
        "threshold max=0 label=7",
        "threshold min=2000 label=300",
        "describe label=7 name=Air color=3,99,201",
    ]
    said = cli("process", "in", *(f"--step={step}" for step in steps), "--labels", "a.dcm").stderr
    assert "numbered 1, 2, 3" in said
    numbers = (scan.values <= 0) + 2 * (scan.values >= 2000)
    assert np.array_equal(read_seg(tmp_path / "a.dcm", scan), numbers)
    for name in ("b.nii", "b.dcm"):
        cli("process", "in", "--with-labels", "a.dcm", "--labels", name)
    assert np.array_equal(scans.read(tmp_path / "b.nii").values, np.take([0, 7, 300], numbers))
    first, second = (pydicom.dcmread(tmp_path / name) for name in ("a.dcm", "b.dcm"))
    assert first.SegmentSequence == second.SegmentSequence


@pytest.mark.parametrize("low", [2900, 9999])
def test_a_seg_of_one_label_has_the_whole_grid(cli, tmp_path, low):
    itk = pytest.importorskip("SimpleITK")
    scan = scans.random_scan(size=(8, 4, 9))
    write_source(tmp_path / "in", scan)
    cli("process", "in", "--step", f"threshold min={low}", "--labels", "seg.dcm")
    found = scans.from_itk(itk.ReadImage(tmp_path / "seg.dcm"))
    found.values = found.values > 0
    scans.assert_same(found, scans.Scan(scan.values >= low, scan.affine))
    assert_valid(tmp_path / "seg.dcm")


@pytest.mark.parametrize("source", ["ct", "mr", "pet", "other"])
def test_anonymize_leaves_no_planted_name_date_or_uid(cli, tmp_path, source):
    *values, attributes = SOURCES[source]
    scan = scans.random_scan(*values)
    slices = scans.dicom_slices(scan, **(STUDY | attributes))
    planted = "PLANTED"
    text_kinds = {"AE", "CS", "LO", "LT", "PN", "SH", "ST", "UC", "UT"}
    needed = {"Modality", "PhotometricInterpretation", "SpecificCharacterSet"}
    for ds in slices[:1] + slices[5:6]:
        for tag, (kind, _, _, _, keyword) in pydicom.datadict.DicomDictionary.items():
            if kind in text_kinds and 8 <= tag >> 16 < 0x7FE0 and keyword not in needed:
                ds.add_new(tag, kind, planted)
        nested = scans.group(ContentSequence=scans.group(PersonName=planted))
        ds.RequestAttributesSequence = nested
        ds.SharedFunctionalGroupsSequence = scans.group(
            MRModifierSequence=scans.group(PatientID=planted)
        )
        ds.RadiopharmaceuticalInformationSequence = scans.group(Radiopharmaceutical=planted)
        block = ds.private_block(0x0029, planted, create=True)
        block.add_new(1, "LO", planted)
        block.add_new(2, "SQ", nested)
        ds.preamble = planted.encode().ljust(128, b"\0")
    scans.write_dicom(slices, tmp_path / "in")
    cli(
        "process",
        "in",
        *BONE,
        "--step",
        f"describe name={planted}",
        "--labels",
        "named.dcm",
        "-o",
        "named/",
    )
    assert planted.encode() in (tmp_path / "named/slice-00001.dcm").read_bytes()

    options = ["--with-labels", "named.dcm", "--anonymize", "--labels", "seg.dcm"]
    for output in ("out.nrrd", "out.nii", "out.mha", "out.tif", "out/"):
        cli("process", "in", *options, "-o", output)
    files = [tmp_path / "seg.dcm", *(tmp_path / "out").iterdir()]
    secrets = [planted, "Kopf", "48151623", "19310415", "20010203", "1.2.826.0.1.999"]
    secrets += [slices[0].SeriesInstanceUID, *(ds.SOPInstanceUID for ds in slices)]
    for file in [*files, *tmp_path.glob("out.*")]:
        assert [secret for secret in secrets if secret.encode() in file.read_bytes()] == [], file

    series, seg = series_in(tmp_path / "out"), pydicom.dcmread(tmp_path / "seg.dcm")
    assert series[0].PatientIdentityRemoved == "YES"
    assert seg.FrameOfReferenceUID == series[0].FrameOfReferenceUID
    assert sources_of(seg) == [ds.SOPInstanceUID for ds in series]
    scans.assert_same(scans.read_dicom(tmp_path / "out"), scans.read_dicom(tmp_path / "in"), 1e-3)
    assert_valid(*files)


def test_a_series_replaces_an_earlier_one_and_nothing_else(cli, tmp_path):
    cli("phantom", "--size", "9x8x7", "-o", "out/")
    (tmp_path / "out/notes.txt").write_text("precious")
    before = {file.name: file.read_bytes() for file in (tmp_path / "out").iterdir()}

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    for folder in ("out/", "new/"):
        assert (
            "cannot write"
            in cli("phantom", "--size", "99x99x3", "-o", folder, status=1, preexec_fn=limit).stderr
        )
    assert "own input" in cli("process", "out", "-o", "./out/", status=1).stderr
    assert {file.name: file.read_bytes() for file in (tmp_path / "out").iterdir()} == before
    assert os.listdir(tmp_path) == ["out"]

    cli("phantom", "--size", "9x8x2", "-o", "out/")
    assert sorted(os.listdir(tmp_path / "out")) == [
        "notes.txt",
        "slice-00001.dcm",
        "slice-00002.dcm",
    ]


def test_what_dicom_cannot_hold_is_refused(cli):
    assert (
        "not float32"
        in cli(
            "phantom", "--size", "4x4x4", "-o", "a/", "--output-type", "float32", status=1
        ).stderr
    )
    assert "DICOM series" in cli("phantom", "-o", "a.dcm", status=2).stderr


@pytest.mark.parametrize(
    "name", ["ct_tilt_uneven", "ct_rle", "mr_oblique", "mr_coronal", "mr_enhanced", "pet_rescale"]
)
def test_real_scans_export_as_valid_dicom(cli, opened, real_scan, tmp_path, name):
    scan = opened(real_scan(name))
    for extra in ([], ["--anonymize"]):
        cli(
            "process",
            real_scan(name),
            *extra,
            "--step",
            "threshold min=40%",
            "-o",
            "out/",
            "--labels",
            "seg.dcm",
        )
        scans.assert_same(
            scans.read_dicom(tmp_path / "out"), scan, 1e-6 * np.ptp(scan.values.astype(float))
        )
        if name == "ct_tilt_uneven" and not extra:
            assert read_seg_on_images(tmp_path / "seg.dcm", real_scan(name)).any()
        else:
            assert read_seg(tmp_path / "seg.dcm", scan).any()
        assert_valid(tmp_path / "seg.dcm", tmp_path / "out/slice-00001.dcm")


def test_burnt_in_text_is_not_called_anonymous(cli, tmp_path):
    write_source(tmp_path / "in", scans.random_scan(), BurnedInAnnotation="YES")
    assert "burnt into" in cli("process", "in", "--anonymize", "-o", "out/").stderr
    ds = series_in(tmp_path / "out")[0]
    assert (ds.BurnedInAnnotation, ds.get("PatientIdentityRemoved")) == ("YES", None)


@pytest.mark.parametrize(("crop", "preserved"), [("from=0,0,3", "YES"), ("from=1,0,0", "NO")])
def test_a_seg_says_whether_it_lies_on_the_source_pixels(cli, tmp_path, crop, preserved):
    write_source(tmp_path / "in", scans.random_scan())
    cli("process", "in", *BONE, "--step", f"crop {crop}", "--labels", "seg.dcm")
    for frame in pydicom.dcmread(tmp_path / "seg.dcm").PerFrameFunctionalGroupsSequence:
        source = frame.DerivationImageSequence[0].SourceImageSequence[0]
        assert source.SpatialLocationsPreserved == preserved


def test_the_length_of_a_text_is_counted_in_characters(cli, tmp_path):
    tags = {"SpecificCharacterSet": "ISO_IR 101", "AccessionNumber": "ŽĚŠČŘŽĚŠČŘ123"}
    scans.write_dicom(scans.dicom_slices(scans.random_scan(), **tags), tmp_path / "ct")
    cli("process", "ct", "-o", "out/")
    assert series_in(tmp_path / "out")[0].AccessionNumber == tags["AccessionNumber"]
