"""Tests the geometry, patient and segment codes of a DICOM SEG against its source series."""

import numpy as np
import pydicom
import pytest
import scans
from dicom_checks import assert_valid, make_seg, read_seg_on_images
from scans import group

STUDY = {
    "PatientName": "Phantom^Head",
    "PatientID": "P-1",
    "StudyInstanceUID": "1.2.826.0.1.999.11",
    "FrameOfReferenceUID": "1.2.826.0.1.999.12",
}
SCAN = scans.random_scan(size=(8, 6, 9))
FULL = np.ones((8, 6))


def write_seg(tmp_path, seg, **tags):
    seg.update({key: value for key, value in (STUDY | tags).items() if value is not None})
    seg.save_as(tmp_path / "in.dcm", enforce_file_format=True)


def imported(cli, tmp_path):
    cli("process", "ct", "--with-labels", "in.dcm", "--labels", "labels.nrrd")
    return scans.read(tmp_path / "labels.nrrd").values


def write_tilted(tmp_path, scan, rows, kept):
    """Writes a gantry-tilted series, each slice shifted by `rows` rows from the previous one."""
    scan.affine[:3, 2] += rows * scan.affine[:3, 1]
    slices = scans.dicom_slices(scan, **STUDY)
    scans.write_dicom([slices[k] for k in kept], tmp_path / "ct")


ALL = range(9)
TILTS = [(1, ALL), (0.37, ALL), (-0.8, ALL), (0, [0, 1, 2, 5, 8]), (0.6, [0, 1, 3, 6, 8])]


@pytest.mark.parametrize(("rows", "kept"), TILTS)
def test_a_seg_of_a_tilted_series_fits_its_images(cli, tmp_path, rows, kept):
    """Thresholding at half a block's value finds the block unless it shifts by half a pixel."""
    scan = scans.random_scan(size=(12, 20, 9))
    scan.values[:] = 0
    for k in range(1, 8):
        scan.values[2 : 3 + k, 4 + k % 3 : 15, k] = 1000
    write_tilted(tmp_path, scan, rows, kept)
    cli("process", "ct", "--step", "threshold min=501", "--labels", "seg.dcm")
    found = read_seg_on_images(tmp_path / "seg.dcm", tmp_path / "ct")
    assert np.array_equal(found, scan.values[:, :, kept] > 0)
    assert_valid(tmp_path / "seg.dcm")


@pytest.mark.parametrize(("rows", "kept"), [*TILTS, (0.5, ALL)])
def test_a_seg_on_tilted_images_comes_back_pixel_for_pixel(cli, tmp_path, rows, kept):
    scan = scans.random_scan("uint8", 0, 2.99, size=(12, 20, 9))
    write_tilted(tmp_path, scan, rows, kept)
    frames = [(n, k, scan.values[:, :, k] == n) for n in (1, 2) for k in kept]
    write_seg(tmp_path, make_seg(frames, scan.affine, "ab", SliceThickness=2))
    cli("process", "ct", "--with-labels", "in.dcm", "--labels", "seg.dcm")
    found = read_seg_on_images(tmp_path / "seg.dcm", tmp_path / "ct")
    assert np.array_equal(found, scan.values[:, :, kept])


@pytest.mark.parametrize("held", [[4], [0, 8], [2, 3, 4], [1, 4, 7], [2, 4]])
@pytest.mark.parametrize("spacing", [None, 2, 6])
def test_a_frame_on_overlapping_slices_fills_its_own_alone(cli, tmp_path, held, spacing):
    """The slices are 6 mm thick and 2 mm apart. Some programs give the thickness as the spacing."""
    scans.write_dicom(scans.dicom_slices(SCAN, **STUDY, SliceThickness=6), tmp_path / "ct")
    frames = [(1, k, FULL) for k in held]
    seg = make_seg(frames, SCAN.affine, "a", SliceThickness=6, SpacingBetweenSlices=spacing)
    write_seg(tmp_path, seg)
    assert list(imported(cli, tmp_path).mean(axis=(0, 1))) == [k in held for k in range(9)]


def test_a_seg_on_a_coarser_grid_fills_the_slices_between(cli, tmp_path):
    scans.write_dicom(scans.dicom_slices(SCAN, **STUDY, SliceThickness=2), tmp_path / "ct")
    frames = [(1, k, FULL) for k in (2, 5)]
    seg = make_seg(frames, SCAN.affine, "a", SliceThickness=6, SpacingBetweenSlices=6)
    write_seg(tmp_path, seg)
    assert list(imported(cli, tmp_path).mean(axis=(0, 1))) == [0, 1, 1, 1, 1, 1, 1, 0, 0]


