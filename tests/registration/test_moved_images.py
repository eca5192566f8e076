"""Tests what a move does to an image, its labels, its statistics and a workspace."""

import json
import zipfile

import motions
import numpy as np
import pytest
import scans
import SimpleITK as sitk
from jobs import rows_of
from motions import CENTRE, grid, positions, read_transform, sample, scanned
from scipy.spatial.transform import Rotation

OWN = grid((40, 50, 30), (5, 4.25, 6.5), (5, 0, 15))
WAVES = motions.random_motion("deformable", 2, 8, 6)


@pytest.fixture
def images(subject, tmp_path):
    """Writes the fixed and the moving image, the latter's two balls, and the field `WAVES`."""
    moving = scanned(subject, OWN, seed=1)
    moving.values = moving.values.round().astype("int16")
    distances = [
        np.linalg.norm(positions(OWN) - CENTRE - at, axis=-1) for at in ([25, 0, 0], [-25, 10, 5])
    ]
    balls = np.select([distances[0] < 20, distances[1] < 16], [1, 2]).astype("uint8")
    scans.write_nifti(scans.Scan(balls, OWN.affine), tmp_path / "balls.nii")
    wide = grid((76, 84, 72))
    field = sitk.GetImageFromArray((WAVES(positions(wide)) - positions(wide)).transpose(2, 1, 0, 3))
    field.SetSpacing(wide.spacing)
    field.SetOrigin(wide.affine[:3, 3])
    sitk.WriteImage(field, tmp_path / "waves.nii")
    return scanned(subject, grid(), WAVES), moving


def backwards(degrees, shift):
    """The points of the image at which the scan's voxels lie after `rotate` and `translate`."""
    turn = Rotation.from_euler("xyz", degrees, degrees=True)
    return (
        turn.inv().apply((positions(grid()) - CENTRE - shift).reshape(-1, 3)).reshape(56, 64, 52, 3)
        + CENTRE
    )


def labels_at(tmp_path, points):
    balls = scans.from_itk(sitk.ReadImage(tmp_path / "balls.nii"))
    return sample(balls, points, order=0, outside=0)


def test_an_image_turns_about_its_centre_and_then_shifts(pair, images, tmp_path):
    pair(*images, "transform in=m rotate=10,-20,30 translate=4,-6,8", "--save=m=out.nii")
    moving = scans.Scan(images[1].values.astype(float), OWN.affine)
    expected = sample(moving, backwards([10, -20, 30], [4, -6, 8]), outside=np.nan)
    found = scans.read(tmp_path / "out.nii").values
    inside = np.isfinite(expected)
    assert inside.mean() > 0.5
    np.testing.assert_allclose(found[inside], expected[inside], atol=0.02)
    assert np.isnan(found).any()


def test_moves_that_cancel_leave_no_blur_and_lose_no_voxel(pair, images, tmp_path):
    fixed = images[0]
    there = ["transform in=m translate=151.3,0,0", "transform in=m rotate=0,0,40"]
    back = ["transform in=m rotate=0,0,-40", "transform in=m translate=-151.3,0,0"]
    pair(fixed, fixed, *there, *back, "--save=m=out.nii")
    scans.assert_same(scans.read(tmp_path / "out.nii"), fixed, 1e-3)


def test_a_moved_image_follows_a_new_grid_of_the_scan(pair, images, tmp_path):
    steps = ["transform in=m file=waves.nii", "resample spacing=4.4mm"]
    pair(*images, *steps, "--save=m=after.nii")
    pair(*images, *reversed(steps), "--save=m=before.nii")
    np.testing.assert_array_equal(
        *(scans.read(tmp_path / f"{n}.nii").values for n in ("after", "before"))
    )


