"""What has happened to a robot since a frame, for a planner whose intents may come at any time."""

import math

from industrynav_ros.control.stops import Stop
from industrynav_ros.robot.gate import VelocityGate
from industrynav_ros.robot.localization import differ
from industrynav_ros.robot.steps import MOVED


class Disturbances:
    """In an episode, the gate keeps a stop until it is reported. This keeps one between episodes too."""

    def __init__(self, gate: VelocityGate) -> None:
        self._gate, self._standpoint = gate, gate.odometry.pose
        self._time, self._cause = -math.inf, Stop.MOVED

    def watch(self, now: float, stop: Stop | None) -> None:
        """Call it after each of the gate's steps, with its stop cause. A jump at rest counts as a move."""
        pose = self._gate.odometry.pose
        was_moved = not self._gate.is_moving and differ(pose, self._standpoint, *MOVED)
        if self._gate.is_moving or was_moved:
            self._standpoint = pose
        if stop or was_moved:
            self._time, self._cause = now, stop or Stop.MOVED

    def since(self, taken: float) -> Stop | None:
        """The last one, if it came after a frame that was taken at that time."""
        return self._cause if self._time >= taken else None
