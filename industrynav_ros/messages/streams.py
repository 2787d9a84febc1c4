"""The newest message of one sensor, and how old it is, whatever the driver's clock says."""

import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Generic, TypeVar

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.samples import Sample
from industrynav_ros.messages.spatial import frame_of
from industrynav_ros.messages.types import stamp_of

T = TypeVar("T")

_REMEMBERED = 300
"""Offsets between arrival and stamp. After so many messages, a clock that was set back counts again."""
OTHER_CLOCK = 10.0
"""A stamp that is so many seconds off tells of another clock, and no longer of a late message."""
_CALENDAR = 10**18
"""An earlier stamp (before 2001) may be simulated time, which need not keep pace with ours."""


class Stream(Generic[T]):
    """Only a message that is asked for is decoded. One that cannot be leaves the last to grow old."""

    def __init__(self, decode: Callable[[Any], T]) -> None:
        self.problem: str | None = None
        """Why the newest message could not be read."""
        self.received: Sample[Any] | None = None
        """The newest message as it came."""
        self._decode = decode
        self._is_decoded = True
        self._newest: Sample[T] | None = None
        self._offsets: deque[float] = deque(maxlen=_REMEMBERED)

    def put(self, message: Any, arrived: float) -> bool:
        """Whether it is news. A driver that hangs may send its last message again and again."""
        stamp = stamp_of(message)
        if stamp and self.received and stamp == self.received.stamp:
            return False
        self._offsets.append(offset := arrived - stamp / 1e9)
        lag = offset - min(self._offsets) if stamp > _CALENDAR else 0.0
        self.received = Sample(message, stamp, frame_of(message), arrived, lag, time.time() - stamp / 1e9)
        self._is_decoded = False
        return True

    def newest(self) -> Sample[T] | None:
        if self.received and not self._is_decoded:
            self._is_decoded = True
            try:
                self._newest = replace(self.received, value=self._decode(self.received.value))
                self.problem = None
            except InputError as error:
                self.problem = str(error)
        return self._newest

    def age(self, now: float) -> float:
        sample = self.newest()
        return now - sample.arrived + sample.lag if sample else math.inf


def lateness(sample: Sample[Any], odometry: Sample[Any] | None, timeout: float) -> float:
    """How late a camera is that may always have been; 0 if not by more than `timeout`.

    It is judged by our clock, unless it agrees with the base or is far from ours. Then by the base's.
    Odometry needs no such rule, since the first motion shows whether it is late.
    """
    late = sample.skew
    if odometry and (abs(late) > OTHER_CLOCK or abs(late - odometry.skew) < timeout):
        late -= odometry.skew
    return late if sample.stamp and timeout < late < OTHER_CLOCK else 0.0
