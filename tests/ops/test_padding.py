"""DICOM's padding is missing: it counts in no statistic, and leaks into no valid voxel."""

import json

import numpy as np
import pydicom
import pytest
import scans
from jobs import SPACING, rows_of, scan_of
from scipy import ndimage
from skimage.filters import threshold_otsu

PADDING = -3024
SIZE = (45, 41, 12)
X, Y, Z = np.indices(SIZE)
RADIUS = np.hypot(X - 22, Y - 20)
FIELD = RADIUS < 19
FILTERS = [
    "gaussian sigma=2vox",
    "median",
    "mean radius=2vox",
    "minimum radius=3vox",
    "maximum radius=3vox",
    "unsharp",
    "bilateral range=5000",
    "diffusion conductance=5000",
    "nlm strength=5000 search=1vox",
    "invert",
    "clamp max=1000",
]
DERIVED = ["gradient", "laplacian", "tophat", "vesselness"]


def body_in_air(field=FIELD):
    noise = np.random.default_rng(0).normal(0, 9, field.shape)
    return (np.where(RADIUS[..., :1] < 12, 40, -1000) + noise).astype("int16")


def slices_of(values, field=FIELD, padding=PADDING):
    slices = scans.dicom_slices(scan_of(np.where(field, values, padding).astype("int16")))
    for ds in slices:
        ds.add_new("PixelPaddingValue", "SS", padding)
    return slices


@pytest.fixture
def run(cli, tmp_path, engine):
    """Runs steps on the series in the folder `ct`, and returns the values or the labels."""

    def process(*steps, output="-o", more=()):
        options = [f"--step={step}" for step in steps]
        cli("process", "ct", "--engine", engine, *options, *more, output, "out.nrrd")
        return scans.read(tmp_path / "out.nrrd").values

    return process


@pytest.fixture
def values(tmp_path):
    scans.write_dicom(slices_of(body_in_air()), tmp_path / "ct")
    return body_in_air()


@pytest.mark.parametrize("padding", [PADDING, 30000])
def test_otsu_and_thresholds_see_only_valid_voxels(run, tmp_path, padding):
    values = body_in_air()
    scans.write_dicom(slices_of(values, padding=padding), tmp_path / "ct")
    dark = FIELD & (values <= threshold_otsu(values[FIELD]))
    for step, expected in {
        "otsu": FIELD & ~dark,
        "otsu side=below": dark,
        "threshold": FIELD,
        "threshold min=50%": FIELD & (values >= values[FIELD].max() / 2),
        "grow seed=22,3,0 max=-500": dark,
        "paint points=22,20,6 radius=99vox max=99999": FIELD,
        "paint points=22,20,6 radius=99vox": np.ones(SIZE),
    }.items():
        assert np.array_equal(run(step, output="--labels"), expected), step


@pytest.mark.parametrize("table", ["--table", "--components", "--measures"])
def test_statistics_leave_out_padding_but_count_its_voxels(run, tmp_path, values, table):
    corner = "paint points=0,0,0 radius=1vox label=2"
    run("region", corner, "measure", "measure label=2", more=[table, "t.csv"])
    whole, outside = rows_of(tmp_path / "t.csv")
    valid = values[FIELD].astype(float)
    assert (whole["voxels"], outside["voxels"]) == (values.size - 4, 4)
    assert (whole["min"], whole["max"]) == (valid.min(), valid.max())
    assert (whole["mean"], whole["std"]) == pytest.approx((valid.mean(), valid.std()), rel=1e-9)
    assert [outside[column] for column in ("mean", "std", "min", "max")] == [""] * 4


@pytest.mark.parametrize("step", FILTERS + DERIVED)
@pytest.mark.parametrize("padding", [PADDING, 30000])
def test_a_flat_field_stays_flat_up_to_its_padding(run, tmp_path, step, padding):
    scans.write_dicom(slices_of(np.full(SIZE, 70), padding=padding), tmp_path / "ct")
    found = run(step, "threshold", more=["--labels", "l.nrrd"])
    assert np.array_equal(scans.read(tmp_path / "l.nrrd").values, FIELD)
    np.testing.assert_allclose(found[FIELD], 0 if step in DERIVED else 70, atol=1e-3)
    if step in FILTERS:
        assert np.all(found[~FIELD] == padding)


@pytest.mark.parametrize(
    ("step", "reference", "tolerance"),
    [
        ("gaussian", lambda v: ndimage.gaussian_filter(v, 1, mode="nearest"), 1),
        ("median radius=2vox", lambda v: ndimage.median_filter(v, 5, mode="nearest"), 0),
        ("tophat radius=1vox", lambda v: ndimage.white_tophat(v, 3, mode="nearest"), 0),
        ("unsharp", lambda v: 2 * v - ndimage.gaussian_filter(v, 1, mode="nearest"), 1),
        ("invert", lambda v: v.min() + v.max() - v, 0),
    ],
)
def test_a_frame_of_padding_acts_as_the_volumes_edge(run, tmp_path, step, reference, tolerance):
    field = np.zeros(SIZE, bool)
    field[5:-6, 7:-4] = True
    values = body_in_air()
    scans.write_dicom(slices_of(values, field), tmp_path / "ct")
    expected = reference(values[5:-6, 7:-4].astype(float))
    # Both halves of a top-hat's opening repeat the edge in SciPy, which only its rim can show.
    inner = np.s_[1:-1, 1:-1] if "tophat" in step else np.s_[:]
    np.testing.assert_allclose(run(step)[5:-6, 7:-4][inner], expected[inner], atol=tolerance)


