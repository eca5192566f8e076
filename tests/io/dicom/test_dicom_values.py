"""Tests how DICOM stored values map to real values, and the pixel attributes of an export."""

import json
import shutil
import subprocess

import numpy as np
import pydicom
import pytest
import scans
from multiframe import enhanced
from pydicom.uid import ExplicitVRLittleEndian, ImplicitVRLittleEndian
from scans import group

SIZE = (9, 7, 4)
syntaxes = pytest.mark.parametrize(
    "syntax", [ExplicitVRLittleEndian, ImplicitVRLittleEndian], ids=["explicit", "implicit"]
)


def write(slices, folder, syntax=ExplicitVRLittleEndian):
    for ds in slices:
        ds.file_meta.TransferSyntaxUID = syntax
    return scans.write_dicom(slices, folder)


def assert_values(found, expected):
    """Compares values, allowing for the quantisation of fractions to 65,536 grey levels."""
    np.testing.assert_allclose(found.values, expected, rtol=0, atol=0.51 * np.ptp(expected) / 65535)


def unit_of(cli, path="ct"):
    return json.loads(cli("info", path, "--json").stdout)["volumes"][0]["unit"]


def modality_lut(table, first, count=None):
    (item,) = group(ModalityLUTType="HU")
    count = len(table) % 65536 if count is None else count
    item.add_new("LUTDescriptor", "SS" if first < 0 else "US", [count, first, 8 * table.itemsize])
    item.add_new("LUTData", "OW", table.tobytes())
    return [item]


@syntaxes
@pytest.mark.parametrize(
    ("dtype", "low", "high", "first", "count", "entries"),
    [
        ("uint16", 0, 400, 100, 200, "uint16"),
        ("int16", -300, 300, -200, 400, "uint16"),
        ("uint16", 39000, 41000, 40000, 500, "uint16"),
        ("uint16", 0, 65535, 0, 65536, "uint16"),
        ("uint8", 0, 255, 0, 256, "uint8"),
    ],
)
def test_a_modality_lut(opened, tmp_path, syntax, dtype, low, high, first, count, entries):
    """Values beyond the modality look-up table take its first or last entry."""
    scan = scans.random_scan(dtype, low, high, SIZE)
    table = np.random.default_rng(1).integers(np.iinfo(entries).max, size=count, dtype=entries)
    slices = scans.dicom_slices(scan, ModalityLUTSequence=modality_lut(table, first))
    write(slices, tmp_path / "ct", syntax)
    expected = table.take(scan.values.astype(int) - first, mode="clip")
    scans.assert_same(opened(), scans.Scan(expected, scan.affine))


def test_each_slice_has_its_own_table_or_rescale_and_an_export_has_the_result(
    cli, opened, tmp_path
):
    scan = scans.random_scan("uint16", 0, 99, SIZE)
    slices = scans.dicom_slices(scan)
    slices[0].RescaleSlope, slices[0].RescaleIntercept = 2, -7
    for k, ds in enumerate(slices[1:], 1):
        ds.ModalityLUTSequence = modality_lut(k * np.arange(100, dtype="uint16") ** 2, 0)
    write(slices, tmp_path / "ct")
    expected = np.arange(4) * scan.values.astype(int) ** 2
    expected[:, :, 0] = 2 * scan.values[:, :, 0].astype(int) - 7
    cli("process", "ct", "-o", "out/")
    for found in (opened(), scans.read_dicom(tmp_path / "out")):
        scans.assert_same(found, scans.Scan(expected, scan.affine))
    assert unit_of(cli) == "HU"


def mapping(first, last, unit="ms", **how):
    (item,) = group(
        MeasurementUnitsCodeSequence=group(CodeValue=unit),
        **{f"RealWorldValue{key}": value for key, value in how.items()},
    )
    item.add_new("RealWorldValueFirstValueMapped", "SS" if first < 0 else "US", first)
    item.add_new("RealWorldValueLastValueMapped", "SS" if first < 0 else "US", last)
    return item


