"""RT structure sets, against scikit-image's test of points in polygons; and coded label types."""

import highdicom
import numpy as np
import pydicom
import pytest
import scans
from dicom_checks import assert_valid
from jobs import rows_of
from pydicom.sr.codedict import Collection
from skimage.measure import points_in_poly

SCAN = scans.random_scan(size=(31, 27, 9))
STUDY = {
    "StudyInstanceUID": "1.2.3",
    "FrameOfReferenceUID": "1.2.4",
    "SeriesInstanceUID": "1.2.5",
    "PatientID": "7",
}


def rasterised(ds, like):
    """Returns each structure's mask: the voxels inside an odd number of their slice's contours."""
    names = {roi.ROINumber: roi.ROIName for roi in ds.StructureSetROISequence}
    centres = np.indices(like.values.shape[:2]).reshape(2, -1).T
    masks = {}
    for roi in ds.ROIContourSequence:
        mask = masks[names[roi.ReferencedROINumber]] = np.zeros(like.values.shape, bool)
        for contour in roi.get("ContourSequence", []):
            mm = np.reshape(contour.ContourData, (contour.NumberOfContourPoints, 3))
            at = np.linalg.solve(like.affine[:3, :3], (mm - like.affine[:3, 3]).T).T
            np.testing.assert_allclose(at[:, 2], round(at[0, 2]), atol=1e-3)
            mask[..., round(at[0, 2])] ^= points_in_poly(centres, at[:, :2]).reshape(mask.shape[:2])
    return masks


def star(centre, radius, k, points=40):
    angles = np.linspace(0, 2 * np.pi, points, endpoint=False)
    radii = radius * (1 + 0.3 * np.sin(5 * angles + k))
    return np.c_[
        centre[0] + radii * np.cos(angles), centre[1] + radii * np.sin(angles), 0 * angles + k
    ]


def structure_set(structures, affine=SCAN.affine):
    """`structures` maps each name to its contours, in the indices of `affine`."""
    ds = scans.group(
        SOPClassUID=pydicom.uid.RTStructureSetStorage, SOPInstanceUID="1.9", PatientID="7"
    )[0]
    ds.file_meta = pydicom.dataset.FileMetaDataset()
    ds.file_meta.TransferSyntaxUID = pydicom.uid.ImplicitVRLittleEndian
    ds.StructureSetROISequence, ds.ROIContourSequence = [], []
    for number, (name, contours) in enumerate(structures.items()):
        ds.StructureSetROISequence += scans.group(
            ROINumber=5 * number, ROIName=name, ReferencedFrameOfReferenceUID="1.2.4"
        )
        items = [
            scans.group(
                ContourGeometricType="CLOSED_PLANAR",
                NumberOfContourPoints=len(at),
                ContourData=[f"{mm:.8f}" for mm in (at @ affine[:3, :3].T + affine[:3, 3]).flat],
            )[0]
            for at in contours
        ]
        ds.ROIContourSequence += scans.group(
            ReferencedROINumber=5 * number, ROIDisplayColor=[9, 99, number], ContourSequence=items
        )
    return ds


STRUCTURES = {
    "Body": [star((15, 13), radius, k) for k in range(1, 8) for radius in (14, 4)],
    "GTV, left": [star((9.3, 8.1), 5, k, 9000) for k in (2, 5)],
    "Empty": [],
}


@pytest.fixture
def imported(cli, tmp_path):
    """Imports a structure set, and returns each label's mask by its name, and the notices."""

    def run(ds, scan="ct", *options):
        ds.save_as(tmp_path / "rs.dcm", enforce_file_format=True)
        outputs = ["--labels", "l.nrrd", "--table", "t.csv"]
        said = cli("process", scan, "--with-labels", "rs.dcm", *outputs, *options).stderr
        values = scans.read(tmp_path / "l.nrrd").values
        layers = values.reshape(*values.shape[:3], -1)
        return {
            row["name"]: (layers == row["label"]).any(-1) for row in rows_of(tmp_path / "t.csv")
        }, said

    scans.write_dicom(scans.dicom_slices(SCAN, **STUDY), tmp_path / "ct")
    return run


def assert_same_masks(found, expected):
    expected = {name: mask for name, mask in expected.items() if mask.any()}
    assert found.keys() == expected.keys()
    assert all(np.array_equal(found[name], expected[name]) for name in found)


