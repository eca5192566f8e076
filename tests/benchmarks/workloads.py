"""The inputs and the steps that are timed."""

from __future__ import annotations

import json
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from peers import CONTESTS, THRESHOLD, Peer
from pydicom import Dataset, FileMetaDataset, uid

CHAIN = f"gaussian sigma=1vox;{THRESHOLD};open radius=1vox;islands min-size=1000;fill-holes"
FRAMES = {"frame:gaussian sigma=1vox": 10.0, f"frame:{CHAIN}": 16.0}
"""With their targets in milliseconds."""

_SLICES = (
    "paint points=20,20,4 radius=15vox normal=0,0,1 label=2;"
    "paint points=40,40,44 radius=30vox normal=0,0,1 label=2"
)
_SEEDS = "region shape=ball radius=2vox center=3,3,3;region shape=ball radius=2vox label=2"
_MOVED = "clamp min=1 out=after;transform in=after rotate=0,0,5 translate=2,0,0"
_ON_INTENSITIES = [
    "gaussian sigma=4vox",
    "gaussian sigma=8vox",
    "mean",
    "maximum",
    "tophat",
    "unsharp",
    "bilateral",
    "diffusion",
    "nlm strength=60",
    "vesselness",
    "clamp min=1100",
    "invert",
    "crop from=8,8,8",
    "resample spacing=1,1,0.5vox",
    "invert;restore",
    "rotate angles=10,0,30",
    "otsu",
    "grow seed=0,0,0 max=1400",
    f"{_SEEDS};grow-from-seeds",
    "region shape=ball radius=30vox label=3;otsu classes=2 within=3;classify",
    "correct-background",
    "remove-rings",
    "region shape=ball",
    "lesion seed=9,9,9",
    "calculate expr=2*scan-1",
    f"{_SLICES};fill-between label=2",
    _MOVED,
    f"{_MOVED};register in=after",
    f"{_MOVED};landmarks in=after fixed=9,9,9 moving=10,9,9",
    f"{_MOVED};jacobian in=after",
]
_ON_LABELS = [
    "mask",
    "thickness",
    "paint points=20,20,20 radius=8vox",
    "scissors outline=0,0,9;99,0,9;0,99,9",
    "erode",
    "open",
    "close",
    "smooth",
    "islands keep=1",
    "separate",
    "active-contour",
    "merge from=1 label=2",
    "region shape=ball label=2 overwrite=share;combine from=1,2 label=3",
    "region shape=ball label=2 overwrite=share;flatten",
    "measure",
    "describe name=Blobs",
    "saved-labels",
]
ON_PET = "suv"
"""The step that is timed on the input as a PET series."""

BY_RADIUS = {
    "gaussian sigma": [1, 2, 4, 8, 16],
    "gradient sigma": [1, 2, 4, 8, 16],
    "median radius": [1, 2, 4, 8],
    "minimum radius": [1, 2, 4, 8, 16, 32],
    f"{THRESHOLD};dilate radius": [1, 2, 4, 8, 16, 32],
}


def last_step(steps: str) -> str:
    return re.split(r";(?=[a-z])", steps)[-1]


def further_steps(cli: Path) -> list[str]:
    """Returns the example step of each operation that is not among the `CONTESTS`."""
    rows = [*_ON_INTENSITIES, ON_PET, *(f"{THRESHOLD};{step}" for step in _ON_LABELS)]
    known = {last_step(row).split()[0] for row in [*rows, *(c.step for c in CONTESTS)]}
    listed = subprocess.run([cli, "ops", "--json"], check=True, stdout=subprocess.PIPE)
    return rows + [
        f"{THRESHOLD};{operation['name']} {operation['example']}".strip()
        for operation in json.loads(listed.stdout)["operations"]
        if operation["name"] not in known
    ]


