"""Tests workspaces on the command line, reading and writing them with Python's zipfile."""

import io
import json
import shutil
import zipfile
import zlib

import numpy as np
import pydicom
import pytest
import scans
from jobs import rows_of, scan_of

VALUES = np.random.default_rng(0).integers(0, 1000, (23, 17, 11)).astype("uint16")
VALUES.flat[0] = 0
IMPORTED = 2 * (VALUES < 100)
LABELS = np.where(VALUES >= 500, 1, IMPORTED)[3:, :, 1:]


def raw(values):
    return values.astype("<u2").tobytes(order="F")


def entries_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write_zip(path, entries):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in entries.items():
            archive.writestr(name, json.dumps(contents) if isinstance(contents, dict) else contents)


def version_1(holds_source=False):
    """Makes a format 1 workspace. Every later release must open it, so never change this."""
    source = {
        "absolutePath": "/home/someone/study/scans/bone.raw",
        "relativePath": "scans/bone.raw",
        "identity": "0",
        "volume": 1,
        "raw": {"size": [23, 17, 11], "type": "uint16", "endian": "little", "offset": 0},
        "spacing": [0.5, 0.25, 2],
        "direction": [[0, 1, 0], [-1, 0, 0], [0, 0, 1]],
        "fingerprint": {
            "size": [23, 17, 11],
            "spacing": [1, 1, 1],
            "origin": [0, 0, 0],
            "direction": [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
            "oriented": False,
            "spacingKnown": False,
            "step": 1,
            "offset": 0,
            "crc32": zlib.crc32(raw(VALUES)),
        },
    }
    entries = {
        "workspace.json": {
            "format": "voxelsmith-workspace",
            "version": 1,
            "program": "Voxelsmith 0.1.0",
            "source": source,
            "importedLabels": {
                "styles": [{"label": 2, "name": "Pores", "color": [1, 2, 3], "lock": False}],
                "notices": [],
            },
            "labels": {"size": [20, 17, 10], "corner": [3, 0, 1], "pitch": [1, 1, 1]},
        },
        "steps.txt": "# off: median radius=1vox\nthreshold min=500\ncrop from=3,0,1\n",
        "measurements.json": "[]",
        "views.json": "{}",
        "labels.raw": raw(LABELS),
        "source/imported-labels.raw": raw(IMPORTED),
    }
    if holds_source:
        entries["source/voxels.raw"] = raw(VALUES)
        source["details"] = {
            "range": [0, 999],
            "type": "uint16",
            "modality": "CT",
            "unit": "HU",
            "description": "Bone",
            "notices": [],
            "inverted": False,
            "window": [0, 500],
        }
    return entries


@pytest.fixture
def bone(tmp_path):
    (tmp_path / "scans").mkdir()
    (tmp_path / "scans/bone.raw").write_bytes(raw(VALUES))
    write_zip(tmp_path / "bone.vxs", version_1())
    return tmp_path / "bone.vxs"


@pytest.mark.parametrize("holds_source", [False, True])
def test_format_1_opens(cli, bone, tmp_path, engine, holds_source):
    write_zip(bone, version_1(holds_source))
    if holds_source:
        shutil.rmtree(tmp_path / "scans")
    outputs = "-o", "v.nrrd", "--labels", "l.nrrd", "--table", "t.csv"
    assert cli("process", bone, "--engine", engine, *outputs).stderr == ""
    affine = np.array([[0, -0.25, 0, 0], [0.5, 0, 0, 1.5], [0, 0, 2, 2], [0, 0, 0, 1]])
    scans.assert_same(scans.read(tmp_path / "v.nrrd"), scans.Scan(VALUES[3:, :, 1:], affine))
    assert np.array_equal(scans.read(tmp_path / "l.nrrd").values, LABELS)
    assert rows_of(tmp_path / "t.csv")[1]["name"] == "Pores"


def test_its_steps_come_first(cli, bone, tmp_path):
    cli("process", bone, "--step", "merge from=2", "--labels", "l.nrrd")
    assert np.array_equal(scans.read(tmp_path / "l.nrrd").values, LABELS > 0)


def test_info_and_render(cli, bone, tmp_path):
    said = json.loads(cli("info", bone, "--json").stdout)
    assert said["volumes"][0]["spacing"] == [0.5, 0.25, 2]
    assert said["workspace"] == {
        "source": str(tmp_path / "scans/bone.raw"),
        "holdsSource": False,
        "steps": ["# off: median radius=1vox", "threshold min=500", "crop from=3,0,1 margin=0vox"],
        "images": {},
    }
    assert "threshold min=500" in cli("info", bone).stdout
    scans.write_nifti(scan_of(VALUES), tmp_path / "in.nii")
    steps, view = ("--step", "threshold min=500"), ("--slice", "axial", "--size", "64x64")
    cli("process", "in.nii", *steps, "-o", "w.vxs")
    cli("render", "w.vxs", *view, "-o", "a.png")
    cli("render", "in.nii", *steps, *view, "-o", "b.png")
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()


def test_what_is_written_is_a_plain_zip(cli, bone, tmp_path):
    assert cli("process", bone, "--step", "describe name=Bone", "-o", "again.vxs").stderr == ""
    found, expected = entries_of(tmp_path / "again.vxs"), version_1()
    assert found.keys() == expected.keys()
    expected["workspace.json"]["source"]["absolutePath"] = str(tmp_path / "scans/bone.raw")
    expected["workspace.json"]["labels"]["layers"] = 1
    expected["workspace.json"]["importedLabels"] |= {"layers": 1, "files": []}
    manifest = json.loads(found.pop("workspace.json"))
    assert manifest["version"] == 3
    assert manifest | {"program": "Voxelsmith 0.1.0", "version": 1} == expected["workspace.json"]
    assert found.pop("steps.txt").decode().endswith("describe name=Bone\n")
    for name, contents in found.items():
        assert contents == (expected[name].encode() if "json" in name else expected[name])


def test_labels_are_compressed(cli, tmp_path):
    scans.write_nifti(scan_of(np.zeros((200, 200, 100), "uint8")), tmp_path / "in.nii")
    cli("process", "in.nii", "--step", "region shape=ball", "-o", "w.vxs")
    assert len(entries_of(tmp_path / "w.vxs")["labels.raw"]) == 8_000_000
    assert (tmp_path / "w.vxs").stat().st_size < 200_000


def test_a_replay_that_differs_says_by_how_much_and_offers_the_saved_labels(cli, bone, tmp_path):
    saved = LABELS.copy()
    saved[4, 5, :7] = 9
    write_zip(bone, version_1() | {"labels.raw": raw(saved)})
    said = cli("process", bone, "--labels", "l.nrrd").stderr
    assert "in 7 voxels" in said and "--step saved-labels" in said
    assert np.array_equal(scans.read(tmp_path / "l.nrrd").values, LABELS)
    assert cli("process", bone, "--step", "saved-labels", "-o", "taken.vxs").stderr == ""
    assert cli("process", "taken.vxs", "--labels", "l.nrrd").stderr == ""
    assert np.array_equal(scans.read(tmp_path / "l.nrrd").values, saved)


def test_a_replay_on_another_grid_counts_what_it_gains_and_cuts_off(cli, bone, tmp_path):
    write_zip(bone, version_1() | {"steps.txt": "threshold min=500\ncrop from=0,2,1"})
    whole = np.where(VALUES >= 500, 1, IMPORTED)
    count = np.count_nonzero(whole[:3, 2:, 1:]) + np.count_nonzero(whole[3:, :2, 1:])
    assert f"in {count} voxels" in cli("process", bone, "--labels", "l.nrrd").stderr
    cli("process", bone, "--step", "saved-labels", "--labels", "l.nrrd")
    whole[:3] = 0
    assert np.array_equal(scans.read(tmp_path / "l.nrrd").values, whole[:, 2:, 1:])


@pytest.mark.parametrize("moved", ["both", "workspace", "source to beside it"])
def test_it_opens_after_a_move(cli, tmp_path, moved):
    scan = scans.random_scan()
    scans.write_dicom(scans.dicom_slices(scan), tmp_path / "study/data/ct")
    (tmp_path / "study/work").mkdir()
    steps = "--step", "resample", "--step", "threshold min=900"
    cli("process", "study/data/ct/", *steps, "-o", "study/work/w.vxs", "--labels", "a.nrrd")
    old, new, workspace = {
        "both": ("study", "elsewhere", "elsewhere/work/w.vxs"),
        "workspace": ("study/work/w.vxs", "w.vxs", "w.vxs"),
        "source to beside it": ("study/data/ct", "study/work/ct", "study/work/w.vxs"),
    }[moved]
    (tmp_path / old).rename(tmp_path / new)
    assert cli("process", workspace, "--labels", "b.nrrd").stderr == ""
    scans.assert_same(scans.read(tmp_path / "b.nrrd"), scans.read(tmp_path / "a.nrrd"))


def test_it_finds_its_series_after_others_have_joined_the_folder(cli, opened, tmp_path):
    series = [scans.random_scan(seed=seed) for seed in range(3)]
    for number in (1, 2):
        scans.write_dicom(scans.dicom_slices(series[number], SeriesNumber=number), tmp_path / "ct")
    cli("process", "ct", "--volume", 2, "-o", "w.vxs")
    scans.write_dicom(scans.dicom_slices(series[0], SeriesNumber=0), tmp_path / "ct")
    scans.assert_same(opened("w.vxs"), series[2])


def test_it_keeps_its_time_point(cli, opened, tmp_path):
    scan = scans.random_scan(size=(9, 8, 7, 3))
    scans.write_nifti(scan, tmp_path / "in.nii")
    cli("process", "in.nii", "--volume", 2, "-o", "w.vxs")
    assert np.array_equal(opened("w.vxs").values, scan.values[..., 1])
    scan.values[3, 3, 3, 1] += 1
    scans.write_nifti(scan, tmp_path / "in.nii")
    assert "its values differ" in cli("info", "w.vxs", status=1).stderr


def test_a_missing_or_changed_source_is_named(cli, tmp_path):
    source = scans.write_nifti(scan_of(VALUES), tmp_path / "in.nii")
    cli("process", source, "-o", "w.vxs")
    for change, words in [
        (lambda: scans.write_nifti(scan_of(VALUES + 1), source), "its values differ"),
        (lambda: scans.write_nifti(scan_of(VALUES, (1, 1, 1)), source), "spacing or position"),
        (lambda: scans.write_nifti(scan_of(VALUES[1:]), source), "23x17x11 voxels and has 22x"),
        (lambda: source.write_bytes(b"?"), "cannot be read"),
        (source.unlink, "is missing"),
    ]:
        change()
        said = cli("process", "w.vxs", "-o", "out.nii", status=1).stderr
        assert words in said and str(source) in said


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda e: e["workspace.json"].update(version=4), "format 4"),
        (lambda e: e.pop("workspace.json"), "not a Voxelsmith workspace"),
        (lambda e: e.update({"workspace.json": "{"}), "damaged"),
        (lambda e: e["workspace.json"].pop("source"), "damaged"),
        (lambda e: e["workspace.json"]["source"].update(spacing=[0, 1, 1]), "impossible spacing"),
        (lambda e: e["workspace.json"]["labels"].update(size=[30000] * 3), "labels.raw"),
        (lambda e: e.pop("labels.raw"), "labels.raw"),
        (lambda e: e.pop("steps.txt"), "steps.txt"),
    ],
)
def test_a_workspace_that_cannot_be_read_says_why(cli, bone, change, words):
    entries = version_1()
    change(entries)
    write_zip(bone, entries)
    said = cli("process", bone, "-o", "out.nii", status=1).stderr
    assert words in said and "bone.vxs" in said


