"""Shows the progress of long work."""

import sys
import time
from collections.abc import Callable
from typing import Literal

from ._errors import ArgumentTypeError

Listener = Callable[[str, float], object]

_SECONDS_BEFORE_SHOWING = 1
_listener: Listener | Literal["auto"] | None = "auto"


def set_progress(listener: Listener | Literal["auto"] | None) -> None:
    """Sets how long work reports its progress.

    `"auto"` writes one line to a terminal or a notebook, and `None` nothing. A function is called
    about 20 times a second with the work's title and the fraction of its present stage. If it
    raises an exception, the work stops as it does at Ctrl-C.
    """
    global _listener
    if listener not in (None, "auto") and not callable(listener):
        raise ArgumentTypeError(
            f"the listener must be a function, 'auto' or None, not {listener!r}"
        )
    _listener = listener


class Report:
    """The progress of one call."""

    def __init__(self, title: str) -> None:
        self._title, self._start, self._line = title, time.monotonic(), ""

    def update(self, fraction: float) -> None:
        if callable(_listener):
            _listener(self._title, fraction)
        elif (
            _listener and time.monotonic() - self._start > _SECONDS_BEFORE_SHOWING and _is_watched()
        ):
            self._write(f"{self._title}: {fraction:4.0%}")

    def close(self) -> None:
        if self._line:
            self._write(" " * len(self._line) + "\r")

    def _write(self, line: str) -> None:
        if line != self._line:
            print("\r" + line, end="", file=sys.stderr, flush=True)
        self._line = line


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
