"""The `navigator`'s search for the cheapest way to the goal, over a map and what has been seen."""

import math

import numpy as np

from industrynav_ros.control.planning.costmap import CELL, Costmap, Grid
from industrynav_ros.control.sensing.obstacles import PlacedMap
from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.occupancy import OccupancyMap
from industrynav_ros.core.pose import Pose
from industrynav_ros.world.geometry import Points, place, rows

_ELBOW_ROOM, _WALL_COST = 0.75, 3.0
"""A metre right beside an obstacle costs so much more, which fades out over so many metres."""
_FIRST_MARGIN = 25.0
"""Metres round the robot and the goal in which a route is sought first."""
_MOST_CELLS = 1_500_000
"""A larger box gets larger cells."""
_RIM = 4
"""Cells along the sides of a grid, through which no way leads."""


class RouteSearch:
    """The way from every place in a grid, for a body that needs `room` metres about its centre."""

    def __init__(
        self, grid: Grid, goal: complex, floor_map: OccupancyMap | None, seen: Points, room: float
    ) -> None:
        self.goal, self.floor_map, self.has_seen_things = goal, floor_map, len(seen) > 0
        obstacles = seen
        if floor_map:
            mapped = PlacedMap(floor_map, Pose(0.0, 0.0, 0.0)).edges(grid.corner, grid.far_corner)
            obstacles = np.concatenate([mapped, seen])
        self._costmap, self._room = Costmap(grid, obstacles), room
        self._to_go = np.full(len(self._costmap.node_places), np.inf)
        self._following = np.arange(len(self._to_go))
        self._ends_at_goal = False

    def connect(self, start: complex, goal_radius: float) -> bool:
        """Search from the goal, or else from places near enough to it. Returns whether it found a way."""
        costmap = self._costmap
        spare = costmap.node_clearances - self._room
        costs = 1 + _WALL_COST * np.maximum(1 - spare / _ELBOW_ROOM, 0) ** 2
        distances = np.where(spare >= 0, np.abs(costmap.node_places - self.goal), np.inf)
        self._ends_at_goal = bool(distances.min() < 1.5 * costmap.nodes.cell)
        nearest = distances <= min(distances.min(), max(goal_radius, costmap.nodes.cell))
        for goals in (nearest, distances < goal_radius - 2 * CELL):
            if goals.any():
                self._to_go, self._following = costmap.search(costs, self._room, np.flatnonzero(goals))
                if self.route_from(start) is not None:
                    return True
            self._ends_at_goal = False
        return False

    def route_from(self, start: complex) -> Points | None:
        nodes = self._costmap.nodes.cells_of(np.array([start])).tolist()
        if self._to_go[nodes[0]] == np.inf:
            return None
        while (following := int(self._following[nodes[-1]])) != nodes[-1]:
            nodes.append(following)
        route = self._costmap.node_places[nodes]
        return np.append(route, self.goal) if self._ends_at_goal else route


def search_route(
    start: complex,
    goal: complex,
    floor_map: OccupancyMap | None,
    seen: Points,
    room: float,
    goal_radius: float,
) -> RouteSearch | None:
    """None if there is no way. A short trip on a large site costs little, as the search widens by stages."""
    ends = np.array([start, goal])
    if floor_map:
        height, width = floor_map.cells.shape
        corner = place(floor_map.corner)
        site = _box(np.array([corner, corner + complex(width, height) * floor_map.resolution, *ends]), 0.0)
    else:
        site = _box(np.concatenate([seen, ends]), 2 * room + 1.5)
    margin = _FIRST_MARGIN
    while True:
        near = _box(ends, margin)
        low, high = np.maximum(near[0], site[0]), np.minimum(near[1], site[1])
        size = complex(*(high - low))
        cell = max(CELL, math.sqrt(size.real * size.imag / _MOST_CELLS), max(size.real, size.imag) / 10_000)
        rim = _RIM * cell * (1 + 1j)
        search = RouteSearch(
            Grid.over(complex(*low) - rim, size + 3 * rim, cell), goal, floor_map, seen, room
        )
        if search.connect(start, goal_radius):
            return search
        if np.array_equal([low, high], site):
            return None
        margin *= 3


def _box(points: Points, margin: float) -> Floats:
    """The south-west corner and the north-east one, as rows."""
    return np.array([rows(points).min(axis=0) - margin, rows(points).max(axis=0) + margin])
