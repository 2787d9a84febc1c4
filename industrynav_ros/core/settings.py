"""Every setting of an evaluation, and how a file and options combine into them."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from industrynav_ros.core.agent import LONGEST_WAIT, Agent, Name
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import user_path
from industrynav_ros.core.protocol import Protocol
from industrynav_ros.core.resources import shipped
from industrynav_ros.core.schema import Schema, plain, validate
from industrynav_ros.core.yaml_files import read_yaml

S = TypeVar("S", bound=Schema)
MAX_FILE_BYTES = 2**20
MAX_KEYS, MAX_LEVELS = 500, 16


def _listed(value: Any) -> Any:
    """Lists may be written as on the command line: `a,b`."""
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    if isinstance(value, int | os.PathLike):
        value = [value]
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [os.fspath(item) if isinstance(item, os.PathLike) else item for item in value]
    return value


def _ros_name(name: str) -> str:
    if len(name) > 100 or not re.fullmatch(r"/?([A-Za-z]\w*(/|$))*", name, re.ASCII):
        raise ValueError(
            f"{name!r:.110} is no ROS name. Use ASCII letters, digits and _, starting with a letter."
        )
    return name


def _parts(form: str) -> BeforeValidator:
    def split(value: Any) -> Any:
        if isinstance(parts := _listed(value), list) and len(parts) != len(form.split(",")):
            raise ValueError(f"Give {form}, not {value!r:.60}.")
        return parts

    return BeforeValidator(split)


_Coordinate = Annotated[float, Field(ge=-1e7, le=1e7)]
Goal = Annotated[tuple[_Coordinate, _Coordinate], _parts("X,Y")]
Start = Annotated[tuple[_Coordinate, _Coordinate, _Coordinate], _parts("X,Y,YAW")]
Seed = Annotated[int, Field(ge=0, lt=2**64)]
Namespace = Annotated[str, AfterValidator(_ros_name)]
AnyCase = BeforeValidator(lambda value: value)
RealTimeFactor = Annotated[float, Field(ge=0.01, le=100)]
Names = Annotated[tuple[Name, ...], Field(max_length=100_000), BeforeValidator(_listed)]


class Row(Agent):
    """An entry of `models`. What it leaves out comes from the top level."""

    label: str | None = Field(None, min_length=1, max_length=120)
    id: Name | None = Field(None, description="Another name for `model`.")


class Settings(Agent, Protocol):
    preset: Literal["paper"] = Field("paper", description="The set of defaults.")
    models: tuple[Row, ...] = Field((), max_length=500, description="Several rows to compare in one run.")
    worlds: Names = Field((), description="Names or files. Empty is every shipped world.")
    tasks: Names = Field((), description="Task ids, as `t1` or `WORLD-t1`. Empty is all.")
    start: Start | None = Field(None, description="x, y and yaw in degrees of a task of your own.")
    goal: Goal | None = Field(None, description="x and y of its goal.")
    limit: int | None = Field(
        None, ge=1, le=10**9, description="Run only the first so many episodes of each row."
    )
    repeats: int = Field(1, ge=1, le=1000, description="Attempts at each task.")
    seed: Seed = Field(0, description="With the world, task and repeat, it sets all randomness.")
    engine: Literal["ros", "local", "dask"] | None = Field(
        None, description="Unset is `ros` wherever rclpy imports, and `local` elsewhere."
    )
    parallel: int = Field(1, ge=1, le=1024, description="Episodes at once; at most 4 on ROS.")
    namespace: Namespace | None = Field(None, description="Of the ROS graph.")
    scheduler: Name | None = Field(None, description="A Dask scheduler's address. Unset starts one here.")
    out: Annotated[Path, AfterValidator(user_path)] | None = Field(
        None, description="The run folder. Unset is a new one under `runs/`."
    )
    record: bool = Field(True, description="Write a bag for each episode.")
    rviz: bool = Field(False, description="Pace and animate the steps, and show them in RViz.")
    real_time_factor: RealTimeFactor = Field(1.0, description="With `rviz`, world seconds shown in a second.")
    cost_limit: float | None = Field(
        None, ge=0, le=1e9, description="Stop once the run has spent so many dollars."
    )
    action_timeout: float = Field(
        1800.0, gt=0, le=LONGEST_WAIT, description="Seconds that the ROS graph waits for an action."
    )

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


def load_as(schema: type[S], config: str | Path | None, options: Mapping[str, Any] | None) -> S:
    """Defaults, then the file, then `options`. A key may be dotted, as in `body.radius`."""
    source = "Settings" if config is None else f"Settings from {config} and options"
    return validate(schema, read_settings(config, options), source)


def read_settings(config: str | Path | None, options: Mapping[str, Any] | None) -> dict[str, Any]:
    """The file with the options merged over it, not yet checked against a schema."""
    data = {} if config is None else _read_config(_find_config(config))
    for key, value in (options or {}).items():
        data = _merged(data, _tidied({key: value}, "Settings"))
    return data


def _find_config(config: str | Path) -> Path:
    path = user_path(config)
    if len(path.parts) > 1 or os.path.lexists(path):
        return path
    named = {file.stem: file for file in shipped("config").glob("*.yaml")}
    return named.get(path.name.lower().removesuffix(".yaml"), path)


def _read_config(path: Path) -> dict[str, Any]:
    data = read_yaml(path, MAX_FILE_BYTES)
    if not isinstance(data, dict | None):
        raise InputError(f"{path}: a settings file holds lines of 'key: value', such as 'max_steps: 70'.")
    return _anchored(_tidied(data or {}, path), path.parent)


def _tidied(data: dict[Any, Any], source: object, depth: int = 0) -> dict[str, Any]:
    """With each key in its plain spelling, and dots as nesting, so that options meet the file's keys."""
    found: dict[str, Any] = {}
    for written, value in data.items():
        first, *inner = str(written).split(".")
        if depth + len(inner) > MAX_LEVELS or len(data) > MAX_KEYS:
            raise InputError(f"{source}: this is past the limit of {MAX_KEYS} keys or {MAX_LEVELS} levels.")
        key, nested = plain(first), reduce(lambda held, part: {part: held}, reversed(inner), value)
        entry = nested if key == "extra_body" else _tidied_within(nested, source, depth + 1)
        if key in found and _clash(found[key], entry):
            raise InputError(f"{source}: {written!s:.60} is given twice, in two spellings. Remove one.")
        found[key] = _merged(found.get(key), entry)
    return found


