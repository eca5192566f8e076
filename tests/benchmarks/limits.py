"""Measures the time and memory of rejecting each oversized input: limits.py VOXELSMITH_CLI"""

import importlib
import os
import sys
import tempfile
from pathlib import Path

from measured import run_measured

MOST_SECONDS = 1
MOST_RESIDENT = 200e6


def main(program: Path) -> int:
    sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
    met = True
    print("| Input | Seconds | Peak resident, MB |\n| --- | --- | --- |")
    for make in importlib.import_module("oversized").MAKERS:
        with tempfile.TemporaryDirectory() as folder:
            arguments, words = make(Path(folder))
            os.chdir(folder)
            run = run_measured([str(program), "process", *arguments, "-o", "out.nii"])
        print(f"| {make.__name__} | {run.seconds:.2f} | {run.peak_bytes / 1e6:.0f} |", flush=True)
        met &= words in run.said and run.seconds < MOST_SECONDS and run.peak_bytes < MOST_RESIDENT
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
