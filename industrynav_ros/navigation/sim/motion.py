"""Continuous motion: the body follows a velocity command until something stops it, and the world moves on."""

import cmath
from dataclasses import dataclass, replace
from itertools import pairwise

from industrynav_ros.control.actions import Action
from industrynav_ros.core.pose import Pose
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.sim.measurement import StepMeasurement
from industrynav_ros.navigation.sim.structure import Standing, Structure
from industrynav_ros.world.contacts import Contact, contact_kind
from industrynav_ros.world.geometry import place
from industrynav_ros.world.sweep import SKIN, Leg, Touch, first_touch, ticks
from industrynav_ros.world.traffic import Traffic

_LONGEST_LEG = 4.0
_SHARPEST_CHORD = 0.02
"""An arc is driven as chords that turn by at most this many radians."""


@dataclass(frozen=True)
class Twist:
    """Forward speed in m/s and rate of turn in rad/s, as in a Twist."""

    linear: float = 0.0
    angular: float = 0.0

    @classmethod
    def of(cls, action: Action, protocol: Protocol) -> "Twist":
        """The command that carries out an action in one step's time."""
        forward = protocol.stride * (action == Action.FORWARD)
        left = protocol.turn * ((action == Action.TURN_LEFT) - (action == Action.TURN_RIGHT))
        return cls(forward / protocol.step_duration, left / protocol.step_duration)


class Dynamics:
    """The clock and the movers of one episode. `measurement` collects contacts and clearances."""

    def __init__(self, structure: Structure, standing: Standing, traffic: Traffic, radius: float) -> None:
        self._structure, self.traffic, self._radius = structure, traffic, radius
        self._standing = standing
        self.time = 0.0
        self.begin_measuring()

    def begin_measuring(self) -> None:
        self.measurement = StepMeasurement(self.traffic, self._standing, self._radius)

    def advance(self, body: Pose, command: Twist, dt: float) -> Pose:
        """The pose after `dt` seconds. A body that is blocked stands for the rest of them, but may turn."""
        curved = command.linear and command.angular
        longest = min(_SHARPEST_CHORD / abs(command.angular), _LONGEST_LEG) if curved else _LONGEST_LEG
        position, speed, began = place(body), command.linear, self.time
        for begin, end in pairwise(ticks(began, began + dt, longest).tolist()):
            heading = body.yaw + command.angular * ((begin + end) / 2 - began)
            position, blocked = self._drive(Leg(position, cmath.rect(speed, heading), begin, end))
            speed *= not blocked
        self.time = began + dt
        return Pose(position.real, position.imag, body.yaw).turned(command.angular * dt)

    def _drive(self, leg: Leg) -> tuple[complex, bool]:
        """Where the leg ends, and whether it was cut short."""
        arrival, label = self._structure_ahead(leg)
        position, time = self._run(replace(leg, end=arrival))
        if label and time == arrival:
            self.measurement.note(label, Contact(contact_kind(label), label, "agent"))
        if time < leg.end:
            self._run(Leg(position, 0j, time, leg.end))
        return position, time < leg.end

    def _structure_ahead(self, leg: Leg) -> tuple[float, str | None]:
        """When the structure stops the body, and the class of what does."""
        if speed := abs(leg.velocity):
            distance = speed * (leg.end - leg.begin) + SKIN
            if hit := self._structure.first_hit(leg.start, leg.velocity / speed, distance, self._radius):
                return min(leg.begin + max(hit[0] - SKIN, 0.0) / speed, leg.end), hit[1]
        return leg.end, None

    def _run(self, leg: Leg) -> tuple[complex, float]:
        """Go from one touch to the next, until the leg is over or a mover blocks the body."""
        while leg.end > leg.begin and (touch := first_touch(self.traffic, leg, self._radius)):
            self.measurement.watch(replace(leg, end=touch.time))
            self._resolve(touch)
            leg = replace(leg, start=complex(leg.at(touch.time)), begin=touch.time)
            if touch.agent_closes:
                return leg.start, touch.time
        self.measurement.watch(leg)
        return complex(leg.at(leg.end)), leg.end

    def _resolve(self, touch: Touch) -> None:
        fleet = self.traffic.fleet
        contact = Contact(
            "person" if fleet.is_person[touch.mover] else "vehicle",
            fleet.labels[touch.mover],
            ("both" if touch.mover_closes else "agent") if touch.agent_closes else "mover",
        )
        self.measurement.note(touch.mover, contact)
        if touch.mover_closes:
            # A halt shorter than a tick could be found again at the same instant, for ever.
            self.traffic.halt(touch.mover, touch.time, at_least=2 * touch.tick)
