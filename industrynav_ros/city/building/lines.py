"""Polylines as rows of x and y, and world file entries made of shapes."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike

from industrynav_ros.core.arrays import Floats
from industrynav_ros.world.entries import ThingEntry

Corner = tuple[float, float]

TILE = 100
"""Whatever is spread over the ground is cut into squares of this side, to be culled one by one."""


def length_of(line: Floats) -> float:
    return float(np.hypot(*np.diff(line, axis=0).T).sum())


def shifted(line: Floats, right: float) -> Floats:
    """The parallel line, with as many corners."""
    steps = np.diff(line, axis=0)
    normals = steps[:, ::-1] * (1, -1) / (np.hypot(*steps.T)[:, None] + 1e-12)
    before, after = np.r_[normals[:1], normals], np.r_[normals, normals[-1:]]
    sharpness = np.maximum(1 + (before * after).sum(axis=1), 0.7)
    return np.asarray(line + right * (before + after) / sharpness[:, None])


def poses_along(line: Floats, distances: ArrayLike) -> Floats:
    """Rows of x, y and heading."""
    steps = np.diff(line, axis=0)
    reached = np.r_[0, np.cumsum(np.hypot(*steps.T))]
    along = np.atleast_1d(np.asarray(distances, dtype=float))
    step = steps[np.clip(np.searchsorted(reached, along) - 1, 0, len(steps) - 1)]
    x, y = (np.interp(along, reached, column) for column in line.T)
    return np.column_stack([x, y, np.arctan2(step[:, 1], step[:, 0])])


def spaced(length: float, pitch: float, margin: float) -> Floats:
    """Distances `pitch` apart, centred on a length and at least `margin` from its ends."""
    count = max(int((length - 2 * margin) // pitch) + 1, 0)
    return length / 2 + pitch * (np.arange(count) - (count - 1) / 2)


def on_map(points: ArrayLike, pose: ArrayLike) -> Floats:
    """Points that are given ahead and to the left of a pose, in the map's frame."""
    x, y, yaw = np.asarray(pose, dtype=float)
    cos, sin = math.cos(yaw), math.sin(yaw)
    return np.asarray(np.asarray(points) @ np.array([[cos, sin], [-sin, cos]]) + (x, y))


def lines_of(shape: ArrayLike) -> list[Floats]:
    parts = shapely.get_parts(shapely.get_parts(shape))
    lines = [part for part in parts if part.geom_type.startswith("Line") and part.length]
    return [shapely.get_coordinates(line) for line in lines]


def corners_of(line: Floats) -> list[Corner]:
    return [(x, y) for x, y in line.tolist()]


def degrees(lines: Iterable[Floats]) -> Counter[Corner]:
    """How many segments meet at each corner."""
    return Counter(corner for line in lines for corner in corners_of(np.r_[line[:-1], line[1:]]))


def cut_at(line: Floats, cuts: set[Corner]) -> Iterator[Floats]:
    """No piece ends where it starts."""
    inner = [index for index, corner in enumerate(corners_of(line)[1:-1], 1) if corner in cuts]
    for first, last in pairwise([0, *inner, len(line) - 1]):
        middle = (first + last) // 2
        is_loop = (line[first] == line[last]).all()
        pieces = (line[first : middle + 1], line[middle : last + 1]) if is_loop else (line[first : last + 1],)
        yield from (piece for piece in pieces if (piece[0] != piece[-1]).any())


def entry(asset: str, pose: ArrayLike = (0, 0, 0), name: str = "", **options: Any) -> ThingEntry:
    x, y, yaw = np.asarray(pose, dtype=float).tolist()
    at = (round(x, 2), round(y, 2), round(math.degrees(yaw), 1))
    return ThingEntry(asset=asset, at=at, name=name[:200], options=options)


def listed(points: ArrayLike) -> Any:
    """Coordinates as nested lists, rounded to the centimetre."""
    return (np.asarray(points, dtype=float).round(2) + 0.0).tolist()


def rings_of(polygon: shapely.Geometry) -> list[Any]:
    """The outline and then the holes."""
    return [listed(shapely.get_coordinates(ring)[:-1]) for ring in shapely.get_rings(polygon)]


def tiled_lines(asset: str, lines: Sequence[Floats], **options: Any) -> Iterator[ThingEntry]:
    tiles = defaultdict(list)
    for line in lines:
        tiles[tuple(line[0] // TILE)].append(listed(line))
    return (entry(asset, lines=members, **options) for members in tiles.values())
