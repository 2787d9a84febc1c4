"""A car, as a kinematic bicycle. Its origin is on the ground, under the middle of the rear axle."""

import cmath
import math
from dataclasses import replace

from industrynav_ros.city.vehicles import commands
from industrynav_ros.city.vehicles.commands import CarControls, Drive, Teleport, VehicleCommand
from industrynav_ros.city.vehicles.crowd import Leader
from industrynav_ros.city.vehicles.motion import GRAVITY, TICK, Spot, VehicleMotion, clamp
from industrynav_ros.city.vehicles.readings import State
from industrynav_ros.city.vehicles.solids import Hull
from industrynav_ros.city.vehicles.vehicle import Vehicle
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Pose
from industrynav_ros.world.asset import Asset
from industrynav_ros.world.kit.catalog import build_asset
from industrynav_ros.world.states import MoverState

LENGTH, WIDTH, WHEELBASE = 4.4, 1.8, 2.7
FULL_LOCK = math.radians(35)
_STEERING_RATE = math.radians(70)
_PULL, _BRAKING = 3.5, 8.0
"""In m/s² with a pedal fully down."""
_TOP_SPEEDS = {"forward": 35.0, "neutral": 1.0, "reverse": 8.0}
"""The engine's pull fades to nothing at these."""
_DIRECTIONS = {"forward": 1, "neutral": 0, "reverse": -1}
_ROLLING, _AIR = 0.12, 0.0003
_GRIP = 0.9 * GRAVITY
"""A bend that would take more than this is driven wider."""
_ROUNDING = 0.3
_CORNER = complex(LENGTH / 2 - _ROUNDING, WIDTH / 2 - _ROUNDING)
_CORE = tuple(WHEELBASE / 2 + at for at in (_CORNER, -_CORNER.conjugate(), -_CORNER, _CORNER.conjugate()))


class Car(Vehicle, CarControls[None]):
    """A simulated car. Commands take effect as the simulation steps, and sensors read the present."""

    kind = "car"
    hull = Hull(_CORE, _ROUNDING, bottom=0.15, top=1.5)
    camera_offset = (2.0, 0.0, 1.4)
    lidar_offset = (WHEELBASE / 2, 0.0, 1.7)

    _controls: Drive
    _wheel_angle: float
    _deadline: float | None

    def state(self) -> State:
        return replace(super().state(), wheel_angle=self._wheel_angle, gear=self._controls.gear)

    @property
    def busy(self) -> bool:
        return self._deadline is not None

    @property
    def forward_speed(self) -> float:
        return (self.motion.velocity * cmath.rect(1, -self.spot.yaw)).real

    def controls_for(self, speed: float, yaw_rate: float) -> Drive:
        """Steering and pedals that follow a Twist as nearly as a car can. It cannot turn on the spot."""
        steering = clamp(math.atan(WHEELBASE * yaw_rate / speed) / FULL_LOCK, 1.0) if speed else 0.0
        return _pedals_for(self.forward_speed, speed).model_copy(update={"steering": steering})

    def asset(self) -> Asset:
        return build_asset("car", {"color": "red"})

    def mover_state(self) -> MoverState:
        xy, _, yaw = self.spot
        return MoverState(Pose(xy.real, xy.imag, yaw).moved(WHEELBASE / 2), 0.0)

    def as_leader(self) -> Leader:
        """The car as a leader that the traffic queues behind."""
        middle = sum(self.hull.corners) / len(self.hull.corners)
        x, y, yaw = self.mover_state().pose
        return Leader(complex(x, y), self.hull.reach - abs(middle), yaw)

    def _teleport(self, target: Teleport) -> None:
        if target.z:
            raise InputError(f"A car stays on the ground. Give z = 0, not {target.z:g}.")
        super()._teleport(target)

    def _rest(self) -> None:
        self._controls, self._wheel_angle, self._deadline = Drive(brake=1.0), 0.0, None

    def _follow(self, command: VehicleCommand) -> bool:
        if isinstance(command, Drive):
            self._controls = command
            self._deadline = command.seconds and self._environment.time + command.seconds + TICK / 2
        elif isinstance(command, commands.Stop):
            self._brake()
        return isinstance(command, Drive | commands.Stop)

    def _brake(self) -> None:
        self._controls = self._controls.model_copy(update={"throttle": 0.0, "brake": 1.0})
        self._deadline = None

    def _moved(self) -> VehicleMotion:
        if self._deadline is not None and self._environment.time > self._deadline:
            self._brake()
        steer = self._controls.steering * FULL_LOCK - self._wheel_angle
        self._wheel_angle += clamp(steer, _STEERING_RATE * TICK)
        here, before = self.spot, self.forward_speed
        after = _next_speed(before, self._controls)
        end = _along_arc(here, (before + after) / 2, self._wheel_angle)
        if touch := self.checker.sweep(here, end):
            self._collide(touch.owner)
            return VehicleMotion(here.towards(end, touch.share))
        return VehicleMotion(end, cmath.rect(after, end.yaw))


def _pedals_for(speed: float, target: float) -> Drive:
    """What a driver at `speed` does to reach and hold `target`, which is negative in reverse."""
    gear: commands.Gear = "reverse" if target < 0 else "forward"
    onward = speed * _DIRECTIONS[gear]
    if not target or onward < 0:
        return Drive(brake=1.0, gear=gear)
    wanted = 4 * (abs(target) - onward) + _ROLLING + _AIR * speed**2
    pull = _PULL * max(1 - onward / _TOP_SPEEDS[gear], 1e-3)
    return Drive(throttle=min(max(wanted / pull, 0), 1), brake=min(max(-wanted / _BRAKING, 0), 1), gear=gear)


def _next_speed(speed: float, controls: Drive) -> float:
    direction = _DIRECTIONS[controls.gear]
    fading = min(max(1 - speed * direction / _TOP_SPEEDS[controls.gear], 0.0), 1.0)
    driven = speed + direction * controls.throttle * _PULL * fading * TICK
    resisted = (controls.brake * _BRAKING + _ROLLING + _AIR * speed**2) * TICK
    return driven - clamp(driven, resisted)


def _along_arc(start: Spot, speed: float, wheel_angle: float) -> Spot:
    curvature = clamp(math.tan(wheel_angle) / WHEELBASE, _GRIP / max(speed**2, 1e-9))
    turn = curvature * speed * TICK
    return Spot(start.xy + cmath.rect(speed * TICK, start.yaw + turn / 2), 0.0, start.yaw + turn)
