"""Keeping two runs from writing to one place."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import remove_drafts, writing
from industrynav_ros.core.seals import not_ours


@contextmanager
def locked(lock: Path, out: Path) -> Iterator[None]:
    """Hold the file `lock` while `out` is written. Raises an InputError if another run holds it."""
    if file := next((place for place in lock.parents if place.is_file()), None):
        raise InputError(f"Cannot write {out}, since {file} is a file. Choose another --out.")
    with writing(out):
        lock.parent.mkdir(parents=True, exist_ok=True)
        if lock.is_file() and lock.stat().st_size:  # Locking empties it.
            raise not_ours(lock)
        try:
            held = FileLock(lock).acquire(timeout=0)
        except Timeout:
            raise InputError(f"Another run is writing {out}. Wait for it, or choose another --out.") from None
    with held:
        remove_drafts(lock.parent)
        yield
