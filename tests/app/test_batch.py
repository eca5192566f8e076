"""Tests the `batch` command as a single process."""

import os
import shutil
import signal

import cohorts
import numpy as np
import pytest
import scans
from cohorts import contents, rows, started, write_scan
from scipy import ndimage

USUAL = {"volume.nii.gz", "labels.nii.gz", "table.csv"}


@pytest.fixture(autouse=True)
def recipe(tmp_path):
    (tmp_path / "recipe.txt").write_text(cohorts.RECIPE)
    return tmp_path / "recipe.txt"


@pytest.fixture
def batch(cli):
    return lambda *words, out="out", **more: cli(
        "batch", "recipe.txt", *words, "--out", out, **more
    )


@pytest.fixture
def pair(tmp_path):
    for seed, name in enumerate(["a.nii", "b.nii"]):
        write_scan(tmp_path / name, seed)
    return ["a.nii", "b.nii"]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def column(folder, name):
    return [row[name] for row in rows(folder)]


def test_each_row_has_numpys_statistics_and_each_folder_what_process_writes(
    batch, cli, tmp_path, out, engine
):
    names = ["z.nii", "a.nii.gz", "m.nii"]
    cohort = [write_scan(tmp_path / name, i, (23, 17 + i, 11)) for i, name in enumerate(names)]
    assert batch(*names, "--engine", engine).stdout == ""
    assert list(rows(out)[0])[:2] == ["input", "status"]
    assert column(out, "input") == names
    assert column(out, "folder") == ["z", "a", "m"]
    for scan, row in zip(cohort, rows(out), strict=True):
        smooth = ndimage.median_filter(scan.values, (5, 3, 3), mode="nearest")
        assert np.array_equal(scans.read(out / row["folder"] / "volume.nii.gz").values, smooth)
        bone = smooth[smooth >= 900].astype(float)
        expected = {
            "voxels": bone.size,
            "volume_mm3": bone.size * scan.spacing.prod(),
            "mean": bone.mean(),
            "std": bone.std(),
            "min": bone.min(),
            "max": bone.max(),
            "fraction": bone.size / smooth.size,
        }
        assert (row["status"], row["reason"]) == ("ok", "")
        assert {name: float(row[f"bone_{name}"]) for name in expected} == pytest.approx(expected)
    (tmp_path / "one").mkdir()
    outputs = ["-o", "one/volume.nii.gz", "--labels", "one/labels.nii.gz", "--table=one/table.csv"]
    cli("process", "m.nii", "--recipe", "recipe.txt", "--engine", engine, *outputs)
    assert contents(out / "m") == contents(tmp_path / "one")


def test_output_options_name_the_files_of_each_folder(batch, cli, recipe, pair, out):
    batch(*pair, "-o", "dicom/", "--labels", "l.mhd", "--mesh", "m.stl", "--measures", "m.csv")
    assert set(os.listdir(out / "b")) == {"dicom", "l.mhd", "l.raw", "m.stl", "m.csv"}
    assert scans.read_dicom(out / "b/dicom").values.shape == (23, 17, 11)
    recipe.write_text("invert\n# off: threshold min=1\n")
    batch(*pair)
    assert os.listdir(out / "b") == ["volume.nii.gz"]
    assert list(rows(out)[0]) == ["input", "status", "reason", "folder", "notices"]
    batch(*pair, "-o", "work.vxs")
    cli("info", "out/b/work.vxs")


def test_a_bad_scan_is_a_failed_row_and_the_rest_go_on(batch, tmp_path, pair, out):
    write_scan(tmp_path / "tiny.nii", size=(4, 4, 4))
    (tmp_path / "cut.nii").write_bytes((tmp_path / "a.nii").read_bytes()[:999])
    write_scan(tmp_path / "several/x.nii")
    write_scan(tmp_path / "several/y.nii")
    names = ["missing.nii", "a.nii", "tiny.nii", "cut.nii", "several", "b.nii"]
    said = batch(*names, "--step", "grow seed=9,9,9 min=-1000", status=1).stderr
    assert column(out, "status") == ["failed", "ok", "failed", "failed", "failed", "ok"]
    expected = ["No such file", "", "lies outside", "truncated", "choose one with --volume", ""]
    for row, words in zip(rows(out), expected, strict=True):
        assert words in row["reason"]
        if words:
            assert f"failed: {row['input']}: {row['reason']}\n" in said
            assert row["folder"] == row["bone_voxels"] == ""
    assert "error: 4 of 6 inputs failed" in said
    assert set(os.listdir(out)) == {".batch", "a", "b", "results.csv"}


