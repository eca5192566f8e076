"""Mosaics, multi-frame files without functional groups, and High-Throughput JPEG 2000."""

import subprocess

import multiframe
import nibabel
import numpy as np
import pydicom
import pytest
import scans
from pydicom import uid

SCAN = scans.random_scan("uint16", 0, 4000, (12, 10, 11))
REVERSED = scans.Scan(SCAN.values, SCAN.affine * [1, 1, -1, 1])


def ascending(scan):
    """DICOM volumes are stacked along the normal of their slices."""
    return scans.reoriented(scan, [0, 1, 2], [2] * (scan is REVERSED))


@pytest.mark.parametrize("scan", [SCAN, REVERSED])
@pytest.mark.parametrize("syntax", [uid.ImplicitVRLittleEndian, uid.JPEGLSLossless])
def test_siemens_mosaics(opened, listed, tmp_path, scan, syntax):
    files = [
        multiframe.siemens_mosaic(
            scans.Scan(scan.values + time, scan.affine),
            SeriesInstanceUID="1.2",
            InstanceNumber=time,
        )
        for time in (1, 0)
    ]
    for ds in files:
        if syntax.is_compressed:
            ds.compress(syntax)
        ds.file_meta.TransferSyntaxUID = syntax
    scans.write_dicom(files, tmp_path / "ct")
    assert len(listed("ct")) == 2
    scans.assert_same(opened("ct", "--volume", 1), ascending(scan))


@pytest.mark.parametrize("scan", [SCAN, REVERSED])
def test_a_mosaic_lies_where_dcm2niix_puts_it(opened, tmp_path, scan):
    scans.write_dicom([multiframe.siemens_mosaic(scan)], tmp_path / "ct")
    subprocess.run(["dcm2niix", "-f", "theirs", "-o", ".", "ct"], cwd=tmp_path, check=True)
    opened("ct", "--save", "scan=ours.nii")
    ours, theirs = (
        nibabel.as_closest_canonical(nibabel.load(tmp_path / f"{name}.nii"))
        for name in ("ours", "theirs")
    )
    scans.assert_same(*(scans.Scan(image.get_fdata(), image.affine) for image in (ours, theirs)))


def test_a_mosaic_without_its_private_tags_says_so(cli, tmp_path):
    ds = multiframe.siemens_mosaic(SCAN)
    ds.remove_private_tags()
    scans.write_dicom([ds], tmp_path / "ct")
    assert "how many tiles" in cli("info", "ct", status=1).stderr


def test_a_seg_of_a_mosaic_lies_on_its_slices(cli, tmp_path):
    scans.write_dicom([multiframe.siemens_mosaic(SCAN, StudyInstanceUID="1.3")], tmp_path / "ct")
    cli("process", "ct", "--step", "threshold min=2000", "--labels", "seg.dcm")
    assert np.array_equal(pydicom.dcmread(tmp_path / "seg.dcm").pixel_array.T, SCAN.values >= 2000)


def test_united_imaging_mosaic(opened, tmp_path):
    ds = multiframe.tiled(
        SCAN, 4, 3, Manufacturer="UIH", ImageType=["ORIGINAL", "PRIMARY", "M", "VFRAME"]
    )
    del ds.ImagePositionPatient
    places = [
        scans.group(ImagePositionPatient=own.ImagePositionPatient)[0]
        for own in scans.dicom_slices(SCAN)
    ]
    ds.private_block(0x0065, "Image Private Header", create=True).add_new(0x51, "SQ", places)
    scans.write_dicom([ds], tmp_path / "ct")
    scans.assert_same(opened(), SCAN)


@pytest.mark.parametrize("absolute", [False, True])
def test_rt_dose(opened, listed, tmp_path, absolute):
    affine = np.diag([2, 3, 2.5, 1]) + np.outer([4, 5, -60, 0], [0, 0, 0, 1])
    scan = scans.Scan(SCAN.values.astype("uint32") * 999, affine)
    offsets = list(2.5 * np.arange(11) - 60 * absolute)
    ds = multiframe.bare(
        scan,
        Modality="RTDOSE",
        DoseUnits="GY",
        DoseGridScaling="1e-5",
        GridFrameOffsetVector=offsets,
    )
    scans.write_dicom([ds], tmp_path / "ct")
    scans.assert_same(opened(), scans.Scan(scan.values * 1e-5, affine), 1e-9)
    assert listed("ct")[0]["unit"] == "Gy"


