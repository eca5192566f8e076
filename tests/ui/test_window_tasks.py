"""Tests that three jobs in the window equal `process` run on the recipe that the window saved."""

import filecmp
import os
import subprocess

import numpy as np
import pydicom
import pytest


@pytest.fixture(params=["on", "off"])
def in_window(request, programs, tmp_path, has_gpu):
    """Runs a job with or without interop, and returns the folder of its results."""
    if request.param == "off" and not has_gpu:
        pytest.skip("no GPU")

    def run(job, source):
        folder = tmp_path / "window"
        folder.mkdir()
        env = {
            "VOXELSMITH_JOB_INPUT": str(source),
            "VOXELSMITH_JOB_OUTPUT": str(folder),
            "VOXELSMITH_TEST_INTEROP": request.param,
        }
        subprocess.run([programs / "window-tasks", job], env=os.environ | env, check=True)
        if "VOXELSMITH_REQUIRE_GPU" in os.environ:
            expected = "CUDA on GL textures" if request.param == "on" else "CUDA, copied to GL"
            assert (folder / "engine.txt").read_text().startswith(expected)
        return folder

    return run


@pytest.fixture(params=["generated", "ct_head_phantom"])
def head(request, cli, tmp_path, real_scan, has_gpu):
    if request.param == "generated":
        cli("phantom", "--size", "80x96x72", "-o", "head/")
        return tmp_path / "head"
    if not has_gpu and "VOXELSMITH_TEST_SCREENSHOTS" not in os.environ:
        pytest.skip("a whole CT is slow to draw in software")
    return real_scan(request.param)


def operations(recipe):
    return [line.split()[0] for line in recipe.read_text().splitlines()]


def test_a_skull_from_dicom_to_stl_with_a_scissor_cut(cli, tmp_path, head, in_window):
    window = in_window("skull", head)
    assert operations(window / "recipe.txt") == ["threshold", "islands", "scissors"]
    cli("process", head, "--recipe", window / "recipe.txt", "--mesh", "m.stl", "--mesh-smooth", 5)
    assert filecmp.cmp(window / "skull.stl", tmp_path / "m.stl", shallow=False)


def test_a_painted_and_grown_region_to_dicom_seg(cli, tmp_path, head, in_window):
    window = in_window("region", head)
    assert operations(window / "recipe.txt")[:4] == ["describe", "paint", "paint", "grow"]
    cli("process", head, "--recipe", window / "recipe.txt", "--labels", "seg.dcm")
    ours, theirs = (pydicom.dcmread(path) for path in (window / "region.dcm", tmp_path / "seg.dcm"))
    assert [segment.SegmentLabel for segment in ours.SegmentSequence] == ["Lesion"]
    assert any(ours.PixelData) and ours.PixelData == theirs.PixelData
    assert ours.PerFrameFunctionalGroupsSequence == theirs.PerFrameFunctionalGroupsSequence


def test_a_raw_micro_ct_to_a_table_of_pores(cli, tmp_path, in_window):
    z, y, x = np.indices((48, 60, 64))
    solid = ((x - 32) ** 2 + (y - 30) ** 2 < 27**2) & (abs(z - 24) < 21)
    centres = [(i, j, k) for i in (22, 42) for j in (20, 40) for k in (12, 24, 36)]
    for number, (i, j, k) in enumerate(centres):
        solid &= (x - i) ** 2 + (y - j) ** 2 + (z - k) ** 2 > (2.5 + number / 6) ** 2
    values = np.random.default_rng(1).normal(5000 + 20000 * solid, 1000)
    source = tmp_path / "part_64x60x48_uint16.raw"
    values.clip(0).astype("<u2").tofile(source)

    window = in_window("pores", source)
    steps = ["--spacing", "0.02,0.02,0.02", "--recipe", window / "recipe.txt"]
    cli("process", source, *steps, "--components", "pores.csv")
    table = (window / "pores.csv").read_text()
    assert table == (tmp_path / "pores.csv").read_text()
    assert len(table.splitlines()) == 1 + len(centres)


def test_the_window_works_with_a_decimal_comma(programs, german):
    test = "numbersAreTypedAsTheLocaleHasThemAndStoredWithAPoint"
    done = subprocess.run(
        [programs / "window-preferences-tests", test], env=os.environ | german, capture_output=True
    )
    assert done.returncode == 0 and b"a half is 0,5" in done.stdout, done.stdout
