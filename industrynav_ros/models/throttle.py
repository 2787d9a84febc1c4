"""Paces the requests to one model: an adaptive limit on concurrency, and the backoff between retries."""

import random
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

import tenacity

from industrynav_ros.models.errors import ClosedError, RequestError

FIRST_BACKOFF = 0.25
LONGEST_BACKOFF = 30.0
_jitter = random.Random()
"""tenacity's own jitter would draw from the global stream, which a planner may seed."""


def total_backoff(retries: int) -> float:
    """The most seconds that one call can spend in backoff."""
    return sum(min(FIRST_BACKOFF * 2.0**retry, LONGEST_BACKOFF) for retry in range(retries))


def _backoff(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    assert isinstance(error, RequestError)
    longest = tenacity.wait_exponential(FIRST_BACKOFF, LONGEST_BACKOFF)(state)
    return (error.retry_after or 0.0) + _jitter.uniform(longest / 2, longest)


class Throttle:
    """A first-come, first-served limit that drops by one on overload and rises by a half with each reply.

    It settles at what the service can take. Halving it instead would let a few stray 429s bring a campaign
    down to one request at a time.
    """

    def __init__(self, concurrency: int) -> None:
        self._concurrency = concurrency
        self._limit = float(concurrency)
        self._in_flight = 0
        self._queue: deque[object] = deque()
        self._changed = threading.Condition()
        self._closed = threading.Event()

    def retrying(self) -> tenacity.Retrying:
        """Calls a function until it raises no RequestError. To give up, the function raises anything else."""
        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(RequestError), wait=_backoff, sleep=self.wait
        )

    @contextmanager
    def slot(self) -> Iterator[None]:
        self._acquire()
        try:
            yield
        finally:
            with self._changed:
                self._in_flight -= 1
                self._changed.notify_all()

    def decrease(self) -> None:
        with self._changed:
            self._limit = max(min(self._limit, self._in_flight + 1) - 1, 1)

    def increase(self) -> None:
        with self._changed:
            self._limit = min(self._limit + 0.5, self._concurrency)
            self._changed.notify_all()

    def wait(self, seconds: float) -> None:
        if self._closed.wait(seconds):
            raise ClosedError

    def close(self) -> None:
        """End every wait, now and later, with ClosedError."""
        self._closed.set()
        with self._changed:
            self._changed.notify_all()

    def _acquire(self) -> None:
        ticket = object()
        with self._changed:
            self._queue.append(ticket)
            try:
                self._changed.wait_for(lambda: self._closed.is_set() or self._is_next(ticket))
            finally:
                self._queue.remove(ticket)
                self._changed.notify_all()
            if self._closed.is_set():
                raise ClosedError
            self._in_flight += 1

    def _is_next(self, ticket: object) -> bool:
        return self._queue[0] is ticket and self._in_flight + 1 <= self._limit
