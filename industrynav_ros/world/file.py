"""The world file: one YAML document that names assets of the kit and says where they stand."""

import math
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import Field, JsonValue, model_validator

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import require_format, write_atomically
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.core.schema import Schema, validate
from industrynav_ros.core.yaml_files import read_yaml
from industrynav_ros.world.kit.catalog import build_asset
from industrynav_ros.world.model import Bounds, Difficulty, Mover, Task, Thing, World
from industrynav_ros.world.route import Route

FORMAT = 1
FARTHEST = 10_000
Metres = Annotated[float, Field(ge=-FARTHEST, le=FARTHEST)]
Name = Annotated[str, Field(pattern=r"^\w[\w.-]*$", max_length=80)]
"""Names become folder names, so they hold no separator."""
Placement = tuple[Metres, Metres, float]
"""x, y and yaw in degrees."""


class ThingEntry(Schema):
    asset: str
    at: Placement = (0.0, 0.0, 0.0)
    z: Metres = 0.0
    options: dict[str, JsonValue] = Field(default={})


class MoverEntry(Schema):
    asset: str
    route: tuple[tuple[Metres, Metres], ...] = Field(min_length=2, max_length=10_000)
    closed: bool = False
    offset: float = 0.0
    speed_factor: float = Field(1.0, gt=0, le=2)
    options: dict[str, JsonValue] = Field(default={})

    @model_validator(mode="after")
    def _can_be_followed(self) -> "MoverEntry":
        if self.closed and len(self.route) < 3:
            raise ValueError("A closed route needs at least three waypoints.")
        if any(a == b for a, b in pairwise(self.route + self.route[: self.closed])):
            raise ValueError("The route repeats a waypoint. Remove one; a closed route joins its own ends.")
        return self


class TaskEntry(Schema):
    id: Name
    start: Placement
    goal: tuple[Metres, Metres]
    difficulty: Difficulty | None = None
    optimal_steps: int | None = Field(None, ge=1)
    optimal_length: float | None = Field(None, ge=0)


class WorldFile(Schema):
    format: Annotated[int, Field(ge=1)]
    name: Name
    kind: Literal["warehouse"] = "warehouse"
    description: str = ""
    bounds: tuple[Metres, Metres, Metres, Metres]
    protocol: dict[Literal["stride", "goal_radius"], Annotated[float, Field(ge=0.05, le=10)]] = Field(
        default={}
    )
    tasks: tuple[TaskEntry, ...] = ()
    movers: tuple[MoverEntry, ...] = Field((), max_length=5_000)
    things: tuple[ThingEntry, ...] = Field(max_length=60_000)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, data: Any) -> Any:
        """Deleting the last task leaves `tasks:` with no value, which plainly means none."""
        return (
            {key: value for key, value in data.items() if value is not None}
            if isinstance(data, dict)
            else data
        )

    @model_validator(mode="after")
    def _is_consistent(self) -> "WorldFile":
        west, south, east, north = self.bounds
        if west >= east or south >= north:
            raise ValueError("bounds: Give [west, south, east, north], with some floor between them.")
        if len({task.id for task in self.tasks}) < len(self.tasks):
            raise ValueError("tasks: Two tasks have the same id. Rename one.")
        return self


def read_world_file(path: Path) -> WorldFile:
    data = read_yaml(path)
    require_format(data, FORMAT, path)
    if data is None:
        raise InputError(f"{path} is empty. A world file needs at least format, name, bounds and things.")
    if isinstance(data, dict) and {"image", "resolution"} <= data.keys():
        raise InputError(f"{path} is a floor plan. Make a world of it with `industrynav world import-map`.")
    return validate(WorldFile, data, str(path))


def write_world_file(file: WorldFile, path: Path) -> None:
    """Write an entry a line, so that the file is easy to edit and to compare."""
    lines = []
    for key, value in file.model_dump(mode="json", exclude_defaults=True).items():
        if key in ("tasks", "movers", "things") and value:
            lines += [f"{key}:", *(f"  - {_inline(entry)}" for entry in value)]
        else:
            lines.append(f"{key}: {_inline(value)}")
    write_atomically(path, "\n".join(lines) + "\n")


def _inline(value: Any) -> str:
    text = yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=math.inf)
    return text.strip()[1:-1]


def load_world(path: Path) -> World:
    return build_world(read_world_file(path), str(path))


def build_world(file: WorldFile, source: str = "world") -> World:
    return World(
        name=file.name,
        kind=file.kind,
        description=file.description,
        bounds=Bounds(*file.bounds),
        protocol={str(key): value for key, value in file.protocol.items()},
        things=tuple(_thing(entry, f"{source}: things[{i}]") for i, entry in enumerate(file.things)),
        movers=tuple(_mover(entry, f"{source}: movers[{i}]") for i, entry in enumerate(file.movers)),
        tasks=tuple(map(build_task, file.tasks)),
    )


def build_task(entry: TaskEntry) -> Task:
    start, goal = _pose(entry.start), Point(*entry.goal)
    return Task(entry.id, start, goal, entry.difficulty, entry.optimal_steps, entry.optimal_length)


def _thing(entry: ThingEntry, place: str) -> Thing:
    return Thing(build_asset(entry.asset, entry.options, place), _pose(entry.at), entry.z)


def _mover(entry: MoverEntry, place: str) -> Mover:
    asset = build_asset(entry.asset, entry.options, place)
    if asset.gait is None:
        raise InputError(f"{place}: A {entry.asset} cannot move. List it under things instead.")
    return Mover(asset, Route(entry.route, entry.closed), entry.offset, entry.speed_factor)


def _pose(placement: Placement) -> Pose:
    x, y, yaw_deg = placement
    return Pose(x, y, math.radians(yaw_deg)).rounded()
