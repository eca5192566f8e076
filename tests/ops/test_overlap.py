"""Labels that overlap: their steps, names, lists and numbers, and the files that hold them."""

import nibabel
import nrrd
import numpy as np
import pytest
import references
import scans
from dicom_checks import read_segments
from jobs import SPACING, rows_of, scan_of
from scipy import ndimage

SIZE = (40, 30, 20)
X, Y, Z = np.indices(SIZE)
SCAN = scan_of(X.astype("int16"))
LIVER = (X >= 5) & (X <= 25)
TUMOUR = (X >= 20) & (X <= 29)
BOTH = [
    "threshold min=5 max=25",
    "threshold min=20 max=29 label=2 overwrite=share",
    "describe label=1 name=Liver",
    'describe label=2 name="Tumour, left" color=255,128,0',
]


def masks_in(layers):
    layers = layers.reshape(*SIZE, -1)
    return {int(n): (layers == n).any(axis=-1) for n in np.unique(layers) if n}


def assert_masks(found, expected):
    assert found.keys() == expected.keys()
    for label, mask in expected.items():
        assert np.array_equal(found[label], mask), label


@pytest.fixture
def masks_after(job):
    def run(*steps, more=(), labels=None):
        job.run(SCAN, steps, "--labels", "out.nii", *more, labels=labels)
        return masks_in(np.asarray(nibabel.load(job.folder / "out.nii").dataobj))

    return run


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([], {1: LIVER, 2: TUMOUR}),
        (["flatten"], {1: LIVER & ~TUMOUR, 2: TUMOUR}),
        (
            ["combine op=union from=1-2 label=3 overwrite=share"],
            {1: LIVER, 2: TUMOUR, 3: LIVER | TUMOUR},
        ),
        (
            ["combine op=intersect from=all label=3 overwrite=share"],
            {1: LIVER, 2: TUMOUR, 3: LIVER & TUMOUR},
        ),
        (["combine op=subtract from=Liver,2 label=Liver"], {1: LIVER & ~TUMOUR, 2: TUMOUR}),
        (["merge from=2 label=0"], {1: LIVER}),
        (["threshold min=24 label=3"], {1: LIVER & (X < 24), 2: TUMOUR & (X < 24), 3: X >= 24}),
        (["threshold min=24 label=3 overwrite=no"], {1: LIVER, 2: TUMOUR, 3: X > 29}),
        (
            ["describe label=Liver lock=yes", "threshold max=9 label=3 overwrite=share", "erode"],
            {1: LIVER, 2: TUMOUR, 3: X <= 9},
        ),
        (["erode label=all radius=2vox"], {1: (X >= 7) & (X <= 23), 2: (X >= 22) & (X <= 27)}),
        (["dilate label=Liver radius=1vox overwrite=share"], {1: (X >= 4) & (X <= 26), 2: TUMOUR}),
        (
            ["dilate label=all radius=2vox overwrite=share"],
            {1: (X >= 3) & (X <= 27), 2: (X >= 18) & (X <= 31)},
        ),
        (
            ["threshold max=0 label=3", 'merge from="Tumour, left",Liver label=3'],
            {3: LIVER | TUMOUR | (X == 0)},
        ),
        (["threshold max=0 label=4000000000"], {1: LIVER, 2: TUMOUR, 4000000000: X == 0}),
    ],
)
def test_steps(masks_after, steps, expected):
    assert_masks(masks_after(*BOTH, *steps), expected)


def test_each_label_of_a_list_is_changed_on_its_own(masks_after):
    labels = np.zeros(SIZE, int)
    labels[2:38:4, 2:28:4, 2:18:4] = np.arange(1, 9 * 7 * 4 + 1).reshape(9, 7, 4)
    expected = {n: references.dilate(labels == n, 1, np.ones(3)) for n in range(1, 201)}
    expected |= {n: labels == n for n in range(201, labels.max() + 1)}
    assert_masks(masks_after("dilate label=1-200 radius=1vox", labels=labels), expected)


@pytest.mark.parametrize("overwrite", ["yes", "share"])
def test_where_labels_grow_towards_each_other_the_nearest_wins(masks_after, overwrite):
    labels = np.select([X == 10, X == 15], [1, 2])
    expected = {1: (X >= 6) & (X <= 12), 2: (X >= 13) & (X <= 19)}
    assert_masks(
        masks_after(f"dilate label=all radius=4vox overwrite={overwrite}", labels=labels), expected
    )


def test_sharing_fills_the_holes_of_each_label_whatever_lies_in_them(masks_after):
    depth = np.maximum.reduce([abs(X - 20), abs(Y - 15), abs(Z - 10)])
    shells = np.select([depth == 8, depth == 5, depth == 2], [2, 1, 3])
    expected = {2: depth <= 8, 1: depth <= 5, 3: depth <= 2}
    assert_masks(masks_after("fill-holes label=all overwrite=share", labels=shells), expected)


