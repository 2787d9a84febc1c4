"""Standard error, which only tells of a run, and so must never end one."""

import io
import os
import sys
from typing import Any


class _Unfailing(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError:  # The reader has left, the terminal is gone, or the log's disk is full.
            return len(data)


def tolerate_lost_stderr() -> None:
    """A closed standard stream gets /dev/null, or the next file to be opened would receive its text."""
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(spare, True)
    os.close(spare)
    encoding = sys.stderr.encoding if sys.stderr else None
    raw = _Unfailing(2, "w", closefd=False)
    sys.stderr = io.TextIOWrapper(raw, encoding, "backslashreplace", write_through=True)
