"""DICOM files that hold many slices: enhanced, bare multi-frame, and mosaics."""

import copy
import struct

import numpy as np
import scans
from pydicom.uid import MRImageStorage
from scans import group


def enhanced(slices, sop_class, **per_frame):
    """Joins slices into one dataset. `per_frame` maps functional groups to per-frame sequences."""
    ds = copy.deepcopy(slices[0])
    ds.SOPClassUID, ds.NumberOfFrames = sop_class, len(slices)
    ds.PixelData = b"".join(frame.PixelData for frame in slices)
    ds.SharedFunctionalGroupsSequence = group(
        PixelMeasuresSequence=group(PixelSpacing=ds.PixelSpacing),
        PlaneOrientationSequence=group(ImageOrientationPatient=ds.ImageOrientationPatient),
    )
    ds.PerFrameFunctionalGroupsSequence = [
        group(
            PlanePositionSequence=group(ImagePositionPatient=frame.ImagePositionPatient),
            **{keyword: sequences[k] for keyword, sequences in per_frame.items()},
        )[0]
        for k, frame in enumerate(slices)
    ]
    del ds.PixelSpacing, ds.ImageOrientationPatient, ds.ImagePositionPatient
    return ds


def bare(scan, **attributes):
    """Returns all slices of `scan` as the frames of one dataset with no functional groups."""
    ds = scans.dicom_slices(scan, NumberOfFrames=scan.values.shape[2], **attributes)[0]
    ds.PixelData = scan.values.T.tobytes()
    return ds


def csa_header(**entries):
    """Encodes Siemens' CSA header, in its second version."""
    out = b"SV10\4\3\2\1" + struct.pack("<2I", len(entries), 77)
    for name, values in entries.items():
        out += struct.pack("<64si4s3i", name.encode(), len(values), b"FD", 4, len(values), 77)
        for text in (f"{value:.8f}\0".encode() for value in values):
            out += (
                struct.pack("<4i", len(text), len(text), 77, len(text))
                + text
                + bytes(-len(text) % 4)
            )
    return out


def tiled(scan, across, down, **attributes):
    """Returns one MR picture with the slices of `scan` as its tiles, at the first slice's place."""
    columns, rows, count = scan.values.shape
    tiles = np.pad(scan.values.T, ((0, across * down - count), (0, 0), (0, 0)))
    picture = tiles.reshape(down, across, rows, columns).swapaxes(1, 2).reshape(down * rows, -1)
    whole = scans.Scan(picture.T[..., None], scan.affine)
    return scans.dicom_slices(whole, Modality="MR", SOPClassUID=MRImageStorage, **attributes)[0]


def siemens_mosaic(scan, **attributes):
    columns, rows, count = scan.values.shape
    side = int(np.ceil(np.sqrt(count)))
    ds = tiled(scan, side, side, Manufacturer="SIEMENS", **attributes)
    ds.ImageType = ["ORIGINAL", "PRIMARY", "M", "MOSAIC"]
    corner = scan.affine @ [columns * (1 - side) / 2, rows * (1 - side) / 2, 0, 1]
    ds.ImagePositionPatient = [f"{mm:.6f}" for mm in corner[:3]]
    ds.SpacingBetweenSlices = ds.SliceThickness = f"{scan.spacing[2]:.6f}"
    header = csa_header(
        NumberOfImagesInMosaic=[count], SliceNormalVector=scan.affine[:3, 2] / scan.spacing[2]
    )
    ds.private_block(0x0029, "SIEMENS CSA HEADER", create=True).add_new(0x10, "OB", header)
    return ds
