"""A multirotor. It accelerates by leaning, against drag, and slides along what it touches."""

import cmath
import math
from dataclasses import replace

from industrynav_ros.city.vehicles import commands, figures
from industrynav_ros.city.vehicles.autopilot import DRAG, HOVER, Course, Cruise, Demand, Lean, Mode
from industrynav_ros.city.vehicles.commands import STEEPEST, VehicleCommand
from industrynav_ros.city.vehicles.controls import DroneControls
from industrynav_ros.city.vehicles.motion import GRAVITY, TICK, Spot, VehicleMotion, shorten
from industrynav_ros.city.vehicles.prisms import Hull
from industrynav_ros.city.vehicles.readings import State
from industrynav_ros.city.vehicles.surroundings import VehicleTouch
from industrynav_ros.city.vehicles.vehicle import Vehicle
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Pose, wrap
from industrynav_ros.world.asset import Asset
from industrynav_ros.world.encounter import SKIN
from industrynav_ros.world.states import MoverState

_RESPONSE = 1 - math.exp(-TICK / 0.06)
"""The share of a change in lean that the airframe makes in one tick."""
_STEEPEST_LEAN = math.hypot(math.tan(STEEPEST), math.tan(STEEPEST) / math.cos(STEEPEST))
_LIFT = (0.4 * GRAVITY, 1.8 * GRAVITY)
_TAKE_OFF_SPEED, _LANDING_SPEED = 2.0, 3.0
_TOUCHDOWN = 0.03
"""A landing aims this far below the surface, and so meets it at 0.4 m/s."""
_STILL = 1e-7
_GRAZE = 0.001
"""Less than the distance at which a move has arrived, so that one that goes on can also end."""


class DroneModel(Vehicle, DroneControls[None]):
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

    def figure(self) -> Asset:
        return figures.drone()

    def figure_state(self) -> MoverState:
        xy, z, yaw = self.spot
        return MoverState(Pose(xy.real, xy.imag, yaw), 0.0, z)

    def _rest(self) -> None:
        self._fly(Course(self.motion, self.spot, 1.0))
        self._lean, self._travelling = 0j, False
        self._landed = self.spot.z - self._surroundings.floor(self.spot) < SKIN

    def _follow(self, command: VehicleCommand) -> bool:
        xy, z, yaw = self._origin().spot
        match command:
            case commands.TakeOff():
                self._travel(Spot(xy, z + command.height, yaw), _TAKE_OFF_SPEED)
            case commands.FlyTo():
                turn = 0.0 if command.yaw is None else wrap(command.yaw - yaw)
                self._travel(Spot(complex(command.x, command.y), command.z, yaw + turn), command.speed)
            case commands.FlyBy():
                step = complex(command.forward, command.left) * cmath.rect(1, yaw)
                self._travel(Spot(xy + step, z + command.up, yaw + command.turn), command.speed)
            case commands.SetVelocity():
                self._cruise(command)
            case commands.SetAttitude():
                self._leave_ground(climbs=False)
                self._fly(Lean(command), command.seconds)
            case commands.Land():
                self._land()
            case commands.Stop():
                self._fly(HOVER)
            case _:
                return False
        return True

    def _origin(self) -> VehicleMotion:
        """Where a relative move starts: at the end of a finished one, so that errors never add up."""
        if isinstance(self._mode, Course) and not self._travelling:
            return VehicleMotion(self._mode.end)
        return self.motion

    def _travel(self, end: Spot, speed: float) -> None:
        self._leave_ground(climbs=end.z > self.spot.z)
        self._fly(Course(self._origin(), end, speed))

    def _cruise(self, command: commands.SetVelocity) -> None:
        if command.vx or command.vy or command.yaw_rate or command.vz > 0:
            self._leave_ground(climbs=command.vz > 0)
        self._fly(Cruise(command), command.seconds)

    def _land(self) -> None:
        if not self._landed:
            below = self.spot._replace(z=self._surroundings.floor(self.spot) - _TOUCHDOWN)
            self._fly(Course(self.motion, below, _LANDING_SPEED))
            self._landing = True

    def _leave_ground(self, climbs: bool) -> None:
        if self._landed and not climbs:
            raise InputError("The drone has landed. Call take_off first, or give a command that climbs.")
        self._landed = False

    def _fly(self, mode: Mode, seconds: float | None = None) -> None:
        self._mode, self._travelling, self._landing = mode, isinstance(mode, Course), False
        self._deadline = None if seconds is None else self._arena.time + seconds + TICK / 2

    def _moved(self) -> VehicleMotion:
        self._check_progress()
        now = self.motion
        demand = Demand(0j, GRAVITY, 0.0) if self._landed else self._mode.demand(now)
        lift = min(max(demand.lift, _LIFT[0]), _LIFT[1])
        self._lean += _RESPONSE * (shorten(demand.level / lift, _STEEPEST_LEAN) - self._lean)
        if max(now.speed, abs(self._lean), abs(lift - GRAVITY), abs(demand.turn)) < _STILL:
            return VehicleMotion(now.spot)
        velocity = now.velocity + (self._lean * lift - DRAG * now.velocity) * TICK * (not self._landed)
        climb = now.climb + (lift - GRAVITY - DRAG * now.climb) * TICK
        xy, z = (
            now.spot.xy + (now.velocity + velocity) * TICK / 2,
            now.spot.z + (now.climb + climb) * TICK / 2,
        )
        return self._leaning(
            self._slid(VehicleMotion(Spot(xy, z, now.spot.yaw + demand.turn * TICK), velocity, climb))
        )

    def _check_progress(self) -> None:
        if self._deadline is not None and self._arena.time > self._deadline:
            self._fly(HOVER)
        if self._travelling and isinstance(self._mode, Course) and self._mode.has_arrived(self.motion):
            self._travelling = False
            if self._landing:  # It has missed the edge that it aimed for.
                self._land()

    def _slid(self, wanted: VehicleMotion) -> VehicleMotion:
        """The part of a tick's motion that is possible: up to what it touches, and then along that."""
        here = self.spot
        for _ in range(3):
            if (touch := self._surroundings.sweep(here, wanted.spot)) is None:
                return wanted
            here = here.towards(wanted.spot, touch.share)
            if self._landing and touch.upward > 0 and touch.owner < self._arena.crowd.first_owner:
                return self._touch_down(here)
            self._collide(touch.owner)
            if isinstance(self._mode, Course) and _bars(touch, here, self._mode.end):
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


def _bars(touch: VehicleTouch, here: Spot, end: Spot) -> bool:
    """Whether the end lies beyond what was touched. A move that leads along it or away from it goes on."""
    outward = ((end.xy - here.xy) * touch.outward.conjugate()).real + (end.z - here.z) * touch.upward
    return outward < -_GRAZE


def _deflected(wanted: VehicleMotion, here: Spot, touch: VehicleTouch) -> VehicleMotion:
    """Without the part that leads into what was touched."""
    if touch.upward:
        return VehicleMotion(wanted.spot._replace(z=here.z), wanted.velocity)

    def along(vector: complex) -> complex:
        return vector - touch.outward * min((vector * touch.outward.conjugate()).real, 0.0)

    spot = wanted.spot._replace(xy=here.xy + along(wanted.spot.xy - here.xy))
    return VehicleMotion(spot, along(wanted.velocity), wanted.climb)
