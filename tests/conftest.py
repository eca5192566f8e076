import json
import os
import subprocess
from pathlib import Path

import jobs
import numpy as np
import pytest
import scans
from project import PROGRAMS, ROOT


@pytest.fixture(scope="session")
def programs():
    return PROGRAMS


@pytest.fixture
def cli(programs, tmp_path):
    """Runs voxelsmith-cli in the test's folder, and checks its exit status."""

    def run(*arguments, status=0, env=None, **more):
        done = subprocess.run(
            [programs / "voxelsmith-cli", *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
            **more,
        )
        assert done.returncode == status, done.stderr
        if status != 0:
            error = done.stderr[done.stderr.index("error: ") :]
            assert len(error.splitlines()) <= 3
            assert not list(tmp_path.glob(".voxelsmith*"))
        return done

    return run


@pytest.fixture
def opened(cli, tmp_path):
    """Returns an input as Voxelsmith reads it, by exporting it to NRRD and reading that."""

    def convert(path="ct", *options):
        cli("process", path, *options, "-o", "out.nrrd")
        return scans.read(tmp_path / "out.nrrd")

    return convert


@pytest.fixture
def listed(cli):
    """Returns what `info` says of each volume of an input."""
    return lambda *arguments: json.loads(cli("info", *arguments, "--json").stdout)["volumes"]


@pytest.fixture
def volumes(listed, opened):
    """Returns the values of all volumes of an input, as [volume, k, j, i]."""

    def read(path):
        numbers = range(1, len(listed(path)) + 1)
        return np.array([opened(path, "--volume", number).values.T for number in numbers])

    return read


@pytest.fixture(scope="session")
def has_gpu(programs):
    doctor = [programs / "voxelsmith-cli", "doctor", "--engine", "cuda"]
    found = subprocess.run(doctor, capture_output=True).returncode == 0
    assert found or "VOXELSMITH_REQUIRE_GPU" not in os.environ
    return found


@pytest.fixture(params=["cpu", "cuda"])
def engine(request, has_gpu):
    if request.param == "cuda" and not has_gpu:
        pytest.skip("no GPU")
    return request.param


@pytest.fixture
def job(cli, tmp_path, engine):
    return jobs.Job(cli, tmp_path, engine)


@pytest.fixture(scope="session")
def real_scan():
    """Finds a public scan in VOXELSMITH_DATA. The test is skipped without it."""

    def find(name):
        path = Path(os.environ.get("VOXELSMITH_DATA", ROOT.parent / "shared/data")) / name
        if not path.exists():
            pytest.skip(f"{path} is absent")
        return path.resolve()

    return find


@pytest.fixture
def fake_driver(tmp_path):
    """The environment in which programs find an NVIDIA driver that only describes itself."""

    def build(version, capabilities=()):
        source = f"int cuDriverGetVersion(int* version) {{ *version = {version}; return 0; }}"
        if capabilities:
            source += f"""
                static const int gpus[] = {{{", ".join(map(str, capabilities))}}};
                int cuInit(unsigned flags) {{ return 0; }}
                int cuDeviceGetCount(int* count) {{ *count = {len(capabilities)}; return 0; }}
                int cuDeviceGet(int* device, int index) {{ *device = index; return 0; }}
                int cuDeviceGetAttribute(int* value, int attribute, int device) {{
                  *value = attribute == 75 ? gpus[device] / 10 : gpus[device] % 10;
                  return attribute != 75 && attribute != 76;
                }}"""
        compiler = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "libcuda.so.1"]
        subprocess.run(compiler, input=source, text=True, check=True)
        return {"LD_LIBRARY_PATH": f"{tmp_path}:{os.environ.get('LD_LIBRARY_PATH', '')}"}

    return build


@pytest.fixture
def german(tmp_path):
    """The environment of a locale with a decimal comma."""
    subprocess.run(
        ["localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8"], check=True
    )
    env = {"LOCPATH": str(tmp_path), "LC_ALL": "de_DE.UTF-8"}
    assert subprocess.check_output(["printf", "%.1f", "1"], env=os.environ | env) == b"1,0"
    return env


@pytest.fixture
def marker(tmp_path):
    """Writes a block at the patient's left, anterior and superior, in a file with RAS axes."""
    values = np.full((41, 41, 41), -1000, "int16")
    values[4:22, 19:37, 19:37] = 1000
    return scans.write_nifti(scans.Scan(values, scans.FLIP), tmp_path / "marker.nii")
