"""No result claims millimetres, or a coordinate space, that its input did not give."""

import json

import nibabel
import nrrd
import numpy as np
import pytest
import references
import scans
import tifffile
import zarr
from jobs import rows_of
from scipy import ndimage

VALUES = np.random.default_rng(0).integers(0, 100, (14, 13, 12)).astype("uint8")
VALUES[2:10, 3:9, 4:10] += 150
BLOCK = VALUES >= 150
SELECT = "--step", "threshold min=150"
BARE = "a.tif"


def write_inputs(folder):
    tifffile.imwrite(folder / BARE, VALUES.T)
    tifffile.imwrite(folder / "dpi.tif", VALUES.T, resolution=(72, 72), resolutionunit="inch")
    flat = {"imagej": True, "resolution": (4, 4), "metadata": {"axes": "ZYX", "unit": "pixel"}}
    tifffile.imwrite(folder / "pixels.tif", VALUES.T, **flat)
    (folder / "a_14x13x12_uint8.raw").write_bytes(VALUES.tobytes("F"))
    nrrd.write(str(folder / "a.nrrd"), VALUES)
    fields = "NDims = 3\nDimSize = 14 13 12\nElementType = MET_UCHAR\nElementDataFile = LOCAL\n"
    (folder / "a.mha").write_bytes(fields.encode() + VALUES.tobytes("F"))
    header = bytearray(nibabel.Nifti1Image(VALUES, None).to_bytes())
    header[80:92] = bytes(12)
    (folder / "a.nii").write_bytes(header)
    zarr.create_array(folder / "a.zarr", data=VALUES.T.copy())
    slices = scans.dicom_slices(scans.Scan(VALUES, np.diag([1, 1, 2.5, 1])))
    for ds in slices:
        del ds.PixelSpacing
    scans.write_dicom(slices, folder / "ct")


@pytest.fixture(autouse=True)
def bare(tmp_path):
    tifffile.imwrite(tmp_path / BARE, VALUES.T)


@pytest.fixture
def statistics(cli, tmp_path):
    """Returns the test block's rows in the tables of labels, components and measures."""

    def run(*arguments):
        tables = {"--table": "t.csv", "--components": "c.csv", "--measures": "m.csv"}
        outputs = [word for pair in tables.items() for word in pair]
        cli("process", *arguments, "--step", "measure", *outputs)
        return [row for name in tables.values() for row in rows_of(tmp_path / name)]

    return run


def assert_no_millimetres(rows):
    assert len(rows) == 3
    for row in rows:
        assert {cell for name, cell in row.items() if "_mm" in name} == {""}
        assert row["voxels"] == BLOCK.sum()
        assert row["mean"] == pytest.approx(VALUES[BLOCK].mean())


@pytest.mark.parametrize(
    "name",
    [
        BARE,
        "dpi.tif",
        "pixels.tif",
        "a_14x13x12_uint8.raw",
        "a.nrrd",
        "a.mha",
        "a.nii",
        "a.zarr",
        "ct",
    ],
)
def test_cells_in_millimetres_are_empty(statistics, tmp_path, name):
    write_inputs(tmp_path)
    assert_no_millimetres(rows := statistics(name, *SELECT))
    assert [rows[0][f"first_{axis}"] for axis in "ijk"] == [2, 3, 4]


def test_no_step_or_way_of_running_brings_millimetres_back(cli, statistics):
    assert_no_millimetres(statistics(BARE, *SELECT, "--step", "crop label=1 margin=1vox"))
    assert_no_millimetres(statistics(BARE, "--step", "resample spacing=1vox", *SELECT))
    assert_no_millimetres(statistics(BARE, "--orientation", "RAS", *SELECT))
    cli("process", BARE, *SELECT, "-o", "w.vxs")
    assert_no_millimetres(statistics("w.vxs"))
    assert statistics(BARE, "--step", "threshold min=255")[0]["volume_mm3"] == ""


@pytest.mark.parametrize("name", [BARE, "ct"])
@pytest.mark.parametrize(
    ("step", "unit", "reference"),
    [
        ("distance", "vox", ndimage.distance_transform_edt(BLOCK)),
        ("thickness", "vox", references.thickness(BLOCK, np.ones(3))),
        ("gradient", "/vox", ndimage.gaussian_gradient_magnitude(1.0 * VALUES, 1, mode="nearest")),
        ("laplacian", "/vox2", ndimage.laplace(1.0 * VALUES, mode="nearest")),
    ],
    ids=["distance", "thickness", "gradient", "laplacian"],
)
def test_new_quantities_are_in_voxels(statistics, tmp_path, name, step, unit, reference):
    write_inputs(tmp_path)
    for row in statistics(name, *SELECT, "--step", step):
        assert row["unit"].endswith(unit)
        assert row["mean"] == pytest.approx(reference[BLOCK].mean(), rel=2e-3)


@pytest.mark.parametrize(
    "step",
    [
        "gaussian sigma=1mm",
        "median radius=1000um",
        "dilate radius=0.1cm",
        "open radius=900000nm",
        "resample spacing=1vox,1vox,2mm",
        "region shape=box size=4mm",
        "paint points=2,2,2 radius=2mm",
        "crop label=1 margin=2mm",
        "separate depth=1mm",
        "vesselness from=1mm to=2mm",
    ],
)
def test_a_physical_length_is_refused(cli, tmp_path, step):
    command = ["process", BARE, *SELECT, "--step", step, "-o", "v.nii"]
    assert "--spacing" in cli(*command, status=2).stderr
    assert not (tmp_path / "v.nii").exists()
    cli(*command, "--spacing", "1")