LINE = mapping(-100, 299, Slope=0.25, Intercept=-3.0)
MAPPINGS = {
    "line": ([LINE], lambda v: 0.25 * v - 3),
    "falling": ([mapping(-100, 299, Slope=-0.5, Intercept=9.0)], lambda v: 9 - 0.5 * v),
    "table": (
        [mapping(-100, 299, LUTData=list(np.exp(np.arange(-100, 300) / 100)))],
        lambda v: np.exp(v / 100),
    ),
    "two-ranges": (
        [mapping(100, 299, Slope=3.0, Intercept=0.5), mapping(-100, 99, Slope=1.0, Intercept=0.0)],
        lambda v: np.where(v < 100, v, 3 * v + 0.5),
    ),
    "two-units": ([LINE, mapping(-100, 299, "s", Slope=25e-5)], lambda v: 0.25 * v - 3),
}


@syntaxes
@pytest.mark.parametrize("case", MAPPINGS)
def test_real_world_values(cli, opened, tmp_path, syntax, case):
    items, formula = MAPPINGS[case]
    scan = scans.random_scan("int16", -100, 299, SIZE)
    slices = scans.dicom_slices(scan, Modality="MR", RealWorldValueMappingSequence=items)
    write(slices, tmp_path / "ct", syntax)
    assert_values(opened(), formula(scan.values))
    assert unit_of(cli) == "ms"


@pytest.mark.parametrize(
    ("tags", "slope", "intercept", "unit"),
    [
        ({"Modality": "MR", "RescaleSlope": 1, "RescaleIntercept": 0}, 0.25, -3, "ms"),
        ({"Modality": "MR", "RescaleSlope": 0.25, "RescaleIntercept": -3}, 0.25, -3, "ms"),
        ({"RescaleSlope": 1, "RescaleIntercept": -1024}, 1, -1024, "HU"),
        ({"Modality": "PT", "Units": "BQML", "RescaleSlope": 1}, 1, 0, "Bq/ml"),
    ],
)
def test_a_mapping_beside_a_rescale_is_never_applied_on_top(
    cli, opened, tmp_path, tags, slope, intercept, unit
):
    scan = scans.random_scan("int16", -100, 299, SIZE)
    write(scans.dicom_slices(scan, RealWorldValueMappingSequence=[LINE], **tags), tmp_path / "ct")
    assert_values(opened(), slope * scan.values + intercept)
    assert unit_of(cli) == unit


@pytest.mark.parametrize("shared", [False, True])
def test_a_mapping_in_functional_groups(opened, tmp_path, shared):
    scan = scans.random_scan("uint16", 0, 999, SIZE)
    slopes = np.full(4, 0.5) if shared else np.array([0.5, 0.125, 3, 1])
    items = [[mapping(0, 999, Slope=slope, Intercept=1.0)] for slope in slopes]
    groups = {} if shared else {"RealWorldValueMappingSequence": items}
    slices = scans.dicom_slices(scan, Modality="MR")
    ds = enhanced(slices, pydicom.uid.ParametricMapStorage, **groups)
    if shared:
        ds.SharedFunctionalGroupsSequence[0].RealWorldValueMappingSequence = items[0]
    write([ds], tmp_path / "ct")
    assert_values(opened(), slopes * scan.values + 1)


@pytest.mark.parametrize(
    ("tags", "words"),
    [
        ({"ModalityLUTSequence": modality_lut(np.ones(10, "uint16"), 0, 99)}, "fewer entries"),
        ({"RealWorldValueMappingSequence": [mapping(0, 99, LUTData=[1.0] * 99)]}, "fewer entries"),
        ({"RealWorldValueMappingSequence": [mapping(9, 0, LUTData=[1.0] * 10)]}, "ends before"),
    ],
)
def test_a_damaged_table_is_refused(cli, tmp_path, tags, words):
    write(scans.dicom_slices(scans.random_scan("uint16", 0, 99, SIZE), **tags), tmp_path / "ct")
    assert words in cli("process", "ct", "-o", "a.nii", status=1).stderr


def misspell(ds, keyword, text):
    """Stores a malformed decimal string as plain text, since pydicom refuses to write one."""
    ds.add_new(keyword, "LO", text)


