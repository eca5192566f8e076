"""Tests what the scripts install and build, with stand-ins for apt, nvcc, CMake and the driver."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SETUP = Path(__file__).resolve().parents[2] / "scripts/setup.sh"


@pytest.fixture
def shell(tmp_path):
    def run(commands, env=None, **programs):
        for name, body in programs.items():
            program = tmp_path / name.replace("_", "-")
            program.write_text(f"#!/bin/sh\n{body}\n")
            program.chmod(0o755)
        env = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"} | (env or {})
        script = ["bash", "-euo", "pipefail", "-c", f'source "{SETUP}"; {commands}']
        merged = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(script, env=env, text=True, check=True, **merged).stdout

    return run


@pytest.mark.parametrize("absent", ["nothing", "xvfb"])
def test_only_missing_packages_are_installed_and_they_are_listed_first(shell, absent):
    said = shell(
        "need_packages test.apt",
        dpkg_query=f'[ "$4" = {absent} ] || echo installed',
        apt_get='echo apt-get "$@"',
        sudo='"$@"',
    ).splitlines()
    if absent == "nothing":
        assert said == []
    else:
        assert said[0] == "voxelsmith: will install with apt: xvfb"
        assert said[-1].endswith("--no-install-recommends xvfb")


@pytest.mark.parametrize(
    ("driver", "toolkit", "choice"),
    [
        (12020, "12.4", "/nvcc"),
        (13000, "12.0", "/nvcc"),
        (12020, "13.0", "fetch 12.2"),
        (12020, "11.8", "fetch 12.2"),
        (11040, "12.0", "too old"),
    ],
)
def test_the_toolkit_fits_the_driver(shell, fake_driver, driver, toolkit, choice):
    said = shell(
        'installed_nvccs() { command -v nvcc; }; fetch_cuda() { echo "fetch $1"; }; find_nvcc',
        fake_driver(driver),
        nvcc=f"echo 'Cuda compilation tools, release {toolkit}, V{toolkit}.1'",
    )
    assert choice in said


NVCC = """case $1 in
  --version) echo 'Cuda compilation tools, release 12.4, V12.4.1' ;;
  --list-gpu-arch) printf 'compute_%s\\n' 50 75 80 86 90 89 ;;
esac"""

# This stand-in for CMake prints its arguments, and stores its -D settings as CMake does.
CMAKE = """echo cmake "$@"
cd "$(dirname "$0")/build/release" && touch build.ninja CMakeCache.txt
case "$*" in *--fresh*) : >CMakeCache.txt ;; esac
for word; do
  case $word in -D*)
    setting=${word#-D}
    sed -i "/^${setting%%=*}:/d" CMakeCache.txt
    echo "${setting%%=*}:STRING=${setting#*=}" >>CMakeCache.txt ;;
  esac
done"""


@pytest.fixture
def script(shell, fake_driver, tmp_path):
    """Runs a copy of a script, with an NVIDIA driver if `gpus` lists compute capabilities."""
    shutil.copytree(SETUP.parent, tmp_path / "scripts")
    (tmp_path / "build/release/bin").mkdir(parents=True)
    (tmp_path / "build/release/bin/voxelsmith").symlink_to(shutil.which("true"))
    with (tmp_path / "scripts/setup.sh").open("a") as setup:
        setup.write(f"python={sys.executable}\n")
        for function in ("need_packages", "need_python", "with_display", "make_wheel"):
            setup.write(f"{function}() {{ :; }}\n")

    def run(command, gpus=(), **env):
        # Without GPUs, the driver is a library with no functions, which hides any real driver.
        env = {"CUDACXX": "", "CUDAARCHS": "", "CI": ""} | fake_driver(12040, gpus) | env
        if not gpus:
            subprocess.run(["cc", "-shared", "-xc", os.devnull, "-o", tmp_path / "libcuda.so.1"])
        programs = {"nvcc": NVCC, "cmake": CMAKE, "ninja": 'echo ninja "$@"', "cpack": ":"}
        return shell(f"{tmp_path}/scripts/{command}", env, **programs)

    return run


@pytest.mark.parametrize(
    ("gpus", "architectures"),
    [
        ([86], "86-real"),
        ([90, 75, 90], "75-real;90-real"),
        ([120], "90-virtual"),
        ([120, 90], "90-real;90-virtual"),
        ([61, 89], "89-real"),
        ([61], "75"),
    ],
)
def test_run_compiles_for_the_gpus_that_are_present(script, gpus, architectures):
    assert f"-DVOXELSMITH_GPUS={architectures}" in script("run", gpus).split()


def test_without_a_driver_only_the_tests_compile_cuda(script):
    assert "-DVOXELSMITH_CUDA=OFF" in script("run").split()
    assert {"-DVOXELSMITH_CUDA=ON", "-DVOXELSMITH_GPUS=75"} <= set(script("test").split())


@pytest.mark.parametrize("gpus", [[], [86]])
def test_run_after_test_does_not_reconfigure(script, gpus):
    assert "cmake -S" in script("test", gpus)
    assert "cmake -S" not in script("run", gpus) + script("test", gpus)


def test_a_package_is_for_all_generations(script):
    script("run", [86])
    assert "-DVOXELSMITH_GPUS=all" in script("package", [86]).split()


def test_the_users_architectures_survive_a_new_cache(script):
    assert "-DCMAKE_CUDA_ARCHITECTURES=80;90" in script("run", CUDAARCHS="80;90").split()
    assert {"--fresh", "-DCMAKE_CUDA_ARCHITECTURES=80;90"} <= set(script("test").split())


def test_the_cached_default_of_an_older_version_is_dropped(script, tmp_path):
    script("run", [86])
    with (tmp_path / "build/release/CMakeCache.txt").open("a") as cache:
        cache.write("//GPU architectures\nCMAKE_CUDA_ARCHITECTURES:STRING=75-real;90\n")
    said = script("run", [86])
    assert "--fresh" in said and "CMAKE_CUDA_ARCHITECTURES" not in said


@pytest.mark.parametrize(
    ("options", "targets"),
    [
        ("", "all"),
        ("-R filters", "voxelsmith-cli"),
        ("-R Box.Grows", "volume-tests"),
        ("-R Engines/Contract", "volume-tests"),
        ("-R '^gl/|filters' -V", "gl-tests voxelsmith-cli"),
        ("-R 'filters|ParameterValue'", "all"),
        ("-R layers", None),
    ],
)
def test_only_the_programs_of_the_selected_tests_are_built(script, tmp_path, options, targets):
    for name, text in {
        "tests/volume/core/a.cpp": "TEST(Box, Grows)\nINSTANTIATE_TEST_SUITE_P(Engines, Contract,",
        "tests/support/contract.cpp": "TEST_P(Contract, Copies)",
        "tests/gl/a.cpp": "TEST_F(Scene, Loads)",
        "build/release/CTestTestfile.cmake": """
            add_test(volume-tests_NOT_BUILT volume-tests_NOT_BUILT)
            add_test(gl-tests_NOT_BUILT gl-tests_NOT_BUILT)
            add_test(scripts/test_layers.py true)
            add_test(ops/test_filters.py true)
            set_tests_properties(ops/test_filters.py PROPERTIES LABELS voxelsmith-cli)""",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    built = re.findall(r"(?m)^ninja .* -j \d+ (.*)", script(f"test {options}"))
    assert built == ([targets] if targets else [])


def test_benchmark_without_a_suite_lists_the_suites(script):
    suites = re.findall(r"(?m)^  (\w+)", script("benchmark"))
    assert (
        " ".join(suites)
        == "gpu cpu python learn measure register render paths files large batch limits"
    )
