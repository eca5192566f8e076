"""Tests reading and writing OME-Zarr against the zarr and ome-zarr-models packages."""

import csv
import json
import resource
import shutil
from itertools import pairwise

import numcodecs
import numpy as np
import pytest
import scans
import zarr
from jobs import scan_of
from ome_zarr_models import v04
from zarr import codecs

SHAPE = (11, 17, 23)
CHUNKS = (4, 5, 8)


def noise(dtype="uint16", shape=SHAPE):
    """Returns random voxels in Zarr's axis order, with the slowest axis first."""
    low = 0 if np.dtype(dtype).kind == "u" else -100
    return np.random.default_rng(1).integers(low, 120, shape).astype(dtype)


def axes_of(names, unit="micrometer"):
    kinds = {"t": {"type": "time"}, "c": {"type": "channel"}}
    return [{"name": name} | kinds.get(name, {"type": "space", "unit": unit}) for name in names]


def transforms(scale, translation=None):
    moves = [{"type": "translation", "translation": translation}] if translation else []
    return [{"type": "scale", "scale": scale}, *moves]


def write_image(path, values, version=2, multiscale=None, more=None, **options):
    """Writes OME-NGFF 0.4 in Zarr 2, or 0.5 in Zarr 3, and returns the array."""
    names = "tczyx"[-values.ndim :]
    dataset = {"path": "0", "coordinateTransformations": transforms([1000] * values.ndim)}
    multiscale = {"axes": axes_of(names), "datasets": [dataset]} | (multiscale or {})
    ome = {"multiscales": [{k: v for k, v in multiscale.items() if v is not None}]} | (more or {})
    attributes = ome if version == 2 else {"ome": {"version": "0.5"} | ome}
    group = zarr.create_group(path, zarr_format=version, attributes=attributes)
    options = {"chunks": (2, 2, *CHUNKS)[-values.ndim :]} | options
    array = group.create_array("0", shape=values.shape, dtype=values.dtype, **options)
    array[...] = values
    return array


def edit(file, change):
    metadata = json.loads(file.read_text())
    metadata.update(change)
    file.write_text(json.dumps(metadata))


def volumes(cli, *arguments):
    return json.loads(cli("info", *arguments, "--json").stdout)["volumes"]


def levels_of(path):
    """Returns each resolution level as a scan, in the coordinates of OME-NGFF."""
    group = zarr.open_group(path, mode="r")
    levels = []
    for dataset in group.attrs["multiscales"][0]["datasets"]:
        scale, translation = dataset["coordinateTransformations"]
        affine = np.diag([*scale["scale"][::-1], 1.0])
        affine[:3, 3] = translation["translation"][::-1]
        levels.append(scans.Scan(group[dataset["path"]][...].T, affine))
    return levels


