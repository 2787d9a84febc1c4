"""The messages in a bag's files, read from front to back.

No index or metadata.yaml is needed, so a bag that a killed recorder left gives all that it holds.
"""

import shutil
import sqlite3
import struct
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import IO, NamedTuple

import zstandard
from mcap.exceptions import EndOfFile, McapError
from mcap.reader import NonSeekingReader

from industrynav_ros.core.errors import InputError

_KINDS = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd")
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_LARGEST_RECORD = 2**30

Wanted = Callable[[str, str], bool]
"""Of a topic's name and type."""


class Stored(NamedTuple):
    topic: str
    log_time: int
    data: bytes


def bag_files(path: Path) -> list[Path]:
    """The pieces of a rosbag2 folder in order, or `path` itself if it is one."""
    found = {
        file for file in (path.iterdir() if path.is_dir() else [path]) if file.name.lower().endswith(_KINDS)
    }
    # `ros2 bag` leaves an unpacked copy beside each compressed piece that it has opened.
    pieces = [file for file in found if file.with_name(f"{file.name}.zstd") not in found]
    return sorted(pieces, key=lambda file: (len(name := file.name.removesuffix(".zstd")), name))


def read_stored(path: Path, wanted: Wanted) -> Iterator[Stored]:
    for file in bag_files(path):
        try:
            for message in _read_file(file, wanted):
                # No CDR message starts like this, so it was compressed by itself.
                yield _unpacked(message) if message.data.startswith(_ZSTD_MAGIC) else message
        except (OSError, McapError, sqlite3.Error, zstandard.ZstdError, ValueError) as error:
            raise InputError(f"{file} cannot be read as a bag: {error}") from None


def _unpacked(message: Stored) -> Stored:
    with zstandard.ZstdDecompressor().stream_reader(message.data) as stream:
        return message._replace(data=stream.read(_LARGEST_RECORD))


def _read_file(file: Path, wanted: Wanted) -> Iterator[Stored]:
    with ExitStack() as stack:
        stream: IO[bytes] = stack.enter_context(file.open("rb"))
        name = file.name.lower()
        if name.endswith(".zstd"):
            stream = stack.enter_context(zstandard.ZstdDecompressor().stream_reader(stream))
        if ".mcap" in name[-len(".mcap.zstd") :]:
            yield from _read_mcap(stream, wanted)
            return
        if name.endswith(".zstd"):
            file = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "bag.db3"
            with file.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
        yield from _read_sqlite(file, wanted)


def _read_mcap(stream: IO[bytes], wanted: Wanted) -> Iterator[Stored]:
    reader = NonSeekingReader(stream, validate_crcs=True, record_size_limit=_LARGEST_RECORD)
    with suppress(EndOfFile, struct.error):  # It was cut short, and everything before the cut has been read.
        for schema, channel, message in reader.iter_messages(log_time_order=False):
            if wanted(channel.topic, schema.name if schema else ""):
                yield Stored(channel.topic, message.log_time, message.data)


def _read_sqlite(file: Path, wanted: Wanted) -> Iterator[Stored]:
    # `immutable` opens a bag on a read-only disk, but would pass over a killed recorder's write-ahead log.
    mode = "mode=ro" if file.with_name(f"{file.name}-wal").exists() else "immutable=1"
    with closing(sqlite3.connect(f"{file.absolute().as_uri()}?{mode}", uri=True)) as database:
        database.execute(
            "PRAGMA writable_schema = ON"
        )  # SQLite then opens a file that is shorter than it says.
        listed = database.execute("SELECT id, name, type FROM topics").fetchall()
        names = {number: name for number, name, kind in listed if wanted(name, kind)}
        query = (
            f"SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({','.join('?' * len(names))})"
        )
        with suppress(sqlite3.DatabaseError):  # It was cut short.
            for number, log_time, data in database.execute(f"{query} ORDER BY id", list(names)):
                if data:
                    yield Stored(names[number], log_time, data)
