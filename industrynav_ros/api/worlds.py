"""Listing, drawing and exporting worlds, be they warehouses or cities."""

import io
from dataclasses import dataclass
from pathlib import Path

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import user_path
from industrynav_ros.core.outputs import require_replaceable, write_with_checksum
from industrynav_ros.navigation.signed_worlds import find_any_world
from industrynav_ros.world.file import load_world, read_world_file
from industrynav_ros.world.library import shipped_cities, shipped_worlds


@dataclass(frozen=True)
class WorldSummary:
    name: str
    kind: str
    tasks: int
    description: str


def list_worlds() -> list[WorldSummary]:
    """The name, kind, number of tasks and description of each shipped world."""
    files = map(read_world_file, (shipped_worlds() | shipped_cities()).values())
    return [WorldSummary(file.name, file.kind, len(file.tasks), file.description) for file in files]


def show_world(world: str | Path, *, out: str | Path | None = None) -> Path:
    """Draw a world's plan, routes, tasks and sample views, as `world show` does.

    Args:
        world: The name of a shipped world, or a world file.
        out: The PNG to write. By default NAME.png, in the current folder.

    Returns:
        The path of the picture.

    Raises:
        InputError: The world cannot be read, or the picture would replace a file that is not ours.
    """
    from industrynav_ros.city.sheet import city_sheet  # Nothing else here draws.
    from industrynav_ros.navigation.report.world_sheet import world_sheet

    loaded = load_world(find_any_world(world))
    path = user_path(out or f"{loaded.name}.png")
    if path.suffix.lower() != ".png":
        raise InputError(f"The picture is a PNG. Give a name that ends in .png, not {path}.")
    require_replaceable(path)
    sheet = city_sheet(loaded) if loaded.kind == "city" else world_sheet(loaded)
    sheet.save(file := io.BytesIO(), "PNG")
    write_with_checksum(path, file.getvalue())
    return path


def export_world(world: str | Path, out: str | Path, *, format: str = "sdf") -> Path:  # noqa: A002
    """Write a warehouse for another program, as `world export` does.

    Args:
        world: The name of a shipped world, or a world file.
        out: The folder to write into.
        format: "sdf" for Gazebo, "glb" for Blender and the like, or "map" for `map_server`.

    Returns:
        The path of the file to open.

    Raises:
        InputError: The world is a city or cannot be read, or a file that no export wrote is in the way.
    """
    from industrynav_ros.world.scenes.exporting import export  # trimesh is slow to load.

    return export(load_world(find_any_world(world)), format, user_path(out))
