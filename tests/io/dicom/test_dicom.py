"""Tests reading DICOM series that pydicom writes and DCMTK's tools compress."""

import copy
import io
import json
import random
import shutil
import subprocess

import numpy as np
import pydicom
import pydicom.fileset
import pytest
import scans
from PIL import Image
from scans import group


def recode(files, command):
    if shutil.which(command[0]) is None:
        pytest.skip(f"{command[0]} is not installed")
    for file in files:
        subprocess.run([*command, file, file.with_suffix(".new")], check=True)
        file.with_suffix(".new").replace(file)


@pytest.mark.parametrize(
    "command",
    ["dcmconv +te", "dcmconv +ti", "dcmconv +tb", "dcmconv +td", "dcmcjpeg", "dcmcjpls", "dcmcrle"],
)
@pytest.mark.parametrize(("dtype", "low", "high"), [("int16", -2000, 3000), ("uint8", 0, 255)])
def test_transfer_syntaxes(opened, tmp_path, command, dtype, low, high):
    scan = scans.random_scan(dtype, low, high, size=(23, 17, 4))
    recode(scans.write_dicom(scans.dicom_slices(scan), tmp_path / "ct"), command.split())
    scans.assert_same(opened(), scan)


def test_a_jpeg_of_8_bits_with_16_allocated(opened, tmp_path):
    scan = scans.random_scan("uint8", 0, 255)
    files = scans.write_dicom(scans.dicom_slices(scan), tmp_path / "ct")
    recode(files, ["dcmcjpeg"])
    for file in files:
        ds = pydicom.dcmread(file)
        ds.BitsAllocated = 16
        ds.save_as(file)
    scans.assert_same(opened(), scan)


def test_lossy_jpeg_gives_what_dcmdjpeg_does(opened, tmp_path):
    slices = scans.dicom_slices(scans.random_scan("uint16", 0, 4095), BitsStored=12, HighBit=11)
    for ds in slices:
        ds.RescaleSlope, ds.RescaleIntercept = 1, -1024
    files = scans.write_dicom(slices, tmp_path / "ct")
    recode(files, ["dcmcjpeg", "+ee", "+un"])
    found = opened()
    recode(files, ["dcmdjpeg"])
    scans.assert_same(found, scans.read_dicom(tmp_path / "ct"))


def test_slices_are_sorted_by_position_alone(opened, tmp_path):
    scan = scans.random_scan()
    slices = scans.dicom_slices(scan, SliceThickness=7)
    for ds, number in zip(slices, np.random.default_rng(0).permutation(len(slices)), strict=True):
        ds.InstanceNumber = int(number)
    files = scans.write_dicom(slices, tmp_path / "ct")
    shutil.copy(files[3], tmp_path / "ct/copy")
    (tmp_path / "ct/README").write_text("not a slice")
    scans.assert_same(opened(), scan)
    scans.assert_same(opened(files[5]), scan)


def test_rescale_gives_hounsfield_units(cli, opened, tmp_path):
    scan = scans.random_scan("uint16", 0, 4095)
    scans.write_dicom(
        scans.dicom_slices(scan, RescaleSlope=2, RescaleIntercept=-1024), tmp_path / "ct"
    )
    found = opened()
    scans.assert_same(found, scans.Scan(2.0 * scan.values - 1024, scan.affine))
    assert found.values.dtype == np.int16
    assert json.loads(cli("info", "ct", "--json").stdout)["volumes"][0]["unit"] == "HU"


def test_each_slice_has_its_own_rescale(opened, tmp_path):
    scan = scans.random_scan("int16", 0, 1000)
    slices = scans.dicom_slices(scan)
    for k, ds in enumerate(slices):
        ds.RescaleSlope, ds.RescaleIntercept = 0.25 + k, -k
    scans.write_dicom(slices, tmp_path / "ct")
    k = np.arange(len(slices))
    expected = scan.values * (0.25 + k) - k
    scans.assert_same(opened(), scans.Scan(expected, scan.affine), 0.51 * np.ptp(expected) / 65535)


