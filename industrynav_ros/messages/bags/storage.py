"""The messages in a bag's files, read from front to back.

No index or metadata.yaml is read, so a bag that a killed recorder left gives all that it holds, and no path
in one is followed. Nor are its message definitions, which rosbags would turn into Python code.
"""

import os
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

import zstandard

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import reading
from industrynav_ros.messages.bags.limits import MAX_NAME, MAX_RECORD_BYTES, Allowance, PastLimitError
from industrynav_ros.messages.bags.mcap_file import read_mcap
from industrynav_ros.messages.bags.sqlite_file import read_sqlite

_KINDS = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd")
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_BLOCK = 2**20

Wanted = Callable[[str, str], bool]
"""Of a topic's name and type."""


class Stored(NamedTuple):
    topic: str
    type: str
    log_time: int
    data: bytes


def bag_files(path: Path) -> list[Path]:
    """The pieces of a rosbag2 folder in order, or `path` itself if it is one."""
    try:
        files = list(path.iterdir()) if path.is_dir() else [path]
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    # `ros2 bag` leaves an unpacked copy beside each compressed piece that it has opened.
    copies = {file.stem for file in files if _is_packed(file)}
    pieces = [file for file in files if file.name.lower().endswith(_KINDS) and file.name not in copies]
    return sorted(pieces, key=lambda file: (len(name := file.stem if _is_packed(file) else file.name), name))


def read_stored(
    path: Path, wanted: Wanted, on_damage: Callable[[Path], None] = lambda _: None
) -> Iterator[Stored]:
    """`on_damage` hears of each file that is cut short, or of which a part is lost."""
    files = bag_files(path)
    allowance = Allowance(sum(file.stat().st_size for file in files if os.path.exists(file)))  # noqa: PTH110
    for file in files:
        try:
            for message in _read_file(file, wanted, allowance, partial(on_damage, file)):
                if max(len(message.topic), len(message.type)) > MAX_NAME:
                    raise PastLimitError(f"a topic's name is past the limit of {MAX_NAME:,} characters.")
                # No CDR message starts like this, so it was compressed by itself.
                yield _unpacked(message, allowance) if message.data.startswith(_ZSTD_MAGIC) else message
        except (sqlite3.Error, zstandard.ZstdError, ValueError) as error:
            raise InputError(f"{file} cannot be read as a bag: {error}") from None


def _is_packed(file: Path) -> bool:
    return file.suffix.lower() == ".zstd"


def _unpacked(message: Stored, allowance: Allowance) -> Stored:
    with zstandard.ZstdDecompressor().stream_reader(message.data) as stream:
        return message._replace(data=allowance.admit(stream.read(MAX_RECORD_BYTES + 1)))


def _read_file(
    file: Path, wanted: Wanted, allowance: Allowance, on_damage: Callable[[], None]
) -> Iterator[Stored]:
    with ExitStack() as stack:
        stream: IO[bytes] = stack.enter_context(reading(file))
        if _is_packed(file):
            unpacking = zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True)
            stream = stack.enter_context(unpacking)
        if file.name.lower().removesuffix(".zstd").endswith(".mcap"):
            messages = map(Stored._make, read_mcap(stream, allowance, on_damage))
            yield from (message for message in messages if wanted(message.topic, message.type))
            return
        if _is_packed(file):
            file = _copy(stream, Path(stack.enter_context(tempfile.TemporaryDirectory())), allowance)
        yield from map(Stored._make, read_sqlite(file, wanted, allowance, on_damage))


def _copy(stream: IO[bytes], folder: Path, allowance: Allowance) -> Path:
    """SQLite reads only files. Stretches of zeros take no room in the copy."""
    with (folder / "bag.db3").open("wb") as copy:
        while block := allowance.admit(stream.read(_BLOCK)):
            if block == bytes(len(block)):
                copy.seek(len(block), os.SEEK_CUR)
            else:
                copy.write(block)
        copy.truncate()
    return folder / "bag.db3"
