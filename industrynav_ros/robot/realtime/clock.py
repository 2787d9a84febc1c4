"""Simulated time that follows the wall clock, by a real-time factor."""

import time
from collections.abc import Callable

_TICK, _SHORTEST_TICK = 0.02, 0.005
_LONGEST_STEP = 1.0
"""A machine that falls further behind slows the world down, and does not try to catch up."""


class RealTimeClock:
    def __init__(self, factor: float, paused: bool, now: Callable[[], float] = time.monotonic) -> None:
        self._factor, self.paused, self._now = factor, paused, now
        self._period = min(max(_TICK / factor, _SHORTEST_TICK), _TICK)
        self._last = self._due = now()
        self._owed = 0.0

    def pause(self) -> None:
        self.paused = True

    def resume(self) -> None:
        if self.paused:
            self.paused, self._last = False, self._now()

    def until_tick(self) -> float:
        """Seconds of the wall clock until the next tick is due."""
        return max(self._due - self._now(), 0.0)

    def tick(self) -> float:
        """The world seconds since the last tick."""
        last, self._last = self._last, self._now()
        self._due = max(self._due + self._period, self._last)
        return 0.0 if self.paused else min((self._last - last) * self._factor, _LONGEST_STEP)

    def steps(self, grain: float = 0.0) -> list[float]:
        """A tick, in whole steps of `grain` if there is one. While paused, it is one step of no time."""
        dt = self.tick()
        if self.paused or not grain:
            return [dt]
        count, self._owed = divmod(self._owed + dt, grain)
        return [grain] * int(count)


class TickClock:
    """Equal ticks that are tied to the wall clock, for a world that is scored and so may never slow down.

    Its stamps, in nanoseconds, begin at the wall clock's. They only rise.
    """

    def __init__(self, period: float, factor: float, now: Callable[[], float] = time.monotonic) -> None:
        self._period, self._factor, self._now = period, factor, now
        self._began, self._first_stamp, self._count = now(), time.time_ns(), 0

    @property
    def stamp(self) -> int:
        return self._first_stamp + self._count * round(self._period * 1e9)

    def lag(self) -> float:
        """World seconds since the next tick was due. Negative before that."""
        return (self._now() - self._began) * self._factor - (self._count + 1) * self._period

    def until_tick(self) -> float:
        """Seconds of the wall clock."""
        return max(-self.lag() / self._factor, 0.0)

    def tick(self) -> None:
        self._count += 1

    def skip_missed(self) -> None:
        """Give up all overdue ticks but the last."""
        self._count += max(int(self.lag() / self._period), 0)
