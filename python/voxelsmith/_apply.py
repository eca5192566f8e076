"""Runs one step on an array, for the functions of the package."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from . import _arrays, _core, _jobs
from ._errors import Error, UsageError, warn
from ._image import Image, Labels, as_image, has_geometry
from ._step import with_arguments

Result = Literal["image", "labels", "figures"]


def _labels_of(source: Any, spacing: Iterable[float] | float | None = None) -> _core.Volumes:
    if isinstance(source, Labels):
        return source._alone()
    image = as_image(source, spacing) if has_geometry(source) or _jobs.is_path(source) else None
    array = source if image is None else image
    engine = _arrays.engine_at(_arrays.gpu_of(array))
    labels = _core.labels_of_array(engine, _arrays.lend(array, engine), _arrays.spacing_of(spacing))
    if labels is None:
        raise UsageError("a function takes labels up to 65535; a Document takes larger ones")
    return labels if image is None else image._alone().with_labels_of(labels)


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
    takes_labels = is_labels and labels is None
    volumes = _labels_of(source, spacing) if takes_labels else as_image(source, spacing)._alone()
    home = volumes.engine.gpu
    chosen = _arrays.engine_named(engine, volumes.engine)
    if chosen.gpu != home:
        volumes = volumes.on(chosen, takes_labels)
    if labels is not None:
        volumes = volumes.with_labels_of(_labels_of(labels))
    volumes = volumes.after(step)
    if volumes.lack_of_input:
        raise Error(volumes.lack_of_input)
    warn(volumes.notices)
    if result == "figures":
        [figures] = json.loads(volumes.summary)["results"].values()
        return figures
    made = Labels._of(volumes) if result == "labels" else Image._of(volumes)
    if has_geometry(source) or _jobs.is_path(source):
        return made
    library = _arrays.library_of(source)
    if library == "numpy" and home is not None:
        return made
    # A mask stays a mask, unless the step numbers its parts.
    is_mask = (
        takes_labels
        and result == "labels"
        and "bool" in str(getattr(source, "dtype", ""))
        and volumes.highest_label <= 1
    )
    array = made._array(library, home, "bool" if is_mask else None)
    return array[0] if getattr(source, "ndim", 3) == 2 and len(array) == 1 else array
