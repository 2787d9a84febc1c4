"""Every command of the drone and the car: its arguments, what it does, and its Python method.

To add a drone command, in this file:

1. Subclass `DroneCommand` with a `name`, a field for each argument, and `start`. `TakeOff` shows how.
   That offers it over HTTP, on ROS and in the console's editor, with the same checks everywhere.
2. Give `DroneControls` a method of that name and those arguments. The simulator and both clients inherit it.

Then give it a row in docs/reference/vehicles.md. A new flight mode also needs a controller in `drone`.

Metres, radians and seconds. The map has x east, y north and z up, and a body x forward and y left.
"""

import cmath
import math
from abc import ABC, abstractmethod
from typing import Annotated, Any, ClassVar, Generic, Literal, Protocol, TypeVar

from pydantic import Field, model_validator

from industrynav_ros.city.vehicles.motion import Spot
from industrynav_ros.core.pose import wrap
from industrynav_ros.core.schema import Schema, validate

TOP_SPEED = 15.0
TOP_CLIMB = 5.0
TOP_TURN = 2.0
STEEPEST = math.radians(35)
_TAKE_OFF_SPEED = 2.0

Gear = Literal["forward", "neutral", "reverse"]
Frame = Literal["map", "body"]
Metres = Annotated[float, Field(ge=-20_000, le=20_000)]
Angle = Annotated[float, Field(ge=-2 * math.tau, le=2 * math.tau)]
Speed = Annotated[float, Field(ge=0.1, le=TOP_SPEED)]
Seconds = Annotated[float, Field(gt=0, le=600)]
Pedal = Annotated[float, Field(ge=0, le=1)]
Tilt = Annotated[float, Field(ge=-1.5708, le=1.5708)]

R = TypeVar("R")
COMMANDS: dict[str, type["VehicleCommand"]] = {}
"""Every command by name, in the order of definition."""


class VehicleCommand(Schema):
    name: ClassVar[str]

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "name" in vars(cls):
            COMMANDS[cls.name] = cls

    @property
    def is_open_ended(self) -> bool:
        """Whether it keeps the vehicle moving until the next command: it takes `seconds`, and has none."""
        return getattr(self, "seconds", 0) is None


class FlightController(Protocol):
    """What a command can ask of the drone."""

    @property
    def setpoint(self) -> Spot:
        """Where a relative move starts."""

    def start_move(self, end: Spot, speed: float) -> None: ...
    def start_landing(self) -> None: ...
    def hold_velocity(self, command: "SetVelocity") -> None: ...
    def hold_attitude(self, command: "SetAttitude") -> None: ...


class DroneCommand(VehicleCommand):
    @abstractmethod
    def start(self, drone: FlightController) -> None:
        """Set the drone going. To refuse the command, raise InputError before anything has changed."""


class TakeOff(DroneCommand):
    name = "take_off"
    height: float = Field(1.5, gt=0, le=500)

    def start(self, drone: FlightController) -> None:
        xy, z, yaw = drone.setpoint
        drone.start_move(Spot(xy, z + self.height, yaw), _TAKE_OFF_SPEED)


class Land(DroneCommand):
    name = "land"

    def start(self, drone: FlightController) -> None:
        drone.start_landing()


class FlyTo(DroneCommand):
    name = "fly_to"
    x: Metres
    y: Metres
    z: Metres
    yaw: Angle | None = None
    speed: Speed = 5.0

    def start(self, drone: FlightController) -> None:
        yaw = drone.setpoint.yaw
        turn = 0.0 if self.yaw is None else wrap(self.yaw - yaw)
        drone.start_move(Spot(complex(self.x, self.y), self.z, yaw + turn), self.speed)


class FlyBy(DroneCommand):
    name = "fly_by"
    forward: Metres = 0.0
    left: Metres = 0.0
    up: Metres = 0.0
    turn: Angle = 0.0
    speed: Speed = 5.0

    def start(self, drone: FlightController) -> None:
        xy, z, yaw = drone.setpoint
        step = complex(self.forward, self.left) * cmath.rect(1, yaw)
        drone.start_move(Spot(xy + step, z + self.up, yaw + self.turn), self.speed)


class SetVelocity(DroneCommand):
    name = "set_velocity"
    vx: float = 0.0
    vy: float = 0.0
    vz: float = Field(0.0, ge=-TOP_CLIMB, le=TOP_CLIMB)
    yaw_rate: float = Field(0.0, ge=-TOP_TURN, le=TOP_TURN)
    frame: Frame = "map"
    seconds: Seconds | None = None

    @model_validator(mode="after")
    def _can_be_flown(self) -> "SetVelocity":
        if math.hypot(self.vx, self.vy) > TOP_SPEED + 1e-9:
            raise ValueError(f"vx and vy make more than the top speed of {TOP_SPEED:g} m/s. Lower them.")
        return self

    def start(self, drone: FlightController) -> None:
        drone.hold_velocity(self)


