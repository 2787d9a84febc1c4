"""Places where the robot has driven into something, which it keeps away from."""

from dataclasses import replace

import numpy as np

from industrynav_ros.control.actions import Action
from industrynav_ros.control.footprint import as_points, from_body, outline_of, to_body
from industrynav_ros.control.intents import LONGEST_REACH
from industrynav_ros.control.stops import Safety, Stop
from industrynav_ros.core.fields import Body
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.core.transforms import TransformTree
from industrynav_ros.navigation.payloads import Command
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.robot.localization import in_other_frame

_BEARINGS = np.radians(np.arange(-75, 76, 15))
"""A bumper or a stall does not tell where the body touched, so all of its front counts. Its flanks do not,
which leaves the way back open."""
_NEAR = 2 * LONGEST_REACH


class ContactSites:
    """Virtual obstacles where the robot has collided. Its camera missed the real ones, and would again."""

    def __init__(self, protocol: Protocol, safety: Safety, footprint: Body) -> None:
        self._outline = outline_of(footprint)
        self._protocol, self._safety = protocol, safety
        self._points: list[Point] = []

    def add(self, pose: Pose, frame: str, home: str, tree: TransformTree) -> bool:
        """Add a collision at a pose in `frame`. False if TF does not link that to the episode's, `home`."""
        front = (Point(spot.real, spot.imag) for spot in from_body(pose, self._outline.edge(_BEARINGS)))
        placed = [point for touched in front if (point := tree.carry(touched, frame, home))]
        self._points += placed
        return bool(placed)

    def near(self, pose: Pose, odometry: Pose) -> tuple[Point, ...]:
        """The places around `pose`, in the frame in which the robot is at `odometry`."""
        close = (point for point in self._points if pose.distance_to(point) < _NEAR)
        return tuple(in_other_frame(odometry, pose, point) for point in close)

    def guard(self, command: Command, pose: Pose) -> Command:
        """The command, marked for the base to refuse if it would drive from `pose` at such a place."""
        points = to_body(pose, as_points(self._points))
        free = self._outline.free_travel(points, self._safety.side_gap)
        if command.action is Action.FORWARD and free < self._protocol.stride + self._safety.gap:
            return replace(command, stop=Stop.PAST_CONTACT)
        return command
