"""Every setting of `eval`."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.fields import (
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
from industrynav_ros.core.schema import Schema, plain
from industrynav_ros.core.settings_files import listed, load_as
from industrynav_ros.harness.run_folder import MAX_ROWS
from industrynav_ros.harness.settings import RowEntry, RunSettings
from industrynav_ros.models.settings import FreeMapping, ModelSettings
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.stack import NEVER_THE_ROOT, StackSettings, names_a_stack
from industrynav_ros.world.jobs import JobKind

SHIPPED = "shipped"
MAX_GRAPHS = 4
"""The most episodes that the engine `ros` runs at once."""
StrategyName = Literal["paper", "arrows", "point", "conversation"]


def _suite_name(text: str) -> str:
    """The seed may be a secret, so an error does not repeat it."""
    if (name := text.strip().lower()) != SHIPPED and not re.fullmatch(r"unseen:[0-9a-z]{1,64}", name):
        raise ValueError("Give shipped, or unseen:SEED with a seed of up to 64 letters and digits.")
    return name


SuiteName = Annotated[str, AfterValidator(_suite_name)]


def _job_kinds(value: Any) -> Any:
    if not isinstance(names := listed(value), list | tuple):
        return names
    given, known = [plain(str(name)) for name in names], get_args(JobKind)
    if wrong := [name for name in given if name not in known]:
        raise ValueError(unknown("kind of job", wrong[0], known))
    return tuple(kind for kind in known if kind in given)


JobKinds = Annotated[tuple[JobKind, ...], Field(min_length=1), BeforeValidator(_job_kinds)]


class Agent(ModelSettings):
    """Whoever drives in one row of a results table: the planner, its prompt, and the model behind it."""

    planner: Name | None = Field(None, description="A built-in planner or `module:Class`.")
    planner_options: FreeMapping = Field({}, description="For your own planner, as `context.options`.")
    strategy: StrategyName = Field("paper", description="How `vlm` asks: paper, arrows, point, conversation.")
    prompt: Name | None = Field(None, description="A Jinja template file in place of the shipped prompt.")
    history: int = Field(10, ge=0, le=1_000_000, description="How many past steps the prompt lists.")
    image: bool = Field(True, description="Whether the model sees the camera.")
    top_down: bool = Field(False, description="Whether the planner also gets the top-down view.")
    grounded: bool = Field(False, description="Whether the prompt lists the regions that depth shows.")
    shield: bool = Field(False, description="Veto a forward when depth shows something in the way.")

    @property
    def planner_name(self) -> str:
        return self.planner or ("vlm" if self.model else "mapper")

    @property
    def marks_top_down(self) -> bool:
        """Whether the top-down view has a scale and the goal. The paper's has neither."""
        return self.strategy != "paper"


class NavigationEntry(Agent, RowEntry):
    """An entry of `models`."""


class TaskChoice(Schema):
    """Which episodes a run has."""

    suite: SuiteName = Field(SHIPPED, description="`shipped`, or `unseen:SEED` for twelve new worlds.")
    jobs: JobKinds = Field(("point",), description="Kinds of job: point, place, object, route, pick_list.")
    worlds: Names = Field((), description="Names or files. Empty is every world of the suite.")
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

    @model_validator(mode="after")
    def _names_its_tasks_once(self) -> "TaskChoice":
        if (self.start is None) != (self.goal is None):
            raise ValueError("start and goal go together. Give both, as --start X,Y,YAW --goal X,Y.")
        if self.start is not None and self.tasks:
            raise ValueError("Give either tasks, or start and goal, but not both.")
        if self.start is not None and self.jobs != ("point",):
            raise ValueError("start and goal make a point job. Leave out --jobs.")
        return self


class Settings(Agent, Protocol, TaskChoice, RunSettings):
    models: tuple[NavigationEntry, ...] = Field(
        (), max_length=MAX_ROWS, description="Several rows to compare."
    )
    seed: Seed = Field(0, description="With the world, task and repeat, it sets all randomness.")
    engine: Literal["ros", "local", "dask"] | None = Field(  # type: ignore[assignment]
        None, description="Unset is `ros` where rclpy imports and `parallel` allows, and else `local`."
    )
    parallel: int = Field(1, ge=1, le=1024, description="Episodes at once. Unset is 48 for a hosted model.")
    namespace: Namespace | None = Field(None, description="Of the ROS graph.")
    out: Out | None = Field(None, description="The run folder. Unset is a new one under `runs/`.")
    record: bool = Field(True, description="Write a bag for each episode.")
    rviz: bool = Field(False, description="Pace and animate the steps, and show them in RViz.")
    real_time_factor: RealTimeFactor = Field(
        1.0, description="With `rviz` or the planner `cmd_vel`, world seconds in a second."
    )
    action_timeout: Timeout = Field(1800.0, description="Seconds that the ROS graph waits for an action.")
    stack: StackSettings = StackSettings()

    @model_validator(mode="before")
    @classmethod
    def _a_stack_implies_its_preset(cls, data: Any) -> Any:
        return {"preset": "industrial"} | data if isinstance(data, dict) and names_a_stack(data) else data

    @model_validator(mode="after")
    def _is_consistent(self) -> "Settings":
        if self.rviz and self.parallel > 1:
            raise ValueError("rviz shows one episode at a time. Leave out --parallel.")
        return self

    @classmethod
    def sweepable(cls) -> set[str]:
        """The protocol too, but for the monitor, which is a node of the whole run."""
        return super().sweepable() | Protocol.model_fields.keys() - {"monitor"}

    @property
    def protocol(self) -> Protocol:
        """It remembers which values were chosen, so that a world's own stride can replace only a default."""
        return Protocol(
            **{key: getattr(self, key) for key in self.model_fields_set & {*Protocol.model_fields}}
        )


def check_stack(settings: Settings, agents: Sequence[Agent]) -> None:
    """Raise an InputError for a setting that has no meaning with the planner `cmd_vel`."""
    if settings.namespace is not None and not settings.namespace.strip("/"):
        raise InputError(NEVER_THE_ROOT)
    unfit = {
        "preset=paper": (
            not settings.is_continuous,
            "drives in continuous time, under the preset industrial",
        ),
        f"--engine {settings.engine}": (settings.engine in ("local", "dask"), "is reached over ROS"),
        "--parallel": (settings.parallel > 1, "drives one episode at a time"),
        "the other rows of `models`": (len(agents) > 1, "has a run to itself"),
        "sweep": (bool(settings.sweep), "has a run to itself"),
        "stop_is_final": (settings.stop_is_final, "succeeds on arrival"),
        "shield": (agents[0].shield, "is obeyed as it is"),
        "top_down": (agents[0].top_down, "gets only a robot's sensors"),
        "monitor=external": (settings.monitor == "external", "is judged by the built-in monitor"),
    }
    for setting, (is_given, reason) in unfit.items():
        if is_given:
            raise InputError(f"A stack on cmd_vel {reason}. Leave out {setting}.")


def load_settings(config: str | Path | None = None, options: Mapping[str, Any] | None = None) -> Settings:
    return load_as(Settings, config, options)
