"""Tests that --with-labels places labels by physical position, whatever their axis order."""

import random
import shutil

import nibabel
import nrrd
import numpy as np
import pydicom
import pytest
import scans
from dicom_checks import make_seg
from scipy import ndimage


@pytest.fixture
def scan(tmp_path):
    scan = scans.random_scan()
    scans.write_dicom(scans.dicom_slices(scan, FrameOfReferenceUID="1.2.3"), tmp_path / "ct")
    return scan


@pytest.fixture
def labels(scan):
    values = np.random.default_rng(1).choice([0, 1, 2, 3], scan.values.shape).astype("uint8")
    values[:, :, [0, 4, 5, 7]] = 0
    return scans.Scan(values, scan.affine)


@pytest.fixture
def placed(cli, tmp_path):
    """Imports labels, and returns them on the scan's grid together with the notices."""

    def place(file, *options, scan="ct"):
        said = cli("process", scan, "--with-labels", file, *options, "--labels", "out.nrrd").stderr
        return scans.read(tmp_path / "out.nrrd").values, said

    return place


@pytest.mark.parametrize("name", ["l.nii.gz", "l.nrrd", "l.mha", "l/"])
@pytest.mark.parametrize(
    ("order", "flips"), [([0, 1, 2], []), ([2, 0, 1], [1]), ([1, 0, 2], [0, 2])]
)
def test_any_index_order_and_format(cli, placed, labels, tmp_path, name, order, flips):
    labels.values = labels.values.astype("uint16") * 21845
    scans.write_nifti(scans.reoriented(labels, order, flips), tmp_path / "turned.nii")
    cli("process", "turned.nii", "-o", name)
    found, said = placed(name)
    assert np.array_equal(found, labels.values)
    assert said == ""


def test_a_cropped_volume_goes_back_to_its_place(placed, labels, tmp_path):
    affine = labels.affine.copy()
    affine[:, 3] = affine @ [3, 2, 1, 1]
    scans.write_nifti(
        scans.Scan(labels.values[3:9, 2:5, 1:4].astype("float32"), affine), tmp_path / "l.nii"
    )
    expected = np.zeros_like(labels.values)
    expected[3:9, 2:5, 1:4] = labels.values[3:9, 2:5, 1:4]
    assert np.array_equal(placed("l.nii")[0], expected)


def test_another_grid_gives_the_nearest_label(placed, scan, tmp_path):
    other = scans.random_scan("uint8", 0, 200, size=(30, 20, 8), seed=5)
    other.affine[:3, 3] = (scan.affine @ [11, 8, 5, 1])[:3] - other.affine[:3, :3] @ [
        15.1,
        10.2,
        4.3,
    ]
    scans.write_nifti(other, tmp_path / "l.nii")
    matrix = np.linalg.solve(other.affine, scan.affine)
    expected = ndimage.affine_transform(
        other.values, matrix, output_shape=scan.values.shape, order=0, mode="grid-constant"
    )
    found, said = placed("l.nii")
    assert (found != expected).sum() <= 2  # float32 in the header can flip a near tie
    assert (expected > 0).mean() > 0.3
    assert "another grid" in said
    assert "outside the scan" in said


@pytest.mark.parametrize("name", ["l.tif", "l.raw"])
def test_labels_with_no_position_go_by_index(cli, placed, labels, tmp_path, name):
    cli("process", scans.write_nifti(labels, tmp_path / "l.nii"), "-o", name)
    found, said = placed(name)
    assert np.array_equal(found, labels.values)
    assert "by index" in said


def test_labels_follow_a_geometry_that_the_user_sets(cli, placed, labels, tmp_path):
    geometry = ["--spacing", "3,2,1", "--orientation", "ail"]
    scans.write_nifti(scans.reoriented(labels, [1, 0, 2], [0]), tmp_path / "before.nii")
    cli("process", "ct", *geometry, "--with-labels", "before.nii", "--labels", "after.nii")
    found = scans.read(tmp_path / "after.nii")
    np.testing.assert_allclose(found.affine[:3, :3], [[0, 0, 1], [-3, 0, 0], [0, -2, 0]])
    assert np.array_equal(found.values, labels.values)
    assert np.array_equal(placed("after.nii", *geometry)[0], labels.values)


