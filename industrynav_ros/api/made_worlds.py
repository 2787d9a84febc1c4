"""What the commands that write a world share."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import user_path


@dataclass(frozen=True)
class MadeWorld:
    path: Path
    name: str
    counts: Mapping[str, int]
    """Of what it holds, such as "movers" or "buildings"."""
    notes: tuple[str, ...] = ()
    """What was mended, assumed or left out, for the user to read."""
    credit: str = ""
    """Whose data it is made of."""


def require_seed(seed: int) -> None:
    if not (isinstance(seed, Integral) and 0 <= seed < 2**64):
        raise InputError(f"A seed is a whole number from 0 to 2**64 - 1, not {seed!s:.40}.")


def world_path(out: str | Path) -> Path:
    if (path := user_path(out)).suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"A world is a YAML file. Give a name that ends in .yaml, not {out}.")
    return path


def require_kept(map_file: Path, *written: Path) -> None:
    if os.path.realpath(map_file) in map(os.path.realpath, written):
        raise InputError(f"The world would replace the map {map_file}. Write it to another file.")
