"""Tests TIFF files and folders of slices against tifffile."""

import json

import numpy as np
import pytest
import scans
import tifffile


def write_slices(folder, values, name, numbers=None):
    folder.mkdir(exist_ok=True)
    for number, pixels in zip(numbers or range(99), values.T, strict=False):
        tifffile.imwrite(folder / name.format(number), pixels)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"bigtiff": True, "byteorder": ">"},
        {"compression": "zlib", "predictor": True, "rowsperstrip": 5},
        {"tile": (16, 16)},
    ],
)
@pytest.mark.parametrize("dtype", ["uint8", "int16", "uint32"])
def test_pages(opened, tmp_path, options, dtype):
    values = scans.random_scan(dtype, 0, 250).values
    tifffile.imwrite(tmp_path / "a.tif", values.T, photometric="minisblack", **options)
    assert np.array_equal(opened("a.tif").values, values)


@pytest.mark.parametrize("one_directory", [False, True])
def test_imagej_spacing(opened, tmp_path, one_directory):
    values = scans.random_scan("uint16", 0, 65535).values
    metadata = {"axes": "ZYX", "unit": "micron", "spacing": 30}
    imagej = {"imagej": True, "resolution": (0.1, 0.05), "metadata": metadata, "byteorder": ">"}
    tifffile.imwrite(tmp_path / "a.tif", values.T, truncate=one_directory, **imagej)
    found = opened("a.tif")
    assert np.array_equal(found.values, values)
    np.testing.assert_allclose(found.spacing, [0.01, 0.02, 0.03], rtol=1e-6)


def test_slices_go_in_natural_order_and_channels_apart(cli, opened, tmp_path):
    first, second = (scans.random_scan(seed=seed).values for seed in (1, 2))
    write_slices(tmp_path / "rec", first, "run2_z{}_ch0.TIF")
    tifffile.imwrite(tmp_path / "rec/run2_preview.tif", np.zeros((3, 3), "uint8"))
    assert np.array_equal(opened("rec").values, first)
    write_slices(tmp_path / "rec", second, "run2_z{}_ch1.TIF")
    assert len(json.loads(cli("info", "rec", "--json").stdout)["volumes"]) == 2
    assert np.array_equal(opened("rec/run2_z4_ch1.TIF").values, second)


@pytest.mark.parametrize(("numbers", "places"), [([10, 20, 30], [0, 1, 2]), ([1, 2, 5], [0, 1, 4])])
def test_slices_keep_the_places_of_their_numbers(cli, opened, tmp_path, numbers, places):
    values = scans.random_scan().values
    write_slices(tmp_path / "rec", values, "{}.tif", numbers)
    found = opened("rec", "--spacing", "2")
    assert found.values.shape[2] == places[-1] + 1 and found.spacing[2] == 2
    assert np.array_equal(found.values[:, :, places], values[:, :, :3])
    assert ("some are missing" in cli("info", "rec").stdout) == (places[-1] > 2)


def test_grey_in_three_channels_opens_and_colour_does_not(cli, opened, tmp_path):
    grey = scans.random_scan("uint8", 0, 255).values
    rgb = np.stack([grey.T] * 3, axis=-1)
    tifffile.imwrite(tmp_path / "a.tif", rgb)
    assert np.array_equal(opened("a.tif").values, grey)
    rgb[-1, -1, -1, 2] ^= 1
    tifffile.imwrite(tmp_path / "a.tif", rgb)
    assert "colour" in cli("info", "a.tif", status=1).stderr


def test_a_slice_that_is_cut_or_differs_is_named(cli, tmp_path):
    write_slices(tmp_path / "rec", scans.random_scan().values, "{}.tif")
    odd = tmp_path / "rec/7.tif"
    odd.write_bytes(odd.read_bytes()[:-100])
    assert "7.tif: the TIFF file is truncated" in cli("info", "rec", status=1).stderr
    tifffile.imwrite(odd, np.zeros((3, 3), "int16"))
    assert "7.tif: slice 8 is 3x3" in cli("info", "rec", status=1).stderr


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32"])
def test_export(cli, opened, tmp_path, dtype):
    scan = scans.random_scan("uint8", 0, 250)
    scans.write_nifti(scan, tmp_path / "in.nii")
    said = cli("process", "in.nii", "-o", "a.tif", "--output-type", dtype).stderr
    assert "not the position or orientation" in said
    with tifffile.TiffFile(tmp_path / "a.tif") as file:
        assert np.array_equal([page.asarray() for page in file.pages], scan.values.T)
        assert file.asarray().dtype == dtype
        assert file.imagej_metadata["unit"] == "mm"
        spacing = [*(1 / np.array(file.pages[0].resolution)), file.imagej_metadata["spacing"]]
    np.testing.assert_allclose(spacing, scan.spacing, rtol=1e-6)
    scans.assert_same(opened("a.tif"), scans.Scan(scan.values, np.diag([*scan.spacing, 1])))


