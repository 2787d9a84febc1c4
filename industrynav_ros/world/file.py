"""The world file: one YAML document that names assets of the kit and says where they stand."""

import math
import os
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import Field, field_validator, model_validator

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import read_bytes, write_atomically
from industrynav_ros.core.json_files import require_format
from industrynav_ros.core.outputs import (
    has_checksum,
    require_replaceable,
    would_overwrite,
    write_with_checksum,
)
from industrynav_ros.core.pose import Point
from industrynav_ros.core.schema import Handwritten, Schema, plain, validate
from industrynav_ros.core.yaml_files import read_yaml
from industrynav_ros.world.archive import MAX_BYTES, digest, read_archive
from industrynav_ros.world.assembly import Assembly
from industrynav_ros.world.city_data import CityData, pack, read_city_data
from industrynav_ros.world.entries import Metres, MoverEntry, Name, TaskEntry, ThingEntry, pose_of
from industrynav_ros.world.geography import Origin
from industrynav_ros.world.jobs import AnswerKey, JobKind
from industrynav_ros.world.mesh_data import Models, unpack_models
from industrynav_ros.world.model import Bounds, Kind, Task, World

FORMAT = 1
MAX_THINGS, MAX_MOVERS, MAX_TASKS = 60_000, 5_000, 10_000
MAX_SIDE: dict[Kind, int] = {"warehouse": 1_000, "city": 10_000}
MAX_ROUTE_METRES, MAX_ROUTE_WAYPOINTS = 100_000, 100_000
"""Of all routes together."""
_Text = Annotated[str, Field(max_length=2_000)]
_Degrees = tuple[Annotated[float, Field(ge=-89, le=89)], Annotated[float, Field(ge=-180, le=180)]]


class DataEntry(Schema):
    """A file beside this one. Its digest makes this file's hash stand for the whole world."""

    file: str = Field(min_length=1)
    sha256: str

    @field_validator("file")
    @classmethod
    def _is_bare(cls, name: str) -> str:
        if {"/", "\\", "\0"} & set(name):
            raise ValueError(f"{name!r:.60} has a folder in it. Name a file beside the world file.")
        return name


class WorldFile(Handwritten):
    format: Annotated[int, Field(ge=1)]
    name: Name
    kind: Kind = "warehouse"
    description: _Text = ""
    credit: _Text = ""
    origin: _Degrees | None = None
    """Latitude and longitude."""
    data: DataEntry | None = None
    meshes: DataEntry | None = None
    """The models of an imported scene."""
    bounds: tuple[Metres, Metres, Metres, Metres]
    protocol: dict[Literal["stride", "goal_radius"], Annotated[float, Field(ge=0.05, le=10)]] = Field(
        default={}
    )
    lacks: dict[JobKind, _Text] = Field(default={})
    """Why a signed world has no job of some kind."""
    tasks: tuple[TaskEntry, ...] = Field((), max_length=MAX_TASKS)
    movers: tuple[MoverEntry, ...] = Field((), max_length=MAX_MOVERS)
    things: tuple[ThingEntry, ...] = Field(max_length=MAX_THINGS)

    @model_validator(mode="after")
    def _is_within_limits(self) -> "WorldFile":
        west, south, east, north = self.bounds
        sides, legs = (east - west, north - south), [leg for mover in self.movers for leg in mover.legs()]
        if min(sides) < 1:
            raise ValueError("bounds: Give [west, south, east, north], with at least 1 m between them.")
        if max(sides) > MAX_SIDE[self.kind]:
            raise ValueError(
                f"bounds: A side of {max(sides):g} m is past the limit of {MAX_SIDE[self.kind]:,} m "
                f"for a {self.kind}. Give them in metres."
            )
        if sum(legs) > MAX_ROUTE_METRES or len(legs) > MAX_ROUTE_WAYPOINTS:
            raise ValueError(
                f"movers: The routes are past the limit of {MAX_ROUTE_METRES:,} m or "
                f"{MAX_ROUTE_WAYPOINTS:,} waypoints in all. Shorten them."
            )
        return self

    @model_validator(mode="after")
    def _is_consistent(self) -> "WorldFile":
        ids = Counter(task.id.casefold() for task in self.tasks)  # Some disks ignore letter case.
        if twice := [name for name, count in ids.items() if count > 1]:
            raise ValueError(f"tasks: Two tasks have the same id, {twice[0]}. Rename one.")
        if self.kind == "city" and (self.movers or self.tasks or not self.origin):
            raise ValueError(
                "A city needs an origin. Its movers are recorded in its data, and it takes no tasks."
            )
        if self.kind != "city" and self.data:
            raise ValueError("data: Only a city has data beside it. Add `kind: city`.")
        if self.meshes and (self.kind == "city" or not self.meshes.file.endswith(".npz")):
            raise ValueError("meshes: Only a warehouse has them, in the .npz file that its import wrote.")
        return self


def read_world_file(path: Path) -> WorldFile:
    if path.suffix.lower() in (".sdf", ".world", ".gltf", ".glb", ".dae", ".obj", ".stl"):
        raise InputError(f"{path} is a 3D scene. Make a world of it with `industrynav world import-scene`.")
    data = read_yaml(path)
    require_format(data, FORMAT, path)
    if data is None:
        raise InputError(f"{path} is empty. A world file needs at least format, name, bounds and things.")
    if isinstance(data, dict) and {"image", "resolution"} <= {plain(str(key)) for key in data}:
        raise InputError(f"{path} is a floor plan. Make a world of it with `industrynav world import-map`.")
    return validate(WorldFile, data, str(path))