def _tidied_within(value: Any, source: object, depth: int) -> Any:
    if isinstance(value, list):
        return [_tidied(row, source, depth) if isinstance(row, dict) else row for row in value]
    return _tidied(value, source, depth) if isinstance(value, dict) else value


def _clash(one: Any, other: Any) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        return any(_clash(one[key], other[key]) for key in one.keys() & other.keys())
    return True


def _anchored(data: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Find a prompt, planner or world beside the settings file, from wherever the command is run."""

    def beside(name: Any) -> Any:
        with suppress(TypeError, OSError):  # The schema says what is wrong with such a name.
            return str(folder / name) if (folder / name).is_file() else name
        return name

    found: dict[str, Any] = {key: beside(data[key]) for key in ("prompt", "world") if key in data}
    if isinstance(planner := data.get("planner"), str) and ".py:" in planner:
        file, _, name = planner.rpartition(":")
        found["planner"] = f"{beside(file)}:{name}"
    if isinstance(worlds := _listed(data.get("worlds")), list):
        found["worlds"] = [beside(world) for world in worlds]
    if isinstance(rows := data.get("models"), list):
        found["models"] = [_anchored(row, folder) if isinstance(row, dict) else row for row in rows]
    return data | found


def _merged(base: Any, update: Any) -> Any:
    if isinstance(base, dict) and isinstance(update, dict):
        return base | {key: _merged(base.get(key), value) for key, value in update.items()}
    return update
