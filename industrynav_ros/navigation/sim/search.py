"""Breadth-first search over pose and time, among movers that nothing disturbs."""

import numpy as np
from numpy.typing import NDArray

from industrynav_ros.control.actions import Action
from industrynav_ros.core.arrays import Flags, Floats, Indices
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.sim.lattice import NONE, Lattice
from industrynav_ros.world.geometry import Points, offset_from
from industrynav_ros.world.sweep import ticks
from industrynav_ros.world.traffic import Traffic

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
        self._behind = np.full(lattice.forward.shape, NONE)
        sources, headings = np.nonzero(lattice.forward != NONE)
        self._behind[lattice.forward[sources, headings], headings] = sources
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
                at = self._behind[at, heading]
            elif action != Action.STOP:
                heading = (self.lattice.right if action == Action.TURN_LEFT else self.lattice.left)[heading]
        return tuple(reversed(actions))

    def _look_ahead(self) -> None:
        """Sweep standing at each reached place, and each forward from one, against the movers."""
        lattice, stands = self.lattice, np.flatnonzero(self.reached)
        sources, headings = np.nonzero(np.isfinite(self._effort) & (lattice.forward != NONE))
        starts = lattice.places[np.r_[stands, sources]]
        moves = np.r_[np.zeros(len(stands)), lattice.directions[headings] * self._protocol.stride]
        clear = ~self._too_close(starts, moves)
        self.safe: Flags = np.zeros(len(lattice.places), dtype=bool)
        self.safe[stands] = clear[: len(stands)]
        self._clear_forwards = sources[clear[len(stands) :]], headings[clear[len(stands) :]]

    def _too_close(self, starts: Points, moves: Points) -> Flags:
        traffic, duration = self._traffic, self._protocol.step_duration
        movers, begin = traffic.fleet.solid, self._time + self.steps * duration
        bounds = traffic.fleet.reach[movers] + self._protocol.body.radius + self._margin
        middles = traffic.poses(movers, begin + duration / 2)[0]
        around = bounds + traffic.speeds[movers] * duration / 2
        which, legs = np.nonzero(np.abs(offset_from(middles[:, None], starts, moves)) < around[:, None])
        close = np.zeros(len(starts), dtype=bool)
        if len(legs):
            speed = self._protocol.stride / duration + traffic.fastest(movers[which])
            # No gap changes by more than the margin in a tick, so no contact can hide between two.
            shares = ticks(0.0, 1.0, self._margin / (speed * duration))
            paths = starts[legs, None] + moves[legs, None] * shares
            close[legs[self._breaches(which, begin + shares * duration, paths, bounds)]] = True
        return close

    def _breaches(self, which: Indices, times: Floats, paths: Points, bounds: Floats) -> Indices:
        """The rows of `paths` that come within the margin of their mover, `which` of the solid ones."""
        fleet = self._traffic.fleet
        centres, headings = self._traffic.poses(fleet.solid[:, None], times)
        rows, tick = np.nonzero(np.abs(paths - centres[which]) < bounds[which, None])
        at = which[rows], tick
        distances = fleet.distance(fleet.solid[which[rows]], centres[at], headings[at], paths[rows, tick])
        return np.asarray(rows[distances < self._protocol.body.radius + self._margin])
