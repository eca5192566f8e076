"""Enhanced multi-frame DICOM, made of the slices of a classic series."""

import copy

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
