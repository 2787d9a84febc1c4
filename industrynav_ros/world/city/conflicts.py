"""Where recorded movers run into things or into each other. People may brush past people."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from industrynav_ros.world.asset import Asset
from industrynav_ros.world.city.lines import Floats
from industrynav_ros.world.model import World
from industrynav_ros.world.obstacles import footprint, obstacles

STEP = 0.5
"""Seconds between the instants that are compared."""
_SLACK = 0.05
"""Overlaps of less than this do not count."""
_LONGEST = 3_600.0
_SIGNS = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])


class Conflict(NamedTuple):
    time: float
    mover: int
    other: int
    """The value that the thing or the other mover has in a segmentation image."""


def conflicts(world: World, horizon: float) -> Iterator[Conflict]:
    from scipy.spatial import KDTree

    if not (world.trips and world.movers):
        return
    assets = [mover.asset for mover in world.movers]
    boxes = {asset: _half_size(asset) for asset in set(assets)}
    halves, walking = (
        np.array([boxes[asset] for asset in assets]),
        np.array([asset.gait == "worker" for asset in assets]),
    )
    solids = obstacles(
        world, max(part.top for asset in boxes for part in asset.colliders or ()) if halves.any() else 0.0
    )
    shapely.prepare(solids.shapes)
    for time in np.arange(0, min(horizon, _LONGEST), STEP).tolist():
        states = world.trips.at(time)
        here = np.flatnonzero(states.present & (halves.real > 0))
        poses, sizes = states.poses[here], halves[here]
        shapes = _rectangles(poses, sizes)
        movers, things = solids.tree.query(shapes)
        hit = shapely.intersects(solids.shapes[things], shapes[movers])
        yield from (
            Conflict(time, int(here[a]), int(solids.things[b]) + 1)
            for a, b in zip(movers[hit], things[hit], strict=True)
        )
        first, second = KDTree(poses[:, :2]).query_pairs(2 * np.abs(halves).max(), output_type="ndarray").T
        close = np.hypot(*(poses[first, :2] - poses[second, :2]).T) < np.abs(sizes[first]) + np.abs(
            sizes[second]
        )
        close &= ~(walking[here[first]] & walking[here[second]])
        close[close] = shapely.intersects(shapes[first[close]], shapes[second[close]])
        yield from (
            Conflict(time, int(a), len(world.things) + int(b) + 1)
            for a, b in zip(here[first[close]], here[second[close]], strict=True)
        )


def _half_size(asset: Asset) -> complex:
    """Half its length and half its width. It is zero for one that cannot be hit."""
    corners = np.abs(shapely.get_coordinates(footprint(asset, np.inf)))
    return complex(*(corners.max(axis=0) - _SLACK)) if len(corners) else 0j


def _rectangles(poses: Floats, halves: NDArray[np.complex128]) -> NDArray[np.object_]:
    x, y, yaw = poses.T[..., None]
    corners = (halves.real[:, None] * _SIGNS.real + 1j * halves.imag[:, None] * _SIGNS.imag) * np.exp(
        1j * yaw
    )
    return np.asarray(shapely.polygons(np.stack([corners.real + x, corners.imag + y], axis=-1)))
