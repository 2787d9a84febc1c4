"""The world file: one YAML document that names assets of the kit and says where they stand."""

import math
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import Field, JsonValue, model_validator

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import require_format, write_atomically
from industrynav_ros.core.pose import Point
from industrynav_ros.core.schema import Schema, validate
from industrynav_ros.core.yaml_files import read_yaml
from industrynav_ros.world.city_data import CityData, digest, pack, read_city_data
from industrynav_ros.world.entries import Metres, Placement, ThingEntry, build_thing, pose_of
from industrynav_ros.world.geography import Origin
from industrynav_ros.world.kit.catalog import build_asset
from industrynav_ros.world.model import Bounds, Difficulty, Kind, Mover, Task, World
from industrynav_ros.world.route import Route

FORMAT = 1
Name = Annotated[str, Field(pattern=r"^\w[\w.-]*$", max_length=80)]
"""Names become folder names, so they hold no separator."""


class DataEntry(Schema):
    """A city's bulk. The digest ties it to this file, so that this file's hash stands for the whole world."""

    file: str = Field(pattern=r"^[^/\\\x00]+$")
    sha256: str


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
    kind: Kind = "warehouse"
    description: str = ""
    credit: str = ""
    origin: tuple[Annotated[float, Field(ge=-89, le=89)], Annotated[float, Field(ge=-180, le=180)]] | None = (
        None
    )
    """Latitude and longitude."""
    data: DataEntry | None = None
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
        if self.kind == "city" and (self.movers or self.tasks or not self.origin):
            raise ValueError(
                "A city needs an origin. Its movers are recorded in its data, and it takes no tasks."
            )
        if self.kind != "city" and self.data:
            raise ValueError("data: Only a city has data beside it. Add `kind: city`.")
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


def write_city(file: WorldFile, city: CityData, path: Path) -> WorldFile:
    """Write the world file and, beside it, its data."""
    content, beside = pack(city), path.with_suffix(".npz")
    file = file.model_copy(update={"data": DataEntry(file=beside.name, sha256=digest(content))})
    write_atomically(beside, content)
    write_world_file(file, path)
    return file


def _inline(value: Any) -> str:
    text = yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=math.inf)
    return text.strip()[1:-1]


def load_world(path: Path) -> World:
    return build_world(read_world_file(path), str(path))


def build_world(file: WorldFile, source: str = "world") -> World:
    """`source` is the file's path, beside which a city's data lies."""
    world = World(
        name=file.name,
        kind=file.kind,
        description=file.description,
        bounds=Bounds(*file.bounds),
        protocol={str(key): value for key, value in file.protocol.items()},
        things=tuple(build_thing(entry, f"{source}: things[{i}]") for i, entry in enumerate(file.things)),
        movers=tuple(_mover(entry, f"{source}: movers[{i}]") for i, entry in enumerate(file.movers)),
        tasks=tuple(map(build_task, file.tasks)),
        origin=Origin(*file.origin) if file.origin else None,
        credit=file.credit,
    )
    return _with_data(world, _beside(Path(source), file.data.file), file.data.sha256) if file.data else world


def _beside(source: Path, name: str) -> Path:
    """Both files may be links, as `colcon build --symlink-install` makes them, but to one folder."""
    path, folders = source.parent / name, (source.parent.resolve(), source.resolve().parent)
    with suppress(OSError):  # Reading it will say why.
        if path.exists() and not (path.is_file() and path.resolve().parent in folders):
            raise InputError(f"{source}: data.file: {name} is not a file in the same folder. Copy it there.")
    return path


def _with_data(world: World, path: Path, sha256: str) -> World:
    """The world file's own things come last, so that adding one renumbers no other."""
    city = read_city_data(path, sha256)
    things = (build_thing(entry, f"{path}: things[{i}]") for i, entry in enumerate(city.things))
    movers = (
        Mover(build_asset(each.asset, each.options, f"{path}: movers[{i}]"))
        for i, each in enumerate(city.movers)
    )
    return replace(
        world,
        things=(*things, *world.things),
        movers=tuple(movers),
        places=city.places,
        streets=city.streets,
        trips=city.trips,
    )


def build_task(entry: TaskEntry) -> Task:
    start, goal = pose_of(entry.start), Point(*entry.goal)
    return Task(entry.id, start, goal, entry.difficulty, entry.optimal_steps, entry.optimal_length)


def _mover(entry: MoverEntry, place: str) -> Mover:
    asset = build_asset(entry.asset, entry.options, place)
    if asset.gait is None:
        raise InputError(f"{place}: A {entry.asset} cannot move. List it under things instead.")
    return Mover(asset, Route(entry.route, entry.closed), entry.offset, entry.speed_factor)
