"""One episode's world, stepped by the four actions. It draws nothing, and many can share one world."""

import math
from copy import copy, deepcopy
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np
import shapely

from industrynav_ros.control.actions import Action, Result
from industrynav_ros.control.intents import Intent
from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.core.pose import Pose
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.records import Truth
from industrynav_ros.navigation.sim.motion import Dynamics, Twist
from industrynav_ros.navigation.sim.structure import structure
from industrynav_ros.navigation.sim.trace import Trace
from industrynav_ros.world.geometry import place
from industrynav_ros.world.model import World
from industrynav_ros.world.obstacles import obstacles
from industrynav_ros.world.rules import RuleCounter
from industrynav_ros.world.states import MoverStates
from industrynav_ros.world.traffic import Timetable, Traffic

_ROUNDING = 1e-5
_FORECAST_STEPS = 36


class Outcome(NamedTuple):
    result: Result
    truth: Truth


class Simulator:
    def __init__(self, world: World, protocol: Protocol) -> None:
        self.world, self.protocol = world, protocol
        self._structure = structure(world, protocol.body.height)
        self._twist = lru_cache(partial(Twist.of, protocol=protocol))
        self._pose: Pose | None = None
        self._breaches = RuleCounter(world)
        self._forecast: dict[float, Floats] = {}
        self._forecast_by: Timetable | None = None

    @cached_property
    def _dynamics(self) -> Dynamics:
        """Until the first reset."""
        traffic = Traffic(self.world, self.protocol.body, self.protocol.movers)
        return Dynamics(self._structure, traffic, self.protocol.body.radius)

    @property
    def pose(self) -> Pose:
        if self._pose is None:
            raise IndustryNavError("The simulator has no episode yet. Call reset first.")
        return self._pose

    @property
    def time(self) -> float:
        """Seconds of world time since the reset."""
        return self._dynamics.time

    @property
    def movers(self) -> MoverStates:
        """Whole steps lead to known times, so the states of the next few are worked out together."""
        traffic, time = self._dynamics.traffic, self._dynamics.time
        if self._forecast_by is not traffic.timetable or time not in self._forecast:
            duration = self.protocol.step_duration
            times = time + duration * np.arange(1 if time % duration else _FORECAST_STEPS)
            self._forecast = dict(zip(times.tolist(), traffic.states_at_each(times[:, None]), strict=True))
            self._forecast_by = traffic.timetable
        return MoverStates(self._forecast[time])

    def reset(self, start: Pose, seed: int = 0, trace: Trace | None = None) -> None:
        """Begin an episode. The seed matters only when the protocol shuffles the movers."""
        self._require_floor(start)
        traffic = Traffic.for_episode(self.world, self.protocol.body, self.protocol.movers, start, seed)
        self._require_no_mover(start, traffic)
        self._dynamics = Dynamics(self._structure, traffic, self.protocol.body.radius, trace)
        self._pose, self._breaches = start.rounded(), RuleCounter(self.world)
        self._add_to_trace()

    def step(self, action: Intent, wait: float = 0.0) -> Outcome:
        """Stand for `wait` seconds while the world moves, then carry out the action."""
        outcome = self.move(action, wait)
        return Outcome(outcome.result, self.with_nearness(outcome.truth))

    def move(self, action: Intent, wait: float = 0.0) -> Outcome:
        """A `step` whose truth has only the duration, contacts and breaches. It is much quicker."""
        before, dynamics = self.pose, self._dynamics
        if wait > 0:
            dynamics.advance(before, Twist(), wait)
        self._pose = dynamics.advance(before, self._twist(action), self.protocol.step_duration).rounded()
        self._add_to_trace()
        blocked = action == Action.FORWARD and self.protocol.falls_short(before.distance_to(self._pose))
        return Outcome(Result.BLOCKED if blocked else Result.DONE, self._end_step(before))

    def with_nearness(self, truth: Truth) -> Truth:
        """`truth` with the clearances and times of all the moves that have not been measured yet."""
        return self._dynamics.nearness.added_to(truth)

    def drive(self, command: Twist, dt: float) -> Truth:
        """Follow a velocity for `dt` seconds."""
        before = self.pose
        self._pose = self._dynamics.advance(before, command, dt)
        return self.with_nearness(self._end_step(before))

    def fork(self) -> "Simulator":
        """A copy in the same state, which can run on without changing this one."""
        twin, traffic = copy(self), self._dynamics.traffic
        twin._dynamics = self._dynamics.fork(deepcopy(traffic, {id(traffic.fleet): traffic.fleet}))
        twin._breaches = deepcopy(self._breaches)
        return twin

    def _end_step(self, before: Pose) -> Truth:
        truth = self._dynamics.end_step()
        if not self._breaches.rules:
            return truth
        self._breaches.follow(place(before), place(self.pose))
        return replace(truth, rule_violations=self._breaches.take())

    def _add_to_trace(self) -> None:
        if trace := self._dynamics.trace:
            trace.add(self.time, self.pose, self._dynamics.traffic.table(np.array([self.time]))[0])

    def _require_floor(self, pose: Pose) -> None:
        west, south, east, north = self.world.bounds
        radius = self.protocol.body.radius - _ROUNDING
        inside = west + radius <= pose.x <= east - radius and south + radius <= pose.y <= north - radius
        if not (inside and math.isfinite(pose.yaw)):
            raise self._no_room(pose, f"leaves the floor, ({west:g}, {south:g}) to ({east:g}, {north:g})")
        found = obstacles(self.world, self.protocol.body.height)
        if len(hits := found.tree.query(shapely.Point(pose.point), "dwithin", radius)):
            raise self._no_room(pose, f"overlaps a {self.world.things[found.things[hits.min()]].asset.label}")

    def _require_no_mover(self, pose: Pose, traffic: Traffic) -> None:
        fleet, body = traffic.fleet, place(pose)
        for mover in fleet.solid.tolist():
            is_near = abs(traffic.centre(mover, 0.0) - body) < fleet.reach[mover] + self.protocol.body.radius
            if is_near and traffic.gaps(np.array([mover]), 0.0, np.array(body)) < 0:
                raise self._no_room(pose, f"overlaps a {fleet.labels[mover]} on its route")

    def _no_room(self, pose: Pose, reason: str) -> InputError:
        return InputError(
            f"In {self.world.name}, a body of radius {self.protocol.body.radius:g} m at "
            f"({pose.x:g}, {pose.y:g}) {reason}. "
            "Choose a place on open floor; `industrynav world show` draws the plan."
        )
