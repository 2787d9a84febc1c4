"""The floor on which a report shows each episode: its world's plan, or the ground that a robot covered."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.images import reading_image
from industrynav_ros.navigation.records import Attempt
from industrynav_ros.navigation.report.breakdowns import grade_of
from industrynav_ros.navigation.results import NavigationRow
from industrynav_ros.world.file import read_world_file
from industrynav_ros.world.model import Bounds

MAX_PLAN_PIXELS = 2**24
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FloorPlan:
    bounds: Bounds
    plan: Path | None
    """The top-down view that `eval` left, if it got that far."""
    difficulties: Mapping[str, str | None]
    """Of each WORLD-TASK."""


def read_floors(rows: Sequence[NavigationRow]) -> dict[str, FloorPlan]:
    """Keyed by the hash of the world file, since two runs may give one name to different worlds."""
    floors: dict[str, FloorPlan] = {}
    around_robots = _around([row for row in rows if row.manifest.robot])
    for row in rows:
        for name, world in row.manifest.worlds.items():
            known = floors.get(world.sha256)
            if row.manifest.robot:
                floors[world.sha256] = around_robots
            elif not known or (not known.plan and row.run.plan_file(name).is_file()):
                floors[world.sha256] = read_floor(row, name)
    return floors


def read_floor(row: NavigationRow, world: str) -> FloorPlan:
    if row.manifest.robot:
        return _around([row])
    file = read_world_file(row.run.world_file(world))
    difficulties = {f"{world}-{task.id}": grade_of(task) for task in file.tasks}
    plan = None
    if (path := row.run.plan_file(world)).is_file():
        try:
            with reading_image(path, MAX_PLAN_PIXELS, ("JPEG",)) as picture:
                picture.load()
            plan = path
        except InputError as error:
            log.warning("%s is shown without its floor. %s", world, error)
    return FloorPlan(Bounds(*file.bounds), plan, difficulties)


def extent(attempts: Iterable[Attempt]) -> Bounds:
    """A robot has no world file, so its floor is wherever it went or was sent, with room to spare."""
    discs = [
        (place, 1.0 + attempt.episode.protocol.goal_radius)
        for attempt in attempts
        for place in (attempt.episode.start, attempt.episode.goal, *(s.pose_after for s in attempt.steps))
        if place
    ]
    corners = [(place[0] + side, place[1] + side) for place, room in discs for side in (-room, room)]
    xs, ys = zip(*corners or [(-1.0, -1.0), (1.0, 1.0)], strict=True)
    return Bounds(min(xs), min(ys), max(xs), max(ys))


def _around(rows: Sequence[NavigationRow]) -> FloorPlan:
    attempts = (result.folder.attempt() for row in rows for result in row.results)
    return FloorPlan(extent(filter(None, attempts)), None, {})
