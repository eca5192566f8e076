"""Workspaces, recipes and presets of earlier releases open whole.

Voxelsmith 0.1.0 wrote or read the files in tests/formats/0.1.0, so never write them again. Its
expected.json holds that release's results.
"""

import json
import shutil
import zipfile
import zlib

import nibabel
import numpy as np
import pytest
import scans
import tifffile
from jobs import rows_of, scan_of
from PIL import Image
from project import ROOT
from scipy import ndimage

RELEASED = ROOT / "tests/formats/0.1.0"
EXPECTED = json.loads((RELEASED / "expected.json").read_text(encoding="utf-8"))
WORKSPACES = EXPECTED["workspaces"]
VALUES = np.random.default_rng(0).integers(1, 1000, (9, 8, 12)).astype("uint16")
OFFER = "--step saved-labels"


@pytest.fixture
def released(tmp_path):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)


@pytest.fixture
def replay(cli, tmp_path):
    """Processes an input, leaves its volume and table on disk, and returns labels and notices."""

    def run(*arguments):
        outputs = "-o", "v.nrrd", "--labels", "l.nrrd", "--table", "t.csv"
        said = cli("process", *arguments, *outputs).stderr
        return scans.read(tmp_path / "l.nrrd"), said

    return run


def entries_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def checksum_of(labels):
    return zlib.crc32(labels.values.astype("<u4").tobytes("F"))


def assert_labels(labels, table, expected):
    assert list(labels.values.shape) == expected["size"]
    assert checksum_of(labels) == expected["labels_crc32"]
    found = {f"{r['label']:g}": {"name": r["name"], "voxels": r["voxels"]} for r in rows_of(table)}
    assert found == expected["labels"]


def assert_measures(table, expected):
    found = {row["name"]: row for row in rows_of(table)}
    assert list(found) == list(expected)
    for name, statistics in expected.items():
        # The release rounded this workspace's thicknesses to steps of 0.0125 mm; now they are
        # floats.
        tolerance = 0.00625 if name == "thickness" else 1e-3
        own = {key: found[name][key] for key in statistics}
        assert own == pytest.approx(statistics, abs=tolerance)


@pytest.mark.parametrize("name", WORKSPACES)
def test_a_workspace_gives_its_labels_or_offers_them(cli, replay, released, tmp_path, name):
    expected = WORKSPACES[name]
    assert json.loads(cli("info", name, "--json").stdout)["workspace"]["steps"] == expected["steps"]
    labels, said = replay(name)
    differs = checksum_of(labels) != expected["labels_crc32"]
    assert (OFFER in said) == differs
    if differs:
        assert expected["default_changed"]
        labels, said = replay(name, *OFFER.split())
        assert OFFER not in said
    assert_labels(labels, tmp_path / "t.csv", expected)


@pytest.mark.parametrize("name", WORKSPACES)
@pytest.mark.parametrize("steps", [[], OFFER.split()], ids=["replayed", "saved"])
def test_saving_a_workspace_again_keeps_its_result(cli, replay, released, tmp_path, name, steps):
    def result(*arguments):
        _, said = replay(*arguments)
        return [(tmp_path / file).read_bytes() for file in ("v.nrrd", "l.nrrd", "t.csv")], said

    first, _ = result(name, *steps)
    cli("process", name, *steps, "-o", "again.vxs")
    second, said = result("again.vxs")
    assert second == first
    assert OFFER not in said
    if steps:
        assert checksum_of(scans.read(tmp_path / "l.nrrd")) == WORKSPACES[name]["labels_crc32"]


def test_measures_colours_and_locks_are_kept(cli, replay, released, tmp_path):
    expected = WORKSPACES["many-steps.vxs"]
    cli("process", "many-steps.vxs", "--measures", "m.csv", "--labels", "l.ome.zarr")
    assert_measures(tmp_path / "m.csv", expected["measures"])
    styles = json.loads((tmp_path / "l.ome.zarr/.zattrs").read_text())["image-label"]["colors"]
    colours = {str(style["label-value"]): style["rgba"][:3] for style in styles}
    assert {label: colours[label] for label in expected["colors"]} == expected["colors"]
    flooded, _ = replay("many-steps.vxs", "--step", "threshold min=-2000 label=9 overwrite=yes")
    assert np.unique(flooded.values).tolist() == [*expected["locked"], 9]


