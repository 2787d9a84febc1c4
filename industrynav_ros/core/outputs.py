"""Protecting outputs: no two runs write to one place, and a user's own file is never overwritten.

A world, picture, page or video may be written anywhere, so it ends with a checksum of the rest, in a
form that its readers ignore. A file without a matching checksum was made or edited by someone else.
"""

import fcntl
import hashlib
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import read_bytes, remove_drafts, write_atomically, writing
from industrynav_ros.core.yaml_files import read_yaml_text

_LARGEST = 2**30
_PNG_END = bytes(4) + b"IEND" + zlib.crc32(b"IEND").to_bytes(4, "big")


def write_with_checksum(path: Path, content: str | bytes) -> None:
    """Write a file that a later command may replace. Call `require_replaceable` before."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    body = data.removesuffix(_PNG_END)
    write_atomically(path, body + _checksum(body, path.suffix))


def require_replaceable(path: Path) -> None:
    """Raise an InputError if there is a file at `path` that is not exactly as we wrote it."""
    if os.path.lexists(path) and not has_checksum(path):
        raise would_overwrite(path)


def would_overwrite(path: Path) -> InputError:
    return InputError(
        f"{path} would be replaced, and this command did not write it, or it was edited since. "
        "Move or delete it, or name another place to write."
    )


def has_checksum(path: Path) -> bool:
    """Whether `path` is a file that ends with its own checksum."""
    if not os.path.isfile(path) or path.stat().st_size > _LARGEST:  # noqa: PTH113
        return False
    data = read_bytes(path, _LARGEST)
    return _without_checksum(data, path.suffix) != data


def text_without_checksum(path: Path) -> str:
    """A world file's text less its checksum, so that its hash is the same whichever release wrote it."""
    return _without_checksum(read_yaml_text(path).encode(), path.suffix).decode()


def _without_checksum(data: bytes, suffix: str) -> bytes:
    """`data` less its checksum, or all of it if the checksum does not match."""
    body = data[: -len(_checksum(b"", suffix))]
    return body if data == body + _checksum(body, suffix) else data


def _checksum(body: bytes, suffix: str) -> bytes:
    """The checksum of `body`, as a comment in the format that `suffix` names."""
    note = f"Written by industrynav_ros, checksum {hashlib.sha256(body).hexdigest()[:16]}".encode()
    match suffix.lower():
        case ".png":
            chunk = b"tEXtComment\0" + note
            size, check = len(chunk) - 4, zlib.crc32(chunk)
            return size.to_bytes(4, "big") + chunk + check.to_bytes(4, "big") + _PNG_END
        case ".mp4":
            return (len(note) + 8).to_bytes(4, "big") + b"free" + note
        case ".html" | ".htm":
            return b"<!-- " + note + b" -->\n"
        case _:
            return b"# " + note + b"\n"


@contextmanager
def locked(lock: Path, out: Path) -> Iterator[None]:
    """Hold the file `lock` while `out` is written. Raises an InputError if another run holds it."""
    if file := next((place for place in lock.parents if place.is_file()), None):
        raise InputError(f"Cannot write {out}, since {file} is a file. Choose another --out.")
    with writing(out):
        lock.parent.mkdir(parents=True, exist_ok=True)
        if lock.is_file() and lock.stat().st_size:  # Locking empties it.
            raise would_overwrite(lock)
        try:
            held = FileLock(lock).acquire(timeout=0.1)  # `is_locked` takes it for an instant.
        except Timeout:
            raise InputError(f"Another run is writing {out}. Wait for it, or choose another --out.") from None
    with held:
        remove_drafts(lock.parent)
        yield


def is_locked(lock: Path) -> bool:
    """Whether a process holds the file `lock`. Unlike a FileLock, this creates and changes nothing."""
    try:
        descriptor = os.open(lock, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
    except OSError:
        return False
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError:  # Also on a file system without flock, where the file exists only while it is held.
        return True
    finally:
        os.close(descriptor)
    return False
