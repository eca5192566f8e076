"""Tests the `batch` command on several MPI ranks of one machine."""

import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import cohorts
import pytest
from cohorts import contents, rows, started, write_scan

# MPI uses only shared memory and loopback, and looks for no other machines or network cards.
MPIRUN = [
    *("mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"),
    *("--mca", "plm", "isolated", "--mca", "pml", "ob1", "--mca", "oob_tcp_if_include", "lo"),
    *("--mca", "odls_base_sigkill_timeout", "0"),  # else mpirun lingers after each failure
]
SHARED_MEMORY = ["--mca", "btl", "self,vader", "--mca", "btl_vader_single_copy_mechanism", "none"]
LOOPBACK = ["--mca", "btl", "self,tcp", "--mca", "btl_tcp_if_include", "lo"]


@pytest.fixture
def words(tmp_path):
    """Returns the arguments of a batch of ten inputs, of which the fifth is missing."""
    (tmp_path / "recipe.txt").write_text(cohorts.RECIPE)
    names = [f"p{number}/scan.nii" for number in range(10)]
    for seed, name in enumerate(names):
        write_scan(tmp_path / name, seed, (40 - seed, 30, 20))
    (tmp_path / names[4]).unlink()
    return ["batch", "recipe.txt", *names, "--engine", "cpu"]


@pytest.fixture
def mpirun(programs):
    if not (programs / "voxelsmith-mpi.so").exists():
        assert "CI" not in os.environ
        pytest.skip("built without MPI")

    def command(*words, way=SHARED_MEMORY):
        return [*MPIRUN, *way, "-n", "3", programs / "voxelsmith-cli", *words]

    return command


def run(command, folder, status, **more):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120, **more)
    assert done.returncode == status, done.stderr
    return done


def is_running(pid):
    try:
        return "State:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.mark.parametrize("way", [SHARED_MEMORY, LOOPBACK], ids=["shared-memory", "tcp"])
def test_three_ranks_write_the_bytes_of_one(cli, mpirun, words, tmp_path, way):
    # This scan is written in blocks whose size depends on the thread count, which MPI lowers.
    write_scan(tmp_path / "p9/scan.nii", size=(131, 127, 101))
    cli(*words, "--out", "one", status=1)
    done = run(mpirun(*words, "--out", "three", way=way), tmp_path, status=1)
    assert contents(tmp_path / "three") == contents(tmp_path / "one")
    assert len(contents(tmp_path / "three")) == 9 * 3 + 1
    assert sorted(started(done)) == words[2:6] + words[7:12]
    assert done.stderr.count("error: 1 of 10 inputs failed") == 1
    assert cli(*words, "--out", "three", status=1).stderr.count(" unchanged: ") == 9


def test_ranks_share_the_machine_and_a_list_from_a_pipe(mpirun, words, tmp_path):
    command = mpirun("batch", "recipe.txt", "--inputs", "-", "--out", "out")
    done = run(command, tmp_path, status=0, input="p1/scan.nii\np0/scan.nii\n")
    assert [row["folder"] for row in rows(tmp_path / "out")] == ["p1_scan", "p0_scan"]
    shares = re.findall(r"^rank \d: .*, (\d+) threads?, ([\d.]+) ([MGT])B", done.stderr, re.M)
    assert len(shares) == 3
    assert sum(int(threads) for threads, _, _ in shares) == max(3, len(os.sched_getaffinity(0)))
    memory = sum(float(size) * {"M": 1e6, "G": 1e9, "T": 1e12}[unit] for _, size, unit in shares)
    assert 0 < memory < os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core")
def test_cores_that_mpirun_leaves_idle_are_pointed_out(mpirun, words, tmp_path):
    command = mpirun(*words[:3], "--out", "out")
    command[command.index("-n") + 1] = "1"
    assert "bound to" not in run(command, tmp_path, status=0).stderr
    command[command.index("none")] = "hwthread"
    assert "bound to 1 of" in run(command, tmp_path, status=0).stderr


def test_wrong_usage_is_said_once(mpirun, words, tmp_path):
    done = run(mpirun(*words, "--out", "out", "-o", "../x.nii"), tmp_path, status=2)
    assert done.stderr.count("error: ") == 1
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("victim", ["p0", "p1", "mpirun"])
def test_busy_ranks_hold_up_none_and_a_killed_one_loses_nothing(
    cli, mpirun, words, tmp_path, victim
):
    slow = ["p0/scan.nii", "p1/scan.nii"]
    for name in slow:
        cohorts.write_endless(tmp_path / name)
    with cohorts.watch(mpirun(*words, "--out", "out"), tmp_path) as watched:
        # Rank 0 and one other rank stay busy, so the third rank must get all remaining inputs.
        watched.wait_for("^8/10 ")
        ranks = {name[:2]: watched.wait_for(rf"^started on rank (\d): {name}")[1] for name in slow}
        assert ranks["p0"] == "0"
        pids = [int(watched.wait_for(rf"^rank {rank}: process (\d+)")[1]) for rank in range(3)]
        assert all(map(is_running, pids))
        if victim == "mpirun":
            watched.process.send_signal(signal.SIGINT)
        else:
            os.kill(pids[int(ranks[victim])], signal.SIGKILL)
        deadline = time.monotonic() + 120
        while any(map(is_running, pids)):
            assert time.monotonic() < deadline, "a rank lives on"
            time.sleep(0.02)
        # With all its ranks dead, Open MPI 4.1's mpirun now and then deadlocks in PMIx.
        try:
            assert watched.process.wait(20) != 0
        except subprocess.TimeoutExpired:
            watched.process.kill()
    assert not (tmp_path / "out/results.csv").exists()

    for name in [*slow, "p4/scan.nii"]:
        write_scan(tmp_path / name)
    done = run(mpirun(*words, "--out", "out"), tmp_path, status=0)
    assert sorted(started(done)) == [*slow, "p4/scan.nii"]
    cli(*words, "--out", "whole")
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")
    assert sorted(os.listdir(tmp_path / "out")) == sorted(os.listdir(tmp_path / "whole"))


def test_alone_it_loads_no_mpi(cli, words):
    job_script = {"SLURM_NTASKS": "8", "SLURM_PROCID": "0", "LD_DEBUG": "files"}
    loaded = cli(*words[:3], "--out", "out", env=job_script).stderr
    assert "file=libtbb" in loaded
    assert not re.search(r"libmpi|voxelsmith-mpi", loaded)


@pytest.mark.parametrize("launcher", ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"])
def test_a_build_without_mpi_refuses_to_be_one_of_several(programs, words, tmp_path, launcher):
    command = [shutil.copy(programs / "voxelsmith-cli", tmp_path), *words[:3], "--out", "out"]
    done = run(command, tmp_path, status=1, env=os.environ | {launcher: "3"})
    assert "one of 3 ranks, but built without MPI" in done.stderr
    assert not (tmp_path / "out").exists()
    run(command, tmp_path, status=0, env=os.environ | {launcher: "1"})


def test_ranks_that_cannot_find_each_other_do_not_each_do_everything(mpirun, words, tmp_path):
    # This imitates another MPI's launcher: it announces 3 ranks, but each rank sees only itself.
    command = mpirun(*words, "--out", "out")
    place = command.index("-n")
    command[place + 1 : place + 2] = ["1", "env", "OMPI_COMM_WORLD_SIZE=3"]
    assert "MPI finds no other" in run(command, tmp_path, status=1).stderr
    assert not (tmp_path / "out").exists()
