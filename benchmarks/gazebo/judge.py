"""Judges a drive by what Gazebo knows: the true poses, and its contact sensor. No estimate of ours counts."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import shapely

from industrynav_ros.core.pose import Point, Pose, seen_from

_STANDING = 0.05
"""In m/s."""
_SAME_CONTACT = 1.0
"""Seconds. To touch the same thing again so soon is the same contact."""


class Instant(NamedTuple):
    """A line that `true_poses.py` has written."""

    time: float
    robot: Pose
    actors: dict[str, Pose]
    touched: list[str]


class Record:
    """The growing file of `true_poses.py`."""

    def __init__(self, file: Path) -> None:
        self.instants: list[Instant] = []
        self._file, self._size = file, 0

    def newest(self) -> Instant | None:
        if self._file.exists():
            with self._file.open("rb") as file:
                file.seek(self._size)
                lines = [line for line in file if line.endswith(b"\n")]
            self._size += sum(map(len, lines))
            for line in map(json.loads, lines):
                actors = {name: Pose(*pose) for name, pose in line["actors"].items()}
                self.instants.append(Instant(line["time"], Pose(*line["robot"]), actors, line["touched"]))
        return self.instants[-1] if self.instants else None


class Contact(NamedTuple):
    time: float
    other: str
    drove_into: bool
    """Else an actor has run into a robot that stood, or was driving away from it."""


@dataclass(frozen=True)
class Verdict:
    distance_left: float
    contacts: list[Contact]
    nearest_actor: float
    """The least gap between the outlines, in metres."""
    metres: float
    seconds: float


def judge(
    drive: Sequence[Instant], goal: Point, radius: float, outlines: Mapping[str, shapely.Geometry]
) -> Verdict:
    """`outlines` are the actors', each in its own frame. Gazebo gives them no collisions."""
    contacts, last_touch, nearest, metres = [], {}, math.inf, 0.0
    for before, now in pairwise(drive):
        metres += before.robot.distance_to(now.robot)
        gaps = {
            name: _distance(now.robot, now.actors[name], outline) - radius
            for name, outline in outlines.items()
        }
        nearest = min([nearest, *gaps.values()])
        for other in [*now.touched, *(name for name, gap in gaps.items() if gap <= 0)]:
            if now.time - last_touch.get(other, -math.inf) > _SAME_CONTACT:
                drove_into = other not in outlines or _approaches(before, now, other, outlines[other])
                contacts.append(Contact(now.time, other, drove_into))
            last_touch[other] = now.time
    seconds = drive[-1].time - drive[0].time
    return Verdict(drive[-1].robot.distance_to(goal), contacts, max(nearest, 0.0), metres, seconds)


def _approaches(before: Instant, now: Instant, actor: str, outline: shapely.Geometry) -> bool:
    """Whether the robot's own motion has brought it nearer to where the actor is now."""
    closer = _distance(before.robot, now.actors[actor], outline) - _distance(
        now.robot, now.actors[actor], outline
    )
    return bool(closer > _STANDING * (now.time - before.time))


def _distance(robot: Pose, actor: Pose, outline: shapely.Geometry) -> float:
    return float(outline.distance(shapely.Point(seen_from(actor, robot).point)))