def blocks_of(fine, coarse):
    """Gathers the `fine` voxels under each `coarse` voxel on a last axis, padded with NaN."""
    steps = np.round(coarse.spacing / fine.spacing).astype(int)
    assert coarse.values.shape == tuple(-(-np.array(fine.values.shape) // steps))
    expected = fine.affine @ np.diag([*steps, 1.0])
    expected[:, 3] = fine.affine @ [*(steps - 1) / 2, 1]
    np.testing.assert_allclose(coarse.affine, expected, atol=1e-9)
    padding = [(0, -side % step) for side, step in zip(fine.values.shape, steps, strict=True)]
    padded = np.pad(fine.values.astype(float), padding, constant_values=np.nan)
    x, y, z = steps
    return np.stack([padded[i::x, j::y, k::z] for i, j, k in np.ndindex(x, y, z)], axis=-1)


def sharded(location, *inner):
    codec = codecs.ShardingCodec(chunk_shape=(2, 5, 4), codecs=inner, index_location=location)
    return {"chunks": (4, 10, 12), "serializer": codec, "compressors": None}


BIG_ENDIAN = codecs.BytesCodec(endian="big")
LAYOUTS = {
    "blosc-lz4": (2, "uint16", {"compressors": numcodecs.Blosc("lz4")}),
    "blosc-bits": (2, "int32", {"compressors": numcodecs.Blosc("zstd", shuffle=2)}),
    "zstd": (2, "int8", {"compressors": numcodecs.Zstd()}),
    "gzip-big": (2, ">i2", {"compressors": numcodecs.GZip()}),
    "zlib-fortran": (2, "float32", {"compressors": numcodecs.Zlib(), "order": "F"}),
    "plain-big": (2, ">i8", {"compressors": None}),
    "nested": (2, "uint8", {"chunk_key_encoding": {"name": "v2", "separator": "/"}}),
    "bool": (2, "bool", {}),
    "one-chunk": (2, "uint32", {"chunks": (64, 64, 64)}),
    "3-zstd": (3, "uint64", {}),
    "3-blosc": (3, "float64", {"compressors": codecs.BloscCodec()}),
    "3-big": (3, "uint16", {"serializer": BIG_ENDIAN, "compressors": codecs.Crc32cCodec()}),
    "3-checksums": (
        3,
        "int16",
        {"compressors": [codecs.Crc32cCodec(), codecs.GzipCodec(), codecs.Crc32cCodec()]},
    ),
    "3-dots": (3, "uint8", {"chunk_key_encoding": {"name": "default", "separator": "."}}),
    "3-old-keys": (3, "uint8", {"chunk_key_encoding": {"name": "v2", "separator": "."}}),
    "3-transposes": (
        3,
        "int16",
        {"filters": [codecs.TransposeCodec(order=order) for order in ([1, 2, 0], [1, 0, 2])]},
    ),
    "3-shards": (3, "uint16", {"shards": (8, 10, 16)}),
    "3-index-first": (
        3,
        "float32",
        sharded("start", codecs.TransposeCodec(order=[2, 0, 1]), BIG_ENDIAN, codecs.BloscCodec()),
    ),
    "3-plain-shards": (3, "int16", sharded("end", codecs.BytesCodec())),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_with_missing_chunks(opened, tmp_path, layout):
    version, dtype, options = LAYOUTS[layout]
    values = noise(dtype)
    values[:8, :10, :16] = values[8:, 15:] = 7
    write_image(tmp_path / "a.zarr", values, version, fill_value=values[0, 0, 0], **options)
    scans.assert_same(opened("a.zarr"), scans.Scan(values.T, np.eye(4)))


@pytest.mark.parametrize("compressor", [numcodecs.Blosc("lz4", blocksize=1 << 14), None])
def test_slabs_that_end_within_chunks(opened, tmp_path, compressor):
    """The scan is loaded 4 slices at a time."""
    values = noise("uint8", (1, 2, 13, 1000, 1000))
    write_image(tmp_path / "a.zarr", values, chunks=(1, 2, 5, 600, 300), compressors=compressor)
    assert np.array_equal(opened("a.zarr", "--volume", 2).values, values[0, 1].T)


@pytest.mark.parametrize("version", [2, 3])
def test_a_fill_value_that_is_not_a_number(cli, tmp_path, version):
    values = noise("float32")
    values[:4] = np.nan
    write_image(tmp_path / "a.zarr", values, version, fill_value=np.nan)
    assert f"{4 * 17 * 23} voxels are NaN" in " ".join(volumes(cli, "a.zarr")[0]["notices"])


@pytest.mark.parametrize(("unit", "mm"), [("nanometer", 1e-6), ("centimeter", 10), ("parrot", 1)])
def test_units_and_transformations(cli, tmp_path, unit, mm):
    multiscale = {
        "axes": axes_of("zyx", unit),
        "datasets": [{"path": "0", "coordinateTransformations": transforms([4, 3, 2], [7, 6, 5])}],
        "coordinateTransformations": transforms([10, 10, 100], [0, -1, 1]),
    }
    write_image(tmp_path / "a.zarr", noise(), multiscale=multiscale)
    [volume] = volumes(cli, "a.zarr")
    np.testing.assert_allclose(volume["spacing"], np.array([200, 30, 40]) * mm)
    np.testing.assert_allclose(volume["origin"], np.array([501, 59, 70]) * mm)
    notices = " ".join(volume["notices"])
    assert ("spacing is unknown" in notices) == (unit == "parrot")
    assert "orientation" in notices


@pytest.mark.parametrize("options", [{"version": 2}, {"version": 3, "shards": (2, 4, 8, 10, 8)}])
def test_each_time_point_and_channel_is_a_volume(cli, opened, tmp_path, options):
    values = noise(shape=(2, 3, 5, 6, 9))
    omero = {"omero": {"channels": [{"label": "DAPI"}, {"label": "GFP"}]}}
    write_image(tmp_path / "a.zarr", values, multiscale={"name": "fish"}, more=omero, **options)
    assert [volume["description"] for volume in volumes(cli, "a.zarr")] == [
        f"fish (time {time}, {channel})"
        for time in (1, 2)
        for channel in ("DAPI", "GFP", "channel 3")
    ]
    for number in (2, 6):
        expected = values.reshape(6, 5, 6, 9)[number - 1]
        assert np.array_equal(opened("a.zarr", "--volume", number).values, expected.T)


def test_older_versions_flat_images_and_bare_arrays(opened, tmp_path):
    values, old = noise(), {"datasets": [{"path": "0"}]}
    nested = {"chunk_key_encoding": {"name": "v2", "separator": "/"}}
    write_image(tmp_path / "0.2", values[None, None], multiscale=old | {"axes": None}, **nested)
    edit(tmp_path / "0.2/0/.zarray", {"dimension_separator": None})
    write_image(tmp_path / "0.3", values.T, multiscale=old | {"axes": ["x", "y", "z"]})
    zarr.create_array(tmp_path / "bare", data=values)
    zarr.create_group(tmp_path / "group").create_array("raw/s0", data=values)
    for name in ("0.2", "0.3", "bare", "bare/zarr.json", "group", "0.3/.zattrs"):
        assert np.array_equal(opened(name).values, values.T), name
    write_image(tmp_path / "flat", values[:2], multiscale={"axes": axes_of("cyx")})
    assert np.array_equal(opened("flat", "--volume", 2).values, values[1:2].T)


def test_the_series_of_bioformats2raw(cli, opened, tmp_path):
    root = zarr.create_group(tmp_path / "a", zarr_format=2, attributes={"bioformats2raw.layout": 3})
    root.create_group("OME")
    for series in (0, 2, 10):
        write_image(tmp_path / f"a/{series}", noise() + series)
    assert [volume["description"] for volume in volumes(cli, "a")] == ["0", "2", "10"]
    assert np.array_equal(opened("a", "--volume", 3).values, noise().T + 10)
    (tmp_path / "a/2/0/.zarray").write_text("{")
    assert "a/2/0/.zarray" in volumes(cli, "a")[1]["error"]
    assert np.array_equal(opened("a", "--volume", 3).values, noise().T + 10)


def test_stores_in_folders_and_zips(cli, opened, tmp_path):
    write_image(tmp_path / "study/a.zarr", noise())
    shutil.make_archive(tmp_path / "inside", "zip", tmp_path / "study/a.zarr")
    write_image(tmp_path / "study/b.zarr", noise() + 1, 3)
    shutil.make_archive(tmp_path / "both", "zip", tmp_path / "study")
    assert [volume["description"] for volume in volumes(cli, "study")] == ["a.zarr", "b.zarr"]
    assert np.array_equal(opened("inside.zip").values, noise().T)
    assert np.array_equal(opened("both.zip", "--volume", 2).values, noise().T + 1)


@pytest.mark.parametrize("version", [2, 3])
def test_labels_with_their_names_and_colours(cli, tmp_path, version):
    labels = noise("uint64") % 3
    styles = {
        "colors": [{"label-value": 2, "rgba": [10, 20, 30, 255]}],
        "properties": [{"label-value": 2, "name": "nucléus"}],
    }
    write_image(tmp_path / "a.zarr", noise(), version)
    zarr.create_group(tmp_path / "a.zarr/labels", zarr_format=version)
    write_image(tmp_path / "a.zarr/labels/cells", labels, version, more={"image-label": styles})
    cli("process", "a.zarr", "--with-labels", "a.zarr", "--labels", "l.ome.zarr")
    written = zarr.open_group(tmp_path / "l.ome.zarr", mode="r")
    assert np.array_equal(written["0"], labels)
    assert written.attrs["image-label"] == styles | {"version": "0.4"}

    write_image(tmp_path / "a.zarr/labels/nuclei", labels + 1, version)
    command = ["process", "a.zarr", "--labels", "l.nrrd", "--with-labels"]
    assert "such as a.zarr/labels/cells" in cli(*command, "a.zarr", status=1).stderr
    cli(*command, "a.zarr/labels/nuclei")
    assert np.array_equal(scans.read(tmp_path / "l.nrrd").values, labels.T + 1)


def with_dataset(**dataset):
    return {"multiscales": [{"datasets": [{"path": "0"} | dataset]}]}


@pytest.mark.parametrize(
    ("file", "change", "cause"),
    [
        ("0/.zarray", {"compressor": {"id": "lzma"}}, "codec 'lzma' is not supported"),
        ("0/.zarray", {"filters": [{"id": "delta"}]}, "filter 'delta' is not supported"),
        ("0/.zarray", {"dtype": "<c8"}, "type '<c8' is not supported"),
        ("0/.zarray", {"shape": [5]}, "1 dimensions"),
        ("0/.zarray", {"chunks": [0, 1, 1]}, "chunk shape"),
        ("0/.zarray", {"chunks": [1 << 30] * 3}, "larger than 2 GB"),
        ("0/.zarray", {"fill_value": -1}, "does not fit uint16"),
        ("0/.zarray", {"zarr_format": 1}, "zarr_format"),
        (".zattrs", with_dataset(path="../other/0"), "does not lead into the store"),
        (".zattrs", with_dataset(path="/other/0"), "does not lead into the store"),
        (".zattrs", with_dataset(coordinateTransformations=[{"type": "affine"}]), "'affine'"),
        (".zattrs", with_dataset(coordinateTransformations=transforms([1])), "for each axis"),
        (".zattrs", {"multiscales": [{"datasets": 5}]}, "metadata is damaged"),
        (".zattrs", {"deep": json.loads("[" * 300 + "]" * 300)}, "nested too deeply"),
        ("0/zarr.json", {"codecs": [{"name": "zfp"}]}, "codec 'zfp' is not supported"),
        ("0/zarr.json", {"chunk_grid": {"name": "rectilinear"}}, "grid 'rectilinear'"),
    ],
)
def test_faults_in_the_metadata_name_their_file(cli, tmp_path, file, change, cause):
    write_image(tmp_path / "a", noise(), 3 if file.endswith("json") else 2, chunks=SHAPE)
    edit(tmp_path / "a" / file, change)
    said = cli("info", "a", status=1).stderr
    assert f"error: a/{file}: " in said
    assert cause in said


@pytest.mark.parametrize(
    "layout", ["blosc-lz4", "zstd", "gzip-big", "plain-big", "3-big", "3-shards", "3-index-first"]
)
def test_a_truncated_chunk_is_an_error(cli, tmp_path, layout):
    version, dtype, options = LAYOUTS[layout]
    write_image(tmp_path / "a", noise(dtype), version, **options)
    name = "a/0/1.1.1" if version == 2 else "a/0/c/1/1/1"
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-9])
    said = cli("process", "a", "-o", "b.ome.zarr", status=1).stderr
    assert f"error: {name}: " in said
    assert "is damaged" in said
    assert not (tmp_path / "b.ome.zarr").exists()


def test_a_flipped_bit_and_a_broken_link_are_errors(cli, tmp_path):
    write_image(tmp_path / "a", noise(), 3, compressors=codecs.Crc32cCodec())
    chunk = tmp_path / "a/0/c/0/0/0"
    chunk.write_bytes(bytes([chunk.read_bytes()[0] ^ 1]) + chunk.read_bytes()[1:])
    assert "CRC-32C" in cli("info", "a", status=1).stderr
    chunk.unlink()
    chunk.symlink_to("not-fetched")
    assert "a/0/c/0/0/0: cannot open" in cli("info", "a", status=1).stderr


def test_sizes_in_the_metadata_are_not_trusted(cli, tmp_path):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))

    write_image(tmp_path / "a", noise()[None, None], compressors=None)
    for change, cause in [
        ({"chunks": [1, 1, 1000, 1000, 1000]}, "is damaged"),
        ({"shape": [1, 1, 1 << 35, 5, 5]}, "outside the limits"),
        ({"shape": [1 << 35, 1 << 35, 5, 5, 5]}, "time points and channels"),
    ]:
        edit(tmp_path / "a/0/.zarray", change)
        assert cause in cli("info", "a", status=1, preexec_fn=limit_memory).stderr


