"""Tests that `register` recovers known motions, and says so when it cannot."""

import filecmp
import os

import motions
import numpy as np
import pytest
import scans
import SimpleITK
from motions import apply, grid, mean_distance, random_motion, read_transform, scanned
from scipy.spatial.transform import Rotation

GRIDS = {
    "axial": (grid(), grid()),
    "oblique": (
        grid((70, 74, 36), (3, 3, 5.5), (10, -20, 25)),
        grid((40, 80, 76), (5, 3, -3), (-15, 5, 40)),
    ),
}


@pytest.fixture
def recover(pair, subject, tmp_path):
    """Returns the mean error inside the head in millimetres, and the figures of the step."""

    def run(motion, step, *more, grids=GRIDS["axial"], change=lambda scan: scan, **contrast):
        fixed = scanned(subject, grids[0], motion)
        moving = change(scanned(subject, grids[1], seed=1, **contrast))
        name = "t.nii" if "deformable" in step else "t.tfm"
        summary = pair(fixed, moving, *more, f"register in=m {step}", f"--transform=m={name}")
        points = motions.some_points(fixed, fixed.values > -300)
        found = apply(read_transform(tmp_path / name), points)
        return mean_distance(found, motion(points)), summary["steps"][-1]["chose"]

    return run


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("grids", GRIDS)
@pytest.mark.parametrize(
    ("kind", "millimetres"), [("rigid", 0.1), ("affine", 0.2), ("deformable", 3.5 / 3)]
)
def test_a_random_motion_is_recovered(recover, kind, millimetres, grids, seed):
    error, figures = recover(random_motion(kind, seed), f"type={kind}", grids=GRIDS[grids])
    assert error < millimetres
    assert figures["similarity_before"] < 0.9 < figures["similarity_after"]
    assert (figures["folded"], figures["by_mi"]) == (0, 0)


@pytest.mark.parametrize(("kind", "millimetres"), [("rigid", 0.3), ("affine", 0.6)])
def test_another_modality_is_matched_by_mutual_information(recover, kind, millimetres):
    motion = random_motion(kind, 3)
    error, figures = recover(
        motion, f"type={kind}", grids=GRIDS["oblique"], contrast=motions.like_mr
    )
    assert error < millimetres
    assert figures["by_mi"] == 1


def test_a_deformation_improves_on_the_affine_fit_of_another_modality(recover):
    affine, deformable = (
        recover(random_motion("deformable", 3), f"type={kind}", contrast=motions.like_mr)[0]
        for kind in ("affine", "deformable")
    )
    assert deformable < 0.6 * affine


@pytest.mark.parametrize("metric", ["mi", "ncc", "mse"])
def test_each_metric_can_be_asked_for(recover, metric):
    error, figures = recover(random_motion("rigid", 4), f"metric={metric}")
    assert error < 0.15
    assert figures["by_mi"] == (metric == "mi")


@pytest.mark.parametrize("degrees", [20, 70, 180, 250])
def test_a_sample_that_was_remounted_at_another_angle_is_found(recover, degrees):
    turn = Rotation.from_euler("xz", [4, degrees], degrees=True).as_matrix()
    assert recover(motions.Motion(turn, np.array([5, 0, -8])), "")[0] < 0.15


def test_headers_that_lie_far_apart_start_from_the_centres_of_mass(pair, subject, tmp_path):
    motion = random_motion("rigid", 5)
    fixed, moving = scanned(subject, grid(), motion), scanned(subject, grid(), seed=1)
    away = np.array([300, -40, 900])
    moving.affine = grid(centre=motions.CENTRE + away).affine
    figures = pair(fixed, moving, "register in=m", "--transform=m=t.tfm")["steps"][0]["chose"]
    points = motions.some_points(fixed, fixed.values > -300)
    assert (
        mean_distance(apply(read_transform(tmp_path / "t.tfm"), points), motion(points) + away)
        < 0.1
    )
    assert figures["similarity_before"] is None


def test_two_slabs_that_share_a_part_keep_to_their_headers(recover):
    slabs = [grid((56, 64, 28), centre=np.add(motions.CENTRE, [0, 0, up])) for up in (-28, 28)]
    error, figures = recover(random_motion("rigid", 6, 4, 5), "", grids=slabs)
    assert error < 0.3
    assert 0.3 < figures["overlap"] < 0.55