@pytest.mark.parametrize("move", ["file=waves.nii", "rotate=10,-20,30 translate=4,-6,8"])
def test_statistics_come_from_the_images_own_voxels(pair, images, tmp_path, move):
    ball = "region shape=ball radius=30mm center=25,30,28"
    table = [
        "--measure-in=m",
        "--columns=median,peak",
        "--table=t.csv",
        "--histogram=h.csv",
        "--labels=l.nii",
    ]
    summary = pair(
        *images,
        f"transform in=m {move}",
        ball,
        "measure in=m name=ball",
        *table,
        "--transform=m=t.nii",
    )
    points = targets = positions(OWN)
    forward = sitk.ReadImage(tmp_path / "t.nii")
    shifts = [scans.from_itk(sitk.VectorIndexSelectionCast(forward, axis)) for axis in range(3)]
    for _ in range(60):
        points = points + 0.5 * (
            targets - points - np.stack([sample(s, points, outside=0) for s in shifts], -1)
        )
    own = images[1].values[sample(scans.read(tmp_path / "l.nii"), points, order=0, outside=0) > 0]
    [row] = rows_of(tmp_path / "t.csv")
    assert (row["min"], row["max"]) == (own.min(), own.max())
    assert row["mean"] == pytest.approx(own.mean(), abs=0.2)
    assert row["median"] == pytest.approx(np.median(own), abs=1)
    assert sum(bin["count"] for bin in rows_of(tmp_path / "h.csv")) == pytest.approx(
        own.size, abs=2
    )
    assert row["voxels"] == scans.read(tmp_path / "l.nii").values.sum()
    assert summary["results"]["ball"]["mean"] == pytest.approx(row["mean"])


def test_a_filter_after_a_move_is_measured_and_keeps_the_transform(pair, images, tmp_path):
    steps = ["transform in=m translate=4,0,0", "calculate in=m expr=0*m+7", "region shape=ball"]
    summary = pair(*images, *steps, "measure in=m name=m", "--transform=m=t.tfm")
    assert summary["results"]["m"]["mean"] == 7
    assert read_transform(tmp_path / "t.tfm").TransformPoint((0, 0, 0)) == pytest.approx((-4, 0, 0))


def test_a_percentage_is_of_the_own_maximum(pair, images):
    summary = pair(*images, "transform in=m rotate=5,5,5", "threshold in=m min=50%")
    assert summary["steps"][1]["chose"]["min"] == images[1].values.max() / 2


def test_labels_move_with_their_image_and_leave_the_others(pair, images, tmp_path):
    fixed = images[0]
    corner = np.zeros(fixed.values.shape, "uint8")
    corner[:5, :5, :5] = 1
    scans.write_nifti(scans.Scan(corner, fixed.affine), tmp_path / "corner.nii")
    given = ["--with-labels=m=balls.nii", "--with-labels=corner.nii", "--labels=out.nii"]
    far = ["transform in=m translate=300,0,0", "transform in=m translate=-300,0,0"]
    for steps, points in [
        ([], positions(fixed)),
        ([*far, "transform in=m file=waves.nii"], WAVES(positions(fixed))),
    ]:
        pair(*images, *given, *steps)
        expected = np.array([0, 3, 2])[labels_at(tmp_path, points)] + corner  # 1 is taken
        assert (scans.read(tmp_path / "out.nii").values != expected).sum() <= 4


def test_labels_that_were_changed_or_drawn_move_as_they_are(pair, images, tmp_path):
    edits = [
        "--with-labels=m=balls.nii",
        "erode label=2 radius=1vox",
        "region shape=box size=3vox center=9,9,9 label=5",
    ]
    pair(*images, *edits, "--labels=before.nii")
    pair(*images, *edits, "transform in=m translate=7,0,-3.5 labels=5", "--labels=after.nii")
    before, after = (scans.read(tmp_path / f"{name}.nii").values for name in ("before", "after"))
    assert set(np.unique(before)) == {0, 1, 2, 5}
    np.testing.assert_array_equal(after, np.roll(before, (2, 0, -1), (0, 1, 2)))


def test_another_image_moves_like_the_registered_one(pair, images, tmp_path):
    steps = [
        "--image=b=balls.nii",
        "register in=m type=deformable",
        "transform in=b like=m interpolation=nearest",
    ]
    pair(*images, *steps, "--with-labels=m=balls.nii", "--labels=l.nii", "--save=b=b.nii")
    labels, image = (scans.read(tmp_path / name).values for name in ("l.nii", "b.nii"))
    np.testing.assert_array_equal(labels, np.nan_to_num(image))
    truth = labels_at(tmp_path, WAVES(positions(grid())))
    assert (
        2 * ((labels == truth) & (truth > 0)).sum() / ((labels > 0).sum() + (truth > 0).sum())
        > 0.95
    )