@pytest.mark.parametrize(
    ("tags", "shift", "words"),
    [
        ({"PatientID": "P-2"}, 0, "another patient"),
        ({"PatientID": "", "PatientName": "Phantom^Chest"}, 0, "another patient"),
        ({"FrameOfReferenceUID": "1.2.4"}, 0.4, "another frame of reference"),
    ],
)
def test_a_seg_of_another_patient_or_frame_is_refused(cli, tmp_path, tags, shift, words):
    scans.write_dicom(scans.dicom_slices(SCAN, **STUDY), tmp_path / "ct")
    write_seg(
        tmp_path, make_seg([(1, 3 + shift, FULL)], SCAN.affine, "a", SliceThickness=2), **tags
    )
    for command in (["info"], ["process", "--table", "a.csv"]):
        said = cli(*command, "ct", "--with-labels", "in.dcm", status=1).stderr
        assert words in said
        assert "in.dcm" in said


@pytest.mark.parametrize(
    "tags",
    [
        {"PatientName": "Renamed^Head"},
        {"PatientID": "", "PatientName": "PHANTOM HEAD^^"},
        {"PatientID": None, "PatientName": None},
    ],
)
def test_the_same_patient_may_be_written_otherwise(cli, tmp_path, tags):
    scans.write_dicom(scans.dicom_slices(SCAN, **STUDY), tmp_path / "ct")
    write_seg(tmp_path, make_seg([(1, 3, FULL)], SCAN.affine, "a", SliceThickness=2), **tags)
    assert list(imported(cli, tmp_path).mean(axis=(0, 1))) == [k == 3 for k in range(9)]


def code(value, meaning, **modifiers):
    key = "LongCodeValue" if len(value) > 16 else "CodeValue"
    return group(**{key: value}, CodingSchemeDesignator="SCT", CodeMeaning=meaning, **modifiers)


LEFT = code("7771000", "Left")
CODES = [
    {
        "SegmentedPropertyCategoryCodeSequence": code("123037004", "Anatomical Structure"),
        "SegmentedPropertyTypeCodeSequence": code(
            "64033007", "Kidney", SegmentedPropertyTypeModifierCodeSequence=LEFT
        ),
        "SegmentAlgorithmType": "AUTOMATIC",
        "SegmentAlgorithmName": "Organs 2.1",
    },
    {
        "SegmentedPropertyCategoryCodeSequence": code("49755003", "Abnormal Structure"),
        "SegmentedPropertyTypeCodeSequence": code("123456789012345678", "Läsion"),
        "AnatomicRegionSequence": code("39607008", "Lung", AnatomicRegionModifierSequence=LEFT),
        "SegmentAlgorithmType": "MANUAL",
        "SegmentDescription": "Drawn for Phantom",
        "TrackingID": "Phantom's first lesion",
        "TrackingUID": "1.2.826.0.1.999.13",
    },
]


@pytest.fixture
def coded(cli, tmp_path):
    """Imports a SEG with segment codes, exports it, and returns the exported segments."""
    scans.write_dicom(scans.dicom_slices(SCAN, **STUDY), tmp_path / "ct")
    seg = make_seg([(1, 2, FULL), (2, 6, FULL)], SCAN.affine, "ab", SliceThickness=2)
    for segment, codes in zip(seg.SegmentSequence, CODES, strict=True):
        segment.update(codes)
    write_seg(tmp_path, seg, SpecificCharacterSet="ISO_IR 100")

    def export(*options, workspace=False):
        source = ["ct", "--with-labels", "in.dcm"]
        if workspace:
            cli("process", *source, "-o", "a.vxs")
            source = ["a.vxs"]
        cli("process", *source, *options, "--labels", "seg.dcm")
        assert_valid(tmp_path / "seg.dcm")
        return pydicom.dcmread(tmp_path / "seg.dcm").SegmentSequence

    return export


def assert_kept(segment, codes, without=()):
    kept = {key: value for key, value in codes.items() if not key.startswith(without)}
    assert {key: segment.get(key) for key in kept} == kept


@pytest.mark.parametrize("workspace", [False, True])
def test_segment_codes_survive_import_and_export(coded, workspace):
    for segment, codes in zip(coded(workspace=workspace), CODES, strict=True):
        assert_kept(segment, codes)


def test_an_edited_segment_keeps_its_codes_but_not_its_algorithm(coded):
    steps = [
        "dilate label=2 radius=1vox",
        "describe label=2 name=Nodule",
        "threshold min=2990 label=3",
    ]
    _, edited, new = coded(*(f"--step={step}" for step in steps))
    assert_kept(edited, CODES[1], without="SegmentAlgorithm")
    assert (edited.SegmentLabel, edited.SegmentAlgorithmType) == ("Nodule", "SEMIAUTOMATIC")
    assert new.SegmentedPropertyTypeCodeSequence == code("85756007", "Tissue")


def test_codes_follow_a_segment_that_is_renumbered(coded):
    (segment,) = coded("--step", "merge from=1 label=0")
    assert_kept(segment, CODES[1], without=("SegmentAlgorithm", "SegmentDescription"))


def test_an_anonymous_seg_has_none_of_the_free_text(coded, tmp_path):
    assert len(coded("--anonymize")) == 2
    for secret in (b"Phantom", b"1.2.826.0.1.999"):
        assert secret not in (tmp_path / "seg.dcm").read_bytes()
