"""Tests reading NIfTI, NRRD and MetaImage headers as other programs write them."""

import gzip
import re
import zipfile
import zlib

import nibabel
import numpy as np
import pytest
import scans


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
@pytest.mark.parametrize(("unit", "mm"), [("meter", 1e3), ("micron", 1e-3), ("unknown", 1)])
@pytest.mark.parametrize(("order", "form"), [("<", "qform"), (">", "sform")])
def test_nifti_versions_units_and_forms(opened, tmp_path, kind, unit, mm, order, form):
    scan = scans.reoriented(scans.random_scan(), [0, 1, 2], [0])
    image = kind(scan.values[..., None], None, kind.header_class(endianness=order), dtype="int16")
    getattr(image, f"set_{form}")(np.diag([1 / mm] * 3 + [1]) @ scans.FLIP @ scan.affine, code=1)
    image.header.set_xyzt_units(unit)
    image.to_filename(tmp_path / "in.nii")
    scans.assert_same(opened("in.nii"), scan)


@pytest.mark.parametrize(("slope", "scaled"), [(0, False), (np.nan, False), (2, True), (-3, True)])
def test_nifti_scaling(opened, tmp_path, slope, scaled):
    scan = scans.random_scan()
    data = bytearray(scans.write_nifti(scan, tmp_path / "in.nii").read_bytes())
    data[112:120] = np.float32([slope, 50]).tobytes()
    (tmp_path / "in.nii").write_bytes(data)
    expected = scan.values * slope + 50 if scaled else scan.values
    scans.assert_same(opened("in.nii"), scans.Scan(expected, scan.affine))


def test_a_sheared_sform_gives_way_to_the_qform(cli, opened, tmp_path):
    scan = scans.random_scan()
    image = nibabel.Nifti1Image(scan.values, None)
    sheared = scans.FLIP @ scan.affine
    sheared[:3, 1] += 0.05 * sheared[:3, 0]
    image.set_sform(sheared, code=2)
    image.to_filename(tmp_path / "in.nii")
    assert "sheared by 1.8 degrees" in cli("info", "in.nii").stdout
    image.header.set_qform(scans.FLIP @ scan.affine, code=1)
    image.to_filename(tmp_path / "in.nii")
    assert "qform was taken" in cli("info", "in.nii").stdout
    scans.assert_same(opened("in.nii"), scan)


def test_nifti_time_points(opened, tmp_path):
    scan = scans.random_scan(size=(9, 8, 7, 3))
    scans.write_nifti(scan, tmp_path / "in.nii.gz")
    for t in range(3):
        expected = scans.Scan(scan.values[..., t], scan.affine)
        scans.assert_same(opened("in.nii.gz", "--volume", t + 1), expected)


def words(numbers, separator=" "):
    return separator.join(map(str, np.ravel(numbers)))