def test_steps_see_the_labels(placed, scan, labels, tmp_path, engine):
    scans.write_nifti(labels, tmp_path / "l.nii")
    found, _ = placed("l.nii", "--engine", engine, "--step", "threshold min=0 within=2 label=9")
    assert np.array_equal(
        found, np.where((labels.values == 2) & (scan.values >= 0), 9, labels.values)
    )


def frames_of(labels, full=1):
    frames = [
        (label, k, full * (labels.values[:, :, k] == label))
        for label in (1, 2, 3)
        for k in range(labels.values.shape[2])
        if (labels.values[:, :, k] == label).any()
    ]
    random.Random(0).shuffle(frames)
    return frames


@pytest.mark.parametrize("measures", [{"SpacingBetweenSlices": 2}, {"SliceThickness": 5}, {}])
@pytest.mark.parametrize("kind", ["BINARY", "FRACTIONAL", "LABELMAP"])
def test_a_sparse_seg_with_shuffled_frames(placed, labels, tmp_path, kind, measures):
    turned = scans.reoriented(labels, [1, 0, 2], [1])
    frames = frames_of(turned, 200 if kind == "FRACTIONAL" else 1)
    if kind == "LABELMAP":
        frames = [(1, k, turned.values[:, :, k]) for k in {k for _, k, _ in frames}]
    seg = make_seg(frames, turned.affine, ["a", "b", "c"], kind, **measures)
    if kind == "LABELMAP" and not measures:
        seg.PhotometricInterpretation = "PALETTE COLOR"
    found, said = placed(*scans.write_dicom([seg], tmp_path))
    assert np.array_equal(found, labels.values)
    assert said == ""


def test_what_a_seg_loses_is_said(placed, scan, tmp_path):
    ramp = np.indices(scan.values.shape[:2])[0] * 9
    seg = make_seg(
        [(2, 3, ramp), (1, 3, ramp * 0 + 200)], scan.affine, "ab", "FRACTIONAL", SliceThickness=2
    )
    seg.FrameOfReferenceUID = "1.2.4"
    found, said = placed(*scans.write_dicom([seg], tmp_path))
    assert np.all(found[:, :, 3, 0] == 1)
    assert np.array_equal(found[:, :, 3, 1], 2 * (ramp >= 100))
    assert found.sum() == found[:, :, 3].sum()
    for words in ("one half", "another frame of reference"):
        assert words in said


def test_a_seg_on_uneven_slices_has_no_holes(placed, scan, tmp_path):
    kept = [0, 1, 2, 4, 7, 10]
    slices = scans.dicom_slices(scan)
    scans.write_dicom([slices[k] for k in kept], tmp_path / "uneven")
    full = np.ones(scan.values.shape[:2])
    seg = make_seg([(1, k, full) for k in kept[1:-1]], scan.affine, "a", SpacingBetweenSlices=2)
    found, _ = placed(*scans.write_dicom([seg], tmp_path), scan="uneven")
    assert list(found.mean(axis=(0, 1))) == [0, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0]


def test_slicer_names_reach_a_seg(cli, labels, tmp_path):
    header = {
        "space": "LPS",
        "space directions": labels.affine[:3, :3].T,
        "space origin": labels.affine[:3, 3],
        "Segment0_LabelValue": "2",
        "Segment0_Name": "Liver",
        "Segment0_Color": "1 1 1",
    }
    nrrd.write(str(tmp_path / "l.seg.nrrd"), labels.values, header)
    cli("process", "ct", "--with-labels", "l.seg.nrrd", "--labels", "seg.dcm")
    segments = pydicom.dcmread(tmp_path / "seg.dcm").SegmentSequence
    assert [segment.SegmentLabel for segment in segments] == ["Label 1", "Liver", "Label 3"]
    np.testing.assert_allclose(
        segments[1].RecommendedDisplayCIELabValue, [65535, 32896, 32896], atol=9
    )


