"""Tests bone morphometry, porous media, skeletons and turned grids."""

import numpy as np
import pytest
from jobs import rows_of, scan_of
from scipy import ndimage, sparse
from scipy.sparse.linalg import spsolve
from scipy.spatial.transform import Rotation
from skimage.measure import euler_number

CUBIC = (0.125, 0.125, 0.125)


def measured(job, mask, *steps, spacing=CUBIC):
    scan = scan_of(mask.astype("uint8"), spacing)
    return job.table(scan, "threshold min=1", *steps, option="--measures")[-1]


def noise(size, sigma, seed=0):
    field = ndimage.gaussian_filter(
        np.random.default_rng(seed).normal(size=size), sigma, mode="wrap"
    )
    return field / field.std()


@pytest.fixture
def measures(cli, engine, tmp_path):
    def run(scan, *steps):
        options = [f"--step={step}" for step in steps]
        cli("process", scan, "--engine", engine, *options, "--measures", "m.csv")
        return rows_of(tmp_path / "m.csv")

    return run


def test_a_real_bone_has_the_figures_of_other_programs(measures, real_scan):
    purify = ["islands keep=1 connectivity=26", "fill-holes"]
    scan = real_scan("jobs/bone/bone.nii.gz")
    row, purified = measures(scan, "threshold min=84", "bone", *purify, "bone")
    assert row["bv_tv"] == pytest.approx(0.18814, abs=1e-5)
    assert 0.97 * 15.3 < row["bs_bv_per_mm"] < 1.03 * 16.7
    assert [row["tb_th_mm"], row["tb_th_std_mm"]] == pytest.approx([0.226, 0.098], abs=0.0195)
    assert row["tb_sp_mm"] == pytest.approx(0.83, rel=0.07)
    assert row["tb_n_per_mm"] == pytest.approx(1 / (row["tb_th_mm"] + row["tb_sp_mm"]))
    assert [row["conn_d_per_mm3"], purified["conn_d_per_mm3"]] == pytest.approx(
        [5.32, 6.12], abs=0.01
    )


def test_a_real_electrode_has_the_figures_of_taufactor(measures, real_scan):
    steps = ["threshold max=0", "pores", "crop from=0,0,0 to=63,63,63", "pores", "pores axis=i"]
    rows = measures(real_scan("jobs/electrode/electrode.nrrd"), *steps)
    assert [rows[0]["porosity"], rows[0]["closed_porosity"]] == pytest.approx(
        [0.44992, 0.00039], abs=1e-5
    )
    assert [row["tortuosity"] for row in rows] == pytest.approx([2.077, 2.146, 2.189], rel=0.003)


@pytest.mark.parametrize("normal", [(0, 0, 1), (0.48, 0.6, 0.64)])
@pytest.mark.parametrize("region", ["whole", "reached beyond", "cut"])
def test_plates_in_any_region(job, normal, region):
    plates = (np.moveaxis(np.indices((84, 84, 84)), 0, -1) @ normal + 17.5) % 14 < 6
    cylinder = "region shape=cylinder radius=28vox length=56vox label=2 overwrite=share"
    steps = {
        "whole": ["bone"],
        "reached beyond": [cylinder, "bone of=2"],
        "cut": [cylinder, "combine op=intersect from=1,2", "bone of=2"],
    }[region]
    row = measured(job, plates, *steps)
    assert row["bv_tv"] == pytest.approx(6 / 14, rel=0.01)
    assert row["bs_bv_per_mm"] == pytest.approx(2 / 0.75, rel=0.03)
    assert [row["tb_th_mm"], row["tb_sp_mm"]] == pytest.approx([0.75, 1], abs=0.125)
    assert row["anisotropy"] > 0.9


@pytest.mark.parametrize("spacing", [CUBIC, (0.125, 0.125, 0.25)])
def test_noise_is_isotropic_and_stretched_noise_is_not(job, spacing):
    size, sigma = (20 / np.array(spacing)).astype(int), 0.35 / np.array(spacing)
    assert measured(job, noise(size, sigma) > 0.5, "bone", spacing=spacing)["anisotropy"] < 0.1
    # A step of 3 voxel² counts a quarter along the stretch. Rounding both of its ends adds 1/6 on
    # each axis, so the degree is 1 - (3/4 + 3/8) / (3 + 3/8), and not the 3/4 of fine voxels.
    stretched = measured(job, noise(size, sigma * [2, 1, 1]) > 0.5, "bone", spacing=spacing)
    assert stretched["anisotropy"] == pytest.approx(2 / 3, abs=0.03)


