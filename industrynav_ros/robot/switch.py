"""The state of a switch's topic, which may have several publishers. `rclpy` does not say which one spoke."""

import math
from collections import deque

RECHECK = 2.5
"""Seconds of listening after which nobody is taken to repeat a true. `ros2 topic pub` repeats each second."""
_LONGEST_RECHECK = 10.0
"""DDS may take seconds to send a latched message again, but a publisher need not hold one."""
_IN_FLIGHT = 0.5
"""Seconds by which a release may reach us later than a goal that was given after it."""
_SAME_MESSAGE = 0.02
"""Several subscriptions deliver one message."""
_FEWEST_GAPS, _KEPT_GAPS, _SHORTEST_RUN, _MISSED = 4, 20, 1.0, 3


class Switch:
    """A message is the set of things that it reports, such as {"bump"}. An empty one is a false.

    A false clears what the only publisher has said. With several publishers it may be another's, so it only
    starts a recheck. A switch that `latches` is cleared by nothing but a recheck that its owner starts.
    """

    def __init__(self, timeout: float, latches: bool = False) -> None:
        self.active: set[str] = set()
        self.latched_publishers = self.volatile_publishers = 0
        self.needs_reread = False
        """Set until the node has subscribed anew, which fetches the messages that publishers hold latched."""
        self._latches, self._repetition = latches, _Repetition(timeout)
        self._unread: set[str] = set()
        self._unanswered: set[str] = set()
        self._stored: set[str] = set()
        self._reread_count = 0
        self._held_until: dict[str, float] = {}
        self._recheck: tuple[float, float] | None = None

    @property
    def publishers(self) -> int:
        return self.latched_publishers + self.volatile_publishers

    @property
    def is_rechecking(self) -> bool:
        return self._recheck is not None

    def hear(self, said: set[str], now: float, is_live: bool = True) -> None:
        """A message that is not `is_live` came by the latched subscription, and may be an old one."""
        if is_live:
            self._held_until |= dict.fromkeys(self._unanswered, now - _IN_FLIGHT) | dict.fromkeys(said, now)
            self._unanswered = set(said)
            self._repetition.hear(now, is_false=not said)
        else:
            self._unanswered |= said
            self._reread_count += 1
            self._stored = said | self._stored if self.latched_publishers > 1 else set(said)
        self._unread |= said
        if not self._latches and self.publishers <= 1:
            self.active, self._recheck = set(said), None
            return
        self.active |= said
        if not self._latches and self.active - said and not self._recheck:
            self.recheck(now, since=now)

    def recheck(self, now: float, since: float) -> None:
        """After RECHECK, `update` keeps only what a publisher holds latched, or has reported `since`."""
        self._recheck, self._stored = (since, now), set()
        self.needs_reread, self._reread_count = True, 0

    def update(self, now: float) -> None:
        if not self._recheck:
            return
        since, began = self._recheck
        awaits_latched = self._reread_count < self.latched_publishers
        if now - began < (_LONGEST_RECHECK if awaits_latched else RECHECK):
            return
        self._recheck = None
        if not self.volatile_publishers:  # One that speaks only on change cannot be asked again.
            self._unanswered = set()
        recent = {name for name, until in self._held_until.items() if until >= since}
        self.active = recent | self._stored | self._unanswered

    def read(self) -> set[str]:
        """What is active, or has been since the last call."""
        found, self._unread = self.active | self._unread, set()
        return found

    def is_silent(self, now: float) -> bool:
        return self._repetition.is_overdue(now)


class _Repetition:
    """A topic that has repeated false for a second is a heartbeat from then on.

    One that speaks only on change never does, since a true lies between any two of its falses.
    """

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._gaps: deque[float] = deque(maxlen=_KEPT_GAPS)
        self._heard = self._began = -math.inf
        self._is_heartbeat = False

    def hear(self, now: float, is_false: bool) -> None:
        gap = now - self._heard
        if not self._is_heartbeat and (gap > RECHECK or not is_false):
            self._gaps.clear()
            self._began = now
        elif gap < _SAME_MESSAGE:
            return
        elif gap <= RECHECK:
            self._gaps.append(gap)
        self._heard = now
        self._is_heartbeat |= len(self._gaps) >= _FEWEST_GAPS and now - self._began >= _SHORTEST_RUN

    def is_overdue(self, now: float) -> bool:
        """The period is the second longest gap, so that neither a burst nor one dropout changes it."""
        return self._is_heartbeat and now - self._heard > self._timeout + _MISSED * sorted(self._gaps)[-2]
