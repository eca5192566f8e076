"""Times Voxelsmith beside CuPy and cuCIM, or SciPy, in one run, and checks that they agree."""

from __future__ import annotations

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import report
import rivals
import workloads
from peers import CONTESTS, FLOAT_CONTESTS, Calls, Contest, Peer, difference, find_peer
from report import Timings

LEAST_MEAN = 10
MOST_FOR_A_VOXEL = 1.5
"""On the real CT and the odd size, beside the cube."""


class Bench:
    def __init__(self, arguments: argparse.Namespace, peer: Peer, folder: Path) -> None:
        self.arguments, self.peer, self.folder = arguments, peer, folder
        self.faults: list[str] = []
        self.cli: Path = arguments.program.with_name("voxelsmith-cli")
        self.further_steps = workloads.further_steps(self.cli)

    def time_ours(
        self, scan: Path, steps: list[str], results: Path | None = None
    ) -> tuple[dict[str, float], dict[str, Any]]:
        """Returns the median milliseconds of each step, and the rest of the timer's report."""
        command = [self.arguments.program, "--benchmark_format=json", self.arguments.engine]
        output = subprocess.run(
            [*command, scan, results or "-", *steps], check=True, stdout=subprocess.PIPE
        )
        parsed = json.loads(output.stdout)
        return {
            entry["name"].split("/")[0]: entry["real_time"]
            for entry in parsed["benchmarks"]
            if entry["aggregate_name"] == "median"
        }, parsed["context"]

    def other_steps(self, source: workloads.Input, is_main: bool) -> list[str]:
        # A checkerboard has more connected components than `split` has labels.
        steps = [c.step for c in CONTESTS if not source.has_peer and not c.numbers_components]
        if self.arguments.quick:
            return steps
        steps += [step for step in self.further_steps if step != workloads.ON_PET]
        for start, radii in workloads.BY_RADIUS.items() if is_main else ():
            steps += [workloads.at_radius(start, radius) for radius in radii]
        return steps

    def contest(
        self,
        timings: Timings,
        scan: Path,
        volume: Any,
        contests: list[Contest],
        draws: bool = False,
    ) -> None:
        frames = list(workloads.FRAMES) if draws and self.arguments.engine == "cuda" else []
        steps = [contest.step for contest in contests]
        ours, context = self.time_ours(scan, steps + frames, self.folder)
        timings.ours.update(ours)
        timings.engine = context["engine"]
        if frames and self.arguments.frame:
            shutil.copy(self.folder / f"{len(ours) - 1}.png", self.arguments.frame)
        calls = Calls(self.peer, volume)
        timings.copy = self.peer.milliseconds(calls.copy)
        for number, contest in enumerate(contests):
            result = self.folder / f"{number}.raw"
            error = difference(contest, calls, result)
            result.unlink()
            if not error <= contest.levels * float(context.get(f"level of {contest.step}", 0)):
                self.faults.append(f"{contest.step} on {timings.name}: differs by {error:g}")
            time = self.peer.milliseconds(partial(contest.call, calls))
            timings.record(contest.step, self.peer.library, time)

    def time_rivals(self, timings: Timings, volume: Any, steps: list[str]) -> None:
        """Records for each step the fastest library that has it."""
        calls = Calls(self.peer, volume)
        libraries = {self.peer.library: rivals.by_cupy(calls)}
        if self.arguments.engine == "cuda":
            libraries["cuCIM"] = rivals.by_cucim(calls)
        for step in steps:
            for library, ways in libraries.items():
                if call := rivals.call_for(workloads.last_step(step), ways):
                    timings.record(step, library, self.peer.milliseconds(call))
        self.peer.free_memory()

    def run(self, source: workloads.Input, is_main: bool) -> Timings:
        print(f"timing on {source.name}", file=sys.stderr, flush=True)
        volume = source.make()
        self.peer.free_memory()
        scan = self.folder / f"input_{'x'.join(map(str, volume.shape[::-1]))}_uint16.raw"
        volume.tofile(scan)
        timings = Timings(source.name, volume.size, "", {}, further_steps=self.further_steps)
        if steps := self.other_steps(source, is_main):
            timings.ours.update(self.time_ours(scan, steps)[0])
        if is_main:
            pet = self.folder / "pet"
            workloads.write_pet(volume, pet)
            timings.ours.update(self.time_ours(pet, [workloads.ON_PET])[0])
            shutil.rmtree(pet)
        if source.has_peer:
            self.contest(timings, scan, volume, CONTESTS, is_main)
            others = self.further_steps if is_main and not self.arguments.quick else []
            self.time_rivals(timings, volume, [*timings.theirs, *others])
        scan.unlink()
        if is_main:
            floats = volume.astype("float32") * 0.99999
            scan = scan.with_name(scan.name.replace("uint16", "float32"))
            floats.tofile(scan)
            timings.floats = Timings("float32", volume.size, "", {})
            self.contest(timings.floats, scan, floats, FLOAT_CONTESTS)
            self.time_rivals(timings.floats, floats, list(timings.floats.theirs))
            scan.unlink()
        return timings


