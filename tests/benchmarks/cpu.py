"""Times the CPU engine beside other libraries on two cores, or alone on more and more cores."""

from __future__ import annotations

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

ROUNDS = 3
JOB = "The whole job"
TARGETS = {
    "gaussian sigma=2vox": 8,
    "median radius=1vox": 30,
    "dilate radius=3vox": 8,
    "distance": 3,
    "split": 1.5,
    JOB: 10,
}
ON_LABELS = {"dilate radius=3vox", "distance", "split", "fill-holes", "separate", "thickness"}


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(*cells: str) -> None:
    print_row(*cells)
    print_row(*["---"] * len(cells))


def title(row: str) -> str:
    return row if row == JOB else f"`{row}`"


@dataclass
class Ours:
    """Runs a task of `TARGETS` in Voxelsmith, and leaves its results in `folder`."""

    programs: Path
    scan: Path
    least: float
    """The least value that is labelled."""
    folder: Path
    engine: str = ""

    def call(self, program: str, *arguments: object) -> bytes:
        command = [str(word) for word in (self.programs / program, *arguments)]
        done = subprocess.run(command, capture_output=True)
        if done.returncode != 0:
            raise SystemExit(f"FAILED: {program}: {done.stderr.decode(errors='replace')}")
        return done.stdout

    def size(self) -> list[int]:
        info = json.loads(self.call("voxelsmith-cli", "info", "--json", self.scan))
        return list(info["volumes"][0]["size"])

    def seconds(self, row: str) -> float:
        for old in self.folder.iterdir():
            old.unlink()
        threshold = f"threshold min={self.least}"
        if row == JOB:
            steps = ["median radius=1vox", threshold, "islands keep=1"]
            options = ["--engine", "cpu", *(f"--step={step}" for step in steps)]
            outputs = [
                "-o",
                self.folder / "volume.nii.gz",
                "--labels",
                self.folder / "labels.nii.gz",
            ]
            return seconds(
                lambda: self.call("voxelsmith-cli", "process", self.scan, *options, *outputs)
            )
        return self.step_seconds([row], self.folder)[0]

    def step_seconds(self, rows: Sequence[str], results: Path | None = None) -> list[float]:
        steps = [f"threshold min={self.least};{row}" if row in ON_LABELS else row for row in rows]
        arguments = "--benchmark_format=json", "cpu", self.scan, results or "-"
        report = json.loads(self.call("benchmarks", *arguments, *steps))
        self.engine = report["context"]["engine"]
        medians = (run for run in report["benchmarks"] if run["aggregate_name"] == "median")
        return [float(run["real_time"]) / 1000 for run in medians]


def copy_seconds(size: Sequence[int]) -> float:
    """Times copying a 16-bit volume into memory that is already mapped, on one core."""
    source, target = np.ones(size, np.uint16), np.ones(size, np.uint16)
    return statistics.median(seconds(lambda: np.copyto(target, source)) for _ in range(9))


def describe(size: Sequence[int]) -> str:
    return "\N{MULTIPLICATION SIGN}".join(map(str, size)) + " voxels"


def compare_with_specialists(
    ours: Ours, values: Any, spacing: Sequence[float], folder: Path
) -> None:
    """Prints times only, as the specialists' results are not defined as ours are."""
    from cpu_specialists import DECIMATED, SKULL, specialists

    def our_seconds(row: str) -> float:
        if row != DECIMATED:
            return ours.step_seconds([row])[0]
        options = [*(f"--step={step}" for step in SKULL.split(";")), *row.split(), "--engine=cpu"]
        return seconds(
            lambda: ours.call(
                "voxelsmith-cli", "process", ours.scan, "--mesh", folder / "ours.stl", *options
            )
        )

    print_heading("Step", "Ours, ms", "Specialist", "Its time, ms", "Times faster")
    for rival in specialists(values, spacing, ours.least, folder):
        rounds = [(our_seconds(rival.row), seconds(rival.call)) for _ in range(ROUNDS)]
        own, theirs = (1000 * statistics.median(times) for times in zip(*rounds, strict=True))
        print_row(
            title(rival.row), f"{own:.0f}", rival.name, f"{theirs:.0f}", f"{theirs / own:.1f}"
        )


def compare(programs: Path, source: Path, least: float, folder: Path) -> list[str]:
    """Prints the timings beside SimpleITK's, and returns the speed targets that were missed."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    # These modules are imported late, so that --scaling works without the packages they need.
    from cpu_peer import Peer
    from files import write_uncompressed

    series, our_folder, their_folder = (folder / name for name in ("series", "ours", "theirs"))
    write_uncompressed(source, series, 1)
    our_folder.mkdir()
    their_folder.mkdir()
    os.sync()
    ours, peer = Ours(programs, series, least, our_folder), Peer(series, least, their_folder)
    copy = copy_seconds(ours.size())

    print_heading("Step", "Ours, ms", "Copies", f"{peer.name}, ms", "Times faster", "Target")
    faults = []
    for (row, target), rival in zip(TARGETS.items(), peer.rivals(), strict=True):
        # Voxelsmith and SimpleITK alternate, so that drift in speed affects both alike.
        rounds = [[ours.seconds(row), *map(seconds, rival.calls)] for _ in range(1 + ROUNDS)]
        own, *theirs = (statistics.median(times) for times in zip(*rounds[1:], strict=True))
        ratio = min(theirs) / own
        times = f"{1000 * own:.0f}", f"{own / copy:.1f}", f"{1000 * min(theirs):.0f}"
        print_row(title(row), *times, f"{ratio:.1f}", target)
        if not rival.agrees(our_folder):
            faults.append(f"{row}: differs from {peer.name}")
        if ratio < (floor := target if row == JOB else 1):
            faults.append(f"{row}: {ratio:.1f} times as fast, and the least is {floor}")
    print(f"\n{ours.engine}, {describe(ours.size())}. A plain copy takes {1000 * copy:.3g} ms.\n")
    compare_with_specialists(ours, peer.array(), peer.image.GetSpacing(), their_folder)
    return faults


def show_scaling(ours: Ours) -> None:
    cores = sorted(os.sched_getaffinity(0))
    counts = [count for count in (1, 2, 4, 8, 16) if count <= len(cores)]
    print_heading("Step, ms", "1 core", *(f"{count} cores" for count in counts[1:]), "Speed-up")
    columns = []
    for count in counts:
        os.sched_setaffinity(0, cores[:count])  # child processes inherit the affinity
        job = statistics.median(ours.seconds(JOB) for _ in range(ROUNDS))
        columns.append([*ours.step_seconds([row for row in TARGETS if row != JOB]), job])
    for row, *times in zip(TARGETS, *columns, strict=True):
        cells = (f"{1000 * each:.1f}" for each in times)
        print_row(title(row), *cells, f"{times[0] / times[-1]:.1f}")
    size = ours.size()
    print(
        f"\n{ours.engine}, {describe(size)}. A plain copy takes {1000 * copy_seconds(size):.3g} ms."
    )


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/benchmark cpu", description=__doc__)
    parser.add_argument("--programs", type=Path, required=True, help="the built programs' folder")
    parser.add_argument("--scaling", action="store_true", help="time ours alone, on 1 to 16 cores")
    parser.add_argument("--min", type=float, default=300, help="of the threshold (default 300)")
    parser.add_argument(
        "scan", type=Path, help="a folder with one CT series; any scan for --scaling"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        given = arguments.programs, arguments.scan, arguments.min, Path(folder)
        if arguments.scaling:
            show_scaling(Ours(*given))
            return 0
        faults = compare(*given)
    for fault in faults:
        print(f"FAILED: {fault}", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
