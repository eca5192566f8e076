"""The rows of the files suite for mosaics, PNG stacks and HDF5, all made of one CT's voxels."""

from __future__ import annotations

import importlib
import json
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import imageio.v3 as imageio
import nibabel
import numpy as np
from file_timing import Table, Work, call, medians, timed

TIME_POINTS = 200


def write_mosaics(values: Any, folder: Path, count: int) -> None:
    """Writes an fMRI of 36 slices of 64x64 voxels."""
    sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
    multiframe, scans = map(importlib.import_module, ("multiframe", "scans"))
    volume = np.resize(values[::3, ::8, ::8].clip(0), (36, 64, 64)).T.astype("uint16")
    files = [
        multiframe.siemens_mosaic(
            scans.Scan(volume + time, np.diag([3.0, 3, 3.5, 1])),
            SeriesInstanceUID="1.2",
            InstanceNumber=time + 1,
            AcquisitionNumber=time + 1,
        )
        for time in range(count)
    ]
    scans.write_dicom(files, folder)


def compare_mosaics(programs: Path, values: Any, folder: Path, table: Table) -> None:
    series, ours, theirs = folder / "mosaics", folder / "volumes", folder / "bold.nii"
    write_mosaics(values, series, TIME_POINTS)

    def convert() -> float:
        shutil.rmtree(ours, ignore_errors=True)
        ours.mkdir()
        return timed(lambda: call([programs / "file-timer", "convert", series, ours]))()

    command = ["dcm2niix", "-b", "n", "-z", "n", "-f", "bold", "-o", folder, series]
    times = medians(convert, timed(lambda: call(command), theirs))
    last, whole = (
        nibabel.as_closest_canonical(nibabel.Nifti1Image.from_filename(file))
        for file in (ours / f"{TIME_POINTS}.nii", theirs)
    )
    if not np.array_equal(last.dataobj, whole.dataobj[..., -1]):
        raise SystemExit("FAILED: the mosaics were converted differently")
    table.faster(f"{TIME_POINTS} mosaics to `.nii`", times[0], "dcm2niix", times[1], 1)


def write_pictures(values: Any, folder: Path) -> None:
    folder.mkdir()
    for k, pixels in enumerate(values):
        imageio.imwrite(folder / f"s{k:05}.png", pixels, compress_level=1)


def write_hdf5(values: Any, path: Path) -> None:
    with h5py.File(path, "w") as file:
        file.create_dataset(
            "data",
            data=values,
            chunks=(16, 64, 64),
            compression="gzip",
            compression_opts=1,
            shuffle=True,
        )


def read_hdf5(path: Path) -> Any:
    with h5py.File(path) as file:
        return file["data"][...]


def compare(programs: Path, values: Any, folder: Path, table: Table) -> None:
    compare_mosaics(programs, values, folder, table)
    levels = (values - values.min()).astype("uint16")
    cli = programs / "voxelsmith-cli"

    def load(path: Path) -> Work:
        return lambda: float(json.loads(call([programs / "file-timer", "load", path]).stdout))

    pictures, array = folder / "pictures", folder / "array.h5"
    write_pictures(levels, pictures)
    write_hdf5(levels, array)
    for path in (pictures, array):
        call([cli, "process", path, "-o", folder / "out.raw"])
        if (folder / "out.raw").read_bytes() != levels.tobytes():
            raise SystemExit(f"FAILED: {path.name} was read wrongly")
    names = sorted(pictures.iterdir())
    times = medians(
        load(pictures), timed(lambda: np.stack([imageio.imread(name) for name in names]))
    )
    table.faster("Loading PNG slices", times[0], "imageio", times[1], 1)
    times = medians(load(array), timed(lambda: read_hdf5(array)))
    table.at_most("Loading HDF5 with gzip", "s", times[0], "h5py", times[1], 1.2)

    def megabytes(path: Path) -> float:
        return (
            int(
                call(["time", "-f", "%M", programs / "file-timer", "load", path]).stderr.split()[-1]
            )
            * 1024
            / 1e6
        )

    def scaling(kind: str, write: Callable[[int, Path], None]) -> None:
        short, long = folder / f"short {kind}", folder / f"long {kind}"
        write(1, short)
        write(10, long)
        times = medians(
            timed(lambda: call([cli, "info", long])), timed(lambda: call([cli, "info", short]))
        )
        table.at_most(f"Ten times the {kind}: time", "s", times[0], "one tenth", times[1], 10)
        table.at_most(
            f"Ten times the {kind}: memory",
            "MB",
            megabytes(long),
            "one tenth",
            megabytes(short),
            10,
        )

    part = levels[:32]
    scaling("mosaics", lambda copies, path: write_mosaics(values, path, 50 * copies))
    scaling("PNG slices", lambda copies, path: write_pictures(np.tile(part, (copies, 1, 1)), path))
    scaling("HDF5 slices", lambda copies, path: write_hdf5(np.tile(part, (copies, 1, 1)), path))