@pytest.mark.parametrize("hole", [np.nan, 0, -2048])
def test_missing_voxels_and_constant_fill_do_not_pull(recover, hole):
    def cut(scan):
        i, j, k = np.indices(scan.values.shape)
        scan.values[i + j / 2 + k / 3 < 45] = hole
        return scan

    error, figures = recover(random_motion("rigid", 7), "", change=cut)
    assert error < 0.15
    assert figures["similarity_after"] > 0.98


def test_within_follows_a_part_that_moved_apart_from_the_rest(pair, subject, tmp_path):
    shift = np.array([0, 7, 3.5])
    top = motions.positions(grid())[..., 2] > motions.CENTRE[2] + 20
    moving = scanned(subject, grid(), seed=1)
    fixed = scanned(subject, grid(), lambda points: points + top[..., None] * shift)
    scans.write_nifti(
        scans.Scan((np.roll(top, 2, 2) & top).astype("uint8"), fixed.affine), tmp_path / "top.nii"
    )
    errors = []
    for step in ("", "within=1"):
        pair(fixed, moving, "--with-labels=top.nii", f"register in=m {step}", "--transform=m=t.tfm")
        [found] = apply(read_transform(tmp_path / "t.tfm"), [motions.CENTRE]) - motions.CENTRE
        errors.append(np.linalg.norm(found - shift))
    assert errors[0] > 3
    assert errors[1] < 0.3


def test_a_move_by_hand_is_the_start_and_stays_in_the_transform(recover):
    turn = Rotation.from_euler("x", 130, degrees=True).as_matrix()
    motion = motions.Motion(turn, np.zeros(3))
    cube = grid((60, 60, 60), (3.8, 3.8, 3.8))
    assert recover(motion, "", "transform in=m rotate=-120,0,0", grids=[cube, cube])[0] < 0.15


def test_a_single_slice_is_aligned_in_its_plane(recover):
    flat = grid((110, 120, 1), (2, 2, 2))
    turn = Rotation.from_euler("z", 9, degrees=True).as_matrix()
    assert recover(motions.Motion(turn, np.array([6, -4, 0])), "", grids=[flat, flat])[0] < 0.1


@pytest.mark.parametrize("kind", ["rigid", "affine", "deformable"])
def test_an_image_that_is_aligned_already_stays(pair, subject, tmp_path, kind):
    same = scanned(subject, grid())
    pair(same, same, f"register in=m type={kind}", "--transform=m=t.nii")
    assert np.abs(SimpleITK.GetArrayFromImage(SimpleITK.ReadImage(tmp_path / "t.nii"))).max() < 0.05


def test_every_run_and_engine_gives_the_same_bits(cli, subject, tmp_path, engine):
    scans.write_nifti(scanned(subject, grid(), random_motion("deformable", 8)), tmp_path / "a.nii")
    scans.write_nifti(scanned(subject, GRIDS["oblique"][1], seed=1), tmp_path / "b.nii")
    job = ["process", "a.nii", "--image=m=b.nii", "--step=register in=m type=deformable"]
    cli(*job, "--engine", engine, "--transform=m=one.nii", "--save=m=moved.nii")
    one_core = {"preexec_fn": lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])}
    cli(*job, "--engine=cpu", "--transform=m=two.nii", "--save=m=again.nii", **one_core)
    assert filecmp.cmp(tmp_path / "one.nii", tmp_path / "two.nii", shallow=False)
    assert filecmp.cmp(tmp_path / "moved.nii", tmp_path / "again.nii", shallow=False)


def test_a_failure_is_an_error_that_writes_nothing(pair, subject, tmp_path):
    head = scanned(subject, grid())

    def error(moving, *steps):
        return pair(head, moving, *steps, "--save=m=out.nii", status=1)

    noise = scans.Scan(np.random.default_rng(0).normal(size=head.values.shape), head.affine)
    assert "nothing in common" in error(noise, "register in=m")
    assert "no contrast" in error(grid(), "register in=m")
    assert "no label of within" in error(head, "register in=m within=3")
    corner = "region shape=box center=2,2,2 size=8,8,8vox"
    middle = scans.Scan(head.values[24:32, 28:36, 22:30], grid((8, 8, 8)).affine)
    assert "do not overlap" in error(middle, corner, "register in=m within=1")
    assert not (tmp_path / "out.nii").exists()


