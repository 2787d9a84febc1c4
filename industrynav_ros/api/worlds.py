"""Listing, drawing, checking, generating and importing worlds."""

import io
import math
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import write_atomically
from industrynav_ros.core.protocol import Protocol
from industrynav_ros.sim import check
from industrynav_ros.sim.tasks import GRADES, MOST_STEPS, sample_tasks
from industrynav_ros.world.file import WorldFile, build_world, load_world, read_world_file, write_world_file
from industrynav_ros.world.floor_plan.scene import read_scene
from industrynav_ros.world.generate.layouts import LAYOUTS, SHIPPED_SEEDS
from industrynav_ros.world.generate.warehouse import PAPER_SIZE, generate_warehouse
from industrynav_ros.world.library import find_world, require_warehouse, shipped_cities, shipped_worlds

_ATTEMPTS = 4
_OWN_STRIDE = (
    "The site is too small or tight for the paper's stride. The world stores a stride of {stride:g} m and a "
    "goal radius of {goal_radius:g} m, so its scores do not compare with other worlds'."
)


@dataclass(frozen=True)
class WorldSummary:
    name: str
    kind: str
    tasks: int
    description: str


@dataclass(frozen=True)
class ImportedMap:
    file: WorldFile
    notes: tuple[str, ...]
    """What was mended, assumed or chosen, for the user to read."""


def list_worlds() -> list[WorldSummary]:
    files = map(read_world_file, (shipped_worlds() | shipped_cities()).values())
    return [WorldSummary(file.name, file.kind, len(file.tasks), file.description) for file in files]


def show_world(world: str | Path, out: str | Path | None = None) -> Path:
    """Write a PNG of the plan, routes, tasks and sample views, by default NAME.png, and give its path."""
    from industrynav_ros.report.city_sheet import city_sheet  # Nothing else here draws.
    from industrynav_ros.report.world_sheet import world_sheet

    loaded = load_world(find_world(world))
    path, image = Path(out or f"{loaded.name}.png"), io.BytesIO()
    if path.suffix.lower() != ".png":
        raise InputError(f"The picture is a PNG. Give a name that ends in .png, not {path}.")
    (city_sheet if loaded.kind == "city" else world_sheet)(loaded).save(image, "PNG")
    write_atomically(path, image.getvalue())
    return path


def check_world(world: str | Path) -> check.WorldCheck:
    """Check the movers' routes and prove every task again. A sound world has no `problems`."""
    loaded = load_world(find_world(world))
    return check.check_world(loaded, loaded.rules())


def renew_tasks(world: str | Path, out: str | Path, seed: int = 0) -> WorldFile:
    """Write a copy of a world with four newly chosen and proved tasks in place of its own."""
    path = find_world(world)
    return _written(_with_tasks(require_warehouse(read_world_file(path)), checked_seed(seed), str(path)), out)


def generate_world(
    out: str | Path, layout: str | None = None, seed: int = 100, size: tuple[float, float] = PAPER_SIZE
) -> WorldFile:
    return _written(make_world(layout, seed, size), out)


def make_world(layout: str | None, seed: int, size: tuple[float, float] = PAPER_SIZE) -> WorldFile:
    """A warehouse with four proved tasks, one of each grade if any of the seed's first scenes allows it.

    Without a layout, the seed picks one: consecutive seeds go through all twelve.
    """
    layout = list(LAYOUTS)[(checked_seed(seed) - 1) % len(LAYOUTS)] if layout is None else layout
    files = []
    for attempt in range(_ATTEMPTS):
        scene = generate_warehouse(layout, checked_seed(seed), size, attempt)
        with suppress(InputError):
            files.append(_with_tasks(scene, seed, scene.name))
        if files and _grades(files[-1]) == len(GRADES):
            break
    if not files:
        raise InputError(f"No {layout} hall of this size and seed has room for four tasks. Make it larger.")
    best = max(files, key=_grades)
    shipped = seed == SHIPPED_SEEDS[layout] and tuple(size) == PAPER_SIZE
    return best.model_copy(update={"name": layout}) if shipped else best


def import_map(map_file: str | Path, out: str | Path, seed: int = 0) -> ImportedMap:
    """Write a world with movers and proved tasks from a `map_server` YAML file, in that map's frame.

    The world is named after `out`, since most maps are called "map".
    """
    if Path(map_file).resolve() == Path(out).resolve():
        raise InputError(f"The world would replace the map {map_file}. Write it to another file.")
    scene = read_scene(Path(map_file), checked_seed(seed), Path(out).stem)
    for stride in scene.strides:
        with suppress(InputError):
            file = _with_tasks(
                scene.file.model_copy(update={"protocol": _scaled(stride)}), seed, str(map_file)
            )
            break
    else:
        raise InputError(f"{map_file} has no room for four tasks, even with a stride of {stride:g} m.")
    notes = (*scene.notes, _OWN_STRIDE.format_map(_scaled(stride))) if file.protocol else scene.notes
    return ImportedMap(_written(file, out), (*notes, *_short_tasks(file)))


def _short_tasks(file: WorldFile) -> list[str]:
    longest = max(task.optimal_length or 0.0 for task in file.tasks)
    if longest > math.dist(file.bounds[:2], file.bounds[2:]) / 4:
        return []
    note = (
        f"The longest task is only {longest:g} m, since a task has at most {MOST_STEPS} steps and narrow "
        "doors or specks of noise force a short stride. Erase the specks, or run tasks of your own with "
        "--start, --goal and a larger max_steps."
    )
    return [note]


def _scaled(stride: float) -> dict[str, float]:
    """What a world must store to have this stride, with the goal radius in the paper's proportion."""
    paper = Protocol()
    radius = round(paper.goal_radius * stride / paper.stride, 2)
    return {} if stride == paper.stride else {"stride": stride, "goal_radius": radius}


def _grades(file: WorldFile) -> int:
    return len({task.difficulty for task in file.tasks})


def _with_tasks(file: WorldFile, seed: int, source: str) -> WorldFile:
    world = build_world(file, source)
    return file.model_copy(update={"tasks": sample_tasks(world, world.rules(), seed)})


def checked_seed(seed: int) -> int:
    if not (isinstance(seed, Integral) and 0 <= seed < 2**64):
        raise InputError(f"A seed is a whole number from 0 to 2**64 - 1, not {seed!s:.40}.")
    return seed


def world_path(out: str | Path) -> Path:
    if Path(out).suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"A world is a YAML file. Give a name that ends in .yaml, not {out}.")
    return Path(out)


def _written(file: WorldFile, out: str | Path) -> WorldFile:
    write_world_file(file, world_path(out))
    return file