def test_the_ruler_and_the_view_of_the_window_are_kept(cli, released, tmp_path):
    cli("process", "from-window.vxs", "-o", "again.vxs")
    old, new = (entries_of(tmp_path / name) for name in ("from-window.vxs", "again.vxs"))
    for entry in ("measurements.json", "views.json", "source/voxels.raw"):
        assert new[entry] == old[entry]
    [ruler] = json.loads(new["measurements.json"])
    [volume] = json.loads(cli("info", "again.vxs", "--json").stdout)["volumes"]
    length = np.linalg.norm(np.diff(ruler["points"], axis=0) * volume["spacing"])
    found = [{"name": ruler["name"], "length_mm": round(length, 1)}]
    assert found == WORKSPACES["from-window.vxs"]["measurements"]


def test_an_assumed_spacing_is_written_down(cli, replay, released, tmp_path):
    assert "1 x 1 x 1 mm assumed" in cli("process", "unknown-spacing.vxs", "-o", "again.vxs").stderr
    manifest = json.loads(entries_of(tmp_path / "again.vxs")["workspace.json"])
    assert manifest["source"]["spacing"] == [1, 1, 1]
    replay("again.vxs")
    [row] = rows_of(tmp_path / "t.csv")
    assert row["volume_mm3"] == WORKSPACES["unknown-spacing.vxs"]["labels"]["1"]["voxels"]


def test_a_closing_is_replayed_with_padding(replay, released, tmp_path):
    bead = scans.read(tmp_path / "bead.nrrd")
    reach = 4
    offsets = np.indices([2 * reach + 1] * 3).T - reach
    ball = (np.linalg.norm(offsets * bead.spacing, axis=-1) <= 1.5 + 1e-6).T
    padded = ndimage.binary_closing(np.pad(bead.values >= 500, 2 * reach), ball)
    closed = padded[(slice(2 * reach, -2 * reach),) * 3]
    labels, said = replay("close-at-edge.vxs")
    assert np.array_equal(labels.values, closed)
    saved = WORKSPACES["close-at-edge.vxs"]["labels"]["1"]["voxels"]
    assert f"in {saved - closed.sum()} voxels" in said


@pytest.mark.parametrize("name", EXPECTED["recipes"])
def test_a_recipe(replay, released, tmp_path, name):
    expected = EXPECTED["recipes"][name]
    labels, _ = replay(expected["source"], "--recipe", name, "--measures", "m.csv")
    assert_labels(labels, tmp_path / "t.csv", expected)
    assert_measures(tmp_path / "m.csv", expected["measures"])


def test_a_preset(cli, released, tmp_path):
    picture = "--size", "24x24", "--passes", 1, "--plain", "-o", "p.png"
    cli("render", "head.nii.gz", "--preset", "amber.json", *picture)
    red, green, blue = np.asarray(Image.open(tmp_path / "p.png"))[12, 12, :3].astype(int)
    assert red > green > blue


@pytest.fixture
def in_format_1(cli, tmp_path):
    """Saves a threshold as old.vxs, in format 1. `steps` replaces its recipe but not its labels.

    To stand for a source that was read differently, a test saves one that reads that way today,
    and then puts the real one in its place.
    """

    def save(*arguments, steps=None):
        cli("process", *arguments, "--step", "threshold min=500", "-o", "old.vxs")
        entries = entries_of(tmp_path / "old.vxs")
        manifest = json.loads(entries["workspace.json"]) | {"version": 1}
        manifest["source"].pop("fillGaps", None)
        manifest["source"]["fingerprint"].pop("space", None)
        entries["workspace.json"] = json.dumps(manifest)
        if steps:
            entries["steps.txt"] = steps
        with zipfile.ZipFile(tmp_path / "old.vxs", "w") as archive:
            for name, contents in entries.items():
                archive.writestr(name, contents)

    return save


@pytest.fixture
def migrates(cli, replay, tmp_path):
    """Checks that old.vxs gives this scan and notice, and the same scan after saving again."""

    def check(expected, notice, tolerance=0):
        labels, said = replay("old.vxs")
        assert notice in said
        scans.assert_same(scans.read(tmp_path / "v.nrrd"), expected, tolerance)
        cli("process", "old.vxs", "-o", "again.vxs")
        again, said_again = replay("again.vxs")
        scans.assert_same(scans.read(tmp_path / "v.nrrd"), expected, tolerance)
        scans.assert_same(again, labels)
        assert OFFER not in said_again
        return labels.values, said

    return check


