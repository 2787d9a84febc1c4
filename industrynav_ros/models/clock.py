"""Time as a process lives it."""

import threading
import time

_LONGEST_TICK = 0.25
_MISSED_TICKS = 4


class AwakeClock:
    """Seconds in which the process ran. Read it every `tick`: a much longer gap means that it stood still."""

    def __init__(self, timeout: float) -> None:
        self.tick = min(max(timeout / 10, 0.005), _LONGEST_TICK)
        self._last = time.monotonic()
        self._awake = 0.0
        self._lock = threading.Lock()

    def now(self) -> float:
        with self._lock:
            before, self._last = self._last, time.monotonic()
            gap = self._last - before
            self._awake += gap if gap <= _MISSED_TICKS * self.tick else self.tick / 10
            return self._awake
