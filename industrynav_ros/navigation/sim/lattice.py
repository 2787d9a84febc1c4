"""The state lattice: every pose that the four actions reach from one start, ignoring movers."""

import math

import numpy as np

from industrynav_ros.core.arrays import Flags, Floats, Indices
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.sim.structure import structure
from industrynav_ros.world.geometry import Points, place
from industrynav_ros.world.model import World
from industrynav_ros.world.sweep import SKIN

NONE = -1
_MOST_HEADINGS = 72
_CELLS_PER_STRIDE = 3


class Lattice:
    """A state is a place and a heading, both by index; (0, 0) is the start.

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

    def within(self, goal: Point, radius: float) -> Flags:
        return np.asarray(np.abs(self.places - place(goal)) <= radius)

    def lengths(self) -> Floats:
        """The shortest path in metres to each place."""
        from scipy.sparse import coo_matrix  # SciPy is slow to load, and an episode has no need of it.
        from scipy.sparse.csgraph import shortest_path

        sources, headings = np.nonzero(self.forward != NONE)
        size = (len(self.places), len(self.places))
        graph = coo_matrix((np.ones(len(sources)), (sources, self.forward[sources, headings])), size)
        return np.asarray(shortest_path(graph.tocsr(), unweighted=True, indices=0) * self._stride)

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
