"""Every command of voxelsmith-cli that the manual shows is run, on small stand-in scans."""

import os
import re
import shutil
import subprocess

import nibabel
import numpy as np
import pytest
import scans
from project import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]
BLOCKS = [
    pytest.param(block, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, block in enumerate(re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL))
    if "voxelsmith" in block
]
SCANS = """ct/ ct_folder/ other_ct/ head/ head.nii.gz scan.tif sand.tif casting.nrrd slices/
    chest_ct/ chest.mha bone.nii.gz electrode.nrrd angiogram.nii.gz mr.mhd rock.tif phantom.nii.gz
    baseline/ follow-up/
    study/1/scan.nii.gz study/2/scan.nii.gz""".split()  # noqa: SIM905

# These stand-ins replace Slurm, the GPU and the user, and shorten slow software rendering.
STAND_INS = """
srun() { while [[ $1 == -* ]]; do shift; done; "${@/#cuda/auto}"; }
mpirun() { command mpirun --allow-run-as-root --oversubscribe "$@"; }
voxelsmith() { voxelsmith-cli info "$@"; }
voxelsmith-cli() {
  [[ $1 != render ]] || set -- "${@/#[1-9]*[0-9]0x[1-9]*0/60x40}" --passes 1
  [[ $1 != render || $* == *--size* ]] || set -- "$@" --size 32x32
  command voxelsmith-cli "$@"
}
SLURM_CPUS_PER_TASK=1
"""


@pytest.fixture(scope="module")
def inputs(programs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    for name in SCANS:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        phantom = [programs / "voxelsmith-cli", "phantom", "--size", "48x48x48", "-o", name]
        subprocess.run(phantom, cwd=folder, check=True)
    uptake = scans.read(folder / "head.nii.gz")
    tags = {"Modality": "PT", "Units": "GML", "SUVType": "BW", "CorrectedImage": ["ATTN", "DECY"]}
    scans.write_dicom(scans.dicom_slices(uptake, **tags), folder / "pet")
    series = np.stack([uptake.values] * 12, axis=-1)
    nibabel.Nifti1Image(series, np.eye(4)).to_filename(folder / "dynamic.nii.gz")
    for name in ["bone.txt", "skull.txt"]:
        (folder / name).write_text("threshold min=300\nmeasure name=bone\n")
    for name in ["chest.nii.gz", "ct.nii.gz", "pet.nii.gz"]:  # the examples' points must fit these
        subprocess.run([*phantom[:3], "128x108x104", "-o", name], cwd=folder, check=True)
    steps = [
        "threshold min=0",
        "describe name=Liver",
        "threshold min=300 label=2",
        "describe label=2 name=Table",
    ]
    for name in ["head.vxs", "abdomen.vxs"]:
        job = [
            phantom[0],
            "process",
            "head.nii.gz",
            *(f"--step={step}" for step in steps),
            "-o",
            name,
        ]
        subprocess.run(job, cwd=folder, check=True)
    bone = scans.Scan((uptake.values > 300).astype("uint8"), uptake.affine)
    scans.write_nifti(bone, folder / "baseline-labels.nii.gz")
    (folder / "list.txt").write_text("head.nii.gz\nscan.tif\n")
    shutil.copytree(ROOT / "data", folder / "data")
    return folder


@pytest.mark.parametrize("block", BLOCKS)
def test_its_commands_run(programs, inputs, tmp_path, block):
    if "apt install" in block:
        pytest.skip("scripts/check-bare installs the package")
    shutil.copytree(inputs, tmp_path, dirs_exist_ok=True)
    env = os.environ | {"PATH": f"{programs}:{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-ec", STAND_INS + block], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_its_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles], (
            anchor
        )
