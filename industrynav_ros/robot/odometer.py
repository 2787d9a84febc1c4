"""What a stream of odometry says beyond its newest pose: whether it jumped, and whether the robot stands."""

from industrynav_ros.core.pose import Pose, wrap
from industrynav_ros.core.samples import Odometry, Sample
from industrynav_ros.robot.drivers import Limits

_JUMP = (0.1, 0.2)
"""Metres and radians between two messages, beyond what the speed explains."""
_AT_REST = {0.25: (0.005, 0.01), 1.0: (0.02, 0.04)}
"""Seconds within so many metres and radians. Odometry that jitters needs the longer look."""


class Odometer:
    """Its `time` goes by the base's stamps, so a slow simulator or a burst of messages changes no speed."""

    def __init__(self, limits: Limits) -> None:
        self.pose, self.time = Pose(0.0, 0.0, 0.0), 0.0
        self._limits = limits
        self._last: Sample[Odometry] | None = None
        self._resting = dict.fromkeys(_AT_REST, (self.pose, 0.0))

    def add(self, sample: Sample[Odometry]) -> bool:
        """Returns whether the pose jumped."""
        last, self._last = self._last or sample, sample
        elapsed = max(
            (sample.stamp - last.stamp) / 1e9 if sample.stamp else sample.arrived - last.arrived, 0.0
        )
        self.pose, self.time = sample.value.pose, self.time + elapsed
        for seconds, leeway in _AT_REST.items():
            if differ(self.pose, self._resting[seconds][0], *leeway):
                self._resting[seconds] = self.pose, self.time
        speed = max(self._limits.speed, abs(last.value.speed), abs(sample.value.speed))
        turn_speed = max(self._limits.turn_speed, abs(last.value.turn_speed), abs(sample.value.turn_speed))
        reach = _JUMP[0] + 1.5 * speed * elapsed, _JUMP[1] + 1.5 * turn_speed * elapsed
        return sample.frame != last.frame or differ(self.pose, last.value.pose, *reach)

    def has_rested(self, since: float) -> bool:
        return any(self.time - max(began, since) >= seconds for seconds, (_, began) in self._resting.items())


def differ(first: Pose, second: Pose, metres: float, radians: float) -> bool:
    return first.distance_to(second) > metres or abs(wrap(first.yaw - second.yaw)) > radians
