"""Where shipped files and caches are, and keeping a cache within bounds."""

import atexit
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.core.files import user_path

_PACKAGE = "industrynav_ros"


def shipped(folder: str) -> Path:
    """Find `worlds` or `config` in a checkout, a wheel or a colcon install."""
    package = Path(__file__).resolve().parents[1]
    shares = [prefix / "share" / _PACKAGE for prefix in (*package.parents, Path(sys.prefix))]
    for root in (package.parent, *shares):
        if (root / "package.xml").is_file() and (root / folder).is_dir():
            return root / folder
    raise IndustryNavError(f"The folder '{folder}' of {_PACKAGE} is missing. Install the package again.")


def cache_dir() -> Path:
    """The user's cache. Anything in it may be deleted; it is made again when needed.

    It holds baked `light`, the compiled `rasteriser` and ROS messages, `training_worlds`, `unseen_worlds`
    and `signed_worlds`, the models that passed the check of `sight`, the files that a Dask worker has
    `received`, and Pyodide. An entry's version is part of its name, so releases can share one cache.
    """
    if chosen := os.environ.get("INDUSTRYNAV_CACHE"):
        return user_path(chosen)
    for root in (Path(os.environ.get("XDG_CACHE_HOME", "")), user_path("~/.cache")):
        if root.is_absolute():
            return root / _PACKAGE
    return private_folder()


@cache
def private_folder() -> Path:
    """A temporary cache for a user with no home. Its name is random, because code is loaded from it."""
    folder = tempfile.mkdtemp(prefix=f"{_PACKAGE}-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def mark_used(entry: Path) -> None:
    """Update the time of a cache entry, by which `keep_latest` chooses."""
    with suppress(OSError):
        os.utime(entry)


def keep_latest(entries: Iterable[Path], max_entries: int, max_bytes: int) -> None:
    """Delete the least recently used entries that exceed the limits, but never the newest one.

    Errors are ignored, since another process may be deleting the same files.
    """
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
                os.removedirs(entry.parent)  # If that was its last file.
