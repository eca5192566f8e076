"""`show` starts the window on the work, and takes back what was saved there."""

import os
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import voxelsmith as vs
from scipy import ndimage

pytestmark = pytest.mark.filterwarnings("ignore::voxelsmith.Notice")


@pytest.fixture
def window(tmp_path, monkeypatch):
    """Sets a shell script as the window, and returns the folder of the copies that are shown."""

    def stand_in(script):
        (tmp_path / "window").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "window").chmod(0o755)
        return tmp_path / "state/voxelsmith/shown"

    monkeypatch.setenv("VOXELSMITH_WINDOW", str(tmp_path / "window"))
    monkeypatch.setenv("DISPLAY", os.environ.get("DISPLAY", ":0"))
    for kind in ("STATE", "CONFIG", "DATA"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / kind.lower()))
    return stand_in


def test_without_the_program_it_says_how_to_get_it(blobs, window):
    with pytest.raises(vs.Error, match="Debian package"):
        vs.Document(blobs).show()


def test_corrections_come_back_as_steps(blobs, window, programs):
    shown = window(
        f'"{programs}/voxelsmith-cli" process "$1" --step dilate -o "$1.vxs"\nmv "$1.vxs" "$1"'
    )
    doc = vs.Document(blobs).threshold(min=300)
    doc.show(wait=True)
    assert [step.operation for step in doc.steps] == ["threshold", "dilate"]
    np.testing.assert_array_equal(doc.labels(), ndimage.binary_dilation(blobs >= 300))
    assert not list(shown.iterdir())
    doc.save(shown / "later.vxs")
    np.testing.assert_array_equal(vs.Document(shown / "later.vxs").image(), blobs)


def test_a_window_that_fails_leaves_the_document_as_it_was(blobs, window):
    window("exit 3")
    doc = vs.Document(blobs).threshold(min=300)
    with pytest.raises(vs.Error, match="status 3"):
        doc.show(wait=True)
    assert len(doc.steps) == 1


def test_the_real_window_opens_the_work(blobs, window, programs, tmp_path):
    window(f'echo $$ > "{tmp_path}/pid"; exec "{programs}/voxelsmith" "$1"')
    vs.Document(blobs).threshold(min=300).show()
    deadline = time.monotonic() + 60
    try:
        while "work" not in (
            titles := subprocess.check_output(["xwininfo", "-root", "-tree"], text=True)
        ):
            assert time.monotonic() < deadline, titles
            time.sleep(0.2)
    finally:
        os.kill(int(Path(tmp_path / "pid").read_text()), 9)
    assert " - Voxelsmith" in titles


def test_a_stroke_in_the_real_window_comes_back(blobs, window, programs):
    user = Path(__file__).with_name("paint_and_save.sh")
    display = "xvfb-run --auto-servernum --server-args '-screen 0 1366x768x24'"
    window(f'exec timeout 120 {display} "{user}" "{programs}/voxelsmith" "$1"')
    doc = vs.Document(blobs).threshold(min=300)
    doc.show(wait=True)
    assert [step.operation for step in doc.steps] == ["threshold", "paint"]
    labelled, bright = doc.labels().numpy() != 0, blobs >= 300
    assert labelled[bright].all()
    painted_slices = np.flatnonzero((labelled & ~bright).any(axis=(1, 2)))
    assert painted_slices.tolist() == [len(blobs) // 2]
    np.testing.assert_array_equal(doc.image(), blobs)