@pytest.mark.parametrize(("dtype", "low", "high"), [("int16", -2048, 2047), ("uint16", 0, 4095)])
def test_bits_above_the_stored_ones_are_ignored(opened, tmp_path, dtype, low, high):
    scan = scans.random_scan(dtype, low, high)
    stored = scans.Scan(scan.values & 0x0FFF | 0x5000, scan.affine)
    scans.write_dicom(scans.dicom_slices(stored, BitsStored=12, HighBit=11), tmp_path / "ct")
    scans.assert_same(opened(), scan)


@pytest.mark.parametrize(
    ("tilt", "kept", "notice"), [(0.6, range(9), "tilted"), (0, [0, 1, 2, 5, 8], "uneven")]
)
def test_tilted_and_uneven_slices_stay_in_their_places(cli, opened, tmp_path, tilt, kept, notice):
    """The values are linear in the position, so resampling must reproduce the formula."""

    def formula(scan):
        index = np.indices(scan.values.shape).reshape(3, -1)
        position = scan.affine[:3, :3] @ index + (scan.affine[:3, 3] - origin)[:, None]
        return (5000 + [40, -70, 55] @ position).reshape(scan.values.shape)

    scan = scans.random_scan(size=(30, 40, 9))
    origin = scan.affine[:3, 3]
    scan.affine[:3, 2] += tilt * scan.affine[:3, 1]
    scan.values = formula(scan).round().astype("int16")
    slices = scans.dicom_slices(scan)
    scans.write_dicom([slices[k] for k in kept], tmp_path / "ct")
    found = opened()
    axes = found.affine[:3, :3] / found.spacing
    np.testing.assert_allclose(axes.T @ axes, np.eye(3), atol=1e-6)
    assert found.values.shape == (30, 45 if tilt else 40, 9)
    assert np.abs(found.values - formula(found))[:, 6:-6].max() <= 1
    assert notice in cli("info", "ct").stdout


def test_several_series_need_a_choice(cli, opened, tmp_path):
    small, large = scans.random_scan(size=(8, 8, 3)), scans.random_scan(size=(8, 8, 5), seed=1)
    scans.write_dicom(scans.dicom_slices(large, SeriesNumber=10), tmp_path / "ct")
    files = scans.write_dicom(scans.dicom_slices(small, SeriesNumber=2), tmp_path / "ct")
    said = cli("process", "ct", "-o", "out.nii", status=2).stderr
    assert "1: CT 8x8x3; 2: CT 8x8x5" in said
    scans.assert_same(opened("ct", "--volume", 1), small)
    scans.assert_same(opened("ct", "--volume", "largest"), large)
    scans.assert_same(opened(files[0]), small)
    assert "no volume 3" in cli("info", "ct", "--volume", 3, status=1).stderr


@pytest.mark.parametrize("command", ["dcmconv", "dcmcjpls"])
@pytest.mark.parametrize("kept", [0.05, 0.1, 0.12, 0.2, 0.3, 0.5, 0.99])
def test_a_truncated_slice_is_named(cli, tmp_path, command, kept):
    files = scans.write_dicom(scans.dicom_slices(scans.random_scan()), tmp_path / "ct")
    recode(files[4:5], [command])
    files[4].write_bytes(files[4].read_bytes()[: int(kept * files[4].stat().st_size)])
    said = cli("process", "ct", "-o", "out.nii", status=1).stderr
    assert files[4].name in said
    assert "truncated" in said


def test_colour_is_declined_with_the_reason(cli, tmp_path):
    slices = scans.dicom_slices(
        scans.random_scan(), SamplesPerPixel=3, PhotometricInterpretation="RGB"
    )
    scans.write_dicom(slices, tmp_path / "ct")
    assert "colour" in cli("info", "ct", status=1).stderr
    scans.write_dicom(scans.dicom_slices(scans.random_scan()), tmp_path / "ct")
    assert "passed over: 11" in cli("info", "ct").stdout