def test_a_filled_gap_stays_filled(cli, in_format_1, migrates, tmp_path):
    ramp = scan_of((VALUES[..., :1] + 10 * np.arange(20)).astype("int16"))
    slices = scans.dicom_slices(ramp)
    scans.write_dicom(slices[:6] + slices[14:], tmp_path / "ct")
    assert "--fill-gaps" in cli("process", "ct", "-o", "v.nrrd", status=1).stderr
    in_format_1("ct", "--fill-gaps")
    labels, said = migrates(ramp, "long gap between its slices filled")
    assert np.array_equal(labels, ramp.values >= 500) and OFFER not in said


@pytest.mark.parametrize("source", ["in/a.tif", "in"])
@pytest.mark.parametrize(
    ("axes", "shape", "imagej"),
    [("ZCYX", (6, 2, 8, 9), False), ("TZYX", (3, 4, 8, 9), False), ("TYX", (12, 8, 9), True)],
)
def test_channels_or_time_points_that_were_taken_for_depth(
    cli, in_format_1, migrates, tmp_path, source, axes, shape, imagej
):
    def write(values, axes):
        options = {"imagej": imagej, "photometric": "minisblack", "metadata": {"axes": axes}}
        tifffile.imwrite(tmp_path / "in/a.tif", values, **options)

    (tmp_path / "in").mkdir()
    write(VALUES.T, "ZYX")
    in_format_1(source)
    write(VALUES.T.reshape(shape), axes)
    labels, said = migrates(scans.Scan(VALUES, np.eye(4)), "as an earlier release stacked them")
    assert np.array_equal(labels, VALUES >= 500) and OFFER not in said
    write(VALUES.T.reshape(shape)[::-1], axes)
    assert "its source" in cli("info", "old.vxs", status=1).stderr


def test_skipped_slice_numbers_that_were_closed_up(in_format_1, migrates, tmp_path):
    (folder := tmp_path / "rec").mkdir()
    for k, values in enumerate(VALUES.T):
        tifffile.imwrite(folder / f"s{k:02}.tif", values)
    in_format_1("rec")
    (folder / "s11.tif").rename(folder / "s12.tif")
    labels, said = migrates(scans.Scan(VALUES, np.eye(4)), "as an earlier release stacked them")
    assert np.array_equal(labels, VALUES >= 500) and OFFER not in said


@pytest.mark.parametrize(
    ("tilt", "notice"), [(0, "padding now counts as missing"), (0.3, "an earlier release stacked")]
)
def test_padding_that_counted_as_a_value(opened, in_format_1, migrates, tmp_path, tilt, notice):
    values = VALUES.astype("int16")
    values[:2] = -2000
    slices = scans.dicom_slices(scan_of(values))
    for k, ds in enumerate(slices):
        ds.ImagePositionPatient[0] = f"{ds.ImagePositionPatient[0] + tilt * k:.4f}"
    scans.write_dicom(slices, tmp_path / "ct")
    in_format_1("ct")
    expected = opened("ct")
    for ds in slices:
        ds.add_new("PixelPaddingValue", "SS", -2000)
    scans.write_dicom(slices, tmp_path / "ct")
    labels, said = migrates(expected, notice)
    assert np.array_equal(labels, expected.values >= 500) and OFFER not in said


def test_a_look_up_table_that_was_ignored(in_format_1, migrates, replay, tmp_path):
    slices = scans.dicom_slices(scan_of(VALUES))
    scans.write_dicom(slices, tmp_path / "ct")
    in_format_1("ct")
    for ds in slices:
        ds.ModalityLUTSequence = scans.group(ModalityLUTType="US")
        ds.ModalityLUTSequence[0].add_new("LUTDescriptor", "US", [1000, 0, 16])
        ds.ModalityLUTSequence[0].add_new("LUTData", "US", list(range(0, 2000, 2)))
    scans.write_dicom(slices, tmp_path / "ct")
    labels, said = migrates(scan_of(2 * VALUES), "source differently: its values differ")
    assert np.array_equal(labels, 2 * VALUES >= 500) and OFFER in said
    assert np.array_equal(replay("old.vxs", *OFFER.split())[0].values, VALUES >= 500)


@pytest.mark.parametrize("keyword", ["DiffusionBValue", "EchoTime"])
def test_mixed_contrasts_stay_one_volume(in_format_1, migrates, tmp_path, keyword):
    slices = scans.dicom_slices(scan_of(VALUES), Modality="MR")
    scans.write_dicom(slices, tmp_path / "mr")
    in_format_1("mr")
    for k, ds in enumerate(slices):
        setattr(ds, keyword, [10.0, 80.0][k % 2])
    scans.write_dicom(slices, tmp_path / "mr")
    labels, _ = migrates(scan_of(VALUES), "slices of different contrasts")
    assert np.array_equal(labels, VALUES >= 500)


