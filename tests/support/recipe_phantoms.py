"""Analytic phantoms, with the ground truth that the shipped recipes should measure in them.

Micro-CT specimens are drawn in voxels, as the share of each voxel that is solid.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation


def scanned(solid, cnr, blur=0.7, grain=0.0, seed=0):
    """Simulates a scan of `solid`: a contrast of 1000, a Gaussian blur of `blur` voxels, and noise
    of deviation contrast / `cnr`. The noise is white, or smoothed over `grain` voxels."""
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=solid.shape), grain)
    values = 1000 * ndimage.gaussian_filter(solid.astype(float), blur, mode="nearest")
    return np.rint(2000 + values + 1000 / cnr * noise / noise.std()).astype("int16")


def centred(shape, spacing=(1, 1, 1)):
    """Returns the voxels' coordinates from the volume's centre, as three broadcastable arrays."""
    axes = [(np.arange(n) - (n - 1) / 2) * step for n, step in zip(shape, spacing, strict=True)]
    return np.meshgrid(*axes, indexing="ij", sparse=True)


def widest_cylinder(shape):
    x, y, _ = centred(shape)
    return np.broadcast_to(np.hypot(x, y) <= min(shape[:2]) / 2, shape)


def plates(shape, thickness, gap, normal=(0, 0, 1)):
    """Parallel plates, one of them through the middle."""
    along = sum(x * n for x, n in zip(centred(shape), normal, strict=True)) / np.linalg.norm(normal)
    period = thickness + gap
    return np.clip(thickness / 2 + 0.5 - abs((along + period / 2) % period - period / 2), 0, 1)


def rods(shape, diameter, pitch, axis=2):
    """Parallel rods on a square lattice, one of them through the middle."""
    across = [(x + pitch / 2) % pitch - pitch / 2 for x in centred(shape)]
    del across[axis]
    return np.broadcast_to(np.clip(diameter / 2 + 0.5 - np.hypot(*across), 0, 1), shape)


def add_ellipsoid(solid, centre, radii, turn=None):
    """Adds an ellipsoid to `solid`, with partial volumes from 27 samples per voxel."""
    first = np.maximum(np.floor(centre - np.max(radii)), 0).astype(int)
    end = np.minimum(np.ceil(centre + np.max(radii)) + 1, solid.shape).astype(int)
    points = (np.indices(3 * (end - first)).T - 1) / 3 + first - centre
    inside = (((points if turn is None else points @ turn) / radii) ** 2).sum(-1).T < 1
    share = inside.reshape(np.insert(end - first, [1, 2, 3], 3)).mean((1, 3, 5))
    box = solid[tuple(map(slice, first, end))]
    np.minimum(box + share, 1, out=box)


def scattered(side, diameters, margin, nearest, gap=0, most=10**6, aspect=1, seed=0):
    """Spheroids at random places and angles, `margin` voxels clear of the edge, and their sizes.

    Each has the volume of a ball in the range `diameters`, and an axis `aspect` times the others.
    The balls round two of them lie `nearest` times the sum of their radii apart, and `gap` more.
    """
    random = np.random.default_rng(seed)
    axes = np.array([aspect, 1, 1]) / np.cbrt(aspect)
    solid, centres, radii = np.zeros((side,) * 3), np.empty((0, 3)), np.empty(0)
    for radius in random.uniform(*diameters, 6000) / 2:
        clear = margin + radius * axes.max()
        centre = random.uniform(clear, side - 1 - clear, 3)
        apart = np.linalg.norm(centres - centre, axis=1)
        if len(radii) < most and (apart > nearest * axes.max() * (radii + radius) + gap).all():
            centres, radii = np.vstack([centres, centre]), np.append(radii, radius)
            add_ellipsoid(solid, centre, radius * axes, Rotation.random(rng=random).as_matrix())
    return solid, 2 * radii


def porous_part(side, diameters, most=40, aspect=1, air=5, seed=0):
    """Returns a cube with closed pores in `air` voxels of air, its porosity and its pore count."""
    pores, sizes = scattered(side, diameters, air + 4, 1, 4, most, aspect, seed)
    part = np.pad(np.ones((side - 2 * air,) * 3), air)
    return part - pores, pores.sum() / part.sum(), len(sizes)


@dataclass
class Chest:
    """A chest on a couch, in millimetres and HU. The axes run to the left, back and head."""

    spacing: tuple = (3, 3, 3)
    noise: float = 0
    lung: float = -860
    bullae: bool = False  # air pockets of -985 HU, one of them against the chest wall
    vessels: bool = False  # 2.5 mm wide and 12 mm apart
    wall: float = 22  # the thickness of the chest wall beside the lungs
    joined: bool = False  # the lungs meet in front of the heart
    mouth: bool = False  # the trachea opens to the air outside
    foam: float = -950
    couch: tuple = (360, 50)  # the width and depth of the couch's foam
    shell: float = 4
    lift: float = 10  # the gap between the body and the couch
    view: tuple = ((-195, 195), (-115, 195), (-135, 150))
    circle: float = np.inf  # the radius of the reconstruction, beyond which lies padding

    def build(self):
        """Returns the values, the lung mask, and the mask of the lung below -950 HU."""
        axes = [np.arange(*ends, step) for ends, step in zip(self.view, self.spacing, strict=True)]
        x, y, z = np.meshgrid(*axes, indexing="ij", sparse=True)

        def ellipsoid(centre, radii):
            return sum(((p - c) / r) ** 2 for p, c, r in zip((x, y, z), centre, radii, strict=True))

        cavity = ellipsoid((0, 0, 0), (125, 75, np.inf)) < 1
        lungs = (ellipsoid((-68, 0, 5), (52, 66, 110)) < 1) | (
            ellipsoid((70, 4, 5), (48, 60, 100)) < 1
        )
        if self.joined:
            lungs |= ellipsoid((0, -40, 30), (70, 22, 45)) < 1
        lungs &= cavity
        bullae = lungs & (
            (ellipsoid((-65, 5, 40), (25,) * 3) < 1) | (ellipsoid((75, 45, -10), (20,) * 3) < 1)
        )
        bullae &= self.bullae
        vessels = lungs & (np.hypot(x % 12 - 6, y % 12 - 6) < 1.25) & self.vessels
        lungs &= ~vessels
        air = (np.hypot(x, y) < 8) & (z > 25) | (np.hypot(y, z - 25) < 5.5) & (abs(x) < 40)
        air |= (np.hypot(x, z - 130) < 7) & (y < 0) & self.mouth
        stomach = ellipsoid((20, 0, -105), (30, 30, 20)) < 1
        body = ellipsoid((0, 0, 0), (125 + self.wall, 75 + self.wall, np.inf)) < 1
        width, depth = self.couch
        middle = 75 + self.wall + self.lift + self.shell + depth / 2
        beyond = np.maximum(abs(x) - width / 2, abs(y - middle) - depth / 2)
        values = np.select(
            np.broadcast_arrays(
                bullae, lungs, air | stomach, body, beyond < 0, beyond < self.shell
            ),
            [-985, self.lung, -1000, 30, self.foam, 250],
            -1000,
        )
        values = np.maximum(
            values + np.random.default_rng(0).normal(0, self.noise, values.shape), -1024
        )
        seen = np.hypot(x, y) < self.circle
        return np.where(seen, np.rint(values), -2048).astype("int16"), lungs & seen, bullae & seen


def limb_on_a_couch(spacing, noise=0, lift=10, flesh=30, couch=300):
    """A bone in its flesh, over a couch whose dense shell is `couch` mm wide; and the bone's mask.

    With a `flesh` of -1000 HU it is a dry bone.
    """
    shape = np.rint(np.divide((320, 150, 120), spacing)).astype(int)
    x, y, z = centred(shape, spacing)
    bone = (x / 14) ** 2 + ((y + 35) / 14) ** 2 + (z / 50) ** 2 < 1
    beyond = np.maximum(abs(x) - couch / 2, abs(y - 20 - lift) - 20)
    parts = np.broadcast_arrays(bone, np.hypot(x, y + 35) < 35, beyond < -5, beyond < 0)
    values = np.select(parts, [700, flesh, -950, 400], -1000)
    return np.rint(values + np.random.default_rng(0).normal(0, noise, shape)).astype("int16"), bone
