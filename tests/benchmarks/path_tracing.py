"""Compares the time in which the path tracer and Mitsuba 3's volpath reach the same error."""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path

from scattering import Cloud, relative_error

PIXELS = 48
REFERENCE_SAMPLES = 2048
WANTED_ERROR = 0.05


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark paths", description=__doc__)
    parser.add_argument("--programs", type=Path, required=True)
    cli = parser.parse_args().programs.resolve() / "voxelsmith-cli"
    print(f"| Renderer | Samples a pixel | Error | Seconds to an error of {WANTED_ERROR:.0%} |")
    print("| --- | --- | --- | --- |")
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        reference, _ = Cloud(cli, Path(folder), PIXELS, "llvm_ad_rgb").by_mitsuba(
            REFERENCE_SAMPLES, 1
        )
        for name, setting in [
            ("Mitsuba", "scalar_rgb"),
            ("Mitsuba", "llvm_ad_rgb"),
            ("Voxelsmith", "off"),
            ("Voxelsmith", "on"),
        ]:
            scene = Cloud(cli, Path(folder), PIXELS, setting if name == "Mitsuba" else "scalar_rgb")
            samples, error = 1, 1.0
            while error > WANTED_ERROR and samples < REFERENCE_SAMPLES:
                samples *= 2
                picture, taken = (
                    scene.by_mitsuba(samples)
                    if name == "Mitsuba"
                    else scene.by_voxelsmith(samples, setting)
                )
                error = relative_error(picture, reference)
            # Monte Carlo error falls with the square root of the time.
            seconds[name, setting] = taken * (error / WANTED_ERROR) ** 2
            title = f"{name}, {setting if name == 'Mitsuba' else 'denoiser ' + setting}"
            print(f"| {title} | {samples} | {error:.1%} | {seconds[name, setting]:.2f} |")
    theirs = min(seconds["Mitsuba", variant] for variant in ("scalar_rgb", "llvm_ad_rgb"))
    ratio = theirs / seconds["Voxelsmith", "off"]
    print(f"\nWithout its denoiser, Voxelsmith is {ratio:.1f} times as fast as the faster Mitsuba.")
    if ratio < 1:
        sys.exit("Mitsuba was faster.")


if __name__ == "__main__":
    main()
