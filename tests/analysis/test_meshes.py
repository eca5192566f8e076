"""Tests meshes against formulas, trimesh, lib3mf and scikit-image's marching cubes."""

import filecmp
import os

import lib3mf
import numpy as np
import pytest
import scans
import trimesh
from jobs import scan_of
from scipy import ndimage, special
from scipy.spatial import cKDTree
from skimage.measure import marching_cubes

SMOOTH = "--mesh-surface", "smooth"


def mesh_of(job, labels, name="out.stl", *options, mirrored=False):
    scan = scans.random_scan("uint8", 0, 1, labels.shape)
    scan.affine[:, 0] *= -1 if mirrored else 1
    job.run(scan, [], "--mesh", name, *options, labels=labels)
    mesh = trimesh.load(job.folder / name, force="mesh")
    assert mesh.is_watertight
    assert mesh.is_winding_consistent
    assert mesh.volume > 0
    # At a manifold vertex the triangles form one fan: join corners across edges, and count.
    pairs = mesh.face_adjacency
    corners = [
        3 * pairs + np.argmax(mesh.faces[pairs] == ends[:, None, None], axis=2)
        for ends in mesh.face_adjacency_edges.T
    ]
    assert len(trimesh.graph.connected_components(np.vstack(corners))) == len(mesh.vertices)
    return mesh, scan


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("name", ["out.stl", "out.ply", "OUT.OBJ"])
def test_meshes_of_noise_are_closed_manifold_and_outward(job, name, mirrored):
    labels = np.random.default_rng(0).choice([0, 1, 1, 2], (21, 17, 16))
    mesh, scan = mesh_of(job, labels, name, mirrored=mirrored)
    indices = trimesh.transform_points(mesh.vertices, np.linalg.inv(scan.affine))
    np.testing.assert_allclose(
        [indices.min(axis=0), indices.max(axis=0)],
        [[-0.5] * 3, np.subtract(labels.shape, 0.5)],
        atol=1e-3,
    )
    assert b"SPACE=LPS" in (job.folder / name).read_bytes()[:99]


def test_smoothing_keeps_the_volume_and_decimation_the_shape(job):
    ball = np.linalg.norm(np.indices((90, 57, 24)).T * [0.5, 0.8, 2] - 22.3, axis=-1).T <= 20
    plain, _ = mesh_of(job, ball)
    assert plain.volume == pytest.approx(4 / 3 * np.pi * 20**3, rel=0.01)
    smooth, _ = mesh_of(job, ball, "out.stl", "--mesh-smooth", 40)
    assert smooth.volume == pytest.approx(plain.volume, rel=1e-5)
    assert smooth.area == pytest.approx(4 * np.pi * 20**2, rel=0.03)
    assert plain.area > 1.1 * smooth.area
    reduced, _ = mesh_of(job, ball, "out.stl", "--mesh-smooth", 40, "--mesh-keep", "10%")
    assert len(reduced.faces) == pytest.approx(len(plain.faces) / 10, abs=2)
    assert reduced.volume == pytest.approx(plain.volume, rel=0.01)


def test_thin_and_tiny_parts_survive_smoothing_and_decimation(job):
    labels = np.random.default_rng(0).random((20, 20, 20)) < 0.3
    plain, _ = mesh_of(job, labels)
    reduced, _ = mesh_of(job, labels, "out.stl", "--mesh-smooth", 5, "--mesh-keep", 0.2)
    assert (reduced.euler_number, reduced.body_count) == (plain.euler_number, plain.body_count)
    assert len(reduced.faces) < len(plain.faces) / 2
    volumes = [
        sorted(shell.volume for shell in mesh.split(repair=False)) for mesh in (reduced, plain)
    ]
    np.testing.assert_allclose(*volumes, rtol=0.01)


def surface_of(job, scan, steps, *options, name="out.ply"):
    job.run(scan, steps, "--mesh", name, *options)
    mesh = trimesh.load(job.folder / name, force="mesh", process=False)
    mesh.vertices -= scan.affine[:3, 3]
    assert mesh.is_watertight
    return mesh


def distances_from(centre, size, spacing):
    return np.linalg.norm(np.indices(size).T * spacing - centre, axis=-1).T


def intersecting_pairs(mesh):
    """Counts the pairs in which an edge passes through a triangle, by signs of tetrahedra."""

    def side(a, b, c, d):
        return np.sign(np.round(np.einsum("ij,ij->i", np.cross(b - a, c - a), d - a), 7))

    ends = mesh.edges_unique
    reach = 1.2 * mesh.edges_unique_length.max()
    near = cKDTree(mesh.vertices[ends].mean(axis=1)).sparse_distance_matrix(
        cKDTree(mesh.triangles_center), reach, output_type="ndarray"
    )
    edges, faces = ends[near["i"]], mesh.faces[near["j"]]
    apart = ~(edges[:, :, None] == faces[:, None, :]).any(axis=(1, 2))
    (p, q), (a, b, c) = mesh.vertices[edges[apart].T], mesh.vertices[faces[apart].T]
    around = side(p, q, a, b) + side(p, q, b, c) + side(p, q, c, a)
    return np.count_nonzero((side(a, b, c, p) * side(a, b, c, q) < 0) & (abs(around) == 3))