def test_an_unsupported_compression_is_not_called_damage(cli, tmp_path):
    (ds,) = scans.dicom_slices(scans.random_scan(size=(4, 4, 1)))
    ds.file_meta.TransferSyntaxUID = pydicom.uid.MPEG2MPML
    ds.PixelData = pydicom.encaps.encapsulate([b"code"])
    scans.write_dicom([ds], tmp_path / "ct")
    assert "is not supported" in cli("info", "ct", status=1).stderr


def compress_jpeg2000(ds):
    """Compresses a dataset losslessly, with two fragments for each frame and no offset table."""
    streams = []
    for frame in ds.pixel_array.reshape(-1, ds.Rows, ds.Columns):
        stream = io.BytesIO()
        Image.fromarray(frame).save(stream, "JPEG2000", no_jp2=True)
        streams.append(stream.getvalue())
    ds.PixelData = pydicom.encaps.encapsulate(streams, fragments_per_frame=2, has_bot=False)
    ds.file_meta.TransferSyntaxUID = pydicom.uid.JPEG2000Lossless


def test_jpeg2000(cli, opened, tmp_path):
    scan = scans.random_scan("uint16", 0, 65535)
    slices = scans.dicom_slices(scan)
    for ds in slices:
        compress_jpeg2000(ds)
    scans.write_dicom(slices, tmp_path / "ct")
    scans.assert_same(opened(), scan)
    slices[3].PixelData = pydicom.encaps.encapsulate([slices[3].PixelData[16:300]])
    files = scans.write_dicom(slices, tmp_path / "ct")
    assert files[3].name in cli("info", "ct", status=1).stderr


@pytest.mark.parametrize(
    "compression",
    ["none", "dcmcjpls", "dcmcrle", "jpeg2000", "dcmcjpeg +fs 1 -ot", "dcmcjpls +fs 1 -ot"],
)
def test_enhanced_frames_in_any_order_with_two_time_points(opened, tmp_path, compression):
    times = [scans.random_scan("uint16", 0, high, size=(47, 41, 5)) for high in (4000, 900)]
    frames = [(t, ds) for t, scan in enumerate(times, 1) for ds in scans.dicom_slices(scan)]
    random.Random(0).shuffle(frames)
    ds = copy.deepcopy(frames[0][1])
    ds.SOPClassUID, ds.NumberOfFrames = pydicom.uid.EnhancedCTImageStorage, len(frames)
    ds.PixelData = b"".join(frame.PixelData for _, frame in frames)
    ds.SharedFunctionalGroupsSequence = group(
        PixelMeasuresSequence=group(PixelSpacing=ds.PixelSpacing),
        PlaneOrientationSequence=group(ImageOrientationPatient=ds.ImageOrientationPatient),
    )
    ds.PerFrameFunctionalGroupsSequence = [
        group(
            PlanePositionSequence=group(ImagePositionPatient=frame.ImagePositionPatient),
            FrameContentSequence=group(TemporalPositionIndex=t),
            PixelValueTransformationSequence=group(RescaleSlope=t, RescaleIntercept=-1024),
        )[0]
        for t, frame in frames
    ]
    del ds.PixelSpacing, ds.ImageOrientationPatient, ds.ImagePositionPatient
    if compression == "jpeg2000":
        compress_jpeg2000(ds)
    files = scans.write_dicom([ds], tmp_path / "ct")
    if compression.startswith("dcm"):
        recode(files, compression.split())
    for t, scan in enumerate(times, 1):
        expected = scans.Scan(t * scan.values.astype(int) - 1024, scan.affine)
        scans.assert_same(opened(files[0], "--volume", t), expected)


def test_a_dicomdir_opens_its_disc(cli, opened, tmp_path):
    scan = scans.random_scan()
    study = {
        "PatientID": "1",
        "StudyID": "1",
        "StudyInstanceUID": "1.2.3",
        "PatientName": "Phantom",
    }
    disc = pydicom.fileset.FileSet()
    for ds in scans.dicom_slices(scan, StudyDate="20200101", StudyTime="1200", **study):
        disc.add(ds)
    disc.write(tmp_path / "ct")
    scans.assert_same(opened("ct/DICOMDIR"), scan)
    assert "notice" not in cli("info", "ct").stdout