def write_pet(volume: Any, folder: Path) -> None:
    """Writes a `uint16` array as a PET series in Bq/ml, with all that `suv` needs."""
    dose = Dataset()
    dose.RadionuclideTotalDose, dose.RadionuclideHalfLife = 4e8, 6586.2
    image = Dataset()
    image.file_meta = FileMetaDataset()
    image.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    image.SOPClassUID, image.Modality = uid.PositronEmissionTomographyImageStorage, "PT"
    image.SeriesInstanceUID, image.RadiopharmaceuticalInformationSequence = (
        uid.generate_uid(),
        [dose],
    )
    image.Units, image.DecayCorrection, image.CorrectedImage = "BQML", "ADMIN", ["ATTN", "DECY"]
    image.PatientWeight, image.PixelSpacing = 80, [1, 1]
    image.ImageOrientationPatient = [1, 0, 0, 0, 1, 0]
    folder.mkdir()
    for k, values in enumerate(volume.get() if hasattr(volume, "get") else volume):
        image.ImagePositionPatient = [0, 0, k]
        image.set_pixel_data(values, "MONOCHROME2", 16)
        image.save_as(folder / f"{k}.dcm", enforce_file_format=True)


def at_radius(start: str, radius: int) -> str:
    return f"{start}={radius}vox"


@dataclass
class Input:
    name: str
    make: Callable[[], Any]
    """`uint16`, in the peer's memory, with k as the first index."""
    has_peer: bool = True


def blobs(peer: Peer, size: tuple[int, int, int]) -> Any:
    """Returns blobs of value 1800 in a background of value 1000, with shading and noise."""
    random = peer.arrays.random.default_rng(0)

    def white_noise() -> Any:
        return random.standard_normal(size[::-1], dtype=np.float32)

    field = peer.ndimage.gaussian_filter(white_noise(), 6)
    field /= field.std()
    values = 60 * field + 40 * white_noise() + 1000
    values += (field > 0.5) * np.float32(800)
    return peer.arrays.rint(values).astype(np.uint16)


def two_levels(peer: Peer, inside: Any) -> Any:
    return peer.arrays.where(inside, np.uint16(1800), np.uint16(1000))


def checkerboard(peer: Peer, side: int) -> Any:
    odd = peer.arrays.arange(side) % 2 == 1
    return two_levels(peer, odd[:, None, None] ^ odd[:, None] ^ odd)


def spiral(peer: Peer, side: int) -> Any:
    """Returns a single path, one voxel wide, that winds through the whole volume."""
    path = np.zeros((side,) * 3, bool)
    path[::2, ::2] = True
    last_row = (side - 1) // 2 * 2
    for turn in range(1, side - 1, 2):
        path[::2, turn, 0 if turn % 4 == 3 else -1] = True
        path[(turn, 0, 0) if turn % 4 == 3 else (turn, last_row, 0 if last_row % 4 else -1)] = True
    return two_levels(peer, peer.arrays.asarray(path))


def real_ct(peer: Peer, cli: Path, scan: Path, folder: Path) -> Any:
    """Loads a CT as HU + 1024, so that the benchmark's threshold selects bone."""
    report = subprocess.run([cli, "info", scan, "--json"], check=True, stdout=subprocess.PIPE)
    size = json.loads(report.stdout)["volumes"][0]["size"]
    raw = folder / "ct.raw"
    convert = ["--engine", "cpu", "--output-type", "float32", "-o", str(raw)]
    subprocess.run([cli, "process", scan, *convert], check=True)
    units = np.fromfile(raw, "<f4").reshape(size[::-1])
    return peer.arrays.asarray(np.clip(units + 1024, 0, 65535).astype(np.uint16))


def make_inputs(peer: Peer, side: int, ct: Callable[[], Any] | None) -> list[Input]:
    """Lists the benchmark's inputs. The first is the baseline for the others."""

    def cube(length: int) -> Input:
        return Input(f"{length}\N{SUPERSCRIPT THREE}", lambda: blobs(peer, (length,) * 3))

    return [
        cube(side),
        *([Input("CT", ct)] if ct else []),
        Input("odd", lambda: blobs(peer, (side - 11, side - 3, side + 9))),
        cube(side // 2),
        Input("checkerboard", lambda: checkerboard(peer, side), has_peer=False),
        Input("spiral", lambda: spiral(peer, side), has_peer=False),
        Input("constant", lambda: peer.arrays.full((side,) * 3, 1800, np.uint16), has_peer=False),
        cube(side * 2),
    ]
