"""Times Voxelsmith beside a peer, in one run and on one input, and checks that they agree."""

from __future__ import annotations

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

WARM_UPS = 3
FRAME_TARGET_MS = 10.0


@dataclass
class Peer:
    """An array library and its `ndimage`: CuPy on the GPU, or NumPy and SciPy."""

    name: str
    arrays: Any
    ndimage: Any
    wait: Callable[[], None]
    repetitions: int

    def milliseconds(self, work: Callable[[], object]) -> float:
        times = []
        for _ in range(WARM_UPS + self.repetitions):
            self.wait()
            start = time.perf_counter()
            work()
            self.wait()
            times.append(1000 * (time.perf_counter() - start))
        return statistics.median(times[WARM_UPS:])


@dataclass
class Row:
    step: str
    call: Callable[[], Any]
    tolerance: float = 0
    target: float | None = None
    """The ratio to CuPy that is aimed at, at 512 voxels a side."""
    floor: float = 0
    """A ratio below this fails the run."""
    numbers_pieces: bool = False
    """Whether the two results may give the same pieces other numbers."""


def find_peer(engine: str) -> Peer:
    if engine == "cpu":
        import scipy.ndimage

        return Peer(f"SciPy {scipy.__version__}", np, scipy.ndimage, lambda: None, 3)
    import cupy
    import cupyx.scipy.ndimage

    wait = cupy.cuda.runtime.deviceSynchronize
    return Peer(f"CuPy {cupy.__version__}", cupy, cupyx.scipy.ndimage, wait, 31)


def make_input(peer: Peer, side: int) -> Any:
    """Blobs of 1800 in a background of 1000, with shading and noise."""
    random = np.random.default_rng(0)

    def white_noise() -> Any:
        return peer.arrays.asarray(random.standard_normal((side,) * 3, dtype=np.float32))

    field = peer.ndimage.gaussian_filter(white_noise(), 6)
    field /= field.std()
    values = 1000 + 800 * (field > 0.5) + 60 * field + 40 * white_noise()
    return peer.arrays.rint(values).astype(np.uint16)


def make_rows(peer: Peer, volume: Any) -> list[Row]:
    # Outputs are allocated once, as ours are. An integer output would round after every axis.
    floats = peer.arrays.empty(volume.shape, np.float32)
    levels = peer.arrays.empty_like(volume)
    mask = peer.arrays.empty(volume.shape, bool)

    def gaussian(sigma: float) -> Callable[[], Any]:
        return lambda: peer.ndimage.gaussian_filter(volume, sigma, output=floats, mode="nearest")

    def median(size: int) -> Callable[[], Any]:
        return lambda: peer.ndimage.median_filter(volume, size, output=levels, mode="nearest")

    def gradient() -> Any:
        return peer.ndimage.gaussian_gradient_magnitude(volume, 1, output=floats, mode="nearest")

    def minimum() -> Any:
        return peer.ndimage.minimum_filter(volume, 5, output=levels, mode="nearest")

    def components(rank: int) -> Callable[[], Any]:
        touching = peer.ndimage.generate_binary_structure(3, rank)
        return lambda: peer.ndimage.label(blobs, touching, output=pieces) and pieces

    def distance() -> Any:
        single = {} if peer.arrays is np else {"float64_distances": False}
        return peer.ndimage.distance_transform_edt(blobs, **single)

    blobs = volume > 1400
    pieces = peer.arrays.empty(volume.shape, np.int32)
    ball = peer.arrays.asarray((np.mgrid[-3:4, -3:4, -3:4] ** 2).sum(axis=0) <= 9)
    threshold = "threshold min=1401"
    return [
        Row(threshold, lambda: peer.arrays.greater(volume, 1400, out=mask), target=3, floor=3),
        Row("histogram", lambda: peer.arrays.bincount(volume.ravel(), minlength=65536), target=15),
        Row("gaussian sigma=1vox", gaussian(1), tolerance=0.51, target=10, floor=6),
        Row("gaussian sigma=2vox", gaussian(2), tolerance=0.51, target=7, floor=4),
        Row("gaussian sigma=4vox", gaussian(4), tolerance=0.51),
        Row("median radius=1vox", median(3), target=30, floor=12),
        Row("median radius=2vox", median(5), target=25),
        Row("minimum radius=2vox", minimum, target=10),
        # A level of these two results is about 0.015.
        Row("gradient sigma=1vox", gradient, tolerance=0.02, target=18),
        Row(f"{threshold};distance", distance, tolerance=0.02, target=3),
        Row(
            f"{threshold};dilate radius=3vox",
            lambda: peer.ndimage.binary_dilation(blobs, ball, output=mask),
            target=40,
        ),
        Row(f"{threshold};split", components(1), target=4, numbers_pieces=True),
        Row(f"{threshold};split connectivity=26", components(3), target=10, numbers_pieces=True),
        Row(f"{threshold};fill-holes", lambda: peer.ndimage.binary_fill_holes(blobs), target=8),
    ]


