"""Continuous motion of the body among obstacles and movers, with its contacts and clearances."""

import cmath
import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from industrynav_ros.control.actions import Action
from industrynav_ros.control.intents import Intent
from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.pose import Pose
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.records import INTIMATE_SPACE, PERSONAL_SPACE, Truth
from industrynav_ros.navigation.sim.structure import Standing, Structure
from industrynav_ros.navigation.sim.trace import Trace
from industrynav_ros.world.contacts import Contact, contact_kind
from industrynav_ros.world.geometry import (
    Points,
    place,
    rows,
    travel_to_point,
)
from industrynav_ros.world.sweep import BROAD_PHASE_PERIOD, SKIN, Leg, Touch, first_touch, ticks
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
    def of(cls, action: Intent, protocol: Protocol) -> "Twist":
        """The command that carries out an action in one step's time."""
        assert isinstance(action, Action), "Only a controller drives to a point."
        forward = protocol.stride * (action == Action.FORWARD)
        left = protocol.turn * ((action == Action.TURN_LEFT) - (action == Action.TURN_RIGHT))
        return cls(forward / protocol.step_duration, left / protocol.step_duration)


class Dynamics:
    """The clock and the movers of one episode. `measurement` collects contacts and clearances."""

    def __init__(
        self, structure: Structure, traffic: Traffic, radius: float, trace: Trace | None = None
    ) -> None:
        self._structure, self.traffic, self._radius, self.trace = structure, traffic, radius, trace
        self.time = 0.0
        self._yaw_at: Callable[[Floats], Floats] = np.zeros_like
        self.begin_measuring()

    def begin_measuring(self) -> None:
        self.measurement = StepMeasurement(self.traffic, self._structure.standing, self._radius)

    def advance(self, body: Pose, command: Twist, dt: float) -> Pose:
        """The pose after `dt` seconds. A body that is blocked stands for the rest of them, but may turn."""
        curved = command.linear and command.angular
        longest = min(_SHARPEST_CHORD / abs(command.angular), _LONGEST_LEG) if curved else _LONGEST_LEG
        position, speed, began = place(body), command.linear, self.time
        self._yaw_at = lambda times: body.yaw + command.angular * (times - began)
        for begin, end in pairwise(ticks(began, began + dt, longest).tolist()):
            heading = body.yaw + command.angular * ((begin + end) / 2 - began)
            position, blocked = self._drive(Leg(position, cmath.rect(speed, heading), begin, end))
            speed *= not blocked
        self.time = began + dt
        return Pose(position.real, position.imag, body.yaw).turned(command.angular * dt)

    def _drive(self, leg: Leg) -> tuple[complex, bool]:
        """Where the leg ends, and whether it was cut short."""
        arrival, label = leg.end, ""  # When the structure stops the body, and the class of what does.
        if speed := abs(leg.velocity):
            distance = speed * (leg.end - leg.begin) + SKIN
            if hit := self._structure.first_hit(leg.start, leg.velocity / speed, distance, self._radius):
                arrival, label = min(leg.begin + max(hit[0] - SKIN, 0.0) / speed, leg.end), hit[1]
        position, time = self._run(replace(leg, end=arrival))
        if label and time == arrival:
            self._note(label, Contact(contact_kind(label), label, "agent"), position)
        if time < leg.end:
            self._run(Leg(position, 0j, time, leg.end))
        return position, time < leg.end

    def _run(self, leg: Leg) -> tuple[complex, float]:
        """Go from one touch to the next, until the leg is over or a mover blocks the body."""
        while leg.end > leg.begin and (touch := first_touch(self.traffic, leg, self._radius)):
            self._watch(replace(leg, end=touch.time))
            self._resolve(touch, complex(leg.at(touch.time)))
            leg = replace(leg, start=complex(leg.at(touch.time)), begin=touch.time)
            if touch.agent_closes:
                return leg.start, touch.time
        self._watch(leg)
        return complex(leg.at(leg.end)), leg.end

    def _watch(self, leg: Leg) -> None:
        self.measurement.watch(leg)
        if self.trace and len(times := self.trace.times_until(leg.end)):
            poses = np.column_stack([rows(leg.at(times)), np.angle(np.exp(1j * self._yaw_at(times)))])
            for time, pose, movers in zip(times.tolist(), poses, self.traffic.table(times), strict=True):
                self.trace.add(time, pose, movers)

    def _note(self, other: Hashable, contact: Contact, at: complex) -> None:
        if self.measurement.note(other, contact) and self.trace:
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


