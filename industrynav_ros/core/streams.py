"""Keeping a closed or broken standard error from ending a run."""

import io
import os
import sys
from typing import Any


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
