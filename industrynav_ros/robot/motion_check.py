"""Whether a base moves as it is told, by its odometry: it must neither stall nor stray."""

import math
from collections import deque
from typing import NamedTuple

from industrynav_ros.control.motion import Velocity
from industrynav_ros.control.stops import Stop
from industrynav_ros.core.pose import Pose, wrap
from industrynav_ros.robot.drivers import Limits

_STALL_TIME, _STALL_SHARE = 1.0, 0.15
_CREEP = Velocity(0.04, 0.1)
"""Motors may not turn at less, which is no collision."""
_ASTRAY_METRES, _ASTRAY_RADIANS = 0.15, math.radians(25)
_WINDOW, _LAG = 2.0, 1.0
"""The motion of so many seconds must follow from the commands of those, and of so many before."""
_EAGERNESS = 1.3
"""A base may deliver so much of a command."""
_OFF_CENTRE = 0.1
"""Metres by which odometry's point may lie from the turning centre, and so slide sideways in a turn."""


class _Totals(NamedTuple):
    time: float
    moved: float = 0.0
    driven: float = 0.0
    most: float = 0.0
    """What the commands explain in the positive direction, and `least` in the negative."""
    least: float = 0.0


class _Axis:
    """Commands and motion along one axis, in metres or radians."""

    def __init__(self, time: float, creep: float) -> None:
        self._creep, self._trail = creep, deque([_Totals(time)])
        self._rate = self._highest = self._lowest = 0.0
        self._is_pushing, self._pushing_since = False, math.inf

    def command(self, rate: float, may_stall: bool = True) -> None:
        self._is_pushing = may_stall and abs(rate) >= self._creep
        if not self._is_pushing or rate * self._rate < 0:
            self._pushing_since = math.inf
        self._rate, self._highest, self._lowest = rate, max(self._highest, rate), min(self._lowest, rate)

    def note(self, time: float, moved: float) -> None:
        last = self._trail[-1]
        elapsed = time - last.time
        driven = last.driven + self._rate * elapsed
        most, least = last.most + self._highest * elapsed, last.least + self._lowest * elapsed
        self._trail.append(_Totals(time, last.moved + moved, driven, most, least))
        while len(self._trail) > 1 and self._trail[1].time <= time - _WINDOW - _LAG:
            self._trail.popleft()
        self._highest, self._lowest = max(self._rate, 0.0), min(self._rate, 0.0)
        if self._is_pushing:
            self._pushing_since = min(self._pushing_since, time)

    def has_stalled(self) -> bool:
        now = self._trail[-1]
        if now.time - self._pushing_since < _STALL_TIME:
            return False
        then, sense = self._before(_STALL_TIME), math.copysign(1.0, self._rate)
        return sense * (now.moved - then.moved) < _STALL_SHARE * sense * (now.driven - then.driven)

    def lately_moved(self) -> float:
        return self._trail[-1].moved - self._before(_WINDOW).moved

    def excess(self) -> float:
        """The recent motion that no command explains."""
        now, first, moved = self._trail[-1], self._trail[0], self.lately_moved()
        return max(
            moved - _EAGERNESS * (now.most - first.most), _EAGERNESS * (now.least - first.least) - moved
        )

    def _before(self, seconds: float) -> _Totals:
        instant = self._trail[-1].time - seconds
        return next((totals for totals in reversed(self._trail) if totals.time <= instant), self._trail[0])


class MotionCheck:
    """Follows one motion from a standstill on. Times are by the base's own stamps."""

    def __init__(self, limits: Limits, time: float, pose: Pose) -> None:
        self._pose, self._creep = pose, min(_CREEP.speed, limits.speed / 2)
        self._ahead, self._aside = _Axis(time, self._creep), _Axis(time, math.inf)
        self._turn = _Axis(time, min(_CREEP.turn_speed, limits.turn_speed / 2))
        self.fault: Stop | None = None
        """OFF_COURSE if the base strays, and STALL if it makes no progress."""

    def command(self, velocity: Velocity) -> None:
        self._ahead.command(velocity.speed)
        # A base that pulls to one side is steered against that, and rightly does not turn.
        self._turn.command(velocity.turn_speed, may_stall=velocity.speed < self._creep)

    def note(self, time: float, pose: Pose) -> None:
        before, self._pose = self._pose, pose
        turned = wrap(pose.yaw - before.yaw)
        heading = before.yaw + turned / 2
        shift = complex(pose.x - before.x, pose.y - before.y) * complex(math.cos(heading), -math.sin(heading))
        self._ahead.note(time, shift.real)
        self._aside.note(time, shift.imag)
        self._turn.note(time, turned)
        sideways = self._aside.excess() - _OFF_CENTRE * abs(self._turn.lately_moved())
        if self._ahead.has_stalled() or self._turn.has_stalled():
            self.fault = Stop.STALL
        elif max(self._ahead.excess(), sideways) > _ASTRAY_METRES or self._turn.excess() > _ASTRAY_RADIANS:
            self.fault = Stop.OFF_COURSE
        else:
            self.fault = None
