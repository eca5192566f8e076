"""Tests that released behaviour keeps working. Add cases here and to tests/formats/, but change
none. test_workspaces.py has a workspace of each version."""

import csv
import json
import shlex
import shutil

import numpy as np
import pytest
import scans
from PIL import Image
from project import ROOT

FORMATS = ROOT / "tests/formats"
SCAN = scans.random_scan(size=(23, 17, 11))
PICTURE = "render a.nii --size 24x16 --passes 1 -o out.png"
LINES = [
    "info a.nii",
    "ops",
    "ops --json",
    "doctor",
    "phantom -o out.nii --size 9x8x7",
    "process a.nii --volume 1 --with-labels l.nii --labels out.dcm",
    "process a.nii --volume largest --spacing 1,2,3 -o out/ --anonymize",
    "process a.nii --engine cpu --interop off --memory 512M --scratch . -o out.nii",
    "process a.nii -o out.nii --output-type float32",
    "process a.nii --engine auto --step otsu --components out.csv --connectivity 26",
    *(
        f"process a.raw --raw 2x2x{16 // size} --type {kind} --endian big --offset 4 -o out.nii"
        for kind, size in [
            ("uint8", 1),
            ("int8", 1),
            ("uint16", 2),
            ("int16", 2),
            ("uint32", 4),
            ("int32", 4),
            ("float32", 4),
            ("float64", 8),
        ]
    ),
    *(
        f"process a.nii -o out.{ending}"
        for ending in [
            "nii",
            "nii.gz",
            "nrrd",
            "nhdr",
            "mha",
            "mhd",
            "tif",
            "raw",
            "ome.zarr",
            "vxs",
        ]
    ),
    *(f"process a.nii --step otsu --mesh out.{ending}" for ending in ["stl", "ply", "obj"]),
    *(
        f"{PICTURE} --mode {mode} --view {view}"
        for mode, view in [
            ("composite", "anterior"),
            ("mip", "posterior"),
            ("minip", "left"),
            ("average", "right"),
            ("iso", "superior"),
            ("mip", "inferior"),
        ]
    ),
    *(
        f"{PICTURE} --slice {plane} --window 0,900 --plain"
        for plane in ["axial", "coronal", "sagittal"]
    ),
    f"{PICTURE} --preset ct-bone --projection parallel",
    f"{PICTURE} --mode mip --projection perspective",
]


@pytest.fixture(autouse=True)
def inputs(tmp_path):
    scans.write_nifti(SCAN, tmp_path / "a.nii")
    scans.write_nifti(
        scans.Scan((SCAN.values > 0).astype("uint8"), SCAN.affine), tmp_path / "l.nii"
    )
    (tmp_path / "a.raw").write_bytes(bytes(range(68)))
    shutil.copytree(FORMATS, tmp_path, dirs_exist_ok=True)


def columns_of(path):
    return path.read_text().splitlines()[0].split(",")


@pytest.mark.parametrize("line", LINES)
def test_a_command_line(cli, tmp_path, line):
    assert cli(*shlex.split(line)).stdout or list(tmp_path.glob("out*"))


def test_the_fields_of_info(cli):
    [volume] = json.loads(cli("info", "a.nii", "--json").stdout)["volumes"]
    fields = "size spacing origin direction min max unit modality description notices"
    assert volume.keys() >= set(fields.split())


def test_a_recipe_of_version_1_and_the_columns_of_tables(cli, tmp_path):
    cli("process", "a.nii", "--recipe", "recipe-1.txt", "--measures", "m.csv", "--table", "t.csv")
    figures = ["voxels", "volume_mm3", "mean", "std", "min", "max"]
    assert columns_of(tmp_path / "t.csv")[:7] == ["label", *figures]
    assert columns_of(tmp_path / "m.csv")[:8] == ["name", *figures, "fraction"]
    cli("batch", "recipe-1.txt", "a.nii", "--out", "study")
    assert {file.name for file in (tmp_path / "study/a").iterdir()} >= {
        "volume.nii.gz",
        "labels.nii.gz",
        "table.csv",
    }
    [row] = csv.DictReader((tmp_path / "study/results.csv").read_text().splitlines())
    assert list(row.items())[:2] == [("input", "a.nii"), ("status", "ok")]
    assert int(row["bone_voxels"]) == ((SCAN.values >= 300) & (SCAN.values <= 2000)).sum()


def test_a_preset_of_version_1(cli, tmp_path):
    cli(*PICTURE.split(), "--preset", "preset-1.json", "--plain")
    red, green, blue = np.asarray(Image.open(tmp_path / "out.png"))[8, 12, :3].astype(int)
    assert green > 2 * max(red, blue)