def test_the_jacobian_is_the_ratio_of_volumes(pair, images, tmp_path):
    pair(*images, "transform in=m file=waves.nii", "jacobian in=m out=j", "--save=j=j.nii")
    slopes = np.stack(np.gradient(WAVES(positions(grid())), 3.5, axis=(0, 1, 2)), -1)
    np.testing.assert_allclose(
        scans.read(tmp_path / "j.nii").values, np.linalg.det(slopes), atol=1e-4
    )


@pytest.mark.parametrize(
    ("kind", "count", "matrix"),
    [
        ("rigid", 1, np.eye(3)),
        ("rigid", 3, Rotation.from_euler("xyz", [20, -50, 110], degrees=True).as_matrix()),
        ("rigid", 5, np.diag([-1, -1, 1])),
        ("similarity", 4, 1.3 * Rotation.from_euler("y", 35, degrees=True).as_matrix()),
        ("affine", 6, np.array([[1.1, 0.2, 0], [0, 0.8, 0.1], [-0.1, 0, 1.2]])),
    ],
)
def test_landmarks_give_the_transform_that_made_them(pair, images, tmp_path, kind, count, matrix):
    motion = motions.Motion(matrix, np.array([4, -7, 9]))
    fixed = CENTRE + np.random.default_rng(count).uniform(-50, 50, (count, 3))

    def listed(points):
        return ";".join(",".join(map(str, p)) for p in (points - grid().affine[:3, 3]) / 3.5)

    step = f"landmarks in=m type={kind} fixed={listed(fixed)} moving={listed(motion(fixed))}"
    summary = pair(*images, step, "--transform=m=t.tfm")
    others = CENTRE + 40 * np.eye(3)
    np.testing.assert_allclose(
        motions.apply(read_transform(tmp_path / "t.tfm"), others), motion(others), atol=1e-3
    )
    assert summary["steps"][0]["chose"]["rms_error"] < 1e-3


def test_landmarks_that_disagree_are_fitted_as_by_scipy(pair, images, tmp_path):
    random = np.random.default_rng(0)
    fixed = random.uniform(5, 45, (6, 3)).round(1)
    moving = (fixed[:, [1, 0, 2]] * [1, -1, 1] + random.normal(0, 2, (6, 3))).round(1)
    lists = [";".join(",".join(map(str, p)) for p in points) for points in (fixed, moving)]
    summary = pair(*images, "landmarks in=m fixed={} moving={}".format(*lists))
    _, residual = Rotation.align_vectors(moving - moving.mean(0), fixed - fixed.mean(0))
    assert summary["steps"][0]["chose"]["rms_error"] == pytest.approx(3.5 * residual / 6**0.5)
    assert "pairs" in pair(*images, "landmarks in=m fixed=1,2,3;4,5,6 moving=1,2,3", status=2)


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(entries["workspace.json"])
    change(manifest, entries)
    with zipfile.ZipFile(path, "w") as archive:
        for name, contents in (entries | {"workspace.json": json.dumps(manifest)}).items():
            archive.writestr(name, contents)


def test_a_workspace_holds_the_registration_and_does_not_run_it_again(cli, pair, images, tmp_path):
    outputs = ["--transform=m=t.nii", "--labels=l.nii"]
    first = pair(
        *images,
        "--with-labels=m=balls.nii",
        "register in=m type=deformable",
        *outputs,
        "-o",
        "w.vxs",
    )
    stored = [(tmp_path / name).read_bytes() for name in ("t.nii", "l.nii")]
    (tmp_path / "balls.nii").unlink()
    again = json.loads(cli("process", "w.vxs", *outputs, "--summary=-", "-o", "w2.vxs").stdout)
    assert [(tmp_path / name).read_bytes() for name in ("t.nii", "l.nii")] == stored
    assert again["steps"] == first["steps"]

    def mark(manifest, _entries):
        [registration] = manifest["registrations"].values()
        registration["figures"]["overlap"] = 0.75

    def overlap():
        return json.loads(cli("process", "w2.vxs", "--summary=-").stdout)["steps"][-1]["chose"][
            "overlap"
        ]

    rewritten(tmp_path / "w2.vxs", mark)
    assert overlap() == 0.75
    filtered = "median in=m\nregister in=m type=deformable\n"
    rewritten(tmp_path / "w2.vxs", lambda _, entries: entries.update({"steps.txt": filtered}))
    assert overlap() != 0.75


