"""How many requests may be in flight, and how long to wait after one has failed."""

import random
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from industrynav_ros.models.faults import Closed

FIRST_BACKOFF = 0.25
LONGEST_BACKOFF = 30.0


def total_backoff(retries: int) -> float:
    return sum(map(_longest_backoff, range(1, retries + 1)))


def _longest_backoff(failures: int) -> float:
    return min(FIRST_BACKOFF * 2.0 ** min(failures - 1, 16), LONGEST_BACKOFF)


class Throttle:
    """A limit that drops by one with each sign of overload and regains half a place with each reply.

    It settles at what the service can take. Halving it instead would let a few stray 429s bring a campaign
    down to one request at a time.
    """

    def __init__(self, most: int) -> None:
        self._most = most
        self._limit = float(most)
        self._in_flight = 0
        self._queue: deque[object] = deque()
        self._changed = threading.Condition()
        self._closed = threading.Event()
        self._jitter = random.Random()

    @contextmanager
    def place(self) -> Iterator[None]:
        """Hold one of the places. They are given in order of arrival."""
        self._enter()
        try:
            yield
        finally:
            with self._changed:
                self._in_flight -= 1
                self._changed.notify_all()

    def ease(self) -> None:
        with self._changed:
            self._limit = max(min(self._limit, self._in_flight + 1) - 1, 1)

    def recover(self) -> None:
        with self._changed:
            self._limit = min(self._limit + 0.5, self._most)
            self._changed.notify_all()

    def back_off(self, failures: int, at_least: float) -> None:
        longest = _longest_backoff(failures)
        self.wait(at_least + self._jitter.uniform(longest / 2, longest))

    def wait(self, seconds: float) -> None:
        if self._closed.wait(seconds):
            raise Closed

    def close(self) -> None:
        """End every wait, now and later."""
        self._closed.set()
        with self._changed:
            self._changed.notify_all()

    def _enter(self) -> None:
        ticket = object()
        with self._changed:
            self._queue.append(ticket)
            try:
                self._changed.wait_for(lambda: self._closed.is_set() or self._admits(ticket))
            finally:
                self._queue.remove(ticket)
                self._changed.notify_all()
            if self._closed.is_set():
                raise Closed
            self._in_flight += 1

    def _admits(self, ticket: object) -> bool:
        return self._queue[0] is ticket and self._in_flight + 1 <= self._limit
