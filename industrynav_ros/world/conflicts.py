"""Where recorded movers run into things or into each other. People may brush past people."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Point
from industrynav_ros.world.asset import Asset
from industrynav_ros.world.model import World
from industrynav_ros.world.obstacles import Obstacles, footprint, obstacles
from industrynav_ros.world.trips import PERIOD

MAX_CROWDING = 1_000_000
"""At one instant: pairs of movers that share a square, or of a mover and a thing whose boxes meet."""
_BATCH = 64
_SQUARE = 10
_STEP = 0.5
"""Seconds between the instants that are compared."""
_SLACK = 0.05
"""Overlaps of less than this do not count."""
_SIGNS = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])
Sizes = NDArray[np.complex128]
"""Half a length, plus i times half a width."""
Pairs = tuple[NDArray[np.intp], NDArray[np.intp]]


class Conflict(NamedTuple):
    time: float
    mover: int
    other: int
    """The value that the thing or the other mover has in a segmentation image."""
    place: Point


def conflicts(world: World) -> Iterator[Conflict]:
    """The overlaps of movers with things and other movers during one period of the traffic."""
    assets = [mover.asset for mover in world.movers]
    halves = {asset: _half_size(asset) for asset in set(assets)}
    if not (world.trips and any(halves.values())):
        return
    sizes = np.array([halves[each] for each in assets])
    walking = np.array([each.gait == "worker" for each in assets])
    solids = obstacles(world, max(part.top for asset in halves for part in asset.colliders))
    shapely.prepare(solids.shapes)
    for time in np.arange(0, PERIOD, _STEP).tolist():
        states = world.trips.at(time)
        here = np.flatnonzero(states.present & (sizes.real > 0))
        poses = states.poses[here]
        shapes = _rectangles(poses, sizes[here])
        meeting, others = _with_movers(shapes, poses, sizes[here], walking[here])
        hitting, things = _with_things(shapes, solids)
        struck = np.r_[things, len(world.things) + here[others]]
        for mover, other in zip(np.r_[hitting, meeting], struck, strict=True):
            yield Conflict(time, int(here[mover]), int(other) + 1, Point(*poses[mover, :2].tolist()))


def _with_things(shapes: NDArray[np.object_], solids: Obstacles) -> Pairs:
    """In batches, so that a heap of things is refused before its pairs fill the memory."""
    batches, pairs = [np.empty((2, 0), np.intp)], 0
    for first in range(0, len(shapes), _BATCH):
        batches.append(solids.tree.query(shapes[first : first + _BATCH]) + np.array([[first], [0]]))
        if (pairs := pairs + batches[-1].shape[1]) > MAX_CROWDING:
            raise InputError(
                f"The city's things stand in each other: its movers come close to over {MAX_CROWDING:,} "
                "at one instant. Remove the copies."
            )
    movers, things = np.hstack(batches)
    hit = shapely.intersects(solids.shapes[things], shapes[movers])
    return movers[hit], solids.things[things[hit]]


def _with_movers(
    shapes: NDArray[np.object_], poses: Floats, sizes: Sizes, walking: NDArray[np.bool_]
) -> Pairs:
    from scipy.spatial import KDTree  # A warehouse would load it for nothing.

    # Every pair in a crowd is compared, and a heap of movers would have billions.
    _, crowds = np.unique((poses[:, :2] // _SQUARE) @ (1, 1j), return_counts=True)
    if (crowds**2).sum() > MAX_CROWDING:
        raise InputError(
            f"The city's movers stand in each other: {crowds.max():,} are within {_SQUARE} m. Make it again."
        )
    reach = np.abs(sizes)
    first, second = KDTree(poses[:, :2]).query_pairs(2 * reach.max(initial=0), output_type="ndarray").T
    close = np.hypot(*(poses[first, :2] - poses[second, :2]).T) < reach[first] + reach[second]
    close &= ~(walking[first] & walking[second])
    close[close] = shapely.intersects(shapes[first[close]], shapes[second[close]])
    return first[close], second[close]


def _half_size(asset: Asset) -> complex:
    """Zero for one that cannot be hit."""
    corners = np.abs(shapely.get_coordinates(footprint(asset, np.inf)))
    return complex(*(corners.max(axis=0) - _SLACK)) if len(corners) else 0j


def _rectangles(poses: Floats, sizes: Sizes) -> NDArray[np.object_]:
    x, y, yaw = poses.T[..., None]
    corners = (sizes.real[:, None] * _SIGNS.real + 1j * sizes.imag[:, None] * _SIGNS.imag) * np.exp(1j * yaw)
    return np.asarray(shapely.polygons(np.stack([corners.real + x, corners.imag + y], axis=-1)))
