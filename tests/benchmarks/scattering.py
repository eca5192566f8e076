"""A scattering cloud under a coloured sky, as Voxelsmith and as Mitsuba 3 draw it."""

from __future__ import annotations

import json
import subprocess
import time
from pathlib import Path
from typing import Any

import numpy as np

SIDE = 40
"""The volume's edge, in voxels of 1 mm."""
MOST_EXTINCTION = 0.5
"""Per millimetre, at the value 1000."""
SRGB_ALBEDO = (0.97, 0.9, 0.7)


def read_pfm(path: Path) -> Any:
    """Returns a Portable Float Map as [row from the top, column, channel]."""
    _, size, _, values = path.read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    return np.frombuffer(values, "<f4").reshape(height, width, 3)[::-1].astype(float)


def relative_error(found: Any, expected: Any) -> float:
    """The root mean square of the difference, over that of `expected`."""
    return float(np.sqrt(np.mean((found - expected) ** 2) / np.mean(expected**2)))


def cloud() -> Any:
    """Two unequal blobs, as [k, j, i], with values up to 1000."""
    k, j, i = np.indices((SIDE,) * 3)
    first = 1.3 - np.sqrt((i - 16) ** 2 + (j - 21) ** 2 + (k - 17) ** 2) / 11
    second = 1.1 - np.sqrt((i - 28) ** 2 + (j - 14) ** 2 + (k - 27) ** 2) / 8
    return np.rint(1000 * np.clip(np.maximum(first, second), 0, 1)).astype("<i2")


def sky(right: Any, up: Any, to_viewer: Any) -> Any:
    """A warm light at the viewer's upper left and a blue one at the right, but none behind."""
    warm = np.clip(-0.7 * right + 0.6 * up + 0.39 * to_viewer, 0, 1) ** 6
    blue = np.clip(right, 0, 1) ** 2 * np.clip(to_viewer + 0.7, 0, 1)
    return warm[..., None] * (9.0, 7.0, 5.0) + blue[..., None] * (0.2, 0.5, 1.2)


def panorama(rows: int, first_azimuth: float) -> Any:
    """The sky as an equirectangular map of mean luminance 1.

    Its columns start at `first_azimuth` from straight behind the volume, and go to the right.
    """
    polar, azimuth = np.meshgrid(
        (np.arange(rows) + 0.5) * np.pi / rows,
        (np.arange(2 * rows) + 0.5) * np.pi / rows + first_azimuth,
        indexing="ij",
    )
    ring = np.sin(polar)
    light = sky(ring * np.sin(azimuth), np.cos(polar), -ring * np.cos(azimuth))
    return (light / np.average(light @ (0.2126, 0.7152, 0.0722), weights=ring)).astype("float32")


class Cloud:
    def __init__(self, cli: Path, folder: Path, pixels: int, variant: str = "scalar_rgb") -> None:
        import mitsuba

        mitsuba.set_variant(variant)
        self.mitsuba, self.cli, self.folder, self.pixels = mitsuba, cli, folder, pixels
        cloud().tofile(folder / "cloud.raw")
        mitsuba.Bitmap(panorama(128, np.pi)).write(str(folder / "sky.exr"))
        # In so thin a layer, the extinction is proportional to the opacity.
        layer = 1e-4
        points = [
            {
                "value": 1000 * share,
                "color": SRGB_ALBEDO,
                "opacity": share * MOST_EXTINCTION * layer,
            }
            for share in (0, 1)
        ]
        preset = {"version": 1, "layer_mm": layer, "points": points}
        (folder / "cloud.json").write_text(json.dumps(preset))
        self.scene = self.load_scene()

    def load_scene(self) -> Any:
        """Mitsuba's x is to the viewer's right, y up and z towards the viewer."""
        mi = self.mitsuba
        transform = mi.ScalarTransform4f
        extinction = cloud().transpose(1, 0, 2)[::-1] * (MOST_EXTINCTION / 1000)
        albedo = ((np.array(SRGB_ALBEDO) + 0.055) / 1.055) ** 2.4
        medium = {
            "type": "heterogeneous",
            "albedo": {"type": "rgb", "value": albedo.tolist()},
            "sigma_t": {
                "type": "gridvolume",
                "grid": mi.VolumeGrid(np.ascontiguousarray(extinction[..., None], "float32")),
                "to_world": transform().scale(SIDE).translate(-0.5),
            },
        }
        film = {"type": "hdrfilm", "width": self.pixels, "height": self.pixels}
        eye = transform().look_at([0, 0, 2 * SIDE], [0, 0, 0], [0, 1, 0])
        return mi.load_dict(
            {
                "type": "scene",
                "integrator": {"type": "volpath", "max_depth": -1},
                "sensor": {
                    "type": "orthographic",
                    "to_world": eye.scale([SIDE / 2, SIDE / 2, 1]),
                    "film": film | {"rfilter": {"type": "box"}},
                },
                "sky": {"type": "envmap", "bitmap": mi.Bitmap(panorama(128, 0))},
                "box": {
                    "type": "cube",
                    "to_world": transform().scale(SIDE / 2),
                    "bsdf": {"type": "null"},
                    "interior": medium,
                },
            }
        )

    def by_mitsuba(self, samples: int, seed: int = 0) -> tuple[Any, float]:
        """Returns the linear picture, and the seconds that it took."""
        start = time.perf_counter()
        picture = np.array(
            self.mitsuba.render(self.scene, spp=samples, seed=self.mitsuba.UInt32(seed))
        )
        return picture, time.perf_counter() - start

    def by_voxelsmith(self, passes: int, denoise: str = "off") -> tuple[Any, float]:
        """Likewise, for the whole command."""
        words = (
            f"render cloud.raw --raw {SIDE}x{SIDE}x{SIDE} --type int16 --orientation LPS "
            "--spacing 1 --preset cloud.json --mode cinematic --environment sky.exr --surfaces 0 "
            "--bounces 200 --projection parallel --frame volume --plain -o cloud.pfm "
            f"--size {self.pixels}x{self.pixels} --passes {passes} --denoise {denoise}"
        )
        start = time.perf_counter()
        subprocess.run([self.cli, *words.split()], cwd=self.folder, check=True)
        return read_pfm(self.folder / "cloud.pfm"), time.perf_counter() - start
