"""Tests that `batch` replaces only its own files, reports no stale result, and can anonymize."""

import csv
import gzip
import json
import os
import shutil

import numpy as np
import pytest
import scans
import tifffile
import zarr
from cohorts import contents, rows, started, write_scan

NAME = "Okonkwo"
CHANGE = "--step=invert"


@pytest.fixture
def batch(cli, tmp_path):
    (tmp_path / "recipe.txt").write_text("threshold min=900\nmeasure name=bone\n")
    for seed, name in enumerate(["a.nii", "b.nii"]):
        write_scan(tmp_path / name, seed)
    return lambda *words, out="out", **more: cli(
        "batch", "recipe.txt", *words, "--out", out, "--engine", "cpu", **more
    )


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def column(folder, name):
    return [row[name] for row in rows(folder)]


def put(path, text="the user's own"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def edit(path):
    """Changes one byte of a file, and keeps its length and modification time."""
    before, data = path.stat(), bytearray(path.read_bytes())
    data[-2] ^= 1
    path.write_bytes(data)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    ("options", "foreign"),
    [
        ([], "labels.nii.gz"),
        ([], "table.csv/notes.txt"),
        (["-o", "v.mhd"], "v.raw"),
        (["-o", "v.ome.zarr"], "v.ome.zarr/.zgroup"),
        (["--summary", "s.json"], "s.json"),
    ],
)
def test_a_foreign_file_is_kept_and_fails_its_input_alone(batch, out, options, foreign):
    put(out / "a" / foreign)
    for _ in range(2):
        batch("a.nii", "b.nii", *options, status=1)
        assert column(out, "status") == ["failed", "ok"]
        assert foreign.split("/")[0] in column(out, "reason")[0]
        assert contents(out / "a") == {foreign: b"the user's own"}


@pytest.mark.parametrize(
    ("options", "pattern", "change"),
    [
        ([], "labels.nii.gz", put),
        ([], "table.csv", edit),
        ([], "volume.nii.gz", lambda path: path.chmod(0o444)),
        (["-o", "dicom/"], "dicom/*", edit),
        (["-o", "dicom/"], "dicom", lambda path: put(path / "notes.txt")),
        (["-o", "dicom/"], "dicom", lambda path: put(path / ".notes")),
        (["--labels", "l.ome.zarr"], "l.ome.zarr/0/0/0/0", edit),
        (["--labels", "l.ome.zarr"], "l.ome.zarr/.zattrs", edit),
    ],
)
def test_an_edited_or_protected_output_is_kept(batch, out, options, pattern, change):
    batch("a.nii", "b.nii", *options)
    change(max((out / "a").glob(pattern)))
    edited = contents(out / "a")
    for _ in range(2):
        batch("a.nii", "b.nii", *options, CHANGE, status=1)
        assert column(out, "status") == ["failed", "ok"]
        assert pattern.split("/")[0] in column(out, "reason")[0]
        assert column(out, "bone_voxels")[0] == ""
        assert contents(out / "a") == edited
    shutil.rmtree(out / "a")
    assert started(batch("a.nii", "b.nii", *options, CHANGE)) == ["a.nii"]


@pytest.mark.parametrize("then", ["the same run", "other outputs", "a spoilt input", "no records"])
def test_corrected_labels_outlast_any_later_run(batch, tmp_path, out, then):
    batch("a.nii")
    put(labels := out / "a/labels.nii.gz")
    if then == "a spoilt input":
        put(tmp_path / "a.nii")
    if then == "no records":
        shutil.rmtree(out / ".batch")
        (out / "results.csv").unlink()
    batch(
        "a.nii",
        *(["-o", "v.nii"] if then == "other outputs" else []),
        status=then != "other outputs",
    )
    assert labels.read_text() == "the user's own"


@pytest.mark.parametrize("kind", ["foreign", "edited", "protected"])
def test_a_table_that_is_not_the_batchs_to_replace_stops_it_before_any_work(batch, out, kind):
    if kind != "foreign":
        batch("a.nii")
    table = out / "results.csv"
    {"foreign": put, "edited": edit, "protected": lambda path: path.chmod(0o444)}[kind](table)
    before = contents(out)
    done = batch("a.nii", "b.nii", CHANGE, status=1)
    assert "results.csv" in done.stderr and started(done) == []
    assert contents(out) == before


def test_a_copy_of_the_results_is_still_the_batchs_own(batch, tmp_path, out):
    batch("a.nii")
    shutil.copytree(out, tmp_path / "copy", copy_function=shutil.copyfile)
    batch("a.nii", CHANGE, out="copy")
    batch("a.nii", CHANGE)
    assert contents(tmp_path / "copy") == contents(out)


