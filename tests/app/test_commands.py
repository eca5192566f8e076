"""Tests the `ops` and `doctor` commands."""

import json
import os
import subprocess
from pathlib import Path

import pytest


def test_ops_lists_steps_that_run_with_their_defaults(cli, marker):
    operations = json.loads(cli("ops", "--json").stdout)["operations"]
    assert {"gaussian", "median", "threshold"} <= {operation["name"] for operation in operations}
    text = cli("ops").stdout
    for operation in operations:
        given = [
            f"{p['name']}={p['default']}"
            for p in operation["parameters"]
            if p["default"] and f" {p['name']}=" not in f" {operation['example']}"
        ]
        step = " ".join([operation["name"], *given, operation["example"]])
        needs_pet = operation["name"] == "suv"
        labels = ["--step", "otsu classes=2"] * (operation["name"] == "classify")
        if "in=after" in step:
            labels = ["--image", f"after={marker}", "--step", "transform in=after"]
        cli("process", marker, *labels, "--step", step, "-o", "out.nii", status=int(needs_pet))
        assert all(parameter["help"] in text for parameter in operation["parameters"])


def test_the_manual_of_operations_is_current(cli):
    """If this fails, run: voxelsmith-cli ops --markdown > docs/operations.md"""
    manual = Path(__file__).parents[2] / "docs/operations.md"
    assert manual.read_text() == cli("ops", "--markdown").stdout


def test_doctor_says_which_engine_and_why(cli, has_gpu):
    said = cli("doctor").stdout
    assert ("Processing   CUDA (" if has_gpu else "Processing   CPU (") in said
    assert "OpenGL" in said
    assert "chosen with --engine cpu" in cli("doctor", "--engine", "cpu").stdout
    if has_gpu:
        assert "switched off with --interop off" in cli("doctor", "--interop", "off").stdout


def test_a_driver_that_is_too_old_is_named_and_the_cpu_takes_over(cli, marker, fake_driver):
    if "WITHOUT CUDA" in cli("doctor").stdout:
        pytest.skip("built without CUDA")
    env = fake_driver(11040)
    assert "is too old: it supports CUDA 11.4" in cli("doctor", env=env).stdout
    process = ["process", marker, "--step", "median", "-o", "out.nii"]
    cli(*process, env=env)
    assert "too old" in cli(*process, "--engine", "cuda", env=env, status=1).stderr


def test_the_command_line_program_needs_no_qt_gl_or_driver_to_start(programs):
    ldd = subprocess.run(["ldd", programs / "voxelsmith-cli"], capture_output=True, text=True)
    assert "libdcmdata" in ldd.stdout
    assert not [name for name in ("libQt", "libGL", "libEGL", "libcuda") if name in ldd.stdout]


def test_the_window_explains_a_missing_display(programs):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    env = {name: value for name, value in os.environ.items() if name not in hidden}
    done = subprocess.run([programs / "voxelsmith"], env=env, capture_output=True, text=True)
    assert done.returncode == 1
    assert "no display" in done.stderr
