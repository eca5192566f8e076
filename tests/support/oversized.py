"""Inputs past each limit. Each function returns the arguments of `process` and the error text."""

import gzip
import json
import os
import struct
import zipfile

import nibabel
import numpy as np
import pydicom
import scans
import tifffile

SMALL = scans.random_scan(size=(6, 5, 4))
SAMPLE = "sample.nii"


def nrrd_header(sizes, more=""):
    return f"NRRD0004\ntype: uchar\nencoding: raw\ndimension: 3\n{more}sizes: {sizes}\n"


def sparse(path, length):
    with path.open("wb") as file:
        file.truncate(length)
    return path.name


def one_slice(folder, **attributes):
    [file] = scans.write_dicom(scans.dicom_slices(SMALL, **attributes)[:1], folder / "ct")
    return file


def side(folder):
    (folder / "a.nrrd").write_text(nrrd_header("40000 1 1") + "\n")
    return ["a.nrrd"], "32767 voxels a side"


def voxels(folder):
    (folder / "a.zarr").mkdir()
    array = {"zarr_format": 2, "shape": [30000] * 3, "chunks": [64] * 3, "dtype": "<u2"}
    array |= {"compressor": None, "fill_value": 0, "order": "C", "filters": None}
    (folder / "a.zarr/.zarray").write_text(json.dumps(array))
    return ["a.zarr"], "limit of 1000000000000 voxels"


def header(folder):
    (folder / "a.nrrd").write_text(nrrd_header("1 1 1", "# comment\n" * 200_000) + "\n0")
    return ["a.nrrd"], "limit is 1.05 MB"


def recipe(folder):
    scans.write_nifti(SMALL, folder / SAMPLE)
    return [SAMPLE, "--recipe", sparse(folder / "a.txt", 10**9)], "limit is 64 MB"


def workspace_recipe(folder):
    with zipfile.ZipFile(folder / "a.vxs", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("workspace.json", '{"format": "voxelsmith-workspace", "version": 1}')
        archive.writestr("steps.txt", "\n" * 65_000_000)
    return ["a.vxs"], "limit is 64 MB"


def json_nesting(folder):
    with zipfile.ZipFile(folder / "a.vxs", "w") as archive:
        archive.writestr("workspace.json", '{"format": ' + "[" * 10**5 + "]" * 10**5 + "}")
    return ["a.vxs"], "limit is 200 levels"


def nested_slice(folder, levels):
    file = one_slice(folder)
    opening = struct.pack(
        "<HH2sHIHHI", 0x40, 0xA730, b"SQ", 0, 2**32 - 1, 0xFFFE, 0xE000, 2**32 - 1
    )
    closing = struct.pack("<HHIHHI", 0xFFFE, 0xE00D, 0, 0xFFFE, 0xE0DD, 0)
    head, tag, pixels = file.read_bytes().rpartition(b"\xe0\x7f\x10\x00")
    file.write_bytes(head + opening * levels + closing * levels + tag + pixels)
    return ["ct"]


def dicom_nesting(folder):
    return nested_slice(folder, 100_000), "limit is 200 levels"


def files_in_a_folder(folder):
    for group in range(501):
        (inner := folder / f"many/{group}").mkdir(parents=True)
        (inner / "first").touch()
        for number in range(999):
            os.link(f"{inner}/first", f"{inner}/{number}")
    return ["many"], "limit is 500000"


def files_in_a_zip(folder):
    with zipfile.ZipFile(path := folder / "a.zip", "w") as archive:
        archive.writestr("a", "")
    small, count = path.read_bytes(), 1_000_000
    start, end = small.index(b"PK\1\2"), small.index(b"PK\5\6")
    directory = small[start:end] * count
    ending = struct.pack("<4sQ2H8x4Q", b"PK\6\6", 44, 45, 45, count, count, len(directory), start)
    ending += struct.pack("<4s4xQI", b"PK\6\7", start + len(directory), 1)
    ending += b"PK\5\6" + bytes(4) + b"\xff" * 12 + bytes(2)
    path.write_bytes(small[:start] + directory + ending)
    return ["a.zip"], "limit is 500000"


def archive_expansion(folder):
    with zipfile.ZipFile(folder / "a.zip", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.nii", bytes(70_000_000))
    return ["a.zip"], "limit is 1032 times"


def gzip_header(folder):
    image = nibabel.Nifti1Image(SMALL.values, np.eye(4))
    claim = bytearray(image.to_bytes())
    claim[42:48] = struct.pack("<3h", 9000, 9000, 9000)
    (folder / "a.nii.gz").write_bytes(gzip.compress(claim))
    return ["a.nii.gz"], "cannot inflate to"


def dicom_header(folder):
    one_slice(folder, Rows=30000, Columns=30000)
    return ["ct"], "truncated"


def compressed_dicom_header(folder):
    dataset = pydicom.dcmread(file := one_slice(folder))
    dataset.compress(pydicom.uid.RLELossless)
    dataset.Rows = dataset.Columns = 30000
    dataset.save_as(file)
    return ["ct"], "limit is 1032 times"


def tiff_tile(folder):
    tifffile.imwrite(folder / "a.tif", SMALL.values[..., 0], tile=(16, 16), compression="zlib")
    with tifffile.TiffFile(folder / "a.tif", mode="r+") as file:
        for tag in ("TileWidth", "TileLength"):
            file.pages[0].tags[tag].overwrite(32000)
    return ["a.tif"], "limit is 1032 times"


def slices_far_apart(folder):
    slices = scans.dicom_slices(scans.Scan(SMALL.values, np.eye(4)))
    slices[-1].ImagePositionPatient = [30000, 30000, 3]
    scans.write_dicom(slices, folder / "ct")
    return ["ct"], "100 times their voxels"


def name_out_of_an_archive(folder):
    (folder / "secret.raw").write_bytes(b"12345678")
    with zipfile.ZipFile(folder / "a.zip", "w") as archive:
        archive.writestr("a.nhdr", nrrd_header("2 2 2") + f"data file: {folder}/secret.raw\n")
    return ["a.zip"], "names a file outside it"


MAKERS = [
    side, voxels, header, recipe, workspace_recipe, json_nesting, dicom_nesting, files_in_a_folder,
    files_in_a_zip, archive_expansion, gzip_header, dicom_header, compressed_dicom_header,
    tiff_tile, slices_far_apart, name_out_of_an_archive,
]  # fmt: skip
