"""Following a route that is described by its landmarks."""

import cmath
from collections.abc import Callable, Hashable, Iterable, Sequence

import numpy as np
import shapely

from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.pose import Pose
from industrynav_ros.navigation.planners.base import Decision
from industrynav_ros.navigation.planners.searching.explorer import Explorer, strip
from industrynav_ros.navigation.planners.searching.orders import Leg, Sought
from industrynav_ros.navigation.planners.searching.targets import Target, approach
from industrynav_ros.world.geometry import Points, place

Candidates = Callable[[Sought, Leg, Pose], Iterable[Target]]
"""All that is known and could be this landmark, of the leg that starts at that pose."""

_BESIDE_THE_WAY = 4.5
"""Metres to either side within which a thing is taken for the landmark that is meant."""
_PASSED_WITHIN = 3.8


class RouteFollower:
    """Follows the legs of a route. It traces them anew at every step, so a late landmark corrects the way."""

    def __init__(self, legs: Sequence[Leg], start: Pose, candidates: Candidates, explorer: Explorer) -> None:
        self._legs, self._start, self._stride = legs, start, explorer.stride
        self._candidates, self._explorer = candidates, explorer
        self._walked: dict[Pose, float] = {start: 0.0}
        """For each leg that it has looked along, by its start: how far it has come on it."""
        self._trail = [start.point]
        """Since the last landmark that it passed."""
        self._passed: set[Hashable] = set()

    def decide(self, pose: Pose) -> Decision:
        self._trail.append(pose.point)
        start, landmarks = self._start, list[Target]()
        for leg in self._legs:
            end = self._first_ahead(leg.end, leg, start)
            if end is None:
                return self._walk(start, pose, leg.end)
            landmarks += filter(None, (self._first_ahead(sought, leg, start) for sought in leg.passed))
            if not leg.turn:
                return self._pass(landmarks) or approach(end, self._explorer) or self._search(start, leg.end)
            landmarks.append(end)
            start = self._corner(start, end).turned(leg.turn * np.pi / 2)
            if decision := self._turn_at(start) or self._pass(landmarks):
                return decision
        raise AssertionError("The last leg has no turn.")

    def _first_ahead(self, sought: Sought, leg: Leg, start: Pose) -> Target | None:
        ahead = {}
        for thing in self._candidates(sought, leg, start):
            offset = ahead_and_left(start, thing.middle)
            if offset.real > 0 and abs(offset.imag) < _BESIDE_THE_WAY:
                ahead[offset.real] = thing
        return ahead[min(ahead)] if ahead else None

    def _corner(self, start: Pose, landmark: Target) -> Pose:
        """The stride that ends nearest to the landmark, or the one before if the way ends there."""
        corner = start.moved(round(ahead_and_left(start, landmark.middle).real / self._stride) * self._stride)
        before = corner.moved(-self._stride)
        return corner if self._explorer.can_stride(before) else before

    def _pass(self, landmarks: Sequence[Target]) -> Decision | None:
        """Go by the first of them that it has not yet come near."""
        for landmark in landmarks:
            if landmark.identity in self._passed:
                continue
            area = self._explorer.floor_round(landmark.outline, _PASSED_WITHIN)
            ways = shapely.linestrings(np.stack([self._trail[:-1], self._trail[1:]], axis=1))
            if len(crossings := np.flatnonzero(shapely.intersects(ways, area))):
                self._passed.add(landmark.identity)
                del self._trail[: crossings[0]]
            elif move := self._explorer.go_to(area, purpose=landmark.identity):
                return Decision(move, f"Going by the {landmark.name}.")
        return None

    def _turn_at(self, corner: Pose) -> Decision | None:
        """Go to the start of a leg, and look along it. None once that is done."""
        if corner not in self._walked:
            area = strip(
                place(corner), cmath.rect(1, corner.yaw), -self._stride / 2, self._stride / 2, self._stride
            )
            if not self._explorer.is_at(area, corner.yaw) and (
                move := self._explorer.go_to(area, corner.yaw)
            ):
                return Decision(move, "Going to the turn.")
            self._walked[corner] = 0.0
        return None

    def _walk(self, start: Pose, pose: Pose, sought: Sought) -> Decision:
        """Go on along a leg for as long as it is open."""
        origin, direction, stride = place(start), cmath.rect(1, start.yaw), self._stride
        width = 1.98 * stride  # It holds one line of whole strides, or two after a bump.
        offset = ahead_and_left(start, place(pose))
        if abs(offset.imag) < width / 2:
            self._walked[start] = max(self._walked[start], round(offset.real / stride) * stride)
        done = self._walked[start]
        if self._explorer.can_stride(start.moved(done)):
            ahead = strip(origin, direction, done + stride / 2, done + 2.5 * stride, width)
            if move := self._explorer.go_to(ahead):
                return Decision(move, f"Going straight on, to the next {sought}.")
        return self._search(start, sought)

    def _search(self, start: Pose, sought: Sought) -> Decision:
        def interest(places: Points) -> Floats:
            offsets = (places - place(start)) * cmath.rect(1, -start.yaw)
            astray = np.abs(offsets.imag) + np.maximum(-offsets.real, 0)
            return np.asarray(np.exp(-np.maximum(astray - _BESIDE_THE_WAY, 0)))

        return Decision(self._explorer.search(interest), f"Searching along the way for the {sought}.")


def ahead_and_left(pose: Pose, point: complex) -> complex:
    """Where a point lies in a pose's own frame."""
    return (point - place(pose)) * cmath.rect(1, -pose.yaw)
