"""Tests out-of-core runs of `process` against the same command with enough memory."""

import json
import os
import re
import resource
import subprocess
import sys

import numpy as np
import pytest
import scans
from jobs import rows_of
from scipy import ndimage

SIZE = (40, 36, 260)
SMALL = ["--memory", "900K"]
STEPS = ["median", "otsu", "islands min-size=5", "measure name=kept"]


def steps(lines):
    return [word for line in lines for word in ("--step", line)]


def blobs(dtype="int16"):
    scan = scans.random_scan("float64", 0, 1, size=SIZE)
    values = ndimage.gaussian_filter(scan.values, 1.2)
    scale = {"uint8": 255, "float32": 1.7}.get(dtype, 9000)
    scan.values = (scale * (values - values.min()) / np.ptp(values)).astype(dtype)
    return scan


@pytest.fixture
def scan(tmp_path):
    return scans.write_nifti(blobs(), tmp_path / "scan.nii")


@pytest.fixture
def both(cli, tmp_path, engine):
    """Runs a command in memory and out-of-core, and expects the same files and notices."""

    def compare(*arguments, memory=SMALL, **outputs):
        notices = {}
        for way, limit in [("whole", []), ("slabs", memory)]:
            (tmp_path / way).mkdir()
            names = [
                word for key, name in outputs.items() for word in (f"--{key}", f"{way}/{name}")
            ]
            done = cli("process", *arguments, *names, *limit, "--engine", engine)
            notices[way] = done.stderr.replace(f"{way}/", "").splitlines()
        assert "runs in slabs" in notices["slabs"].pop(0)
        assert [n for n in notices["slabs"] if "must fit" not in n] == notices["whole"]
        for name in outputs.values():
            if not name.endswith(("/", ".dcm")):
                found, expected = (tmp_path / way / name for way in ("slabs", "whole"))
                assert found.read_bytes() == expected.read_bytes(), name

    return compare


def test_all_outputs_equal_the_whole_run_and_scipy(both, scan, tmp_path):
    outputs = {"table": "t.csv", "components": "c.csv", "measures": "m.csv", "mesh": "m.stl"}
    both(scan, *steps(STEPS), output="v.nii", labels="l.nrrd", **outputs)
    smooth = ndimage.median_filter(blobs().values, 3, mode="nearest")
    assert np.array_equal(scans.read(tmp_path / "slabs/v.nii").values, smooth)
    labels = scans.read(tmp_path / "slabs/l.nrrd").values
    components, _ = ndimage.label(smooth >= smooth[labels == 1].min())
    assert np.array_equal(
        labels, (np.bincount(components.ravel()) >= 5)[components] & (components > 0)
    )


@pytest.mark.parametrize("dtype", ["uint8", "int32", "float32"])
def test_types_of_a_compressed_input(both, tmp_path, engine, dtype):
    path = scans.write_nifti(blobs(dtype), tmp_path / "scan.nii.gz")
    memory = ["--memory", "1800K"] if dtype == "float32" else SMALL  # floats are twice as large
    if engine == "cuda" and dtype != "uint8":
        memory = ["--memory", "4M"]  # a GPU pads these small slices
    both(path, *steps(["gaussian", "invert"]), memory=memory, output="v.tif")


def test_dicom_in_and_out(both, opened, tmp_path):
    scans.write_dicom(scans.dicom_slices(blobs()), tmp_path / "ct")
    both("ct", *steps(STEPS), output="series/", labels="seg.dcm")
    found, expected = (scans.read_dicom(tmp_path / way / "series") for way in ("slabs", "whole"))
    scans.assert_same(found, expected)
    masked = [
        opened("ct", "--with-labels", f"{way}/seg.dcm", "--step", "mask")
        for way in ("slabs", "whole")
    ]
    scans.assert_same(*masked)


def test_uneven_slices_are_resampled_whole(both, cli, tmp_path):
    slices = scans.dicom_slices(blobs())
    scans.write_dicom(slices[:100] + slices[101:], tmp_path / "ct")
    both("ct", "--step", "unsharp", memory=["--memory", "2500K"], output="v.nrrd")
    error = cli("process", "ct", "-o", "v.nrrd", *SMALL, status=1).stderr
    assert "resampled whole, which needs" in error


