"""NIfTI, NRRD and MetaImage files of other than three plain axes, from outside writers."""

import gzip

import nibabel
import nrrd
import numpy as np
import pytest
import scans
import SimpleITK
from scipy import ndimage

SERIES = np.random.default_rng(0).integers(-900, 900, (3, 5, 6, 7)).astype("int16")
AXES = [[0.5, 0, 0], [0, 0.75, 0], [0, 0, 2]]
SUFFIXES = ["nii.gz", "nrrd", "nhdr", "mha", "mhd"]


def write_itk(image, path):
    image.SetSpacing([0.5, 0.75, 2, 3][: image.GetDimension()])
    image.SetOrigin([4, -5, 6, 0][: image.GetDimension()])
    SimpleITK.WriteImage(image, path, useCompression=path.suffix in (".mha", ".nrrd"))
    return path


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("kind", ["time", "channel"])
def test_a_fourth_axis_gives_volumes(volumes, listed, tmp_path, suffix, kind):
    parts = [SimpleITK.GetImageFromArray(values) for values in SERIES]
    join = SimpleITK.JoinSeries if kind == "time" else SimpleITK.Compose
    path = write_itk(join(parts), tmp_path / f"in.{suffix}")
    assert np.array_equal(volumes(path), SERIES)
    last = listed(path)[-1]
    assert (last["spacing"], last["origin"]) == ([0.5, 0.75, 2], [4, -5, 6])
    assert last["description"] == ("(volume 3)" if kind == "time" else "(channel 3)")


@pytest.mark.parametrize("suffix", ["nrrd", "mha"])
def test_a_flat_image_is_one_slice_of_unknown_thickness(volumes, listed, tmp_path, suffix):
    path = write_itk(SimpleITK.GetImageFromArray(SERIES[0, 0]), tmp_path / f"in.{suffix}")
    assert np.array_equal(volumes(path), SERIES[:1, :1])
    [info] = listed(path)
    assert info["spacing"][:2] == [0.5, 0.75] and not info["spacingKnown"]


@pytest.mark.parametrize("encoding", ["raw", "gzip", "ascii"])
@pytest.mark.parametrize("place", range(4))
def test_nrrd_with_its_list_on_any_axis(volumes, tmp_path, place, encoding):
    kinds, directions = ["domain"] * 3, list(AXES)
    kinds.insert(place, "list")
    directions.insert(place, [np.nan] * 3)
    header = {"space": "LPS", "kinds": kinds, "space directions": directions, "encoding": encoding}
    nrrd.write(str(tmp_path / "in.nrrd"), np.moveaxis(SERIES.T, 3, place), header)
    assert np.array_equal(volumes("in.nrrd"), SERIES)


def test_a_sequence_of_3d_slicer_has_its_times(cli, tmp_path):
    header = {
        "space": "LPS",
        "kinds": ["list", "domain", "domain", "domain"],
        "space directions": [[np.nan] * 3, *AXES],
        "units": ["ms", "", "", ""],
        "axis 0 index values": "0 250 1500",
    }
    nrrd.write(str(tmp_path / "in.seq.nrrd"), np.moveaxis(SERIES.T, 3, 0), header)
    cli("process", "in.seq.nrrd", "--step", "region", "--curves", "c.csv")
    rows = np.genfromtxt(tmp_path / "c.csv", delimiter=",", names=True)
    assert list(rows["time_s"]) == [0, 0.25, 1.5]
    assert rows["mean"] == pytest.approx(SERIES.mean(axis=(1, 2, 3)))


