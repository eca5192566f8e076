"""Tests the shipped recipes against phantoms' ground truth, over the ranges that the manual states.

A scan is (contrast-to-noise ratio, point spread, the noise's correlation), as `scanned` takes them.
"""

from math import inf
from pathlib import Path

import numpy as np
import pytest
import recipe_phantoms as phantoms
import scans
import SimpleITK as sitk
from jobs import rows_of, scan_of
from recipe_phantoms import Chest, scanned

RECIPES = Path(__file__).parents[2] / "data/recipes"
SHARP, CLEAN, NOISY, HEAVY, STREAKY = (inf, 0), (20, 0.7), (6, 0.7), (3, 0.7), (10, 0.7, 0.7)


def name_of(value):
    if isinstance(value, dict):
        return ",".join(f"{key}={item}" for key, item in value.items())
    return str(value)


def cases(names, values):
    return pytest.mark.parametrize(names, values, ids=name_of)


@pytest.fixture
def run(cli, tmp_path, engine):
    def measures(recipe, values, *options, spacing=(1, 1, 1)):
        scan = scans.write_nifti(scan_of(values, spacing), tmp_path / "in.nii")
        steps = ["--engine", engine, "--recipe", RECIPES / recipe]
        cli("process", scan, *steps, "--measures", "m.csv", *options)
        return {row["name"]: row for row in rows_of(tmp_path / "m.csv")}

    return measures


ACROSS, DEEP, LONG = Chest.view


@cases(
    "chest",
    [
        {"foam": -990},
        {"foam": -850, "lift": 0},
        {"foam": -700, "lift": -4, "couch": (370, 80)},
        {"foam": -880, "lift": 0, "shell": 0},
        {"shell": 14},
        {"shell": 8, "lift": 0, "spacing": (2, 2, 2.5)},
        {"shell": 5, "lift": 0, "spacing": (5, 5, 5)},
        {"foam": -880, "lift": 0, "couch": (600, 90), "view": ((-150, 150), (-100, 135), LONG)},
        {"view": (ACROSS, DEEP, (-40, 60))},
        {"view": ((-100, 100), DEEP, LONG), "bullae": True},
        {"view": ((-95, 95), (-110, 50), (-60, 60))},
        {"circle": 110},
        {"circle": 190, "foam": -880},
        {"wall": 12, "lift": 0},
        {"joined": True},
        {"mouth": True},
        {"noise": 20, "bullae": True, "spacing": (1.5, 1.5, 5)},
        {"noise": 80, "bullae": True},
        {"noise": 150},
        {"noise": 20, "lung": -930},
        {"noise": 50, "lung": -650},
        {
            "noise": 40,
            "vessels": True,
            "spacing": (0.7, 0.7, 1),
            "view": ((-160, 160), (-110, 130), (-10, 30)),
        },
    ],
)
def test_lungs(run, tmp_path, chest):
    chest = Chest(**chest)
    values, lungs, bullae = chest.build()
    measures = run("lungs.txt", values, "--labels", "l.nii", spacing=chest.spacing)
    labels = scans.read(tmp_path / "l.nii").values
    assert ((labels > 0) != lungs).sum() < 0.02 * lungs.sum()
    assert np.array_equal(labels, (labels > 0) * (1 + (values < -950)))
    assert measures["lungs"]["voxels"] == (labels > 0).sum()
    share = (values[lungs] < -950).mean()
    assert measures["under_950"]["fraction"] == pytest.approx(share, abs=0.002)
    share = bullae.sum() / lungs.sum()
    assert measures["under_950_denoised"]["fraction"] == pytest.approx(share, abs=0.01)


@cases("chest", [{"circle": 110}, {"circle": 190, "foam": -880}])
def test_lungs_in_a_field_of_view_with_declared_padding(cli, tmp_path, engine, chest):
    chest = Chest(**chest)
    values, lungs, _ = chest.build()
    slices = scans.dicom_slices(scan_of(values, chest.spacing))
    for ds in slices:
        ds.add_new("PixelPaddingValue", "SS", -2048)
    scans.write_dicom(slices, tmp_path / "ct")
    recipe = ["--engine", engine, "--recipe", RECIPES / "lungs.txt"]
    cli("process", "ct", *recipe, "--labels", "l.nii")
    assert ((scans.read(tmp_path / "l.nii").values > 0) != lungs).sum() < 0.02 * lungs.sum()


@pytest.mark.parametrize("name", ["baseline", "followup"])
def test_a_real_lung_that_the_scan_cuts(cli, real_scan, tmp_path, engine, name):
    folder = real_scan("jobs/lung_pair")
    steps = ["--engine", engine, "--recipe", RECIPES / "lungs.txt"]
    cli("process", folder / f"{name}.mha", *steps, "--labels", "l.nii")
    found = scans.read(tmp_path / "l.nii").values > 0
    mask = scans.from_itk(sitk.ReadImage(folder / f"{name}_mask.mha")).values > 0
    assert 2 * (found & mask).sum() / (found.sum() + mask.sum()) > 0.98


def assert_morphometry(measures, bone, thickness, separation, share, voxels):
    fraction = bone[phantoms.widest_cylinder(bone.shape)].mean()
    assert measures["bone"]["fraction"] == pytest.approx(fraction, rel=share)
    assert measures["thickness"]["mean"] == pytest.approx(thickness, abs=voxels)
    assert measures["separation"]["mean"] == pytest.approx(separation, abs=voxels)