def test_a_turn_keeps_the_figures_although_it_adds_missing_corners(job):
    scan = scan_of((noise((64, 64, 64), 3) > 0.4).astype("uint8"), CUBIC)
    steps = ["threshold min=1", "bone", "pores", "rotate angles=20,0,30", "bone", "pores"]
    bone, pores, turned_bone, turned_pores = job.table(scan, *steps, option="--measures")
    for name, tolerance in {"bv_tv": 0.02, "bs_bv_per_mm": 0.05, "tb_sp_mm": 0.07}.items():
        assert turned_bone[name] == pytest.approx(bone[name], rel=tolerance), name
    for name in "porosity", "open_porosity":
        assert turned_pores[name] == pytest.approx(pores[name], rel=0.02)


def test_a_cubic_lattice_has_two_connections_in_each_cell(job):
    rods = ((np.indices((48, 48, 48)) + 8) % 12 < 4).sum(axis=0) >= 2
    assert measured(job, rods, "bone")["conn_d_per_mm3"] * 6**3 == pytest.approx(1 + 2 * 4**3)


def tortuosity_of(pores, spacing, axis):
    """Solves the finite volumes directly, with a leak that keeps closed pores regular."""
    numbers = np.arange(pores.size).reshape(pores.shape)
    matrix = sparse.identity(pores.size) * 1e-12
    for own in range(3):
        a, b = (np.moveaxis(numbers, own, 0)[part].ravel() for part in (np.s_[:-1], np.s_[1:]))
        weights = (pores.ravel()[a] & pores.ravel()[b]) * (spacing[axis] / spacing[own]) ** 2
        links = sparse.coo_array((weights, (a, b)), matrix.shape)
        matrix += sparse.csgraph.laplacian(links + links.T)
    inlet, outlet = (
        2.0 * (pores & (np.indices(pores.shape)[axis] == k)).ravel()
        for k in (0, pores.shape[axis] - 1)
    )
    solution = spsolve((matrix + sparse.diags(inlet + outlet)).tocsc(), inlet)
    return pores.sum() / (outlet @ solution) / pores.shape[axis] ** 2


@pytest.mark.parametrize(("axis", "level"), [(0, 0), (1, 0.6), (2, 0.8)])
def test_random_pores_agree_with_a_direct_solver(job, axis, level):
    pores, spacing = noise((37, 26, 21), 1.2, axis) > level, (0.5, 0.75, 1.25)
    row = measured(job, pores, f"pores axis={'ijk'[axis]}", spacing=spacing)
    closed = ndimage.binary_fill_holes(~pores) & pores
    found = [row["porosity"], row["open_porosity"], row["closed_porosity"]]
    assert found == pytest.approx([pores.mean(), (pores & ~closed).mean(), closed.mean()])
    assert row["tortuosity"] == pytest.approx(tortuosity_of(pores, spacing, axis), rel=1e-3)


def test_a_straight_channel_and_a_winding_one(job):
    pores = np.zeros((41, 5, 41), bool)
    pores[0, 2] = True
    assert measured(job, pores, "pores")["tortuosity"] == pytest.approx(1, abs=1e-5)
    assert measured(job, pores, "pores axis=i")["tortuosity"] == ""
    pores[:] = False
    pores[:, 2, 2:-1:2] = pores[0, 2, 1::4] = pores[-1, 2, 3::4] = pores[0, 2, 0] = pores[
        -1, 2, -1
    ] = True
    # In a single file of voxels, the factor is the square of the path over the distance.
    assert measured(job, pores, "pores")["tortuosity"] == pytest.approx(
        (pores.sum() / 41) ** 2, rel=1e-3
    )


def topology_of(mask):
    cavities = ndimage.label(~np.pad(mask, 1))[1]
    return euler_number(mask, 3), ndimage.label(mask, np.ones((3, 3, 3)))[1], cavities


