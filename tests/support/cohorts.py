"""Writes small cohorts, and runs batches while watching their standard error."""

import contextlib
import csv
import os
import re
import subprocess
import threading

import numpy as np
import scans

RECIPE = "median radius=1.1mm\nthreshold min=900\nmeasure name=bone\n"


def write_scan(path, seed=0, size=(23, 17, 11)):
    path.parent.mkdir(parents=True, exist_ok=True)
    scan = scans.random_scan(seed=seed, size=size)
    scans.write_nifti(scan, path)
    return scan


def write_endless(path):
    """Writes a scan with voxels so fine that the median of RECIPE takes minutes, so that a test can
    act during the run without a race."""
    values = np.random.default_rng(0).integers(0, 4000, (250, 250, 200), "int16")
    scans.write_nifti(scans.Scan(values, np.diag([0.058, 0.058, 0.058, 1])), path)


def rows(folder):
    with open(folder / "results.csv", newline="", encoding="utf-8") as file:
        table = list(csv.DictReader(file, strict=True))
    assert all(None not in row and None not in row.values() for row in table)
    return table


def contents(folder):
    """Returns every file in a folder, hidden ones included, except the batch's records."""
    files = {str(path.relative_to(folder)): path for path in folder.rglob("*") if path.is_file()}
    return {name: files[name].read_bytes() for name in files if not name.startswith(".batch/")}


def started(done):
    return re.findall(r"^started(?: on rank \d+)?: (.*)$", done.stderr, re.MULTILINE)


class Watched:
    def __init__(self, process):
        self.process = process
        self.said = ""

    def wait_for(self, pattern):
        while not (found := re.search(pattern, self.said, re.MULTILINE)):
            line = self.process.stderr.readline()
            assert line, f"it ended without saying {pattern}:\n{self.said}"
            self.said += line
        return found

    def end(self):
        self.said += self.process.stderr.read()
        return self.process.wait()


@contextlib.contextmanager
def watch(command, folder, env=None):
    """Starts a command, and kills it if it hangs, so that only its own test fails."""
    with subprocess.Popen(
        command,
        cwd=folder,
        env=os.environ | (env or {}),
        stdin=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        watchdog = threading.Timer(600, process.kill)
        watchdog.start()
        try:
            yield Watched(process)
        finally:
            process.terminate()
            process.communicate()
            watchdog.cancel()
