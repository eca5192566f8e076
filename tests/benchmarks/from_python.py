"""Times the Python package's functions, copies included, beside CuPy and cuCIM or beside SciPy."""

from __future__ import annotations

import argparse
import statistics
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import rivals
import voxelsmith as vs
import workloads
from peers import CONTESTS, Calls, find_peer

LEAST_MEAN_ON_A_GPU = 5


def functions_on(volume: Any, mask: Any) -> dict[str, Callable[[], object]]:
    """The call for each common step. The histogram is no step, and so has no function."""
    return {
        "threshold min=1401": partial(vs.threshold, volume, min=1401),
        "gaussian sigma=1vox": partial(vs.gaussian, volume, sigma=1),
        "gaussian sigma=2vox": partial(vs.gaussian, volume, sigma=2),
        "median radius=1vox": partial(vs.median, volume, radius=1),
        "median radius=2vox": partial(vs.median, volume, radius=2),
        "minimum radius=2vox": partial(vs.minimum, volume, radius=2),
        "gradient sigma=1vox": partial(vs.gradient, volume, sigma=1),
        "dilate radius=3vox": partial(vs.dilate, mask, radius=3),
        "split": partial(vs.split, mask),
        "split connectivity=26": partial(vs.split, mask, connectivity=26),
        "fill-holes": partial(vs.fill_holes, mask),
        "distance": partial(vs.distance, mask),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", choices=["cpu", "cuda"], required=True)
    parser.add_argument("--size", type=int, help="the cube's side: 512 on a GPU, and else 192")
    arguments = parser.parse_args()
    on_gpu = arguments.engine == "cuda"
    peer = find_peer(arguments.engine)
    calls = Calls(peer, workloads.blobs(peer, (arguments.size or (512 if on_gpu else 192),) * 3))
    ours = functions_on(calls.volume, calls.blobs)
    of_cucim = rivals.by_cucim(calls) if on_gpu else {}
    print(f"The peer is {peer.name}.\n")
    print(f"| Step | Voxelsmith (ms) | Peer (ms) | Speed-up |\n{'| --- ' * 4}|")
    ratios = {}
    for contest in CONTESTS:
        if (step := workloads.last_step(contest.step)) not in ours:
            continue
        ways = [partial(contest.call, calls), rivals.call_for(step, of_cucim)]
        theirs = min(peer.milliseconds(way) for way in ways if way)
        own = peer.milliseconds(ours[step])
        ratios[step] = theirs / own
        print(f"| `{step}` | {own:.3g} | {theirs:.4g} | {ratios[step]:.1f} |", flush=True)
    mean = statistics.geometric_mean(ratios.values())
    print(f"| **Geometric mean** | | | **{mean:.1f}** |")
    # A threshold is NumPy's comparison, and no part of scipy.ndimage.
    del ratios["threshold min=1401"]
    if mean < LEAST_MEAN_ON_A_GPU if on_gpu else min(ratios.values()) < 1:
        sys.exit("A target is missed.")


if __name__ == "__main__":
    main()