def test_tables_and_meshes_count_shared_voxels_for_both(job):
    import trimesh

    job.run(SCAN, BOTH, "--table", "t.csv", "--components", "c.csv", "--mesh", "m.obj")
    for table in ("t.csv", "c.csv"):
        rows = rows_of(job.folder / table)
        assert [(r["voxels"], r["mean"]) for r in rows] == [
            (m.sum(), X[m].mean()) for m in (LIVER, TUMOUR)
        ]
    volume = trimesh.load(job.folder / "m.obj", force="mesh", process=False).volume
    assert volume == pytest.approx((LIVER.sum() + TUMOUR.sum()) * SPACING.prod(), rel=0.02)


@pytest.mark.parametrize("name", ["l.nii.gz", "l.nrrd", "l.seg.nrrd", "l.dcm"])
def test_a_file_gives_back_every_overlap(job, masks_after, name):
    job.run(SCAN, BOTH, "--labels", name)
    assert_masks(masks_after(more=["--with-labels", name]), {1: LIVER, 2: TUMOUR})


def test_other_readers_see_names_and_overlap(job):
    job.run(SCAN, BOTH, "--labels", "l.dcm")
    assert_masks(
        read_segments(job.folder / "l.dcm", SCAN), {"Liver": LIVER, "Tumour, left": TUMOUR}
    )
    job.run(SCAN, BOTH, "--labels", "l.seg.nrrd")
    layers, header = nrrd.read(str(job.folder / "l.seg.nrrd"))
    assert header["kinds"][0] == "list" and header["Segment1_Name"] == "Tumour, left"
    assert np.array_equal(
        layers[int(header["Segment1_Layer"])] == int(header["Segment1_LabelValue"]), TUMOUR
    )
    assert [float(c) for c in header["Segment1_Color"].split()] == pytest.approx(
        [1, 128 / 255, 0], abs=1e-3
    )


def test_a_fourth_axis_appears_only_for_overlap(job):
    job.run(SCAN, [*BOTH, "threshold min=30 label=2"], "--labels", "l.nii")
    assert nibabel.load(job.folder / "l.nii").shape == SIZE


@pytest.mark.parametrize("name", ["l.tif", "l.mha", "l.raw"])
def test_a_format_of_one_label_a_voxel_names_flatten(job, name):
    assert "flatten" in job.run(SCAN, BOTH, "--labels", name, status=1)
    assert not (job.folder / name).exists()


def test_imports_add_up_and_a_folder_of_masks_is_named_after_its_files(job, masks_after):
    (job.folder / "masks").mkdir()
    for name, mask in {
        "masks/liver.nii.gz": LIVER,
        "masks/tumour.nii.gz": TUMOUR,
        "edge.nii": 7 * (X == 0),
    }.items():
        scans.write_nifti(scan_of(mask.astype("uint8")), job.folder / name)
    imports = ["--with-labels", "masks", "--with-labels", "edge.nii"]
    assert_masks(
        masks_after("erode label=tumour radius=1vox", more=imports),
        {1: LIVER, 2: (X > 20) & (X < 29), 7: X == 0},
    )


def test_an_atlas_keeps_its_numbers(job, masks_after):
    atlas = np.array([0, 7, 70000, 614454277, 2**32 - 1], "uint32")[X // 8]
    scans.write_nifti(scan_of(atlas), job.folder / "atlas.nii")
    assert_masks(
        masks_after(more=["--with-labels", "atlas.nii", "--table", "t.csv"]), masks_in(atlas)
    )
    assert [row["label"] for row in rows_of(job.folder / "t.csv")] == list(np.unique(atlas)[1:])


def test_wide_numbers_go_through_ome_zarr(job, masks_after):
    job.run(SCAN, ["threshold min=5 max=25 label=70000"], "--labels", "l.ome.zarr")
    assert_masks(masks_after(more=["--with-labels", "l.ome.zarr"]), {70000: LIVER})


def test_an_empty_mask_is_reported(job):
    scans.write_nifti(scan_of(np.zeros(SIZE, "uint8")), job.folder / "spleen.nii")
    assert "spleen is empty" in job.run(SCAN, [], "--with-labels", "spleen.nii", "--table", "t.csv")


def test_an_unknown_name_is_an_error(job):
    assert "Livr" in job.run(SCAN, [*BOTH, "erode label=Livr"], "--labels", "l.nii", status=2)


def test_overlap_streams(job):
    values = np.random.default_rng(0).integers(0, 100, (40, 30, 300), "int16")
    steps = [
        "threshold min=30",
        "threshold min=70 label=2 overwrite=share",
        "dilate label=2 radius=1vox overwrite=share",
    ]
    assert "runs in slabs" in job.run(values, steps, "--labels", "l.nii", "--memory", "2500K")
    layers = np.asarray(nibabel.load(job.folder / "l.nii").dataobj)
    assert np.array_equal((layers == 1).any(axis=-1), values >= 30)
    assert np.array_equal((layers == 2).any(axis=-1), ndimage.binary_dilation(values >= 70))
