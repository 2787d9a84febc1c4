"""Continuous motion of the body among obstacles and movers, with its contacts."""

import cmath
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from industrynav_ros.control.actions import Action
from industrynav_ros.control.intents import Intent
from industrynav_ros.core.pose import Pose, wrap
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.records import Truth
from industrynav_ros.navigation.sim.nearness import PLACES, Nearness
from industrynav_ros.navigation.sim.structure import Structure
from industrynav_ros.navigation.sim.trace import Trace
from industrynav_ros.world.contacts import Contact, contact_kind
from industrynav_ros.world.geometry import place, rows
from industrynav_ros.world.sweep import SKIN, BroadPhase, Leg, Touch, first_touch, tick_count
from industrynav_ros.world.traffic import Traffic

_LONGEST_LEG = 4.0
_KEPT_SWEEPS = 64
_SHARPEST_CHORD = 0.02
"""An arc is driven as chords that turn by at most this many radians."""


@dataclass(frozen=True)
class Twist:
    """Forward speed in m/s and rate of turn in rad/s, as in a Twist."""

    linear: float = 0.0
    angular: float = 0.0

    @classmethod
    def of(cls, action: Intent, protocol: Protocol) -> "Twist":
        """The command that carries out an action in one step's time."""
        assert isinstance(action, Action), "Only a controller drives to a point."
        forward = protocol.stride * (action == Action.FORWARD)
        left = protocol.turn * ((action == Action.TURN_LEFT) - (action == Action.TURN_RIGHT))
        return cls(forward / protocol.step_duration, left / protocol.step_duration)


@lru_cache(maxsize=64)
def _unmeasured(duration: float, contacts: tuple[Contact, ...]) -> Truth:
    """Most steps are alike in these, and share one record."""
    return Truth(round(duration, PLACES), contacts, counts_standing=True)


class Dynamics:
    """The clock and the movers of one episode. It notes each step's contacts, and the legs for `nearness`."""

    def __init__(
        self, structure: Structure, traffic: Traffic, radius: float, trace: Trace | None = None
    ) -> None:
        self._structure, self.traffic, self._radius, self.trace = structure, traffic, radius, trace
        self._first_hit = lru_cache(_KEPT_SWEEPS)(structure.first_hit)
        """A body that is blocked often tries the same move again."""
        self._broad_phase = BroadPhase(traffic, radius)
        self.nearness = Nearness(traffic, structure.standing, radius)
        self.time = 0.0
        self._turning = (0.0, 0.0, 0.0)
        """The body's yaw at some time, that time, and its rate of turn."""
        self._contacts: dict[Hashable, Contact] = {}
        self._duration = 0.0

    def fork(self, traffic: Traffic) -> "Dynamics":
        """One that runs on from now among `traffic`, and leaves no trace."""
        twin = Dynamics(self._structure, traffic, self._radius)
        twin.time = self.time
        return twin

    def end_step(self) -> Truth:
        """The duration and the contacts since the last call. `nearness` adds the other measures."""
        truth = _unmeasured(self._duration, tuple(self._contacts.values()))
        self.nearness.end_step(truth.contacts)
        self._contacts, self._duration = {}, 0.0
        return truth

    def advance(self, body: Pose, command: Twist, dt: float) -> Pose:
        """The pose after `dt` seconds. A body that is blocked stands for the rest of them, but may turn."""
        curved = command.linear and command.angular
        longest = min(_SHARPEST_CHORD / abs(command.angular), _LONGEST_LEG) if curved else _LONGEST_LEG
        position, speed, began = place(body), command.linear, self.time
        self._turning = body.yaw, began, command.angular
        count, tick = tick_count(began, began + dt, longest)
        for index in range(count):
            begin, end = began + index * tick, began + (index + 1) * tick
            heading = body.yaw + command.angular * ((begin + end) / 2 - began)
            position, blocked = self._drive(Leg(position, cmath.rect(speed, heading), begin, end))
            speed *= not blocked
        self.time = began + dt
        return Pose(position.real, position.imag, wrap(body.yaw + command.angular * dt))

    def _drive(self, leg: Leg) -> tuple[complex, bool]:
        """Where the leg ends, and whether it was cut short."""
        arrival, label = leg.end, ""  # When the structure stops the body, and the class of what does.
        if speed := abs(leg.velocity):
            distance = speed * (leg.end - leg.begin) + SKIN
            if hit := self._first_hit(leg.start, leg.velocity / speed, distance, self._radius):
                arrival, label = min(leg.begin + max(hit[0] - SKIN, 0.0) / speed, leg.end), hit[1]
        position, time = self._run(Leg(leg.start, leg.velocity, leg.begin, arrival) if label else leg)
        if label and time == arrival:
            self._note(label, Contact(contact_kind(label), label, "agent"), position)
        if time < leg.end:
            self._run(Leg(position, 0j, time, leg.end))
        return position, time < leg.end

    def _run(self, leg: Leg) -> tuple[complex, float]:
        """Go from one touch to the next, until the leg is over or a mover blocks the body."""
        while leg.end > leg.begin and (touch := self._first_touch(leg)):
            self._watch(leg._replace(end=touch.time))
            self._resolve(touch, leg.place(touch.time))
            leg = leg._replace(start=leg.place(touch.time), begin=touch.time)
            if touch.agent_closes:
                return leg.start, touch.time
        self._watch(leg)
        return leg.place(leg.end), leg.end

    def _first_touch(self, leg: Leg) -> Touch | None:
        return first_touch(self.traffic, leg, self._radius) if self._broad_phase.may_touch(leg) else None

    def _watch(self, leg: Leg) -> None:
        self._duration += leg.end - leg.begin
        self.nearness.watch(leg)
        if self.trace and len(times := self.trace.times_until(leg.end)):
            yaw, since, rate = self._turning
            yaws = np.angle(np.exp(1j * (yaw + rate * (times - since))))
            poses = np.column_stack([rows(leg.at(times)), yaws])
            for time, pose, movers in zip(times.tolist(), poses, self.traffic.table(times), strict=True):
                self.trace.add(time, pose, movers)

    def _note(self, other: Hashable, contact: Contact, at: complex) -> None:
        """Touching the same thing again within a step is the same contact."""
        is_new, earlier = other not in self._contacts, self._contacts.get(other, contact)
        self._contacts[other] = contact if earlier == contact else replace(contact, moving="both")
        if is_new and self.trace:
            self.trace.add_contact(contact, at)

    def _resolve(self, touch: Touch, at: complex) -> None:
        fleet = self.traffic.fleet
        contact = Contact(
            "person" if fleet.is_person[touch.mover] else "vehicle",
            fleet.labels[touch.mover],
            ("both" if touch.mover_closes else "agent") if touch.agent_closes else "mover",
        )
        self._note(touch.mover, contact, at)
        if touch.mover_closes:
            # A halt shorter than a tick could be found again at the same instant, for ever.
            self.traffic.halt(touch.mover, touch.time, at_least=2 * touch.tick)
