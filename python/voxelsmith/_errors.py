"""The package's exceptions and warnings."""

import inspect
import warnings
from collections.abc import Iterable


class Error(Exception):
    """A failure whose message names the cause. The document is as it was before the call."""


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
        warnings.warn(notice, Notice, stacklevel=level)
