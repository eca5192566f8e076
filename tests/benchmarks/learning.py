"""Times `classify` beside scikit-image's features with scikit-learn's forest, on two cores."""

from __future__ import annotations

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from cpu import print_heading, print_row, seconds
from scipy import ndimage
from skimage.feature import multiscale_basic_features
from sklearn.ensemble import RandomForestClassifier

TARGET = 10
ROUNDS = 3


def read(path: Path) -> Any:
    return np.asarray(nibabel.Nifti1Image.from_filename(path).dataobj)


def by_peer(folder: Path) -> Any:
    values, strokes = read(folder / "ct.nii"), read(folder / "scribbles.nii")
    features = multiscale_basic_features(values, workers=2)  # type: ignore[no-untyped-call]
    forest = RandomForestClassifier(n_jobs=2, random_state=0)
    forest.fit(features[strokes > 0], strokes[strokes > 0])
    return forest.predict(features.reshape(-1, features.shape[-1])).reshape(values.shape)


def dice_scores(found: Any, truth: Any) -> str:
    """Returns the Dice score of each label but the first, which is the background."""
    pairs = [(found == label, truth == label) for label in np.unique(truth)[1:]]
    return ", ".join(f"{2 * (a & b).sum() / (a.sum() + b.sum()):.3f}" for a, b in pairs)


def compare(cli: Path, source: Path, zoom: int, folder: Path) -> float:
    """Prints a row for the scan with `zoom` times the voxels on each axis. Returns the speed-up."""
    for name, order in (("ct", 1), ("scribbles", 0), ("classes", 0)):
        values = ndimage.zoom(
            read(source / f"{name}.nii.gz"), zoom, order=order, mode="nearest", grid_mode=True
        )
        nibabel.Nifti1Image(values, np.eye(4)).to_filename(folder / f"{name}.nii")
    command = [str(cli), "process", "ct.nii", "--with-labels", "scribbles.nii", "--engine", "cpu"]
    command += ["--step", "classify", "--labels", "out.nii"]
    results = []
    rounds = [
        (
            seconds(lambda: subprocess.run(command, cwd=folder, check=True)),
            seconds(lambda: results.append(by_peer(folder))),
        )
        for _ in range(ROUNDS)
    ]
    ours, theirs = (statistics.median(times) for times in zip(*rounds, strict=True))
    truth = read(folder / "classes.nii")
    scores = dice_scores(read(folder / "out.nii"), truth), dice_scores(results[0], truth)
    print_row(f"{truth.size:,}", f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}", *scores)
    return float(theirs / ours)


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/benchmark learn", description=__doc__)
    parser.add_argument("--programs", type=Path, required=True, help="the built programs' folder")
    parser.add_argument(
        "folder", type=Path, help="with ct.nii.gz, scribbles.nii.gz and classes.nii.gz"
    )
    arguments = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    print_heading("Voxels", "Ours, s", "Peer, s", "Times faster", "Our Dice", "The peer's Dice")
    cli = arguments.programs.resolve() / "voxelsmith-cli"
    with tempfile.TemporaryDirectory() as folder:
        speed_ups = [compare(cli, arguments.folder, zoom, Path(folder)) for zoom in (1, 2)]
    if speed_ups[-1] < TARGET:
        print(f"FAILED: the larger scan is under {TARGET} times as fast", file=sys.stderr)
    return int(speed_ups[-1] < TARGET)


if __name__ == "__main__":
    sys.exit(main())
