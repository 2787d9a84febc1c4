"""Every setting of a run on a robot. Topics, the footprint and the limits are in the driver files."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field, model_validator

from industrynav_ros.control.intents import IntentRules
from industrynav_ros.control.stops import Safety
from industrynav_ros.control.warning import WarningRule
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.fields import Dollars, Goal, Names, Namespace, Out, Seed, Timeout
from industrynav_ros.core.schema import validate
from industrynav_ros.core.settings_files import load_as
from industrynav_ros.navigation.protocol import DriveSettings, MonitorChoice, Protocol
from industrynav_ros.navigation.settings import Agent, Settings
from industrynav_ros.robot.drivers import Drivers, FrameName, Limits, load_drivers
from industrynav_ros.world.jobs import Instruction, Places

_GOAL_RADIUS_IN_STRIDES = 0.75
"""With right-angled turns, a goal can lie 0.71 strides from every place that whole strides reach."""
_DRY_STEPS = 3
_TIME_LIMIT = 36_000.0
"""Seconds, and the most that a protocol takes. It is `max_steps` that ends a robot's episode."""


@dataclass(frozen=True)
class Robot:
    """What the nodes that drive and guard a robot are told. It has none of the planner's settings."""

    drivers: Drivers
    protocol: Protocol
    safety: Safety
    dry_run: bool
    start_timeout: float


class RobotSettings(Agent):
    """The settings of `robot`."""

    drivers: Names = Field((), description="Names or files: a base, a camera, then your own changes.")
    goal: Goal | None = Field(None, description="x and y. Unset takes each goal from `goal_pose`.")
    goal_frame: FrameName | None = Field(None, description="The frame of `goal`. Unset is the odometry's.")
    instruction: Instruction | None = Field(None, description="A job in words, in place of `goal`.")
    stops: Places = Field(1, description="How many places the instruction names to stop at.")
    dry_run: bool = Field(False, description="Decide and log, and publish no velocity.")
    shield: bool = Field(True, description="Veto a forward when depth shows something in the way.")
    stride: float = Field(0.5, ge=0.1, le=3, description="Metres covered by one forward.")
    turn_deg: float = Field(90.0, ge=5, le=180, description="The angle of one turn.")
    goal_radius: float | None = Field(None, gt=0, le=1000, description="Unset is three quarters of a stride.")
    max_steps: int | None = Field(None, ge=1, le=1_000_000, description="Unset scales with the stride.")
    step_duration: float = Field(1.0, ge=0.1, le=60, description="Seconds for which `stop` stands still.")
    stop_is_final: bool = Field(False, description="`stop` ends an episode, and success needs it.")
    decision_period: float = Field(1.0, ge=0.05, le=60, description="The least seconds between two points.")
    intents: IntentRules = IntentRules()
    monitor: MonitorChoice = "built_in"
    warning: WarningRule = WarningRule()
    safety: Safety = Safety()
    start_timeout: Timeout = Field(30.0, description="Seconds to wait for the drivers at the start.")
    seed: Seed = Field(0, description="Of the planner's randomness.")
    namespace: Namespace | None = Field(None, description="The robot's.")
    out: Out | None = Field(None, description="The run folder.")
    record: bool = Field(True, description="Write a bag for each episode.")
    rviz: bool = Field(False, description="Show the run in RViz.")
    cost_limit: Dollars | None = Field(None, description="Stop once the run has spent so many dollars.")
    action_timeout: Timeout = Field(1800.0, description="Seconds to wait for an action.")

    @model_validator(mode="before")
    @classmethod
    def _drivers_keys_are_elsewhere(cls, data: Any) -> Any:
        names = {key: f"base.limits.{key}" for key in Limits.model_fields}
        names |= {section: f"the keys of `{section}`" for section in ("base", "camera")}
        if isinstance(data, dict) and (keys := sorted(data.keys() & names.keys())):
            raise ValueError(f"Set {names[keys[0]]} in a driver file, and name that last in --drivers.")
        return data

    @model_validator(mode="after")
    def _is_consistent(self) -> "RobotSettings":
        if self.goal_frame and self.goal is None:
            raise ValueError("goal_frame is the frame of --goal X,Y. A goal from RViz brings its own.")
        if self.instruction and self.goal:
            raise ValueError("Give either --goal or --instruction, but not both.")
        if self.stops > 1 and not self.instruction:
            raise ValueError("stops counts the places of --instruction. One on the topic brings its own.")
        if self.top_down:
            raise ValueError("A robot has no top-down view. Set top_down=false.")
        return self

    def as_evaluation(self, drivers: Drivers) -> Settings:
        """The same run in `eval`'s terms. The default budget covers the same distance as the paper's."""
        paper, limits, step_length = Protocol(), drivers.base.limits, self.stride
        if (self.planner or self.model or "navigator").lower() == "navigator":
            step_length = min(step_length, limits.speed * self.decision_period)
        steps = min(math.ceil(paper.max_steps * paper.stride / step_length - 1e-9), 1_000_000)
        budget = _DRY_STEPS if self.dry_run else steps
        scaled = {
            "preset": "industrial",
            "time_limit": _TIME_LIMIT,
            "thinking_time": 0.0,
            "scan": drivers.base.scan is not None,
            "map": drivers.base.map is not None,
            "drive": _drive_settings(limits),
            "goal": None,
            "jobs": "place" if self.instruction else "point",  # The prompt is checked for that kind.
            "body": drivers.base.footprint.body,
            "goal_radius": self.goal_radius or round(_GOAL_RADIUS_IN_STRIDES * self.stride, 6),
            "max_steps": self.max_steps or budget,
            "engine": "ros",
        }
        return validate(Settings, self.model_dump(include=set(Settings.model_fields)) | scaled, "Settings")

    def robot(self) -> Robot:
        """The part of the settings that the nodes need, with the loaded drivers and the scaled protocol."""
        drivers = load_drivers(self.drivers)
        protocol = self.as_evaluation(drivers).protocol
        return Robot(drivers, protocol, self.safety, self.dry_run, self.start_timeout)


def _drive_settings(limits: Limits) -> DriveSettings:
    """For planners to read. The base itself keeps to the driver file, which may be slower still."""
    values = limits.model_dump() | {"braking": limits.motion.deceleration}
    return DriveSettings(reverse_speed=0.0, **{key: max(value, 0.1) for key, value in values.items()})


def load_robot_settings(config: str | Path | None, options: Mapping[str, Any]) -> RobotSettings:
    if not (settings := load_as(RobotSettings, config, options)).drivers:
        raise InputError("Name the robot's drivers, as in --drivers turtlebot4,realsense.")
    return settings
