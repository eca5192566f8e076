"""Known motions of a textured head, made with SciPy, for registration to recover."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scans
import SimpleITK
from scipy import ndimage
from scipy.spatial.transform import Rotation

RECIPES = Path(__file__).parents[2] / "data/recipes"
CENTRE = np.array([12.0, -30.0, 55.0])


def grid(size=(56, 64, 52), spacing=(3.5, 3.5, 3.5), degrees=(0, 0, 0), centre=CENTRE):
    """A scan of zeros about `centre`."""
    affine = np.eye(4)
    affine[:3, :3] = Rotation.from_euler("xyz", degrees, degrees=True).as_matrix() * spacing
    affine[:3, 3] = centre - affine[:3, :3] @ (np.array(size) - 1) / 2
    return scans.Scan(np.zeros(size, "float32"), affine)


def positions(scan):
    """The LPS position of each voxel, as [i, j, k, axis]."""
    return (
        np.moveaxis(np.indices(scan.values.shape), 0, -1) @ scan.affine[:3, :3].T
        + scan.affine[:3, 3]
    )


def sample(scan, points, order=1, outside=-1000.0):
    at = (points - scan.affine[:3, 3]) @ np.linalg.inv(scan.affine[:3, :3]).T
    at = np.moveaxis(at, -1, 0)
    return ndimage.map_coordinates(scan.values, at, order=order, cval=outside, mode="constant")


def head(phantom):
    """The phantom about `CENTRE`. Its soft tissue gets texture, so that motion shows there."""
    values = ndimage.gaussian_filter(phantom.values.astype("float32"), 0.7)
    texture = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=values.shape), 2)
    values += (values > -300) * texture * 60 / texture.std()
    return scans.Scan(values, grid(values.shape, phantom.spacing).affine)


def scanned(subject, onto, motion=lambda points: points, seed=0, contrast=lambda values: values):
    """Scans the subject on a grid, where each voxel shows the point `motion(position)`."""
    values = contrast(sample(subject, motion(positions(onto))))
    noise = np.random.default_rng(seed).normal(0, 8, values.shape)
    return scans.Scan((values + noise).astype("float32"), onto.affine)


def like_mr(values):
    """A contrast that is no monotonic function of CT's."""
    return np.interp(
        values, [-1000, -300, -80, 40, 160, 500, 1500], [0, 200, 900, 500, 750, 80, 30]
    )


@dataclass
class Motion:
    """Takes a point of the fixed image to the moving one: `matrix` about `CENTRE`, after waves."""

    matrix: np.ndarray
    shift: np.ndarray
    amplitude: float = 0
    seed: int = 0

    def __call__(self, points):
        random = np.random.default_rng(self.seed)
        offsets = points - CENTRE
        waves = np.sin(offsets @ random.normal(0, 1 / 45, (3, 3)) + random.uniform(0, 6, 3))
        return (offsets + self.amplitude * waves) @ self.matrix.T + CENTRE + self.shift


def random_motion(kind, seed, degrees=12, millimetres=15):
    random = np.random.default_rng(seed)
    axis, direction = (v / np.linalg.norm(v) for v in random.normal(size=(2, 3)))
    matrix = Rotation.from_rotvec(axis * np.radians(degrees)).as_matrix()
    if kind != "rigid":
        matrix = matrix @ (np.eye(3) + random.uniform(-0.06, 0.06, (3, 3)))
    return Motion(matrix, direction * millimetres, 5 * (kind == "deformable"), seed)


def read_transform(path):
    """Reads a transform with SimpleITK."""
    if path.suffix == ".tfm":
        return SimpleITK.ReadTransform(str(path))
    return SimpleITK.DisplacementFieldTransform(
        SimpleITK.ReadImage(path, SimpleITK.sitkVectorFloat64)
    )


def apply(transform, points):
    return np.array([transform.TransformPoint(point) for point in np.asarray(points).tolist()])


def some_points(scan, where, count=400):
    points = positions(scan)[where]
    return points[np.random.default_rng(0).choice(len(points), count)]


def mean_distance(a, b):
    return np.linalg.norm(a - b, axis=-1).mean()
