"""Tests MetaImage against SimpleITK, NIfTI pairs against NiBabel, and raw files with a sidecar."""

import nibabel
import numpy as np
import pytest
import scans
import SimpleITK


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("name", ["a.mha", "a b.mhd"])
def test_reading_metaimage(cli, tmp_path, name, compressed):
    scan = scans.random_scan()
    image = SimpleITK.ReadImage(scans.write_nifti(scan, tmp_path / "in.nii"))
    SimpleITK.WriteImage(image, tmp_path / name, useCompression=compressed)
    cli("process", name, "-o", "out.nii")
    scans.assert_same(scans.read(tmp_path / "out.nii"), scan)


@pytest.mark.parametrize("name", ["a.mha", "a 100%.mhd", "a.nrrd", "a.nhdr", "a.nii.gz"])
def test_exports_open_in_simpleitk(cli, tmp_path, name):
    scan = scans.random_scan()
    scan.affine[:3, 0] *= -1
    cli("process", scans.write_nifti(scan, tmp_path / "in.nii"), "-o", name)
    scans.assert_same(scans.from_itk(SimpleITK.ReadImage(tmp_path / name)), scan)


@pytest.mark.parametrize("name", ["a.mhd", "a.tif"])
def test_exports_remember_the_unit(cli, name):
    cli("phantom", "--size", "9x8x7", "-o", name)
    assert " HU\n" in cli("info", name).stdout


@pytest.mark.parametrize("name", ["a.hdr", "a.img"])
def test_a_nifti_pair(cli, tmp_path, name):
    scan = scans.random_scan()
    nibabel.Nifti1Pair(scan.values, scans.FLIP @ scan.affine).to_filename(tmp_path / "a.img")
    cli("process", name, "-o", "out.nrrd")
    scans.assert_same(scans.read(tmp_path / "out.nrrd"), scan)


@pytest.mark.parametrize("name", ["core.raw", "core.dat"])
def test_a_dat_sidecar(cli, tmp_path, name):
    values = scans.random_scan("uint16", 0, 65535).values
    (tmp_path / "core.raw").write_bytes(values.tobytes("F"))
    (tmp_path / "core.dat").write_bytes(
        b"ObjectFileName: D:\\scans\\core.raw\r\n\r\nResolution:\t23 17 11\r\n"
        b"SliceThickness: 0.02 0.02 0.04\r\nFormat: USHORT\r\n"
    )
    cli("process", name, "-o", "out.nii")
    expected = scans.Scan(values, np.diag([0.02, 0.02, 0.04, 1]))
    scans.assert_same(scans.read(tmp_path / "out.nii"), expected)


@pytest.mark.parametrize(("name", "ending"), [(".\\data\\v.raw", "\r\n"), ("data/v.raw", "\r")])
def test_headers_from_other_systems(opened, tmp_path, name, ending):
    values = np.arange(24, dtype="uint8").reshape(2, 3, 4)
    (tmp_path / "data").mkdir()
    values.tofile(tmp_path / "data/v.raw")
    lines = ["NDims = 3", "DimSize = 4 3 2", "ElementType = MET_UCHAR", f"ElementDataFile = {name}"]
    (tmp_path / "v.mhd").write_bytes("".join(line + ending for line in lines).encode())
    assert np.array_equal(opened("v.mhd").values.T, values)
