"""Reads the tables that the pipeline writes, so that they equal the command line's."""

import csv
import pathlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

Table = dict[str, NDArray[Any]]

_TEXTS = {"name", "unit"}
_WHOLE = {"label", "voxels", "count"}


def _as_typed(cell: str) -> str:
    """Drops the apostrophe that stops a spreadsheet from taking text for a formula."""
    is_escaped = cell.startswith("'") and cell[1:].lstrip().startswith(tuple("=+-@"))
    return cell[1:] if is_escaped else cell


def _column_of(name: str, cells: list[str]) -> NDArray[Any]:
    if name in _TEXTS:
        return np.array([_as_typed(cell) for cell in cells], str)
    if name in _WHOLE:
        return np.array(cells, np.int64)
    return np.array([cell or "nan" for cell in cells], float)


def read_table(path: pathlib.Path) -> Table:
    with path.open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    return {name: _column_of(name, [row[i] for row in rows]) for i, name in enumerate(header)}