@pytest.mark.parametrize(("flips", "memory"), [([], "900K"), ([2], "2500K")])
def test_imported_labels(both, scan, tmp_path, flips, memory):
    labels = blobs()
    labels.values = (labels.values // 3000).astype("uint8")
    path = scans.write_nifti(scans.reoriented(labels, [0, 1, 2], flips), tmp_path / "labels.nii")
    limit = ["--memory", memory]
    both(
        scan, "--with-labels", path, "--step", "close", memory=limit, labels="l.mha", table="t.csv"
    )


@pytest.mark.parametrize("name", ["m.ply", "m.obj"])
def test_smoothed_meshes(both, scan, name):
    both(scan, "--step", "threshold min=88%", "--mesh-smooth", 3, mesh=name)


def test_a_step_that_cannot_stream_is_refused_before_any_voxel_is_read(cli, tmp_path):
    path = scans.write_nifti(blobs(), tmp_path / "cut.nii.gz")
    path.write_bytes(path.read_bytes()[:-9000])
    arguments = ["process", path, *steps(["otsu", "thickness"]), "-o", "v.nii", "--engine", "cpu"]
    error = cli(*arguments, *SMALL, status=1).stderr
    assert "'thickness' cannot run in slabs" in error
    needed = float(re.search(r"needs ([\d.]+) MB", error)[1])
    assert "truncated" in cli(*arguments, "--memory", f"{needed * 1.02}MB", status=1).stderr
    assert not (tmp_path / "v.nii").exists()


def test_a_step_that_cannot_stream_runs_on_what_a_crop_leaves(both, scan):
    lines = ["region shape=ball radius=6vox", "crop from=9,9,120 to=30,30,140", "thickness"]
    both(scan, *steps(lines), output="v.nii")


def test_a_crop_to_a_label_is_trusted_with_a_notice(cli, scan):
    lines = steps(["region shape=ball radius=6vox", "crop label=1", "thickness"])
    assert "must cut off enough" in cli("process", scan, *lines, "-o", "v.nii", *SMALL).stderr


def test_plan_only_tells(cli, scan, tmp_path):
    arguments = ["process", scan, *steps(STEPS), "--table", "t.csv", "--plan", "--engine", "cpu"]
    assert "It runs at once, in " in cli(*arguments).stdout
    told = cli(*arguments, *SMALL).stdout
    assert "1. 'median radius=1vox', the reduction pass for 'otsu'" in told
    assert "749 kB of intensities" in told
    assert not (tmp_path / "t.csv").exists()


def test_scratch_is_checked_first_and_left_empty(cli, scan, tmp_path):
    arguments = ["process", scan, *steps(STEPS), "--table", "t.csv", *SMALL, "--scratch", "spill"]
    assert "spill: cannot make a scratch file" in cli(*arguments, status=1).stderr
    (tmp_path / "spill").mkdir()
    cli(*arguments)
    old = (tmp_path / "t.csv").read_bytes()

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    error = cli(*arguments, status=1, preexec_fn=fill_the_disk).stderr
    assert "cannot write a scratch file" in error
    assert (tmp_path / "t.csv").read_bytes() == old
    assert not list((tmp_path / "spill").iterdir())


def test_a_type_too_narrow_for_the_last_slab_leaves_nothing(cli, tmp_path):
    scan = blobs()
    scan.values //= 100
    scan.values[3, 3, -1] = 300
    path = scans.write_nifti(scan, tmp_path / "scan.nii")
    error = cli(
        "process", path, "-o", "v.nii", "--output-type", "uint8", "--memory", "300K", status=1
    )
    assert "uint8 cannot hold the values, which run from 0 to 300" in error.stderr
    assert not (tmp_path / "v.nii").exists()


@pytest.mark.parametrize("size", ["0", "-1G", "many", "1Q", "1Gx", "1e30"])
def test_wrong_sizes(cli, scan, size):
    error = cli("process", scan, "-o", "v.nii", f"--memory={size}", status=2).stderr
    assert "--memory" in error and "512M" in error


def test_what_needs_the_whole_volume_says_so(cli, scan):
    assert (
        "workspace is not run in slabs"
        in cli("process", scan, "-o", "w.vxs", *SMALL, status=1).stderr
    )
    assert "render holds the whole" in cli("render", scan, "-o", "p.png", *SMALL, status=1).stderr


@pytest.fixture
def peak(programs, tmp_path):
    """Runs a command, and gives its standard output and its peak resident memory in bytes."""
    # A child inherits its parent's peak memory, so a small launcher starts it instead of pytest.
    launcher = (
        "import os, sys; _, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], "
        "sys.argv[1:]), 0); print(usage.ru_maxrss, file=sys.stderr); sys.exit(status != 0)"
    )

    def run(*arguments):
        command = [sys.executable, "-Sc", launcher, programs / "voxelsmith-cli", *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout, 1024 * int(done.stderr.split()[-1])

    return run


def write_sparse(folder, depth):
    """Writes a raw file of 512 x 512 x `depth` voxels, all 0 except the last, which is 7."""
    with (path := folder / f"a_512x512x{depth}_uint16.raw").open("wb") as file:
        file.seek(2 * 512 * 512 * depth - 2)
        file.write(b"\7\0")
    return path


def test_info_does_not_load_a_whole_scan(peak, tmp_path):
    _, idle = peak("info", write_sparse(tmp_path, 2))
    said, used = peak("info", path := write_sparse(tmp_path, 800), "--json")
    assert json.loads(said)["volumes"][0]["max"] == 7
    assert used - idle < path.stat().st_size / 4


def test_many_measure_steps_stay_within_the_memory(peak, tmp_path):
    limit, count = 24 << 20, 200
    (tmp_path / "r.txt").write_text("threshold min=1\n" + "measure\n" * count)
    scan = blobs()
    scan.values = np.tile(scan.values, (3, 3, 2))
    scans.write_nifti(scan, tmp_path / "scan.nii")
    job = ["--recipe", "r.txt", "--measures", "m.csv", "--engine", "cpu"]
    _, idle = peak("process", write_sparse(tmp_path, 1), "--step=otsu", "--table=t.csv", *job[-2:])
    _, used = peak("process", "scan.nii", *job, "--memory", str(limit))
    assert used - idle < limit
    inside = scan.values[scan.values >= 1]
    found = [(row["voxels"], row["mean"]) for row in rows_of(tmp_path / "m.csv")]
    assert found == [(inside.size, pytest.approx(inside.mean()))] * count


@pytest.mark.parametrize("kind", [resource.RLIMIT_AS, resource.RLIMIT_DATA], ids=["-v", "-d"])
def test_the_plan_obeys_ulimit(cli, tmp_path, kind):
    # Each thread's stack counts against the limit.
    limit = (400 + 8 * os.cpu_count()) << 20
    path = write_sparse(tmp_path, 600)
    job = ["process", path, "--step", "threshold min=1", "--table", "t.csv", "--engine", "cpu"]
    assert "It runs at once" in cli(*job, "--plan").stdout
    said = cli(*job, preexec_fn=lambda: resource.setrlimit(kind, (limit, limit))).stderr
    assert "runs in slabs" in said
    assert [(row["voxels"], row["max"]) for row in rows_of(tmp_path / "t.csv")] == [(1, 7)]
