"""What follows from the table of formats, and what all formats have in common."""

import zlib

import h5py
import mrcfile
import nibabel
import numpy as np
import pytest
import scans
import SimpleITK
import tifffile
from PIL import Image
from project import ROOT


def test_the_manual_holds_the_table(cli):
    manual = (ROOT / "docs/formats.md").read_text()
    assert cli("formats", "--markdown").stdout in manual
    written = [
        line.split()[1] for line in cli("formats").stdout.splitlines() if "  writes " in line
    ]
    assert len(written) > 10
    assert [end for end in written if f"`{end}`" not in manual.partition("## Writing")[2]] == []


@pytest.mark.parametrize(
    ("name", "start", "kind"),
    [
        ("a.czi", b"ZISRAWFILE", "Zeiss CZI"),
        ("C0001.ISQ;1", b"CTDATA-HEADER_V1", "Scanco"),
        ("a.txm", b"\xd0\xcf\x11\xe0", "Xradia"),
        ("a.lsm", b"II*\0", "Zeiss LSM"),
        ("a.hdr", b"ENVI\n", "ENVI"),
        ("a.vtk", b"# vtk DataFile", "VTK"),
        ("a.mat", b"MATLAB 5.0", "MATLAB"),
    ],
)
def test_a_foreign_file_is_named_and_gets_no_raw_layout(cli, tmp_path, name, start, kind):
    (tmp_path / name).write_bytes(start.ljust(4096, b"\1"))
    said = cli("info", name, status=1).stderr
    assert kind in said and "--raw" not in said
    cli("info", name, "--raw", "16x16x8")


@pytest.mark.parametrize("suffix", ["vol", "rec", "map", "img"])
def test_a_raw_file_may_have_another_formats_ending(opened, tmp_path, suffix):
    values = scans.random_scan().values
    (tmp_path / f"a_23x17x11_int16.{suffix}").write_bytes(values.tobytes("F"))
    assert np.array_equal(opened(f"a_23x17x11_int16.{suffix}").values, values)


def write_hdf5(path, values):
    with h5py.File(path, "w") as file:
        file.create_dataset("a", data=values, chunks=(7, 16, 16), compression="gzip")


def write_pictures(path, values):
    path.mkdir()
    for k, pixels in enumerate(values):
        Image.fromarray(pixels).save(path / f"{k}.png")


WRITERS = {
    "c.npy": np.save,
    "f.npy": lambda path, values: np.save(path, np.asfortranarray(values)),
    "a.h5": write_hdf5,
    "a.mrc": mrcfile.write,
    "a.mgz": lambda path, values: nibabel.MGHImage(values.T.astype("i4"), np.eye(4)).to_filename(
        path
    ),
    "a.tif": lambda path, values: tifffile.imwrite(path, values, volumetric=True, tile=(16, 16)),
    "png": write_pictures,
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_reader_streams(cli, tmp_path, name):
    values = np.random.default_rng(0).integers(0, 999, (500, 30, 41)).astype("uint16")
    WRITERS[name](tmp_path / name, values)
    said = cli("process", name, "--step", "clamp min=5", "-o", "out.nrrd", "--memory", "2M").stderr
    assert "runs in slabs" in said
    assert np.array_equal(scans.read(tmp_path / "out.nrrd").values.T, values.clip(5))


@pytest.mark.parametrize("memory", ["1G", "1500K"])
@pytest.mark.parametrize("name", ["l.nrrd", "l.seg.nrrd", "l.mha", "l.tif", "l.nii.gz"])
def test_labels_are_compressed(cli, tmp_path, name, memory):
    values = np.zeros((41, 30, 500), "int16")
    values[5:30, 9:20, 100:400] = 1
    scans.write_nifti(scans.Scan(values, np.eye(4)), tmp_path / "in.nii")
    cli("process", "in.nii", "--step", "threshold min=1", "--labels", name, "--memory", memory)
    assert (tmp_path / name).stat().st_size < values.nbytes / 8
    assert np.array_equal(scans.from_itk(SimpleITK.ReadImage(tmp_path / name)).values, values)
    if name == "l.mha":
        data = (tmp_path / name).read_bytes().partition(b"LOCAL\n")[2]
        assert zlib.decompress(data) == values.tobytes("F")
    cli("process", "in.nii", "--with-labels", name, "--labels", "again.nii")
    assert np.array_equal(scans.read(tmp_path / "again.nii").values, values)
