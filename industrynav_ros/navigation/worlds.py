"""Checking, generating, signing and importing warehouses with proved tasks, and those to train in."""

import math
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import user_path
from industrynav_ros.core.outputs import require_replaceable
from industrynav_ros.core.schema import plain
from industrynav_ros.navigation.protocol import Protocol, protocol_for
from industrynav_ros.navigation.signed_worlds import find_any_world, signed_world
from industrynav_ros.navigation.sim import check
from industrynav_ros.navigation.sim.tasks import GRADES, MOST_STEPS, sample_tasks
from industrynav_ros.navigation.world_cache import cached_world
from industrynav_ros.world.entries import as_name
from industrynav_ros.world.file import (
    WorldFile,
    build_world,
    copy_meshes,
    load_world,
    read_world_file,
    write_meshes,
    write_world_file,
)
from industrynav_ros.world.floor_plan.scene import ImportedPlan, read_scene
from industrynav_ros.world.generate.layouts import LAYOUTS, RESERVED_SEEDS, SHIPPED_SEEDS
from industrynav_ros.world.generate.warehouse import PAPER_SIZE, generate_warehouse
from industrynav_ros.world.library import MadeWorld, find_world, require_seed, require_warehouse, world_path
from industrynav_ros.world.model import World

_ATTEMPTS = 4
_FIRST_TRAINING_SEED = 1_000_000


def check_world(world: str | Path) -> check.WorldCheck:
    """Check the movers' routes and prove every task again, as `industrynav world check` does.

    Args:
        world: The name of a shipped world, or a world file.

    Returns:
        The proof of each of its `tasks`, and the `problems` that were found, if any were.

    Raises:
        InputError: The world is unknown, or its file is invalid.
    """
    loaded = load_world(find_any_world(world))
    return check.check_world(loaded, protocol_for(loaded))


def renew_tasks(world: str | Path, out: str | Path, *, seed: int = 0) -> MadeWorld:
    """Write a copy of a world with four newly chosen and proved tasks in place of its own."""
    require_seed(seed)
    source, path = find_world(world), world_path(out)
    file = _with_tasks(require_warehouse(read_world_file(source)), seed, str(source))
    copy_meshes(file, source, path.parent)
    return _written(file, path)


def sign_world(world: str | Path, out: str | Path) -> MadeWorld:
    """Write the world in which a warehouse's jobs in words run: its scene with signs, rules and those jobs.

    Args:
        world: The name of a shipped warehouse, or a world file.
        out: The YAML file to write.

    Returns:
        What was written. Its `notes` say why any kind of job is lacking.

    Raises:
        InputError: The world is unknown, invalid, a city or too large, or `out` would replace another file.
    """
    path = world_path(out)
    file = read_world_file(source := signed_world(find_any_world(world)))
    copy_meshes(file, source, path.parent)
    notes = tuple(f"There is no {kind} job. {reason}" for kind, reason in file.lacks.items())
    return _written(file, path, notes)


def generate_world(
    out: str | Path, *, layout: str | None = None, seed: int = 100, size: tuple[float, float] = PAPER_SIZE
) -> MadeWorld:
    """Write a warehouse with movers and four proved tasks.

    Args:
        out: The YAML file to write.
        layout: The name of the shipped warehouse whose layout it has. By default the seed picks one.
        seed: The same seed gives the same world.
        size: The hall's length and width, in metres.

    Returns:
        What was written: its `path`, `name` and `counts`.

    Raises:
        InputError: An argument is wrong, the hall is too small, or `out` would replace another file.
    """
    path = world_path(out)
    return _written(make_world(layout, seed, size), path)


def make_world(
    layout: str | None, seed: int, size: tuple[float, float] = PAPER_SIZE, portable: bool = False
) -> WorldFile:
    """A warehouse with four proved tasks, one of each grade if any of the seed's first scenes allows it.

    Without a layout, the seed picks one: consecutive seeds go through all twelve. The scene is the same on
    any machine and NumPy, and with `portable` so are the tasks.
    """
    require_seed(seed)
    layout = list(LAYOUTS)[(seed - 1) % len(LAYOUTS)] if layout is None else plain(layout)
    files = []
    for attempt in range(_ATTEMPTS):
        scene = generate_warehouse(layout, seed, size, attempt)
        with suppress(InputError):
            files.append(_with_tasks(scene, seed, scene.name, portable))
        if files and _grades(files[-1]) == len(GRADES):
            break
    if not files:
        raise InputError(f"No {layout} hall of this size and seed has room for four tasks. Make it larger.")
    best = max(files, key=_grades)
    shipped = seed == SHIPPED_SEEDS[layout] and tuple(size) == PAPER_SIZE
    return best.model_copy(update={"name": layout}) if shipped else best


