"""Proving that a task can be solved without any contact."""

from dataclasses import dataclass

import numpy as np

from industrynav_ros.control.actions import Action
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.sim.lattice import Lattice
from industrynav_ros.navigation.sim.search import Search
from industrynav_ros.world.model import World
from industrynav_ros.world.traffic import Traffic

HORIZON = 400
"""Steps to look ahead where the episode's own budget is not the question."""
_MOST_DELAY = 200
"""Steps that waiting for movers may add to a route, however large the budget."""
_ROUNDING = 1e-4


@dataclass(frozen=True)
class Margins:
    """Metres that a route keeps between the body and other things."""

    structure: float = 0.1
    movers: float = 0.15


FAIR = Margins()


@dataclass(frozen=True)
class Solution:
    actions: tuple[Action, ...]
    """The last one is the closing stop."""

    @property
    def steps(self) -> int:
        return len(self.actions)


def solve(world: World, protocol: Protocol, start: Pose, goal: Point, seed: int = 0) -> Solution | None:
    """The fewest steps to the goal within the budget and the margins, if there is such a route."""
    lattice = Lattice(world, protocol, start, FAIR.structure, protocol.max_steps)
    traffic = Traffic.for_episode(world, protocol.body, protocol.movers, start, seed)
    return finish(Search(lattice, traffic, protocol, FAIR.movers), protocol, goal)


def finish(search: Search, protocol: Protocol, goal: Point) -> Solution | None:
    """Run a new search until it can stop at the goal."""
    arrived = search.lattice.within(goal, protocol.goal_radius - _ROUNDING)
    # An episode ends on arrival, so no route may cross the goal to come back at a safer time.
    ends = None if protocol.stop_is_final else search.lattice.within(goal, protocol.goal_radius + _ROUNDING)
    budget = min(protocol.max_steps, search.lattice.forward.size + _MOST_DELAY) if arrived.any() else 0
    while search.steps < budget and search.reached.any():
        if (found := arrived & search.safe).any():
            return Solution((*search.route_to(found), Action.STOP))
        search.advance(ends)
    return None


def shortest_length(world: World, protocol: Protocol, start: Pose, goal: Point) -> float | None:
    """The shortest path in metres that the actions allow through the structure alone."""
    lattice = Lattice(world, protocol, start, 0.0, max(protocol.max_steps, HORIZON))
    length = lattice.lengths()[lattice.within(goal, protocol.goal_radius)].min(initial=np.inf)
    return round(float(length), 4) if np.isfinite(length) else None
