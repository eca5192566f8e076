"""Times the renderer on a CT of a head: beside VTK in software, against fixed times on a GPU."""

from __future__ import annotations

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from scipy import ndimage

ROUNDS = 3
SOFTWARE_SIZE = (512, 512)
SOFTWARE_PRESET = {
    "version": 1,
    "points": [
        {"value": 150, "color": [0.9, 0.82, 0.7], "opacity": 0},
        {"value": 600, "color": [1, 0.98, 0.94], "opacity": 0.8},
    ],
}
TIMES_FASTER_THAN_VTK = 5
LEAST_OVERLAP = 0.95
GPU_TARGETS_MS = {512: 1.5, 1024: 3.0}
GPU_ZOOM, GPU_TURN = 2.3, "35,12"
MOST_FOR_TWO_IMAGES = 2.5
MOST_ERROR_LEFT = 0.5
CINEMATIC_TARGETS = {"cinematic_first_ms": 100, "cinematic_error_after_2s": 0.01}


def call(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def read_scan(programs: Path, path: Path, folder: Path) -> tuple[Any, dict[str, Any]]:
    cli = programs / "voxelsmith-cli"
    info = json.loads(call(cli, "info", path, "--json"))["volumes"][0]
    call(
        cli, "process", path, "--engine", "cpu", "--output-type", "int16", "-o", folder / "scan.raw"
    )
    return np.fromfile(folder / "scan.raw", "<i2").reshape(info["size"][::-1]), info


def write_resampled(voxels: Any, info: dict[str, Any], side: int, path: Path) -> None:
    """Resamples the scan linearly to a cube of voxels with the same field of view, as NRRD."""
    steps = (
        np.array(info["direction"]) * (np.multiply(info["spacing"], info["size"]) / side)[:, None]
    )
    directions = " ".join("({},{},{})".format(*step) for step in steps)
    zoom = [side / length for length in voxels.shape[1:]]
    slices = [ndimage.zoom(one, zoom, np.float32, order=1) for one in voxels]
    with path.open("wb") as file:
        file.write(
            f"NRRD0004\ntype: int16\ndimension: 3\nspace: left-posterior-superior\n"
            f"sizes: {side} {side} {side}\nspace directions: {directions}\n"
            f"endian: little\nencoding: raw\n\n".encode()
        )
        for place in np.linspace(0, len(slices) - 1, side):
            below = min(int(place), len(slices) - 2)
            between = slices[below] + float(place - below) * (slices[below + 1] - slices[below])
            file.write(np.rint(between).astype("<i2").tobytes())


def overlap(first: Path, second: Path) -> float:
    """Returns the Dice coefficient of the pixels that are not dark in two images."""
    a, b = (np.asarray(Image.open(path).convert("L")) > 20 for path in (first, second))
    return float(2 * (a & b).sum() / (a.sum() + b.sum()))


def in_software(programs: Path, scan: Path, folder: Path, pictures: Path) -> bool:
    from vtk_scene import Scan, VtkScene

    preset = folder / "preset.json"
    preset.write_text(json.dumps(SOFTWARE_PRESET))
    peer = VtkScene(Scan(*read_scan(programs, scan, folder)), SOFTWARE_PRESET, SOFTWARE_SIZE)
    size = "{}x{}".format(*SOFTWARE_SIZE)
    ours: list[dict[str, Any]] = []
    theirs: list[float] = []
    for _ in range(ROUNDS):  # the renderers alternate, so that drift affects both alike
        ours.append(
            json.loads(
                call(
                    programs / "render-timer",
                    scan,
                    preset,
                    size,
                    1,
                    "0,0",
                    3,
                    pictures / "ours.png",
                )
            )
        )
        peer.aim(ours[0]["camera_mm"], ours[0]["view_degrees"], (0, 0))
        if not theirs:
            peer.draw()
        start = time.perf_counter()
        peer.draw()
        theirs.append(1000 * (time.perf_counter() - start))
    peer.save(pictures / "vtk.png")

    vtk_ms = statistics.median(theirs)
    print(
        f"Ours on {ours[0]['renderer']}, VTK on {peer.renderer_name()}: {vtk_ms:.0f} ms a frame\n"
    )
    print("| Ours | ms | Times faster than VTK |\n| --- | --- | --- |")
    ratios = {}
    for key in ("shaded_ms", "shadowed_ms", "unskipped_ms", "rebuild_ms"):
        ms = statistics.median(timings[key] for timings in ours)
        ratios[key] = vtk_ms / ms
        print(f"| {key.removesuffix('_ms')} | {ms:.0f} | {ratios[key]:.1f} |")
    score = overlap(pictures / "ours.png", pictures / "vtk.png")
    print(f"\nThe two pictures overlap with a Dice score of {score:.3f}.")
    same_driver = bool(ours[0]["renderer"] == peer.renderer_name())
    return same_driver and score >= LEAST_OVERLAP and ratios["shaded_ms"] >= TIMES_FASTER_THAN_VTK


def on_gpu(programs: Path, scan: Path, folder: Path, pictures: Path) -> bool:
    voxels, info = read_scan(programs, scan, folder)
    columns = {}
    for side in GPU_TARGETS_MS:
        cube = folder / "cube.nrrd"
        write_resampled(voxels, info, side, cube)
        columns[side] = json.loads(
            call(
                programs / "render-timer",
                cube,
                "ct-bone",
                "1920x1080",
                GPU_ZOOM,
                GPU_TURN,
                31,
                pictures / f"{side}.png",
            )
        )
    print(f"| {columns[512]['renderer']} | 512³ | 1024³ |\n| --- | --- | --- |")
    for key in list(columns[512])[3:]:
        cells = (f"{column[key]:.3g}" if key in column else "" for column in columns.values())
        print(f"| {key} | {' | '.join(cells)} |")
    return all(columns[512][key] <= most for key, most in CINEMATIC_TARGETS.items()) and all(
        column["shaded_ms"] < GPU_TARGETS_MS[side]
        and column["fused_ms"] <= MOST_FOR_TWO_IMAGES * column["shaded_ms"]
        and column["filtered_error"] <= MOST_ERROR_LEFT * column["raw_error"]
        for side, column in columns.items()
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark render", description=__doc__)
    parser.add_argument("scan", type=Path)
    parser.add_argument("--programs", type=Path, required=True)
    parser.add_argument("--on", choices=["gpu", "software"], required=True)
    parser.add_argument("--pictures", type=Path, help="a folder in which to keep what was drawn")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pictures = options.pictures or folder
        pictures.mkdir(parents=True, exist_ok=True)
        measure = on_gpu if options.on == "gpu" else in_software
        if not measure(options.programs, options.scan, folder, pictures):
            sys.exit("A target was missed, or the two sides did not draw the same.")


if __name__ == "__main__":
    main()
