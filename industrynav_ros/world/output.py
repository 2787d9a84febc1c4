"""What the commands that write a world share."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import reading, user_path
from industrynav_ros.core.seals import not_ours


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
    """Where to write a world. What is plainly no world of ours is refused now, before the slow work."""
    if (path := user_path(out)).suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"A world is a YAML file. Give a name that ends in .yaml, not {out}.")
    if os.path.lexists(path):
        with reading(path) as file:
            if not file.readline(80).startswith(b"format: "):
                raise not_ours(path)
    return path
