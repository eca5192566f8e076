"""Runs one step on an array, for the functions of the package."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from . import _arrays, _core, _jobs
from ._document import Document
from ._errors import Error, UsageError, warn
from ._image import Image, Labels, as_image, has_geometry
from ._step import with_arguments

Result = Literal["image", "labels", "figures", "grid"]
"""A step that changes the grid returns labels for labels or a mask, and otherwise the image."""


def _labels_of(source: Any, spacing: Iterable[float] | float | None = None) -> _core.Volumes:
    if isinstance(source, Labels):
        return source._alone()
    image = as_image(source, spacing) if _is_placed(source) else None
    array = source if image is None else image
    engine = _arrays.engine_at(_arrays.gpu_of(array))
    labels = _core.labels_of_array(engine, _arrays.lend(array, engine), _arrays.spacing_of(spacing))
    if labels is None:
        raise UsageError("a function takes labels up to 65535; a Document takes larger ones")
    return labels if image is None else image._alone().with_labels_of(labels)


def _is_placed(source: object) -> bool:
    return has_geometry(source) or _jobs.is_path(source)


def _labels_on(image: Image, labels: Any) -> _core.Volumes:
    """Labels with a geometry of their own, brought onto the image's grid by their position."""
    if not (isinstance(labels, Labels) and labels._has_grid_of(image)):
        labels = Document(
            image, labels=labels, engine="cpu" if image.device == "cpu" else "cuda"
        ).labels()
    return _labels_of(labels)


def _is_mask(array: object) -> bool:
    return "bool" in str(getattr(array, "dtype", ""))


def _labels_set_by(step: _core.Step, arguments: Mapping[str, object]) -> str | None:
    """The labels that a step sets inside others, which then serve only to restrict it."""
    if arguments.get("within") is None or "label" not in arguments:
        return None
    first, classes = (
        str(step.argument("label")),
        "classes" in arguments and step.argument("classes"),
    )
    return f"{first}-{int(first) + int(classes) - 1}" if classes and first.isdigit() else first


def _type_for(made: Image | Labels, source: Any, may_be_mask: bool) -> str:
    """A mask is boolean, and 64-bit integers stay so, lest later arithmetic overflow."""
    volumes = made._volumes
    if may_be_mask and (volumes.highest_label <= 1 if made._is_labels else volumes.is_binary):
        return "bool"
    own = made._type_name
    is_wide = getattr(source, "itemsize", 0) == 8 and "int" in str(source.dtype)
    return "int64" if is_wide and "int" in own else own


def apply(
    name: str,
    source: Any,
    labels: Any,
    spacing: Iterable[float] | float | None,
    engine: _arrays.EngineName,
    arguments: Mapping[str, object],
    *,
    is_labels: bool,
    result: Result,
) -> Any:
    """With `is_labels`, the source holds the step's labels unless those are given apart."""
    step = with_arguments(_core.Step(name), arguments)
    if name == "fill-holes" and getattr(source, "ndim", 3) == 2:
        raise UsageError("a hole is enclosed in three dimensions, so a single slice has none")
    if result == "grid":
        moves_labels = labels is None and (isinstance(source, Labels) or _is_mask(source))
        is_labels, result = is_labels or moves_labels, "labels" if moves_labels else "image"
    takes_labels = is_labels and labels is None
    volumes = _labels_of(source, spacing) if takes_labels else as_image(source, spacing)._alone()
    home = volumes.engine.gpu
    chosen = _arrays.engine_named(engine, volumes.engine)
    if chosen.gpu != home:
        volumes = volumes.on(chosen, takes_labels)
    if labels is not None:
        both_are_placed = _is_placed(source) and _is_placed(labels)
        volumes = volumes.with_labels_of(
            _labels_on(Image._of(volumes), labels) if both_are_placed else _labels_of(labels)
        )
        if _is_placed(labels) and not both_are_placed:
            warn(["The labels were matched to the array by index, as its position is unknown."])
    volumes = volumes.after(step)
    if volumes.lack_of_input:
        raise Error(volumes.lack_of_input)
    warn(volumes.notices)
    if result == "figures":
        [figures] = json.loads(volumes.summary)["results"].values()
        return figures
    if own := _labels_set_by(step, arguments):
        volumes = volumes.with_only_labels(own)
    made = Labels._of(volumes) if result == "labels" else Image._of(volumes)
    if _is_placed(source):
        return made
    library = _arrays.library_of(source)
    if library == "numpy" and home is not None:
        return made
    given_labels = source if takes_labels else labels
    if result == "image":
        may_be_mask = _is_mask(source)
    else:
        starts_as_mask = own is not None or given_labels is None or _is_mask(given_labels)
        may_be_mask = starts_as_mask and name != "split"
    array = made._array(library, home, _type_for(made, source, may_be_mask))
    return array[0] if getattr(source, "ndim", 3) == 2 and len(array) == 1 else array