@pytest.mark.parametrize("then", [[], ["clamp min=500", "restore"]])
@pytest.mark.parametrize("method", ["linear", "cubic"])
def test_resampling_blends_no_padding_in(run, tmp_path, method, then):
    scans.write_dicom(slices_of(np.full(SIZE, 70)), tmp_path / "ct")
    found = run(f"resample spacing=0.7mm interpolation={method}", *then)
    nearest = run("resample spacing=0.7mm interpolation=nearest")
    assert set(np.unique(nearest)) == {PADDING, 70}
    assert np.array_equal(found, nearest)


def test_a_tilted_series_gets_no_values_between_padding_and_air(run, tmp_path):
    slices = slices_of(body_in_air())
    for k, ds in enumerate(slices):
        ds.ImagePositionPatient[1] = f"{ds.ImagePositionPatient[1] + 0.3 * k:.4f}"
    scans.write_dicom(slices, tmp_path / "ct")
    found = run()
    assert found.shape[1] > SIZE[1]
    assert found[found != PADDING].min() >= body_in_air()[FIELD].min()
    assert (found != PADDING).sum() == pytest.approx(FIELD.sum(), rel=0.01)


def test_touching_padding_is_touching_the_edge(run, tmp_path):
    lung = RADIUS < 5
    values = np.select([lung, RADIUS < 12], [-850, 40], -1000)
    scans.write_dicom(slices_of(values), tmp_path / "ct")
    air = "threshold max=-400"
    assert np.array_equal(run(air, "islands border=drop-sides", output="--labels"), lung)
    assert not run(air, "islands border=drop", output="--labels").any()


def test_a_range_of_padding_values_is_missing_and_is_exported(run, cli, tmp_path):
    values = np.where(FIELD, body_in_air(), PADDING + Z % 3).astype("int16")
    slices = slices_of(values, np.ones(SIZE, bool))
    for ds in slices:
        ds.add_new("PixelPaddingRangeLimit", "SS", PADDING + 5)
    scans.write_dicom(slices, tmp_path / "ct")
    assert np.array_equal(run("threshold", output="--labels"), FIELD)
    assert np.array_equal(run(), values)
    [volume] = json.loads(cli("info", "ct", "--json").stdout)["volumes"]
    assert volume["padding"] == [PADDING, PADDING + 5]


@pytest.mark.parametrize("declared", [-1001, 0])
def test_a_declared_value_among_the_others_is_a_value(run, tmp_path, declared):
    values = np.maximum(body_in_air(), -1001)
    values[20, 20, 5] = 0
    scans.write_dicom(slices_of(values, np.ones(SIZE, bool), declared), tmp_path / "ct")
    assert run("threshold", output="--labels").all()


def test_a_mask_gives_missing_voxels_a_value_only_if_asked(run, cli, values):
    assert np.array_equal(run("region", "mask"), np.where(FIELD, values, PADDING))
    assert np.array_equal(run("region", "mask outside=5"), np.where(FIELD, values, 5))
    assert run("region", "mask outside=5", "threshold", output="--labels").all()
    narrow = ["--step", "clamp min=0 max=255", "--output-type", "uint8", "-o", "a.nii"]
    assert "'mask outside=0'" in cli("process", "ct", *narrow, status=1).stderr


def test_a_series_of_nothing_but_padding_has_no_values(run, tmp_path):
    scans.write_dicom(slices_of(body_in_air(), np.zeros(SIZE, bool)), tmp_path / "ct")
    summary = ["--summary", "s.json"]
    assert not run("gaussian", "threshold max=40%", output="--labels", more=summary).any()
    assert json.loads((tmp_path / "s.json").read_text())["steps"][1]["chose"] == {"max": None}


@pytest.mark.parametrize("step", ["median", "unsharp", "gradient"])
def test_an_exported_series_declares_its_padding(cli, tmp_path, values, step):
    cli("process", "ct", "--step", step, "-o", "out/")
    ds = pydicom.dcmread(tmp_path / "out/slice-00003.dcm")
    assert np.array_equal((ds.pixel_array != ds.PixelPaddingValue).T, FIELD[..., 2])
    cli("process", "out", "--step", "threshold", "--table", "t.csv")
    assert rows_of(tmp_path / "t.csv")[0]["volume_mm3"] == FIELD.sum() * SPACING.prod()


@pytest.mark.parametrize(
    "steps",
    [
        ["bilateral", "otsu side=below", "islands border=drop-sides"],
        ["vesselness to=1vox", "threshold min=1%"],
        ["gaussian", "resample spacing=1mm", "invert", "restore", "region"],
        ["threshold min=0", "distance", "threshold max=1", "islands border=drop"],
    ],
)
def test_slabs_give_what_the_whole_volume_gives(cli, tmp_path, engine, steps):
    depth = np.arange(300)
    field = RADIUS[..., :1] < 17 + 2 * np.sin(depth / 5)
    values = body_in_air(field)
    values[20:24, 18:22] = -900
    scans.write_dicom(slices_of(values, field), tmp_path / "ct")
    files = {"-o": "v.nrrd", "--labels": "l.nrrd", "--table": "t.csv", "--components": "c.csv"}
    memory = "2500K" if engine == "cpu" else "4M"  # a GPU pads these small slices
    for way, limit in [("whole", []), ("slabs", ["--memory", memory])]:
        outputs = [word for option, name in files.items() for word in (option, f"{way}-{name}")]
        options = [f"--step={step}" for step in steps]
        said = cli("process", "ct", "--engine", engine, *options, *outputs, *limit).stderr
        assert ("runs in slabs" in said) == (way == "slabs")
    for name in files.values():
        whole, slabs = ((tmp_path / f"{way}-{name}").read_bytes() for way in ("whole", "slabs"))
        assert whole == slabs, name