@pytest.mark.parametrize("dtype", ["uint8", "int16", "int32", "float32"])
def test_the_pyramid_holds_means_in_their_places(cli, tmp_path, dtype):
    scan = scan_of(noise(dtype, (259, 131, 71)), [0.5, 0.625, 2])
    scan.values[:128, :128, :64] = 0
    scans.write_nifti(scan, tmp_path / "in.nii")
    cli("process", "in.nii", "-o", "a.ome.zarr", "--output-type", dtype)
    v04.Image.from_zarr(zarr.open_group(tmp_path / "a.ome.zarr", mode="r"))
    assert not (tmp_path / "a.ome.zarr/0/0/0/0").exists()
    levels = levels_of(tmp_path / "a.ome.zarr")
    scans.assert_same(levels[0], scan)
    assert levels[0].values.dtype == dtype
    assert [level.spacing[2] for level in levels] == [2, 2, 2, 4]
    assert levels[-1].values.shape == (33, 17, 36)
    for fine, coarse in pairwise(levels):
        means = np.nanmean(blocks_of(fine, coarse), axis=-1)
        assert np.array_equal(coarse.values, means if dtype == "float32" else np.round(means))


def test_the_pyramid_of_labels_holds_the_most_frequent(cli, tmp_path):
    names = np.array([5, 9, 60000, 0])
    scans.write_nifti(scan_of(names[noise(shape=(131, 9, 7)) % 4], [1] * 3), tmp_path / "l.nii")
    cli("process", "l.nii", "--with-labels", "l.nii", "--labels", "l.ome.zarr")
    v04.ImageLabel.from_zarr(zarr.open_group(tmp_path / "l.ome.zarr", mode="r"))
    levels = levels_of(tmp_path / "l.ome.zarr")
    assert len(levels) == 3
    for fine, coarse in pairwise(levels):
        counts = (blocks_of(fine, coarse)[..., None] == names).sum(axis=-2)
        assert np.array_equal(coarse.values, names[counts.argmax(axis=-1)])