def test_each_row_keeps_its_own_notices(batch, tmp_path, out):
    tifffile.imwrite(tmp_path / "bare.tif", scans.random_scan().values.T)
    scans.write_nifti(scans.Scan(np.zeros((5, 6, 7), "int16"), np.eye(4)), tmp_path / "air.nii")
    inputs = ["bare.tif", "a.nii", "air.nii"]
    batch(*inputs)
    bare, sound, air = notices = column(out, "notices")
    assert "spacing is unknown" in bare and "finds no voxels" not in bare
    assert sound == ""
    assert "finds no voxels" in air and "spacing" not in air
    assert [bool(cell) for cell in column(out, "bone_volume_mm3")] == [False, True, True]
    assert started(batch(*inputs)) == []
    assert column(out, "notices") == notices
    batch(*inputs, "--spacing", "2")
    assert "spacing is unknown" not in column(out, "notices")[0]


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("given", ["in/s.zarr", "in"])
def test_a_changed_or_removed_chunk_is_a_changed_input(batch, tmp_path, out, version, given):
    values = scans.random_scan().values.T.copy()
    layout = {"chunks": (4, 5, 8), "compressors": None, "zarr_format": version}
    array = zarr.create_array(tmp_path / "in/s.zarr", data=values, **layout)
    batch(given)
    assert started(batch(given)) == []
    # Zarr removes a chunk that holds only the fill value.
    for value in (2000, 0):
        array[4:8, 5:10, 8:16] = values[4:8, 5:10, 8:16] = value
        assert started(batch(given)) == [given]
        assert column(out, "bone_voxels") == [str((values >= 900).sum())]


@pytest.fixture
def patients(tmp_path):
    """Writes inputs with a patient's name in every field that can hold one. The last two fail."""
    scan = scans.random_scan()
    tags = {"PatientName": NAME, "PatientID": NAME, "SeriesDescription": NAME, "RescaleType": NAME}
    files = scans.write_dicom(scans.dicom_slices(scan, **tags), tmp_path / NAME / "ct")
    colour = {"SamplesPerPixel": 3, "PhotometricInterpretation": "RGB"}
    [photo] = scans.write_dicom(scans.dicom_slices(scan, **colour)[:1], tmp_path / NAME / "ct")
    photo.rename(photo.with_name(f"{NAME}-photo.dcm"))
    shutil.copytree(tmp_path / NAME / "ct", tmp_path / "cut")
    (tmp_path / f"cut/{NAME}.dcm").write_bytes(files[0].read_bytes()[:150])
    put(tmp_path / NAME / f"ct/{NAME}.txt")
    write_scan(tmp_path / f"{NAME}.nii")
    write_scan(tmp_path / f"folder/{NAME}.nii.gz")
    (tmp_path / f"{NAME}_23x17x11_int16.raw").write_bytes(scan.values.tobytes("F"))
    (tmp_path / "slices").mkdir()
    for k in [0, 1, 2, 4, 5]:
        tifffile.imwrite(tmp_path / f"slices/{NAME}_{k:03}.tif", scan.values[..., k])
    tifffile.imwrite(tmp_path / f"slices/{NAME}_preview.tif", scan.values[:5, :5, 0])
    names = ["/ct", ".nii", "_23x17x11_int16.raw"]
    return [*(NAME + end for end in names), "folder", "slices", "cut", f"{NAME}-gone"]


def naming(folder):
    """Returns the files and folders whose name or contents include the patient's name."""

    def text(path):
        data = path.read_bytes() if path.is_file() else b""
        return path.name.encode() + (gzip.decompress(data) if path.suffix == ".gz" else data)

    return [path for path in folder.rglob("*") if NAME.lower().encode() in text(path).lower()]


def key_rows(folder):
    return list(csv.DictReader((folder / "key.csv").read_text().splitlines()))


@pytest.mark.parametrize(
    "outputs",
    [
        "",
        "-o dicom/ --labels l.nrrd --summary s.json --measures m.csv --components c.csv",
        "-o v.ome.zarr --labels v.ome.zarr --mesh m.obj",
        "-o v.tif --labels l.mhd --mesh m.ply",
    ],
)
def test_nothing_under_an_anonymous_folder_names_an_input(batch, tmp_path, out, patients, outputs):
    options = ["--anonymize", "--volume", "largest", *outputs.split()]
    batch(*patients, *options, status=1)
    assert column(out, "status") == ["ok"] * 5 + ["failed"] * 2
    assert naming(out) == []
    key = {row["folder"]: row for row in key_rows(tmp_path / "out-key")}
    found = [key[folder] for folder in column(out, "input")]
    assert [row["input"] for row in found] == [str(tmp_path / name) for name in patients]
    assert NAME in found[0]["notices"] and NAME in found[-2]["reason"]
    assert (tmp_path / "out-key").stat().st_mode & 0o077 == 0


