"""Every setting of the real-time simulator."""

import math
from typing import Literal

from pydantic import Field, model_validator

from industrynav_ros.core.camera import Intrinsics
from industrynav_ros.core.fields import LONGEST_WAIT, Body, Name, Namespace, RealTimeFactor, Seed, Start
from industrynav_ros.core.schema import Schema
from industrynav_ros.navigation.protocol import CameraSettings, Protocol
from industrynav_ros.world.states import MoverSettings


class Playing(Schema):
    """What the simulator and the replay of a bag have in common."""

    real_time_factor: RealTimeFactor = 1.0
    paused: bool = False
    rviz: bool = False


class ReplaySettings(Playing):
    namespace: Namespace | None = None


class LiveSettings(Playing):
    """docs/reference/settings.md says what each means."""

    namespace: Namespace = "/sim"
    vehicle: Literal["robot", "drone", "car"] = "robot"
    world: Name = "orderly_aisles"
    task: Name | None = None
    start: Start | None = None
    seed: Seed = 0
    noise: float = Field(0.0, ge=0, le=0.1)
    holes: float = Field(0.0, ge=0, le=1)
    delay: float = Field(0.0, ge=0, le=2)
    drift: float = Field(0.0, ge=0, le=0.2)
    width: int = Field(640, ge=16, le=2048)
    height: int = Field(480, ge=16, le=2048)
    camera_rate: float = Field(15.0, ge=0.1, le=50)
    command_timeout: float | None = Field(0.5, gt=0, le=LONGEST_WAIT)
    localized: bool = True
    body: Body = Body()
    camera: CameraSettings = CameraSettings()
    movers: MoverSettings = MoverSettings()

    @model_validator(mode="after")
    def _has_one_start(self) -> "LiveSettings":
        if self.start is not None and self.task is not None:
            raise ValueError("Give either a task or a start, but not both.")
        return self

    @property
    def protocol(self) -> Protocol:
        return Protocol(body=self.body, camera=self.camera, movers=self.movers)

    @property
    def intrinsics(self) -> Intrinsics:
        return Intrinsics.from_fov(self.width, self.height, math.radians(self.camera.fov_deg))