def test_what_cannot_be_labels_is_refused(cli, scan, labels, tmp_path):
    def refusal(file, output="out.nii"):
        said = cli("process", "ct", "--with-labels", file, "--labels", output, status=1).stderr
        assert str(file) in said
        return said

    scans.write_nifti(scans.Scan(labels.values / 2, labels.affine), tmp_path / "halves.nii")
    assert "whole numbers" in refusal("halves.nii")
    assert "-1000 to 3000" in refusal(scans.write_nifti(scan, tmp_path / "signed.nii"))
    assert "own input" in refusal(scans.write_nifti(labels, tmp_path / "l.nii"), tmp_path / "l.nii")
    (seg,) = scans.write_dicom([make_seg(frames_of(labels), labels.affine, "abc")], tmp_path)
    assert "holds labels" in cli("info", seg, status=1).stderr
    seg.write_bytes(seg.read_bytes()[:-50])
    assert "truncated" in refusal(seg)
    (tmp_path / "l_2x2x2_uint8.raw").write_bytes(bytes(8))
    assert "2x2x2 and the scan is 23x17x11" in refusal("l_2x2x2_uint8.raw")
    far = labels.affine + np.outer([500, 0, 0, 0], [0, 0, 0, 1])
    assert "outside the scan" in refusal(
        scans.write_nifti(scans.Scan(labels.values, far), tmp_path / "far.nii")
    )


def test_a_seg_among_the_slices_is_found(cli, placed, labels, tmp_path):
    scans.write_nifti(scans.Scan(labels.values.astype("int64"), labels.affine), tmp_path / "l.nii")
    cli("process", "ct", "--with-labels", "l.nii", "-o", "both/", "--labels", "both/seg.dcm")
    shutil.make_archive(tmp_path / "both", "zip", tmp_path / "both")
    for name in ("both", "both.zip"):
        assert np.array_equal(placed(name, scan=name)[0], labels.values)
    outputs = ["-o", "both/", "--labels", "both/slice-00001.dcm"]
    assert (
        "two outputs" in cli("process", "ct", "--with-labels", "l.nii", *outputs, status=2).stderr
    )


@pytest.mark.parametrize(("factor", "stored"), [(0.999999, "f4"), (1.000001, "f8"), (1, "i2")])
def test_masks_that_are_almost_whole(cli, tmp_path, factor, stored):
    labels = scans.random_scan("uint8", 0, 99).values
    scans.write_nifti(scans.Scan(labels, scans.FLIP), tmp_path / "in.nii")
    nibabel.Nifti1Image(labels * float(factor), np.eye(4), dtype=stored).to_filename(
        tmp_path / "m.nii"
    )
    cli("process", "in.nii", "--with-labels", "m.nii", "--labels", "out.nii")
    assert np.array_equal(scans.read(tmp_path / "out.nii").values, labels)
    nibabel.Nifti1Image(labels * 0.99, np.eye(4), dtype=stored).to_filename(tmp_path / "m.nii")
    assert "fractions" in cli("info", "in.nii", "--with-labels", "m.nii", status=1).stderr


def test_describing_label_1_says_so_if_the_import_has_none(cli, labels, tmp_path):
    scans.write_nifti(
        scans.Scan((labels.values > 0) * np.uint8(255), labels.affine), tmp_path / "l.nii"
    )
    job = "process", "l.nii", "--with-labels", "l.nii", "--table", "out.csv", "--step"
    assert "the first of those is label 255" in cli(*job, "describe name=Liver").stderr
    assert "lack" not in cli(*job, "describe label=255 name=Liver").stderr
