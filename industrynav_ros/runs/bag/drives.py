"""What odometry and goals alone tell of a bag that any robot recorded. Each goal begins a drive."""

import math
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.core.protocol import Protocol
from industrynav_ros.runs.bag.reader import read_entries
from industrynav_ros.runs.wire import spatial, topics
from industrynav_ros.runs.wire.topics import Topic
from industrynav_ros.scoring.metrics import Scores
from industrynav_ros.scoring.paper import progress


def _whole(topic: Topic[Any]) -> Topic[Any]:
    """A robot's topics may be stamped by different clocks, so only the order of recording is used."""
    return replace(topic, decode=lambda message: (0, message))


_ODOM, _GOAL, _TF = _whole(topics.ODOM), _whole(topics.GOAL), _whole(topics.TF)


@dataclass
class Drive:
    goal: Point | None
    frame: str | None = None
    """Of the goal. None is the odometry's own."""
    path: list[Pose] = field(default_factory=list)
    distances: list[float] = field(default_factory=list)
    """To the goal, from each pose at which its frame was known."""

    def scores(self) -> Scores:
        scores: dict[str, float | None] = {
            "path_length": sum(a.distance_to(b) for a, b in pairwise(self.path))
        }
        if self.distances:
            covered = progress(self.distances[0], self.distances[-1])
            scores["SR"] = 100.0 * (self.distances[-1] <= Protocol().goal_radius)
            scores["DR"] = None if covered is None else 100 * covered
        return scores


def read_drives(
    path: Path, odom: str, goals: list[str], transforms: list[str], goal: Point | None
) -> list[Drive]:
    """A given `goal` is in the odometry's frame, and makes the whole bag one drive."""
    named = {odom: _ODOM} | ({} if goal else dict.fromkeys(goals, _GOAL) | dict.fromkeys(transforms, _TF))
    drives, links = [Drive(goal)], dict[tuple[str, str], Pose]()
    for topic, _, _, message in read_entries(path, named):
        if topic is _TF:
            links |= spatial.read_planar_links(message)
        elif topic is _GOAL:
            place = Point(message.pose.position.x, message.pose.position.y)
            if place != drives[-1].goal:  # Goals are often sent again.
                drives.append(Drive(place, spatial.frame_of(message)))
        else:
            _advance(drives[-1], message, links)
    # What came before the first goal was no attempt at anything.
    return [drive for drive in drives[len(drives) > 1 :] if drive.path]


def _advance(drive: Drive, odometry: Any, links: dict[tuple[str, str], Pose]) -> None:
    (_, pose), frame = spatial.read_odometry(odometry), spatial.frame_of(odometry)
    if not all(map(math.isfinite, pose)):
        return
    drive.path.append(pose)
    origin = Pose(0.0, 0.0, 0.0) if drive.frame in (None, frame) else links.get((drive.frame or "", frame))
    if drive.goal and origin:
        drive.distances.append(origin.carried(pose.point).distance_to(drive.goal))
