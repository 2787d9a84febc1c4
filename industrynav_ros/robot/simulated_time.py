"""Time by a simulator's clock, which may run slowly, stand still, start again or cease."""

from industrynav_ros.messages.sensors import OTHER_CLOCK

SILENCE = 5.0
"""Seconds without a message, after which the clock is lost. A paused simulator repeats its time."""


def is_by_the_clock(stamp: int, skew: float, timeout: float) -> bool:
    """Whether odometry with this stamp, `skew` seconds behind a simulator's clock, goes by that clock.

    If not, the base may drive on while the clock stands still, and no time-out would ever stop it.
    """
    return stamp > 0 and -timeout < skew < OTHER_CLOCK


class SimulatedTime:
    """Turns a clock's stamps into seconds that never go back.

    Without the clock they pass as real ones do, so that every time-out still comes.
    """

    def __init__(self, wall: float) -> None:
        self.stamp = 0
        """The newest, in nanoseconds."""
        self._seconds, self._lost_at = wall, wall
        self._was_heard = False

    def hear(self, stamp: int, wall: float) -> None:
        if self.is_lost(wall):
            self._seconds = self.now(wall)
        else:
            self._seconds += max(stamp - self.stamp, 0) / 1e9
        self.stamp, self._lost_at, self._was_heard = stamp, wall + SILENCE, True

    def is_lost(self, wall: float) -> bool:
        """Also before the first message."""
        return not self._was_heard or wall > self._lost_at

    def now(self, wall: float) -> float:
        return self._seconds + max(wall - self._lost_at, 0.0)
