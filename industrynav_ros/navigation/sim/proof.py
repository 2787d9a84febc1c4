"""Solving a task without sensors.

A breadth-first search over pose and time proves that it needs no contact. If the greedy policy, or one that
sidesteps, solves it too, it is graded easy.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from industrynav_ros.control.actions import Action, Result
from industrynav_ros.core.arrays import Flags, Indices
from industrynav_ros.core.pose import Point, Pose, bearing
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.sim.simulator import Simulator
from industrynav_ros.navigation.sim.structure import structure
from industrynav_ros.world.geometry import Points, offset_from, place
from industrynav_ros.world.model import World
from industrynav_ros.world.sweep import SKIN, ticks
from industrynav_ros.world.traffic import Traffic

NONE = -1
_MOST_HEADINGS = 72
_CELLS_PER_STRIDE = 3


class Lattice:
    """Every place and heading that the actions reach, ignoring movers, by index; (0, 0) is the start.

    Turns of 60 or 90 degrees lead to a regular grid, all of which is here. Other turns lead to ever new
    places, so only the first one found in each small cell is kept: every route is still exact, but a
    shorter one may exist.
    """

    def __init__(self, world: World, protocol: Protocol, start: Pose, margin: float, steps: int) -> None:
        self._structure = structure(world, protocol.body.height)
        self._stride, self._radius = protocol.stride, protocol.body.radius + margin
        turns, self.left, self.right = _headings(protocol.turn_deg)
        self.directions: Points = np.exp(1j * (start.yaw + turns * protocol.turn))
        self._places, self._cells = [place(start)], {(0, 0): 0}
        edges = self._explore(steps)
        self.places: Points = np.array(self._places)
        self.forward: Indices = np.full((len(self.places), len(turns)), NONE)
        """The place that a forward from each state leads to."""
        self.forward[edges[:, 0], edges[:, 1]] = edges[:, 2]
        self.behind: Indices = np.full(self.forward.shape, NONE)
        """The place from which a forward leads to each state."""
        self.behind[edges[:, 2], edges[:, 1]] = edges[:, 0]

    def within(self, goal: Point, radius: float) -> Flags:
        return np.asarray(np.abs(self.places - place(goal)) <= radius)

    def length_to(self, places: Flags, origin: int = 0) -> float | None:
        """The shortest path in metres from the place `origin` to any of these places, if there is one."""
        wanted, frontier, seen = set(np.flatnonzero(places).tolist()), {origin}, {NONE, origin}
        forwards = 0
        while frontier:
            if not wanted.isdisjoint(frontier):
                return round(forwards * self._stride, 4)
            frontier = {target for at in frontier for target in self._neighbours[at]} - seen
            seen |= frontier
            forwards += 1
        return None

    @cached_property
    def _neighbours(self) -> list[list[int]]:
        return list(self.forward.tolist())

    def _explore(self, steps: int) -> Indices:
        """Rows of place, heading and next place, found breadth-first."""
        frontier, seen, edges = [(0, 0)], {(0, 0)}, []
        left, right = self.left.tolist(), self.right.tolist()
        while frontier and (steps := steps - 1) >= 0:
            moves = self._forwards(frontier)
            edges += moves
            found = {(target, heading) for _, heading, target in moves}
            found |= {(at, turn[heading]) for at, heading in frontier for turn in (left, right)}
            frontier = sorted(found - seen)
            seen |= found
        return np.array(edges, dtype=np.intp).reshape(-1, 3)

    def _forwards(self, states: list[tuple[int, int]]) -> list[tuple[int, int, int]]:
        starts = np.array([self._places[at] for at, _ in states])
        directions = self.directions[[heading for _, heading in states]]
        needed = self._stride + SKIN
        clear = np.flatnonzero(
            self._structure.free_travel(starts, directions, needed, self._radius) >= needed
        )
        ends = (starts + directions * self._stride)[clear].tolist()
        indices: list[int] = clear.tolist()
        moves = [(*states[index], self._claim(end)) for index, end in zip(indices, ends, strict=True)]
        return [move for move in moves if move[2] != NONE]

    def _claim(self, point: complex) -> int:
        """The index of this place, unless another place has taken its cell."""
        scaled = (point - self._places[0]) * (_CELLS_PER_STRIDE / self._stride)
        # The odd offset keeps the places of a regular grid off the borders of cells.
        cell = math.floor(scaled.real + 0.4142), math.floor(scaled.imag + 0.4142)
        index = self._cells.setdefault(cell, len(self._places))
        if index == len(self._places):
            self._places.append(point)
        return index if abs(self._places[index] - point) < 1e-6 else NONE


def _headings(turn_deg: float) -> tuple[Indices, Indices, Indices]:
    """Each heading as a count of left turns, and the heading after one turn left and one turn right."""
    counts = range(2, max(_MOST_HEADINGS, math.ceil(360 / turn_deg)) + 1)
    if count := next((n for n in counts if abs(math.remainder(n * turn_deg, 360)) < 1e-9), None):
        turns = np.arange(count)
        return turns, (turns + 1) % count, (turns - 1) % count
    # These turns never come back to the first heading. A fan covers every direction; its ends lead nowhere.
    half = math.ceil(180 / turn_deg)
    turns = np.r_[0 : half + 1, -half:0]
    return turns, np.minimum(turns + 1, half) % len(turns), np.maximum(turns - 1, -half) % len(turns)


_ACTIONS = (Action.STOP, Action.TURN_LEFT, Action.TURN_RIGHT, Action.FORWARD)
_EFFORT = np.array([0.0, 0.01, 0.01, 1.0])[:, None, None]
"""Among routes of equal steps, the one with fewest forwards wins, and then the one with fewest turns."""


class Search:
    """`safe` holds the places where the body can be after `steps` steps and then stand for one more."""

    def __init__(
        self, lattice: Lattice, traffic: Traffic, protocol: Protocol, margin: float, time: float = 0.0
    ) -> None:
        self.lattice, self._traffic, self._protocol = lattice, traffic, protocol
        self._margin, self._time = margin, time
        self._effort = np.full(lattice.forward.shape, np.inf)
        self._effort[0, 0] = 0.0
        self._choices: list[NDArray[np.int8]] = []
        self._look_ahead()

    @property
    def steps(self) -> int:
        return len(self._choices)

    @property
    def reached(self) -> Flags:
        return np.asarray(np.isfinite(self._effort).any(axis=1))

    def advance(self, ends: Flags | None = None) -> None:
        """Take every possible action once more, except from the places where an episode `ends`."""
        effort = self._effort if ends is None else np.where(ends[:, None], np.inf, self._effort)
        options = np.full((len(_ACTIONS), *effort.shape), np.inf)
        options[0, self.safe] = effort[self.safe]
        own = np.arange(effort.shape[1])
        for option, turned in ((1, self.lattice.left), (2, self.lattice.right)):
            options[option][:, turned[turned != own]] = options[0][:, turned != own]
        sources, headings = self._clear_forwards
        options[3, self.lattice.forward[sources, headings], headings] = effort[sources, headings]
        options += _EFFORT
        self._choices.append(options.argmin(axis=0).astype(np.int8))
        self._effort = options.min(axis=0)
        self._look_ahead()

    def route_to(self, places: Flags) -> tuple[Action, ...]:
        """The actions that lead to the easiest of these places, of which one at least must be reached."""
        efforts = np.where(places[:, None], self._effort, np.inf)
        at, heading = divmod(int(efforts.argmin()), efforts.shape[1])
        actions = []
        for choices in reversed(self._choices):
            actions.append(action := _ACTIONS[choices[at, heading]])
            if action == Action.FORWARD:
                at = self.lattice.behind[at, heading]
            elif action != Action.STOP:
                heading = (self.lattice.right if action == Action.TURN_LEFT else self.lattice.left)[heading]
        return tuple(reversed(actions))

    def _look_ahead(self) -> None:
        """Sweep standing at each reached place, and each forward from one, against the movers."""
        lattice, stands = self.lattice, np.flatnonzero(self.reached)
        sources, headings = np.nonzero(np.isfinite(self._effort) & (lattice.forward != NONE))
        starts = lattice.places[np.r_[stands, sources]]
        moves = np.r_[np.zeros(len(stands)), lattice.directions[headings] * self._protocol.stride]
        begin = self._time + self.steps * self._protocol.step_duration
        clear = ~too_close(self._traffic, self._protocol, self._margin, begin, starts, moves)
        self.safe: Flags = np.zeros(len(lattice.places), dtype=bool)
        self.safe[stands] = clear[: len(stands)]
        self._clear_forwards = sources[clear[len(stands) :]], headings[clear[len(stands) :]]


def too_close(
    traffic: Traffic, protocol: Protocol, margin: float, begin: float, starts: Points, moves: Points
) -> Flags:
    """Which of these moves, each made in the step from the time `begin`, come within `margin` of a mover."""
    fleet, duration = traffic.fleet, protocol.step_duration
    movers = fleet.solid
    bounds = fleet.reach[movers] + protocol.body.radius + margin
    middles = traffic.poses(movers, begin + duration / 2)[0]
    around = bounds + traffic.speeds[movers] * duration / 2
    which, legs = np.nonzero(np.abs(offset_from(middles[:, None], starts, moves)) < around[:, None])
    close = np.zeros(len(starts), dtype=bool)
    if not len(legs):
        return close
    speed = protocol.stride / duration + traffic.fastest(movers[which])
    # No gap changes by more than the margin in a tick, so no contact can hide between two.
    shares = ticks(0.0, 1.0, margin / (speed * duration))
    paths = starts[legs, None] + moves[legs, None] * shares
    centres, headings = traffic.poses(movers[:, None], begin + shares * duration)
    rows, tick = np.nonzero(np.abs(paths - centres[which]) < bounds[which, None])
    at = which[rows], tick
    distances = fleet.distance(movers[which[rows]], centres[at], headings[at], paths[rows, tick])
    close[legs[rows[distances < protocol.body.radius + margin]]] = True
    return close


HORIZON = 400
"""Steps to look ahead where the episode's own budget is not the question."""
MOST_DELAY = 200
"""Steps that waiting for movers may add to a route, however large the budget."""
_ROUNDING = 1e-4


