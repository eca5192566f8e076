"""Tests --summary, which records the values that steps chose and measured, and the notices."""

import json

import numpy as np
import pytest
import scans
import tifffile
from cohorts import rows
from jobs import SPACING, scan_of
from scipy import ndimage
from skimage.filters import threshold_otsu

NOISE = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(40, 36, 260)), 1.2)
VALUES = (3000 * NOISE + 200).astype("int16")


@pytest.fixture(autouse=True)
def scan(tmp_path):
    scans.write_nifti(scan_of(VALUES), tmp_path / "in.nii")


@pytest.fixture(params=[[], ["--memory", "900K"]], ids=["whole", "slabs"])
def summary(cli, engine, request):
    def run(*steps):
        options = [*(f"--step={step}" for step in steps), *request.param, "--engine", engine]
        done = cli("process", "in.nii", *options, "--summary", "-")
        assert ("runs in slabs" in done.stderr) == bool(request.param)
        return json.loads(done.stdout)

    return run


def choices(summary):
    return [step["chose"] for step in summary["steps"]]


def test_otsus_thresholds(summary):
    first = threshold_otsu(VALUES)
    second = threshold_otsu(VALUES[first < VALUES])
    found = summary("otsu", "otsu within=1 label=2 side=below", "measure name=middle label=2")
    assert choices(found) == [{"threshold": first}, {"threshold": second}, {}]
    assert found["results"]["middle"]["voxels"] == ((first < VALUES) & (second >= VALUES)).sum()


def test_the_values_behind_percentages(summary):
    share = "threshold min=40% max=90%"
    found = summary(share, "threshold min=7", "clamp max=500", share)
    assert [step["line"] for step in found["steps"]][:2] == [share, "threshold min=7"]
    assert choices(found) == [
        pytest.approx({"min": 0.4 * VALUES.max(), "max": 0.9 * VALUES.max()}),
        {},
        {},
        pytest.approx({"min": 200, "max": 450}),
    ]


def test_a_percentage_within_a_label_is_of_its_maximum(summary):
    found = summary("threshold max=300", "threshold min=50% within=1 label=2")
    assert choices(found) == [{}, {"min": 0.5 * VALUES[VALUES <= 300].max()}]


def test_results_go_by_name(summary):
    steps = ["threshold min=400", "measure name=x", "threshold min=0", "measure name=x"]
    results = summary(*steps, "measure label=9")["results"]
    assert list(results) == ["x", "x_2", "measure3"]
    for name, least in [("x", 400), ("x_2", 0)]:
        inside = VALUES[least <= VALUES].astype(float)
        expected = {"voxels": inside.size, "volume_mm3": inside.size * SPACING.prod(), "unit": ""}
        expected |= {key: getattr(inside, key)() for key in ("mean", "std", "min", "max")}
        assert results[name] == pytest.approx(expected | {"fraction": inside.size / VALUES.size})
    assert (results["measure3"]["voxels"], results["measure3"]["mean"]) == (0, None)


def test_a_threshold_is_in_real_values(cli, tmp_path):
    stored = VALUES[..., :5] + 3000
    slices = scans.dicom_slices(scan_of(stored), RescaleSlope=0.5, RescaleIntercept=-1024)
    scans.write_dicom(slices, tmp_path / "ct")
    found = json.loads(cli("process", "ct", "--step", "otsu", "--summary", "-").stdout)
    assert choices(found) == [{"threshold": 0.5 * threshold_otsu(stored) - 1024}]


def test_a_step_that_is_off_takes_no_choice_of_another(cli, tmp_path):
    (tmp_path / "r.txt").write_text("# off: otsu\notsu\n")
    cli("process", "in.nii", "--recipe", "r.txt", "-o", "w.vxs")
    found = json.loads(cli("process", "w.vxs", "--step=measure", "--summary", "-").stdout)
    chosen = [step for step in found["steps"] if step["chose"]]
    assert chosen == [{"line": "otsu", "chose": {"threshold": threshold_otsu(VALUES)}}]


def test_it_names_the_program_the_input_and_every_notice(cli, tmp_path):
    tifffile.imwrite(tmp_path / "bare.tif", VALUES.T)
    command = ["process", "bare.tif", "--step=otsu", "--step=measure label=9", "-o", "v.raw"]
    done = cli(*command, "--summary", "s.json")
    text = (tmp_path / "s.json").read_text()
    assert done.stdout == "" and cli(*command, "--summary", "-").stdout == text
    assert not (tmp_path / "-").exists()
    found = json.loads(text)
    assert (found["program"], found["input"]) == (cli("--version").stdout.strip(), "bare.tif")
    assert [f"notice: {notice}" for notice in found["notices"]] == done.stderr.splitlines()
    for words in ("spacing is unknown", "finds no voxels", "does not record its layout"):
        assert words in " ".join(found["notices"])
    assert found["results"]["measure1"]["volume_mm3"] is None


@pytest.mark.parametrize("name", ["s.json", "-"])
def test_a_job_that_fails_gives_none(cli, tmp_path, name):
    outputs = "--summary", name, "--mesh", "m.stl"
    assert cli("process", "in.nii", "--step=threshold min=30000", *outputs, status=1).stdout == ""
    assert [path.name for path in tmp_path.iterdir()] == ["in.nii"]


def test_a_batch_has_its_results_as_columns(cli, tmp_path):
    (tmp_path / "r.txt").write_text("otsu\nmeasure name=bright\n")
    command = ["batch", "r.txt", "in.nii", "--out", "out", "--summary"]
    assert "plain name" in cli(*command, "-", status=2).stderr
    cli(*command, "s.json")
    found = json.loads((tmp_path / "out/in/s.json").read_text())
    assert choices(found)[0] == {"threshold": threshold_otsu(VALUES)}
    [row] = rows(tmp_path / "out")
    statistics = found["results"]["bright"]
    assert row["bright_unit"] == statistics.pop("unit")
    assert {name: float(row[f"bright_{name}"]) for name in statistics} == pytest.approx(statistics)
