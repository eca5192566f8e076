"""Words Python's options as the keys of a job file, so that they mean what they do there."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

from ._arguments import Path
from ._arrays import spacing_of
from ._errors import ArgumentTypeError


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def path_of(value: Any) -> str:
    """An absolute path, which outlasts a change of the working folder. It keeps a final slash."""
    if not is_path(value) or not os.fspath(value):
        raise ArgumentTypeError(f"expected a path, not {value!r:.60}")
    path = os.path.expanduser(os.fspath(value))
    if "\0" in os.fsdecode(path):
        raise ArgumentTypeError("a path cannot hold a null character")
    return os.path.join(os.getcwd(), os.fsdecode(path))


def stored_path(value: Any) -> list[int]:
    """A job file takes any path as a list of its bytes."""
    return list(os.fsencode(path_of(value)))


def _text_of(job: Mapping[str, object]) -> str:
    try:
        return json.dumps({key: value for key, value in job.items() if value is not None})
    except TypeError as error:
        raise ArgumentTypeError(f"an option has a wrong type: {error}") from error


def input_job(
    path: Path,
    volume: int | str | None = None,
    spacing: Iterable[float] | float | None = None,
    fill_gaps: bool = False,
) -> str:
    return _text_of(
        {
            "input": stored_path(path),
            "volume": volume,
            "spacing": spacing_of(spacing),
            "fillGaps": fill_gaps,
        }
    )


def output_job(paths: Mapping[str, Path | Mapping[str, Path] | None], **options: object) -> str:
    files = {
        key: {name: stored_path(own) for name, own in path.items()}
        if isinstance(path, Mapping)
        else stored_path(path)
        for key, path in paths.items()
        if path is not None
    }
    return _text_of({"input": "-", **files, **options})