def test_the_columns_are_there_when_every_input_fails(batch, out):
    batch("missing.nii", status=1)
    assert rows(out)[0]["bone_volume_mm3"] == ""


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ([], "no inputs"),
        (["a.nii", ""], "empty"),
        (["a.nii", "--step", "medain"], "did you mean"),
        (["a.nii", "-o", "volume.xyz"], "unknown output format"),
        (["a.nii", "-o", "../volume.nii"], "plain name"),
        (["a.nii", "-o", "./"], "plain name"),
        (["a.nii", "--table", "t.csv", "--measures", "./t.csv"], "two outputs"),
        (["a.nii", "."], "part of the input"),
    ],
)
def test_wrong_usage_is_refused_before_any_work(batch, pair, out, words, complaint):
    assert complaint in batch(*words, status=2).stderr
    assert not out.exists()


def test_a_demand_for_cuda_without_a_gpu_blames_no_scan(batch, pair, out):
    said = batch(*pair, "--engine", "cuda", env={"CUDA_VISIBLE_DEVICES": ""}, status=1).stderr
    assert said.startswith("error: --engine cuda")
    assert contents(out) == {}


def test_equal_names_get_distinct_folders_in_any_order(batch, tmp_path, out):
    folders = {
        "p1/scan.nii": "p1_scan",
        "p2/scan.nii": "p2_scan",
        "x/day/ct.nii": "x_day_ct",
        "y/day/CT.nii": "y_day_CT",
        "both.nii": "both_nii",
        "both.nii.gz": "both_nii_gz",
        ".batch.nii": "_batch",
        "results.csv.nii": f"{tmp_path.name}_results.csv",
        "n" * 250 + ".nii": "n" * 200,
    }
    for seed, name in enumerate(folders):
        write_scan(tmp_path / name, seed)
    batch(*folders)
    assert column(out, "folder") == list(folders.values())
    assert len(set(column(out, "bone_mean"))) == len(folders)
    batch(*reversed(folders), out="reversed")
    assert rows(tmp_path / "reversed") == rows(out)[::-1]


def test_a_folder_stays_its_inputs_as_the_cohort_changes(batch, tmp_path, out):
    write_scan(tmp_path / "p1/scan.nii", 1)
    write_scan(tmp_path / "p2/scan.nii", 2)
    batch("p1/scan.nii")
    first = contents(out / "scan")
    assert "no row in the table: out/scan." in batch("p2/scan.nii").stderr
    assert started(batch("p2/scan.nii", tmp_path / "p1/scan.nii")) == []
    assert column(out, "folder") == ["p2_scan", "scan"]
    assert contents(out / "scan") == first
    (tmp_path / "moved").mkdir()
    for name in ("p1", "p2", "out"):
        (tmp_path / name).rename(tmp_path / "moved" / name)
    assert started(batch("moved/p1/scan.nii", "moved/p2/scan.nii", out="moved/out")) == []
    assert column(tmp_path / "moved/out", "folder") == ["scan", "p2_scan"]


def test_a_dicom_folder_has_one_row_however_it_is_written(batch, tmp_path, out):
    files = scans.write_dicom(scans.dicom_slices(scans.random_scan()), tmp_path / "1.2.840")
    said = batch("1.2.840/", "1.2.840", "./1.2.840/.", tmp_path / "1.2.840").stderr
    assert said.count("more than once") == 3
    assert [(row["input"], row["folder"]) for row in rows(out)] == [("1.2.840/", "1.2.840")]
    inputs = ["1.2.840/", str(files[0])]
    assert started(batch(*inputs)) == inputs[1:]
    files[-1].unlink()
    assert started(batch(*inputs)) == inputs


def test_a_list_gives_hundreds_of_inputs(batch, tmp_path, pair, out):
    names = [f"scan {number}.nii" for number in range(200)]
    for name in names:
        (tmp_path / name).symlink_to("a.nii")
    lines = ["\ufeff# the cohort", f'"{names[0]}"', "", *(f"{name} " for name in names[1:])]
    (tmp_path / "list.txt").write_text("\r\n".join(lines), encoding="utf-8")
    batch("b.nii", "list.txt", "--inputs", "list.txt", "--measures", "m.csv")
    assert column(out, "input") == ["b.nii", *names]
    batch("--inputs", "-", out="piped", input="b.nii\na.nii\n")
    assert column(tmp_path / "piped", "input") == ["b.nii", "a.nii"]
    (tmp_path / "list.txt").write_text("a.nii", encoding="utf-16")
    assert "UTF-8" in batch("--inputs", "list.txt", status=2).stderr