def import_map(map_file: str | Path, out: str | Path, *, seed: int = 0) -> MadeWorld:
    """Write a world with movers and proved tasks from a `map_server` YAML file, in that map's frame.

    Args:
        map_file: The map's YAML file, which names its image.
        out: The YAML file to write. The world is named after it, since most maps are called "map".
        seed: Picks the movers and the tasks.

    Returns:
        What was written. Its `notes` say what to know of it, such as a shorter stride.

    Raises:
        InputError: The map is invalid or has no room for four tasks, or `out` would replace another file.
    """
    require_seed(seed)
    source, path = user_path(map_file), world_path(out)
    scene = read_scene(source, seed, as_name(path.stem))
    file = _at_longest_stride(scene, build_world(scene.file, str(source)), seed, source)
    advice = "or specks of noise force a short stride. Erase the specks, or run"
    return _written(file, path, (*scene.notes, *_notes_on_tasks(file, advice)))


def import_scene(
    scene_file: str | Path,
    out: str | Path,
    *,
    seed: int = 0,
    scale: float = 1.0,
    up: str | None = None,
    floor: float | None = None,
) -> MadeWorld:
    """Write a world with movers and proved tasks from an SDF, glTF, GLB, COLLADA, OBJ or STL file.

    Args:
        scene_file: The scene. The world keeps its x and y.
        out: The YAML file to write. The world is named after it, and its meshes are written beside it.
        seed: Picks the movers and the tasks.
        scale: Multiplies every length.
        up: "x", "y" or "z", in place of the file's own axis.
        floor: The height of the storey to drive on. By default it is the lowest.

    Returns:
        What was written. Its `notes` say what to know of it, such as a shorter stride.

    Raises:
        InputError: The scene is broken, incomplete or past a limit. Nothing is written then.
    """
    from industrynav_ros.world.scenes.importing import read_scene_file  # trimesh is slow to load.

    require_seed(seed)
    source, path = user_path(scene_file), world_path(out)
    require_replaceable(path)
    scene = read_scene_file(source, as_name(path.stem), seed, scale, up, floor)
    file = _at_longest_stride(scene, build_world(scene.file, str(source), scene.models), seed, source)
    assert file.meshes
    write_meshes(scene.archive, beside := path.parent / file.meshes.file)
    notes = (*scene.notes, *_notes_on_tasks(file, "force a short stride. Run"))
    return replace(_written(file, path, notes), beside=beside)


def _notes_on_tasks(file: WorldFile, advice: str) -> list[str]:
    notes = []
    if file.protocol:
        notes.append(
            "The site is too small or tight for the paper's stride. The world stores a stride of "
            f"{file.protocol['stride']:g} m and a goal radius of {file.protocol['goal_radius']:g} m, "
            "so its scores do not compare with other worlds'."
        )
    longest = max(task.optimal_length or 0.0 for task in file.tasks)
    if longest <= math.dist(file.bounds[:2], file.bounds[2:]) / 4:
        notes.append(
            f"The longest task is only {longest:g} m, since a task has at most {MOST_STEPS} steps and narrow "
            f"doors {advice} tasks of your own with --start, --goal and a larger max_steps."
        )
    return notes


def _at_longest_stride(scene: ImportedPlan, world: World, seed: int, source: Path) -> WorldFile:
    for stride in scene.strides:
        scaled = replace(world, protocol=_scaled(stride))
        with suppress(InputError):
            tasks = sample_tasks(scaled, protocol_for(scaled), seed)
            return scene.file.model_copy(update={"protocol": scaled.protocol, "tasks": tasks})
    raise InputError(f"{source} has no room for four tasks, even with a stride of {scene.strides[-1]:g} m.")


def _scaled(stride: float) -> dict[str, float]:
    """What a world must store to have this stride, with the goal radius in the paper's proportion."""
    paper = Protocol()
    radius = round(paper.goal_radius * stride / paper.stride, 2)
    return {} if stride == paper.stride else {"stride": stride, "goal_radius": radius}


def _grades(file: WorldFile) -> int:
    return len({task.difficulty for task in file.tasks})


def _with_tasks(file: WorldFile, seed: int, source: str, portable: bool = False) -> WorldFile:
    world = build_world(file, source)
    return file.model_copy(update={"tasks": sample_tasks(world, protocol_for(world), seed, portable)})


def _written(file: WorldFile, path: Path, notes: tuple[str, ...] = ()) -> MadeWorld:
    write_world_file(file, path)
    counts = {"things": len(file.things), "movers": len(file.movers), "proved tasks": len(file.tasks)}
    return MadeWorld(path, file.name, counts, notes, file.credit)


def training_seed(index: int) -> int:
    """It is never that of a benchmark world."""
    return max(RESERVED_SEEDS) + _FIRST_TRAINING_SEED + index


def training_world(index: int) -> Path:
    seed = training_seed(index)
    return cached_world("training_worlds", str(seed), lambda: make_world(None, seed))
