"""The package's exceptions and warnings."""

import inspect
import re
import warnings
from collections.abc import Iterable

# The core's advice names options of the command line.
_IN_PYTHON = {
    "--volume": "the argument volume=",
    "--spacing": "the argument spacing= of open, Image and Document, or spacing_mm= of a function",
    "--fill-gaps": "the argument fill_gaps=True",
    "--image": "Document.add_image",
    "--step": "the method of Document with the step's name",
    "--raw": "Image(numpy.fromfile(path, dtype).reshape(z, y, x))",
    "--orientation": "the argument direction= of Image",
    "--components": 'Document.table("components")',
    "--labels": "export(labels=)",
    "--save": "export(save=)",
    "--classifier": "export(classifier=)",
    "--mesh-keep": "export(mesh_keep=)",
}


def _glosses_for(message: str) -> list[str]:
    """The message is not rewritten, as it may quote a name that only looks like an option."""
    options = dict.fromkeys(re.findall(r"(?<=\s)--[a-z-]+", message))
    return [f"In Python, {key} is {_IN_PYTHON[key]}." for key in options if key in _IN_PYTHON]


class Error(Exception):
    """A failure whose message names the cause. The document is as it was before the call."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        for gloss in _glosses_for(message):
            self.add_note(gloss)


class UsageError(Error, ValueError):
    """An argument has a wrong value."""


class ArgumentTypeError(UsageError, TypeError):
    """An argument has a wrong type."""


class OutOfMemoryError(Error, MemoryError):
    """The host or the GPU has too little memory."""


class Notice(UserWarning):
    """Something that the user should know about a result."""


def warn(notices: Iterable[str]) -> None:
    """Issues each notice as a warning, at the first caller outside the package."""
    for notice in notices:
        level, frame = 1, inspect.currentframe()
        while frame is not None and frame.f_globals.get("__package__") == __package__:
            level, frame = level + 1, frame.f_back
        warnings.warn("\n".join([notice, *_glosses_for(notice)]), Notice, stacklevel=level)