def test_too_few_dose_offsets_are_an_error(cli, tmp_path):
    scans.write_dicom([multiframe.bare(SCAN, GridFrameOffsetVector=[0, 2, 4])], tmp_path / "ct")
    assert "3 values for 11 frames" in cli("info", "ct", status=1).stderr


def test_gated_spect(opened, tmp_path):
    both = scans.Scan(np.concatenate([SCAN.values // 2, SCAN.values], axis=2), SCAN.affine)
    ds = multiframe.bare(
        both,
        Modality="NM",
        SpacingBetweenSlices=-2,
        SliceVector=[*range(1, 12)] * 2,
        TimeSlotVector=[1] * 11 + [2] * 11,
    )
    ds.DetectorInformationSequence = scans.group(
        ImagePositionPatient=ds.ImagePositionPatient,
        ImageOrientationPatient=ds.ImageOrientationPatient,
    )
    del ds.ImagePositionPatient, ds.ImageOrientationPatient
    scans.write_dicom([ds], tmp_path / "ct")
    scans.assert_same(opened("ct", "--volume", 2), ascending(REVERSED))


@pytest.mark.parametrize("keyword", ["SliceThickness", "SpacingBetweenSlices"])
def test_cone_beam_ct(opened, tmp_path, keyword):
    scans.write_dicom([multiframe.bare(SCAN, **{keyword: 2})], tmp_path / "ct")
    scans.assert_same(opened(), SCAN)


def test_cine_with_a_position_is_time_points_and_without_one_a_stack(volumes, listed, tmp_path):
    timing = {"FrameIncrementPointer": 0x00181063, "FrameTime": 40, "SliceThickness": 8}
    loops = [multiframe.bare(SCAN, SeriesInstanceUID="1.2", **timing) for _ in range(2)]
    scans.write_dicom(loops[:1], tmp_path / "placed")
    assert np.array_equal(volumes("placed"), SCAN.values.T[:, None])
    for ds in loops:
        del ds.ImagePositionPatient
    scans.write_dicom(loops, tmp_path / "ct")
    assert np.array_equal(volumes("ct"), [SCAN.values.T] * 2)
    info = listed("ct")[0]
    assert not info["spacingKnown"] and "not slices" in " ".join(info["notices"])


@pytest.mark.parametrize("syntax", [uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL, uid.HTJ2K])
def test_high_throughput_jpeg_2000(opened, tmp_path, syntax):
    scan = scans.random_scan("uint16", 0, 4000, (70, 66, 3))
    streams = []
    for pixels in scan.values.T:
        (tmp_path / "a.pgm").write_bytes(b"P5\n70 66\n65535\n" + pixels.astype(">u2").tobytes())
        command = ["ojph_compress", "-i", "a.pgm", "-o", "a.j2c", "-reversible", "true"]
        subprocess.run(command, cwd=tmp_path, check=True)
        streams.append((tmp_path / "a.j2c").read_bytes())
    ds = multiframe.bare(scan, SpacingBetweenSlices=2)
    ds.file_meta.TransferSyntaxUID, ds.PixelData = syntax, pydicom.encaps.encapsulate(streams, 2)
    scans.write_dicom([ds], tmp_path / "ct")
    scans.assert_same(opened(), scan)


def test_naming_the_dose_of_one_beam_opens_that_dose(opened, tmp_path):
    beams = [scans.Scan(SCAN.values // n, np.diag([2, 3, 2.5, 1])) for n in (1, 2, 3)]
    tags = {
        "Modality": "RTDOSE",
        "SeriesInstanceUID": "1.2",
        "GridFrameOffsetVector": list(2.5 * np.arange(11)),
    }
    doses = [multiframe.bare(beam, InstanceNumber=n, **tags) for n, beam in enumerate(beams)]
    files = scans.write_dicom(doses, tmp_path / "ct")
    scans.assert_same(opened(files[1]), beams[1])


def test_slices_a_few_nanometres_apart_are_one_volume(cli, opened, tmp_path):
    scan = scans.Scan(SCAN.values, np.diag([5e-6, 5e-6, 5e-6, 1]))
    scans.write_dicom(scans.dicom_slices(scan), tmp_path / "ct")
    assert np.array_equal(opened().values, scan.values)
