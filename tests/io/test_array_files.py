"""NumPy, MRC, MGH, MINC and VGI files, from outside writers."""

import gzip
import zipfile

import mrcfile
import nibabel
import numpy as np
import pytest
import scans
from array_files import VALUES, vgi_text, write_minc1, write_minc2


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    "dtype", ["?", "i1", ">u2", "<i4", "<i8", ">u8", "<f2", ">f2", "<f4", ">f8"]
)
def test_npy(volumes, tmp_path, dtype, order):
    values = ((VALUES[0] - 60) / 64 if "f" in dtype else VALUES[0] // 9).astype(dtype, order=order)
    np.save(tmp_path / "in.npy", values)
    assert np.array_equal(volumes("in.npy"), [values])


@pytest.mark.parametrize(
    ("array", "expected"),
    [
        (VALUES, VALUES),
        (np.asfortranarray(VALUES), VALUES),
        (np.moveaxis(VALUES, 0, -1), VALUES),
        (VALUES[:1, None], VALUES[:1]),
        (VALUES[0, 0], VALUES[:1, :1]),
    ],
)
def test_the_axes_of_a_bare_array(volumes, listed, tmp_path, array, expected):
    np.save(tmp_path / "in.npy", array)
    assert np.array_equal(volumes("in.npy"), expected)
    assert ("names no axes" in str(listed("in.npy")[0]["notices"])) == (len(expected) > 1)


def test_npz_passes_over_what_is_no_volume(cli, volumes, tmp_path):
    np.savez_compressed(tmp_path / "in.npz", scan=VALUES[0], spacing=[1, 2, 3], name="Jane")
    assert np.array_equal(volumes("in.npz"), VALUES[:1])
    np.save(tmp_path / "pickle.npy", np.array([[{}]]))
    assert "objects" in cli("info", "pickle.npy", status=1).stderr


def test_a_folder_is_searched_for_arrays_last(volumes, tmp_path):
    (tmp_path / "in").mkdir()
    np.save(tmp_path / "in/weights.npy", VALUES[0])
    assert np.array_equal(volumes("in"), VALUES[:1])
    scans.write_nifti(scans.Scan(VALUES[1].T.astype("int16"), np.eye(4)), tmp_path / "in/scan.nii")
    assert np.array_equal(volumes("in"), VALUES[1:])


@pytest.mark.parametrize(
    ("name", "packing"), [("in.mrc", None), ("in.rec", None), ("in.map.gz", "gzip")]
)
@pytest.mark.parametrize("dtype", ["i1", ">i2", "<u2", "<f2", ">f4"])
def test_mrc(volumes, listed, tmp_path, dtype, name, packing):
    values = (VALUES - 60 * (dtype != "<u2")).astype(dtype)
    with mrcfile.new(tmp_path / name, values, compression=packing) as file:
        file.voxel_size = (10, 20, 40)
        file.header.origin = (100, 200, -300)
        file.set_extended_header(np.zeros(12, "i4"))
    assert np.array_equal(volumes(name), values)
    info = listed(name)[1]
    assert info["spacing"] + info["origin"] == pytest.approx([1e-6, 2e-6, 4e-6, 1e-5, 2e-5, -3e-5])


def test_mrc_with_its_axes_in_another_order(listed, tmp_path):
    with mrcfile.new(tmp_path / "in.mrc", VALUES[0].astype("f4")) as file:
        file.voxel_size = (10, 20, 40)
        file.header.mapc, file.header.mapr, file.header.maps = 3, 1, 2
    [info] = listed("in.mrc")
    assert info["spacing"] == pytest.approx([4e-6, 1e-6, 2e-6])
    assert info["direction"] == [[0, 0, 1], [1, 0, 0], [0, 1, 0]]


@pytest.mark.parametrize("name", ["in.mgz", "in.mgh"])
@pytest.mark.parametrize("dtype", ["uint8", "int16", "int32", "float32"])
def test_mgh(opened, tmp_path, name, dtype):
    affine = scans.random_scan().affine
    nibabel.MGHImage(VALUES.T.astype(dtype), scans.FLIP @ affine).to_filename(tmp_path / name)
    scans.assert_same(opened(name, "--volume", 2), scans.Scan(VALUES[1].T, affine))


@pytest.mark.parametrize("order", ["zyx", "xzy"])
@pytest.mark.parametrize("write", [write_minc1, write_minc2])
def test_minc(opened, tmp_path, write, order):
    write(tmp_path / "in.mnc", order)
    image = nibabel.load(tmp_path / "in.mnc")
    expected = scans.Scan(image.get_fdata()[1].T, (scans.FLIP @ image.affine)[:, [2, 1, 0, 3]])
    scans.assert_same(opened("in.mnc", "--volume", 2), expected, 1e-5)
    if write is write_minc1:
        (tmp_path / "in.mnc.gz").write_bytes(gzip.compress((tmp_path / "in.mnc").read_bytes()))
        scans.assert_same(opened("in.mnc.gz", "--volume", 2), expected, 1e-5)


@pytest.mark.parametrize("given", ["in/part.vgi", "in/part.vol", "in", "in.zip"])
@pytest.mark.parametrize("name", ["D:\\scans\\part.vol", "its old name.vol"])
def test_vgi(volumes, listed, tmp_path, given, name):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/part.vol").write_bytes(b"head" + VALUES[0].astype("<u2").tobytes())
    (tmp_path / "in/part.vgi").write_text(vgi_text([name], 9), "latin-1", newline="\r\n")
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        for file in (tmp_path / "in").iterdir():
            archive.write(file, file.name)
    assert np.array_equal(volumes(given), VALUES[:1])
    assert listed(given)[0]["spacing"] == pytest.approx([0.02, 0.02, 0.03])


def test_vgi_of_several_files_and_a_decimal_comma(volumes, listed, tmp_path):
    for n, part in enumerate(np.split(VALUES[0].astype("<u2"), 3)):
        (tmp_path / f"{n}.raw").write_bytes(b"head" + part.tobytes())
    (tmp_path / "in.vgi").write_text(vgi_text(["0.raw", "1.raw", "2.raw"], 3, "0,5 0,5 1,5", "mm"))
    assert np.array_equal(volumes("in.vgi"), VALUES[:1])
    assert listed("in.vgi")[0]["spacing"] == [0.5, 0.5, 1.5]
