"""Tests the layout that is proposed for a raw file of unknown size and type."""

import numpy as np
import pytest
from scipy import ndimage


def specimen(size, dtype, seed):
    """Returns a volume that holds a noisy, textured sphere."""
    random = np.random.default_rng(seed)
    texture = ndimage.gaussian_filter(random.normal(size=size), 2)
    radius = np.linalg.norm(np.indices(size).T / size - 0.5, axis=-1).T
    values = (radius < 0.42) * (0.6 + 0.1 * texture / texture.std()) + random.normal(
        0.1, 0.015, size
    )
    low, high = {"uint8": (0, 220), "int16": (-1000, 1500), "uint16": (0, 50000)}.get(
        dtype, (-0.2, 3)
    )
    return (low + values.clip(0, 1.15) * (high - low)).astype(dtype)


@pytest.mark.parametrize("size", [(64, 64, 93), (103, 94, 61), (128, 96, 30), (50, 200, 48)])
@pytest.mark.parametrize(
    ("dtype", "endian", "offset"),
    [
        ("uint8", "<", 0),
        ("uint16", "<", 0),
        ("uint16", ">", 6),
        ("int16", "<", 511),
        ("float32", "<", 0),
        ("float64", ">", 0),
    ],
)
def test_the_best_guess_is_the_layout(cli, tmp_path, size, dtype, endian, offset):
    values = specimen(size, dtype, seed=size[2])
    stored = values.astype(values.dtype.newbyteorder(endian)).tobytes("F")
    (tmp_path / "scan.bin").write_bytes(b"h" * offset + stored)
    expected = "--raw {}x{}x{} --type ".format(*size) + dtype
    expected += " --endian big" * (endian == ">") + f" --offset {offset}" * (offset > 0)
    assert cli("info", "scan.bin", status=1).stderr.endswith(f"guess is: {expected}\n")


@pytest.mark.parametrize(
    "data", [np.random.default_rng(0).bytes(64**3), bytes(4096), b"x", b"abc"], ids=len
)
def test_nothing_is_guessed_for_what_is_no_scan(cli, tmp_path, data):
    (tmp_path / "scan.bin").write_bytes(data)
    said = cli("info", "scan.bin", status=1).stderr
    assert "--raw XxYxZ" in said
    assert "guess" not in said
