"""Tests system faults, such as a full disk. Each gets a clear message and spares existing files."""

import os
import resource
import signal
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest
import scans

SCAN = scans.random_scan(size=(40, 40, 40))
OUTPUTS = [
    ["-o", name]
    for name in ["a.nii", "a.nii.gz", "a.nhdr", "a.mha", "a.tif", "a.ome.zarr", "a/", "a.vxs"]
] + [["--labels", "a.dcm"], ["--mesh", "a.stl"], ["--components", "a.csv"]]


def contents_of(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def file_size_limit(length):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (length, length))


@pytest.mark.parametrize("output", OUTPUTS, ids=" ".join)
def test_a_full_disk(cli, tmp_path, output):
    scans.write_nifti(SCAN, tmp_path / "in.nii")
    command = ["process", "in.nii", "--engine", "cpu", *output]
    cli(*command, "--step", "threshold min=2000")
    before = contents_of(tmp_path)
    done = cli(
        *command, "--step", "median", "--step", "otsu", status=1, preexec_fn=file_size_limit(1000)
    )
    assert "cannot write" in done.stderr
    assert contents_of(tmp_path) == before


def test_a_full_scratch_disk(cli, tmp_path):
    scans.write_nifti(scans.random_scan(size=(64, 64, 600)), tmp_path / "in.nii")
    steps = ["--step", "median", "--step", "otsu", "--step", "islands", "--table", "a.csv"]
    options = ["--engine", "cpu", "--memory", "8M", "--scratch", "."]
    done = cli("process", "in.nii", *steps, *options, status=1, preexec_fn=file_size_limit(100_000))
    assert "cannot write" in done.stderr
    assert os.listdir(tmp_path) == ["in.nii"]


@pytest.mark.parametrize("output", OUTPUTS, ids=" ".join)
def test_a_read_only_folder(programs, output):
    # Root may write anywhere, unless it gives up that right.
    plain = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory() as folder:
        scans.write_nifti(SCAN, Path(folder, "in.nii"))
        os.chmod(folder, 0o555)
        command = [programs / "voxelsmith-cli", "process", "in.nii", "--step", "otsu", *output]
        done = subprocess.run([*plain, *command], cwd=folder, capture_output=True, text=True)
        assert os.listdir(folder) == ["in.nii"]
    assert done.returncode == 1
    assert output[1].rstrip("/") in done.stderr and "Permission denied" in done.stderr


@pytest.mark.parametrize("name", ["a.nii.gz", "a.ome.zarr", "a/"])
def test_a_kill_during_a_write(cli, programs, tmp_path, name):
    scans.write_nifti(SCAN, tmp_path / "small.nii")
    cli("process", "small.nii", "-o", name)
    np.random.default_rng(0).integers(0, 4000, 2**25, "uint16").tofile(tmp_path / "in.raw")
    before = contents_of(tmp_path)

    def is_writing():
        try:
            new = (path for path in tmp_path.rglob("*") if path not in before)
            return any(path.is_file() and path.stat().st_size > 0 for path in new)
        except FileNotFoundError:
            return False

    command = [
        programs / "voxelsmith-cli",
        "process",
        "in.raw",
        "--raw",
        "128x128x2048",
        "-o",
        name,
    ]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        while not is_writing():
            assert process.poll() is None
        process.kill()
    assert process.returncode == -signal.SIGKILL
    after = contents_of(tmp_path)
    assert {path: after[path] for path in before} == before
    assert all("/.voxelsmith-" in str(path) for path in after.keys() - before.keys())
    assert "40x40x40" in cli("info", name).stdout
