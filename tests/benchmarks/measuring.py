"""Times the table of components, `bone`, `pores` and `skeleton` beside their peers."""

from __future__ import annotations

import argparse
import importlib
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import nrrd
import numpy as np
import workloads
from peers import THRESHOLD, find_peer

TABLE = f"table:{THRESHOLD}"
BONE, PORES, SKELETON = (f"{THRESHOLD};{name}" for name in ("bone", "pores", "skeleton"))
PROPERTIES = [
    "area",
    "bbox",
    "centroid",
    "intensity_mean",
    "axis_major_length",
    "axis_minor_length",
]
LEAST_SPEED_UPS = {TABLE: 10, PORES: 10, SKELETON: 1}
MOST_MILLISECONDS_FOR_BONE = 500


def our_milliseconds(programs: Path, engine: str, scan: Path) -> dict[str, float]:
    command: list[str | Path] = [
        programs / "benchmarks",
        "--benchmark_format=json",
        engine,
        scan,
        "-",
    ]
    done = subprocess.run(
        [*command, TABLE, BONE, PORES, SKELETON], check=True, stdout=subprocess.PIPE
    )
    return {
        entry["name"].split("/")[0]: entry["real_time"]
        for entry in json.loads(done.stdout)["benchmarks"]
        if entry["aggregate_name"] == "median"
    }


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    """Times one call of a peer that takes seconds."""
    start = time.perf_counter()
    result = call()
    return 1000 * (time.perf_counter() - start), result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, required=True)
    parser.add_argument("--engine", choices=["cpu", "cuda"], required=True)
    parser.add_argument("--side", type=int, help="by default 512 on a GPU, and 256 on the CPU")
    arguments = parser.parse_args()
    on_gpu = arguments.engine == "cuda"
    side = arguments.side or (512 if on_gpu else 256)
    peer = find_peer(arguments.engine)
    volume = workloads.blobs(peer, (side,) * 3)
    mask = volume > 1400
    on_host = volume.get() if on_gpu else volume
    with tempfile.TemporaryDirectory() as folder:
        scan = Path(folder) / "blobs.nrrd"
        nrrd.write(str(scan), on_host.T, {"encoding": "raw", "spacings": [1, 1, 1]})
        ours = our_milliseconds(arguments.programs, arguments.engine, scan)
        steps = ["--step", THRESHOLD, "--step", "pores", "--engine", arguments.engine]
        cli = [arguments.programs / "voxelsmith-cli", "process", scan, *steps, "--summary", "-"]
        results = json.loads(subprocess.check_output(cli))["results"]["measure1"]

    measure = importlib.import_module("cucim.skimage.measure" if on_gpu else "skimage.measure")

    def table() -> object:
        return measure.regionprops_table(peer.ndimage.label(mask)[0], volume, PROPERTIES)

    if on_gpu:
        solver = importlib.import_module("taufactor").Solver((on_host > 1400).astype(np.uint8))
        slow, tau = timed(lambda: solver.solve(iter_limit=100_000, verbose=False))
        print(f"The tortuosity is {results['tortuosity']:.4f}, and TauFactor's {tau[0]:.4f}.\n")
        peers = {TABLE: ("cuCIM", peer.milliseconds(table)), PORES: ("TauFactor", slow)}
    else:
        skeletonize = importlib.import_module("skimage.morphology").skeletonize
        peers = {
            TABLE: ("scikit-image", timed(table)[0]),
            SKELETON: ("scikit-image", timed(lambda: skeletonize(mask))[0]),
        }
    print(f"| Task at {side}³ | Voxelsmith (ms) | Peer | Peer (ms) | Speed-up |\n{'| --- ' * 5}|")
    for task, own in ours.items():
        name, other = peers.get(task, ("", 0))
        compared = f"{other:.0f} | {other / own:.1f}" if name else " | "
        title = "table" if task == TABLE else workloads.last_step(task)
        print(f"| {title} | {own:.1f} | {name} | {compared} |")
    is_short = any(other / ours[task] < LEAST_SPEED_UPS[task] for task, (_, other) in peers.items())
    if is_short or (on_gpu and ours[BONE] > MOST_MILLISECONDS_FOR_BONE):
        sys.exit("A target is missed.")


if __name__ == "__main__":
    main()