def test_a_log_that_was_ignored(in_format_1, migrates, tmp_path):
    (folder := tmp_path / "rec").mkdir()
    for k, values in enumerate(VALUES.T):
        tifffile.imwrite(folder / f"s_rec{k:02}.tif", values)
    in_format_1("rec", steps="median radius=0.4mm\nthreshold min=500\n")
    (folder / "s_rec.log").write_text("[Reconstruction]\nPixel Size (um)=50\n")
    labels, said = migrates(scans.Scan(VALUES, np.eye(4)), "does not use the pixel size")
    assert np.array_equal(labels, VALUES >= 500) and OFFER not in said


def test_mosaics_that_were_stacked_whole(in_format_1, migrates, tmp_path):
    slices = scans.dicom_slices(scan_of(VALUES), Modality="MR", Manufacturer="UIH")
    for ds in slices:
        del ds.ImagePositionPatient
    scans.write_dicom(slices, tmp_path / "mr")
    in_format_1("mr")
    for ds in slices:
        ds.ImageType = ["ORIGINAL", "PRIMARY", "M", "VFRAME"]
        places = [scans.group(ImagePositionPatient=[0, 0, k])[0] for k in range(6)]
        ds.private_block(0x0065, "Image Private Header", create=True).add_new(0x51, "SQ", places)
    scans.write_dicom(slices, tmp_path / "mr")
    labels, _ = migrates(scans.Scan(VALUES, np.diag([0.5, 0.75, 1, 1])), "whole mosaics")
    assert np.array_equal(labels, VALUES >= 500)


def test_a_pixdim_that_was_ignored(in_format_1, migrates, replay, tmp_path):
    image = nibabel.Nifti1Image(VALUES, np.eye(4))
    image.to_filename(tmp_path / "a.nii")
    in_format_1("a.nii")
    data = bytearray((tmp_path / "a.nii").read_bytes())
    data[80:92] = np.float32([0.5, 0.5, 2]).tobytes()
    (tmp_path / "a.nii").write_bytes(data)
    revised = scans.Scan(VALUES, scans.FLIP @ np.diag([0.5, 0.5, 2, 1]))
    labels, _ = migrates(revised, "source differently: its spacing or position differs")
    assert np.array_equal(labels, VALUES >= 500)
    assert np.array_equal(replay("old.vxs", *OFFER.split())[0].values, VALUES >= 500)


def test_surplus_data_that_was_ignored(cli, in_format_1, replay, tmp_path):
    path = scans.write_nifti(scan_of(VALUES), tmp_path / "a.nii")
    in_format_1(path)
    path.write_bytes(path.read_bytes() + bytes(500))
    cli("process", "old.vxs", "-o", "again.vxs")
    for name in ("old.vxs", "again.vxs"):
        assert np.array_equal(replay(name)[0].values, VALUES >= 500)


def test_a_source_that_has_changed_is_still_refused(cli, in_format_1, tmp_path):
    in_format_1(scans.write_nifti(scan_of(VALUES), tmp_path / "a.nii"))
    scans.write_nifti(scan_of(VALUES[::-1]), tmp_path / "a.nii")
    assert "its values differ" in cli("process", "old.vxs", "-o", "v.nii", status=1).stderr


@pytest.mark.parametrize(
    ("kilograms", "factor", "notice"),
    [(70, 70e3 / 7e7, "SUV now follows IBSI's manual"), (700, 1, "'suv' was switched off")],
)
def test_an_suv_step(in_format_1, migrates, replay, tmp_path, kilograms, factor, notice):
    tracer = scans.group(
        RadionuclideTotalDose=7e7, RadionuclideHalfLife=6586.2, RadiopharmaceuticalStartTime="0900"
    )
    tags = {"Modality": "PT", "Units": "BQML", "DecayCorrection": "ADMIN"}
    tags |= {"PatientWeight": kilograms, "RadiopharmaceuticalInformationSequence": tracer}
    scans.write_dicom(scans.dicom_slices(scan_of(VALUES), **tags), tmp_path / "pet")
    in_format_1("pet", steps="suv\nthreshold min=0.25\n")
    labels, said = migrates(scan_of(factor * VALUES), notice, tolerance=1e-6)
    assert np.array_equal(labels, 0.25 / factor <= VALUES) and OFFER in said
    assert np.array_equal(replay("old.vxs", *OFFER.split())[0].values, VALUES >= 500)
