"""How a long job tells the terminal of its progress, with no argument for that in the public API."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[int, int | None, str], None]
"""Hears how much is done, of how much if that is known, and a remark."""

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """To the jobs that this thread runs meanwhile."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def tell_progress(done: int, total: int | None, remark: str) -> None:
    if listener := _listener.get():
        listener(done, total, remark)
