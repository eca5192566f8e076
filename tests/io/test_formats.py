"""Tests NIfTI, NRRD and raw files against NiBabel, pynrrd and NumPy."""

import filecmp
import json
import zlib

import numpy as np
import pytest
import scans

RANGES = {
    "uint8": (0, 255),
    "int8": (-128, 127),
    "uint16": (0, 65535),
    "int16": (-32768, 32767),
    "uint32": (4_000_000_000, 4_000_065_535),
    "int32": (-100_000, -40_000),
}


def info(cli, *arguments):
    (volume,) = json.loads(cli("info", *arguments, "--json").stdout)["volumes"]
    return volume


@pytest.mark.parametrize("name", ["a.nii", "a.NII.GZ", "a.nrrd", "a b.nhdr"])
@pytest.mark.parametrize("dtype", RANGES)
def test_integers_and_geometry_survive_export_and_reopening(cli, tmp_path, name, dtype):
    scan = scans.random_scan(dtype, *RANGES[dtype], seed=len(name))
    scan.affine[:3, 2] *= -1 if dtype.startswith("u") else 1  # unsigned types get left-handed axes
    scans.write_nifti(scan, tmp_path / "in.nii.gz")
    cli("process", "in.nii.gz", "-o", name)
    cli("process", name, "-o", "again.nrrd")
    for written in (name, "again.nrrd"):
        found = scans.read(tmp_path / written)
        scans.assert_same(found, scan)
        assert found.values.dtype == dtype


def test_real_numbers_are_converted_exactly(cli, tmp_path):
    scan = scans.random_scan("float64", -1.5, 7)
    scan.values[5, 5, 5] = np.nan
    scans.write_nifti(scan, tmp_path / "in.nii")
    assert "1 voxels are NaN" in cli("process", "in.nii", "-o", "out.nii").stderr
    np.testing.assert_array_equal(scans.read(tmp_path / "out.nii").values, scan.values, strict=True)


@pytest.mark.parametrize("endian", ["little", "big"])
@pytest.mark.parametrize("dtype", [*RANGES, "float32", "float64"])
def test_raw_layouts(cli, tmp_path, dtype, endian):
    values = scans.random_scan(dtype, 0, 100).values.round()
    stored = values.astype(values.dtype.newbyteorder("<" if endian == "little" else ">"))
    (tmp_path / "scan.bin").write_bytes(b"header!" + stored.tobytes("F"))
    layout = ["--raw", "23x17x11", "--type", dtype, "--endian", endian, "--offset", 7]
    cli("process", "scan.bin", *layout, "--spacing", "0.5,1,2", "-o", "out.nii")
    scans.assert_same(scans.read(tmp_path / "out.nii"), scans.Scan(values, np.diag([0.5, 1, 2, 1])))


def test_a_raw_export_states_its_layout_and_opens_by_its_name(cli, tmp_path):
    scan = scans.random_scan()
    scans.write_nifti(scan, tmp_path / "in.nii")
    name = "out_23x17x11_int16.raw"
    assert "23x17x11 int16, little-endian" in cli("process", "in.nii", "-o", name).stderr
    assert np.array_equal(scans.read_raw(tmp_path / name, "<i2", (23, 17, 11)), scan.values)
    reopened = info(cli, name)
    assert (reopened["size"], reopened["min"], reopened["max"]) == ([23, 17, 11], -1000, 3000)
    assert "spacing is unknown" in reopened["notices"][0]


@pytest.mark.parametrize("name", ["a.nii.gz", "a.nrrd"])
def test_exports_remember_the_unit_and_an_unknown_orientation(cli, name):
    cli("phantom", "--size", "9x8x7", "-o", name)
    reopened = info(cli, name)
    assert (reopened["modality"], reopened["unit"], reopened["notices"]) == ("CT", "HU", [])
    cli("phantom", "--size", "9x8x7", "-o", "a.raw")
    cli("process", "a.raw", "--raw", "9x8x7", "-o", name)
    assert "spacing is unknown" in info(cli, name)["notices"][0]
    assert "orientation is unknown" in info(cli, name)["notices"][1]


def test_a_detached_header_spares_a_raw_file_that_is_not_its_own(cli, tmp_path):
    (tmp_path / "other.raw").write_text("precious")
    for name in ("other.nhdr", "other.nhdr", "own.nhdr", "own.nhdr"):
        cli("phantom", "--size", "9x8x7", "-o", name)
        assert scans.read(tmp_path / name).values.shape == (9, 8, 7)
    assert (tmp_path / "other.raw").read_text() == "precious"
    data = sorted(file.name for file in tmp_path.glob("*.raw"))
    assert data == ["other.nhdr.raw", "other.raw", "own.raw"]


def test_a_large_compressed_export_is_one_gzip_member(cli, tmp_path):
    scan = scans.random_scan(size=(301, 300, 130))
    scans.write_nifti(scan, tmp_path / "in.nii")
    cli("process", "in.nii", "-o", "out.nii.gz")
    inflater = zlib.decompressobj(wbits=31)
    assert inflater.decompress((tmp_path / "out.nii.gz").read_bytes())[352:] == scan.values.tobytes(
        "F"
    )
    assert inflater.eof
    assert not inflater.unused_data


def test_compression_of_any_content_is_whole_and_repeatable(cli, tmp_path):
    """Each slice is one gzip block of its own kind: constant, sparse, noisy or incompressible."""
    random = np.random.default_rng(0)
    levels, shares = 2 ** random.integers(0, 17, 1500), random.choice([1e-4, 0.01, 0.5, 1], 1500)
    values = random.integers(0, levels, (128, 128, 1500)) * (
        random.random((128, 128, 1500)) < shares
    )
    scans.write_nifti(scans.Scan(values.astype("uint16"), np.eye(4)), tmp_path / "in.nii")
    for name in ("a.nii.gz", "b.nii.gz", "a.nii"):
        cli("process", "in.nii", "-o", name)
    first, second, plain = (tmp_path / name for name in ("a.nii.gz", "b.nii.gz", "a.nii"))
    assert filecmp.cmp(first, second, shallow=False)
    assert zlib.crc32(zlib.decompress(first.read_bytes(), 31)) == zlib.crc32(plain.read_bytes())
    assert first.stat().st_size < plain.stat().st_size / 2


def test_output_type_converts_but_never_clips(cli, tmp_path):
    scan = scans.random_scan("int16", -5, 100)
    scans.write_nifti(scan, tmp_path / "in.nii")
    for dtype in ("int8", "float64"):
        cli("process", "in.nii", "-o", "out.nii", "--output-type", dtype)
        assert scans.read(tmp_path / "out.nii").values.dtype == dtype
        scans.assert_same(scans.read(tmp_path / "out.nii"), scan)
    refused = cli("process", "in.nii", "-o", "out.nii", "--output-type", "uint16", status=1)
    assert "-5 to 100" in refused.stderr


def test_info_describes_the_geometry(cli, tmp_path):
    scan = scans.random_scan()
    found = info(cli, scans.write_nifti(scan, tmp_path / "in.nii"))
    axes = np.transpose(found["direction"]) * found["spacing"]
    np.testing.assert_allclose(np.column_stack([axes, found["origin"]]), scan.affine[:3], atol=1e-4)
    assert "23x17x11 voxels" in cli("info", "in.nii").stdout
