"""The notebooks and the manual's examples run, and mypy accepts them."""

import re
import subprocess
import sys

import nbclient
import nbformat
import pytest
from project import ROOT

NOTEBOOKS = sorted((ROOT / "python/examples").glob("*.ipynb"))
MANUAL = "\n".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S))


@pytest.mark.parametrize("name", ["cohort", "model", "sweep"])
def test_a_notebook_runs_and_draws(name, package_env, tmp_path):
    notebook = nbformat.read(ROOT / f"python/examples/{name}.ipynb", 4)
    nbclient.NotebookClient(notebook).execute(cwd=tmp_path, env=package_env)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert not [output for output in outputs if "Notice" in output.get("text", "")]


def test_the_manuals_examples_run(cli, package_env, tmp_path):
    cli("phantom", "--size", "48x48x48", "-o", "ct_folder/")
    cli("process", "ct_folder", "-o", "scan.nii.gz")
    env = package_env | {"VOXELSMITH_WINDOW": "true", "DISPLAY": ":0", "XDG_STATE_HOME": tmp_path}
    subprocess.run([sys.executable, "-c", MANUAL], cwd=tmp_path, env=env, check=True)


def test_mypy_accepts_the_examples_and_finds_a_wrong_argument(package_env, tmp_path):
    for path in NOTEBOOKS:
        cells = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
        (tmp_path / f"{path.stem}.py").write_text("\n".join(cells))
    (tmp_path / "manual.py").write_text(MANUAL)
    (tmp_path / "wrong.py").write_text(
        "import voxelsmith\nvoxelsmith.Document('a').median(sigma=1)"
    )
    mypy = [sys.executable, "-m", "mypy", "--strict", "--no-error-summary", "."]
    said = subprocess.run(mypy, cwd=tmp_path, env=package_env, capture_output=True, text=True)
    [error] = [line for line in said.stdout.splitlines() if ": error:" in line]
    assert error.startswith("wrong.py:2")
