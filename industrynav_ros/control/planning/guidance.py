"""The way to a target from every place near the robot: round what stands, and beside the lanes of traffic."""

from collections.abc import Sequence

import numpy as np

from industrynav_ros.control.intents import LONGEST_REACH
from industrynav_ros.control.planning.costmap import CELL, Costmap, Grid
from industrynav_ros.control.sensing.lanes import mark_of
from industrynav_ros.control.sensing.surroundings import Surroundings
from industrynav_ros.control.sensing.track import Track
from industrynav_ros.core.arrays import Floats, Indices
from industrynav_ros.world.geometry import Points

_WINDOW = 16 + 16j
"""Metres, about the middle between the robot and its target."""
_NEAR_ENOUGH = 1.0
"""Metres from a target that leaves the body no room, within which another place stands in for it."""
_ELBOW_ROOM, _WALL_COST = 0.65, 2.5
"""A metre right beside an obstacle costs so much more, which fades out over so many metres."""
_TIGHT, _TIGHT_WITHIN = 0.12, 6
"""Metres beyond `side_gap` below which a gap is tight, and how many nodes ahead one is looked for."""
_LANE_MARGIN = 0.4
_LANE_COST = 2.0
_FOOTPATH = 0.5
"""How much a person's lane counts beside a vehicle's."""
_LANE_AHEAD = np.arange(-2.0, 7.0, 0.08)
"""Seconds from now, over which a mover's course is taken for a lane."""
_MOST_HOPS = 5
_ALL_BUT_STRAIGHT = 1.04
"""A way over the grid is up to 3% longer than the straight line."""
_NO_WAY = 1e3


