"""Times reading and writing a CT beside dcm2niix, SimpleITK, imageio and h5py, on two cores."""

from __future__ import annotations

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

import file_formats
import nibabel
import numpy as np
import pydicom
import SimpleITK
from file_timing import Table, Work, call, medians, timed
from pydicom.uid import generate_uid


def write_uncompressed(source: Path, folder: Path, copies: int) -> None:
    """Writes the series uncompressed, extended by further copies of it end to end."""
    slices = [pydicom.dcmread(file) for file in source.iterdir()]
    normal = np.cross(*np.reshape(slices[0].ImageOrientationPatient, (2, 3)))
    slices.sort(key=lambda ds: float(normal @ ds.ImagePositionPatient))
    first, last = (np.array(slices[k].ImagePositionPatient) for k in (0, -1))
    folder.mkdir()
    for k, ds in enumerate(slices):
        if ds.file_meta.TransferSyntaxUID.is_compressed:
            ds.decompress()
        for index in range(k, copies * len(slices), len(slices)):
            position = first + index * (last - first) / (len(slices) - 1)
            ds.ImagePositionPatient = [f"{mm:.4f}" for mm in position]
            ds.InstanceNumber, ds.SOPInstanceUID = index + 1, generate_uid()
            ds.save_as(folder / f"{index:05}.dcm")


def require_equal(ours: Path, theirs: Path) -> None:
    a, b = (
        nibabel.as_closest_canonical(nibabel.Nifti1Image.from_filename(file))
        for file in (ours, theirs)
    )
    if not (np.array_equal(a.dataobj, b.dataobj) and np.allclose(a.affine, b.affine, atol=1e-3)):
        raise SystemExit(f"FAILED: {ours.name} and {theirs.name} differ")


def compare(programs: Path, source: Path, folder: Path) -> Table:
    series, long_series = folder / "series", folder / "long"
    write_uncompressed(source, series, 1)
    write_uncompressed(source, long_series, 10)
    os.sync()
    cli, itk = programs / "voxelsmith-cli", f"SimpleITK {SimpleITK.Version.VersionString()}"
    table = Table()

    ours, theirs = folder / "ours.nii", folder / "theirs.nii"
    convert = ["dcm2niix", "-b", "n", "-z", "n", "-f", "theirs", "-o", folder, series]
    times = medians(
        timed(lambda: call([cli, "process", series, "-o", ours]), ours),
        timed(lambda: call(convert), theirs),
    )
    require_equal(ours, theirs)
    table.faster("DICOM to `.nii`", times[0], "dcm2niix", times[1], 1)

    def in_process(task: str, *paths: Path) -> Work:
        return lambda: float(json.loads(call([programs / "file-timer", task, *paths]).stdout))

    def itk_load() -> SimpleITK.Image:
        image: SimpleITK.Image = SimpleITK.ReadImage(
            SimpleITK.ImageSeriesReader.GetGDCMSeriesFileNames(str(series))
        )
        return image

    times = medians(in_process("load", series), timed(itk_load))
    table.faster("Loading", times[0], itk, times[1], 2)

    image = SimpleITK.Cast(itk_load(), SimpleITK.sitkInt16)
    ours, theirs = folder / "ours.nii.gz", folder / "theirs.nii.gz"
    times = medians(
        in_process("write", series, ours),
        timed(lambda: SimpleITK.WriteImage(image, theirs), theirs),
    )
    require_equal(ours, theirs)
    table.faster("Writing `.nii.gz`", times[0], itk, times[1], 5)
    table.at_most(
        "Its size", "MB", ours.stat().st_size / 1e6, itk, theirs.stat().st_size / 1e6, 1.15
    )

    def peak_megabytes(path: Path) -> float:
        # `info` would not do: it streams, and never holds the volume.
        command = ["time", "-f", "%M", programs / "file-timer", "load", path]
        return int(call(command).stderr.split()[-1]) * 1024 / 1e6

    volume = 2 * image.GetNumberOfPixels() / 1e6
    peak, long_peak = peak_megabytes(series), peak_megabytes(long_series)
    table.at_most(
        "Peak memory while loading", "MB", peak, "1.3 volumes and 100 MB", 1.3 * volume + 100, 1
    )
    table.at_most("Ten times the slices: memory", "MB", long_peak, "the series", peak, 10)
    times = medians(
        timed(lambda: call([cli, "info", long_series])), timed(lambda: call([cli, "info", series]))
    )
    table.at_most("Ten times the slices: time", "s", times[0], "the series", times[1], 10)
    file_formats.compare(programs, SimpleITK.GetArrayFromImage(image), folder, table)
    return table


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/benchmark files", description=__doc__)
    parser.add_argument("--programs", type=Path, required=True, help="the built programs' folder")
    parser.add_argument("series", type=Path, help="a folder with one CT series and nothing else")
    arguments = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with tempfile.TemporaryDirectory() as folder:
        table = compare(arguments.programs, arguments.series, Path(folder))
    if table.missed:
        print("FAILED: a target was missed", file=sys.stderr)
    return int(table.missed)


if __name__ == "__main__":
    sys.exit(main())
