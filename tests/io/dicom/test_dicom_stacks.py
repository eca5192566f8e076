"""Tests how DICOM slices are grouped into volumes and positioned, also with slices missing."""

import io
import json

import numpy as np
import pydicom
import pytest
import scans
from multiframe import enhanced
from PIL import Image
from pydicom.uid import (
    EnhancedMRImageStorage,
    ImplicitVRLittleEndian,
    JPEG2000Lossless,
    JPEGBaseline8Bit,
    RLELossless,
    generate_uid,
)
from scans import group

DEPTH = 5
SIZE = (8, 6, DEPTH)
SCAN = scans.random_scan(size=SIZE)
THREE = [scans.random_scan("uint16", 1000 * n, 1000 * n + 900, SIZE) for n in range(3)]
EXPORT = ["process", "ct", "-o", "a.nii"]


def volumes(cli):
    return json.loads(cli("info", "ct", "--json").stdout)["volumes"]


def shuffled_series():
    """Returns the slices of three volumes, numbered in a different order at each position."""
    stacks = [scans.dicom_slices(scan, Modality="MR", SeriesInstanceUID="1.2.3") for scan in THREE]
    for n, stack in enumerate(stacks):
        for k, ds in enumerate(stack):
            ds.InstanceNumber = 3 * k + (n + k) % 3 + 1
    return stacks


def assert_three_volumes(cli, opened):
    listed = volumes(cli)
    assert sorted(volume["min"] for volume in listed) == [0, 1000, 2000]
    for number, volume in enumerate(listed, 1):
        scans.assert_same(opened("ct", "--volume", number), THREE[int(volume["min"]) // 1000])


SIEMENS, PHILIPS = (0x0019, "SIEMENS MR HEADER"), (0x2001, "Philips Imaging DD 001")
GE = (0x0043, "GEMS_PARM_01")
AXES = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.6, 0.8]]
CONTRASTS = {
    "b": {"DiffusionBValue": [0.0, 500.0, 1000.0]},
    "gradient": {"DiffusionBValue": [800.0] * 3, "DiffusionGradientOrientation": AXES},
    "siemens-b": {(*SIEMENS, 0x0C, "IS"): [0, 50, 800]},
    "siemens-gradient": {(*SIEMENS, 0x0C, "IS"): [800] * 3, (*SIEMENS, 0x0E, "FD"): AXES},
    "philips-b": {(*PHILIPS, 0x03, "FL"): [0.0, 50.0, 800.0]},
    "ge-b": {(*GE, 0x39, "IS"): [[0, 8, 0, 0], [1000000050, 8, 0, 0], [800, 8, 0, 0]]},
    "ge-component": {(*GE, 0x2F, "SS"): [0, 2, 3]},
    "inversion": {"InversionTime": [100, 400, 1600]},
    "flip-angle": {"FlipAngle": [2, 10, 15]},
    "cardiac": {"NominalPercentageOfCardiacPhase": [0.0, 40.0, 75.0]},
    "respiratory": {"NominalPercentageOfRespiratoryPhase": [0.0, 30.0, 60.0]},
}


@pytest.mark.parametrize(
    ("case", "implicit"),
    [(case, False) for case in CONTRASTS]
    + [(case, True) for case in CONTRASTS if case.startswith(("siemens", "philips", "ge"))],
)
def test_each_contrast_is_a_volume(cli, opened, tmp_path, case, implicit):
    for n, stack in enumerate(shuffled_series()):
        for ds in stack:
            for key, values in CONTRASTS[case].items():
                if isinstance(key, str):
                    setattr(ds, key, values[n])
                else:
                    ds.private_block(*key[:2], create=True).add_new(*key[2:], values[n])
            if implicit:
                ds.file_meta.TransferSyntaxUID = ImplicitVRLittleEndian
        scans.write_dicom(stack, tmp_path / "ct")
    assert_three_volumes(cli, opened)


