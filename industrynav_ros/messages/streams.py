"""Keeps the newest message of a sensor and estimates its age, even if the driver's clock is wrong."""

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
"""Offsets between arrival and stamp that are kept. A clock that was set back is accepted after that."""
OTHER_CLOCK = 10.0
"""A stamp that is off by more seconds than this comes from another clock, and is not just late."""
_CALENDAR = 10**18
"""An earlier stamp (before 2001) may be simulated time, which need not keep pace with ours."""


class Stream(Generic[T]):
    """The newest message of a topic, decoded on demand. If decoding fails, the last good one ages."""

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
        """Store a message and return whether it is new. A hung driver may repeat its last message."""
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
    """Seconds by which a camera lags, even if it has from the start; 0 if within `timeout`.

    It is judged by our clock, unless it agrees with the base or is far from ours. Then by the base's.
    Odometry needs no such rule, since the first motion shows whether it is late.
    """
    late = sample.skew
    if odometry and (abs(late) > OTHER_CLOCK or abs(late - odometry.skew) < timeout):
        late -= odometry.skew
    return late if sample.stamp and timeout < late < OTHER_CLOCK else 0.0
