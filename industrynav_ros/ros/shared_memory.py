"""Freeing the shared memory that Fast DDS leaves behind when a process is killed."""

import fcntl
import os
import re
import time
from contextlib import suppress
from pathlib import Path

_FOLDER = Path("/dev/shm")
_LOCK = re.compile(r"fast(dds|rtps)_[0-9a-f]{16}_el")
"""A segment's owner holds a flock on this file for as long as it lives."""
_YOUNG = 1.0
"""Seconds. The owner creates that file first, and locks it next."""


def remove_dead_segments(folder: Path = _FOLDER) -> None:
    """Only this user's. Two killed runs would otherwise fill the 64 MB of a container's /dev/shm."""
    for lock in folder.glob("fast*_el"):
        with suppress(OSError):  # It is held, or has just gone.
            status = lock.lstat()
            is_ours = _LOCK.fullmatch(lock.name) and status.st_uid == os.getuid()
            if is_ours and time.time() - status.st_mtime > _YOUNG:
                with lock.open("rb") as file:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    lock.with_name(lock.name.removesuffix("_el")).unlink(missing_ok=True)
                    lock.unlink()