def test_decimal_commas(cli, opened, tmp_path):
    scan = scans.random_scan(size=SIZE)
    slices = scans.dicom_slices(scan)
    for ds in slices:
        misspell(ds, "RescaleSlope", "2,5E-1")
        misspell(ds, "RescaleIntercept", "-1024,5")
        for keyword in ("PixelSpacing", "ImagePositionPatient", "ImageOrientationPatient"):
            misspell(ds, keyword, [str(number).replace(".", ",") for number in ds[keyword].value])
    write(slices, tmp_path / "ct", ImplicitVRLittleEndian)
    cli("process", "ct", "-o", "out/")
    for found in (opened(), scans.read_dicom(tmp_path / "out")):
        scans.assert_same(found, scans.Scan(0.25 * scan.values - 1024.5, scan.affine))


@pytest.mark.parametrize(
    ("keyword", "text"),
    [
        *(("RescaleSlope", text) for text in ("abc", "1.5x", "nan", "inf", "1e999", "1 5")),
        *(("RescaleIntercept", text) for text in ("-1,024.5", "1,2,3", "--1024")),
        ("ImagePositionPatient", ["1", "2", "?"]),
        ("ImageOrientationPatient", ["1", "0", "0"]),
    ],
)
def test_a_number_that_cannot_be_read_is_refused(cli, tmp_path, keyword, text):
    slices = scans.dicom_slices(scans.random_scan(size=SIZE), RescaleSlope=1, RescaleIntercept=0)
    misspell(slices[-1], keyword, text)
    files = write(slices, tmp_path / "ct", ImplicitVRLittleEndian)
    said = cli("process", "ct", "-o", "a.nii", status=1).stderr
    assert keyword in said
    assert files[-1].name in said


def exported(cli, tmp_path, *options):
    """Returns the slices and the SEG of an export, and the command's messages."""
    outputs = ["--step", "threshold min=50%", "-o", "out/", "--labels", "out/seg.dcm"]
    said = cli("process", "ct", *options, *outputs).stderr
    return [pydicom.dcmread(file) for file in sorted((tmp_path / "out").iterdir())], said


@pytest.mark.parametrize("k", [1, 3])
def test_burnt_in_text_on_any_slice_is_not_denied(cli, tmp_path, k):
    slices = scans.dicom_slices(scans.random_scan(size=SIZE), BurnedInAnnotation="NO")
    slices[k].BurnedInAnnotation = "YES"
    write(slices, tmp_path / "ct")
    (_, *series), said = exported(cli, tmp_path, "--anonymize")
    assert "burnt into" in said
    assert series[k].BurnedInAnnotation == "YES"
    assert [ds.get("PatientIdentityRemoved") for ds in series] == [None] * 4


@pytest.mark.parametrize("options", [[], ["--anonymize"]])
@pytest.mark.parametrize("k", [None, 0, 3])
def test_lossy_compression_of_any_slice_is_passed_on(cli, tmp_path, k, options):
    slices = scans.dicom_slices(scans.random_scan(size=SIZE), LossyImageCompression="00")
    if k is not None:
        slices[k].LossyImageCompression = "01"
    write(slices, tmp_path / "ct")
    files, _ = exported(cli, tmp_path, *options)
    assert {ds.LossyImageCompression for ds in files} == {"00" if k is None else "01"}


@pytest.mark.parametrize(("process", "expected"), [("+eb", "01"), ("+e1", "00")])
def test_a_lossy_jpeg_counts_without_the_attribute(cli, tmp_path, process, expected):
    if shutil.which("dcmcjpeg") is None:
        pytest.skip("dcmcjpeg is not installed")
    slices = scans.dicom_slices(scans.random_scan("uint8", 0, 255, SIZE), Modality="MR")
    file = write(slices, tmp_path / "ct")[2]
    subprocess.run(["dcmcjpeg", process, "+un", file, tmp_path / "jpeg"], check=True)
    ds = pydicom.dcmread(tmp_path / "jpeg")
    ds.pop("LossyImageCompression", None)
    ds.save_as(file)
    assert {ds.LossyImageCompression for ds in exported(cli, tmp_path)[0]} == {expected}