def missed_targets(runs: list[Timings]) -> Iterator[str]:
    main = runs[0]
    if main.mean_speed_up() < LEAST_MEAN:
        yield f"the geometric mean is under {LEAST_MEAN}"
    for contest in CONTESTS:
        if main.speed_up(contest.step) < contest.floor:
            yield f"{contest.step}: less than {contest.floor:g} times as fast"
        for run in runs:
            if run.name in ("CT", "odd") and run.cost_beside(main, contest.step) > MOST_FOR_A_VOXEL:
                yield f"{contest.step} on {run.name}: a voxel costs over {MOST_FOR_A_VOXEL} times"
    for contest in FLOAT_CONTESTS:
        floats, step = main.floats, contest.step
        if floats and floats.first_peer[step] < contest.floor * floats.ours[step]:
            yield f"{step} on float32: less than {contest.floor:g} times as fast as CuPy"
    for steps, target in workloads.FRAMES.items():
        if main.ours[steps] >= target:
            yield f"{steps}: the target is {target:g} ms"


def compare(arguments: argparse.Namespace, folder: Path) -> list[str]:
    """Prints the timing tables, and returns the speed targets that were missed."""
    peer = find_peer(arguments.engine)
    on_gpu = arguments.engine == "cuda"
    side = arguments.side or (512 if on_gpu else 64)
    bench = Bench(arguments, peer, folder)
    ct = partial(workloads.real_ct, peer, bench.cli, arguments.ct, folder) if arguments.ct else None
    main, *others = workloads.make_inputs(peer, side, ct)
    runs = []
    for source in [main, *(other for other in others if other.name not in arguments.without)]:
        runs.append(bench.run(source, source is main))
        if arguments.write:  # after each input, so that an interrupted run leaves its results
            report.write(arguments.write, runs, peer.name)
    print("\n\n".join(report.sections(runs, peer.name).values()))
    return [*bench.faults, *(missed_targets(runs) if on_gpu and side == 512 else ())]


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/benchmark gpu", description=__doc__)
    parser.add_argument("--program", type=Path, required=True, help="the built `benchmarks`")
    parser.add_argument("--engine", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--side", type=int, help="of the volume (default 512, or 64 on the CPU)")
    parser.add_argument("--ct", type=Path, help="a real CT, as one more input")
    parser.add_argument("--without", nargs="+", default=[], help="inputs to leave out, by name")
    parser.add_argument("--quick", action="store_true", help="only the common steps")
    parser.add_argument("--frame", type=Path, help="where to save the last timed frame, as a PNG")
    parser.add_argument("--write", type=Path, help="a page to update, such as docs/performance.md")
    with tempfile.TemporaryDirectory() as folder:
        faults = compare(parser.parse_args(), Path(folder))
    for fault in faults:
        print(f"FAILED: {fault}", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
