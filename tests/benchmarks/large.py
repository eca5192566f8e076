"""Runs median, Otsu, islands and a table out-of-core on 8.6 GB of voxels, in 1 GiB of memory."""

import argparse
import csv
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from measured import run_measured
from numpy.typing import NDArray
from scipy import ndimage

MOST_RESIDENT = 1.2e9
STEPS = ["median radius=1vox", "otsu", "islands min-size=100"]
CELL = 128


def cell() -> NDArray[np.uint16]:
    """Returns a tile of noisy blobs that avoid its faces, so adjacent tiles do not connect."""
    random = np.random.default_rng(0)
    field = ndimage.gaussian_filter(random.normal(size=(CELL,) * 3), 2.5)
    values = 1000 + 800 * (field > 0.8 * field.std()) + random.normal(0, 120, field.shape)
    framed: NDArray[np.uint16] = np.pad(values[2:-2, 2:-2, 2:-2], 2, constant_values=1000)
    return framed.astype("<u2")


def expected_of(values: NDArray[np.uint16]) -> tuple[int, float]:
    """Returns the labelled voxel count and mean intensity that SciPy finds in one tile."""
    smooth = ndimage.median_filter(values, 3, mode="nearest")
    counts = np.bincount(smooth.ravel()).astype(float)
    below, sums = counts.cumsum()[:-1], (counts * np.arange(counts.size)).cumsum()
    with np.errstate(invalid="ignore"):
        gaps = sums[:-1] / below - (sums[-1] - sums[:-1]) / (smooth.size - below)
    components, _ = ndimage.label(smooth > np.nanargmax(below * (smooth.size - below) * gaps**2))
    kept = (np.bincount(components.ravel()) >= 100)[components] & (components > 0)
    return int(kept.sum()), float(smooth[kept].mean())


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/benchmark large", description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--engine", action="append", choices=["cpu", "cuda"])
    parser.add_argument("--folder", default=os.environ.get("TMPDIR", "/var/tmp"))
    options = parser.parse_args()
    across, deep = 2048 // CELL, 1024 // CELL
    values = cell()
    voxels, mean = expected_of(values)
    met = True
    with tempfile.TemporaryDirectory(dir=options.folder) as name:
        scan, table = Path(name, "scan.raw"), Path(name, "table.csv")
        with scan.open("wb") as file:
            for z in range(deep * CELL):
                file.write(np.tile(values[z % CELL], (across, across)).tobytes())
        print("| Engine | Seconds | Peak resident, GB | Equals SciPy |\n| --- | --- | --- | --- |")
        for engine in options.engine or ["auto"]:
            command = [options.program, "process", str(scan), "--raw", "2048x2048x1024"]
            command += ["--spacing", "1,1,1", "--memory", "1G", "--scratch", name]
            command += ["--engine", engine, "--table", str(table)]
            run = run_measured(command + [word for step in STEPS for word in ("--step", step)])
            if not run.succeeded:
                sys.exit(run.said)
            seconds, peak = run.seconds, run.peak_bytes
            [row] = csv.DictReader(table.read_text().splitlines())
            agrees = int(row["voxels"]) == voxels * across**2 * deep
            agrees = agrees and abs(float(row["mean"]) - mean) < 1e-5
            verdict = "yes" if agrees else "NO"
            print(f"| {engine} | {seconds:.0f} | {peak / 1e9:.2f} | {verdict} |", flush=True)
            met = met and agrees and peak < MOST_RESIDENT
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
