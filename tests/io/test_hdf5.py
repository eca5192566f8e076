"""HDF5 and NeXus files, written by h5py."""

import collections
import json
import subprocess

import h5py
import hdf5plugin
import numpy as np
import pytest

VALUES = np.random.default_rng(0).integers(0, 120, (2, 9, 20, 23))
STORAGE = {
    "contiguous": {},
    "chunked": {"chunks": (4, 8, 8)},
    "gzip": {"chunks": (4, 8, 16), "compression": "gzip", "shuffle": True},
    "lzf": {"chunks": (1, 20, 23), "compression": "lzf"},
    "checksum": {"chunks": (4, 8, 8), "compression": "gzip", "fletcher32": True},
    "blosc": {"chunks": (9, 8, 8), **hdf5plugin.Blosc()},
    "zstd": {"chunks": (2, 8, 8), **hdf5plugin.Zstd()},
}


@pytest.fixture
def file(tmp_path):
    with h5py.File(tmp_path / "in.h5", "w") as opened:
        yield opened


@pytest.mark.parametrize("storage", STORAGE)
@pytest.mark.parametrize("dtype", ["?", "<u2", ">i4", "<i8", "<f2", ">f8"])
def test_types_and_filters(volumes, file, dtype, storage):
    values = (VALUES[0] // 9).astype(dtype)
    file.create_dataset("exchange/data", data=values, **STORAGE[storage])
    file["exchange/theta"], file["preview"], file["name"] = np.arange(9), VALUES[0, 0], "Jane"
    file.close()
    assert np.array_equal(volumes("in.h5"), [values])


@pytest.mark.parametrize("bits", [12, 16])
def test_values_packed_by_the_n_bit_and_scale_offset_filters(volumes, file, bits):
    packed = h5py.h5t.STD_U16LE.copy()
    packed.set_precision(bits)
    creation = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    creation.set_chunk((4, 8, 8))
    creation.set_filter(h5py.h5z.FILTER_NBIT)
    h5py.h5d.create(file.id, b"a", packed, h5py.h5s.create_simple(VALUES[0].shape), creation)
    file["a"][...] = VALUES[0]
    file.create_dataset("b", data=VALUES[1], chunks=(4, 8, 8), scaleoffset=bits)
    file.close()
    assert np.array_equal(volumes("in.h5"), VALUES)


def test_chunks_that_were_never_written_hold_the_fill_value(volumes, file):
    data = file.create_dataset("a", (9, 20, 23), ">i2", fillvalue=-7, **STORAGE["gzip"])
    data[5:, 9:13, 3:] = VALUES[0, 5:, 9:13, 3:]
    expected = data[...]
    file.close()
    assert np.array_equal(volumes("in.h5"), [expected])


@pytest.mark.parametrize("chunks", [None, (3, 2, 2, 5)])
def test_named_axes_and_the_spacing_of_ilastik(volumes, listed, file, chunks):
    data = file.create_dataset("data", data=np.moveaxis(VALUES, 0, 2), chunks=chunks)
    data.attrs["axistags"] = json.dumps({"axes": [{"key": key} for key in "zycx"]})
    data.attrs["element_size_um"] = [4, 2, 1]
    file.close()
    assert np.array_equal(volumes("in.h5"), VALUES)
    assert listed("in.h5")[1]["spacing"] == [0.001, 0.002, 0.004]


def test_each_dataset_is_listed_once_by_its_path(listed, file):
    file["b/recon"], file["a"] = VALUES
    file["b/same"], file["soft"], file["b/loop"] = file["a"], h5py.SoftLink("/a"), file["b"]
    file.close()
    assert [info["description"] for info in listed("in.h5")] == ["/a", "/b/recon"]


def test_nexus_opens_its_signal_with_the_spacing_of_its_axes(volumes, listed, file):
    file["entry/instrument/dark"], file["entry/instrument/result"] = VALUES
    group = file.create_group("entry/data")
    group.attrs.update(NX_class="NXdata", signal="counts", axes=["z", "y", "x"])
    group["counts"] = h5py.SoftLink("/entry/instrument/result")
    for name, length, step in zip("zyx", VALUES.shape[1:], (30, 20, 10), strict=True):
        group[name] = step * np.arange(length)
        group[name].attrs["units"] = "um"
    file.close()
    assert np.array_equal(volumes("in.h5"), VALUES[1:])
    assert listed("in.h5")[0]["spacing"] == pytest.approx([0.01, 0.02, 0.03])


@pytest.mark.parametrize("way", ["link", "signal", "virtual", "storage", "minc"])
def test_no_other_file_is_reached(cli, file, tmp_path, way):
    other = tmp_path / "other.h5"
    with h5py.File(other, "w") as secret:
        secret["image"] = VALUES[0]
        secret["image"].attrs["dimorder"] = "zspace,yspace,xspace"
    if way == "virtual":
        layout = h5py.VirtualLayout(VALUES[0].shape, "i8")
        layout[...] = h5py.VirtualSource(other, "image", VALUES[0].shape)
        file.create_virtual_dataset("data", layout)
    elif way == "storage":
        file.create_dataset("data", (4, 4, 4), "u1", external=[(other, 0, 64)])
    else:
        file["minc-2.0/image/0/image"] = h5py.ExternalLink(other, "image")
        if way == "signal":
            file["minc-2.0/image/0"].attrs.update(NX_class="NXdata", signal="image")
    file.close()
    path = (tmp_path / "in.h5").rename(tmp_path / ("in.mnc" if way == "minc" else "in.nxs"))
    said = cli("info", path, status=1).stderr
    assert ("no greyscale MINC image" if way == "minc" else "other files") in said


def test_an_unknown_filter_is_named(cli, file):
    file.create_dataset("a", data=VALUES[0], **hdf5plugin.Bitshuffle())
    file.close()
    assert "Bitshuffle" in cli("info", "in.h5", status=1).stderr


def test_a_damaged_chunk_and_a_cut_file_are_errors(cli, file, tmp_path):
    chunk = file.create_dataset("a", data=VALUES[0], **STORAGE["gzip"]).id.get_chunk_info(3)
    file.close()
    contents = bytearray((tmp_path / "in.h5").read_bytes())
    contents[chunk.byte_offset + chunk.size // 2] ^= 0xFF
    for damaged in (contents, contents[:-100]):
        (tmp_path / "in.h5").write_bytes(damaged)
        said = cli("info", "in.h5", status=1).stderr
        assert "damaged" in said and len(said.splitlines()) == 1


def test_the_undefined_address_anywhere_in_the_metadata_is_no_crash(programs, file, tmp_path):
    """Erased flash memory reads as all ones, which HDF5 takes for its undefined address."""
    data = file.create_dataset("entry/data", data=VALUES[0], **STORAGE["gzip"])
    first_voxels = data.id.get_chunk_info(0).byte_offset
    file.close()
    whole = np.fromfile(tmp_path / "in.h5", "u1")
    command = [programs / "voxelsmith-cli", "process", "damaged.h5", "-o", "out.nrrd"]
    ends = collections.defaultdict(list)
    for offset in 8 * np.flatnonzero(whole[: first_voxels // 8 * 8].view("u8")):
        damaged = whole.copy()
        damaged[offset : offset + 8] = 0xFF
        damaged.tofile(tmp_path / "damaged.h5")
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=60, check=False)
        ends[done.returncode].append(int(offset))
    assert ends.keys() == {0, 1}, ends


def overwritten(path, after, offset, new):
    """Overwrites bytes of a file, at an offset from the first occurrence of `after`."""
    contents = bytearray(path.read_bytes())
    start = contents.index(after) + offset
    contents[start : start + len(new)] = new
    path.write_bytes(contents)


CHUNKED_LAYOUT = bytes([3, 2, 4])  # the version, the class, and the number of axes plus one
COMPACT_LAYOUT = bytes([3, 0, 24, 0])  # the version, the class, and the number of bytes
HEADER_DAMAGE = {
    "a filter's name without an end": ("gzip", b"deflate", 0, b"x" * 8, "list of filters"),
    "too many filters": ("gzip", b"shuffle", -15, b"\x1f", "list of filters"),
    "too many parameters": ("gzip", b"deflate", -2, b"\xf0", "list of filters"),
    "too many truth values": ("truth", b"FALSE", -19, b"\xf0", "datatype is impossible"),
    "truth of a wrong size": ("truth", b"FALSE", -16, b"\xf0", "datatype is impossible"),
    "a member of no size": ("record", b"member", 44, b"\0", "datatype is impossible"),
    "chunks of too few axes": ("gzip", CHUNKED_LAYOUT, 2, b"\2", "differ in their axes"),
    "an empty chunk": ("gzip", CHUNKED_LAYOUT, 11, b"\0", "layout of chunks"),
    "the index of a group": ("gzip", CHUNKED_LAYOUT, 3, b"\x88\0", "index of chunks"),
    "chunks longer than stored": ("checksum", CHUNKED_LAYOUT, 19, b"\xf0", "a chunk of"),
    "too many values to unpack": ("scaled", b"scaleoffset", 25, b"\xf0", "does not fit"),
    "too few values in the header": ("compact", COMPACT_LAYOUT, 2, b"\2", "overruns its header"),
    "a link to nothing": ("link", b"elsewhere", 9, b"\0", "link is impossible"),
}


@pytest.mark.parametrize("damage", HEADER_DAMAGE)
def test_a_damaged_object_header_is_an_error(cli, file, tmp_path, damage):
    kind, *change, cause = HEADER_DAMAGE[damage]
    group = file.create_group("entry")
    if kind == "compact":
        creation = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        creation.set_layout(h5py.h5d.COMPACT)
        group.create_dataset("data", data=np.ones((2, 3, 4), "u1"), dcpl=creation)
    else:
        storage = STORAGE | {"scaled": {"scaleoffset": 0}}
        values = VALUES[0] > 60 if kind == "truth" else VALUES[0]
        group.create_dataset("data", data=values, **storage.get(kind, {}))
    if kind == "record":
        group["table"] = np.zeros(2, [("member", "i4")])
    if kind == "link":
        group["elsewhere"] = h5py.ExternalLink("other.h5", "/data")
    file.close()
    cli("info", "in.h5")
    overwritten(tmp_path / "in.h5", *change)
    assert cause in cli("info", "in.h5", status=1, timeout=60).stderr


@pytest.mark.parametrize("length", [100, 2000])
def test_an_uncompressed_chunk_of_a_wrong_length_is_an_error(cli, file, tmp_path, length):
    file.create_dataset("data", data=VALUES[0].astype("u1"), **STORAGE["chunked"])
    file.close()
    first_key = 24  # the offset in a node of the B-tree; a key starts with its chunk's length
    overwritten(tmp_path / "in.h5", b"TREE\1", first_key, length.to_bytes(4, "little"))
    assert "a chunk of /data is damaged" in cli("info", "in.h5", status=1).stderr


def test_a_header_that_continues_in_itself_is_an_error(cli, file, tmp_path):
    data = file.create_dataset("data", data=VALUES[0])
    data.attrs.update({f"note{i}": i for i in range(40)})
    first_block = h5py.h5o.get_info(data.id).addr + 16
    file.close()
    contents = (tmp_path / "in.h5").read_bytes()
    continuation = contents.index(bytes([0x10, 0, 16, 0, 0, 0, 0, 0]), first_block)
    overwritten(tmp_path / "in.h5", b"", continuation + 8, first_block.to_bytes(8, "little"))
    assert "continues in itself" in cli("info", "in.h5", status=1, timeout=60).stderr


@pytest.mark.parametrize("values", [VALUES[0], np.full((3, 999, 999), 255), np.zeros((3, 5, 7))])
def test_the_checksum_finds_a_changed_voxel(cli, volumes, file, tmp_path, values):
    data = file.create_dataset("a", data=values.astype("u1"), chunks=values.shape, fletcher32=True)
    chunk = data.id.get_chunk_info(0)
    file.close()
    assert np.array_equal(volumes("in.h5"), [values])
    overwritten(tmp_path / "in.h5", b"", chunk.byte_offset + chunk.size - 5, b"\x80")
    assert "a chunk of /a is damaged" in cli("info", "in.h5", status=1).stderr


# The offsets from an attribute's name of the high bytes of three lengths, and of its first axis.
@pytest.mark.parametrize("offset", [-5, -3, -1, 16 + 24 + 8 + 1])
@pytest.mark.parametrize("earlier", [0, 40])  # many attributes need a further block of the header
def test_an_attribute_that_overruns_its_header_is_an_error(cli, file, tmp_path, offset, earlier):
    attributes = file.create_dataset("data", data=VALUES[0]).attrs
    attributes.update({f"note{i}": i for i in range(earlier)})
    attributes["element_size_um"] = [1.0, 2.0, 3.0]
    file.close()
    overwritten(tmp_path / "in.h5", b"element_size_um", offset, b"\xf0")
    assert "an attribute overruns" in cli("info", "in.h5", status=1).stderr


# In a datatype message: the bit offset, the precision, and the places of exponent and mantissa.
@pytest.mark.parametrize(
    ("dtype", "offset", "byte"),
    [("i4", 9, 0xFF), ("i4", 10, 0), ("i4", 11, 0xFF), ("f4", 12, 0xFF), ("f4", 14, 0xFF)],
)
def test_an_attribute_of_impossible_bits_is_an_error(cli, file, tmp_path, dtype, offset, byte):
    file.create_dataset("data", data=VALUES[0]).attrs["element_size_um"] = np.ones(3, dtype)
    file.close()
    overwritten(tmp_path / "in.h5", b"element_size_um", 16 + offset, bytes([byte]))
    assert "type of element_size_um is impossible" in cli("info", "in.h5", status=1).stderr


def test_attributes_of_every_kind_are_whole(volumes, file):
    data = file.create_dataset("data", data=VALUES[0])
    file["named_type"] = np.dtype("f4")
    data.attrs.create("shared", [1, 2], dtype=file["named_type"])
    data.attrs.update(
        {
            "empty": h5py.Empty("f4"),
            "none": np.zeros((0, 3)),
            "truth": True,
            "größe": ["a", "bc"],
            "reference": data.ref,
            "record": np.array([(1, "a")], [("n", "u1"), ("text", h5py.string_dtype())]),
        }
    )
    scale = file.create_dataset("z", data=np.arange(len(data)))
    scale.make_scale()
    data.dims[0].attach_scale(scale)
    file.close()
    assert np.array_equal(volumes("in.h5"), [VALUES[0]])


def test_a_damaged_heap_of_strings_is_an_error(cli, file, tmp_path):
    file.create_dataset("data", data=VALUES[0]).attrs["axes"] = "z:y:x"
    file.close()
    whole = (tmp_path / "in.h5").read_bytes()
    first = whole.index(b"GCOL") + 16
    (tmp_path / "in.h5").write_bytes(whole[:first] + bytes(64) + whole[first + 64 :])
    assert "not in its heap" in cli("info", "in.h5", status=1, timeout=60).stderr