def test_a_metric_that_does_not_suit_the_images_fails(pair, subject):
    head = scanned(subject, grid())
    inverse = scans.Scan(-head.values, head.affine)
    assert "failed" in pair(head, inverse, "register in=m metric=mse", status=1)


def test_wrong_usage_is_refused_before_any_work(pair, subject):
    head = scanned(subject, grid())

    def error(*options):
        return pair(head, head, *options, status=2)

    assert "in=NAME" in error("register type=rigid")
    assert "there is no image 'x'" in error("register in=x")
    assert "no step moves m" in error("--transform=m=t.tfm")
    assert "needs a field" in error("register in=m type=deformable", "--transform=m=t.tfm")
    assert ".tfm" in error("register in=m", "--transform=m=t.png")
    assert "no earlier step moves m" in error("jacobian in=m")
    assert "not run in slabs" in pair(head, head, "register in=m", "--memory=3MB", status=1)


def test_the_lung_pair_is_as_close_as_with_greedy(pair, real_scan, tmp_path):
    folder = real_scan("jobs/lung_pair")
    scans_of_pair = [folder / "baseline.mha", folder / "followup.mha"]
    pair(*scans_of_pair, "register in=m type=deformable", "--transform=m=t.nii")
    landmarks = np.loadtxt(folder / "landmarks.csv", delimiter=",", skiprows=1)
    found = apply(read_transform(tmp_path / "t.nii"), landmarks[:, :3])
    assert mean_distance(found, landmarks[:, 3:]) <= 1.68
    jacobian = SimpleITK.DisplacementFieldJacobianDeterminant(
        SimpleITK.ReadImage(tmp_path / "t.nii")
    )
    assert (SimpleITK.GetArrayFromImage(jacobian) <= 0).mean() < 0.001


@pytest.mark.parametrize("seed", [0, 1, 2])
@pytest.mark.parametrize(("name", "millimetres"), [("CT", 0.3), ("MR_T1", 3)])
def test_the_sarcoma_is_recovered_as_by_simpleitk(
    pair, real_scan, tmp_path, name, millimetres, seed
):
    folder = real_scan("jobs/sarcoma")
    mask, moving = (
        scans.from_itk(SimpleITK.ReadImage(folder / f"{file}.nii.gz"))
        for file in ("CT_mask", f"{name}_image")
    )
    tumour = motions.some_points(mask, mask.values > 0)
    motion = random_motion("rigid", seed, 10, 15)
    moved = np.eye(4)
    moved[:3, :3] = motion.matrix
    moved[:3, 3] = tumour.mean(0) - motion.matrix @ tumour.mean(0) + motion.shift
    if name == "CT":
        part = grid((110, 90, 34), moving.spacing, centre=tumour.mean(0))
        back = np.linalg.inv(moved)
        moving = scanned(moving, part, lambda points: points @ back[:3, :3].T + back[:3, 3])
    else:
        moving.affine = moved @ moving.affine
    pair(folder / "CT_image.nii.gz", moving, "register in=m", "--transform=m=t.tfm")
    expected = tumour @ moved[:3, :3].T + moved[:3, 3]
    assert mean_distance(apply(read_transform(tmp_path / "t.tfm"), tumour), expected) < millimetres


@pytest.mark.parametrize("metric", ["auto", "mi"])
def test_two_stations_that_share_three_slices_stay_aligned(pair, subject, tmp_path, metric):
    head = scanned(subject, grid())
    raised = head.affine.copy()
    raised[:3, 3] += 27 * raised[:3, 2]
    lower = scans.Scan(head.values[:, :, :30], head.affine)
    upper = scans.Scan(head.values[:, :, 27:], raised)
    pair(lower, upper, f"register in=m metric={metric}", "--transform=m=t.tfm")
    points = motions.some_points(lower, lower.values > -300)
    assert mean_distance(apply(read_transform(tmp_path / "t.tfm"), points), points) < 0.5


def test_another_body_is_doubtful(pair, subject):
    head = scanned(subject, grid())
    offsets = (motions.positions(grid()) - motions.CENTRE) / [90, 45, 60]
    texture = np.random.default_rng(0).normal(100, 20, head.values.shape)
    other = scans.Scan(texture * (np.linalg.norm(offsets, axis=-1) < 1), head.affine)
    assert "is doubtful" in str(pair(head, other, "register in=m")["notices"])
    assert not pair(head, scanned(subject, grid(), contrast=motions.like_mr), "register in=m")[
        "notices"
    ]
