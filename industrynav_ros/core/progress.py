"""Progress of long jobs. It goes through a context variable, so the public API needs no callback."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[int, int | None, str], None]
"""Called with the count that is done, the total if it is known, and a remark."""

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send the progress of jobs that this thread runs within the block to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def tell_progress(done: int, total: int | None, remark: str) -> None:
    if listener := _listener.get():
        listener(done, total, remark)