@pytest.mark.parametrize(
    ("space", "signs"), [("RAS", [-1, -1, 1]), ("left-anterior-superior", [1, -1, 1])]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_detached_big_endian_nrrd_in_microns(cli, opened, tmp_path, space, signs, line_end):
    scan = scans.random_scan()
    i, j, k, origin = (f"({words(1000 * column * signs, ',')})" for column in scan.affine[:3].T)
    lines = ["NRRD0005", "# sizes: 1 1 1", "type: short", "dimension: 3", "sizes: 23 17 11"]
    lines += ["endian:=little", "endian: big", "encoding: raw", "byte skip: -1", f"space: {space}"]
    lines += [f"space directions: {i} {j} {k}", f"space origin: {origin}"]
    lines += ['space units: "um" "um" "microns"', "data file: my data.raw", ""]
    (tmp_path / "in.nhdr").write_bytes(line_end.join(lines).encode())
    assert "my data.raw" in cli("info", "in.nhdr", status=1).stderr
    (tmp_path / "my data.raw").write_bytes(b"junk!" + scan.values.astype(">i2").tobytes("F"))
    scans.assert_same(opened("in.nhdr"), scan)


def test_a_nrrd_with_spacings_alone(cli, opened, tmp_path):
    header = "NRRD0001\ntype: uchar\ndimension: 3\nsizes: 2 2 2\nspacings: 20 30 40\n"
    header += 'units: "um" "um" "um"\nencoding: raw\n\n'
    (tmp_path / "in.nrrd").write_bytes(header.encode() + bytes(8))
    np.testing.assert_allclose(opened("in.nrrd").spacing, [0.02, 0.03, 0.04])
    assert "orientation is unknown" in cli("info", "in.nrrd").stdout


@pytest.mark.parametrize(("origin", "axes"), [("Position", "Orientation"), ("Origin", "Rotation")])
@pytest.mark.parametrize(("header_size", "yes"), [(5, "True"), (-1, "1"), (5, "T")])
def test_metaimage_synonyms(cli, opened, tmp_path, origin, axes, header_size, yes):
    scan = scans.random_scan()
    lines = ["NDims = 3", "DimSize = 23 17 11", "ElementType = MET_SHORT", "ElementSize = 9 9 9"]
    lines += [f"ElementSpacing = {words(scan.spacing)}", f"{origin} = {words(scan.affine[:3, 3])}"]
    lines += [f"{axes} = {words((scan.affine[:3, :3] / scan.spacing).T)}"]
    lines += [
        f"ElementByteOrderMSB = {yes}",
        f"HeaderSize = {header_size}",
        "ElementDataFile = d.raw",
        "",
    ]
    (tmp_path / "in.mhd").write_bytes("\r\n".join(lines).encode())
    assert "d.raw" in cli("info", "in.mhd", status=1).stderr
    (tmp_path / "d.raw").write_bytes(b"junk!" + scan.values.astype(">i2").tobytes("F"))
    scans.assert_same(opened("in.mhd"), scan)


NRRD = b"NRRD0004\ntype: uchar\ndimension: 3\nsizes: 23 17 11\nencoding: "
META = b"NDims = 3\nDimSize = 23 17 11\nElementType = MET_UCHAR\n"
DAT = b"ObjectFileName: a.raw\nResolution: 23 17 11\nFormat: UCHAR\n"
BYTES = scans.random_scan("uint8", 0, 255).values
NIFTI = nibabel.Nifti1Image(BYTES, np.eye(4)).to_bytes()[:352]
FILES = {
    "a.nii": lambda data: NIFTI + data,
    "a.nii.gz": lambda data: gzip.compress(NIFTI + data),
    "a.nrrd": lambda data: NRRD + b"raw\n\n" + data,
    "gzip.nrrd": lambda data: NRRD + b"gzip\n\n" + gzip.compress(data),
    "a.nhdr": lambda data: NRRD + b"raw\ndata file: a.raw\n",
    "a.mha": lambda data: META + b"ElementDataFile = LOCAL\n" + data,
    "zlib.mha": lambda data: (
        META + b"CompressedData = True\nElementDataFile = LOCAL\n" + zlib.compress(data)
    ),
    "a.mhd": lambda data: META + b"ElementDataFile = a.raw\n",
    "a.dat": lambda data: DAT,
}


@pytest.mark.parametrize("name", FILES)
def test_data_that_is_longer_than_its_header_says_is_refused(cli, opened, tmp_path, name):
    def write(surplus):
        (tmp_path / "a.raw").write_bytes(data := BYTES.tobytes("F") + surplus)
        (tmp_path / name).write_bytes(FILES[name](data))

    # An editor may add a line break. A raw file with a sidecar must have the exact length.
    write(b"" if name == "a.dat" else b"\r\n")
    assert np.array_equal(opened(name).values, BYTES)
    write(bytes(23 * 17))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for member in [name, "a.raw"] if name.endswith(("nhdr", "mhd", "dat")) else [name]:
            archive.write(tmp_path / member, member)
    for arguments in [["info", name], *(["process", x, "-o", "v.nii"] for x in (name, "a.zip"))]:
        assert re.search("is longer than|is too long", cli(*arguments, status=1).stderr)
    assert not (tmp_path / "v.nii").exists()