class Guidance:
    """Costs are in metres of open floor."""

    def __init__(
        self,
        surroundings: Surroundings,
        start: complex,
        target: complex,
        *,
        half_width: float,
        side_gap: float,
        gap: float,
        look_ahead: float,
        tolerance: float,
        is_cut: bool,
        closed: Sequence[complex] = (),
    ) -> None:
        """With `is_cut`, the target only gives a direction. The nearest place in reach stands in for it.

        The places in `closed` count as obstacles.
        """
        if abs(target - start) > LONGEST_REACH + 1:
            target, is_cut = start + (target - start) * LONGEST_REACH / abs(target - start), True
        grid = Grid.over((start + target - _WINDOW) / 2, _WINDOW, CELL)
        obstacles = np.append(surroundings.standing(grid.corner, grid.far_corner), closed)
        self.costmap = costmap = Costmap(grid, obstacles)
        self.tolerance = tolerance
        self._half_width, self._room = half_width, half_width + side_gap
        places, spare = costmap.node_places, costmap.node_clearances - half_width
        from_target = np.abs(places - target)
        # A target in a lane must be reached all the same. And a far one is soon replaced, so which side of a
        # lane it lies on must not decide the way.
        fading = np.clip(from_target - 0.3 - abs(target - start) / 5, 0, 1)
        self._lanes = self._lane_exposure(surroundings) * fading
        costs = 1 + wall_costs(spare) + _LANE_COST * self._lanes

        start_node = costmap.nodes.cells_of(np.array([start]))
        unfitness = np.where(spare >= side_gap, from_target + 1.5 * np.maximum(gap + CELL - spare, 0), np.inf)
        if is_cut:
            way_out = np.where(spare >= side_gap, np.abs(places - start), np.inf).argmin()
            unfitness[costmap.search(costs, self._room, np.array([way_out]))[0] == np.inf] = np.inf
        goal_node = np.array([unfitness.argmin()])
        has_room = costmap.clearance(np.array([target]))[0] >= half_width + gap
        self.goal = (
            target if has_room and from_target[goal_node[0]] < 3 * CELL else complex(places[goal_node[0]])
        )
        """The target, or the nearest place to it at which the body has room."""
        to_go, following = costmap.search(costs, self._room, goal_node)
        self._start, self._start_node, self._following = start, start_node[0], following
        self.has_way = bool(
            to_go[start_node[0]] < np.inf and (is_cut or abs(self.goal - target) <= _NEAR_ENOUGH)
        )

        to_go = np.minimum(to_go, _NO_WAY)
        aims = _aims(places, following, to_go, costs, np.minimum(0.3 + 1.5 * spare, look_ahead))
        self._aims: Points = np.where(aims == goal_node, self.goal, places[aims])
        self._to_go_from_aim = to_go[aims]
        self._rates = np.maximum((to_go - to_go[aims]) / np.maximum(np.abs(places[aims] - places), CELL), 1)

    def aims(self, points: Points) -> Points:
        """The place to steer for from each point."""
        return self._aims[self.costmap.nodes.cells_of(points)]

    def spare(self, point: complex) -> float:
        """Metres between the side of a body there and the nearest obstacle."""
        return float(self.costmap.clearance(np.array([point]))[0]) - self._half_width

    def assess(self, points: Points) -> tuple[Floats, Floats]:
        """The cost from each point to the goal, and from 0 to 1 how much a body there is in traffic's way."""
        nodes = self.costmap.nodes.cells_of(points)
        to_go = self._to_go_from_aim[nodes] + self._rates[nodes] * np.abs(self._aims[nodes] - points)
        return to_go * self.has_way, self._lanes[nodes]

    def tight_gap(self) -> complex | None:
        """If the body barely fits somewhere on the way's first metre or two, a place that would close it."""
        nodes = [self._start_node]
        for _ in range(_TIGHT_WITHIN):
            nodes.append(self._following[nodes[-1]])
        clearances = self.costmap.node_clearances[nodes]
        if not self.has_way or clearances.min() >= self._room + _TIGHT:
            return None
        onward = self.costmap.node_places[nodes[clearances.argmin() :]]
        outside_the_body = onward[np.abs(onward - self._start) > self._half_width]
        return complex(outside_the_body[0]) if len(outside_the_body) else None

    def _lane_exposure(self, surroundings: Surroundings) -> Floats:
        courses = [self._course_of(track) for track in surroundings.tracks if track.is_moving]
        marks = np.concatenate([surroundings.lanes.table(), *courses])
        nearest = self.costmap.nodes.nearest_of(marks[:, 0])
        if nearest is None:
            return np.zeros(len(self.costmap.node_places))
        gaps = (
            np.abs(self.costmap.node_places - marks[nearest, 0]) - marks[nearest, 1].real - self._half_width
        )
        weights = np.where(marks[:, 2].real, 1.0, _FOOTPATH)[nearest]
        # It keeps rising towards the middle, which shows the nearer way out.
        return np.asarray(
            weights * (np.clip(1 - gaps / _LANE_MARGIN, 0, 1) ** 2 + 0.3 * np.clip(-gaps, 0, 1))
        )

    def _course_of(self, track: Track) -> Points:
        """Marks along the straight line of a mover, each way as far as the next obstacle."""
        mark = mark_of(track)
        centres = mark.centre + track.course * _LANE_AHEAD
        is_open = self.costmap.clearance(centres) > mark.half_width / 2
        now = int(np.searchsorted(_LANE_AHEAD, 0.0))
        is_open[now:] = np.logical_and.accumulate(is_open[now:])
        is_open[:now] = np.logical_and.accumulate(is_open[:now][::-1])[::-1]
        marks = np.tile(np.array(mark, complex), (int(is_open.sum()), 1))
        marks[:, 0] = centres[is_open]
        return marks


def wall_costs(spare: Floats) -> Floats:
    """What a metre costs beyond one of open floor, with so many metres between the body and an obstacle."""
    return np.asarray(_WALL_COST * np.maximum(1 - spare / _ELBOW_ROOM, 0) ** 2)


def _aims(places: Points, following: Indices, to_go: Floats, costs: Floats, sight: Floats) -> Indices:
    """For each node, the one to steer for: `sight` metres along its way, or farther if that is straight."""
    aims = following
    for _ in range(_MOST_HOPS):
        aims = np.where(np.abs(places[aims] - places) < sight, following[aims], aims)
    farther, is_straight = aims, np.ones(len(aims), bool)
    for _ in range(2):
        farther = farther[farther]
        direct = np.abs(places[farther] - places) * np.minimum(costs, costs[farther])
        is_straight &= to_go - to_go[farther] < _ALL_BUT_STRAIGHT * direct
        aims = np.where(is_straight, farther, aims)
    return aims
