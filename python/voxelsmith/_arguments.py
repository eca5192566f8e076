"""Turns Python values into the text of a step's arguments, and back.

The generator of the steps' methods loads this file alone, so it imports nothing of the package.
"""

import keyword
import numbers
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, SupportsFloat, SupportsIndex, TypeAlias

Path: TypeAlias = str | os.PathLike[str]
Length: TypeAlias = SupportsFloat | str
"""A number of voxels, or text with a unit such as `"1.5mm"`."""
Lengths: TypeAlias = Length | Sequence[Length]
Intensity: TypeAlias = SupportsFloat | str
"""A real value, or a share of the maximum such as `"40%"`."""
Label: TypeAlias = SupportsIndex | str
LabelList: TypeAlias = Label | Iterable[Label]
Triple: TypeAlias = Iterable[SupportsFloat] | str
Points: TypeAlias = Iterable[Iterable[SupportsFloat]] | str


def python_name(name: str) -> str:
    name = name.replace("-", "_")
    return f"{name}_" if keyword.iskeyword(name) else name


def recipe_name(name: str) -> str:
    return name.removesuffix("_").replace("_", "-")


def _number(value: Any) -> str:
    if isinstance(value, bool | bytes) or not isinstance(value, SupportsFloat):
        raise TypeError("a number")
    return (
        str(value) if isinstance(value, numbers.Integral) else repr(float(value)).removesuffix(".0")
    )


def _length(value: Any) -> str:
    return f"{_number(value)}vox"


def _flag(value: Any) -> str:
    if value not in (True, False):
        raise TypeError("True or False")
    return "yes" if value else "no"


def _choice(value: Any) -> str:
    """Some choices are `yes` and `no`, and some are numbers."""
    return _flag(value) if isinstance(value, bool) else _number(value)


def _only_text(value: Any) -> str:
    raise TypeError("a string")


def _list_of(write: Callable[[Any], str], separator: str = ",") -> Callable[[Any], str]:
    def write_list(value: Any) -> str:
        if not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0:
            return write(value)
        return separator.join(item if isinstance(item, str) else write(item) for item in value)

    return write_list


def _read_number(text: str) -> float | str:
    try:
        return int(text) if text.lstrip("-").isdigit() else float(text)
    except ValueError:
        return text


def _read_triple(text: str) -> tuple[float | str, ...]:
    return tuple(map(_read_number, text.split(",")))


@dataclass(frozen=True)
class Kind:
    """A type of parameter. Each also takes a string, which means what it does in a recipe."""

    annotation: str
    write: Callable[[Any], str]
    read: Callable[[str], object] = str


KINDS = {
    "length": Kind("Length", _length),
    "lengths": Kind("Lengths", _list_of(_length)),
    "intensity": Kind("Intensity", _number, _read_number),
    "number": Kind("SupportsFloat", _number, _read_number),
    "count": Kind("SupportsIndex", _number, _read_number),
    "label": Kind("Label", _number, _read_number),
    "labels": Kind("LabelList", _list_of(_number), _read_number),
    "yes|no": Kind("bool", _flag, "yes".__eq__),
    "choice": Kind("str", _choice),
    "text": Kind("str", _only_text),
    "r,g,b": Kind("Triple", _list_of(_number), _read_triple),
    "point": Kind("Triple", _list_of(_number), _read_triple),
    "x,y,z": Kind("Triple", _list_of(_number), _read_triple),
    "points": Kind(
        "Points",
        _list_of(_list_of(_number), ";"),
        lambda text: list(map(_read_triple, text.split(";"))),
    ),
    "image": Kind("str", _only_text),
    "images": Kind("str | Sequence[str]", _list_of(_only_text)),
    "expression": Kind("str", _only_text),
    "file": Kind("Path", os.fspath),
}
"""By the name that the table of operations gives each type."""