def write_world_file(file: WorldFile, path: Path) -> None:
    """Raises an InputError if that would replace a file that we did not write."""
    if not _holds(path, (text := world_text(file)).encode()):
        require_replaceable(path)
        write_with_checksum(path, text)


def _holds(path: Path, content: bytes) -> bool:
    """Whoever wrote such a file, there is nothing to replace."""
    return os.path.isfile(path) and path.stat().st_size == len(content) and read_bytes(path, None) == content  # noqa: PTH113


def world_text(file: WorldFile) -> str:
    """An entry a line, so that the file is easy to edit and to compare."""
    lines = []
    for key, value in file.model_dump(mode="json", exclude_defaults=True).items():
        if key in ("tasks", "movers", "things") and value:
            lines += [f"{key}:", *(f"  - {_inline(entry)}" for entry in value)]
        else:
            lines.append(f"{key}: {_inline(value)}")
    return "\n".join(lines) + "\n"


def write_city(file: WorldFile, city: CityData, path: Path) -> None:
    """Write the world file and, beside it, its data."""
    beside = path.with_suffix(".npz")
    content = pack(city, beside)
    data = validate(DataEntry, {"file": beside.name, "sha256": digest(content)}, f"{path}: data")
    file = file.model_copy(update={"data": data})
    if not _holds(path, world_text(file).encode()):
        require_replaceable(path)
    if os.path.lexists(beside) and not _holds(beside, content):
        earlier = read_world_file(path).data if has_checksum(path) else None
        if earlier is None or earlier.sha256 != digest(read_bytes(beside, MAX_BYTES)):
            raise would_overwrite(beside)
    write_atomically(beside, content)
    write_world_file(file, path)


def mesh_file(file: WorldFile, source: Path) -> Path | None:
    """The meshes beside the world file `source`, if it has any."""
    return _beside(source, file.meshes.file, "meshes") if file.meshes else None


def copy_meshes(file: WorldFile, source: Path, folder: Path) -> None:
    """Bring the meshes of the world file `source` to a folder that gets a copy of it, under any name."""
    if file.meshes and (path := mesh_file(file, source)):
        write_meshes(read_archive(path, file.meshes.sha256), folder / path.name)


def write_meshes(archive: bytes, path: Path) -> None:
    """They are named by their contents, so that no import replaces those of another world."""
    if not _holds(path, archive):
        if os.path.lexists(path):
            raise would_overwrite(path)
        write_atomically(path, archive)


def _inline(value: Any) -> str:
    text = yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=math.inf)
    return text.strip()[1:-1]


def load_world(path: Path) -> World:
    return build_world(read_world_file(path), str(path))


def build_world(file: WorldFile, source: str = "world", models: Models | None = None) -> World:
    """`source` is the file's path, beside which lie a city's data or, without `models`, a scene's meshes."""
    if models is None and file.meshes and (path := mesh_file(file, Path(source))):
        models = unpack_models(read_archive(path, file.meshes.sha256), path)
    assembly = Assembly(models)
    world = World(
        name=file.name,
        kind=file.kind,
        description=file.description,
        bounds=Bounds(*file.bounds),
        protocol={str(key): value for key, value in file.protocol.items()},
        things=assembly.things(file.things, source),
        movers=assembly.movers(file.movers, source),
        tasks=tuple(map(build_task, file.tasks)),
        origin=Origin(*file.origin) if file.origin else None,
        credit=file.credit,
    )
    if not file.data:
        return world
    path = _beside(Path(source), file.data.file, "data")
    city = read_city_data(path, file.data.sha256)
    # The world file's own things come last, so that adding one renumbers no other.
    return replace(
        world,
        things=(*assembly.things(city.things, path), *world.things),
        movers=assembly.movers(city.movers, path),
        places=city.places,
        streets=city.streets,
        trips=city.trips,
    )


def _beside(source: Path, name: str, key: str) -> Path:
    """Both files may be links, as `colcon build --symlink-install` makes them, but to one folder."""
    path, folders = source.parent / name, (_real(source.parent), _real(source).parent)
    if _real(path).parent not in folders:
        raise InputError(f"{source}: {key}.file: {name} is not a file in the same folder. Copy it there.")
    if not os.path.lexists(path):
        whole = "A city" if key == "data" else "An imported scene"
        raise InputError(
            f"{source}: {key}.file: There is no {path}. {whole} is two files; keep them together."
        )
    return path


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Before Python 3.13, `resolve` raises on a loop of links.


def build_task(entry: TaskEntry) -> Task:
    start, goal = pose_of(entry.start), Point(*entry.goal)
    task = Task(entry.id, start, goal, entry.difficulty, entry.optimal_steps, entry.optimal_length)
    if entry.kind == "point":
        return task
    key = AnswerKey(tuple(own.area for own in entry.destinations), tuple(own.area for own in entry.via))
    return replace(task, kind=entry.kind, instruction=entry.instruction, key=key)
