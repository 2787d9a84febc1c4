"""The parameters of the nodes that run alone."""

import math
from typing import Any

from pydantic import Field, model_validator

from industrynav_ros.control.stops import Safety
from industrynav_ros.control.warning import WarningRule
from industrynav_ros.core.camera import Mount
from industrynav_ros.core.fields import Body, Dollars, Seed, Timeout
from industrynav_ros.core.schema import Schema, validate
from industrynav_ros.navigation.protocol import Preset, Protocol
from industrynav_ros.navigation.settings import Agent, Settings
from industrynav_ros.robot.drivers import FrameName


def _as_in(schema: type[Schema], key: str) -> Any:
    """A field with the default, the limits and the description that it has in another schema."""
    return schema.model_fields[key]


class CameraFallback(Schema):
    """What is known of the camera where TF or CameraInfo does not tell. The keys are those of `eval`."""

    height: float | None = Field(
        None, ge=0.01, le=3, description="Metres above the floor, where TF does not place the camera."
    )
    pitch_deg: float = Field(0.0, ge=-89, le=89, description="Its tilt in that case. Positive looks down.")
    fov_deg: float | None = Field(
        None, ge=10, le=150, description="Horizontal field of view, until a CameraInfo has come."
    )

    @property
    def mount(self) -> Mount:
        return Mount(z=self.height or 0.0, pitch=math.radians(self.pitch_deg))


class SensorParameters(Schema):
    sensor_timeout: Timeout = Field(1.0, description="Seconds of ROS time after which a sensor is stale.")


class CameraParameters(SensorParameters):
    camera: CameraFallback = CameraFallback()
    base_frame: FrameName | None = Field(
        None, description="The body's frame on the floor. Unset is base_footprint, or else base_link."
    )


class MonitorParameters(CameraParameters):
    warning: WarningRule = WarningRule()
    blind_share: float = _as_in(Safety, "blind_share")

    @model_validator(mode="after")
    def _region_has_a_height(self) -> "MonitorParameters":
        if self.warning.bottom <= self.warning.top:
            raise ValueError("warning: The region holds no pixel. Give a `bottom` larger than `top`.")
        return self


class MetricsParameters(SensorParameters):
    goal_radius: float = _as_in(Protocol, "goal_radius")
    stride: float = _as_in(Protocol, "stride")


class PlannerParameters(CameraParameters, Agent):
    preset: Preset = Field("paper", description="`industrial` has a model point, and not name an action.")
    period: Timeout | None = Field(
        None, description="Seconds of ROS time to wait for action_result. Unset is 5, or 1 in `industrial`."
    )
    stride: float = _as_in(Protocol, "stride")
    turn_deg: float = _as_in(Protocol, "turn_deg")
    goal_radius: float = _as_in(Protocol, "goal_radius")
    max_steps: int | None = Field(
        None, ge=1, le=1_000_000, description="The most decisions for one goal. Unset is the preset's."
    )
    body: Body = Body()
    seed: Seed = Field(0, description="Of the planner's randomness.")
    cost_limit: Dollars | None = Field(
        None, description="Ask no more once the node has spent so many dollars."
    )

    @property
    def result_timeout(self) -> float:
        return self.period or (1.0 if self.preset == "industrial" else 5.0)

    def as_evaluation(self) -> Settings:
        """The same planner and rules in `eval`'s terms."""
        shared = Settings.model_fields.keys() - {"camera"}
        chosen = self.model_dump(include=shared, exclude_unset=True)
        if self.max_steps is None:
            chosen.pop("max_steps", None)
        return validate(Settings, chosen, "Parameter")
