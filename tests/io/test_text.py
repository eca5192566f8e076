"""Text from files stays text, and numbers do not depend on the locale."""

import codecs
import csv

import nrrd
import numpy as np
import pytest
import scans
import SimpleITK
from jobs import rows_of

SCAN = scans.random_scan(size=(12, 11, 10))
HOSTILE = "=1+1\x1b[2J\r\nsizes: 1 1 1\nDimSize = 1 1 1\n\n<b>"


@pytest.fixture
def hostile(tmp_path):
    texts = {"SeriesDescription": HOSTILE, "Units": HOSTILE[:16], "Modality": HOSTILE[:16]}
    with pytest.warns(UserWarning):
        scans.write_dicom(scans.dicom_slices(SCAN, **texts), tmp_path / "ct\x1b[2J")
    return "ct\x1b[2J"


def test_no_control_code_reaches_the_terminal(cli, hostile):
    for arguments, status in [
        (["info", hostile], 0),
        (["info", hostile + "\a"], 1),
        (["process", hostile, "--step", "\x1b[2J", "-o", "a.nii"], 2),
        (["process", hostile, "--step", "median \x1b[2J=1", "-o", "a.nii"], 2),
        (["process", hostile, "-o", "\x1b[2J.xyz"], 2),
        (["\x1b[2J"], 2),
    ]:
        done = cli(*arguments, status=status)
        assert (done.stdout + done.stderr).replace("\n", "").isprintable()


def test_no_cell_is_a_formula(cli, hostile, tmp_path):
    (tmp_path / hostile).rename(tmp_path / "@ct")
    (tmp_path / "r.txt").write_text('otsu\ndescribe name="=A1"\nmeasure name="+B,2"\n')
    cli(
        "batch",
        "r.txt",
        "@ct",
        "=gone",
        "--out",
        "o",
        "--table",
        "t.csv",
        "--measures",
        "m.csv",
        status=1,
    )
    tables = list(tmp_path.glob("o/**/*.csv"))
    assert len(tables) == 3
    for table in tables:
        rows = list(csv.reader(table.read_text().splitlines()))
        assert len({len(row) for row in rows}) == 1
        assert not [cell for row in rows for cell in row if cell.startswith(("=", "+", "@"))]


@pytest.mark.parametrize("name", ["a.nrrd", "a.mha", "a.tif", "a.nii"])
def test_no_field_is_added_to_a_header(cli, hostile, tmp_path, name):
    cli("process", hostile, "-o", name)
    assert SimpleITK.ReadImage(tmp_path / name).GetSize() == SCAN.values.shape
    assert b"\nsizes: 1 1 1" not in (tmp_path / name).read_bytes()
    assert b"\nDimSize = 1 1 1" not in (tmp_path / name).read_bytes()


def test_a_decimal_comma_changes_no_file(cli, tmp_path, german):
    scans.write_dicom(scans.dicom_slices(SCAN), tmp_path / "ct")
    for name, env in [("plain", {}), ("german", german)]:
        outputs = ["-o", f"{name}.nrrd", "--table", f"{name}.csv", "--mesh", f"{name}.obj"]
        cli("process", "ct", "--step", "gaussian sigma=0.7mm", "--step", "otsu", *outputs, env=env)
    for ending in ["nrrd", "csv", "obj"]:
        assert (tmp_path / f"german.{ending}").read_bytes() == (
            tmp_path / f"plain.{ending}"
        ).read_bytes()
    assert nrrd.read_header(str(tmp_path / "german.nrrd"))["space origin"] == pytest.approx(
        SCAN.affine[:3, 3]
    )


@pytest.fixture
def scan(tmp_path):
    return scans.write_nifti(SCAN, tmp_path / "Läsion.nii").name


