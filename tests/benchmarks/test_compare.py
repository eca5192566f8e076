"""Runs the benchmark on tiny volumes, to check its results but not its timings."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import peers
import workloads
from project import PROGRAMS


def test_every_operation_has_a_row():
    listed = subprocess.run([PROGRAMS / "voxelsmith-cli", "ops", "--json"], capture_output=True)
    names = {operation["name"] for operation in json.loads(listed.stdout)["operations"]}
    rows = workloads.further_steps(PROGRAMS / "voxelsmith-cli")
    rows += [contest.step for contest in peers.CONTESTS]
    assert names <= {workloads.last_step(row).split()[0] for row in rows}


def test_it_agrees_with_scipy_and_fills_in_the_page(tmp_path):
    page = tmp_path / "page.md"
    parts = ("peer", "floats", "steps", "radii")
    page.write_text("".join(f"kept\n<!-- {name} -->\nstale\n<!-- end -->\n" for name in parts))
    command = [sys.executable, Path(__file__).with_name("compare.py"), "--engine", "cpu", "--quick"]
    command += ["--program", PROGRAMS / "benchmarks", "--side", "32", "--write", page]
    subprocess.run([*command, "--without", "16³", "64³", "spiral", "constant"], check=True)
    text = page.read_text()
    assert (
        text.count("kept") == 4
        and "stale" not in text
        and "`fill-holes`" in text
        and "`suv`" in text
    )
    assert page.with_suffix(".svg").read_text().count("<rect") == 1 + 2 * len(peers.CONTESTS)


def test_components_may_have_other_numbers_but_not_other_voxels(tmp_path):
    volume = np.array([[[1800, 0, 1800, 0, 1800]]], np.uint16)
    calls = peers.Calls(peers.find_peer("cpu"), volume)
    contest = next(contest for contest in peers.CONTESTS if contest.numbers_components)
    for labels, alike in ([7, 0, 3, 0, 5], True), ([7, 0, 7, 0, 5], False):
        np.array(labels, "<u2").tofile(tmp_path / "found.raw")
        assert (peers.difference(contest, calls, tmp_path / "found.raw") == 0) == alike