@pytest.mark.parametrize("name", ["waves.nii", "t.tfm"])
def test_a_workspace_outlives_its_transform_file(cli, pair, images, tmp_path, name):
    sitk.WriteTransform(sitk.Euler3DTransform(CENTRE, 0.1, 0, 0.2, (1, 2, 3)), tmp_path / "t.tfm")
    pair(*images, f"transform in=m file={name}", "-o", "w.vxs", "--save=m=first.nii")
    (tmp_path / name).unlink()
    cli("process", "w.vxs", "-o", "w2.vxs")
    cli("process", "w2.vxs", "--save=m=again.nii")
    np.testing.assert_array_equal(
        *(scans.read(tmp_path / f"{n}.nii").values for n in ("first", "again"))
    )


def test_a_batch_registers_each_row_of_a_cohort(cli, images, tmp_path):
    for scan, name in zip(images, ("a.nii", "b.nii"), strict=True):
        scans.write_nifti(scan, tmp_path / name)
    (tmp_path / "cohort.csv").write_text("scan,atlas\na.nii,b.nii\n")
    recipe = motions.RECIPES / "carry-labels.txt"
    cli(
        "batch",
        recipe,
        "--inputs=cohort.csv",
        "--with-labels=atlas=balls.nii",
        "--out=out",
        "--transform=atlas=t.nii.gz",
        "--labels=l.nii",
    )
    [row] = rows_of(tmp_path / "out/results.csv")
    truth = labels_at(tmp_path, WAVES(positions(grid()))) > 0
    assert row["carried_voxels"] == pytest.approx(truth.sum(), rel=0.03)
    assert (tmp_path / "out/a/t.nii.gz").exists()


def test_the_follow_up_recipe_finds_a_growth_and_a_new_spot(cli, subject, tmp_path, engine):
    def grown(points):
        offsets = points - CENTRE
        return CENTRE + offsets * (
            1 + 0.1 * np.exp(-((np.linalg.norm(offsets, axis=-1, keepdims=True) / 50) ** 2))
        )

    earlier, later = scanned(subject, grid(), grown), scanned(subject, grid(), seed=1)
    later.values[26:29, 44:47, 25:28] += 300
    scans.write_nifti(earlier, tmp_path / "a.nii")
    scans.write_nifti(later, tmp_path / "b.nii")
    ball = np.linalg.norm(positions(grid()) - CENTRE, axis=-1) < 25
    scans.write_nifti(scans.Scan(ball.astype("uint8"), earlier.affine), tmp_path / "ball.nii")
    cli(
        "process",
        "a.nii",
        "--image=after=b.nii",
        "--with-labels=ball.nii",
        "--engine",
        engine,
        "--recipe",
        motions.RECIPES / "follow-up.txt",
        "--measures=m.csv",
        "--save=change=c.nii",
    )
    slopes = np.stack(np.gradient(grown(positions(grid())), 3.5, axis=(0, 1, 2)), -1)
    change, growth = rows_of(tmp_path / "m.csv")
    assert growth["mean"] == pytest.approx(np.linalg.det(slopes)[ball].mean(), abs=0.03)
    assert abs(change["mean"]) < 3
    assert scans.read(tmp_path / "c.nii").values[27, 44, 26] > 200


def test_an_image_follows_another_only_once(pair, images):
    steps = ["transform in=m translate=7,0,0", "transform in=b like=m"]
    assert "follow once" in pair(*images, "--image=b=balls.nii", *steps, *steps, status=2)


def test_a_move_says_that_a_filter_has_cut_the_image_to_the_scan(pair, images):
    move, smooth = "transform in=m translate=70,0,0", "gaussian in=m sigma=1mm"
    assert "only the part of m" in str(pair(*images, move, smooth, move)["notices"])
    assert "only the part" not in str(pair(*images, smooth, move, move)["notices"])