@pytest.mark.parametrize(
    ("sequence", "keyword"),
    [
        ("MRDiffusionSequence", "DiffusionBValue"),
        ("MREchoSequence", "EffectiveEchoTime"),
        ("CardiacSynchronizationSequence", "NominalCardiacTriggerDelayTime"),
        ("CardiacSynchronizationSequence", "NominalPercentageOfCardiacPhase"),
    ],
)
def test_contrasts_among_enhanced_frames(cli, opened, tmp_path, sequence, keyword):
    frames = [(n, ds) for n, stack in enumerate(shuffled_series()) for ds in stack]
    frames.sort(key=lambda frame: frame[1].InstanceNumber)
    groups = {sequence: [group(**{keyword: 30.0 * n}) for n, _ in frames]}
    ds = enhanced([ds for _, ds in frames], EnhancedMRImageStorage, **groups)
    scans.write_dicom([ds], tmp_path / "ct")
    assert_three_volumes(cli, opened)


def test_cardiac_phases_whose_trigger_times_follow_the_heart_rate(cli, opened, tmp_path):
    for n, stack in enumerate(shuffled_series()):
        for k, ds in enumerate(stack):
            ds.TriggerTime = n * (300 + 17 * k) + k
        scans.write_dicom(stack, tmp_path / "ct")
    assert_three_volumes(cli, opened)


@pytest.mark.parametrize("keyword", ["DiffusionBValue", "EchoTime"])
def test_contrasts_at_interleaved_positions_are_not_one_finer_volume(cli, tmp_path, keyword):
    slices = scans.dicom_slices(scans.random_scan(size=(8, 6, 8)), Modality="MR")
    for k, ds in enumerate(slices):
        setattr(ds, keyword, (10.0, 90.0)[k % 2])
    scans.write_dicom(slices, tmp_path / "ct")
    found = [(volume["size"][2], round(volume["spacing"][2], 4)) for volume in volumes(cli)]
    assert found == [(4, 4), (4, 4)]


