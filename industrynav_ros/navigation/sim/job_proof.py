"""Solving a job in words without sensors: a search over pose, time and what has been done so far.

A route keeps every rule and touches nothing. It says `stop` only at its destinations, so it waits by turning.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from industrynav_ros.control.actions import Action
from industrynav_ros.core.arrays import Flags, Indices
from industrynav_ros.core.pose import Pose
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.sim.proof import FAIR, HORIZON, MOST_DELAY, NONE, Lattice, Route, too_close
from industrynav_ros.world.geometry import Points, place, rows
from industrynav_ros.world.jobs import AnswerKey, Area
from industrynav_ros.world.model import World
from industrynav_ros.world.rules import forbidden, site_rules
from industrynav_ros.world.traffic import Traffic

RULE_MARGIN = 0.3
_INSIDE = 0.01
"""Metres by which a stop must be inside its area, so that no rounding takes it out."""
_MOST_IN_ANY_ORDER = 4
"""With more destinations than this, the search takes them nearest first."""
_ACTIONS = (Action.TURN_LEFT, Action.TURN_RIGHT, Action.STOP, Action.FORWARD)
_FORWARD_EFFORT = 10_000
"""Among routes of equal steps, the one with the fewest forwards wins."""
_NEVER = 2**62


def lawful_lattice(world: World, protocol: Protocol, start: Pose, margin: float) -> Lattice:
    """Without the forwards that breach a rule. With a `margin` from the structure, it keeps off zones too."""
    lattice = Lattice(world, protocol, start, margin, max(protocol.max_steps, HORIZON))
    starts = lattice.places[:, None]
    ends = starts + lattice.directions * protocol.stride
    lattice.forward[forbidden(site_rules(world), starts, ends, RULE_MARGIN if margin else _INSIDE)] = NONE
    return lattice


@dataclass(frozen=True)
class _Moves:
    """Every action from every state, as parallel arrays."""

    sources: Indices
    targets: Indices
    actions: Indices
    motions: Indices
    """What the body does meanwhile: stand at place i, or after those the forward from each pose."""


class JobSearch:
    """A state is a stage, a place and a heading. A stage is the stops that are made, and the areas passed."""

    def __init__(self, world: World, protocol: Protocol, start: Pose, key: AnswerKey, margin: float) -> None:
        self._protocol, self._key = protocol, key
        self._lattice = lawful_lattice(world, protocol, start, margin)
        self._poses = self._lattice.forward.size
        stops = _stops(key.destinations, place(start))
        self._done = len(stops)
        """The number of the sets of stops that the search goes through before the last."""
        self._size = (self._done + 1) * (len(key.via) + 1) * self._poses
        self._moves = self._all_moves(stops)
        passed = next((i for i, area in enumerate(key.via) if not area.holds(start)), len(key.via))
        self._start = int(self._first(0, passed))
        self._ends = slice(int(self._first(self._done, len(key.via))), self._size)

    @cached_property
    def shortest(self) -> tuple[float, int] | None:
        """The metres and the steps of the shortest path, if there is one. Movers are left out."""
        from scipy.sparse import csr_matrix  # SciPy is slow to load, and most runs prove nothing.
        from scipy.sparse.csgraph import dijkstra

        moves = self._moves
        # A half turn joins the same two states both ways, and the matrix would add the two up.
        _, once = np.unique(moves.sources * self._size + moves.targets, return_index=True)
        graph = csr_matrix(
            (self._efforts[once], (moves.sources[once], moves.targets[once])), (self._size,) * 2
        )
        least = dijkstra(graph, indices=self._start)[self._ends].min()
        if not np.isfinite(least):
            return None
        forwards, others = divmod(int(least), _FORWARD_EFFORT)
        return round(forwards * self._protocol.stride, 4), forwards + others

    def solve(self, traffic: Traffic, steps: int, margin: float, time: float = 0.0) -> Route | None:
        """The fewest steps, if `steps` are enough. The body keeps `margin` from movers, from `time` on."""
        if (shortest := self.shortest) is None:
            return None
        moves, efforts, count = self._moves, self._efforts, len(self._moves.sources)
        starts, shifts = self._motions()
        effort, chosen = np.full(self._size, _NEVER), list[Indices]()
        effort[self._start] = 0
        for step in range(min(steps, shortest[1] + MOST_DELAY)):
            open_moves = np.flatnonzero(effort[moves.sources] < _NEVER)
            is_safe = np.zeros(len(starts), dtype=bool)
            is_safe[moves.motions[open_moves]] = True
            tried, begin = np.flatnonzero(is_safe), time + step * self._protocol.step_duration
            is_safe[tried] = ~too_close(traffic, self._protocol, margin, begin, starts[tried], shifts[tried])
            safe = open_moves[is_safe[moves.motions[open_moves]]]
            if not len(safe):
                return None
            # One whole number holds an effort and the move that gave it, so that ties fall the same way.
            best = np.full(self._size, _NEVER)
            np.minimum.at(
                best, moves.targets[safe], (effort[moves.sources[safe]] + efforts[safe]) * count + safe
            )
            effort = np.where(best < _NEVER, best // count, _NEVER)
            chosen.append((best % count).astype(np.int32))
            if effort[self._ends].min() < _NEVER:
                return self._traced(chosen, self._ends.start + int(effort[self._ends].argmin()))
        return None

    @property
    def _efforts(self) -> Indices:
        return np.where(self._moves.actions == _ACTIONS.index(Action.FORWARD), _FORWARD_EFFORT, 1)

    def _first(self, stops: int, passed: int | Indices) -> Indices:
        """The first state of a stage."""
        return np.asarray((stops * (len(self._key.via) + 1) + passed) * self._poses)

    def _motions(self) -> tuple[Points, Points]:
        places, strides = self._lattice.places, self._lattice.directions * self._protocol.stride
        return np.r_[places, places.repeat(len(strides))], np.r_[0 * places, np.tile(strides, len(places))]

    def _all_moves(self, stops: list[list[tuple[int, int]]]) -> _Moves:
        lattice, vias = self._lattice, len(self._key.via)
        poses, count = np.arange(self._poses), len(lattice.directions)
        at, heading = np.divmod(poses, count)
        going = np.flatnonzero(lattice.forward.ravel() != NONE)
        arrivals = lattice.forward.ravel()[going]
        strides = shapely.linestrings(rows(lattice.places[np.c_[at[going], arrivals]]))
        crossed = [shapely.intersects(_inner(area), strides) for area in self._key.via]
        within = [_holds(area, lattice.places)[at] for area in self._key.destinations]
        parts = []
        for passed in range(vias + 1):
            after = np.full(len(going), passed)
            for index in range(passed, vias):
                after += (after == index) & crossed[index]
            for stage, following in enumerate(stops):
                first = self._first(stage, passed)
                for action, turned in enumerate((lattice.left, lattice.right)):
                    parts.append((first + poses, first + at * count + turned[heading], action, at))
                reached = self._first(stage, after) + arrivals * count + heading[going]
                parts.append((first + going, reached, 3, len(lattice.places) + going))
                for destination, then in following:
                    inside = poses[within[destination]]
                    parts.append((first + inside, self._first(then, passed) + inside, 2, at[inside]))
        columns = zip(*(np.broadcast_arrays(*part) for part in parts), strict=True)
        return _Moves(*map(np.concatenate, columns))

    def _traced(self, chosen: list[Indices], state: int) -> Route:
        actions = []
        for moves in reversed(chosen):
            actions.append(_ACTIONS[self._moves.actions[moves[state]]])
            state = self._moves.sources[moves[state]]
        return tuple(reversed(actions))


def _stops(areas: tuple[Area, ...], start: complex) -> list[list[tuple[int, int]]]:
    """For each set of stops but the full one: each destination that may come next, and the set that makes."""
    count = len(areas)
    if count <= _MOST_IN_ANY_ORDER:
        return [
            [(i, done | 1 << i) for i in range(count) if not done >> i & 1] for done in range(2**count - 1)
        ]
    return [[(index, stage + 1)] for stage, index in enumerate(nearest_first(areas, start))]


def nearest_first(areas: tuple[Area, ...], start: complex) -> list[int]:
    left, order = list(range(len(areas))), []
    while left:
        order.append(min(left, key=lambda index: abs(place(areas[index].point) - start)))
        left.remove(order[-1])
        start = place(areas[order[-1]].point)
    return order


def _inner(area: Area) -> shapely.Geometry:
    return shapely.Polygon(area.outline).buffer(-_INSIDE, join_style="mitre")


def _holds(area: Area, points: Points) -> Flags:
    return np.asarray(shapely.contains_xy(_inner(area), points.real, points.imag))


def solve_job(
    world: World, protocol: Protocol, start: Pose, key: AnswerKey, steps: int, seed: int = 0
) -> Route | None:
    """The fewest steps that do the job within the margins, if `steps` are enough."""
    traffic = Traffic.for_episode(world, protocol.body, protocol.movers, start, seed)
    return JobSearch(world, protocol, start, key, FAIR.structure).solve(traffic, steps, FAIR.movers)


def job_length(world: World, protocol: Protocol, start: Pose, key: AnswerKey) -> float | None:
    """The shortest path in metres that the actions and the rules allow through the structure alone."""
    shortest = JobSearch(world, protocol, start, key, 0.0).shortest
    return shortest[0] if shortest else None
