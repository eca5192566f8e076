"""Reference results of the steps, from SciPy or from their equations. Arrays are [i, j, k]."""

import heapq
import itertools

import numpy as np
from scipy import ndimage

FACES = [sign * np.eye(3, dtype=int)[axis] for axis in range(3) for sign in (-1, 1)]


def shifted(values, offset):
    """Returns each voxel's neighbour at `offset`, replicating the edge."""
    ranges = (
        np.clip(np.arange(n) + d, 0, n - 1) for n, d in zip(values.shape, offset, strict=True)
    )
    return values[np.ix_(*ranges)]


def offsets(radius):
    return map(np.array, itertools.product(*(range(-r, r + 1) for r in radius)))


def gaussian(values, sigma, order=0):
    return ndimage.gaussian_filter(values, sigma, order, output=float, mode="nearest")


def gradient(values, sigma, spacing):
    slopes = [gaussian(values, sigma, np.eye(3, dtype=int)[a]) / spacing[a] for a in range(3)]
    return np.linalg.norm(slopes, axis=0)


def bilateral(values, sigma, deviation):
    total = weights = 0
    for offset in offsets(np.floor(2 * sigma + 0.5).astype(int)):
        other = shifted(values, offset)
        weight = np.exp(
            -np.sum((offset / sigma) ** 2) / 2 - ((other - values) / deviation) ** 2 / 2
        )
        total, weights = total + weight * other, weights + weight
    return total / weights


def diffusion(values, iterations, conductance, spacing):
    couplings = [(spacing.min() / np.abs(face @ spacing)) ** 2 for face in FACES]
    for _ in range(iterations):
        rises = [shifted(values, face) - values for face in FACES]
        flows = [
            w * d * np.exp(-w * (d / conductance) ** 2)
            for w, d in zip(couplings, rises, strict=True)
        ]
        values = values + sum(flows) / (1 + sum(couplings))
    return values


def nlm(values, strength, search, patch):
    total = weights = 0
    for offset in offsets(search):
        other = shifted(values, offset)
        distance = ndimage.uniform_filter(
            (other - values) ** 2, 2 * np.array(patch) + 1, mode="nearest"
        )
        weight = np.exp(-distance / strength**2)
        total, weights = total + weight * other, weights + weight
    return total / weights


def vesselness(values, sigmas, spacing, contrast=None):
    """Returns Frangi vesselness, and where it jumps as eigenvalues of opposite sign nearly tie."""
    eigenvalues = []
    for sigma in sigmas:
        smooth = gaussian(values, sigma / spacing)
        hessian = np.zeros((*values.shape, 3, 3))
        for a, b in itertools.product(range(3), repeat=2):
            u, w = np.eye(3, dtype=int)[[a, b]]
            if a == b:
                second = shifted(smooth, u) - 2 * smooth + shifted(smooth, -u)
            else:
                second = (
                    sum(s * t * shifted(smooth, s * u + t * w) for s in (-1, 1) for t in (-1, 1))
                    / 4
                )
            hessian[..., a, b] = second * sigma**2 / (spacing[a] * spacing[b])
        found = np.linalg.eigvalsh(hessian)
        eigenvalues.append(np.take_along_axis(found, np.argsort(np.abs(found)), -1))
    a, b, c = np.moveaxis(eigenvalues, -1, 0)
    squared = a**2 + b**2 + c**2
    contrast = contrast or np.sqrt(squared.max()) / 2
    with np.errstate(all="ignore"):
        measure = (1 - np.exp(-2 * (b / c) ** 2)) * np.exp(-2 * a**2 / np.abs(b * c))
        measure *= 1 - np.exp(-squared / (2 * contrast**2))
    return np.where((b < 0) & (c < 0), measure, 0).max(axis=0), (
        np.abs(a + b) < 1e-4 * np.abs(b)
    ).any(axis=0)


def ball(radius, spacing):
    reach = np.floor(radius / spacing + 1e-6).astype(int)
    grid = np.ogrid[tuple(slice(-r, r + 1) for r in reach)]
    return sum((axis * mm) ** 2 for axis, mm in zip(grid, spacing, strict=True)) <= radius**2 * (
        1 + 1e-6
    )