@pytest.mark.parametrize(("dtype", "low", "high"), [("uint32", 0, 4e9), ("int32", -3e5, 9e5)])
def test_32_bit_pixels_keep_their_values(opened, tmp_path, dtype, low, high):
    scan = scans.random_scan(dtype, low, high)
    scans.write_dicom(scans.dicom_slices(scan), tmp_path / "ct")
    scans.assert_same(opened(), scan)


def test_float_pixels(opened, tmp_path):
    scan = scans.random_scan("float32", -1, 1)
    slices = scans.dicom_slices(scan)
    for ds in slices:
        ds.FloatPixelData = ds.PixelData
        del ds.PixelData, ds.BitsStored, ds.HighBit, ds.PixelRepresentation
    scans.write_dicom(slices, tmp_path / "ct")
    scans.assert_same(opened(), scan, 1.02 / 65535)


def test_monochrome1_keeps_its_values_and_is_shown_inverted(cli, opened, tmp_path):
    scan = scans.random_scan(size=(8, 8, 3))
    scan.affine = np.eye(4)
    pictures = []
    for kind in ("MONOCHROME1", "MONOCHROME2"):
        scans.write_dicom(scans.dicom_slices(scan, PhotometricInterpretation=kind), tmp_path / kind)
        scans.assert_same(opened(kind), scan)
        cli("render", kind, "--slice", "axial", "--plain", "--size", "64x64", "-o", "a.png")
        pictures.append(np.array(Image.open(tmp_path / "a.png").convert("L"), int)[16:48, 16:48])
    assert np.abs(sum(pictures) - 255).max() <= 1
    assert pictures[0].std() > 20


def test_what_would_be_misread_is_declined(cli, tmp_path):
    scan = scans.random_scan()
    scans.write_dicom(scans.dicom_slices(scan, ImageType=["ORIGINAL", "MOSAIC"]), tmp_path / "a")
    assert "Siemens mosaic" in cli("info", "a", status=1).stderr
    scans.write_dicom(
        scans.dicom_slices(scan, ModalityLUTSequence=group(ModalityLUTType="US")), tmp_path / "b"
    )
    assert "look-up table" in cli("info", "b", status=1).stderr
    scans.write_dicom(scans.dicom_slices(scan, ImageType=["ORIGINAL", "VFRAME"]), tmp_path / "c")
    assert "United Imaging mosaic" in cli("info", "c", status=1).stderr


def test_enhanced_pet_has_a_rescale_for_each_frame_and_its_unit(cli, opened, tmp_path):
    scan = scans.random_scan("uint16", 0, 4000, size=(23, 17, 5))
    frames = scans.dicom_slices(scan, Modality="PT")
    ds = copy.deepcopy(frames[0])
    ds.SOPClassUID, ds.NumberOfFrames = pydicom.uid.EnhancedPETImageStorage, len(frames)
    ds.PixelData = b"".join(frame.PixelData for frame in frames)
    ds.SharedFunctionalGroupsSequence = group(
        PixelMeasuresSequence=group(PixelSpacing=ds.PixelSpacing),
        PlaneOrientationSequence=group(ImageOrientationPatient=ds.ImageOrientationPatient),
    )
    ds.PerFrameFunctionalGroupsSequence = [
        group(
            PlanePositionSequence=group(ImagePositionPatient=frame.ImagePositionPatient),
            PixelValueTransformationSequence=group(RescaleSlope=slope, RescaleIntercept=0),
            RealWorldValueMappingSequence=group(
                RealWorldValueSlope=float(slope),
                MeasurementUnitsCodeSequence=group(CodeValue="Bq/ml"),
            ),
        )[0]
        for slope, frame in enumerate(frames, 1)
    ]
    del ds.PixelSpacing, ds.ImageOrientationPatient, ds.ImagePositionPatient
    scans.write_dicom([ds], tmp_path / "pet")
    scans.assert_same(opened("pet"), scans.Scan(scan.values * np.arange(1, 6), scan.affine))
    assert json.loads(cli("info", "pet", "--json").stdout)["volumes"][0]["unit"] == "Bq/ml"
