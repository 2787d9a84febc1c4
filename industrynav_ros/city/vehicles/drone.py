"""The multirotor. It accelerates by tilting, against drag, and slides along what it touches.

Each tick, its controller for position, velocity or attitude demands a thrust. Its commands are defined in
`commands`, which says how to add one.
"""

import cmath
import math
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from industrynav_ros.city.vehicles.commands import (
    STEEPEST,
    TOP_CLIMB,
    TOP_SPEED,
    TOP_TURN,
    DroneCommand,
    DroneControls,
    SetAttitude,
    SetVelocity,
    Stop,
    VehicleCommand,
)
from industrynav_ros.city.vehicles.environment import SweepHit
from industrynav_ros.city.vehicles.motion import GRAVITY, TICK, Spot, VehicleMotion, clamp, shorten
from industrynav_ros.city.vehicles.readings import State
from industrynav_ros.city.vehicles.solids import Hull
from industrynav_ros.city.vehicles.vehicle import Vehicle
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import wrap
from industrynav_ros.world.asset import Asset
from industrynav_ros.world.kit.mesh import Look, join
from industrynav_ros.world.kit.palette import BLACK, IRON
from industrynav_ros.world.kit.shapes import ALL, box, cylinder, disc
from industrynav_ros.world.sweep import SKIN

DRAG = 0.3
"""Deceleration for each m/s of speed."""
_ACCELERATION = 2.5
"""Along a planned move. The airframe can do more, which leaves the controller something in hand."""
_VELOCITY_GAIN, _POSITION_GAIN, _YAW_GAIN = 6.0, 2.5, 8.0
_ARRIVED = 0.002
"""In metres, radians and their rates."""

_RESPONSE = 1 - math.exp(-TICK / 0.06)
"""The share of a change in lean that the airframe makes in one tick."""
_STEEPEST_LEAN = math.hypot(math.tan(STEEPEST), math.tan(STEEPEST) / math.cos(STEEPEST))
_LIFT = (0.4 * GRAVITY, 1.8 * GRAVITY)
_LANDING_SPEED = 3.0
_TOUCHDOWN = 0.03
"""A landing aims this far below the surface, and so meets it at 0.4 m/s."""
_STILL = 1e-7
_GRAZE = 0.001
"""Less than the distance at which a move has arrived, so that one that goes on can also end."""


class Demand(NamedTuple):
    """The rotors' thrust as level and upright acceleration, and a rate of turn."""

    level: complex
    lift: float
    turn: float


class PositionMode:
    """Flies a straight line to a spot and holds it, by tracking a reference with a trapezoidal speed.

    The reference sets off at the drone's own speed. From rest, a stream of targets would make it crawl.
    """

    def __init__(self, start: VehicleMotion, end: Spot, speed: float) -> None:
        self.end, length = end, start.spot.distance_to(end)
        self._way = (end.xy - start.spot.xy) / (length or 1.0)
        self._slope = (end.z - start.spot.z) / (length or 1.0)
        limit = min(speed, TOP_CLIMB / max(abs(self._slope), 1e-9))
        onward = (start.velocity * self._way.conjugate()).real + start.climb * self._slope
        entry = min(max(onward, 0.0), limit, math.sqrt(2 * _ACCELERATION * length))
        self._time, self._length = entry / _ACCELERATION, length + entry**2 / (2 * _ACCELERATION)
        self._cruise = min(limit, math.sqrt(_ACCELERATION * self._length))
        self._duration = self._length and self._length / self._cruise + self._cruise / _ACCELERATION

    def has_arrived(self, motion: VehicleMotion) -> bool:
        errors = motion.spot.distance_to(self.end), abs(motion.spot.yaw - self.end.yaw), motion.speed / 5
        return self._time >= self._duration and max(errors) < _ARRIVED

    def demand(self, motion: VehicleMotion) -> Demand:
        left, speed, acceleration = self._reference()
        self._time += TICK
        xy, z, yaw = motion.spot
        velocity = self._way * speed + _approach(self.end.xy - self._way * left - xy)
        climb = self._slope * speed + _approach(self.end.z - self._slope * left - z).real
        level, lift = _thrust(motion, shorten(velocity, TOP_SPEED), clamp(climb, TOP_CLIMB))
        turn = _turn_by(self.end.yaw - yaw)
        return Demand(level + self._way * acceleration, lift + self._slope * acceleration, turn)

    def _reference(self) -> tuple[float, float, float]:
        """The reference's distance from the end, its speed and its acceleration."""
        time, remaining, ramp = self._time, self._duration - self._time, self._cruise / _ACCELERATION
        if remaining <= 0:
            return 0.0, 0.0, 0.0
        if remaining < ramp:
            return _ACCELERATION * remaining**2 / 2, _ACCELERATION * remaining, -_ACCELERATION
        if time < ramp:
            return self._length - _ACCELERATION * time**2 / 2, _ACCELERATION * time, _ACCELERATION
        return self._cruise * (remaining - ramp / 2), self._cruise, 0.0


