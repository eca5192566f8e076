"""Times `batch` on one cohort with more and more ranks, and checks that the results are equal."""

from __future__ import annotations

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

RECIPE = """\
median radius=1vox
threshold min=300
islands keep=1
close radius=2vox
measure name=bone
"""
NOISE_HU = 20
# MPI uses only shared memory and loopback, and does not search for network cards.
MPIRUN = [
    *("mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"),
    *("--mca", "plm", "isolated", "--mca", "pml", "ob1", "--mca", "btl", "self,vader"),
    *("--mca", "oob_tcp_if_include", "lo"),
]


def call(*command: object) -> float:
    """Runs a command, and returns its duration in seconds."""
    start = time.perf_counter()
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(f"FAILED: {command[0]}: {done.stderr[-2000:]}")
    return time.perf_counter() - start


def write_cohort(program: Path, folder: Path, count: int, size: str) -> list[Path]:
    """Writes copies of the built-in phantom as NIfTI, each with different noise."""
    call(program, "phantom", "--size", size, "--output-type", "int16", "-o", folder / "sample.nii")
    sample = (folder / "sample.nii").read_bytes()
    voxels = int(np.prod([int(side) for side in size.split("x")]))
    header, values = sample[: -2 * voxels], np.frombuffer(sample[-2 * voxels :], np.int16)
    noise = np.random.default_rng(0).standard_normal(voxels + count, np.float32) * NOISE_HU
    whole = noise.round().astype(np.int16)

    def write(number: int) -> Path:
        path = folder / f"scan{number:03}.nii"
        path.write_bytes(header + (values + whole[number : number + voxels]).tobytes())
        return path

    with ThreadPoolExecutor() as pool:
        return list(pool.map(write, range(count)))


def results_in(folder: Path) -> list[Path]:
    return sorted([folder / "results.csv", *folder.glob("[!.]*/*")])


@dataclass
class Cohort:
    program: Path
    folder: Path
    inputs: list[Path]
    rounds: int
    checksums: dict[str, dict[Path, int]] = field(default_factory=dict)
    """Of the first results of each engine."""

    def run(self, engine: str, ranks: int, cores: list[int]) -> float:
        confined = ["taskset", "--cpu-list", ",".join(map(str, cores))]
        launcher = [*MPIRUN, "-n", ranks] if ranks > 1 else []
        words = [self.folder / "recipe.txt", *self.inputs, "--out", self.folder / "out"]
        return call(*confined, *launcher, self.program, "batch", *words, "--engine", engine)

    def run_afresh(self, engine: str, ranks: int, cores: list[int]) -> float:
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        seconds = self.run(engine, ranks, cores)
        files = results_in(self.folder / "out")
        with ThreadPoolExecutor() as pool:
            sums = pool.map(lambda file: zlib.crc32(file.read_bytes()), files)
            checksums = dict(zip(files, sums, strict=True))
        if checksums != self.checksums.setdefault(engine, checksums):
            raise SystemExit(f"FAILED: other results with {ranks} ranks on {engine}")
        return seconds

    def print_table(self, title: str, engine: str, runs: list[tuple[int, list[int]]]) -> None:
        print(f"\n{title}\n")
        print("| Ranks | Cores | Seconds | Range | Speed-up | Scans a minute | MB/s | Again, s |")
        print("| --- | --- | --- | --- | --- | --- | --- | --- |")
        first = None
        for ranks, cores in runs:
            times = [self.run_afresh(engine, ranks, cores) for _ in range(self.rounds)]
            seconds = statistics.median(times)
            first = first or seconds
            moved = megabytes(self.inputs) + megabytes(results_in(self.folder / "out"))
            print(
                f"| {ranks} | {len(cores)} | {seconds:.2f} | {min(times):.2f}-{max(times):.2f} "
                f"| {first / seconds:.1f} | {60 * len(self.inputs) / seconds:.0f} "
                f"| {moved / seconds:.0f} | {self.run(engine, ranks, cores):.2f} |",
                flush=True,
            )


def megabytes(files: list[Path]) -> float:
    return sum(file.stat().st_size for file in files) / 1e6


def counts(text: str) -> list[int]:
    return [int(word) for word in text.split(",") if word]


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark batch", description=__doc__)
    add = parser.add_argument
    add("--programs", type=Path, required=True)
    add("--scans", type=int, default=48)
    add("--size", default="256x256x256", help="of each scan")
    add("--rounds", type=int, default=1, help="of each row; the median is shown")
    add("--ranks", type=counts, default="1,2,4,8,16", help="on the CPU, with a core each")
    add("--sharing", type=counts, default="1,4", help="ranks on the CPU that share all cores")
    add("--gpu-ranks", type=counts, default="1,2,4", help="that share all cores and GPUs")
    add("--folder", type=Path, help="for the cohort and its results (default: TMPDIR)")
    options = parser.parse_args()

    program = options.programs.resolve() / "voxelsmith-cli"
    cores = sorted(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory(dir=options.folder) as name:
        folder = Path(name)
        (folder / "recipe.txt").write_text(RECIPE)
        inputs = write_cohort(program, folder, options.scans, options.size)
        cohort = Cohort(program, folder, inputs, options.rounds)
        print(f"{len(inputs)} scans of {options.size}, {megabytes(inputs):.0f} MB")
        each = [(ranks, cores[:ranks]) for ranks in options.ranks if ranks <= len(cores)]
        cohort.print_table("CPU, a core for each rank", "cpu", each)
        cohort.print_table("CPU, all cores", "cpu", [(ranks, cores) for ranks in options.sharing])
        probe = [program, "process", inputs[0], "--engine", "cuda", "-o", folder / "probe.nii"]
        if subprocess.run([str(word) for word in probe], capture_output=True).returncode == 0:
            sharing = [(ranks, cores) for ranks in options.gpu_ranks]
            cohort.print_table("CUDA, all cores", "cuda", sharing)
            alike = cohort.checksums["cuda"] == cohort.checksums["cpu"]
            print(f"\nThe two engines wrote {'the same' if alike else 'different'} bytes.")
        written = megabytes(results_in(folder / "out"))
        print(f"\nEvery run of an engine wrote the same {written:.0f} MB.")


if __name__ == "__main__":
    main()
