"""Measures a command's duration and peak memory."""

import subprocess
import sys
import tempfile
from dataclasses import dataclass

# A child inherits its parent's peak memory, so the command is started by this small launcher.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, use = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[2], sys.argv[2:]), 0)
open(sys.argv[1], "w").write(f"{time.perf_counter() - start} {use.ru_maxrss}")
sys.exit(status != 0)
"""


@dataclass
class Run:
    succeeded: bool
    said: str
    seconds: float
    peak_bytes: int


def run_measured(command: list[str]) -> Run:
    with tempfile.NamedTemporaryFile("r") as report:
        launch = [sys.executable, "-c", LAUNCHER, report.name, *command]
        done = subprocess.run(launch, stderr=subprocess.PIPE, text=True)
        seconds, kilobytes = report.read().split()
    return Run(done.returncode == 0, done.stderr, float(seconds), 1024 * int(kilobytes))
