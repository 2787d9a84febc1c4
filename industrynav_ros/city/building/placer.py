"""Standing things where they are in nobody's way."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike

from industrynav_ros.city.building.entries import entry
from industrynav_ros.city.building.lines import poses_along
from industrynav_ros.city.building.network import RoadNetwork
from industrynav_ros.city.building.street_map import StreetMap
from industrynav_ros.world.asset import Asset
from industrynav_ros.world.entries import ThingEntry
from industrynav_ros.world.kit.catalog import build_asset
from industrynav_ros.world.obstacles import footprint

HEADROOM = 3.2
_CELL = 6.0
_SNAP = 4.0
"""A mapped thing that is in the way moves to the verge, if that is this near."""


class Placer:
    def __init__(
        self, street_map: StreetMap, network: RoadNetwork, solids: Sequence[shapely.Geometry]
    ) -> None:
        self.entries: list[ThingEntry] = []
        walks = [*(lane.strip for lane in network.lanes("walk")), *network.corners]
        self.ways = shapely.union_all([network.asphalt, *walks, *street_map.tracks("tram", "rail")])
        """Wherever anybody drives or walks."""
        self._frame, self._solids = street_map.frame, shapely.STRtree(solids)
        self._driven = shapely.STRtree(
            [lane.strip for lane in (*network.lanes("car"), *network.turnings, *network.crossings)]
        )
        self._verges = shapely.STRtree([shapely.LineString(lane.line) for lane in network.lanes("verge")])
        self._fronts = shapely.STRtree([way.shape for way in street_map.lines if way.has("highway")])
        self._taken: dict[tuple[int, int], list[shapely.Geometry]] = defaultdict(list)
        shapely.prepare([self.ways, self._frame])

    def at(self, asset: str, pose: ArrayLike, name: str = "", **options: Any) -> ThingEntry | None:
        """Exactly there, or not at all."""
        shape = _standing(build_asset(asset, options), pose)
        return None if self.ways.intersects(shape) else self._add(shape, entry(asset, pose, name, **options))

    def parked(self, pose: ArrayLike, **options: Any) -> None:
        shape = _standing(build_asset("car", options), pose)
        if not len(self._driven.query(shape, "intersects")):
            self._add(shape, entry("car", pose, **options))

    def near(self, asset: str, point: shapely.Geometry, name: str = "", **options: Any) -> bool:
        """As close to a point as there is room, facing the nearest way."""
        return any(self.at(asset, pose, name, **options) for pose in self._spots(point))

    def _spots(self, point: shapely.Geometry) -> Iterator[tuple[float, float, float]]:
        yaw = 0.0
        for way in self._fronts.geometries[self._fronts.query_nearest(point, 30)[:1]]:
            (x, y), (to_x, to_y) = shapely.shortest_line(point, way).coords
            yaw = math.atan2(to_y - y, to_x - x)
        yield point.x, point.y, yaw
        for verge in self._verges.geometries[self._verges.query_nearest(point, _SNAP)[:1]]:
            along = verge.project(point) + np.array([0, 2, -2, 4, -4])
            yield from (
                (x, y, heading + math.pi / 2)
                for x, y, heading in poses_along(shapely.get_coordinates(verge), along)
            )
        for reach, turn in product((0.7, 1.4, 2.2, 3.0), (4, 0, 3, 5, 2, 6, 1, 7)):
            yield (
                point.x + reach * math.cos(yaw + turn * math.pi / 4),
                point.y + reach * math.sin(yaw + turn * math.pi / 4),
                yaw,
            )

    def _add(self, shape: shapely.Geometry, made: ThingEntry) -> ThingEntry | None:
        column, row = (int(place // _CELL) for place in made.at[:2])
        others = [
            other
            for i, j in product((-1, 0, 1), repeat=2)
            for other in self._taken.get((column + i, row + j), ())
        ]
        if (
            not self._frame.covers(shape)
            or len(self._solids.query(shape, "intersects"))
            or shapely.dwithin(shape, others, 0.4).any()
        ):
            return None
        self._taken[column, row].append(shape)
        self.entries.append(made)
        return made


def _standing(asset: Asset, pose: ArrayLike) -> shapely.Geometry:
    x, y, yaw = np.asarray(pose, dtype=float)
    turn = np.array([[math.cos(yaw), math.sin(yaw)], [-math.sin(yaw), math.cos(yaw)]])
    return shapely.polygons(_outline(asset) @ turn + (x, y))


@lru_cache(maxsize=256)
def _outline(asset: Asset) -> Any:
    return shapely.get_coordinates(footprint(asset, HEADROOM).convex_hull)
