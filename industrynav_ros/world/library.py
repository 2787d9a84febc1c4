"""Finding a world by its name or its file."""

from pathlib import Path

from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.files import user_path
from industrynav_ros.core.resources import shipped


def shipped_worlds() -> dict[str, Path]:
    """The benchmark's warehouses."""
    return {path.stem: path for path in sorted(shipped("worlds").glob("*.yaml"))}


def shipped_cities() -> dict[str, Path]:
    return {path.stem: path for path in sorted(shipped("worlds").glob("cities/*.yaml"))}


def find_world(name_or_file: str | Path) -> Path:
    worlds, text = shipped_worlds() | shipped_cities(), str(name_or_file)
    if text.lower() in worlds:
        return worlds[text.lower()]
    path = user_path(text)
    if path.suffix or len(path.parts) > 1 or path in Path().iterdir():
        return path
    raise InputError(f"{unknown('world', text, worlds)} For a world of your own, give the path of its file.")