@pytest.mark.parametrize("spacing", [(1, 1, 1), (0.5, 0.75, 1.25)])
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("dtype", ["int16", "float32"])
def test_the_smooth_surface_is_as_true_as_marching_cubes_on_the_values(job, spacing, sign, dtype):
    centre = np.array([15.2, 14.9, 15.4])
    depth = 11.3 - distances_from(centre, np.ceil(31 / np.array(spacing)).astype(int), spacing)
    values = (sign * 10000 * special.erf(depth / 2)).astype(dtype)
    step = "threshold min=0.5" if sign > 0 else "threshold max=-0.5"
    found = surface_of(job, scan_of(values, spacing), [step], *SMOOTH).vertices
    expected = marching_cubes(sign * values.astype(float), 0.5, spacing=spacing)[0]
    errors = [np.linalg.norm(points - centre, axis=1) - 11.3 for points in (found, expected)]
    # A vertex may slide along the surface, so matching vertices are compared across it.
    assert len(found) == len(expected)
    assert np.abs(errors[0] - errors[1][cKDTree(expected).query(found)[1]]).max() < 0.03
    assert np.abs(errors[0]).mean() < 1.02 * np.abs(errors[1]).mean()


def test_a_sharp_edge_is_truer_than_by_marching_cubes(job):
    values = (1000 * special.ndtr((14 - distances_from(17.3, (36,) * 3, 1)) / 0.4)).astype("int16")
    found = surface_of(job, scan_of(values, (1, 1, 1)), ["threshold min=700"], *SMOOTH).vertices
    ripples = [
        np.linalg.norm(points - 17.3, axis=1).std()
        for points in (found, marching_cubes(values, 700)[0])
    ]
    assert ripples[0] < ripples[1] / 2


@pytest.mark.parametrize("values", ["mask", "noise"])
def test_without_telling_values_the_smooth_surface_has_no_terraces(job, values):
    ball = distances_from(24.3, (50, 50, 50), 1) < 21
    noise = np.random.default_rng(0).integers(0, 999, ball.shape)
    scan = scan_of((ball if values == "mask" else noise).astype("uint16"), (1, 1, 1))
    job.run(scan, [], "--mesh", "out.stl", *SMOOTH, labels=ball)
    mesh = trimesh.load(job.folder / "out.stl")
    outward = mesh.triangles_center - scan.affine[:3, 3] - 24.3
    cosines = (mesh.face_normals * trimesh.unitize(outward)).sum(axis=1)
    assert np.average(np.degrees(np.arccos(cosines.clip(max=1))), weights=mesh.area_faces) < 2.5
    assert np.linalg.norm(outward, axis=1).mean() == pytest.approx(21, abs=0.03)


def test_the_smooth_surface_keeps_a_thin_plate_and_a_speck(job):
    labels = np.zeros((30, 30, 9), "uint8")
    labels[2:28, 2:28, 2], labels[9, 9, 6] = 1, 1
    smooth, scan = mesh_of(job, labels, "out.stl", *SMOOTH)
    voxels = sorted(shell.volume / abs(np.linalg.det(scan.affine)) for shell in smooth.split())
    np.testing.assert_allclose(voxels, [1 / 6, 26 * 26], rtol=0.03)  # one voxel is an octahedron


@pytest.mark.parametrize(
    "options",
    [
        ("--mesh-smooth", 30),
        ("--mesh-keep", "15%"),
        SMOOTH,
        (*SMOOTH, "--mesh-smooth", 20, "--mesh-keep", "20%"),
    ],
)
def test_thin_walls_do_not_pass_through_each_other(job, options):
    field = ndimage.gaussian_filter(np.random.default_rng(1).normal(size=(22, 22, 22)), 2)
    scan = scan_of((1000 - 1000 * abs(field) / field.std()).astype("int16"))
    plain = surface_of(job, scan, ["threshold min=780"])
    mesh = surface_of(job, scan, ["threshold min=780"], *options)
    assert intersecting_pairs(mesh) == 0
    assert mesh.euler_number == plain.euler_number
    if "smooth" not in options:
        assert mesh.volume == pytest.approx(plain.volume, rel=0.002)
    plain.vertices += np.random.default_rng(0).normal(0, 0.3, plain.vertices.shape)
    assert intersecting_pairs(plain) > 0


