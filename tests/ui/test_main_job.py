"""Tests open, Gaussian, median, threshold, undo and export in the window and the command line."""

import filecmp
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
import scans
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage


@dataclass
class Input:
    path: Path
    scan: scans.Scan
    raw: tuple = ()
    """The sizes, type and spacings of a raw file."""

    @property
    def options(self):
        if not self.raw:
            return []
        size, spacing = "x".join(self.raw[:3]), ",".join(self.raw[4:])
        return ["--raw", size, "--type", self.raw[3], "--spacing", spacing]


def raw_input(path, size, spacing):
    scan = scans.Scan(scans.read_raw(path, "<i2", size), np.diag([*spacing, 1]))
    return Input(path, scan, (*map(str, size), "int16", *map(str, spacing)))


@pytest.fixture(scope="module", params=["generated", "raw_ct_head", "ct_head_phantom"])
def source(request, real_scan, programs, tmp_path_factory):
    if request.param == "ct_head_phantom":
        folder = real_scan("ct_head_phantom")
        return Input(folder, scans.read_dicom(folder))
    if request.param == "raw_ct_head":
        path = real_scan("raw_ct_head/headsq_64x64x93_int16.raw")
        return raw_input(path, (64, 64, 93), (3.2, 3.2, 1.5))
    path = tmp_path_factory.mktemp("input") / "head.vol"
    phantom = ["phantom", "--size", "61x75x53", "-o", path.with_suffix(".raw")]
    subprocess.run([programs / "voxelsmith-cli", *phantom], check=True)
    return raw_input(path.with_suffix(".raw").rename(path), (61, 75, 53), (3, 3.1, 4.2))


def in_voxels(step, scan):
    amount, unit = re.fullmatch(r"\w+ \w+=([\d.]+)(mm|vox)", step).groups()
    return float(amount) / (scan.spacing if unit == "mm" else np.ones(3))


def median_of(values, size):
    """Equals ndimage.median_filter with mode="nearest", which is too slow for a real scan."""
    padded = np.pad(values, [(side // 2, side // 2) for side in size], mode="edge")
    middle = size.prod() // 2
    medians = np.empty_like(values)
    for plane, boxes in zip(medians, sliding_window_view(padded, size), strict=True):
        plane[:] = np.partition(boxes.reshape(*plane.shape, -1), middle)[..., middle]
    return medians


def check_against_scipy(source, steps, folder):
    """Checks each step on the previous step's export, so only the Gaussian needs a tolerance."""
    scan = source.scan
    smoothed, median, labels = (
        scans.read(folder / name) for name in ("gaussian.nii.gz", "median.nrrd", "labels.nii")
    )
    sigma = in_voxels(steps[0], scan)
    expected = ndimage.gaussian_filter(scan.values, sigma, output=float, mode="nearest")
    scans.assert_same(smoothed, scans.Scan(expected, scan.affine), tolerance=0.55)
    assert smoothed.values.dtype == np.int16

    size = 2 * np.floor(in_voxels(steps[1], scan) + 0.5).astype(int) + 1
    assert size.prod() > 1
    scans.assert_same(median, scans.Scan(median_of(smoothed.values, size), scan.affine))

    inside = median.values >= float(steps[2].split()[1].removeprefix("min="))
    assert 0.01 < inside.mean() < 0.9
    scans.assert_same(labels, scans.Scan(inside, scan.affine))


def test_on_the_command_line(cli, tmp_path, source, engine):
    steps = ["gaussian sigma=1.5mm", "median radius=1vox", "threshold min=300"]
    (tmp_path / "recipe.txt").write_text("\n".join(steps[:2]))
    process = ["process", source.path, *source.options, "--engine", engine]
    cli(*process, "--step", steps[0], "-o", "gaussian.nii.gz")
    outputs = ["-o", "median.nrrd", "--labels", "labels.nii"]
    cli(*process, "--recipe", "recipe.txt", "--step", steps[2], *outputs)
    check_against_scipy(source, steps, tmp_path)


def run_window(programs, source, folder, interop):
    folder.mkdir()
    env = {
        "VOXELSMITH_JOB_INPUT": str(source.path),
        "VOXELSMITH_JOB_RAW": " ".join(source.raw),
        "VOXELSMITH_JOB_OUTPUT": str(folder),
        "VOXELSMITH_TEST_INTEROP": interop,
    }
    subprocess.run([programs / "window-job"], env=os.environ | env, check=True)
    return folder


def test_in_the_window(programs, tmp_path, source, has_gpu):
    folder = run_window(programs, source, tmp_path / "on", interop="on")
    check_against_scipy(source, (folder / "steps.txt").read_text().splitlines(), folder)
    undone = scans.read_raw(folder / "undone.raw", "<i2", source.scan.values.shape)
    assert np.array_equal(undone, scans.read(folder / "gaussian.nii.gz").values)
    if "VOXELSMITH_REQUIRE_GPU" in os.environ:
        assert (folder / "engine.txt").read_text().startswith("CUDA on GL textures")

    if has_gpu:
        copied = run_window(programs, source, tmp_path / "off", interop="off")
        assert (copied / "engine.txt").read_text().startswith("CUDA, copied to GL")
        for name in ("gaussian.nii.gz", "median.nrrd", "labels.nii", "undone.raw"):
            assert filecmp.cmp(copied / name, folder / name, shallow=False), name