@pytest.mark.parametrize("folder", ["out", "."])
def test_a_wildcard_that_catches_the_results_changes_nothing(batch, tmp_path, pair, folder):
    write_scan(tmp_path / "patient/volume.nii.gz")
    original = contents(tmp_path / "patient")

    def run():
        done = batch(*sorted(path.name for path in tmp_path.glob("[!.]*")), out=folder)
        return started(done), contents(tmp_path)

    ran, files = run()
    assert ran == [*pair, "patient"]
    assert run() == ([], files)
    assert contents(tmp_path / "patient") == original
    assert "part of the input" in batch("patient", out="patient", status=2).stderr


def test_no_name_breaks_the_table_or_runs_as_a_formula(cli, tmp_path, out):
    names = ["=1+1.nii", " @x.nii", "-2.nii", 'a,"b";c.nii', "two\nlines.nii", "[é,ü].nii"]
    for name in names:
        write_scan(tmp_path / name)
    latin = os.fsdecode(b"caf\xe9.nii")
    shutil.copy(tmp_path / names[0], tmp_path / latin)
    command = ["batch", "--out", "out", "--step", 'measure name="=a,b"', "--", "recipe.txt"]
    cli(*command, *names, latin, "+missing.nii", status=1)
    shown = ["'=1+1.nii", "' @x.nii", "'-2.nii", names[3], "two lines.nii", names[5], "caf?.nii"]
    assert column(out, "input") == [*shown, "'+missing.nii"]
    assert column(out, "'=a,b_voxels") == column(out, "bone_voxels")
    cells = [cell for row in rows(out) for cell in (*row, *row.values())]
    assert not [cell for cell in cells if cell.strip().startswith(tuple("=+-@"))]
    assert started(cli(*command, *names, latin)) == []


def test_repeated_and_missing_measure_names_get_columns_of_their_own(batch, recipe, tmp_path, out):
    scan = write_scan(tmp_path / "a.nii")
    names = {"name=x": "x", " name=x": "x_3", "name=x_2": "x_2", "": "measure4"}
    steps = [f"threshold min={500 * i}\nmeasure {name}" for i, name in enumerate(names)]
    recipe.write_text("\n".join([*steps, "measure name=none label=9"]))
    said = batch("a.nii").stderr
    [row] = rows(out)
    for i, name in enumerate(names.values()):
        assert int(row[f"{name}_voxels"]) == (scan.values >= 500 * i).sum()
    assert (row["none_voxels"], row["none_mean"]) == ("0", "")
    assert "notice: a.nii: 'measure name=none label=9' finds no voxels." in said


def test_a_workspace_brings_its_own_steps(batch, cli, recipe, pair, out):
    cli("process", "a.nii", "--recipe", "recipe.txt", "-o", "work.vxs")
    recipe.write_text("")
    assert "no step makes labels" in batch("b.nii", "--table", "t.csv", status=2).stderr
    batch("b.nii", "work.vxs", "--table", "t.csv", status=1)
    assert column(out, "status") == ["failed", "ok"]
    batch("b.nii", "work.vxs")
    assert (os.listdir(out / "b"), set(os.listdir(out / "work"))) == (["volume.nii.gz"], USUAL)
    assert [bool(cell) for cell in column(out, "bone_voxels")] == [False, True]