Mode = PositionMode | SetVelocity | SetAttitude
HOVER = SetVelocity()


def _demand(mode: Mode, motion: VehicleMotion) -> Demand:
    if isinstance(mode, PositionMode):
        return mode.demand(motion)
    yaw = motion.spot.yaw
    if isinstance(mode, SetAttitude):
        _, lift = _thrust(motion, 0j, 0.0)
        lean = complex(math.tan(mode.pitch), -math.tan(mode.roll) / math.cos(mode.pitch))
        turn = 0.0 if mode.yaw is None else _turn_by(wrap(mode.yaw - yaw))
        return Demand(lean * cmath.rect(lift, yaw), lift, turn)
    if mode.frame == "map":
        return Demand(*_thrust(motion, complex(mode.vx, mode.vy), mode.vz), mode.yaw_rate)
    velocity = complex(mode.vx, mode.vy) * cmath.rect(1, yaw)
    level, lift = _thrust(motion, velocity, mode.vz)
    return Demand(level + 1j * mode.yaw_rate * velocity, lift, mode.yaw_rate)


def _thrust(motion: VehicleMotion, velocity: complex, climb: float) -> tuple[complex, float]:
    level = _VELOCITY_GAIN * (velocity - motion.velocity) + DRAG * motion.velocity
    return level, _VELOCITY_GAIN * (climb - motion.climb) + DRAG * motion.climb + GRAVITY


def _approach(error: complex) -> complex:
    """A velocity that closes an error, and from which the drone can still stop in time."""
    return shorten(_POSITION_GAIN * error, math.sqrt(2 * _ACCELERATION * abs(error)))


def _turn_by(error: float) -> float:
    return clamp(_YAW_GAIN * error, TOP_TURN)


