"""Every setting of an evaluation, and the kinds of value that other commands' settings share."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, model_validator

from industrynav_ros.core.fields import (
    Dollars,
    Goal,
    Name,
    Names,
    Namespace,
    Out,
    RealTimeFactor,
    Seed,
    Start,
    Timeout,
)
from industrynav_ros.core.settings_files import load_as
from industrynav_ros.navigation.agent import Agent
from industrynav_ros.navigation.protocol import Protocol


class Row(Agent):
    """An entry of `models`. What it leaves out comes from the top level."""

    label: str | None = Field(None, min_length=1, max_length=120)
    id: Name | None = Field(None, description="Another name for `model`.")
    withdrawn: bool | date = Field(False, description="True, or the day from which its model is not served.")


class Settings(Agent, Protocol):
    preset: Literal["paper"] = Field("paper", description="The set of defaults.")
    models: tuple[Row, ...] = Field((), max_length=500, description="Several rows to compare in one run.")
    worlds: Names = Field((), description="Names or files. Empty is every shipped world.")
    tasks: Names = Field((), description="Task ids, as `t1` or `WORLD-t1`. Empty is all.")
    start: Start | None = Field(None, description="x, y and yaw in degrees of a task of your own.")
    goal: Goal | None = Field(None, description="x and y of its goal.")
    limit: int | None = Field(
        None,
        ge=1,
        le=10**9,
        description="Run only so many episodes of each row, spread over worlds and grades.",
    )
    repeats: int = Field(1, ge=1, le=1000, description="Attempts at each task.")
    seed: Seed = Field(0, description="With the world, task and repeat, it sets all randomness.")
    engine: Literal["ros", "local", "dask"] | None = Field(
        None, description="Unset is `ros` wherever rclpy imports, and `local` elsewhere."
    )
    parallel: int = Field(1, ge=1, le=1024, description="Episodes at once; at most 4 on ROS.")
    namespace: Namespace | None = Field(None, description="Of the ROS graph.")
    scheduler: Name | None = Field(None, description="A Dask scheduler's address. Unset starts one here.")
    out: Out | None = Field(None, description="The run folder. Unset is a new one under `runs/`.")
    record: bool = Field(True, description="Write a bag for each episode.")
    rviz: bool = Field(False, description="Pace and animate the steps, and show them in RViz.")
    real_time_factor: RealTimeFactor = Field(1.0, description="With `rviz`, world seconds shown in a second.")
    cost_limit: Dollars | None = Field(None, description="Stop once the run has spent so many dollars.")
    action_timeout: Timeout = Field(1800.0, description="Seconds that the ROS graph waits for an action.")

    @model_validator(mode="after")
    def _is_consistent(self) -> "Settings":
        if (self.start is None) != (self.goal is None):
            raise ValueError("start and goal go together. Give both, as --start X,Y,YAW --goal X,Y.")
        if self.start is not None and self.tasks:
            raise ValueError("Give either tasks, or start and goal, but not both.")
        if self.scheduler and self.engine != "dask":
            raise ValueError("scheduler is for the Dask engine. Add --engine dask.")
        if self.rviz and self.parallel > 1:
            raise ValueError("rviz shows one episode at a time. Leave out --parallel.")
        return self

    @property
    def protocol(self) -> Protocol:
        """It remembers which values were chosen, so that a world's own stride can replace only a default."""
        return Protocol(
            **{key: getattr(self, key) for key in self.model_fields_set & {*Protocol.model_fields}}
        )


def load_settings(config: str | Path | None = None, options: Mapping[str, Any] | None = None) -> Settings:
    return load_as(Settings, config, options)
