"""Replays the fuzzers' seeds and findings with a limited address space."""

import os
import resource
import subprocess
from pathlib import Path

import seeds


def limit_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (300_000_000, 300_000_000))


def test_each_gives_a_sound_result_or_a_clear_error(programs, tmp_path):
    seeds.main(programs / "voxelsmith-cli", tmp_path)
    findings = Path(__file__).with_name("findings")
    assert set(os.listdir(findings)) <= set(os.listdir(tmp_path))
    for parser in tmp_path.iterdir():
        inputs = [*parser.iterdir(), *findings.glob(f"{parser.name}/*")]
        env = os.environ | {"VOXELSMITH_PARSER": parser.name}
        assert inputs
        subprocess.run(
            [programs / "fuzz-replay", *inputs], env=env, preexec_fn=limit_memory, check=True
        )
