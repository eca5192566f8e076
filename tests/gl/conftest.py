import json

import numpy as np
import pytest
from PIL import Image
from scattering import read_pfm


@pytest.fixture
def render(cli, tmp_path):
    """Runs `render` with no display, and returns the picture's 8-bit values."""

    def draw(*options):
        cli("render", *options, "-o", "out.png", env={"DISPLAY": ""})
        return np.asarray(Image.open(tmp_path / "out.png")).astype(int)

    return draw


@pytest.fixture
def light(cli, tmp_path):
    """Likewise returns the linear light."""

    def draw(*options):
        cli("render", *options, "-o", "out.pfm", env={"DISPLAY": ""})
        return read_pfm(tmp_path / "out.pfm")

    return draw


@pytest.fixture
def volume(tmp_path):
    """Writes values, indexed [i, j, k] along L, P and S, and returns the options that open them."""

    def write(values, spacing="1"):
        np.rint(values).astype("<i2").T.tofile(tmp_path / "volume.raw")
        size = "x".join(map(str, values.shape))
        return f"volume.raw --raw {size} --type int16 --orientation LPS --spacing {spacing}".split()

    return write


@pytest.fixture
def preset(tmp_path):
    """Writes a preset from (value, colour, opacity) points, and returns its file's name."""

    def write(*points, name="preset.json", **more):
        listed = [dict(zip(("value", "color", "opacity"), point, strict=True)) for point in points]
        (tmp_path / name).write_text(json.dumps({"version": 1, "points": listed} | more))
        return name

    return write