class SetAttitude(DroneCommand):
    name = "set_attitude"
    roll: float = Field(0.0, ge=-STEEPEST, le=STEEPEST)
    pitch: float = Field(0.0, ge=-STEEPEST, le=STEEPEST)
    yaw: Angle | None = None
    seconds: Seconds | None = None

    def start(self, drone: FlightController) -> None:
        drone.hold_attitude(self)


class Drive(VehicleCommand):
    name = "drive"
    steering: float = Field(0.0, ge=-1, le=1)
    throttle: Pedal = 0.0
    brake: Pedal = 0.0
    gear: Gear = "forward"
    seconds: Seconds | None = None


class Aim(VehicleCommand):
    name = "aim"
    pan: Angle = 0.0
    tilt: Tilt = 0.0


class Teleport(VehicleCommand):
    name = "teleport"
    x: Metres
    y: Metres
    z: Metres = 0.0
    yaw: Angle = 0.0


class Stop(VehicleCommand):
    name = "stop"


class CameraOptions(Schema):
    """How a picture is taken. Without `pan` or `tilt`, the camera keeps its own."""

    width: int = Field(512, ge=16, le=4096)
    height: int = Field(512, ge=16, le=4096)
    fov_deg: float = Field(90.0, ge=10, le=150)
    pan: Angle | None = None
    tilt: Tilt | None = None


class Since(Schema):
    """Which samples of the IMU are wanted. Without a time, the latest."""

    since: float | None = None


class Controls(ABC, Generic[R]):
    """The commands as methods, for simulated vehicles and HTTP clients. A refused one raises InputError."""

    @abstractmethod
    def _deliver(self, command: VehicleCommand) -> R: ...

    def aim(self, pan: float = 0.0, tilt: float = 0.0) -> R:
        """Point the camera. A positive `pan` looks left, and a positive `tilt` down."""
        return self._send(Aim, pan=pan, tilt=tilt)

    def teleport(self, x: float, y: float, z: float = 0.0, yaw: float = 0.0) -> R:
        """Be at rest somewhere else, at once. A place without room is refused."""
        return self._send(Teleport, x=x, y=y, z=z, yaw=yaw)

    def stop(self) -> R:
        """A drone comes to a hover, and a car brakes."""
        return self._send(Stop)

    def _send(self, kind: type[VehicleCommand], **fields: object) -> R:
        return self._deliver(validate(kind, fields, kind.name))


class DroneControls(Controls[R]):
    def take_off(self, height: float = 1.5) -> R:
        """Climb by `height`."""
        return self._send(TakeOff, height=height)

    def land(self) -> R:
        """Come down on whatever stands below, and stop the rotors."""
        return self._send(Land)

    def fly_to(self, x: float, y: float, z: float, yaw: float | None = None, speed: float = 5.0) -> R:
        """Fly straight to a place on the map, and hover there. Touching anything ends the move."""
        return self._send(FlyTo, x=x, y=y, z=z, yaw=yaw, speed=speed)

    def fly_by(
        self, forward: float = 0.0, left: float = 0.0, up: float = 0.0, turn: float = 0.0, speed: float = 5.0
    ) -> R:
        """As `fly_to`, measured from the present place and heading. A positive `turn` is to the left."""
        return self._send(FlyBy, forward=forward, left=left, up=up, turn=turn, speed=speed)

    def set_velocity(
        self,
        vx: float = 0.0,
        vy: float = 0.0,
        vz: float = 0.0,
        yaw_rate: float = 0.0,
        frame: Frame = "map",
        seconds: float | None = None,
    ) -> R:
        """Hold a velocity until the next command, or for `seconds` and then hover."""
        velocity = {"vx": vx, "vy": vy, "vz": vz, "yaw_rate": yaw_rate}
        return self._send(SetVelocity, **velocity, frame=frame, seconds=seconds)

    def set_attitude(
        self, roll: float = 0.0, pitch: float = 0.0, yaw: float | None = None, seconds: float | None = None
    ) -> R:
        """Hold an attitude and the height. A positive `pitch` flies forward, and a positive `roll` right."""
        return self._send(SetAttitude, roll=roll, pitch=pitch, yaw=yaw, seconds=seconds)


class CarControls(Controls[R]):
    def drive(
        self,
        steering: float = 0.0,
        throttle: float = 0.0,
        brake: float = 0.0,
        gear: Gear = "forward",
        seconds: float | None = None,
    ) -> R:
        """Hold the controls until the next command, or for `seconds` and then brake.

        `steering` runs from -1, full right, to 1, and the pedals from 0 to 1.
        """
        pedals = {"throttle": throttle, "brake": brake}
        return self._send(Drive, steering=steering, **pedals, gear=gear, seconds=seconds)
