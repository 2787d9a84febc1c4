"""Finding a world by its name or its file."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.files import user_path
from industrynav_ros.core.resources import shipped

if TYPE_CHECKING:
    from industrynav_ros.world.file import WorldFile
    from industrynav_ros.world.model import World

_World = TypeVar("_World", "World", "WorldFile")


def shipped_worlds() -> dict[str, Path]:
    """The benchmark's warehouses."""
    return {path.stem: path for path in sorted(shipped("worlds").glob("*.yaml"))}


def shipped_cities() -> dict[str, Path]:
    return {path.stem: path for path in sorted(shipped("worlds").glob("cities/*.yaml"))}


def require_warehouse(world: _World) -> _World:
    if world.kind == "city":
        raise InputError(
            f"{world.name} is a city, and navigation episodes run in warehouses. "
            "Drive or fly in it with `industrynav serve`."
        )
    return world


def find_world(name_or_file: str | Path) -> Path:
    worlds, text = shipped_worlds() | shipped_cities(), str(name_or_file)
    if text.lower() in worlds:
        return worlds[text.lower()]
    path = user_path(text)
    if path.suffix or len(path.parts) > 1 or (path.name and os.path.lexists(path)):
        return path
    raise InputError(f"{unknown('world', text, worlds)} For a world of your own, give the path of its file.")