class Drone(Vehicle, DroneControls[None]):
    """A simulated drone. Commands take effect as the simulation steps, and sensors read the present."""

    kind = "drone"
    hull = Hull((0j,), radius=0.3, bottom=SKIN, top=0.3)
    camera_offset = (0.0, 0.0, 0.15)
    lidar_offset = (0.0, 0.0, 0.2)

    _mode: Mode
    _lean: complex
    """The level part of the thrust, over its upright part."""
    _landed: bool
    _landing: bool
    _travelling: bool
    _deadline: float | None

    def state(self) -> State:
        return replace(super().state(), landed=self._landed)

    @property
    def busy(self) -> bool:
        return self._travelling or self._deadline is not None

    @staticmethod
    @cache
    def asset() -> Asset:
        rotor = cylinder(0.11, (0.24, 0.25), IRON, 8) + disc(0.11, -0.24, IRON, 8).rolled(180)
        leg = box(0.025, 0.025, (0.0, 0.24), BLACK, ALL)
        arm = box((0.0, 0.19), 0.03, (0.18, 0.21), BLACK, ALL) + (rotor + leg).at(0.19)
        body = box(0.22, 0.14, (0.13, 0.23), Look(color=(1.0, 0.45, 0.1)), ALL)
        lens = box((0.11, 0.14), 0.05, (0.13, 0.18), BLACK, ALL)
        return Asset("drone", (body + lens + join(arm.yawed(45 + 90 * i) for i in range(4))).surfaces())

    def _rest(self) -> None:
        self._fly(PositionMode(self.motion, self.spot, 1.0))
        self._lean, self._travelling = 0j, False
        self._landed = self.spot.z - self.checker.floor(self.spot) < SKIN

    @property
    def setpoint(self) -> Spot:
        return self._origin().spot

    def start_move(self, end: Spot, speed: float) -> None:
        self._leave_ground(climbs=end.z > self.spot.z)
        self._fly(PositionMode(self._origin(), end, speed))

    def start_landing(self) -> None:
        if not self._landed:
            below = self.spot._replace(z=self.checker.floor(self.spot) - _TOUCHDOWN)
            self._fly(PositionMode(self.motion, below, _LANDING_SPEED))
            self._landing = True

    def hold_velocity(self, command: SetVelocity) -> None:
        if command.vx or command.vy or command.yaw_rate or command.vz > 0:
            self._leave_ground(climbs=command.vz > 0)
        self._fly(command, command.seconds)

    def hold_attitude(self, command: SetAttitude) -> None:
        self._leave_ground(climbs=False)
        self._fly(command, command.seconds)

    def _follow(self, command: VehicleCommand) -> bool:
        if isinstance(command, DroneCommand):
            command.start(self)
        elif isinstance(command, Stop):
            self._fly(HOVER)
        return isinstance(command, DroneCommand | Stop)

    def _origin(self) -> VehicleMotion:
        """Where a relative move starts: at the end of a finished one, so that errors never add up."""
        if isinstance(self._mode, PositionMode) and not self._travelling:
            return VehicleMotion(self._mode.end)
        return self.motion

    def _leave_ground(self, climbs: bool) -> None:
        if self._landed and not climbs:
            raise InputError("The drone has landed. Call take_off first, or give a command that climbs.")
        self._landed = False

    def _fly(self, mode: Mode, seconds: float | None = None) -> None:
        self._mode, self._travelling, self._landing = mode, isinstance(mode, PositionMode), False
        self._deadline = None if seconds is None else self._environment.time + seconds + TICK / 2

    def _moved(self) -> VehicleMotion:
        self._check_progress()
        now = self.motion
        demand = Demand(0j, GRAVITY, 0.0) if self._landed else _demand(self._mode, now)
        lift = min(max(demand.lift, _LIFT[0]), _LIFT[1])
        self._lean += _RESPONSE * (shorten(demand.level / lift, _STEEPEST_LEAN) - self._lean)
        if max(now.speed, abs(self._lean), abs(lift - GRAVITY), abs(demand.turn)) < _STILL:
            return VehicleMotion(now.spot)
        velocity = now.velocity + (self._lean * lift - DRAG * now.velocity) * TICK * (not self._landed)
        climb = now.climb + (lift - GRAVITY - DRAG * now.climb) * TICK
        xy = now.spot.xy + (now.velocity + velocity) * TICK / 2
        z = now.spot.z + (now.climb + climb) * TICK / 2
        wanted = VehicleMotion(Spot(xy, z, now.spot.yaw + demand.turn * TICK), velocity, climb)
        return self._leaning(self._slid(wanted))

    def _check_progress(self) -> None:
        if self._deadline is not None and self._environment.time > self._deadline:
            self._fly(HOVER)
        if self._travelling and isinstance(self._mode, PositionMode) and self._mode.has_arrived(self.motion):
            self._travelling = False
            if self._landing:  # It has missed the edge that it aimed for.
                self.start_landing()

    def _slid(self, wanted: VehicleMotion) -> VehicleMotion:
        """The part of a tick's motion that is possible: up to what it touches, and then along that."""
        here = self.spot
        for _ in range(3):
            if (touch := self.checker.sweep(here, wanted.spot)) is None:
                return wanted
            here = here.towards(wanted.spot, touch.share)
            if self._landing and touch.upward > 0 and touch.owner < self._environment.crowd.first_owner:
                return self._touch_down(here)
            self._collide(touch.owner)
            if isinstance(self._mode, PositionMode) and _blocks(touch, here, self._mode.end):
                self._fly(HOVER)
                self._lean = 0j  # Otherwise it would lean into the wall at the start of its next move.
                return VehicleMotion(here)
            wanted = _deflected(wanted, here, touch)
        return VehicleMotion(here)

    def _touch_down(self, spot: Spot) -> VehicleMotion:
        self._fly(HOVER)
        self._landed = True
        return VehicleMotion(spot._replace(z=round(spot.z, 4) + 0.0))

    def _leaning(self, motion: VehicleMotion) -> VehicleMotion:
        lean = self._lean * cmath.rect(1, -motion.spot.yaw)
        pitch = math.atan(lean.real)
        return motion._replace(roll=math.atan(-lean.imag * math.cos(pitch)), pitch=pitch)


def _blocks(touch: SweepHit, here: Spot, end: Spot) -> bool:
    """Whether the end lies beyond what was touched. A move that leads along it or away from it goes on."""
    outward = ((end.xy - here.xy) * touch.outward.conjugate()).real + (end.z - here.z) * touch.upward
    return outward < -_GRAZE


def _deflected(wanted: VehicleMotion, here: Spot, touch: SweepHit) -> VehicleMotion:
    """Without the part that leads into what was touched."""
    if touch.upward:
        return VehicleMotion(wanted.spot._replace(z=here.z), wanted.velocity)

    def along(vector: complex) -> complex:
        return vector - touch.outward * min((vector * touch.outward.conjugate()).real, 0.0)

    spot = wanted.spot._replace(xy=here.xy + along(wanted.spot.xy - here.xy))
    return VehicleMotion(spot, along(wanted.velocity), wanted.climb)