@pytest.mark.parametrize(
    ("encoding", "line"), [("cp1252", 2), ("utf-16", 1), ("utf-16-be", 1), ("utf-32", 1)]
)
def test_a_recipe_or_list_that_is_not_utf_8_is_refused(cli, scan, tmp_path, encoding, line):
    (tmp_path / "good.txt").write_text("otsu\n")
    (tmp_path / "recipe.txt").write_text("otsu\ndescribe name=Läsion\n", encoding)
    (tmp_path / "list.txt").write_text(f"# the cohort\n{scan}\n", encoding)
    for name, arguments in [
        ("recipe.txt", ["process", scan, "--recipe", "recipe.txt", "--table", "out.csv"]),
        ("recipe.txt", ["batch", "recipe.txt", scan, "--out", "out"]),
        ("list.txt", ["batch", "good.txt", "--inputs", "list.txt", "--out", "out"]),
    ]:
        said = cli(*arguments, status=2).stderr
        assert f"{name}, line {line}" in said and "UTF-8" in said
    assert not list(tmp_path.glob("out*"))


def test_a_step_that_is_not_utf_8_is_refused(cli, scan):
    step = b"describe name=L\xe4sion".decode(errors="surrogateescape")
    assert "UTF-8" in cli("process", scan, "--step", step, "-o", "a.vxs", status=2).stderr


def test_each_byte_order_mark_of_joined_files_is_ignored(cli, scan, tmp_path):
    def joined(*lines):
        return "".join(f"\ufeff{line}\r\n" for line in lines)

    recipe = joined("# bright", "threshold min=900", "# off: invert", "describe name=Läsion")
    (tmp_path / "recipe.txt").write_text(recipe, "utf-8")
    cli("batch", "recipe.txt", "--inputs", "-", "--out", "out", input=joined("# cohort", scan))
    [row] = rows_of(tmp_path / "out/Läsion/table.csv")
    assert (row["name"], row["voxels"]) == ("Läsion", (SCAN.values >= 900).sum())


HEADERS = {
    "a.nhdr": "NRRD0004\ntype: short\ndimension: 3\nsizes: 12 11 10\nspacings: {}\n"
    "endian: little\nencoding: raw\ndata file: a.raw\n",
    "a.mhd": "ElementSpacing = {}\nNDims = 3\nDimSize = 12 11 10\nElementType = MET_SHORT\n"
    "ElementDataFile = a.raw\n",
    "a.dat": "SliceThickness: {}\nObjectFileName: a.raw\nResolution: 12 11 10\nFormat: SHORT\n",
}


@pytest.mark.parametrize("name", HEADERS)
@pytest.mark.parametrize(
    ("mark", "spacing"), [(codecs.BOM_UTF8, "0.5 0.75 1.25"), (b"", "0,5 0,75 1,25")]
)
def test_a_header_with_a_byte_order_mark_or_decimal_commas(opened, tmp_path, name, mark, spacing):
    (tmp_path / "a.raw").write_bytes(SCAN.values.tobytes("F"))
    (tmp_path / name).write_bytes(mark + HEADERS[name].format(spacing).encode())
    scans.assert_same(opened(name), scans.Scan(SCAN.values, np.diag([0.5, 0.75, 1.25, 1])))


@pytest.mark.parametrize(
    "step",
    [
        "gaussian sigma=1,5mm",
        "gaussian sigma=0,750mm",
        "unsharp amount=0,25",
        "clamp min=-100,5 max=1500,125",
        "clamp max=40,5%",
    ],
)
def test_a_decimal_comma_in_a_step_is_a_point(opened, scan, step):
    found = opened(scan, "--step", step)
    scans.assert_same(found, opened(scan, "--step", step.replace(",", ".")))
    assert not np.array_equal(found.values, SCAN.values)


@pytest.mark.parametrize(
    "option",
    [
        "--step=threshold min=1,000",
        "--step=threshold min=-1,024",
        "--step=islands min-size=10,000",
        "--step=gaussian sigma=1,500um",
        "--step=resample spacing=1,5mm",
        "--step=resample spacing=0,5,0,5,1,5mm",
        "--step=paint points=1,5,2,3",
        "--spacing=1,5",
        "--spacing=0,5,0,5,1",
    ],
)
def test_a_comma_that_could_mean_two_things_is_named(cli, scan, option):
    assert "comma" in cli("process", scan, option, "-o", "a.nii", status=2).stderr