def test_ome_spacing_is_read(cli, opened, tmp_path):
    sizes = {"PhysicalSizeX": 2, "PhysicalSizeY": 3, "PhysicalSizeZ": 4, "PhysicalSizeZUnit": "mm"}
    tifffile.imwrite(
        tmp_path / "a.ome.tif", np.zeros((5, 6, 7), "u2"), metadata={"axes": "ZYX"} | sizes
    )
    np.testing.assert_allclose(opened("a.ome.tif").spacing, [0.002, 0.003, 4])


@pytest.mark.parametrize(
    ("axes", "kind"),
    [
        ("TZCYX", {"imagej": True}),
        ("TYX", {"imagej": True}),
        ("CZTYX", {"ome": True}),
        ("TCZYX", {"ome": True}),
        ("TYX", {"ome": True}),
        ("ZCYX", {}),
        ("TZYX", {}),
    ],
)
def test_channels_and_time_points_are_volumes(cli, opened, tmp_path, axes, kind):
    lengths = {"T": 3, "C": 2, "Z": 5, "Y": 6, "X": 7}
    whole = np.random.default_rng(0).integers(0, 999, [lengths[a] for a in axes], "u2")
    tifffile.imwrite(
        tmp_path / "a.tif", whole, photometric="minisblack", metadata={"axes": axes}, **kind
    )
    ordered = whole.transpose([axes.index(a) for a in "TCZYX" if a in axes])
    expected = ordered.reshape(-1, lengths["Z"] if "Z" in axes else 1, 6, 7)
    cli("process", "a.tif", "-o", "out.nii", status=2)
    for number, volume in enumerate(expected, 1):
        assert np.array_equal(opened("a.tif", "--volume", number).values, volume.T)


def test_pages_of_unknown_depth_are_refused(cli, tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", np.zeros((2, 5, 16, 16), "u2"), photometric="minisblack")
    assert "which axis is the depth" in cli("info", "a.tif", status=1).stderr


@pytest.mark.parametrize("name", ["a_t{t:02}_z{z}.tif", "z{z}t{t}.tif", "a_{z:03}_ch{t}.tif"])
def test_names_tell_depth_from_time_and_channels(opened, tmp_path, name):
    (tmp_path / "rec").mkdir()
    for t, z in np.ndindex(7, 3):
        tifffile.imwrite(
            tmp_path / "rec" / name.format(t=t, z=z), np.full((4, 4), 10 * t + z, "u1")
        )
    assert opened("rec", "--volume", 5).values[0, 0].tolist() == [40, 41, 42]


@pytest.mark.parametrize(("stated", "microns"), [({}, 1), ({"spacing": "0,5"}, 0.5)])
def test_the_distance_of_imagej_slices(opened, tmp_path, stated, microns):
    metadata = {"axes": "ZYX", "unit": "micron"} | stated
    values = np.zeros((5, 6, 7), "u1")
    tifffile.imwrite(tmp_path / "a.tif", values, imagej=True, resolution=(4, 4), metadata=metadata)
    np.testing.assert_allclose(1000 * opened("a.tif").spacing, [0.25, 0.25, microns])


@pytest.mark.parametrize(
    ("more", "options"),
    [
        ({"spacing": 4}, {"resolution": (5e3, 2.5e3), "resolutionunit": "CENTIMETER"}),
        ({"spacing": 4000, "yunit": "mm", "zunit": "nm"}, {"resolution": (0.5, 250)}),
    ],
)
def test_each_axis_of_imagej_has_its_unit(opened, tmp_path, more, options):
    metadata = {"axes": "ZYX", "unit": "um"} | more
    values = np.zeros((5, 6, 7), "u2")
    tifffile.imwrite(tmp_path / "a.tif", values, imagej=True, metadata=metadata, **options)
    np.testing.assert_allclose(opened("a.tif").spacing, [0.002, 0.004, 0.004], rtol=1e-6)


def test_a_second_sample_is_dropped_only_if_it_is_opacity(volumes, opened, tmp_path):
    values = np.arange(5 * 6 * 7 * 2, dtype="u2").reshape(5, 6, 7, 2)
    grey = {"photometric": "minisblack", "planarconfig": "contig"}
    tifffile.imwrite(tmp_path / "a.tif", values, extrasamples=["unassalpha"], **grey)
    assert np.array_equal(opened("a.tif").values, values[..., 0].T)
    tifffile.imwrite(tmp_path / "a.tif", values, extrasamples=["unspecified"], **grey)
    assert np.array_equal(volumes("a.tif"), np.moveaxis(values, -1, 0))