def test_large_slices_get_shallow_chunks(cli, tmp_path):
    values = np.add.outer(np.arange(3), np.arange(4096 * 4096) % 60001).astype("uint16")
    values.tofile(tmp_path / "in.raw")
    cli("process", "in.raw", "--raw", "4096x4096x3", "-o", "a.ome.zarr")
    group = zarr.open_group(tmp_path / "a.ome.zarr", mode="r")
    assert group["0"].chunks == (1, 512, 512)
    assert np.array_equal(group["0"][2].ravel(), values[2])
    assert group["1"][0, 0, 0] == values.reshape(3, 4096, 4096)[:2, :2, :2].mean()


def test_a_round_trip_keeps_geometry_unit_and_styles(cli, opened, tmp_path):
    scan = scans.random_scan()
    scans.write_dicom(scans.dicom_slices(scan), tmp_path / "ct")
    steps = ["--step=threshold min=900", '--step=describe name="a, b" color=1,2,3 lock=yes']
    cli("process", "ct", *steps, "-o", "a.ome.zarr", "--labels", "a.ome.zarr/")
    group = zarr.open_group(tmp_path / "a.ome.zarr", mode="r")
    assert v04.Image.from_zarr(group).labels.attributes.labels == ["labels"]
    v04.ImageLabel.from_zarr(group["labels/labels"])
    assert np.array_equal(group["labels/labels/0"], scan.values.T >= 900)
    scans.assert_same(opened("a.ome.zarr/"), scan)
    [volume] = volumes(cli, "a.ome.zarr")
    assert (volume["modality"], volume["unit"], volume["notices"]) == ("CT", "HU", [])

    outputs = ["--step=threshold label=2", "--labels", "l.ome.zarr", "--table", "t.csv"]
    cli("process", "ct", "--with-labels", "a.ome.zarr", *outputs)
    again = zarr.open_group(tmp_path / "l.ome.zarr", mode="r")
    assert np.array_equal(again["0"], np.where(scan.values.T >= 900, 1, 2))
    assert again.attrs["image-label"]["colors"] == [{"label-value": 1, "rgba": [1, 2, 3, 255]}]
    assert "a, b" in next(csv.DictReader((tmp_path / "t.csv").open())).values()