NHDR = "NRRD0005\ntype: short\ndimension: 3\nsizes: 7 6 5\nendian: little\nencoding: {}\n{}\n"
MHD = "NDims = 3\nDimSize = 7 6 5\nElementType = MET_SHORT\nHeaderSize = 7\nElementDataFile = {}\n"
NAMES = "".join(f"\ns{k:03}.bin" for k in range(10, 0, -2))


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("a.nhdr", NHDR.format("raw", "line skip: 2\nbyte skip: 3\ndata file: LIST" + NAMES)),
        ("a.nhdr", NHDR.format("raw", "byte skip: -1\ndata file: s%03d.bin 10 2 -2")),
        ("a.nhdr", NHDR.format("gzip", "line skip: 1\ndata file: s%03d.gz 10 2 -2 2")),
        ("a.mhd", MHD.format("LIST 2D" + NAMES).replace("\n", "\r\n")),
        ("a.mhd", MHD.format("s%03d.bin 10 2 -2")),
    ],
)
def test_lists_of_data_files(cli, volumes, tmp_path, name, header):
    for k, pixels in zip(range(10, 0, -2), SERIES[0], strict=True):
        (tmp_path / f"s{k:03}.bin").write_bytes(b"a\nb\nxyz" + pixels.tobytes())
        (tmp_path / f"s{k:03}.gz").write_bytes(b"title\n" + gzip.compress(pixels.tobytes()))
    (tmp_path / name).write_text(header, newline="")
    assert np.array_equal(volumes(name), SERIES[:1])
    for file in tmp_path.glob("s006.*"):
        file.unlink()
    assert "s006" in cli("info", name, status=1).stderr


@pytest.mark.parametrize("name", ["in.hdr", "in.img", "in.img.gz"])
@pytest.mark.parametrize("order", "<>")
def test_analyze_has_no_orientation(volumes, listed, tmp_path, name, order):
    header = nibabel.AnalyzeHeader(endianness=order)
    image = nibabel.AnalyzeImage(SERIES[0].T, np.diag([-0.5, 0.75, 2, 1]), header, dtype="int16")
    image.to_filename(tmp_path / name)
    assert np.array_equal(volumes(name), SERIES[:1])
    [info] = listed(name)
    assert info["spacing"] == [0.5, 0.75, 2] and "left from right" in " ".join(info["notices"])


@pytest.mark.parametrize("skew", [0.05, -0.4])
def test_a_sheared_scan_and_its_mask_are_resampled_in_place(cli, opened, tmp_path, skew):
    affine = scans.random_scan().affine @ [
        [1, skew, 0.3, 0],
        [0, 1, 0, 0],
        [0, 0, 1, 0],
        [0, 0, 0, 1],
    ]
    ramp = np.tensordot([3.0, 5, 7], np.indices((20, 30, 9)), 1).astype("float32")
    mask = np.zeros(ramp.shape, "uint8")
    mask[5:12, 18:27, 2:6] = 1
    for name, values in (("in.nii", ramp), ("mask.nii", mask)):
        scans.write_nifti(scans.Scan(values, affine), tmp_path / name)
    found = opened("in.nii", "--with-labels", "mask.nii", "--labels", "l.nii")
    directions = found.affine[:3, :3] / found.spacing
    assert directions.T @ directions == pytest.approx(np.eye(3), abs=1e-6)
    to_source = np.linalg.solve(affine, found.affine)
    at = np.tensordot(to_source[:3], [*np.indices(found.values.shape), 0 * found.values + 1], 1)
    expected = ndimage.map_coordinates(ramp, at, order=1, cval=np.nan)
    assert np.isfinite(expected).sum() > 0.7 * ramp.size
    assert np.nanmax(abs(found.values - expected)) < 1e-3
    labels = scans.read(tmp_path / "l.nii").values
    centre = np.mean(at[:, labels > 0], axis=1)
    assert labels.sum() == mask.sum() and centre == pytest.approx([8, 22, 3.5], abs=0.2)
    assert "sheared" in cli("info", "in.nii").stdout


@pytest.mark.parametrize("suffix", ["nii", "nrrd", "mha"])
@pytest.mark.parametrize("dtype", ["int64", "uint64"])
def test_integers_of_64_bits(volumes, tmp_path, suffix, dtype):
    values = abs(SERIES[:1]).astype(dtype) + 2**40
    path = write_itk(SimpleITK.GetImageFromArray(values[0]), tmp_path / f"in.{suffix}")
    assert np.array_equal(volumes(path), values)