@pytest.mark.parametrize("seed", range(6))
def test_a_skeleton_keeps_the_topology_of_each_label(job, seed):
    field = noise((67, 30, 23), 0.4 * seed, seed)
    labels = np.where(field > 0.3, 1, np.where(field < -0.2 * seed, 2, 0))
    thin = job.relabel(labels, "skeleton label=all")
    for label in 1, 2:
        assert topology_of(thin == label) == topology_of(labels == label)
        assert (labels[thin == label] == label).all()
    assert seed < 3 or (thin > 0).sum() < 0.2 * (labels > 0).sum()
    assert np.array_equal(job.relabel(thin, "skeleton label=all"), thin)


def test_the_branches_of_a_fork_and_a_ring(job):
    points = np.moveaxis(np.indices((100, 90, 70)), 0, -1) - [50, 45, 45]
    mask = np.hypot(np.hypot(points[..., 0], points[..., 1]) - 30, points[..., 2] + 36) < 4
    for way, length, radius in (
        ((0.8, 0.6, 0), 50, 4),
        ((-0.96, 0, 0.28), 42, 3),
        ((0, -1, 0), 33, 3),
    ):
        along = (points @ way).clip(0, length)
        mask |= np.linalg.norm(points - along[..., None] * way, axis=-1) < radius
    steps = ["threshold min=1", "skeleton", "skeleton"]
    rows = job.table(scan_of(mask.astype("uint8"), (0.5, 0.5, 0.5)), *steps, option="--branches")
    assert [row["free_ends"] for row in rows] == [0, 1, 1, 1]
    assert rows[0]["length_mm"] == pytest.approx(30 * np.pi, rel=0.02)
    assert [row["length_mm"] for row in rows[1:]] == pytest.approx([25, 21, 16.5], abs=1.5)
    assert [row["mean_radius_mm"] for row in rows] == pytest.approx([2, 2, 1.5, 1.5], abs=0.25)


def test_a_turned_skeleton_has_no_branches(job):
    steps = ["region shape=ball", "skeleton", "rotate angles=0,0,30"]
    assert "turn it" in job.run(
        np.zeros((9, 9, 9), "uint8"), steps, "--branches", "b.csv", status=2
    )


def test_a_quarter_turn_moves_the_voxels_and_keeps_their_positions(job):
    scan = scan_of(np.random.default_rng(0).integers(0, 999, (9, 7, 5)).astype("int16"))
    turned = job.scan(scan, "rotate angles=90,0,90")
    assert np.array_equal(turned.values, np.rot90(np.rot90(scan.values, 1, (1, 2)), 1, (0, 1)))
    places = [
        own.affine @ [*np.argwhere(own.values == scan.values.max())[0], 1] for own in (scan, turned)
    ]
    np.testing.assert_allclose(*places, atol=1e-6)


def test_an_oblique_turn_interpolates_a_ramp_exactly(job):
    scan = scan_of(np.einsum("aijk,a", np.indices((30, 30, 30)), [1, 2, 5]).astype("int16"), CUBIC)
    turned = job.scan(scan, "rotate angles=10,-20,30")
    inverse = Rotation.from_euler("xyz", [10, -20, 30], degrees=True).inv()
    voxels = np.argwhere(np.isfinite(turned.values))
    before = inverse.apply(voxels - (np.array(turned.values.shape) - 1) / 2) + 14.5
    inner = (abs(before - 14.5) < 14.5).all(axis=1)
    assert len(voxels) == pytest.approx(30**3, rel=0.005)
    np.testing.assert_allclose(
        turned.values[*voxels[inner].T], before[inner] @ [1, 2, 5], atol=1e-3
    )


@pytest.mark.parametrize("axis", range(3))
def test_align_lays_the_major_axis_along_an_axis(job, axis):
    points = (np.moveaxis(np.indices((60, 50, 30)), 0, -1) - [30, 25, 15]) * [0.5, 0.5, 1]
    along = (points @ [0.64, -0.48, 0.6]).clip(-11, 11)
    rod = np.linalg.norm(points - along[..., None] * [0.64, -0.48, 0.6], axis=-1) < 3
    steps = ["threshold min=1", f"align axis={'ijk'[axis]}"]
    labels = job.scan(scan_of(rod.astype("uint8"), (0.5, 0.5, 1)), *steps, output="--labels")
    places = np.argwhere(labels.values) * labels.spacing
    assert abs(np.linalg.eigh(np.cov(places.T))[1][axis, 2]) > 0.9995
    assert len(places) * labels.spacing.prod() == pytest.approx(rod.sum() / 4, rel=0.02)
