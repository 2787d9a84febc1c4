"""What a long job shows on the terminal: its progress, and a standard error that cannot end it.

Progress goes through a context variable, so the public API needs no callback.
"""

import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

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


def report_progress(done: int, total: int | None, remark: str) -> None:
    if listener := _listener.get():
        listener(done, total, remark)


class _IgnoringErrors(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError:  # The reader has left, the terminal is gone, or the log's disk is full.
            return len(data)


def tolerate_lost_stderr() -> None:
    """Make `sys.stderr` ignore errors, and point any closed standard stream at /dev/null.

    Otherwise the next file to be opened would get the descriptor, and with it the text.
    """
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(spare, True)
    os.close(spare)
    encoding = sys.stderr.encoding if sys.stderr else None
    raw = _IgnoringErrors(2, "w", closefd=False)
    sys.stderr = io.TextIOWrapper(raw, encoding, "backslashreplace", write_through=True)
