"""A job file does what the command line of the same options does, and events come as JSON."""

import json
import os
import subprocess

import pytest
import scans

SCAN = scans.random_scan()
EVENTS = {"VOXELSMITH_EVENTS": "json"}


@pytest.fixture
def run_job(programs, tmp_path):
    """Runs a job, and returns its exit status and its events."""
    scans.write_nifti(SCAN, tmp_path / "a: b.nii")

    def run(job, *options):
        (tmp_path / "job.json").write_text(job if isinstance(job, str) else json.dumps(job))
        command = [programs / "voxelsmith-cli", "run", "job.json", *options]
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | EVENTS, capture_output=True)
        events = [json.loads(line) for line in done.stderr.splitlines()]
        return done.returncode, [event for event in events if event["event"] != "progress"]

    return run


def test_a_job_writes_what_process_writes(run_job, cli, tmp_path):
    job = {
        "input": "a: b.nii",
        "spacing": [1, 2, 3],
        "direction": [[-1, 0, 0], [0, -1, 0], [0, 0, 1]],
        "steps": ["median", "threshold min=1000"],
        "engine": "cpu",
        "output": "job.nrrd",
        "outputType": "float32",
        "components": "job.csv",
        "connectivity26": True,
        "mesh": "job.ply",
        "meshSmooth": 2,
    }
    assert run_job(job) == (0, [])
    options = """--spacing 1,2,3 --orientation RAS --engine cpu -o cli.nrrd --output-type float32
        --components cli.csv --connectivity 26 --mesh cli.ply --mesh-smooth 2 --step median"""
    cli("process", "a: b.nii", *options.split(), "--step", "threshold min=1000")
    for ending in ("nrrd", "csv", "ply"):
        assert (tmp_path / f"job.{ending}").read_bytes() == (
            tmp_path / f"cli.{ending}"
        ).read_bytes()


def test_no_output_replaces_the_job_file(run_job, tmp_path):
    job = {"input": "a: b.nii", "summary": "job.json"}
    assert run_job(job)[0] != 0
    assert json.loads((tmp_path / "job.json").read_text()) == job


def test_a_job_without_steps_reads_its_recipe(run_job, tmp_path):
    (tmp_path / "r.txt").write_text("clamp max=7")
    (tmp_path / "a.bin").write_bytes(bytes(range(24)))
    raw = {"size": [2, 3, 4], "type": "uint8"}
    assert run_job({"input": "a.bin", "raw": raw, "recipe": "r.txt", "output": "out.raw"})[0] == 0
    assert (tmp_path / "out.raw").read_bytes() == bytes(min(n, 7) for n in range(24))


def test_a_plan_writes_nothing(run_job, tmp_path):
    assert run_job({"input": "a: b.nii", "output": "out.nii"}, "--plan") == (0, [])
    assert not (tmp_path / "out.nii").exists()


def test_a_batch_reports_each_input_by_its_path(run_job):
    status, events = run_job({"inputs": ["a: b.nii", "absent.nii"], "out": "study"})
    assert status == 1
    assert [(event["event"], event["path"]) for event in events] == [
        ("started", "a: b.nii"),
        ("done", "a: b.nii"),
        ("failed", "absent.nii"),
        ("error", ""),
    ]
    assert "cannot open" in events[2]["text"]


@pytest.mark.parametrize(
    ("job", "words"),
    [
        ('{"input": ', "job.json"),
        ("[1]", "job.json"),
        ({"output": "out.nii"}, "either input or out"),
        ({"input": "a: b.nii", "ouptut": "out.nii"}, "unknown key 'ouptut'"),
        ({"input": "a: b.nii", "spacing": [1, 0, 1]}, "spacing"),
        ({"input": "a: b.nii", "direction": [[1, 0, 0]] * 3}, "direction"),
        ({"input": "a: b.nii", "spacing": 0.5}, "the key 'spacing' cannot be 0.5"),
        ({"input": "a: b.nii", "inputs": ["b.nii"]}, "belong to a batch"),
        ({"input": "a: b.nii", "meshKeep": 25}, "meshKeep"),
        ({"input": "a: b.nii", "engine": "gpu"}, "unknown name 'gpu'"),
        ({"input": "a: b.nii", "steps": ["medain"]}, "unknown step 'medain'"),
    ],
)
def test_a_wrong_job_is_a_usage_error_that_names_the_cause(run_job, job, words):
    status, [event] = run_job(job)
    assert (status, event["event"]) == (2, "error")
    assert words in event["text"]
