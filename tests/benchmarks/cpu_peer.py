"""The SimpleITK calls of `scripts/benchmark cpu`, and their comparison with Voxelsmith."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK
from files import require_equal


@dataclass
class Rival:
    calls: Sequence[Callable[[], Any]]
    """Ways to the same result, of which the fastest counts."""
    agrees: Callable[[Path], bool]
    """Given the folder of our results."""


def voxels(image: Any) -> Any:
    return SimpleITK.GetArrayFromImage(image).ravel()


def result(folder: Path, kind: str) -> Any:
    return np.fromfile(folder / "0.raw", kind)


class Peer:
    def __init__(self, series: Path, least: float, folder: Path) -> None:
        SimpleITK.ProcessObject.SetGlobalDefaultNumberOfThreads(len(os.sched_getaffinity(0)))
        self.name = f"SimpleITK {SimpleITK.Version.VersionString()}"
        self.series, self.least, self.folder = series, least, folder
        self.image = self.read()
        self.mask = self.image >= least

    def rivals(self) -> list[Rival]:
        """Returns the SimpleITK counterpart of each timed task, in the order of `TARGETS`."""
        return [
            self.gaussian(),
            self.median(),
            self.dilate(),
            self.distance(),
            self.components(),
            self.job(),
        ]

    def read(self) -> Any:
        files = SimpleITK.ImageSeriesReader.GetGDCMSeriesFileNames(str(self.series))
        return SimpleITK.ReadImage(files, SimpleITK.sitkInt16)

    def array(self) -> Any:
        return SimpleITK.GetArrayFromImage(self.image)

    def gaussian(self) -> Rival:
        floats = SimpleITK.Cast(self.image, SimpleITK.sitkFloat32)
        sigmas = [2 * spacing for spacing in floats.GetSpacing()]
        calls: list[Callable[[], Any]] = [
            lambda: SimpleITK.SmoothingRecursiveGaussian(floats, sigmas),
            lambda: SimpleITK.DiscreteGaussian(floats, [4.0] * 3, useImageSpacing=False),
        ]

        def agrees(folder: Path) -> bool:
            # ITK has no sampled Gaussian: one filter is recursive, the other has Bessel weights.
            ours = result(folder, "<i2")
            tolerance = 0.02 * np.ptp(voxels(floats))
            return all(abs(voxels(call()) - ours).max() <= tolerance for call in calls)

        return Rival(calls, agrees)

    def median(self) -> Rival:
        def call() -> Any:
            return SimpleITK.Median(self.image, [1, 1, 1])

        return Rival([call], lambda folder: np.array_equal(voxels(call()), result(folder, "<i2")))

    def dilate(self) -> Rival:
        def by(radius: int) -> Any:
            return SimpleITK.BinaryDilate(self.mask, [radius] * 3, SimpleITK.sitkBall)

        def agrees(folder: Path) -> bool:
            # ITK's ball extends half a voxel past its radius, so dilation is checked by distances.
            cubic = SimpleITK.GetImageFromArray(SimpleITK.GetArrayFromImage(self.mask))
            exact = voxels(SimpleITK.SignedMaurerDistanceMap(cubic, squaredDistance=True)) <= 9
            ours = result(folder, "<u2")
            between = (voxels(by(2)) <= ours).all() and (ours <= voxels(by(3))).all()
            return bool(between) and np.array_equal(ours, exact)

        return Rival([lambda: by(3)], agrees)

    def distance(self) -> Rival:
        outside = self.mask == 0

        def call() -> Any:
            return SimpleITK.SignedMaurerDistanceMap(
                outside, squaredDistance=False, useImageSpacing=True
            )

        def agrees(folder: Path) -> bool:
            # Our distances are quantised to steps of at most 2/65,535 of the diagonal.
            extent = np.multiply(outside.GetSize(), outside.GetSpacing())
            difference = np.maximum(voxels(call()), 0) - result(folder, "<f4")
            return bool(abs(difference).max() <= np.linalg.norm(extent) / 65535)

        return Rival([call], agrees)

    def components(self) -> Rival:
        def call() -> Any:
            return SimpleITK.ConnectedComponent(self.mask)

        def agrees(folder: Path) -> bool:
            ours, theirs = result(folder, "<u2"), voxels(call())
            pairs = np.unique(theirs.astype(np.int64) << 16 | ours)
            return bool(pairs.size == np.unique(ours).size == np.unique(theirs).size)

        return Rival([call], agrees)

    def job(self) -> Rival:
        def call() -> None:
            smooth = SimpleITK.Median(self.read(), [1, 1, 1])
            components = SimpleITK.ConnectedComponent(smooth >= self.least)
            SimpleITK.WriteImage(smooth, self.folder / "volume.nii.gz")
            largest = SimpleITK.RelabelComponent(components) == 1
            SimpleITK.WriteImage(largest, self.folder / "labels.nii.gz")

        def agrees(folder: Path) -> bool:
            for name in ("volume.nii.gz", "labels.nii.gz"):
                require_equal(folder / name, self.folder / name)
            return True

        return Rival([call], agrees)
