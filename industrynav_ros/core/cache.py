"""Keeping a folder of the cache within bounds, by dropping what was used longest ago."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def mark_used(entry: Path) -> None:
    with suppress(OSError):
        os.utime(entry)


def keep_latest(entries: Iterable[Path], max_entries: int, max_bytes: int) -> None:
    """The file used last always stays. Another process may be removing the same ones."""
    found = []
    for entry in entries:
        with suppress(OSError):
            status = entry.stat()
            found.append((status.st_mtime_ns, status.st_size, entry))
    total = 0
    for index, (_, size, entry) in enumerate(sorted(found, reverse=True)):
        total += size
        if index and (index >= max_entries or total > max_bytes):
            with suppress(OSError):
                entry.unlink()
                entry.parent.rmdir()  # If that was its last file.
