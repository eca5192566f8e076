"""Independent validators for the DICOM that Voxelsmith writes, and a SEG writer for tests."""

import shutil
import subprocess

import numpy as np
import pydicom
import pytest
import scans
from pydicom.uid import ExplicitVRLittleEndian, SegmentationStorage, generate_uid


def assert_valid(*files):
    """dciodvfy, from dicom3tools, checks a file against the standard's tables."""
    if shutil.which("dciodvfy") is None:
        pytest.skip("dciodvfy is not installed")
    for file in files:
        said = subprocess.run(["dciodvfy", file], capture_output=True, errors="replace").stderr
        assert any(kind in said for kind in ("Image", "Segmentation", "RTStructureSet")), said
        assert [line for line in said.splitlines() if "Error" in line] == []


def read_seg(path, like):
    """Reads a SEG's segment numbers onto the grid of `like`. Frames must lie on its slices."""
    ds = pydicom.dcmread(path)
    shared = ds.SharedFunctionalGroupsSequence[0]
    cosines = np.reshape(shared.PlaneOrientationSequence[0].ImageOrientationPatient, (2, 3))
    axes = cosines.T * shared.PixelMeasuresSequence[0].PixelSpacing[::-1]
    np.testing.assert_allclose(axes, like.affine[:3, :2], atol=1e-5)
    numbers = np.zeros(like.values.shape, int)
    frames = ds.pixel_array.reshape(-1, ds.Rows, ds.Columns)
    for frame, groups in zip(frames, ds.PerFrameFunctionalGroupsSequence, strict=True):
        position = [*groups.PlanePositionSequence[0].ImagePositionPatient, 1]
        k = round(np.linalg.solve(like.affine, position)[2])
        np.testing.assert_allclose(like.affine @ [0, 0, k, 1], position, atol=1e-3)
        numbers[:, :, k] += int(
            groups.SegmentIdentificationSequence[0].ReferencedSegmentNumber
        ) * frame.T.astype(int)
    return numbers


def read_segments(path, like):
    """Reads a SEG with highdicom, and returns the mask of each segment on the grid of `like`."""
    import highdicom

    seg = highdicom.seg.segread(path)
    volume = seg.get_volume()
    to_like = np.linalg.solve(like.affine, volume.affine)
    masks = {}
    for place, number in enumerate(seg.segment_numbers):
        at = np.argwhere(volume.array[..., place]) @ to_like[:3, :3].T + to_like[:3, 3]
        np.testing.assert_allclose(at, at.round(), atol=0.01)
        mask = np.zeros(like.values.shape, bool)
        mask[tuple(at.round().astype(int).T)] = True
        masks[seg.get_segment_description(number).segment_label] = mask
    return masks


def make_seg(frames, affine, segments, kind="BINARY", **measures):
    """`frames` are (segment number, k, pixels[i, j]); `segments` are names, by number from 1."""
    ds = scans.dicom_slices(scans.Scan(np.zeros((*frames[0][2].shape, 1), "uint8"), affine))[0]
    ds.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    ds.SOPClassUID, ds.SOPInstanceUID, ds.Modality = SegmentationStorage, generate_uid(), "SEG"
    ds.SegmentationType, ds.NumberOfFrames = kind, len(frames)
    ds.SegmentSequence = [
        scans.group(SegmentNumber=number, SegmentLabel=name)[0]
        for number, name in enumerate(segments, 1)
    ]
    ds.SharedFunctionalGroupsSequence = scans.group(
        PixelMeasuresSequence=scans.group(PixelSpacing=ds.PixelSpacing, **measures),
        PlaneOrientationSequence=scans.group(ImageOrientationPatient=ds.ImageOrientationPatient),
    )
    ds.PerFrameFunctionalGroupsSequence = [
        scans.group(
            PlanePositionSequence=scans.group(
                ImagePositionPatient=[f"{mm:.6f}" for mm in (affine @ [0, 0, k, 1])[:3]]
            ),
            SegmentIdentificationSequence=scans.group(ReferencedSegmentNumber=number),
        )[0]
        for number, k, _ in frames
    ]
    del ds.PixelSpacing, ds.ImageOrientationPatient, ds.ImagePositionPatient
    pixels = np.array([pixels.T for _, _, pixels in frames], "uint8")
    ds.PixelData = pixels.tobytes()
    if kind == "BINARY":
        ds.BitsAllocated, ds.BitsStored, ds.HighBit = 1, 1, 0
        ds.PixelData = pydicom.pixels.pack_bits(pixels)
    if kind == "FRACTIONAL":
        ds.MaximumFractionalValue = 200
    return ds


def read_seg_on_images(path, folder):
    """Reads a SEG's segment numbers as [i, j, image]. Frames must lie on their source images."""
    images = sorted(map(pydicom.dcmread, folder.iterdir()), key=lambda ds: int(ds.InstanceNumber))
    uids = [ds.SOPInstanceUID for ds in images]
    seg = pydicom.dcmread(path)
    assert (seg.Rows, seg.Columns) == (images[0].Rows, images[0].Columns)
    labels = np.zeros((seg.Columns, seg.Rows, len(images)), int)
    frames = seg.pixel_array.reshape(-1, seg.Rows, seg.Columns)
    for groups, pixels in zip(seg.PerFrameFunctionalGroupsSequence, frames, strict=True):
        source = groups.DerivationImageSequence[0].SourceImageSequence[0]
        assert source.SpatialLocationsPreserved == "YES"
        k = uids.index(source.ReferencedSOPInstanceUID)
        position = groups.PlanePositionSequence[0].ImagePositionPatient
        np.testing.assert_allclose(position, images[k].ImagePositionPatient, atol=1e-6)
        labels[:, :, k][pixels.T > 0] = groups.SegmentIdentificationSequence[
            0
        ].ReferencedSegmentNumber
    return labels