def test_unknown_geometry_stays_unknown(cli, tmp_path):
    noise().tofile(tmp_path / "in.raw")
    cli("process", "in.raw", "--raw", "23x17x11", "-o", "a.ome.zarr")
    [before], [after] = volumes(cli, "in.raw", "--raw", "23x17x11"), volumes(cli, "a.ome.zarr")
    assert after["notices"] == before["notices"] != []


def test_what_a_store_replaces(cli, tmp_path):
    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    write_image(tmp_path / "in.ome.zarr/0", noise())
    write_image(tmp_path / "old.ome.zarr", noise() + 1, 3)
    zarr.create_group(tmp_path / "in.ome.zarr", zarr_format=2)
    (tmp_path / "mine.ome.zarr").mkdir()
    (tmp_path / "mine.ome.zarr/thesis.txt").write_text("years of work")
    (tmp_path / "file.ome.zarr").write_text("text")
    (tmp_path / "link.ome.zarr").symlink_to("in.ome.zarr")
    before = files()
    command = ["process", "in.ome.zarr/0", "--step=threshold min=999"]
    for outputs, status, cause in [
        ("-o mine.ome.zarr", 1, "is not a Zarr store"),
        ("-o file.ome.zarr", 1, "is not a Zarr store"),
        ("-o in.ome.zarr/", 1, "its own input"),
        ("-o link.ome.zarr", 1, "its own input"),
        ("-o old.ome.zarr --table old.ome.zarr/t.csv", 2, "inside another"),
        ("-o old.ome.zarr/a.nii --labels old.ome.zarr", 2, "inside another"),
        ("-o old.ome.zarr --mesh empty.stl", 1, "no surface"),
    ]:
        assert cause in cli(*command, *outputs.split(), status=status).stderr
        assert files() == before

    cli(*command, "-o", "old.ome.zarr/")
    assert {path.name for path in (tmp_path / "old.ome.zarr").iterdir()} == {
        ".zattrs",
        ".zgroup",
        "0",
    }
    assert np.array_equal(levels_of(tmp_path / "old.ome.zarr")[0].values, noise().T)
    assert not list(tmp_path.glob(".voxelsmith*"))


def test_a_workspace_finds_its_store_again(cli, opened, tmp_path):
    values = noise(shape=(2, *SHAPE))
    write_image(tmp_path / "study/a.ome.zarr", values)
    cli("process", "study/a.ome.zarr/", "--volume", 2, "--step=clamp max=50", "-o", "study/w.vxs")
    (tmp_path / "study").rename(tmp_path / "moved")
    assert np.array_equal(opened("moved/w.vxs").values, np.minimum(values[1].T, 50))
    said = cli("process", "moved/w.vxs", "-o", "moved/a.ome.zarr", status=1).stderr
    assert "its own input" in said
