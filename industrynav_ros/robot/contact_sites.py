"""The places where a robot has collided. Its camera missed the obstacle there, and would again."""

import math
from dataclasses import replace

from industrynav_ros.control.actions import Action
from industrynav_ros.control.settings import Safety
from industrynav_ros.control.stops import Stop
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.core.transforms import TransformTree
from industrynav_ros.navigation.payloads import Command
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.robot.localization import seen_from

_BEARINGS = [math.radians(degrees) for degrees in range(-75, 76, 15)]
"""A bumper or a stall does not tell where the body touched, so all of its front counts. Its flanks do not,
which leaves the way back open."""


class ContactSites:
    """Virtual obstacles in the episode's frame, which keep the robot as far away as real ones would."""

    def __init__(self, protocol: Protocol, safety: Safety) -> None:
        self._protocol, self._safety = protocol, safety
        self._points: list[Point] = []

    def add(self, pose: Pose, frame: str, home: str, tree: TransformTree) -> bool:
        """Add a collision at a pose in `frame`. False if TF does not link that to the episode's, `home`."""
        front = (pose.turned(bearing).moved(self._protocol.body.radius).point for bearing in _BEARINGS)
        placed = [point for touched in front if (point := tree.carry(touched, frame, home))]
        self._points += placed
        return bool(placed)

    def guard(self, command: Command, pose: Pose) -> Command:
        """The command, marked for the base to refuse if it would drive from `pose` at such a place."""
        if command.action is Action.FORWARD and any(self._is_in_the_way(p, pose) for p in self._points):
            return replace(command, stop=Stop.PAST_CONTACT)
        return command

    def _is_in_the_way(self, point: Point, pose: Pose) -> bool:
        radius, (ahead, aside, _) = self._protocol.body.radius, seen_from(pose, Pose(*point, 0.0))
        if ahead <= 0 or abs(aside) >= radius + self._safety.side_gap:
            return False
        return ahead - math.sqrt(max(radius**2 - aside**2, 0)) < self._protocol.stride + self._safety.gap
