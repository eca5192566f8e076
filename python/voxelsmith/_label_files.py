"""Writes labels for the importer of files, with their numbers exact."""

import pathlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _arrays
from ._errors import UsageError
from ._image import Labels, Volume


def _numbers_of(source: Any) -> NDArray[Any]:
    """The source's own numbers on the host, in the order [k, j, i]."""
    if hasattr(source, "GetDirection"):
        source = _arrays.require("SimpleITK").GetArrayFromImage(source)
    elif hasattr(source, "dataobj"):
        source = np.asarray(source.dataobj).T
    elif _arrays.library_of(source) == "torch":
        source = source.detach().cpu().double()
    elif _arrays.library_of(source) == "cupy":
        source = source.get()
    numbers = np.asarray(source)
    return numbers.astype(np.uint8) if numbers.dtype == bool else numbers


def write_labels(source: Any, grid: Volume, folder: pathlib.Path) -> pathlib.Path:
    """Writes an array or an image of labels, with the geometry of `grid`."""
    if isinstance(source, Labels):
        source.save(folder / "Label.seg.nrrd")
        return folder / "Label.seg.nrrd"
    numbers = _numbers_of(source)
    if not np.all((numbers >= 0) & (numbers < 2**32) & (numbers % 1 == 0)):
        raise UsageError("labels must be whole numbers from 0 to 4294967295")
    # An `Image` would round large numbers to float32, so it serves only for the header.
    header = grid._image_of(np.broadcast_to(np.uint8(0), grid.shape))
    header.save(folder / "Label.nhdr", dtype=np.uint32)
    numbers.astype("<u4").tofile(folder / "Label.raw")
    return folder / "Label.nhdr"