def test_a_decimated_box_keeps_its_faces(job):
    box = np.pad(np.ones((60, 40, 30), "uint8"), 2)
    scan = scan_of(box, (1, 1, 1))
    plain = surface_of(job, scan, ["threshold min=1"])
    mesh = surface_of(job, scan, ["threshold min=1"], "--mesh-keep", "2%")
    assert len(mesh.faces) == pytest.approx(len(plain.faces) / 50, abs=2)
    np.testing.assert_allclose(mesh.bounds, plain.bounds, atol=0.15)
    assert mesh.volume == pytest.approx(plain.volume, rel=1e-5)


def test_a_mesh_is_the_same_in_slabs_on_one_core_and_on_the_cpu(job, cli):
    field = ndimage.gaussian_filter(np.random.default_rng(2).normal(size=(64, 64, 64)), 3)
    values = np.pad((9000 * field).astype("int16"), [(0, 192), (0, 192), (0, 192)])
    steps = [
        "threshold min=200",
        "threshold max=-250 label=2",
        "region shape=ball radius=9vox center=30,30,30 label=3 overwrite=share",
    ]
    options = *SMOOTH, "--mesh-smooth", 3, "--mesh-keep", "30%"
    job.run(values, steps, "--mesh", "whole.ply", *options)
    assert "in slabs" in job.run(values, steps, "--mesh", "slabs.ply", *options, "--memory", "60M")
    one_core = {min(os.sched_getaffinity(0))}
    cli(
        "process",
        "in.nii",
        "--engine",
        "cpu",
        *(f"--step={step}" for step in steps),
        "--mesh",
        "one.ply",
        *options,
        preexec_fn=lambda: os.sched_setaffinity(0, one_core),
    )
    for name in ("slabs.ply", "one.ply"):
        assert filecmp.cmp(job.folder / "whole.ply", job.folder / name, shallow=False)


NAME = "Tumör <1> & 'co'"


@pytest.fixture
def write_two(job):
    """Writes two coloured labels on a mirrored grid, and returns each one's surface from STL."""

    def write(name):
        labels = np.zeros((9, 8, 7))
        labels[1:4, 1:6, 2:4], labels[6:8, 2:4, 1:6] = 1, 7
        scan = scans.random_scan("uint8", 0, 1, labels.shape)
        scan.affine[:, 0] *= -1
        steps = [
            f'describe name="{NAME}" color=255,128,0',
            "describe label=7 name=B color=0,64,255",
        ]
        for output in (name, "out.stl"):
            job.run(scan, steps, "--mesh", output, labels=labels)
        return sorted(trimesh.load(job.folder / "out.stl").split(), key=lambda m: -m.volume)

    return write


def test_3mf_has_names_colours_and_millimetres(job, write_two):
    expected = write_two("out.3mf")
    model = lib3mf.get_wrapper().CreateModel()
    reader = model.QueryReader("3mf")
    reader.SetStrictModeActive(True)
    reader.ReadFromFile(str(job.folder / "out.3mf"))
    assert reader.GetWarningCount() == 0
    assert model.GetUnit() == lib3mf.ModelUnit.MilliMeter
    assert model.GetBuildItems().Count() == 2
    objects = model.GetMeshObjects()
    for shell, name, colour in zip(
        expected, (NAME, "B"), ((255, 128, 0), (0, 64, 255)), strict=True
    ):
        assert objects.MoveNext()
        found = objects.GetCurrentMeshObject()
        assert found.GetName() == name and found.IsManifoldAndOriented()
        group, index, _ = found.GetObjectLevelProperty()
        shown = model.GetBaseMaterialGroupByID(group).GetDisplayColor(index)
        assert (shown.Red, shown.Green, shown.Blue) == colour
        mesh = trimesh.Trimesh(
            [list(v.Coordinates) for v in found.GetVertices()],
            [list(t.Indices) for t in found.GetTriangleIndices()],
        )
        np.testing.assert_allclose(mesh.bounds, shell.bounds, atol=1e-5)
        assert mesh.volume == pytest.approx(shell.volume)


def test_gltf_has_names_colours_and_metres_and_stands_upright(job, write_two):
    expected = write_two("out.glb")
    scene = trimesh.load(job.folder / "out.glb")
    for shell, name, linear in zip(
        expected, (NAME, "B"), ((255, 55, 0), (0, 13, 255)), strict=True
    ):
        transform, geometry = scene.graph[name]
        mesh = scene.geometry[geometry].copy().apply_transform(transform)
        left, posterior, superior = shell.center_mass / 1000
        np.testing.assert_allclose(mesh.center_mass, [left, superior, -posterior], atol=1e-7)
        assert mesh.is_watertight and mesh.volume == pytest.approx(shell.volume / 1e9, rel=1e-4)
        assert tuple(mesh.visual.material.baseColorFactor[:3]) == linear
