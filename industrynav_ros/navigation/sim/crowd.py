"""A warehouse's people and vehicles, moved on tick by tick. Undisturbed, they move as in `Traffic`."""

import math
from typing import NamedTuple

import numpy as np

from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.pose import Pose
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.sim import lanes, reactions, walking
from industrynav_ros.navigation.sim.structure import structure
from industrynav_ros.world.geometry import Points
from industrynav_ros.world.model import World
from industrynav_ros.world.states import MoverStates
from industrynav_ros.world.sweep import SKIN
from industrynav_ros.world.traffic import Traffic

PATIENCE = 5.0
"""Seconds after which movers that block each other turn back. They wait for the robot for ever."""
_WALKING_ACCELERATION = 2.0
_REJOINING_SPEED = 0.3
_STANDING = 0.1
_NOISE = 1e-9


class Places(NamedTuple):
    """Where the movers are at one instant."""

    along: Floats
    centres: Points
    headings: Floats


class Crowd:
    """A tick is `propose`, then `halt` for each mover that walks into the robot, then `commit`."""

    def __init__(self, world: World, protocol: Protocol, start: Pose, seed: int) -> None:
        rules, body = protocol.movers, protocol.body
        traffic = Traffic.for_episode(world, body, rules, start, seed)
        self.fleet, self._cruise, self._halt_time = traffic.fleet, traffic.speeds, rules.halt_time
        self._structure, count = structure(world, body.height), len(world.movers)
        self._radius = body.radius
        self._all, self._time = np.arange(count), 0.0
        self._directions, self._departures = np.ones(count), np.zeros(count)
        self._speeds, self._wanted, self._detours = self._cruise.copy(), self._cruise, dict[int, complex]()
        self._offsets = np.zeros(count, dtype=complex)
        self._walked = along = traffic.distances(self._all, 0.0)
        self.places = self._on_routes(along)
        self.velocities: Points = self._cruise * self._tangents(along)
        self._reactions, self._looked_at = None, -reactions.PERIOD
        if rules.reactive and not rules.frozen:
            attentive = reactions.attentive_people(self.fleet.is_person, rules.distracted, seed)
            self._reactions = reactions.Reactions(world, self.fleet, body, self._cruise, attentive)
        self._gains = np.where(self.fleet.is_person, _WALKING_ACCELERATION, lanes.ACCELERATION)
        self._yields, self._stuck_for = np.zeros(count, dtype=bool), np.zeros(count)
        """Whether the robot is why a mover is off its route or below its speed."""
        self._lost, self._most_lost = np.zeros(count), np.zeros(count)

    @property
    def delay(self) -> float:
        """Seconds that all movers together have lost to the robot so far."""
        return float(self._most_lost.sum())

    def states(self) -> MoverStates:
        _, centres, headings = self.places
        yaws, heights = np.angle(np.exp(1j * headings)), np.zeros(len(centres))
        return MoverStates(np.column_stack([centres.real, centres.imag, yaws, self._walked, heights]))

    def propose(self, robot: complex, robot_velocity: complex, dt: float) -> Places:
        """Where the movers will be after `dt` seconds, unless one touches the robot."""
        is_free = self._time >= self._departures - _NOISE
        if self._reactions is None:
            self._speeds = self._cruise * is_free
        else:
            if self._time - self._looked_at >= reactions.PERIOD - _NOISE:
                self._look(self._reactions, robot, robot_velocity)
            change = np.clip(self._wanted - self._speeds, -lanes.BRAKING * dt, self._gains * dt)
            self._speeds = (self._speeds + change) * is_free
        after = self._on_routes(self.places.along + self._directions * self._speeds * dt)
        if self._offsets.any():
            kept = 1 - _REJOINING_SPEED * dt * is_free / np.maximum(np.abs(self._offsets), _NOISE)
            after.centres[:] += self._offsets * np.maximum(kept, 0.0)
        for person, wish in self._detours.items():
            if is_free[person]:
                self._step_aside(person, wish, dt, after)
            # With no room to turn round in, they go backwards or sideways.
            if abs(after.centres[person] - robot) < self.fleet.reach[person] + self._radius + SKIN:
                after.headings[person] = self.places.headings[person]
        after.headings[~is_free] = self.places.headings[~is_free]
        return after

    def between(self, after: Places, mover: int, shares: Floats) -> tuple[Points, Floats]:
        """A mover's centre and heading at these shares of the tick. Turning round does not sweep anything."""
        _, centres, headings = self.places
        turn = math.remainder(after.headings[mover] - headings[mover], math.pi)
        return centres[mover] + shares * (after.centres[mover] - centres[mover]), headings[
            mover
        ] + shares * turn

    def halt(self, after: Places, mover: int, share: float) -> None:
        """Stop a mover at this share of the tick. After the halt time it goes back the way it came."""
        centres, headings = self.between(after, mover, np.array([share]))
        after.centres[mover], after.headings[mover] = centres[0], headings[0]
        after.along[mover] += (1 - share) * (self.places.along[mover] - after.along[mover])
        self._directions[mover] *= -1
        self._departures[mover] = self._time + self._halt_time
        self._speeds[mover], self._yields[mover] = 0.0, True

    def commit(self, after: Places, dt: float) -> None:
        moves, progress = after.centres - self.places.centres, np.abs(after.along - self.places.along)
        self.places, self.velocities = after, moves / dt
        self._walked = self._walked + np.abs(moves) * self._directions
        self._time += dt
        if self._detours or self._offsets.any():
            self._offsets = after.centres - self.fleet.poses(self._all, after.along)[0]
            self._offsets[np.abs(self._offsets) < _NOISE] = 0
        if self._yields.any():
            # Someone who cuts a corner wins time back, but a delay that has been counted stays.
            self._lost += self._yields * (dt - progress / np.maximum(self._cruise, _NOISE))
            self._most_lost = np.maximum(self._most_lost, self._lost)
            is_hindered = (self._speeds < self._cruise - _NOISE) | (self._wanted < self._cruise)
            is_hindered[[*self._detours]] = True
            self._yields &= is_hindered

    def _look(self, eyes: reactions.Reactions, robot: complex, robot_velocity: complex) -> None:
        along, centres, headings = self.places
        scene = reactions.Scene(
            centres=np.append(centres, robot),
            headings=np.append(headings, 0.0),
            velocities=np.append(self.velocities, robot_velocity),
            along=along,
            directions=self._directions,
            offsets=self._offsets,
            tangents=self._tangents(along),
            yields=self._yields,
        )
        elapsed, self._looked_at = self._time - self._looked_at, self._time
        wishes = eyes.look(scene, elapsed)
        self._wanted, self._detours = wishes.speeds, wishes.detours
        # Whoever gives way to someone who gives way to the robot loses time to the robot too.
        self._yields[wishes.watchers[np.append(self._yields, True)[wishes.blockers]]] = True
        is_stuck = np.zeros(len(along), dtype=bool)
        is_stuck[wishes.watchers] = True
        is_stuck &= ~self._yields & (self._speeds < _STANDING)
        self._stuck_for = (self._stuck_for + elapsed) * is_stuck
        gives_up = self._stuck_for > PATIENCE
        self._directions[gives_up] *= -1
        self._stuck_for[gives_up] = 0.0

    def _step_aside(self, person: int, wish: complex, dt: float, after: Places) -> None:
        """Move a person freely, and their place on the route abreast of them."""
        along, centres, headings = self.places
        move = walking.next_velocity(self.velocities[person], wish, dt) * dt
        if length := abs(move):
            reach = self.fleet.reach[person]
            if hit := self._structure.first_hit(centres[person], move / length, length + SKIN, reach):
                move *= max(hit[0] - SKIN, 0.0) / length
        tangent = self._tangents(along[person : person + 1], person)[0]
        ahead = ((self._offsets[person] + move) * tangent.conjugate()).real
        progress = min(max(ahead, 0.0), 2 * self._cruise[person] * dt)
        self._speeds[person] = min(progress / dt, self._cruise[person])
        after.along[person] = along[person] + self._directions[person] * progress
        after.centres[person] = centres[person] + move
        after.headings[person] = np.angle(move) if abs(move) > _STANDING * dt else headings[person]

    def _on_routes(self, along: Floats) -> Places:
        """People face the way they walk. Vehicles back up."""
        centres, headings = self.fleet.poses(self._all, along)
        is_turned = self.fleet.is_person & (
            self.fleet.is_returning(self._all, along) != (self._directions < 0)
        )
        return Places(along, centres, headings + math.pi * is_turned)

    def _tangents(self, along: Floats, only: int | None = None) -> Points:
        movers = self._all if only is None else np.array([only])
        signs = np.where(self.fleet.is_returning(movers, along), -1, 1) * self._directions[movers]
        return np.asarray(signs * np.exp(1j * self.fleet.poses(movers, along)[1]))