def difference(peer: Peer, row: Row, result: Path) -> float:
    """The greatest difference from the peer, or else the number of pieces that are not alike."""
    expected = row.call().ravel()
    kind = {2: "<u2", 4: "<f4", 8: "<i8"}[result.stat().st_size // expected.size]
    found = peer.arrays.asarray(np.fromfile(result, kind))
    if not row.numbers_pieces:
        return float(abs(found.astype(np.float64) - expected).max())
    pairs = peer.arrays.unique(expected.astype(np.int64) << 16 | found).size
    return float(2 * pairs - peer.arrays.unique(found).size - peer.arrays.unique(expected).size)


def time_ours(
    program: Path, engine: str, scan: Path, rows: list[Row]
) -> tuple[str, dict[str, float]]:
    """The engine's name, and the median milliseconds of each benchmark."""
    steps = [row.step for row in rows]
    command = [str(program), "--benchmark_format=json", engine, str(scan), str(scan.parent), *steps]
    report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    medians = {
        entry["name"].split("/")[0]: entry["real_time"]
        for entry in report["benchmarks"]
        if entry["aggregate_name"] == "median"
    }
    return report["context"]["engine"], medians


def compare(arguments: argparse.Namespace, folder: Path) -> list[str]:
    """Prints the table, and returns what fell short."""
    peer = find_peer(arguments.engine)
    on_gpu = arguments.engine == "cuda"
    side = arguments.side or (512 if on_gpu else 128)
    judged = on_gpu and side == 512
    volume = make_input(peer, side)
    scan = folder / f"input_{side}x{side}x{side}_uint16.raw"
    volume.tofile(scan)
    rows = make_rows(peer, volume)
    engine, ours = time_ours(arguments.program, arguments.engine, scan, rows)
    duplicate = peer.arrays.empty_like(volume)
    copy = peer.milliseconds(lambda: peer.arrays.copyto(duplicate, volume))

    print(f"{engine}, {side}\N{SUPERSCRIPT THREE} voxels. A plain copy takes {copy:.3g} ms.\n")
    print(f"| Step | Ours, ms | {peer.name}, ms | Times faster | Target |\n" + "| --- " * 5 + "|")
    faults = []
    aimed_at = []
    for number, row in enumerate(rows):
        error = difference(peer, row, folder / f"{number}.raw")
        if not error <= row.tolerance:
            faults.append(f"{row.step}: differs from {peer.name} by {error:g}")
        theirs = peer.milliseconds(row.call)
        ratio = theirs / ours[row.step]
        target = row.target if judged else None
        name = row.step.split(";")[-1]
        print(f"| `{name}` | {ours[row.step]:.3g} | {theirs:.3g} | {ratio:.1f} | {target or ''} |")
        if target:
            aimed_at.append(ratio)
        if judged and ratio < row.floor:
            faults.append(f"{row.step}: {ratio:.1f} times as fast, and the least is {row.floor}")
    if aimed_at:
        mean = statistics.geometric_mean(aimed_at)
        print(f"\nThe geometric mean of the rows with a target is {mean:.1f}.")
    if on_gpu:
        print(f"\nFrom a Gaussian to its finished 1080p frame: {ours['frame']:.3g} ms.")
        if judged and ours["frame"] >= FRAME_TARGET_MS:
            faults.append(f"the frame's target is {FRAME_TARGET_MS:g} ms")
        if arguments.frame:
            shutil.copy(folder / "frame.png", arguments.frame)
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("--program", type=Path, required=True, help="the built `benchmarks`")
    parser.add_argument("--engine", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--side", type=int, help="of the volume (default 512, or 128 on the CPU)")
    parser.add_argument("--frame", type=Path, help="where to save the timed frame, as a PNG")
    with tempfile.TemporaryDirectory() as folder:
        faults = compare(parser.parse_args(), Path(folder))
    for fault in faults:
        print(f"FAILED: {fault}", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