def test_a_second_run_does_only_what_is_missing_or_changed(batch, recipe, tmp_path, pair, out):
    batch(*pair)
    first = contents(out)
    recipe.write_text("# the same\n" + cohorts.RECIPE.replace("min=900", "MIN = 900"))
    assert started(batch(*pair, "--memory", "1G")) == []
    for harm in (
        lambda: (out / "b/labels.nii.gz").unlink(),
        lambda: os.utime(out / "b/table.csv", (0, 0)),
        lambda: shutil.rmtree(out / "b"),
        lambda: (out / ".batch/b.json").write_text('{"source": 1'),
    ):
        harm()
        assert started(batch(*pair)) == ["b.nii"]
        assert contents(out) == first
    (out / "results.csv").unlink()
    assert started(batch(*pair)) == []
    assert contents(out) == first

    before = (tmp_path / "a.nii").stat()
    write_scan(tmp_path / "a.nii", seed=7)
    os.utime(tmp_path / "a.nii", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert started(batch(*pair)) == ["a.nii"]
    options = []
    for more in ("--step=invert", "--spacing=1,1,1", "--output-type=float32", "--fill-gaps"):
        options.append(more)
        assert started(batch(*pair, *options)) == pair
    assert started(batch(*pair, *options)) == []


def test_files_that_an_input_brings_with_it_count_as_its_own(batch, cli, tmp_path, pair):
    cli("process", "a.nii", "--recipe", "recipe.txt", "-o", "h.mhd", "--labels", "l.nhdr")
    words = ["h.mhd", "a.nii", "--with-labels", "l.nhdr"]
    batch(*words)
    for data, redone in (("h.raw", words[:1]), ("l.raw", words[:2])):
        (tmp_path / data).write_bytes((tmp_path / data).read_bytes()[::-1])
        assert started(batch(*words)) == redone


def test_another_version_runs_everything_again(batch, cli, programs, tmp_path, pair):
    batch(*pair)
    version = cli("--version").stdout.split()[1].encode()
    program = (programs / "voxelsmith-cli").read_bytes()
    later = tmp_path / "later"
    later.write_bytes(program.replace(version + b"\0", b"9" * len(version) + b"\0"))
    later.chmod(0o755)
    with cohorts.watch([later, "batch", "recipe.txt", *pair, "--out", "out"], tmp_path) as run:
        assert run.end() == 0
        assert run.said.count("started: ") == 2


def test_failures_are_retried_and_no_stale_output_stays(batch, tmp_path, pair, out):
    batch("c.nii", *pair, status=1)
    write_scan(tmp_path / "c.nii")
    assert started(batch("c.nii", *pair)) == ["c.nii"]
    (out / "a/notes.txt").write_text("the user's own")
    for name in pair:
        (tmp_path / name).write_text("spoilt")
    batch("c.nii", *pair, "--labels", "l.nrrd", status=1)
    assert set(contents(out)) == {"results.csv", "a/notes.txt", "c/l.nrrd"}
    assert not (out / "b").exists()


def test_a_disk_that_is_away_for_one_run_costs_no_results(batch, tmp_path, out):
    write_scan(tmp_path / "disk/a.nii")
    batch("disk/a.nii")
    first = contents(out)
    (tmp_path / "disk").rename(tmp_path / "away")
    assert "results stay in out/a" in batch("disk/a.nii", status=1).stderr
    assert (column(out, "status"), column(out, "bone_voxels")) == (["failed"], [""])
    (tmp_path / "away").rename(tmp_path / "disk")
    assert started(batch("disk/a.nii")) == []
    assert contents(out) == first


def test_a_failure_to_write_names_the_output_and_harms_nothing(batch, pair, out):
    batch(*pair, "-o", "v.nii", "--output-type", "uint8", status=1)
    assert rows(out)[0]["reason"].startswith("v.nii: uint8 cannot hold")
    (out / "a/dicom").mkdir(parents=True)
    (out / "a/dicom/mine").write_text("the user's own")
    batch(*pair, "-o", "dicom/", status=1)
    assert column(out, "status") == ["failed", "ok"]
    assert list(contents(out / "a")) == ["dicom/mine"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_second_run_completes_one_that_was_stopped(batch, programs, tmp_path, pair, out, ending):
    cohorts.write_endless(tmp_path / "slow.nii")
    inputs = ["a.nii", "slow.nii", "b.nii"]
    batch("b.nii", "--step", "invert", "--engine", "cpu")
    command = [programs / "voxelsmith-cli", "batch", "recipe.txt", *inputs, "--out=out"]
    with cohorts.watch([*command, "--engine=cpu"], tmp_path) as run:
        run.wait_for("^started: slow.nii")
        assert "another batch is writing here" in batch("b.nii", status=1).stderr
        run.process.send_signal(ending)
        assert run.end() == (1 if ending == signal.SIGINT else -ending)
    leftovers = set(os.listdir(out)) - {".batch", "a", "b"}
    if ending == signal.SIGINT:
        assert "error: cancelled\n2 of 3 inputs were not finished" in run.said
        assert not leftovers
    else:
        assert [name[0] for name in leftovers] == ["."]

    write_scan(tmp_path / "slow.nii")
    # The input that was running at the crash may have caused it, so that input runs last.
    assert started(batch(*inputs, "--engine", "cpu")) == ["b.nii", "slow.nii"]
    batch(*inputs, "--engine", "cpu", out="whole")
    assert contents(out) == contents(tmp_path / "whole")
    assert sorted(os.listdir(out)) == sorted(os.listdir(tmp_path / "whole"))
