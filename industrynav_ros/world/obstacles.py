"""The footprints of the static things that a body of a given height can hit."""

import math
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import shapely
from numpy.typing import NDArray

from industrynav_ros.world.asset import Asset
from industrynav_ros.world.model import World
from industrynav_ros.world.polygons import rasterised

P = ParamSpec("P")
V = TypeVar("V")


def per_world(derive: Callable[Concatenate[World, P], V]) -> Callable[Concatenate[World, P], V]:
    """Remember what is derived from a world for as long as that world lives."""
    cache: WeakKeyDictionary[World, dict[Hashable, V]] = WeakKeyDictionary()

    @wraps(derive, updated=())
    def cached(world: World, /, *args: P.args, **keywords: P.kwargs) -> V:
        known, key = cache.setdefault(world, {}), (args, *keywords.items())
        if key not in known:
            known[key] = derive(world, *args, **keywords)
        return known[key]

    return cached


def footprint(asset: Asset, height: float, z: float = 0.0) -> shapely.Geometry:
    """The part of an asset standing at `z` that lies between the floor and `height`, in its own frame."""
    outlines = [part.outline for part in asset.colliders if part.bottom + z < height and part.top + z > 0]
    return shapely.union_all(shapely.make_valid([shapely.Polygon(outline) for outline in outlines]))


class Obstacles:
    """The static things in a body's way: `shapes[i]` is the footprint of thing `things[i]`."""

    def __init__(self, world: World, height: float) -> None:
        kinds = {(thing.asset, thing.z) for thing in world.things}
        footprints = {(asset, z): footprint(asset, height, z) for asset, z in kinds}
        local = np.array([footprints[thing.asset, thing.z] for thing in world.things], dtype=object)
        self.things = np.flatnonzero(~shapely.is_empty(local))
        poses = np.array([world.things[index].pose for index in self.things])
        self.shapes = placed(local[self.things], poses)
        self.tree = shapely.STRtree(self.shapes)
        self.bounds = world.bounds

    def clearance(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """The distance from each row of x and y to the nearest thing or bound; not positive inside one."""
        west, south, east, north = self.bounds
        nearest: NDArray[np.float64] = np.minimum(points - (west, south), (east, north) - points).min(axis=1)
        (rows, _), distances = self.tree.query_nearest(
            shapely.points(points), return_distance=True, all_matches=False
        )
        nearest[rows] = np.minimum(nearest[rows], distances)
        return nearest

    def grid(self, resolution: float) -> NDArray[np.bool_]:
        """Occupied cells, as in an OccupancyGrid: cell [0, 0] has its corner at the south-west bound."""
        west, south, east, north = self.bounds
        size = [math.ceil(round(extent / resolution, 6)) for extent in (north - south, east - west)]
        return rasterised(self.shapes, size, lambda points: (points - (west, south)) / resolution - 0.5)


obstacles = per_world(Obstacles)


def placed(shapes: NDArray[np.object_], poses: NDArray[np.float64]) -> NDArray[np.object_]:
    """Each shape carried from its own frame to its row of x, y and yaw."""
    corners, owner = shapely.get_coordinates(shapes, return_index=True)
    x, y, yaw = poses.reshape(-1, 3)[owner].T
    # Rounding keeps the sides of a thing that is turned by a right angle exactly along the axes.
    moved = np.round((corners[:, 0] + 1j * corners[:, 1]) * np.exp(1j * yaw) + x + 1j * y, 9)
    return np.asarray(shapely.set_coordinates(shapes.copy(), np.c_[moved.real, moved.imag]))
