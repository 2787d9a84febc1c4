"""Regular grids over the site, and how much surface lies in each cell."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from industrynav_ros.render.arrays import Floats, Indices, ranges
from industrynav_ros.render.mesh import area_vectors

_BATCH = 100_000
_R2 = (0.7548776662466927, 0.5698402909980532)
"""The steps of Roberts' sequence, which covers a square evenly however many of its points are taken."""
_MOST_POINTS = 2**16
"""On one triangle."""
_MOST_POINTS_IN_ALL = 10**8
"""Things heaped into each other could ask for hours of work."""
_PATTERN = (0.3 + np.outer(_R2, np.arange(_MOST_POINTS))) % 1
_U, _V = np.where(_PATTERN.sum(axis=0) > 1, 1 - _PATTERN, _PATTERN).astype(np.float32)

FACINGS = np.vstack([np.eye(3), -np.eye(3)]).astype(np.float32)
"""Light is kept for surfaces that face each of these ways, and mixed for any other."""
UP = 2


@dataclass(frozen=True)
class Grid:
    """Square or cubic cells. Arrays over it are indexed (z,) y, x, and points are given as x, y(, z)."""

    low: tuple[float, ...]
    cell: float
    counts: tuple[int, ...]

    @classmethod
    def over(cls, low: Floats, high: Floats, cell: float, most_cells: int, longest: int) -> "Grid":
        """A grid over a box. Cells grow until there are at most `most_cells`, and `longest` along a side."""
        size = np.maximum(high - low, cell).astype(float)
        while np.prod(np.ceil(size / cell)) > most_cells or size.max() / cell > longest:
            cell *= 1.05
        return cls(tuple(map(float, low)), cell, tuple(map(int, np.ceil(size / cell))))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.counts[::-1]

    def coordinates(self, points: Floats) -> Floats:
        """Fractional array indices of `points`, with a column for each in and out."""
        low = np.array(self.low, np.float32)[:, None]
        return ((points[: len(low)] - low) / np.float32(self.cell) - np.float32(0.5))[::-1]

    def cells(self, points: Floats) -> Indices:
        """The index of the nearest cell in a flattened array."""
        flat = np.zeros(points.shape[1], np.int32)
        for row, count in zip(self.coordinates(points), self.shape, strict=True):
            flat *= count
            flat += np.clip(np.rint(row), 0, count - 1).astype(np.int32)
        return flat

    def resampled(self, image: Floats, source: "Grid") -> Floats:
        """An image over a grid that starts at the same corner, carried onto this flat one."""
        scale, flags = self.cell / source.cell, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        matrix = np.array([[scale, 0, (scale - 1) / 2], [0, scale, (scale - 1) / 2]])
        warped = cv2.warpAffine(image, matrix, self.counts, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(warped)


def scatter(corners: Floats, spacing: float) -> Iterator[tuple[Floats, Floats]]:
    """Batches of points about `spacing` apart on triangles, a column each, and the area each stands for."""
    areas = np.linalg.norm(area_vectors(corners), axis=1)
    longest = np.linalg.norm(corners[:, [1, 2, 0]] - corners, axis=2).max(axis=1, initial=0)
    wanted = np.maximum(areas / spacing**2, longest / (2 * spacing))
    counts = np.clip(np.ceil(wanted), 1, _MOST_POINTS).astype(np.int32)
    if (total := counts.sum(dtype=np.int64)) > _MOST_POINTS_IN_ALL:
        counts = np.ceil(counts * (_MOST_POINTS_IN_ALL / total)).astype(np.int32)
    cuts = np.flatnonzero(np.diff(np.cumsum(counts) // _BATCH)) + 1
    for batch, area, count in zip(*(np.split(each, cuts) for each in (corners, areas, counts)), strict=True):
        a, b, c = batch.transpose(1, 2, 0)
        turns = ranges(np.zeros_like(count), count)
        points = np.repeat(a, count, axis=1)
        points += np.repeat(b - a, count, axis=1) * _U.take(turns)
        points += np.repeat(c - a, count, axis=1) * _V.take(turns)
        yield points, np.repeat((area / count).astype(np.float32), count)


def blurred(image: Floats, sigma: float) -> Floats:
    """A Gaussian blur, near enough, whose cost does not grow with `sigma` in cells."""
    width = 2 * round(sigma) + 1
    for _ in range(3):
        image = np.asarray(cv2.blur(image, (width, width), borderType=cv2.BORDER_REFLECT))
    np.maximum(image, 0, out=image)  # Running sums leave rounding errors below zero.
    return image
