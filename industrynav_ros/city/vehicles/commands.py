"""What a vehicle can be told. Python, HTTP and ROS all pass through these, so all are checked alike."""

import math
from typing import Annotated, ClassVar, Literal

from pydantic import Field, model_validator

from industrynav_ros.core.schema import Schema

TOP_SPEED = 15.0
TOP_CLIMB = 5.0
TOP_TURN = 2.0
STEEPEST = math.radians(35)

Gear = Literal["forward", "neutral", "reverse"]
Frame = Literal["map", "body"]
Metres = Annotated[float, Field(ge=-20_000, le=20_000)]
Angle = Annotated[float, Field(ge=-2 * math.tau, le=2 * math.tau)]
Speed = Annotated[float, Field(ge=0.1, le=TOP_SPEED)]
Seconds = Annotated[float, Field(gt=0, le=600)]
Pedal = Annotated[float, Field(ge=0, le=1)]
Tilt = Annotated[float, Field(ge=-1.5708, le=1.5708)]


class VehicleCommand(Schema):
    name: ClassVar[str]


class TakeOff(VehicleCommand):
    name = "take_off"
    height: float = Field(1.5, gt=0, le=500)


class Land(VehicleCommand):
    name = "land"


class FlyTo(VehicleCommand):
    name = "fly_to"
    x: Metres
    y: Metres
    z: Metres
    yaw: Angle | None = None
    speed: Speed = 5.0


class FlyBy(VehicleCommand):
    name = "fly_by"
    forward: Metres = 0.0
    left: Metres = 0.0
    up: Metres = 0.0
    turn: Angle = 0.0
    speed: Speed = 5.0


class SetVelocity(VehicleCommand):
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


class SetAttitude(VehicleCommand):
    name = "set_attitude"
    roll: float = Field(0.0, ge=-STEEPEST, le=STEEPEST)
    pitch: float = Field(0.0, ge=-STEEPEST, le=STEEPEST)
    yaw: Angle | None = None
    seconds: Seconds | None = None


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


COMMANDS: dict[str, type[VehicleCommand]] = {
    command.name: command
    for command in (TakeOff, Land, FlyTo, FlyBy, SetVelocity, SetAttitude, Drive, Aim, Teleport, Stop)
}