_INSTANT = 1e-3
_PLACES = 4


class StepMeasurement:
    """Accumulates one step's ground truth, leg by leg."""

    def __init__(self, traffic: Traffic, standing: Standing, radius: float) -> None:
        self._standing = standing
        self._traffic, self._fleet, self._radius = traffic, traffic.fleet, radius
        self._contacts: dict[Hashable, Contact] = {}
        self._duration = self._intimate = self._personal = 0.0
        self._clearance = self._time_to_collision = math.inf

    def note(self, other: Hashable, contact: Contact) -> bool:
        """Record a contact, and say whether it is new. Touching the same thing again is the same contact."""
        is_new, earlier = other not in self._contacts, self._contacts.get(other, contact)
        self._contacts[other] = contact if earlier == contact else replace(contact, moving="both")
        if contact.kind != "structure":
            self._time_to_collision = 0.0
        return is_new

    def watch(self, leg: Leg) -> None:
        """Measure clearances and the time to collision along one straight leg."""
        self._duration += leg.end - leg.begin
        if leg.end <= leg.begin:
            return
        times = ticks(leg.begin, leg.end, BROAD_PHASE_PERIOD)
        distances = self._standing.person_distances(leg.at(times))
        if speed := abs(leg.velocity):  # What stands ahead is nearest at the end of the leg.
            travel = self._standing.travel(complex(leg.at(leg.end)), leg.velocity / speed, self._radius)
            self._time_to_collision = min(self._time_to_collision, travel / speed)
        if len(self._fleet.solid):
            centres, headings = self._traffic.poses(self._fleet.solid[:, None], times)
            offsets = leg.at(times) - centres
            distances = np.minimum(distances, self._walker_distances(offsets, headings))
            self._watch_courses(leg, times, offsets, headings)
        gaps = distances - self._radius
        self._clearance = min(self._clearance, float(gaps.min()))
        self._intimate += _time_below(times, gaps, INTIMATE_SPACE)
        self._personal += _time_below(times, gaps, PERSONAL_SPACE)

    def truth(self) -> Truth:
        return Truth(
            duration=round(self._duration, _PLACES),
            contacts=tuple(self._contacts.values()),
            person_clearance=measured(self._clearance),
            intimate_time=round(self._intimate, _PLACES),
            personal_time=round(self._personal, _PLACES),
            time_to_collision=measured(self._time_to_collision),
            counts_standing=True,
        )

    def _walker_distances(self, offsets: Points, headings: Floats) -> Floats | float:
        """At each time, from the body's centre to the nearest person on a route."""
        movers = self._fleet.solid
        is_person, reach = self._fleet.is_person[movers], self._fleet.reach[movers]
        if not is_person.any():
            return math.inf
        ranges = np.abs(offsets).min(axis=1)
        horizon = max((ranges + reach)[is_person].min(), PERSONAL_SPACE + self._radius)
        near = is_person & (ranges - reach <= horizon)
        distances = self._fleet.distance(movers[near, None], np.array(0j), headings[near], offsets[near])
        return np.asarray(distances.min(axis=0))

    def _watch_courses(self, leg: Leg, times: Floats, offsets: Points, headings: Floats) -> None:
        movers = self._fleet.solid[:, None]
        later = times + _INSTANT
        velocities = (leg.at(later) - self._traffic.poses(movers, later)[0] - offsets) / _INSTANT
        speeds = np.abs(velocities)
        directions = velocities / (speeds + 1e-30)
        bound = self._fleet.reach[movers] + self._radius
        aimed = np.isfinite(travel_to_point(-offsets * directions.conj(), bound)) | (np.abs(offsets) < bound)
        at = np.nonzero(aimed & (speeds > 1e-6))
        if len(at[0]):
            travels = self._fleet.travel(
                movers[at[0], 0], headings[at], offsets[at], directions[at], self._radius
            )
            self._time_to_collision = min(self._time_to_collision, float((travels / speeds[at]).min()))


def _time_below(times: Floats, gaps: Floats, limit: float) -> float:
    """With the gap taken as linear between ticks."""
    if gaps.min() >= limit:
        return 0.0
    low, high = np.minimum(gaps[:-1], gaps[1:]), np.maximum(gaps[:-1], gaps[1:])
    return float(np.clip((limit - low) / (high - low + 1e-12), 0, 1) @ np.diff(times))


def measured(value: float) -> float | None:
    return round(max(value, 0.0), _PLACES) if math.isfinite(value) else None