def test_the_thickness_of_a_slab_is_a_physical_length_too(cli):
    command = ["render", BARE, "--slice", "axial", "--slab", 3, "--size", "8x8", "-o", "p.png"]
    assert "--spacing" in cli(*command, status=2).stderr
    cli(*command, "--spacing", "1")


@pytest.mark.parametrize(
    ("text", "mm"),
    [
        ("2", 2),
        ("0.5mm", 0.5),
        ("12um", 0.012),
        ("12µm", 0.012),
        ("650nm", 0.00065),
        ("0.2CM", 2),
        ("0.5,1,2", [0.5, 1, 2]),
        ("5,10,20um", [0.005, 0.01, 0.02]),
        ("500nm,1um,0.1cm", [0.0005, 0.001, 1]),
    ],
)
def test_a_given_spacing(statistics, text, mm):
    spacing = np.broadcast_to(mm, 3)
    row = statistics(BARE, "--spacing", text, *SELECT)[0]
    assert row["volume_mm3"] == pytest.approx(BLOCK.sum() * spacing.prod(), rel=1e-8, abs=0)
    centroid = [row[f"centroid_{side}_mm"] for side in "lps"]
    assert centroid == pytest.approx(ndimage.center_of_mass(BLOCK) * spacing)


@pytest.mark.parametrize("text", ["1vox", "1,2", "1,2,3,4", "-1", "0um", "2in", "mm", "nan"])
def test_a_wrong_spacing(cli, text):
    assert "--spacing" in cli("info", BARE, f"--spacing={text}", status=2).stderr


@pytest.mark.parametrize("radius", ["1100000nm", "1100um", "1.1mm", "0.11cm"])
def test_each_unit_of_length(opened, radius):
    found = opened(BARE, "--spacing", "0.5,1,2", "--step", f"median radius={radius}")
    assert np.array_equal(found.values, ndimage.median_filter(VALUES, (5, 3, 3), mode="nearest"))


CLAIMS = {
    "v.nii": lambda path: nibabel.load(path).header.get_xyzt_units()[0] == "mm",
    "v.nrrd": lambda path: "space units" in nrrd.read_header(str(path)),
    "v.tif": lambda path: b"unit=mm" in path.read_bytes(),
    "v.mha": lambda path: b"spacing = unknown" not in path.read_bytes(),
    "v.ome.zarr": lambda path: "millimeter" in (path / ".zattrs").read_text(),
}


@pytest.mark.parametrize("name", CLAIMS)
def test_an_export_claims_millimetres_only_if_they_are_known(cli, statistics, tmp_path, name):
    cli("process", BARE, "-o", name)
    assert not CLAIMS[name](tmp_path / name)
    assert_no_millimetres(statistics(name, *SELECT))
    cli("process", BARE, "--spacing", "1", "-o", name)
    assert CLAIMS[name](tmp_path / name)
    assert statistics(name, *SELECT)[0]["volume_mm3"] == BLOCK.sum()


@pytest.mark.parametrize("name", ["m.stl", "m.ply", "m.obj"])
def test_a_mesh_claims_millimetres_only_if_they_are_known(cli, tmp_path, name):
    for options in ([], ["--spacing", "1"]):
        cli("process", BARE, *SELECT, *options, "--mesh", name)
        assert (b"millimetres" in (tmp_path / name).read_bytes()[:99]) == bool(options)


def test_a_dicom_export_remembers_that_its_spacing_is_a_stand_in(cli, statistics):
    cli("process", BARE, "-o", "series/")
    assert_no_millimetres(statistics("series", *SELECT))


def test_info_and_the_layout_of_a_raw_export_claim_none(cli):
    assert " mm" not in cli("process", BARE, "-o", "v.raw").stderr.splitlines()[-1]
    assert "spacing  unknown" in cli("info", BARE).stdout
    assert not json.loads(cli("info", BARE, "--json").stdout)["volumes"][0]["spacingKnown"]


@pytest.mark.parametrize(
    ("sform", "qform", "code"), [(0, 0, 0), (1, 1, 1), (2, 0, 2), (0, 3, 3), (4, 1, 4), (5, 5, 5)]
)
def test_the_space_code_of_a_nifti_is_kept(cli, tmp_path, sform, qform, code):
    image = nibabel.Nifti1Image(VALUES, None)
    image.set_sform(affine := scans.random_scan().affine, sform)
    image.set_qform(affine, qform)
    image.to_filename(tmp_path / "in.nii")
    steps = *SELECT, "--step", "crop label=1", "--step", "resample"
    cli("process", "in.nii", *steps, "-o", "w.vxs", "--labels", "l.nii.gz")
    cli("process", "w.vxs", "-o", "v.nii")
    for name in ("l.nii.gz", "v.nii"):
        header = nibabel.load(tmp_path / name).header
        assert (header["sform_code"], header["qform_code"]) == (code, code)
