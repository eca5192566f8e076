"""Writes the tables and the chart of docs/performance.md."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from peers import CONTESTS
from workloads import BY_RADIUS, FRAMES, at_radius, last_step


@dataclass
class Timings:
    """The milliseconds that each step took on one input."""

    name: str
    voxels: int
    engine: str
    ours: dict[str, float]
    theirs: dict[str, float] = field(default_factory=dict)
    libraries: dict[str, str] = field(default_factory=dict)
    """The library whose time `theirs` holds."""
    first_peer: dict[str, float] = field(default_factory=dict)
    """The time of CuPy or SciPy alone."""
    copy: float = math.nan
    further_steps: Sequence[str] = ()
    floats: Timings | None = None
    """The times of `FLOAT_CONTESTS` on the same input as `float32`."""

    def record(self, step: str, library: str, milliseconds: float) -> None:
        """Keeps a peer's time if it is the fastest so far."""
        self.first_peer.setdefault(step, milliseconds)
        if milliseconds < self.theirs.get(step, math.inf):
            self.theirs[step], self.libraries[step] = milliseconds, library

    def peer_cell(self, step: str) -> str:
        return f"{format_number(self.theirs[step])} ({self.libraries[step]})"

    def speed_up(self, step: str) -> float:
        return self.theirs[step] / self.ours[step]

    def mean_speed_up(self) -> float:
        return statistics.geometric_mean(self.speed_up(contest.step) for contest in CONTESTS)

    def cost_beside(self, other: Timings, step: str) -> float:
        """Returns a step's time per voxel on this input, relative to its time on `other`."""
        return self.ours[step] / self.voxels / (other.ours[step] / other.voxels)


def format_number(value: float) -> str:
    return f"{value:.3g}" if value < 1000 else f"{value:,.0f}"


def ratio(value: float) -> str:
    if value < 0.1:
        return f"{value:.2f}"
    return f"{value:.1f}" if value < 100 else f"{value:,.0f}"


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [heading, ["---"] * len(heading), *rows])


def volume_name(run: Timings) -> str:
    """Returns the name of a test volume in a table heading."""
    return "odd-sized volume" if run.name == "odd" else f"{run.name} volume"


def beside_the_peer(runs: list[Timings], peer: str) -> str:
    main, *others = [run for run in runs if run.theirs]
    rows = [
        [
            f"`{last_step(contest.step)}`",
            format_number(main.ours[contest.step]),
            main.peer_cell(contest.step),
            f"{contest.target:g}",
            *(ratio(run.speed_up(contest.step)) for run in [main, *others]),
        ]
        for contest in CONTESTS
    ]
    means = [f"**{ratio(run.mean_speed_up())}**" for run in [main, *others]]
    heading = ["Step", "Voxelsmith time (ms)", "Peer's time (ms)", "Target speed-up"]
    frames = [
        f"- With `{steps.removeprefix('frame:').replace(';', '; ')}`, the new frame takes "
        f"{format_number(main.ours[steps])} ms, and the target is {target:g} ms."
        for steps, target in FRAMES.items()
        if steps in main.ours
    ]
    frames_introduction = (
        "The next times run from a move of the first step's slider until the new 3D frame is drawn."
    )
    return "\n\n".join(
        [
            f'The times below are for a volume of {main.name} voxels on the engine "{main.engine}".'
            f" A plain copy of that volume takes {main.copy:.3g} ms. The peer is {peer}.",
            table(
                [*heading, *(f"Speed-up on the {volume_name(run)}" for run in [main, *others])],
                [*rows, ["**Geometric mean**", "", "", "10", *means]],
            ),
            *([frames_introduction, "\n".join(frames)] * bool(frames)),
        ]
    )


def on_floats(floats: Timings) -> str:
    return table(
        ["Step on `float32`", "Voxelsmith time (ms)", "Peer's time (ms)", "Speed-up"],
        (
            [
                f"`{step}`",
                format_number(floats.ours[step]),
                floats.peer_cell(step),
                ratio(floats.speed_up(step)),
            ]
            for step in floats.theirs
        ),
    )


def every_step(runs: list[Timings]) -> str:
    main, *others = runs

    def row(step: str) -> list[str]:
        line = last_step(step)
        return [
            f"`{line.split()[0] if step in main.further_steps and 'sigma' not in line else line}`",
            format_number(main.ours[step]),
            ratio(main.ours[step] / main.copy),
            main.peer_cell(step) if step in main.theirs else "",
            ratio(main.speed_up(step)) if step in main.theirs else "",
            *(ratio(run.cost_beside(main, step)) if step in run.ours else "" for run in others),
        ]

    steps = [*(contest.step for contest in CONTESTS), *main.further_steps]
    heading = ["Step", "Time (ms)", "Time relative to a plain copy", "Peer's time (ms)", "Speed-up"]
    heading += [f"Relative time per voxel, {volume_name(run)}" for run in others]
    return table(heading, (row(step) for step in steps if step in main.ours))


def by_radius(main: Timings) -> str:
    radii = sorted({radius for radii in BY_RADIUS.values() for radius in radii})

    def cell(step: str) -> str:
        return format_number(main.ours[step]) if step in main.ours else ""

    return table(
        ["Step and parameter", *(f"Time at {radius}vox (ms)" for radius in radii)],
        (
            [f"`{last_step(start)}`", *(cell(at_radius(start, radius)) for radius in radii)]
            for start in BY_RADIUS
        ),
    )


def chart(main: Timings) -> str:
    """Returns an SVG with a bar for each speed-up, and a tick at its target."""
    left, width, top, pitch = 190, 460, 40, 24
    most = max(max(main.speed_up(contest.step), contest.target) for contest in CONTESTS)
    height = top + pitch * len(CONTESTS) + 10
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + width + 60}" height="{height}"'
        ' font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{left}" y="22" font-weight="bold">Speed-ups over the faster peer at'
        f" {main.name}. Ticks mark targets.</text>",
    ]
    for number, contest in enumerate(CONTESTS):
        y = top + number * pitch
        bar, tick = (
            width * value / most for value in (main.speed_up(contest.step), contest.target)
        )
        parts += [
            f'<text x="{left - 8}" y="{y + 13}" text-anchor="end">{last_step(contest.step)}</text>',
            f'<rect x="{left}" y="{y}" width="{bar:.0f}" height="17" fill="#3b82c4"/>',
            f'<rect x="{left + tick:.0f}" y="{y - 2}" width="2" height="21"/>',
            f'<text x="{left + max(bar, tick) + 8:.0f}" y="{y + 13}">'
            f"{ratio(main.speed_up(contest.step))}</text>",
        ]
    return "\n".join([*parts, "</svg>\n"])


def sections(runs: list[Timings], peer: str) -> dict[str, str]:
    return {
        "peer": beside_the_peer(runs, peer),
        "floats": on_floats(runs[0].floats) if runs[0].floats else "",
        "steps": every_step(runs),
        "radii": by_radius(runs[0]),
    }


def write(page: Path, runs: list[Timings], peer: str) -> None:
    """Replaces the page's text between `<!-- NAME -->` and `<!-- end -->`, and the chart."""
    text = page.read_text()
    for name, contents in sections(runs, peer).items():
        before, mark, rest = text.partition(f"<!-- {name} -->\n")
        text = before + mark + contents + "\n\n" + rest[rest.index("<!-- end -->") :]
    page.write_text(text)
    page.with_suffix(".svg").write_text(chart(runs[0]))
