"""Estimates a frame's camera from its metric depth.

A plane's inverse depth is linear in the pixel, whatever the lens. That finds the floor and the other flat
surfaces; the focal length is then the one that sets most of them at right angles to each other.
"""

import math
from functools import cached_property

import numpy as np

from industrynav_ros.core.camera import Depth, Intrinsics
from industrynav_ros.qa.geometry.camera import FloorCamera, Points, centred

_SAMPLES = 4000
_MOST_PLANES = 24
_FOCALS = np.exp(np.linspace(math.log(0.25), math.log(2.5), 200))
"""In image widths: from 127 to 23 degrees."""
_NOMINAL = np.array([0.55, 0.55, 1.0])
"""Turns a plane into its normal under a usual lens, which is near enough to tell planes apart."""
_LEAST_VOTES = 1.5
_STENCIL = np.array([(0, 0), (0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, -1)])
_DRAWS = np.sqrt(np.random.default_rng(0).uniform(size=(120, 3)))
_DRAWS[::2] = (_DRAWS[::2] + 2) / 3
"""Where to take three points of a trial floor, from the image's top (0) to its bottom (1)."""


class Planes:
    """A plane is three numbers, whose product with (right, down, 1) in image widths is 1 / depth."""

    def __init__(self, depth: Depth) -> None:
        self._depth = depth
        self._height, self._width = depth.shape
        self._reach = reach = max(1, self._width // 240)
        stride = max(1, int(math.sqrt(depth.size / _SAMPLES)))
        sampled = depth[reach:-reach:stride, reach:-reach:stride]
        self._rows, self._columns = (
            np.array(np.nonzero(np.isfinite(sampled) & (sampled > 0))) * stride + reach
        )
        self._pixels = self._from_centre(self._columns, self._rows)

    @cached_property
    def floor(self) -> Points | None:
        """The plane that faces up, holds many points and has none under it."""
        points = (self._pixels * self._depth[self._rows, self._columns, None])[::5]
        if len(points) < 10:
            return None
        planes = _trial_floors(points)
        ratios = planes.astype(np.float32) @ points.T.astype(np.float32)
        support = (np.abs(ratios - 1) < 0.015).sum(axis=1) - 3 * (ratios > 1.05).sum(axis=1)
        if not len(planes) or support.max() < max(0.02 * len(points), 6):
            return None
        return _refined(planes[support.argmax()], points)

    def intrinsics(self) -> Intrinsics | None:
        """The estimated intrinsics, or None where too few surfaces agree, as when the depth is noisy."""
        planes = self._planes()
        if self.floor is not None:
            planes = np.vstack([self.floor, self.floor, planes])
        votes = _right_angles(planes)
        if votes.max() < _LEAST_VOTES:
            return None
        return centred(self._width, self._height, self._width * float(_FOCALS[votes.argmax()]))

    def view(self, intrinsics: Intrinsics) -> FloorCamera:
        """The camera's pose. With no floor in sight it is taken to be level; depth still gives lengths."""
        if self.floor is None:
            return FloorCamera(intrinsics, height=1.0, pitch=0.0)
        ahead = float(self._from_centre(np.array([intrinsics.cx]), np.array([intrinsics.cy]))[0] @ self.floor)
        right, down = self.floor[:2] * (intrinsics.fx, intrinsics.fy) / self._width
        pitch = math.atan2(ahead, math.hypot(right, down))
        return FloorCamera(intrinsics, 1 / math.hypot(right, down, ahead), pitch, math.atan2(right, down))

    def _from_centre(self, columns: Points, rows: Points) -> Points:
        right, down = columns - (self._width - 1) / 2, rows - (self._height - 1) / 2
        return np.column_stack([right / self._width, down / self._width, np.ones(len(rows))])

    def _planes(self) -> Points:
        """The commonest directions of flat patches, but for the floor's."""
        down, right = _STENCIL.T[..., None] * self._reach
        near = self._depth[self._rows + down, self._columns + right]
        with np.errstate(all="ignore"):
            inverse = 1 / near.astype(np.float64)
            bend = np.abs(inverse[1::2] + inverse[2::2] - 2 * inverse[0]).max(axis=0) * near[0] ** 2
        flat = bend < 0.0025  # Millimetres round to within this.
        if self.floor is not None:
            flat &= np.abs(self._pixels @ self.floor * near[0] - 1) > 0.005
        slopes = (inverse[1:5:2, flat] - inverse[2:5:2, flat]).T * self._width / (2 * self._reach)
        planes = np.column_stack([slopes, inverse[0, flat] - (slopes * self._pixels[flat, :2]).sum(axis=1)])
        normals = planes * _NOMINAL
        return np.asarray(_commonest(normals / np.linalg.norm(normals, axis=1, keepdims=True)) / _NOMINAL)


def _trial_floors(points: Points) -> Points:
    triples = points[(_DRAWS * (len(points) - 1)).astype(int)]
    triples = triples[np.abs(np.linalg.det(triples)) > 1e-3 * triples[..., 2].prod(axis=1)]
    planes = np.linalg.solve(triples, np.ones((len(triples), 3, 1)))[..., 0]
    right, down, ahead = planes.T
    return np.asarray(planes[(down > 2 * np.abs(right)) & (down > 0.3 * np.abs(ahead))])


def _refined(plane: Points, points: Points) -> Points:
    tolerance = 0.015
    for _ in range(3):
        misses = np.abs(points @ plane - 1)
        held = misses <= max(tolerance, np.partition(misses, 3)[3])
        plane = np.linalg.lstsq(points[held], np.ones(held.sum()), rcond=None)[0].astype(np.float64)
        tolerance = min(tolerance, max(4 * float(np.median(misses[held])), 0.002))
    return plane


def _commonest(normals: Points) -> Points:
    _, first, counts = np.unique(np.rint(normals * 30) @ (1, 64, 4096), return_index=True, return_counts=True)
    seeds = normals[first[np.argsort(-counts)[: 2 * _MOST_PLANES]]]
    seeds = seeds[~np.tril(seeds @ seeds.T > math.cos(0.05), -1).any(axis=1)][:_MOST_PLANES]
    alike = seeds @ normals.T > math.cos(0.035)
    return np.asarray((alike @ normals)[alike.sum(axis=1) > 2])


def _right_angles(planes: Points) -> Points:
    """For each focal length, how many pairs of planes it sets square that other focal lengths do not."""
    first, second = np.triu_indices(len(planes), 1)
    across, along = planes[:, :2] @ planes[:, :2].T, np.outer(planes[:, 2], planes[:, 2])
    squares = _FOCALS[:, None] ** 2
    sizes = np.sqrt(squares * across.diagonal() + along.diagonal())
    cosines = (squares * across[first, second] + along[first, second]) / (sizes[:, first] * sizes[:, second])
    votes = np.exp(-np.minimum((cosines / 0.008) ** 2, 40).astype(np.float32) / 2).sum(axis=1)
    return np.asarray(votes - np.median(votes), dtype=np.float64)
