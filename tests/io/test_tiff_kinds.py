"""TIFF files with packed bits, several planes in a page, or OME's description, from tifffile."""

import numpy as np
import pytest
import tifffile

VALUES = np.random.default_rng(0).integers(0, 200, (2, 3, 5, 18, 21)).astype("uint16")
ONE, CHANNELS = VALUES[0, 0], VALUES[0]
GREY = {"photometric": "minisblack"}


@pytest.mark.parametrize(
    ("array", "options", "expected"),
    [
        (ONE > 99, {}, [ONE > 99]),
        (ONE > 99, {"tile": (16, 16), "compression": "zlib"}, [ONE > 99]),
        (ONE.astype("int64") - 2**40, {}, [ONE.astype("int64") - 2**40]),
        ((ONE / 8).astype("float16"), {"byteorder": ">"}, [ONE / 8]),
        (ONE, {"imagej": True}, [ONE]),
        (ONE, {"imagej": True, "metadata": {"axes": "CYX", "mode": "composite"}}, ONE[:, None]),
        (ONE, {"volumetric": True}, [ONE]),
        (ONE, {"volumetric": True, "tile": (16, 16), "compression": "zlib"}, [ONE]),
        (ONE[:3], {"photometric": "rgb", "planarconfig": "separate"}, [ONE[:3]]),
        (CHANNELS.swapaxes(0, 1), GREY | {"planarconfig": "separate"}, CHANNELS),
        (np.moveaxis(CHANNELS, 0, -1), GREY | {"planarconfig": "contig"}, CHANNELS),
        (ONE, {"truncate": True}, [ONE]),
        (ONE, {"ome": True}, [ONE]),
        (ONE, {"ome": True, "metadata": {"Channel": {"Name": list("abcde")}}}, ONE[:, None]),
        (VALUES.swapaxes(1, 2), {"imagej": True, "truncate": True}, np.concatenate(VALUES)),
    ],
)
def test_layouts(volumes, tmp_path, array, options, expected):
    tifffile.imwrite(tmp_path / "in.tif", array, **options)
    assert np.array_equal(volumes("in.tif"), expected)


def test_each_image_of_an_ome_tiff_is_a_volume(listed, opened, tmp_path):
    with tifffile.TiffWriter(tmp_path / "in.ome.tif") as file:
        for name, size, values in (("first", 2, CHANNELS), ("sec<ond", 3, VALUES[1, :1, :, 2:])):
            sizes = {f"PhysicalSize{axis}": size for axis in "XYZ"}
            file.write(values, metadata={"axes": "CZYX", "Name": name, **sizes}, **GREY)
    found = [(info["description"], info["spacing"][2]) for info in listed("in.ome.tif")]
    assert found[2:] == [("first (channel 3)", 0.002), ("sec<ond", 0.003)]
    assert np.array_equal(opened("in.ome.tif", "--volume", 4).values.T, VALUES[1, 0, :, 2:])


@pytest.mark.parametrize("given", ["set", "set/c1.ome.tif"])
def test_an_ome_tiff_that_is_spread_over_files(cli, volumes, tmp_path, given):
    (tmp_path / "set").mkdir()
    places = "".join(
        f'<TiffData FirstC="{c}" IFD="0" PlaneCount="5">'
        f'<UUID FileName="c{c}.ome.tif">u{c}</UUID></TiffData>'
        for c in range(3)
    )
    pixels = f'<Pixels DimensionOrder="XYZCT" SizeZ="5" SizeC="3" SizeT="1">{places}</Pixels>'
    for c, values in enumerate(CHANNELS):
        xml = f'<OME UUID="u{c}"><Image>{pixels}</Image></OME>'
        tifffile.imwrite(tmp_path / f"set/c{c}.ome.tif", values, description=xml, metadata=None)
    assert np.array_equal(volumes(given), CHANNELS)
    (tmp_path / "set/c2.ome.tif").unlink()
    assert "c2.ome.tif" in cli("info", given, status=1).stderr


def test_an_unknown_compression_is_named(cli, tmp_path):
    tifffile.imwrite(tmp_path / "in.tif", ONE, compression="zlib")
    with tifffile.TiffFile(tmp_path / "in.tif", mode="r+b") as file:
        for page in file.pages:
            page.tags["Compression"].overwrite(34712)
    assert "(JPEG 2000)" in cli("process", "in.tif", "-o", "out.nii", status=1).stderr