@dataclass(frozen=True)
class Margins:
    """Metres that a route keeps between the body and other things."""

    structure: float = 0.1
    movers: float = 0.15


FAIR, TIGHT = Margins(), Margins(structure=0.0, movers=0.04)
Route = tuple[Action, ...]
"""The last action is the closing stop."""


def solve(world: World, protocol: Protocol, start: Pose, goal: Point, seed: int = 0) -> Route | None:
    """The fewest steps to the goal within the budget and the margins, if there is such a route."""
    lattice = Lattice(world, protocol, start, FAIR.structure, protocol.max_steps)
    traffic = Traffic.for_episode(world, protocol.body, protocol.movers, start, seed)
    return finish(Search(lattice, traffic, protocol, FAIR.movers), protocol, goal)


def finish(search: Search, protocol: Protocol, goal: Point) -> Route | None:
    """Run a new search until it can stop at the goal."""
    arrived = search.lattice.within(goal, protocol.goal_radius - _ROUNDING)
    # An episode ends on arrival, so no route may cross the goal to come back at a safer time.
    ends = None if protocol.stop_is_final else search.lattice.within(goal, protocol.goal_radius + _ROUNDING)
    budget = min(protocol.max_steps, search.lattice.forward.size + MOST_DELAY) if arrived.any() else 0
    while search.steps < budget and search.reached.any():
        if (found := arrived & search.safe).any():
            return (*search.route_to(found), Action.STOP)
        search.advance(ends)
    return None