def test_wrong_uses(cli, bone, tmp_path):
    whole = bone.read_bytes()
    assert "its own input" in cli("process", bone, "-o", bone, status=1).stderr
    assert "--spacing" in cli("info", bone, "--spacing", "1,1,1", status=2).stderr
    assert "--anonymize" in cli("process", bone, "-o", "a.vxs", "--anonymize", status=2).stderr
    scans.write_nifti(scan_of(VALUES), tmp_path / "in.nii")
    taking = "--step", "saved-labels", "-o", "out.nii"
    assert "no labels from a workspace" in cli("process", "in.nii", *taking).stderr
    assert bone.read_bytes() == whole
    for contents, words in [(whole[:-30], "truncated"), (b"", "not a Voxelsmith workspace")]:
        bone.write_bytes(contents)
        assert words in cli("info", bone, status=1).stderr


def test_an_embedded_dicom_source_keeps_its_patient_and_its_slices(cli, opened, tmp_path):
    """Saving a workspace that embeds its source scan embeds the scan in the new file too."""
    scan = scans.random_scan()
    tags = {"SpecificCharacterSet": "ISO_IR 100", "PatientName": "Prüfkörper^Kopf"}
    slices = scans.dicom_slices(scan, **tags, StudyInstanceUID="1.2.3", FrameOfReferenceUID="1.2.4")
    scans.write_dicom(slices, tmp_path / "ct")
    cli("process", "ct", "--step", "threshold min=900", "-o", "linked.vxs")
    entries = entries_of(tmp_path / "linked.vxs")
    manifest = json.loads(entries["workspace.json"])
    images = [
        {
            "class": ds.SOPClassUID,
            "instance": ds.SOPInstanceUID,
            "frame": 0,
            "position": [float(x) for x in ds.ImagePositionPatient],
        }
        for ds in slices
    ]
    uids = {"study": "1.2.3", "series": slices[0].SeriesInstanceUID, "frameOfReference": "1.2.4"}
    details = version_1(True)["workspace.json"]["source"]["details"]
    details |= {"range": [-1000, 3000], "type": "int16", "dicom": uids | {"images": images}}
    details["padding"] = {"levels": [0, 0], "valid": [2, 65535]}
    manifest["source"]["details"] = details
    first, attributes = pydicom.Dataset(slices[0]), io.BytesIO()
    del first.PixelData
    first.ICCProfile = bytes(200_000)  # longer than any single read buffer
    first.save_as(attributes, implicit_vr=False, little_endian=True)
    entries["source/attributes.dcm"] = attributes.getvalue()
    entries["source/voxels.raw"] = raw(scan.values - manifest["source"]["fingerprint"]["offset"])
    write_zip(tmp_path / "held.vxs", entries | {"workspace.json": manifest})
    shutil.rmtree(tmp_path / "ct")

    cli("process", "held.vxs", "-o", "again.vxs")
    again = entries_of(tmp_path / "again.vxs")
    assert json.loads(again["workspace.json"])["source"]["details"] == details
    assert pydicom.dcmread(io.BytesIO(again["source/attributes.dcm"]), force=True) == first
    scans.assert_same(opened("again.vxs"), scan)
    cli("process", "again.vxs", "--labels", "seg.dcm")
    seg = pydicom.dcmread(tmp_path / "seg.dcm")
    assert (seg.PatientName, seg.StudyInstanceUID) == ("Prüfkörper^Kopf", "1.2.3")
    referred = seg.ReferencedSeriesSequence[0].ReferencedInstanceSequence
    assert {i.ReferencedSOPInstanceUID for i in referred} == {ds.SOPInstanceUID for ds in slices}
