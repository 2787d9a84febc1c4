"""The rules of the benchmark. The defaults are the `paper` preset."""

import math
from typing import Annotated, Literal

from pydantic import Field, model_validator

from industrynav_ros.control.warning import WarningRule
from industrynav_ros.core.camera import Intrinsics, Mount
from industrynav_ros.core.fields import Body
from industrynav_ros.core.schema import Schema
from industrynav_ros.world.model import World
from industrynav_ros.world.states import MoverSettings

MonitorChoice = Annotated[
    Literal["built_in", "external"],
    Field(description="`external` leaves the warnings to a ROS node of your own."),
]


class CameraSettings(Schema):
    height: float = Field(0.8, ge=0.01, le=3, description="Above the floor, in metres.")
    pitch_deg: float = Field(0.0, ge=-89, le=89, description="Positive looks down.")
    fov_deg: float = Field(90.0, ge=10, le=150, description="Horizontal field of view.")


class Protocol(Schema):
    """Everything that must be equal for two scores to be comparable."""

    max_steps: int = Field(70, ge=1, le=1_000_000, description="The step budget of an episode.")
    image_size: int = Field(1024, ge=16, le=4096, description="Width and height of RGB and depth.")
    stride: float = Field(2.55, ge=0.05, le=10, description="Metres covered by one forward.")
    turn_deg: float = Field(90.0, ge=1, le=180, description="The angle of one turn.")
    goal_radius: float = Field(1.5, gt=0, le=1000, description="Ending this near to the goal is a success.")
    step_duration: float = Field(2.0, ge=0.1, le=60, description="Seconds of world time in a step.")
    stop_is_final: bool = Field(False, description="`stop` ends an episode, and success needs it.")
    collision_share: float = Field(
        0.95, gt=0, le=0.999, description="A forward that covers less of its stride is a collision."
    )
    latency: bool = Field(False, description="The world moves on while the model thinks.")
    monitor: MonitorChoice = "built_in"
    body: Body = Body()
    camera: CameraSettings = CameraSettings()
    warning: WarningRule = WarningRule()
    movers: MoverSettings = MoverSettings()

    @model_validator(mode="after")
    def _region_holds_pixels(self) -> "Protocol":
        rule = self.warning
        if min(rule.bottom - rule.top, max(rule.top_width, rule.bottom_width) / 2) * self.image_size < 2:
            raise ValueError("warning: The region holds next to no pixel. Give a `bottom` larger than `top`.")
        return self

    @property
    def turn(self) -> float:
        return math.radians(self.turn_deg)

    @property
    def intrinsics(self) -> Intrinsics:
        return Intrinsics.from_fov(self.image_size, self.image_size, math.radians(self.camera.fov_deg))

    @property
    def mount(self) -> Mount:
        return Mount(z=self.camera.height, pitch=math.radians(self.camera.pitch_deg))

    def falls_short(self, covered: float) -> bool:
        """Whether a forward that covered this distance counts as blocked."""
        return covered < self.collision_share * self.stride


def protocol_for(world: World, chosen: Protocol | None = None) -> Protocol:
    """The `chosen` rules, with the world's own defaults wherever the user chose no value."""
    chosen = chosen or Protocol()
    own = {key: value for key, value in world.protocol.items() if key not in chosen.model_fields_set}
    return chosen.model_copy(update=own)