def test_holes_overlaps_and_slices_without_contours(imported):
    ds = structure_set(STRUCTURES)
    expected = rasterised(ds, SCAN)
    assert (expected["Body"] & expected["GTV, left"]).any() and not expected["Body"][15, 13].any()
    assert_same_masks(imported(ds)[0], expected)


def test_a_scan_whose_slices_are_stored_along_another_axis(imported, tmp_path):
    def turned(values):
        return scans.reoriented(scans.Scan(values, SCAN.affine), [2, 0, 1], [0])

    scans.write_nifti(turned(SCAN.values), tmp_path / "in.nii")
    ds = structure_set(STRUCTURES)
    assert_same_masks(
        imported(ds, "in.nii")[0],
        {name: turned(mask).values for name, mask in rasterised(ds, SCAN).items()},
    )


def test_contours_from_thicker_slices_leave_no_stripes(imported, tmp_path):
    fine = SCAN.affine @ [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1 / 3, -1 / 3], [0, 0, 0, 1]]
    scans.write_nifti(scans.Scan(SCAN.values.repeat(3, 2), fine), tmp_path / "in.nii")
    ds = structure_set({"Body": STRUCTURES["Body"]})
    found, said = imported(ds, "in.nii")
    assert_same_masks(found, {"Body": rasterised(ds, SCAN)["Body"].repeat(3, 2)})
    assert "other slices" in said


def test_contours_that_are_oblique_to_the_scan(imported, tmp_path):
    centre = SCAN.affine @ [15, 13, 4, 1]
    upright = np.diag([0.5, 0.5, 0.5, 1]) + np.outer(centre - [20, 20, 20, 1], [0, 0, 0, 1])
    scans.write_nifti(scans.Scan(np.zeros((80, 80, 80), "int16"), upright), tmp_path / "in.nii")
    ds = structure_set({"Body": STRUCTURES["Body"]}, SCAN.affine)
    fine = SCAN.affine @ np.diag([1 / 8, 1 / 8, 1, 1]) + np.outer(
        SCAN.affine @ [-5, -7, 0, 0], [0, 0, 0, 1]
    )
    exact = scans.Scan(rasterised(ds, scans.Scan(np.zeros((330, 330, 9)), fine))["Body"], fine)
    found = imported(ds, "in.nii")[0]["Body"]
    expected = scans.centres_in(scans.Scan(found, upright), exact)
    assert (found ^ expected).sum() < 0.05 * expected.sum()


@pytest.mark.parametrize(
    ("fault", "message"),
    [("patient", "another patient"), ("far", "made for another"), ("frame", "frame of reference")],
)
def test_contours_for_another_scan_are_refused(cli, imported, tmp_path, fault, message):
    shift = np.array([0, 0, {"far": 99, "frame": 0.5}.get(fault, 0)])
    ds = structure_set({"Body": [contour + shift for contour in STRUCTURES["Body"]]})
    ds.PatientID = "8" if fault == "patient" else "7"
    ds.StructureSetROISequence[0].ReferencedFrameOfReferenceUID = "1.2.4" + "4" * (fault == "frame")
    ds.save_as(tmp_path / "rs.dcm", enforce_file_format=True)
    assert message in cli("info", "ct", "--with-labels", "rs.dcm", status=1).stderr
    assert "holds labels" in cli("info", "rs.dcm", status=1).stderr


STEPS = [
    "threshold min=1000",
    "describe name=Knöchel color=10,20,30 type=bone",
    "threshold min=-500 max=1200 label=4000000000 overwrite=share",
    'describe label=4000000000 name=Soft type="SCT:12611008:Tibia: left" category=tissue',
]
EXPECTED = {"Knöchel": SCAN.values >= 1000, "Soft": (SCAN.values >= -500) & (SCAN.values <= 1200)}


