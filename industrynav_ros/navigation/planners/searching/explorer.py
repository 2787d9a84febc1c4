"""Getting about an unknown hall with depth and odometry: to an area, or to wherever most is left to see.

Routes lie on the lattice of whole strides. In `paper` they are walked action by action, and in `industrial`
the controller is handed waypoints along them.
"""

import cmath
import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, pairwise

import numpy as np
import shapely

from industrynav_ros.control.actions import Action
from industrynav_ros.control.intents import Intent
from industrynav_ros.core.pose import Point, Pose, wrap
from industrynav_ros.navigation.planners.astar import MOST_STATES, AStar, State
from industrynav_ros.navigation.planners.base import Observation, PlannerContext
from industrynav_ros.navigation.planners.bumps import BumpMap
from industrynav_ros.navigation.planners.denoising import denoised
from industrynav_ros.navigation.planners.mapper_costs import StrideCosts, SweptDisc
from industrynav_ros.navigation.planners.mapper_grid import DepthScan, OccupancyGrid
from industrynav_ros.navigation.planners.searching.coverage import Coverage, Interest, Outlook
from industrynav_ros.navigation.planners.searching.gaits import Driving, Stepping
from industrynav_ros.world.geometry import Points, place, rows

Forbidden = Callable[[complex, complex], bool]
"""Whether the straight way from one place to another breaks a rule."""

_BREACH_COST = 80.0
"""In steps. It is finite, so that a body that finds itself where it must not be can leave."""
_DISCOUNT = 0.15
"""A view that is one step farther off is worth e to the minus this as much."""
_BATCH = 80
_ROUTE_LIFE = 4
"""Steps after which a route is planned anew, even if it is still open."""
_RETRY_AFTER = 6
"""Steps for which an area that no route led to is left alone."""
_SUDDEN_DETOUR = 10
"""Steps by which a route must have grown for it to wait, as a mover may have closed the way."""
_PIXELS = 160
"""Rows and columns of depth that go into the map."""
_RAY_RADIUS = 0.08
"""Metres. A thinner ray would slip between the map's points."""


def strip(origin: complex, direction: complex, near: float, far: float, width: float) -> shapely.Polygon:
    """The rectangle along a line, from `near` to `far` metres beyond its origin."""
    corners = np.array([near, far, far, near]) + 0.5j * width * np.array([-1, -1, 1, 1])
    return shapely.Polygon(np.round(rows(origin + corners * direction), 4))


@dataclass(frozen=True)
class _Route:
    purpose: Hashable
    """None for a search."""
    poses: Sequence[Pose]
    """The start, and the pose after each action."""
    costs: Sequence[float]
    """Of each action, when it was planned."""
    step: int
    gain: float = 0.0