def test_the_name_of_a_label_file_stays_out_too(batch, tmp_path, out):
    scan = scans.random_scan()
    moved = scans.Scan((scan.values > 0).astype("uint8"), scan.affine @ np.diag([2, 1, 1, 1]))
    scans.write_nifti(moved, tmp_path / f"{NAME}.nii")
    outputs = "--table", "t.csv", "--summary", "s.json", "--labels", "l.ome.zarr"
    batch("a.nii", "--with-labels", f"{NAME}.nii", "--anonymize", *outputs)
    assert naming(out) == []
    assert json.loads((out / "scan-0001/s.json").read_text())["input"] == ""


def test_the_key_keeps_each_input_in_its_folder(batch, tmp_path, out):
    options = "--anonymize", "--key", "private/key"
    batch("b.nii", *options)
    assert started(batch("a.nii", "b.nii", *options)) == ["a.nii"]
    assert not (tmp_path / "out-key").exists()
    folders = {row["input"]: row["folder"] for row in key_rows(tmp_path / "private/key")}
    assert column(out, "folder") == ["scan-0002", "scan-0001"]
    for name, seed, row in zip(["a.nii", "b.nii"], [0, 1], rows(out), strict=True):
        assert folders[str(tmp_path / name)] == row["folder"]
        written = scans.read(out / row["folder"] / "volume.nii.gz")
        scans.assert_same(written, scans.random_scan(seed=seed))


def test_a_lost_key_costs_no_results(batch, tmp_path, out):
    batch("a.nii", "--anonymize")
    first = contents(out / "scan-0001")
    shutil.rmtree(tmp_path / "out-key")
    batch("b.nii", "--anonymize")
    assert column(out, "folder") == ["scan-0002"]
    assert contents(out / "scan-0001") == first


def test_a_foreign_key_is_kept(batch, tmp_path):
    put(key := tmp_path / "out-key/key.csv")
    assert "key.csv" in batch("a.nii", "--anonymize", status=1).stderr
    assert key.read_text() == "the user's own"


@pytest.mark.parametrize("second", ["one/out", "one/other", "two/out"])
def test_a_number_in_the_key_never_passes_to_another_input(batch, tmp_path, second):
    """Once results are shared, their number in the key is the only link to the patient."""
    inputs = ["one/ct.nii", "two/ct.nii"]
    for name in inputs:
        write_scan(tmp_path / name)
    batch(inputs[0], "--anonymize", "--key", "key", out="one/out")
    (tmp_path / "one/out").rename(tmp_path / "handed-on")
    batch(inputs[1], "--anonymize", "--key", "key", out=second)
    key = {row["folder"]: row["input"] for row in key_rows(tmp_path / "key")}
    for name, folder in zip(inputs, ["handed-on", second], strict=True):
        assert key[column(tmp_path / folder, "folder")[0]] == str(tmp_path / name)


def test_a_study_that_has_moved_keeps_its_numbers(batch, tmp_path):
    write_scan(tmp_path / "here/ct.nii")
    batch("here/ct.nii", "--anonymize", out="here/out")
    (tmp_path / "here").rename(tmp_path / "there")
    assert started(batch("there/ct.nii", "--anonymize", out="there/out")) == []
    assert column(tmp_path / "there/out", "folder") == ["scan-0001"]


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--anonymize --key out", "outside --out"),
        ("--anonymize --key link/deep/key", "outside --out"),
        ("--anonymize out/in/c.nii", "cannot be anonymous"),
        ("--anonymize -o work.vxs", "--anonymize"),
        ("--key key", "--anonymize"),
    ],
)
def test_what_would_put_a_name_under_the_folder_is_refused(batch, tmp_path, out, words, complaint):
    write_scan(out / "in/c.nii")
    (tmp_path / "link").symlink_to("out")
    assert complaint in batch("a.nii", *words.split(), status=2).stderr
    assert os.listdir(out) == ["in"]


@pytest.mark.parametrize(("first", "second"), [([], ["--anonymize"]), (["--anonymize"], [])])
def test_named_and_anonymous_results_do_not_share_a_folder(batch, out, first, second):
    batch("a.nii", *first)
    before = contents(out)
    assert "choose another folder" in batch("b.nii", *second, status=2).stderr
    assert contents(out) == before
