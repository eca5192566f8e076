"""The calls of CuPy and cuCIM that are timed beside a step, but not compared with its result.

Their definitions differ from Voxelsmith's in details such as the treatment of the volume's edge.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from peers import Calls

Ways = dict[str, Callable[[], object]]


def by_cupy(calls: Calls) -> Ways:
    """Returns a call for each step that has no `Contest`, by the step's name."""
    arrays, ndimage, volume, blobs = calls.arrays, calls.ndimage, calls.volume, calls.blobs
    levels: dict[str, Any] = {"output": calls.levels, "mode": "nearest"}
    floats: dict[str, Any] = {"output": calls.floats, "mode": "nearest"}
    labels = blobs.astype("uint16")

    def largest() -> object:
        components = calls.components(1)
        return components == arrays.bincount(components.ravel())[1:].argmax() + 1

    def grow() -> object:
        ndimage.label(~blobs, output=calls.component_labels)
        return calls.component_labels == calls.component_labels[0, 0, 0]

    return {
        "mean": lambda: ndimage.uniform_filter(volume, 3, **floats),
        "maximum": lambda: ndimage.maximum_filter(volume, 3, **levels),
        "tophat": lambda: ndimage.white_tophat(volume, 11, **levels),
        "unsharp": lambda: arrays.subtract(2 * volume, calls.gaussian(1), out=calls.floats),
        "laplacian": lambda: ndimage.laplace(volume, **floats),
        "clamp": lambda: arrays.maximum(volume, 1100, out=calls.levels),
        "invert": lambda: arrays.subtract(9999, volume, out=calls.levels),
        "crop": lambda: volume[8:, 8:, 8:].copy(),
        "resample": lambda: ndimage.zoom(volume, (2, 1, 1), order=1, mode="nearest"),
        "rotate": lambda: ndimage.rotate(volume, 30, (1, 2), order=1),
        "calculate": lambda: arrays.subtract(2 * volume, 1, out=calls.floats),
        "suv": lambda: arrays.multiply(volume, arrays.float32(2e-4), out=calls.floats),
        "mask": lambda: arrays.multiply(volume, blobs, out=calls.levels),
        "merge": lambda: arrays.multiply(labels, 2, out=calls.levels),
        "measure": lambda: [figure(volume[blobs]) for figure in (arrays.std, arrays.ptp)],
        "erode": lambda: ndimage.binary_erosion(blobs, output=calls.mask),
        "open": lambda: ndimage.binary_opening(blobs, output=calls.mask),
        "close": lambda: ndimage.binary_closing(blobs, output=calls.mask),
        "smooth": lambda: ndimage.gaussian_filter(blobs, 1, **floats) > 0.5,
        "islands": largest,
        "grow": grow,
        "gaussian sigma=4vox": lambda: calls.gaussian(4),
        "gaussian sigma=8vox": lambda: calls.gaussian(8),
    }


def by_cucim(calls: Calls) -> Ways:
    """Returns a call for each step that cuCIM has, by the step's line or else its name."""
    from cucim.core.operations.morphology import distance_transform_edt
    from cucim.skimage import exposure, filters, measure, morphology, segmentation, transform

    volume, blobs = calls.volume, calls.blobs
    floats = volume.astype("float32")
    twice = (2 * volume.shape[0], *volume.shape[1:])

    def box(side: int) -> object:
        return morphology.footprint_rectangle((side,) * 3, decomposition="separable")

    def gaussian(sigma: float) -> Callable[[], object]:
        return lambda: filters.gaussian(floats, sigma=sigma, out=calls.floats)

    return {
        **{f"gaussian sigma={sigma}vox": gaussian(sigma) for sigma in (1, 2, 4, 8)},
        "histogram": lambda: exposure.histogram(volume),
        "median radius=1vox": lambda: filters.median(volume, (3, 3, 3)),
        "median radius=2vox": lambda: filters.median(volume, (5, 5, 5)),
        "minimum": lambda: morphology.erosion(volume, box(5)),
        "maximum": lambda: morphology.dilation(volume, box(3)),
        "tophat": lambda: morphology.white_tophat(volume, box(11)),
        "dilate": lambda: morphology.isotropic_dilation(blobs, 3),
        "erode": lambda: morphology.erosion(blobs),
        "open": lambda: morphology.opening(blobs),
        "close": lambda: morphology.closing(blobs),
        "split": lambda: measure.label(blobs, connectivity=1),
        "split connectivity=26": lambda: measure.label(blobs, connectivity=3),
        "distance": lambda: distance_transform_edt(blobs),
        "unsharp": lambda: filters.unsharp_mask(floats, preserve_range=True),
        "laplacian": lambda: filters.laplace(floats),
        "vesselness": lambda: filters.frangi(floats, (1, 3**0.5, 3), black_ridges=False),
        "otsu": lambda: volume > filters.threshold_otsu(volume),
        "active-contour": lambda: segmentation.morphological_chan_vese(floats, 50, blobs),
        "islands": lambda: morphology.remove_small_objects(blobs),
        "resample": lambda: transform.resize(floats, twice, order=1, anti_aliasing=False),
    }


def call_for(line: str, ways: Ways) -> Callable[[], object] | None:
    return ways.get(line, ways.get(line.split()[0]))