@pytest.mark.parametrize("source", ["ct", "in.nii"])
@pytest.mark.parametrize("output", [("--rtstruct", "out.dcm"), ("--labels", "out.rtstruct.dcm")])
def test_an_export_is_valid_and_gives_back_every_voxel(cli, imported, tmp_path, source, output):
    scans.write_nifti(SCAN, tmp_path / "in.nii")
    said = cli("process", source, *[f"--step={step}" for step in STEPS], *output).stderr
    assert ("refers to no DICOM images" in said) == (source != "ct")
    assert_valid(tmp_path / output[1])
    ds = pydicom.dcmread(tmp_path / output[1])
    assert_same_masks(rasterised(ds, SCAN), EXPECTED)
    assert ds.SeriesDescription == "Segmentation: Knöchel, Soft"
    assert ds.ROIContourSequence[0].ROIDisplayColor == [10, 20, 30]
    assert [item.RTROIInterpretedType for item in ds.RTROIObservationsSequence] == ["ORGAN", ""]
    assert_same_masks(imported(ds, source)[0], EXPECTED)
    assert [row["label"] for row in rows_of(tmp_path / "t.csv")] == [1, 4000000000]


def test_an_export_streams_beside_other_labels(cli, tmp_path):
    scan = scans.random_scan(size=(31, 27, 520))
    scan.values[:, :, 9:-9] = 0
    scans.write_nifti(scan, tmp_path / "in.nii")
    outputs = ["-o", "ct/", "--labels", "l.nii", "--rtstruct", "rs.dcm", "--memory", "1500K"]
    assert "runs in slabs" in cli("process", "in.nii", "--step", STEPS[0], *outputs).stderr
    ds = pydicom.dcmread(tmp_path / "rs.dcm")
    assert_same_masks(rasterised(ds, scan), {"Label 1": scans.read(tmp_path / "l.nii").values > 0})
    last = ds.ROIContourSequence[0].ContourSequence[-1].ContourImageSequence[0]
    assert (
        last.ReferencedSOPInstanceUID
        == pydicom.dcmread(tmp_path / "ct/slice-00520.dcm").SOPInstanceUID
    )


def test_a_tilted_series_keeps_its_structures(cli, imported, tmp_path):
    tilted = scans.Scan(
        SCAN.values, SCAN.affine @ [[1, 0, 0, 0], [0, 1, 1, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
    )
    scans.write_dicom(scans.dicom_slices(tilted, **STUDY), tmp_path / "tilted")
    ds = structure_set({"GTV": [star((15, 13), 8, k) for k in range(9)]}, tilted.affine)
    imported(ds, "tilted", "--rtstruct", "out.dcm")
    assert_same_masks(
        rasterised(pydicom.dcmread(tmp_path / "out.dcm"), tilted), rasterised(ds, tilted)
    )


def test_a_seg_holds_the_chosen_terms(cli, imported, tmp_path):
    cli("process", "ct", *[f"--step={step}" for step in STEPS], "--labels", "seg.dcm")
    assert_valid(tmp_path / "seg.dcm")
    seg = highdicom.seg.segread(tmp_path / "seg.dcm")
    segments = [seg.get_segment_description(number) for number in (1, 2)]
    found = [
        (own.segmented_property_category.meaning, own.segmented_property_type.meaning)
        for own in segments
    ]
    assert found == [("Anatomical Structure", "Bone"), ("Tissue", "Tibia: left")]
    assert seg.SeriesDescription == "Segmentation: Knöchel, Soft"
    said = cli("process", "ct", "--step", "describe type=livr", "-o", "a.nii", status=2).stderr
    assert "did you mean 'liver'" in said


@pytest.mark.parametrize(
    ("heading", "parameter", "group"),
    [("Categories", "category", "CID7150"), ("Types", "type", "CID7151")],
)
def test_each_listed_term_has_the_standards_code(
    cli, imported, tmp_path, heading, parameter, group
):
    line = cli("ops", "--markdown").stdout.partition(f"- {heading}: ")[2].partition(".\n")[0]
    meanings = line.split("; ")
    steps = [
        f"paint points={n % 31},{n // 31},0 radius=0.1vox label={n + 1}"
        for n in range(len(meanings))
    ]
    steps += [
        f'describe label={n} {parameter}="{meaning}"' for n, meaning in enumerate(meanings, 1)
    ]
    cli("process", "ct", *[f"--step={step}" for step in steps], "--labels", "seg.dcm")
    keyword = f"SegmentedProperty{parameter.title()}CodeSequence"
    codes = [own[keyword][0] for own in pydicom.dcmread(tmp_path / "seg.dcm").SegmentSequence]
    standard = {(code.value, code.meaning) for code in Collection(group).concepts.values()}
    assert len(codes) == len(meanings) > 5
    assert {(code.CodeValue, code.CodeMeaning) for code in codes} <= standard
