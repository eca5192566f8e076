import json
import subprocess

import motions
import pytest
import scans


@pytest.fixture(scope="session")
def subject(programs, tmp_path_factory):
    path = tmp_path_factory.mktemp("subject") / "head.nrrd"
    subprocess.run(
        [programs / "voxelsmith-cli", "phantom", "--size", "96x112x88", "-o", path], check=True
    )
    return motions.head(scans.read(path))


@pytest.fixture
def pair(cli, tmp_path, engine):
    """Runs steps on `fixed` with `moving` as the image m, and returns the summary."""

    def run(fixed, moving, *options, status=0):
        paths = [
            scans.write_nifti(scan, tmp_path / name) if isinstance(scan, scans.Scan) else scan
            for scan, name in [(fixed, "fixed.nii"), (moving, "moving.nii")]
        ]
        options = [f"--step={word}" if " " in str(word) else word for word in options]
        job = [paths[0], f"--image=m={paths[1]}", "--engine", engine, *options]
        done = cli("process", *job, "--summary", "-", status=status)
        return done.stderr if status else json.loads(done.stdout)

    return run