class Explorer:
    """Call `update` with each observation, and then `go_to` or `search` for the action."""

    def __init__(self, context: PlannerContext, sight: float, is_forbidden: Forbidden | None = None) -> None:
        """`sight` is the distance within which floor must have been in view to count as searched."""
        self._context, self._sight, self._least_sight = context, sight, sight / 3
        self._is_forbidden = is_forbidden or (lambda start, end: False)
        self._map, self._coverage = OccupancyGrid(), Coverage()
        self._bumps = BumpMap(context.protocol, spread=context.protocol.body.radius)
        self._gait = (Driving if context.protocol.is_continuous else Stepping)(context.protocol)
        self._views: set[tuple[int, int, int]] = set()
        """Those that it has had. A view may promise floor that it then does not show."""
        self._unreachable: dict[Hashable, int] = {}
        self._route: _Route | None = None
        self._frames = 0
        self._observation: Observation
        self._costs: StrideCosts
        self._start: Pose

    @property
    def stride(self) -> float:
        return self._context.protocol.stride

    @property
    def obstacles(self) -> Points:
        """All that it has seen, but for what came and may go again."""
        return np.concatenate([self._map.fixed, self._map.unconfirmed])

    def has_seen_round(self, position: complex) -> bool:
        return self._coverage.has_seen_round(position)

    def update(self, observation: Observation) -> None:
        protocol, here = self._context.protocol, place(observation.pose)
        scan = DepthScan(
            denoised(observation, protocol.conditions.depth_noise), protocol.body.height, _PIXELS
        )
        self._bumps.learn(observation)
        if not self._gait.has_turned_away(observation.step):  # Only frames in a row confirm what is ahead.
            self._map.update(scan, self._frames)
            self._frames += 1
        self._coverage.add(scan, observation.pose.yaw)
        self._observation = observation
        self._costs = StrideCosts(self._context, self._map, self._bumps, here, waits=0)
        self._start = self._gait.start(observation, self._is_open)
        if self._gait.has_reached(self._start):
            self._views.add(self._view_key(place(self._start), self._start.yaw))

    def is_in(self, area: shapely.Polygon) -> bool:
        """Whether a stop now would end inside the area."""
        return self._gait.stops_in(area)

    def is_at(self, area: shapely.Polygon, heading: float) -> bool:
        """Whether it has come to where `go_to` leads, given the same area and heading."""
        return self._is_goal(self._start, area, heading) and self._gait.has_reached(self._start)

    def can_stride(self, pose: Pose) -> bool:
        """Whether the map and the rules leave room for a forward from there."""
        return self._is_open(place(pose), place(pose.moved(self.stride)))

    def floor_round(self, outline: shapely.Polygon, reach: float) -> shapely.Polygon:
        """The floor within `reach` of a convex thing, from which the map shows nothing in between."""
        centre, rim = outline.centroid, outline.buffer(reach, quad_segs=5).segmentize(reach / 4)
        middle, ends = complex(centre.x, centre.y), shapely.get_coordinates(rim) @ np.array([1, 1j])
        lengths, points = np.abs(ends - middle), self._map.fixed
        points = points[np.abs(points - middle) < lengths.max()]
        is_own = shapely.intersects_xy(outline.buffer(_RAY_RADIUS / 2), points.real, points.imag)
        rays, directions = SweptDisc(points[~is_own], _RAY_RADIUS), (ends - middle) / lengths
        free = np.clip([rays.travel(middle, direction) for direction in directions.tolist()], 0.01, lengths)
        return shapely.Polygon(rows(middle + free * directions))

    def go_to(
        self, area: shapely.Polygon, heading: float | None = None, purpose: Hashable = None
    ) -> Intent | None:
        """The next move towards an area, with unseen floor taken for free. None if no way leads there.

        With a `heading`, it ends facing that way. A `purpose` names an area whose outline may yet change.
        """
        step, purpose = self._observation.step, (area if purpose is None else purpose, heading)
        if self._gait.rest_of_wait:
            return self._gait.rest_of_wait
        if heading is None and (shortcut := self._gait.straight_into(area, self._is_open)):
            return shortcut
        if step < self._unreachable.get(purpose, -math.inf):
            return None
        poses, earlier = self._rest_of_route(purpose), self._route
        if not (poses and self._is_goal(poses[-1], area, heading)):
            poses = self._plan_to(area, heading, purpose)
            longest = len(earlier.poses) + _SUDDEN_DETOUR if earlier and earlier.purpose == purpose else 0
            if longest and not 0 < len(poses) < longest and (wait := self._gait.wait()):
                self._route = earlier
                return wait
        if not poses:
            self._unreachable[purpose] = step + _RETRY_AFTER
            return None
        return self._follow(poses)

    def search(self, interest: Interest | None = None) -> Intent:
        """The next move towards the view that shows the most new floor for its cost."""
        if self._gait.rest_of_wait:
            return self._gait.rest_of_wait
        outlook = self._coverage.outlook(self.obstacles, self._sight, interest)
        poses = self._rest_of_route(None)
        if poses and self._route and self._gains(outlook, poses[-1:])[0] > self._route.gain / 2:
            return self._follow(poses)
        for is_last_resort in (False, True):
            if poses := self._plan_view(outlook, is_last_resort):
                return self._follow(poses)
        if any(self.can_stride(self._start.turned(turn)) for turn in (0, math.pi / 2, math.pi, -math.pi / 2)):
            # All in reach has been seen, so what is sought needs a closer look.
            self._sight = max(self._sight * 0.6, self._least_sight)
            self._views.clear()
        self._route = None
        return Action.TURN_LEFT

    def _plan_to(self, area: shapely.Polygon, heading: float | None, purpose: Hashable) -> Sequence[Pose]:
        centre = Point(area.centroid.x, area.centroid.y)
        radius = float(shapely.hausdorff_distance(area.centroid, area)) + 0.01
        search = AStar(self._gait.lattice, self._start, centre, self._strides, radius)
        for state in islice(search.states(), MOST_STATES):
            if abs(state.position - place(centre)) < radius and self._is_goal(
                self._pose_of(state), area, heading
            ):
                return self._keep(purpose, state)
        return ()

    def _is_goal(self, pose: Pose, area: shapely.Polygon, heading: float | None) -> bool:
        is_facing = heading is None or abs(wrap(heading - pose.yaw)) <= self._gait.lattice.turn / 2 + 1e-6
        return is_facing and bool(shapely.intersects_xy(area, pose.x, pose.y))

    def _plan_view(self, outlook: Outlook, is_last_resort: bool) -> Sequence[Pose]:
        """Views are weighed from the cheapest on, until no dearer one could be worth more."""
        strides = partial(self._seen_strides, is_last_resort=is_last_resort)
        search = AStar(self._gait.lattice, self._start, self._start.point, strides, math.inf)
        states = islice(search.states(), MOST_STATES)
        most_gain = self._sight**2 * math.radians(self._context.protocol.camera.fov_deg) / 2
        best, best_gain, best_worth = None, 0.0, 0.0
        while batch := list(islice(states, _BATCH)):
            poses = [self._pose_of(state) for state in batch]
            for state, pose, gain in zip(batch, poses, self._gains(outlook, poses), strict=True):
                worth = gain * math.exp(-_DISCOUNT * state.cost)
                if worth > best_worth and self._view_key(state.position, pose.yaw) not in self._views:
                    best, best_gain, best_worth = state, gain, worth
            if most_gain * math.exp(-_DISCOUNT * batch[-1].cost) < best_worth:
                break
        return self._keep(None, best, best_gain) if best else ()

    def _gains(self, outlook: Outlook, poses: Sequence[Pose]) -> list[float]:
        x, y, yaw = np.array(poses).T
        field_of_view = math.radians(self._context.protocol.camera.fov_deg)
        return list(outlook.gains(x + 1j * y, yaw + self._observation.mount.yaw, field_of_view).tolist())

    def _view_key(self, position: complex, yaw: float) -> tuple[int, int, int]:
        cell = position * 2 / self.stride
        return round(cell.real), round(cell.imag), round(math.degrees(yaw)) % 360

    def _pose_of(self, state: State) -> Pose:
        yaw = self._start.yaw + state.turns * self._gait.lattice.turn
        return Pose(state.position.real, state.position.imag, yaw)

    def _keep(self, purpose: Hashable, end: State, gain: float = 0.0) -> Sequence[Pose]:
        lattice, poses = self._gait.lattice, [self._start]
        for action in end.actions:
            turn = lattice.turn if action is Action.TURN_LEFT else -lattice.turn
            last = poses[-1]
            poses.append(last.moved(lattice.stride) if action is Action.FORWARD else last.turned(turn))
        self._route = _Route(purpose, poses, self._costs_along(poses), self._observation.step, gain)
        return poses

    def _rest_of_route(self, purpose: Hashable) -> Sequence[Pose]:
        """From here on, if the body is still on the route and nothing on it has become dearer."""
        route = self._route
        if not route or route.purpose != purpose or self._observation.step >= route.step + _ROUTE_LIFE:
            return ()
        done = self._gait.progress(route.poses, self._start)
        if done is None or self._gait.has_reached(route.poses[-1]):
            return ()
        cost = sum(self._costs_along(route.poses[done:]))
        return route.poses[done:] if cost <= sum(route.costs[done:]) + 0.5 < math.inf else ()

    def _costs_along(self, poses: Sequence[Pose]) -> list[float]:
        """Beyond one step each. A forward that falls short makes the rest unknown, so it costs infinity."""
        costs, stride = [], self.stride
        for before, after in pairwise(poses):
            moves = {stride: 0.0}
            if before.point != after.point:
                moves = dict(self._strides(place(before), cmath.rect(1, before.yaw)))
            costs.append(moves.get(stride, math.inf))
        return costs

    def _strides(self, position: complex, direction: complex) -> Iterator[tuple[float, float]]:
        for distance, cost in self._costs.strides(position, direction):
            end = position + direction * distance
            if distance == self.stride or self._gait.may_bump:
                breach = _BREACH_COST * self._is_forbidden(position, end)
                yield distance, cost + breach + self._gait.trouble_at(end)

    def _seen_strides(
        self, position: complex, direction: complex, is_last_resort: bool
    ) -> Iterator[tuple[float, float]]:
        """Those that end on floor which has been seen. A bump or a breach is only a last resort."""
        for distance, cost in self._strides(position, direction):
            is_plain = distance == self.stride and cost < _BREACH_COST
            if (is_plain or is_last_resort) and self.has_seen_round(position + direction * distance):
                yield distance, cost

    def _is_open(self, start: complex, end: complex) -> bool:
        return self._costs.is_open(start, end) and not self._is_forbidden(start, end)

    def _follow(self, poses: Sequence[Pose]) -> Intent:
        """Before it pushes on or breaks a rule, it waits to see whether what is in its way moves."""
        intent, pose = self._gait.follow(poses, self._is_open), self._observation.pose
        is_held_up = intent is Action.FORWARD and self._costs.may_clear(place(pose), cmath.rect(1, pose.yaw))
        strides = [(place(one), place(other)) for one, other in pairwise(poses) if one.point != other.point]
        if is_held_up or (strides and self._is_forbidden(*strides[0])):
            return self._gait.wait() or intent
        return intent
