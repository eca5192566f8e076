"""Tests that a job overwrites no protected file, and survives the closing of its terminal."""

import os
import pty
import signal
import subprocess

import numpy as np
import pytest
import scans
import zarr
from cohorts import contents
from jobs import rows_of

SCAN = scans.random_scan()
JOB = ["process", "in.nii", "--engine", "cpu", "--step", "threshold min=900", "--step", "measure"]
OUTPUTS = [
    *(("-o", name, name) for name in ["a.nii", "a.nii.gz", "a.nrrd", "a.mha", "a.tif", "a.vxs"]),
    *(("-o", name, kept) for name in ["a.nhdr", "a.mhd"] for kept in [name, "a.raw"]),
    ("-o", "a.raw", "a.raw"),
    ("-o", "a/", "a/*"),
    ("-o", "a.ome.zarr", "a.ome.zarr"),
    ("-o", "a.ome.zarr", "a.ome.zarr/0/0/0/0"),
    *(("--labels", name, name) for name in ["a.nii", "a.dcm"]),
    *(("--mesh", name, name) for name in ["a.stl", "a.ply", "a.obj"]),
    *((option, "a.csv", "a.csv") for option in ["--table", "--components", "--measures"]),
    ("--summary", "a.json", "a.json"),
]


@pytest.fixture(autouse=True)
def scan(tmp_path):
    scans.write_nifti(SCAN, tmp_path / "in.nii")


@pytest.fixture
def refuses(cli, tmp_path):
    """Checks that a command fails with the given message, and changes no file."""

    def check(arguments, *words):
        before = contents(tmp_path)
        said = cli(*arguments, status=1).stderr
        assert all(word in said for word in words), said
        assert contents(tmp_path) == before

    return check


def protect(path):
    path.chmod(path.stat().st_mode & ~0o222)


@pytest.mark.parametrize(("option", "name", "kept"), OUTPUTS)
def test_a_write_protected_output_is_kept(cli, refuses, tmp_path, option, name, kept):
    cli(*JOB, option, name)
    protect(path := max(tmp_path.glob(kept)))
    more = "--step", "invert", "--step", "otsu", "--step", "measure"
    other = ["--table", "other.csv"] if option == "-o" else ["-o", "other.nii"]
    refuses([*JOB, *more, option, name, *other], "write-protected", path.name)


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ("phantom --size 9x8x7 -o a.nii", "a.nii"),
        ("render in.nii --size 8x8 --passes 1 -o a.png", "a.png"),
        ("render in.nii --size 8x8 --passes 1 --turntable 3 -o a.png", "a_0002.png"),
        ("process in.nii -o link.nii", "a.nii"),
    ],
)
def test_other_commands_and_links_keep_it_too(refuses, tmp_path, line, kept):
    (tmp_path / kept).write_text("the user's own")
    (tmp_path / "link.nii").symlink_to(kept)
    protect(tmp_path / kept)
    refuses(line.split(), "write-protected")


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("name", ["a.ome.zarr", "a.ome.zarr/"])
def test_labels_do_not_replace_the_image_in_a_store(refuses, tmp_path, version, name):
    ome = {"multiscales": [{"datasets": [{"path": "0"}]}]}
    attributes = ome if version == 2 else {"ome": ome}
    group = zarr.create_group(tmp_path / name, zarr_format=version, attributes=attributes)
    group.create_array("0", data=SCAN.values.T.copy())
    refuses([*JOB, "--labels", name], "a.ome.zarr", "holds an image")


def test_a_store_is_replaced_only_by_all_that_it_holds(cli, refuses, tmp_path):
    store = tmp_path / "a.ome.zarr"
    both = [*JOB, "-o", store.name, "--labels", store.name]
    cli(*both)
    refuses([*JOB, "--labels", store.name], "holds an image")
    refuses([*JOB, "-o", store.name], "holds the labels")
    cli(*both, "--step", "crop from=1,0,0")
    assert np.array_equal(zarr.open_array(store / "0", mode="r")[...].T, SCAN.values[1:])
    for added in ["labels/by-hand/.zgroup", "tables/.zgroup", "notes.txt"]:
        (path := store / added).parent.mkdir(exist_ok=True)
        path.write_text('{"zarr_format": 2}')
        refuses(both, added.removesuffix("/.zgroup"))
        path.unlink()
        if path.parent != store:
            path.parent.rmdir()


def test_labels_replace_a_store_of_labels(cli, tmp_path):
    cli(*JOB, "--labels", "l.ome.zarr")
    cli(*JOB, "--step", "threshold min=2000", "--labels", "l.ome.zarr")
    found = zarr.open_array(tmp_path / "l.ome.zarr/0", mode="r")[...].T
    assert np.array_equal(found, SCAN.values >= 2000)


def closed(*streams):
    return lambda: [os.close(stream) for stream in streams]


def unread(open_pair, *streams):
    """Connects the streams to a pipe or a terminal whose other end is closed."""

    def connect():
        reader, writer = open_pair()
        os.close(reader)
        for stream in streams:
            os.dup2(writer, stream)

    return connect


LOST_STREAMS = {
    "closed stderr": closed(2),
    "all closed": closed(0, 1, 2),
    "closed pipe": unread(os.pipe, 1, 2),
    "closed terminal": unread(pty.openpty, 1, 2),
}


@pytest.mark.parametrize("loss", LOST_STREAMS)
@pytest.mark.parametrize("batch", [False, True], ids=["process", "batch"])
def test_lost_streams_change_no_output(cli, tmp_path, loss, batch):
    (tmp_path / "r.txt").write_text("threshold min=900\nmeasure name=none label=9\n")
    command = ["batch", "r.txt", "in.nii"] if batch else ["process", "in.nii", "--recipe", "r.txt"]
    folder = "" if batch else "out/"
    outputs = ["-o", f"{folder}v.nii", "--labels", f"{folder}l.nrrd", "--table", f"{folder}t.csv"]
    command += [*outputs, "--engine", "cpu", *(["--out", "out"] if batch else [])]
    (out := tmp_path / "out").mkdir()
    assert "finds no voxels" in cli(*command).stderr
    out.rename(tmp_path / "expected")
    out.mkdir()
    assert cli(*command, preexec_fn=LOST_STREAMS[loss]).stderr == ""
    assert contents(out) == contents(tmp_path / "expected")
    scans.assert_same(scans.read(next(out.rglob("v.nii"))), SCAN)


@pytest.mark.parametrize("loss", ["all closed", "closed pipe"])
@pytest.mark.parametrize("line", ["info in.nii", "process in.nii --step measure --summary -"])
def test_a_result_that_cannot_be_printed_is_a_failure(programs, tmp_path, loss, line):
    command = [programs / "voxelsmith-cli", *line.split()]
    assert subprocess.run(command, cwd=tmp_path, preexec_fn=LOST_STREAMS[loss]).returncode == 1


def test_a_hangup_does_not_end_the_job(programs, tmp_path):
    """The job blocks on reading its list of inputs, so the signal arrives while it runs."""
    (tmp_path / "r.txt").write_text("threshold min=900\n")
    command = [programs / "voxelsmith-cli", "batch", "r.txt", "--inputs", "-", "--out", "out"]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE) as process:
        # The text is more than a pipe holds, so the write ends only once the job is reading.
        process.stdin.write(b"# a comment\n" * 100_000)
        process.stdin.flush()
        process.send_signal(signal.SIGHUP)
        process.communicate(b"in.nii\n")
    assert process.returncode == 0
    assert rows_of(tmp_path / "out/in/table.csv")[0]["voxels"] == (SCAN.values >= 900).sum()
