"""Filters, segments, registers and measures volumes, on an NVIDIA GPU or on the CPU.

    doc = vs.Document("ct_folder").gaussian(sigma="1mm").threshold(min=300)
    doc.table()                  # a dict of columns
    vs.median(array, radius=1)   # NumPy, CuPy or PyTorch in, and the same out

Arrays are indexed [k, j, i]. Points, spacings and other triples are in the order i, j, k.
"""

from collections.abc import Iterable
from pathlib import Path as _Path
from typing import Any, Literal, overload

from . import _arguments, _core, _functions, _image, _jobs
from ._document import Document as Document
from ._errors import ArgumentTypeError as ArgumentTypeError
from ._errors import Error as Error
from ._errors import Notice as Notice
from ._errors import OutOfMemoryError as OutOfMemoryError
from ._errors import UsageError as UsageError
from ._functions import *  # noqa: F403
from ._image import Image as Image
from ._image import Labels as Labels
from ._progress import set_progress as set_progress
from ._step import Step as Step
from ._step import Steps as Steps

__version__: str = _core.version

_core.load_dicom_dictionary(_Path(__file__).with_name("dicom.dic"))


@overload
def open(
    source: _arguments.Path,
    *,
    volume: int | Literal["largest"] | None = None,
    spacing: Iterable[float] | float | None = None,
    fill_gaps: bool = False,
) -> Image: ...
@overload
def open(source: Any, **arguments: Any) -> Any: ...
def open(source: Any, **arguments: Any) -> Any:
    """Reads a file or a folder as an `Image`. `volume` chooses among its volumes, from 1.

    Given an array or an image, it is the morphological step `open`.
    """
    if not _jobs.is_path(source):
        return _functions.open(source, **arguments)
    if unknown := arguments.keys() - {"volume", "spacing", "fill_gaps"}:
        raise ArgumentTypeError(
            f"open reads a path, and takes no {min(unknown)} for that. For the morphological "
            "opening of a file's labels, use open(open(path), ...)."
        )
    return _image.read(source, **arguments)


def free_memory() -> None:
    """Returns the GPU memory that is kept for later calls, so that other libraries can use it."""
    _core.trim_gpu_engines()
