"""The fastest CuPy or SciPy call for each step, and its comparison with Voxelsmith's result."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

THRESHOLD = "threshold min=1401"
SECONDS_FOR_ALL = 0.25


@dataclass
class Peer:
    """An array library and its `ndimage`: CuPy on the GPU, or NumPy and SciPy."""

    name: str
    library: str
    arrays: Any
    ndimage: Any
    wait: Callable[[], None]
    free_memory: Callable[[], None]

    def milliseconds(self, work: Callable[[], object]) -> float:
        """Returns the median time, as `measure` in benchmarks.cpp does, after a warm-up call."""

        def seconds() -> float:
            self.wait()
            start = time.perf_counter()
            work()
            self.wait()
            return time.perf_counter() - start

        once = seconds()
        for _ in range(2):
            once = seconds() if once < SECONDS_FOR_ALL else once
        repetitions = int(min(max(SECONDS_FOR_ALL / once, 3), 31)) | 1
        return 1000 * statistics.median(seconds() for _ in range(repetitions))


def find_peer(engine: str) -> Peer:
    if engine == "cpu":
        import scipy.ndimage

        return Peer(
            f"SciPy {scipy.__version__}", "SciPy", np, scipy.ndimage, lambda: None, lambda: None
        )
    import cucim
    import cupy
    import cupyx.scipy.ndimage

    return Peer(
        f"the faster of CuPy {cupy.__version__} and cuCIM {cucim.__version__}",
        "CuPy",
        cupy,
        cupyx.scipy.ndimage,
        cupy.cuda.runtime.deviceSynchronize,
        cupy.get_default_memory_pool().free_all_blocks,
    )


@dataclass
class Contest:
    step: str
    call: Callable[[Calls], Any]
    target: float
    """The ratio to the faster peer that is aimed at, at 512 voxels a side."""
    floor: float = 2
    """A ratio below this fails the run."""
    levels: float = 0
    """How far the results may differ, in our stored levels."""
    numbers_components: bool = False
    """Whether the two results may number the same connected components differently."""


class Calls:
    """The CuPy or SciPy calls, on preallocated outputs. Integer outputs would round per axis."""

    def __init__(self, peer: Peer, volume: Any) -> None:
        self.arrays, self.ndimage, self.volume = peer.arrays, peer.ndimage, volume
        self.floats = self.arrays.empty(volume.shape, np.float32)
        self.levels = self.arrays.empty_like(volume)
        self.mask = self.arrays.empty(volume.shape, bool)
        self.component_labels = self.arrays.empty(volume.shape, np.int32)
        self.blobs = volume > 1400
        self.ball = self.arrays.asarray((np.mgrid[-3:4, -3:4, -3:4] ** 2).sum(axis=0) <= 9)

    def copy(self) -> Any:
        return self.arrays.copyto(self.levels, self.volume)

    def threshold(self) -> Any:
        return self.arrays.greater(self.volume, 1400, out=self.mask)

    def histogram(self) -> Any:
        return self.arrays.bincount(self.volume.ravel(), minlength=65536)

    def gaussian(self, sigma: float) -> Any:
        return self.ndimage.gaussian_filter(self.volume, sigma, output=self.floats, mode="nearest")

    def median(self, size: int) -> Any:
        return self.ndimage.median_filter(self.volume, size, output=self.levels, mode="nearest")

    def minimum(self) -> Any:
        return self.ndimage.minimum_filter(self.volume, 5, output=self.levels, mode="nearest")

    def gradient(self) -> Any:
        return self.ndimage.gaussian_gradient_magnitude(
            self.volume, 1, output=self.floats, mode="nearest"
        )

    def dilate(self) -> Any:
        return self.ndimage.binary_dilation(self.blobs, self.ball, output=self.mask)

    def components(self, rank: int) -> Any:
        touching = self.ndimage.generate_binary_structure(3, rank)
        self.ndimage.label(self.blobs, touching, output=self.component_labels)
        return self.component_labels

    def fill_holes(self) -> Any:
        return self.ndimage.binary_fill_holes(self.blobs)

    def distance(self) -> Any:
        single = {} if self.arrays is np else {"float64_distances": False}
        return self.ndimage.distance_transform_edt(self.blobs, **single)


CONTESTS = [
    Contest(THRESHOLD, Calls.threshold, 3, floor=3),
    Contest("histogram", Calls.histogram, 15),
    Contest("gaussian sigma=1vox", lambda calls: calls.gaussian(1), 10, floor=6, levels=0.51),
    Contest("gaussian sigma=2vox", lambda calls: calls.gaussian(2), 7, floor=4, levels=0.51),
    Contest("median radius=1vox", lambda calls: calls.median(3), 30, floor=12),
    Contest("median radius=2vox", lambda calls: calls.median(5), 25),
    Contest("minimum radius=2vox", Calls.minimum, 10),
    Contest("gradient sigma=1vox", Calls.gradient, 18, levels=0.6),
    Contest(f"{THRESHOLD};dilate radius=3vox", Calls.dilate, 40),
    Contest(f"{THRESHOLD};split", lambda calls: calls.components(1), 4, numbers_components=True),
    Contest(
        f"{THRESHOLD};split connectivity=26",
        lambda calls: calls.components(3),
        10,
        numbers_components=True,
    ),
    Contest(f"{THRESHOLD};fill-holes", Calls.fill_holes, 8),
    Contest(f"{THRESHOLD};distance", Calls.distance, 3, levels=0.51),
]


FLOAT_CONTESTS = [
    Contest("gaussian sigma=1vox", lambda calls: calls.gaussian(1), 4, floor=4, levels=0.01),
    Contest("gaussian sigma=2vox", lambda calls: calls.gaussian(2), 4, levels=0.01),
    Contest("median radius=1vox", lambda calls: calls.median(3), 8, floor=8),
    Contest("median radius=2vox", lambda calls: calls.median(5), 8),
    Contest("minimum radius=2vox", Calls.minimum, 4),
    Contest("gradient sigma=1vox", Calls.gradient, 2, levels=0.01),
]
"""On `float32`, for which a level is 1."""


def difference(contest: Contest, calls: Calls, result: Path) -> float:
    """Returns the largest difference from CuPy or SciPy, or the voxels in unequal components."""
    arrays = calls.arrays
    expected = contest.call(calls).ravel()
    kind = {2: "<u2", 4: "<f4", 8: "<i8"}[result.stat().st_size // expected.size]
    found = arrays.asarray(np.fromfile(result, kind))
    if not contest.numbers_components:
        return float(abs(found.astype(np.float64) - expected).max())

    def not_determined(numbers: Any, by: Any) -> int:
        table = arrays.zeros(int(by.max()) + 1, numbers.dtype)
        table[by] = numbers
        return int((table[by] != numbers).sum())

    return not_determined(found, expected) + not_determined(expected, found)