def dilate(mask, radius, spacing):
    if radius / spacing.min() < 6:
        return ndimage.binary_dilation(mask, ball(radius, spacing))
    return mask.any() & (ndimage.distance_transform_edt(~mask, spacing) <= radius * (1 + 5e-7))


def erode(mask, radius, spacing):
    if radius / spacing.min() < 6:
        return ndimage.binary_erosion(mask, ball(radius, spacing), border_value=1)
    return ~dilate(~mask, radius, spacing)


def connected_components(mask, connectivity=6):
    """Labels connected components from 1 by size, breaking ties by first voxel in file order."""
    numbers, _ = ndimage.label(mask.T, np.ones((3, 3, 3)) if connectivity == 26 else None)
    order = np.argsort(-np.bincount(numbers.ravel())[1:], kind="stable")
    return np.append(0, np.argsort(order) + 1)[numbers.T]


def thickness(mask, spacing):
    distance = ndimage.distance_transform_edt(mask, spacing)
    points, radii = np.argwhere(mask) * spacing, distance[mask]
    result = np.zeros(mask.shape)
    result[mask] = [
        2 * radii[np.linalg.norm(points - p, axis=1) < radii * (1 - 1e-6)].max() for p in points
    ]
    return result


def thickness_by_radii(mask, spacing):
    """Computes local thickness for larger shapes by painting spheres of increasing radius."""
    distance = np.round(ndimage.distance_transform_edt(mask, spacing), 9)
    result = np.zeros(mask.shape)
    for radius in np.unique(distance[mask]):
        gaps = ndimage.distance_transform_edt(distance != radius, spacing)
        result[gaps < radius * (1 - 1e-6)] = 2 * radius
    return result


def fill_between(mask, axis, spacing):
    def signed(shape):
        if shape.all():
            return np.full(shape.shape, 1e12)
        within = np.delete(spacing, axis)
        inside, outside = (ndimage.distance_transform_edt(s, within) for s in (shape, ~shape))
        return inside - outside

    slices = np.moveaxis(mask, axis, 0).copy()
    for a, b in itertools.pairwise(np.flatnonzero(slices.any(axis=(1, 2)))):
        first, second = signed(slices[a]), signed(slices[b])
        for between in range(a + 1, b):
            slices[between] = (b - between) * first + (between - a) * second >= -1e-9
    return np.moveaxis(slices, 0, axis)


def stroke(size, points, radius, spacing):
    positions, path = np.moveaxis(np.indices(size), 0, -1) * spacing, points * spacing
    near = np.zeros(size, bool)
    for a, b in itertools.pairwise(path):
        share = np.clip((positions - a) @ (b - a) / ((b - a) @ (b - a)), 0, 1)
        near |= np.linalg.norm(positions - a - share[..., None] * (b - a), axis=-1) <= radius
    return near


def cheapest_labels(values, seeds, walls=None):
    closed = seeds != 0 if walls is None else (seeds != 0) | walls
    labels = np.zeros_like(seeds)
    queue = [(0, seeds[at], at) for at in map(tuple, np.argwhere(seeds))]
    heapq.heapify(queue)
    while queue:
        cost, label, at = heapq.heappop(queue)
        if labels[at]:
            continue
        labels[at] = label
        for face in FACES:
            other = tuple(at + face)
            if min(other) >= 0 and all(np.less(other, seeds.shape)) and not closed[other]:
                heapq.heappush(queue, (cost + abs(values[other] - values[at]), label, other))
    return labels


def spiral(size):
    """Returns a single path, one voxel wide, that winds through the whole volume."""
    path = np.zeros(size, bool)
    path[:, ::2, ::2] = True
    for j in range(1, size[1] - 1, 2):
        path[0 if j % 4 == 3 else -1, j, ::2] = True
    last_row = (size[1] - 1) // 2 * 2
    for k in range(1, size[2] - 1, 2):
        path[(0, 0, k) if k % 4 == 3 else (0 if last_row % 4 else -1, last_row, k)] = True
    return path