def shortest_length(world: World, protocol: Protocol, start: Pose, goal: Point) -> float | None:
    """The shortest path in metres that the actions allow through the structure alone."""
    lattice = Lattice(world, protocol, start, 0.0, max(protocol.max_steps, HORIZON))
    return lattice.length_to(lattice.within(goal, protocol.goal_radius))


def greedy_action(pose: Pose, goal: Point, protocol: Protocol) -> Action:
    """Walk at the goal: go on while a forward gets nearer to it, and otherwise turn to face it."""
    turn = bearing(pose, goal)
    if abs(turn) <= protocol.turn / 2 + 1e-9 or (
        abs(turn) < protocol.turn and pose.moved(protocol.stride).distance_to(goal) < pose.distance_to(goal)
    ):
        return Action.FORWARD
    return Action.TURN_LEFT if turn > 0 else Action.TURN_RIGHT


def solving_policy(world: World, protocol: Protocol, start: Pose, goal: Point) -> str | None:
    """The name of a simple policy that reaches the goal within the budget, if one does."""
    quarter = max(round(90 / protocol.turn_deg), 1)
    left, right = (Action.TURN_LEFT,) * quarter, (Action.TURN_RIGHT,) * quarter
    escapes = {
        "walking at the goal": (),
        "sidestepping to the left": (*left, Action.FORWARD, *right),
        "sidestepping to the right": (*right, Action.FORWARD, *left),
    }
    simulator = Simulator(world, protocol)
    return next((name for name, escape in escapes.items() if _arrives(simulator, start, goal, escape)), None)


def _arrives(simulator: Simulator, start: Pose, goal: Point, escape: tuple[Action, ...]) -> bool:
    """Walk at the goal, and after each bump take the actions of `escape`."""
    protocol, queued, bumps = simulator.protocol, list[Action](), set()
    simulator.reset(start)
    for _ in range(protocol.max_steps):
        escaping = bool(queued)
        outcome = simulator.move(queued.pop(0) if escaping else greedy_action(simulator.pose, goal, protocol))
        if simulator.pose.distance_to(goal) <= protocol.goal_radius:
            return True
        if outcome.result == Result.BLOCKED and not escaping:
            if simulator.pose in bumps and not simulator.world.movers:
                return False  # Nothing has changed since the last time, so it would go round for ever.
            bumps.add(simulator.pose)
            queued = list(escape)
    return False
