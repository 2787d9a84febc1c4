"""What a report needs of a world, taken from the run's own copy and without OpenGL."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from industrynav_ros.report.results import Row
from industrynav_ros.world.file import read_world_file
from industrynav_ros.world.model import Bounds


@dataclass(frozen=True)
class Floor:
    bounds: Bounds
    plan: Path | None
    """The top-down view that `eval` left, if it got that far."""
    difficulties: Mapping[str, str | None]
    """Of each WORLD-TASK."""


def read_floors(rows: Sequence[Row]) -> dict[str, Floor]:
    """Keyed by the hash of the world file, since two runs may give one name to different worlds."""
    floors: dict[str, Floor] = {}
    for row in rows:
        for name, world in row.manifest.worlds.items():
            known = floors.get(world.sha256)
            if not known or (not known.plan and _plan(row, name)):
                floors[world.sha256] = read_floor(row, name)
    return floors


def read_floor(row: Row, world: str) -> Floor:
    file = read_world_file(row.run.world_file(world))
    difficulties = {f"{world}-{task.id}": task.difficulty for task in file.tasks}
    return Floor(Bounds(*file.bounds), _plan(row, world), difficulties)


def _plan(row: Row, world: str) -> Path | None:
    path = row.run.world_file(world).with_suffix(".jpg")
    return path if path.is_file() else None