@cases("scan", [SHARP, NOISY, HEAVY, STREAKY])
@cases(
    ("thickness", "gap", "normal"), [(4, 12, (1, 0, 0)), (6, 26, (0, 0, 1)), (12, 20, (0, 1, 0))]
)
def test_plates_across_an_axis(run, thickness, gap, normal, scan):
    bone = phantoms.plates(np.where(normal, 64, 40), thickness, gap, normal)
    measures = run("trabecular-bone.txt", scanned(bone, *scan))
    assert_morphometry(measures, bone, thickness, gap, 0.01, 0.15)


@cases("scan", [SHARP, NOISY, HEAVY])
@cases(("thickness", "gap", "normal"), [(5, 13, (1, 2, 3)), (8, 12, (1, 1, 0))])
def test_oblique_plates(run, thickness, gap, normal, scan):
    bone = phantoms.plates((64, 64, 64), thickness, gap, normal)
    measures = run("trabecular-bone.txt", scanned(bone, *scan))
    assert_morphometry(measures, bone, thickness, gap, 0.05, 1.4)


@cases("scan", [SHARP, NOISY, HEAVY])
@cases(("diameter", "pitch", "axis"), [(8, 20, 2), (12, 32, 1)])
def test_rods(run, diameter, pitch, axis, scan):
    bone = phantoms.rods((2 * pitch,) * 3, diameter, pitch, axis)
    measures = run("trabecular-bone.txt", scanned(bone, *scan))
    assert_morphometry(measures, bone, diameter, np.sqrt(2) * pitch - diameter, 0.07, 1.4)


def test_padding_beyond_a_narrow_cylinder_changes_nothing(run, tmp_path):
    recipe = (RECIPES / "trabecular-bone.txt").read_text()
    (tmp_path / "r.txt").write_text(recipe.replace("=cylinder", "=cylinder radius=12vox"))
    bone = phantoms.plates((64, 64, 32), 6, 26)
    values = scanned(bone, *NOISY) * phantoms.widest_cylinder(bone.shape)
    assert_morphometry(run(tmp_path / "r.txt", values), bone, 6, 26, 0.01, 0.15)


def test_bone_and_marrow_fill_the_cylinder_and_no_more(run, tmp_path):
    bone = phantoms.plates((41, 41, 32), 4, 12)
    run("trabecular-bone.txt", scanned(bone, *NOISY), "--labels", "l.nii")
    expected = np.where(bone, 1, 2) * phantoms.widest_cylinder(bone.shape)
    assert (scans.read(tmp_path / "l.nii").values != expected).mean() < 0.001


@cases("scan", [SHARP, CLEAN, (5, 0.7), STREAKY])
@cases(
    ("pores", "share"),
    [
        ({"diameters": (3, 3)}, 0.25),
        ({"diameters": (4, 4)}, 0.16),
        ({"diameters": (4, 4), "most": 3, "seed": 1}, 0.1),
        ({"diameters": (6, 6), "seed": 2}, 0.08),
        ({"diameters": (6, 8), "aspect": 0.4}, 0.1),
        ({"diameters": (3, 14), "seed": 3}, 0.06),
        ({"diameters": (16, 20)}, 0.01),
    ],
)
def test_porosity(run, tmp_path, pores, share, scan):
    part, porosity, count = phantoms.porous_part(56, **pores)
    measures = run("porosity.txt", scanned(part, *scan), "--components", "c.csv")
    assert measures["pores"]["fraction"] == pytest.approx(porosity, rel=share)
    assert len(rows_of(tmp_path / "c.csv")) == pytest.approx(count, abs=count // 20)


@cases("scan", [SHARP, CLEAN, (5, 0.7), STREAKY])
def test_a_sound_part_has_no_pores(run, scan):
    part, _, _ = phantoms.porous_part(96, (4, 4), most=0)
    assert run("porosity.txt", scanned(part, *scan))["pores"]["voxels"] == 0


@cases("scan", [SHARP, CLEAN, (4, 0.7), STREAKY])
@cases(
    ("pack", "share", "loss"),
    [
        ({"side": 56, "diameters": (6, 10), "nearest": 0.92}, 0.08, 0.13),
        ({"side": 64, "diameters": (8, 16), "nearest": 1}, 0.01, 0.04),
        ({"side": 64, "diameters": (8, 16), "nearest": 0.92, "seed": 1}, 0.02, 0.08),
        ({"side": 64, "diameters": (8, 16), "nearest": 0.85, "seed": 2}, 0.05, 0.13),
        ({"side": 80, "diameters": (18, 32), "nearest": 0.85}, 0, 0.05),
        ({"side": 72, "diameters": (10, 18), "nearest": 0.75, "aspect": 1.6}, 0.02, 0.04),
    ],
)
def test_grains(run, tmp_path, pack, share, loss, scan):
    grains, diameters = phantoms.scattered(margin=3, **pack)
    measures = run("grains.txt", scanned(grains, *scan), "--components", "c.csv")
    found = [row["equivalent_diameter_mm"] for row in rows_of(tmp_path / "c.csv")]
    assert len(found) == pytest.approx(len(diameters), rel=share)
    assert np.median(found) == pytest.approx(np.median(diameters), rel=0.06)
    assert measures["grains"]["voxels"] == pytest.approx(grains.sum(), rel=loss)


@cases(
    ("spacing", "limb"),
    [
        ((2, 2, 2), {}),
        ((3, 3, 3), {"lift": 0, "noise": 20}),
        ((1, 1, 2.5), {"lift": -2, "noise": 50}),
        ((2, 2, 2), {"flesh": -1000, "couch": 8, "noise": 20}),
    ],
)
def test_the_bone_is_printed_and_not_the_couch(run, tmp_path, spacing, limb):
    values, bone = phantoms.limb_on_a_couch(spacing, **limb)
    run("bone-for-printing.txt", values, "--labels", "l.nii", spacing=spacing)
    assert (scans.read(tmp_path / "l.nii").values != bone).sum() < 0.01 * bone.sum()
