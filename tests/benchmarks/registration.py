"""Times registration: the lung pair beside greedy, and a rigid one of a large CT."""

from __future__ import annotations

import argparse
import importlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK

LEAST_SPEED_UP = 3
MOST_SECONDS_ON_A_GPU = {"deformable": 1.0, "rigid": 0.2}


def our_seconds(programs: Path, engine: str, fixed: Path, moving: Path, kind: str) -> float:
    """The median time of the step, with both images in the engine's memory."""
    command: list[str | Path] = [programs / "benchmarks", "--benchmark_format=json"]
    command += [f"--after={moving}", engine, fixed, "-", f"register in=after type={kind}"]
    entries = json.loads(subprocess.check_output(command))["benchmarks"]
    return float(next(e["real_time"] for e in entries if e["aggregate_name"] == "median")) / 1000


def our_transform(cli: Path, engine: str, fixed: Path, moving: Path, kind: str, to: Path) -> Any:
    job = [f"--image=m={moving}", f"--step=register in=m type={kind}", f"--transform=m={to}"]
    subprocess.run([cli, "process", fixed, "--engine", engine, *job], check=True)
    if to.suffix == ".tfm":
        return SimpleITK.ReadTransform(str(to))
    return SimpleITK.DisplacementFieldTransform(
        SimpleITK.ReadImage(to, SimpleITK.sitkVectorFloat64)
    )


def mean_error(transform: Any, points: Any, expected: Any) -> float:
    found = np.array([transform.TransformPoint(point) for point in points.tolist()])
    return float(np.linalg.norm(found - expected, axis=1).mean())


def greedy(pair: Path) -> tuple[float, Any]:
    """Returns greedy's time and transform, affine and then deformable, within the lungs."""
    fixed, moving, lungs = (
        SimpleITK.ReadImage(pair / f"{name}.mha", SimpleITK.sitkFloat32)
        for name in ("baseline", "followup", "baseline_mask")
    )
    mask = SimpleITK.Cast(SimpleITK.BinaryDilate(lungs > 0, (2, 2, 1)), SimpleITK.sitkFloat32)
    program = importlib.import_module("picsl_greedy").Greedy3D()
    common = f"-i f m -gm k -m NCC 2x2x2 -V 0 -threads {len(os.sched_getaffinity(0))}"
    start = time.perf_counter()
    program.execute(
        f"{common} -a -ia-image-centers -n 100x30x0 -o a", f=fixed, m=moving, k=mask, a=None
    )
    program.execute(f"{common} -it a -n 100x50x10 -o w", w=None)
    seconds = time.perf_counter() - start
    program.execute("-V 0 -rf f -r w a -rc both", both=None)
    field = SimpleITK.Cast(program["both"], SimpleITK.sitkVectorFloat64)
    return seconds, SimpleITK.DisplacementFieldTransform(field)


def write_large_pair(cli: Path, folder: Path) -> Any:
    """Writes the phantom at 512x512x140, and again turned by 10 degrees and shifted by 15 mm."""
    subprocess.run([cli, "phantom", "--size", "512x512x140", "-o", folder / "a.nii"], check=True)
    image = SimpleITK.ReadImage(folder / "a.nii")
    centre = image.TransformContinuousIndexToPhysicalPoint([side / 2 for side in image.GetSize()])
    motion = SimpleITK.VersorRigid3DTransform(
        (2 / 3, 1 / 3, 2 / 3), np.radians(10), (10, -10, 5), centre
    )
    moved = SimpleITK.Resample(image, motion.GetInverse(), SimpleITK.sitkLinear, -1000)
    SimpleITK.WriteImage(moved, folder / "b.nii")
    return motion


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, required=True)
    parser.add_argument("--engine", choices=["cpu", "cuda"], required=True)
    parser.add_argument(
        "pair",
        type=Path,
        help="has baseline.mha, followup.mha, baseline_mask.mha and landmarks.csv",
    )
    arguments = parser.parse_args()
    programs, engine, pair = arguments.programs, arguments.engine, arguments.pair
    cli = programs / "voxelsmith-cli"
    landmarks = np.loadtxt(pair / "landmarks.csv", delimiter=",", skiprows=1)
    lungs = (pair / "baseline.mha", pair / "followup.mha")
    seconds, errors = {}, {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        motion = write_large_pair(cli, folder)
        points = motion.GetCenter() + np.random.default_rng(0).uniform(-60, 60, (100, 3))
        moved = np.array([motion.TransformPoint(point) for point in points.tolist()])
        for kind, (fixed, moving), file, truth in [
            ("deformable", lungs, "t.nii", (landmarks[:, :3], landmarks[:, 3:])),
            ("rigid", (folder / "a.nii", folder / "b.nii"), "t.tfm", (points, moved)),
        ]:
            seconds[kind] = our_seconds(programs, engine, fixed, moving, kind)
            errors[kind] = mean_error(
                our_transform(cli, engine, fixed, moving, kind, folder / file), *truth
            )
    print(f"| Task | Seconds | Mean error (mm) |\n{'| --- ' * 3}|")
    print(
        f"| The lung pair, deformable | {seconds['deformable']:.3f} | {errors['deformable']:.2f} |"
    )
    print(f"| 512x512x140, rigid | {seconds['rigid']:.3f} | {errors['rigid']:.3f} |")
    if engine == "cuda":
        is_short = any(seconds[kind] > most for kind, most in MOST_SECONDS_ON_A_GPU.items())
    else:
        slow, transform = greedy(pair)
        error = mean_error(transform, landmarks[:, :3], landmarks[:, 3:])
        speed_up = slow / seconds["deformable"]
        print(
            f"| The lung pair, by greedy | {slow:.3f} | {error:.2f} |\n\nSpeed-up: {speed_up:.1f}"
        )
        is_short = speed_up < LEAST_SPEED_UP or errors["deformable"] > error
    if is_short:
        sys.exit("A target is missed.")


if __name__ == "__main__":
    main()
