"""Times whole calls in alternation, and prints them beside their targets."""

from __future__ import annotations

import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path

ROUNDS = 7
Work = Callable[[], float]
"""Does something once, and returns the seconds that count."""


def timed(work: Callable[[], object], *outputs: Path) -> Work:
    def run() -> float:
        for output in outputs:
            output.unlink(missing_ok=True)
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return run


def medians(*works: Work) -> list[float]:
    """Times the calls in alternation, so that drift affects all alike, after a warm-up round."""
    rounds = [[work() for work in works] for _ in range(1 + ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]


def call(command: Sequence[object]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [str(word) for word in command], check=True, capture_output=True, text=True
    )


class Table:
    def __init__(self) -> None:
        self.missed = False
        self.row("Measure", "Ours", "Compared with", "Ratio", "Target")
        self.row(*["---"] * 5)

    def row(self, *cells: str) -> None:
        print("| " + " | ".join(cells) + " |", flush=True)

    def faster(self, what: str, ours: float, peer: str, theirs: float, target: float) -> None:
        self.missed |= theirs / ours < target
        self.row(
            what,
            f"{ours:.3g} s",
            f"{peer}, {theirs:.3g} s",
            f"{theirs / ours:.1f} times as fast",
            f"{target:g} or more",
        )

    def at_most(
        self, what: str, unit: str, ours: float, peer: str, theirs: float, target: float
    ) -> None:
        self.missed |= ours / theirs > target
        self.row(
            what,
            f"{ours:.3g} {unit}",
            f"{peer}, {theirs:.3g} {unit}",
            f"{ours / theirs:.2f}",
            f"{target:g} or less",
        )
