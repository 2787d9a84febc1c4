"""Turning shapes into entries of a world file."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike

from industrynav_ros.core.arrays import Floats
from industrynav_ros.world.entries import ThingEntry

TILE = 100
"""Whatever is spread over the ground is cut into squares of this side, to be culled one by one."""


def entry(asset: str, pose: ArrayLike = (0, 0, 0), name: str = "", **options: Any) -> ThingEntry:
    x, y, yaw = np.asarray(pose, dtype=float).tolist()
    at = (round(x, 2), round(y, 2), round(math.degrees(yaw), 1))
    return ThingEntry(asset=asset, at=at, name=name[:200], options=options)


def listed(points: ArrayLike) -> Any:
    """To the centimetre."""
    return (np.asarray(points, dtype=float).round(2) + 0.0).tolist()


def rings_of(polygon: shapely.Geometry) -> list[Any]:
    """The outline and then the holes."""
    return [listed(shapely.get_coordinates(ring)[:-1]) for ring in shapely.get_rings(polygon)]


def tiled_lines(asset: str, lines: Sequence[Floats], **options: Any) -> Iterator[ThingEntry]:
    tiles = defaultdict(list)
    for line in lines:
        tiles[tuple(line[0] // TILE)].append(listed(line))
    return (entry(asset, lines=members, **options) for members in tiles.values())