@pytest.mark.parametrize("keyword", ["DiffusionBValue", "EchoTime", "TriggerTime", "FlipAngle"])
def test_a_value_that_drifts_along_the_stack_splits_nothing(opened, tmp_path, keyword):
    slices = scans.dicom_slices(SCAN, Modality="MR")
    for k, ds in enumerate(slices):
        setattr(ds, keyword, 80 + k // 2 / 4)
    scans.write_dicom(slices, tmp_path / "ct")
    scans.assert_same(opened(), SCAN)


def with_rounded_positions(scan):
    slices = scans.dicom_slices(scan)
    for ds in slices:
        ds.ImagePositionPatient = [f"{mm:.1f}" for mm in ds.ImagePositionPatient]
    return slices


@pytest.mark.parametrize(("seed", "distance"), [(0, 2), (1, 5), (2, 1.25), (3, 0.9)])
def test_positions_in_tenths_of_a_millimetre_are_no_tilt(cli, opened, tmp_path, seed, distance):
    scan = scans.random_scan(size=(8, 6, 20), seed=seed)
    scan.affine[:3, 2] *= distance / 2
    scans.write_dicom(with_rounded_positions(scan), tmp_path / "ct")
    found = opened()
    assert np.array_equal(found.values, scan.values)
    for corner in ([0, 0, 0, 1], [7, 5, 19, 1]):
        np.testing.assert_allclose(found.affine @ corner, scan.affine @ corner, atol=0.15)
    assert volumes(cli)[0]["notices"] == []


@pytest.mark.parametrize(("tilt", "lost", "notice"), [(0.1, [], "tilted"), (0, [7], "missing")])
def test_rounding_hides_no_tilt_and_no_gap(cli, tmp_path, tilt, lost, notice):
    scan = scans.random_scan(size=(8, 6, 20))
    scan.affine[:3, 2] += tilt * scan.affine[:3, 1]
    slices = with_rounded_positions(scan)
    scans.write_dicom([ds for k, ds in enumerate(slices) if k not in lost], tmp_path / "ct")
    assert notice in str(volumes(cli)[0]["notices"])


@pytest.mark.parametrize(
    ("tags", "locations", "distance"),
    [
        ({"SliceThickness": 3}, None, 3),
        ({"SliceThickness": 3, "SpacingBetweenSlices": 4}, None, 4),
        ({"SliceThickness": 3}, 2.5, 2.5),
        ({"SliceThickness": 3}, -2.5, 2.5),
        ({}, None, None),
    ],
)
def test_one_position_for_all_slices(cli, tmp_path, tags, locations, distance):
    slices = scans.dicom_slices(SCAN, ImagePositionPatient=[1, 2, 3], **tags)
    for k, ds in enumerate(slices if locations else []):
        ds.SliceLocation = 40 + k * locations
    scans.write_dicom(slices, tmp_path / "ct")
    (volume,) = volumes(cli)
    assert (volume["spacing"][2] if volume["spacingKnown"] else None) == distance
    assert "same position" in str(volume["notices"])
    cli("process", "ct", "-o", "a.raw")
    assert np.array_equal(scans.read_raw(tmp_path / "a.raw", "int16", SIZE), SCAN.values)


@pytest.mark.parametrize("keyword", ["TriggerTime", "AcquisitionTime", "EchoTime"])
def test_one_slice_that_is_acquired_again_is_no_stack(cli, tmp_path, keyword):
    slices = scans.dicom_slices(SCAN, ImagePositionPatient=[1, 2, 3], SliceLocation=3)
    for k, ds in enumerate(slices):
        setattr(ds, keyword, f"10150{k}")
    scans.write_dicom(slices, tmp_path / "ct")
    assert [volume["size"][2] for volume in volumes(cli)] == [1] * DEPTH


def with_own_uids(scan, **tags):
    slices = scans.dicom_slices(scan, **tags)
    for ds in slices:
        ds.SeriesInstanceUID = generate_uid()
    return slices


def test_a_new_series_uid_on_each_slice(opened, tmp_path):
    files = scans.write_dicom(with_own_uids(SCAN), tmp_path / "ct")
    for path in ("ct", files[0], files[-1]):
        scans.assert_same(opened(path), SCAN)


@pytest.mark.parametrize("keyword", ["SeriesNumber", "SeriesDescription", "PatientID", "EchoTime"])
def test_new_series_uids_join_only_what_agrees(cli, opened, tmp_path, keyword):
    for n, scan in enumerate(THREE):
        scans.write_dicom(with_own_uids(scan, **{keyword: f"{n + 1}"}), tmp_path / "ct")
    assert_three_volumes(cli, opened)


def test_new_series_uids_on_a_stack_and_on_its_localizers(cli, opened, tmp_path):
    localizers = with_own_uids(scans.random_scan(size=(8, 6, 2), seed=1))
    for number, ds in enumerate(with_own_uids(SCAN)[:3] + localizers + with_own_uids(SCAN)[3:]):
        scans.write_dicom([ds], tmp_path / "ct")[0].rename(tmp_path / f"ct/{number}.dcm")
    scans.assert_same(opened("ct", "--volume", "largest"), SCAN)


@pytest.mark.parametrize("stated", [-1, -DEPTH, 0, 1, DEPTH - 1, DEPTH + 1, None])
def test_a_wrong_number_of_frames_is_refused(cli, tmp_path, stated):
    ds = enhanced(scans.dicom_slices(SCAN), EnhancedMRImageStorage)
    ds.NumberOfFrames = stated
    (file,) = scans.write_dicom([ds], tmp_path / "ct")
    said = cli(*EXPORT, status=1).stderr
    assert file.name in said
    assert "frames" in said


@pytest.mark.parametrize("syntax", [None, RLELossless, JPEGBaseline8Bit, JPEG2000Lossless])
@pytest.mark.parametrize("stated", [-1, 0, 1])
def test_frames_that_only_the_pixel_data_shows_are_not_dropped(cli, tmp_path, stated, syntax):
    slices = scans.dicom_slices(scans.random_scan("uint8", 0, 255, SIZE))
    ds, pictures = slices[0], [Image.fromarray(frame.pixel_array) for frame in slices]
    ds.NumberOfFrames, ds.PixelData = DEPTH, b"".join(frame.PixelData for frame in slices)
    if syntax == RLELossless:
        ds.compress(syntax)
    elif syntax:
        streams = [io.BytesIO() for _ in pictures]
        for picture, stream in zip(pictures, streams, strict=True):
            picture.save(stream, "JPEG" if syntax == JPEGBaseline8Bit else "JPEG2000", no_jp2=True)
        ds.PixelData = pydicom.encaps.encapsulate([stream.getvalue() for stream in streams])
        ds.file_meta.TransferSyntaxUID = syntax
    ds.NumberOfFrames = stated
    scans.write_dicom([ds], tmp_path / "ct")
    assert "frames" in cli(*EXPORT, status=1).stderr


def test_no_frames_in_a_file_of_one_frame_means_one(opened, tmp_path):
    scans.write_dicom(scans.dicom_slices(SCAN, NumberOfFrames=0), tmp_path / "ct")
    scans.assert_same(opened(), SCAN)


def write_numbered(slices, folder, pattern="IM{:04}"):
    files = scans.write_dicom(slices, folder)
    return [file.rename(folder / pattern.format(k + 1)) for k, file in enumerate(files)]


DAMAGES = {
    "empty": lambda whole: b"",
    "zeros": lambda whole: bytes(len(whole)),
    "overwritten": lambda whole: b"Not found" * 50,
    "cut-in-preamble": lambda whole: whole[:100],
    "cut-in-header": lambda whole: whole[:400],
    "cut-in-pixels": lambda whole: whole[:-20],
}


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize(("k", "pattern"), [(0, "IM{:04}"), (-1, "slice-{}.dcm")])
def test_a_lost_first_or_last_slice_is_named(cli, tmp_path, damage, k, pattern):
    files = write_numbered(scans.dicom_slices(SCAN), tmp_path / "ct", pattern)
    files[k].write_bytes(DAMAGES[damage](files[k].read_bytes()))
    for path in ("ct", files[2]):
        assert files[k].name in cli("process", path, "-o", "a.nii", status=1).stderr


def test_a_last_slice_that_is_a_broken_link_is_named(cli, tmp_path):
    files = write_numbered(scans.dicom_slices(SCAN), tmp_path / "ct")
    files[-1].unlink()
    files[-1].symlink_to("nowhere")
    assert files[-1].name in cli(*EXPORT, status=1).stderr


def test_a_pet_says_how_many_slices_it_should_have(cli, tmp_path):
    slices = scans.dicom_slices(SCAN, Modality="PT", NumberOfSlices=DEPTH)
    scans.write_dicom(slices[1:], tmp_path / "ct")
    assert "It has 4 slices, where its series has 5" in cli(*EXPORT).stderr


@pytest.mark.parametrize(("missing", "refused"), [(4, False), (5, True), (40, True)])
@pytest.mark.parametrize("before", [1, 4])
def test_a_long_gap_is_filled_only_on_request(cli, opened, tmp_path, before, missing, refused):
    """The values are linear along the stack, so interpolation must restore them."""
    scan = scans.random_scan("int16", 0, 99, size=(8, 6, missing + 8))
    scan.values = scan.values[:, :, :1] + 20 * np.arange(missing + 8, dtype="int16")
    slices = scans.dicom_slices(scan)
    files = scans.write_dicom(slices[:before] + slices[before + missing :], tmp_path / "ct")
    said = cli(*EXPORT, status=int(refused)).stderr
    if refused:
        for words in (files[before - 1].name, f"about {missing} slices", "--fill-gaps"):
            assert words in said
    scans.assert_same(opened("ct", *["--fill-gaps"] * refused), scan)


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("pattern", ["{}/IM{{}}", "S{}-{{}}.dcm"], ids=["subfolders", "one-folder"])
def test_a_damaged_series_is_listed_and_none_takes_its_place(
    cli, opened, tmp_path, damage, pattern
):
    """The damaged second series is the larger one if its lost slice is counted."""
    for number, scan in enumerate([SCAN, scans.random_scan(size=(8, 6, DEPTH + 1))], 1):
        path = tmp_path / "ct" / pattern.format(number)
        files = write_numbered(
            scans.dicom_slices(scan, SeriesNumber=number), path.parent, path.name
        )
    files[0].write_bytes(DAMAGES[damage](files[0].read_bytes()))
    sound, damaged = volumes(cli)
    assert "error" not in sound
    assert files[0].name in damaged["error"]
    scans.assert_same(opened("ct", "--volume", 1), SCAN)
    assert files[0].name in cli(*EXPORT, "--volume", "largest", status=1).stderr


def test_a_series_that_is_wholly_damaged_still_needs_a_choice(cli, opened, tmp_path):
    scans.write_dicom(scans.dicom_slices(SCAN), tmp_path / "ct/a")
    for file in scans.write_dicom(scans.dicom_slices(SCAN, SeriesNumber=2), tmp_path / "ct/b"):
        file.write_bytes(file.read_bytes()[:400])
    assert ["error" in volume for volume in volumes(cli)] == [False, True]
    assert "--volume" in cli(*EXPORT, status=1).stderr
    assert "may be the largest" in cli(*EXPORT, "--volume", "largest", status=1).stderr
    scans.assert_same(opened("ct", "--volume", 1), SCAN)
