"""The messages in a bag's files, read from front to back.

No index or metadata.yaml is needed, so a bag that a killed recorder left gives all that it holds.
"""

import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

import zstandard

from industrynav_ros.core.errors import InputError
from industrynav_ros.runs.bag.mcap_file import LARGEST_RECORD, read_mcap

_KINDS = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd")
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"

Wanted = Callable[[str, str], bool]
"""Of a topic's name and type."""


class Stored(NamedTuple):
    topic: str
    log_time: int
    data: bytes
    type: str = ""


def bag_files(path: Path) -> list[Path]:
    """The pieces of a rosbag2 folder in order, or `path` itself if it is one."""
    found = {
        file for file in (path.iterdir() if path.is_dir() else [path]) if file.name.lower().endswith(_KINDS)
    }
    # `ros2 bag` leaves an unpacked copy beside each compressed piece that it has opened.
    pieces = [file for file in found if file.with_name(f"{file.name}.zstd") not in found]
    return sorted(pieces, key=lambda file: (len(name := file.name.removesuffix(".zstd")), name))


def read_stored(
    path: Path, wanted: Wanted, on_damage: Callable[[Path], None] = lambda _: None
) -> Iterator[Stored]:
    """`on_damage` hears of each file that is cut short, or of which a part is lost."""
    for file in bag_files(path):
        try:
            for message in _read_file(file, wanted, partial(on_damage, file)):
                # No CDR message starts like this, so it was compressed by itself.
                yield _unpacked(message) if message.data.startswith(_ZSTD_MAGIC) else message
        except (OSError, sqlite3.Error, zstandard.ZstdError, ValueError) as error:
            raise InputError(f"{file} cannot be read as a bag: {error}") from None


def _unpacked(message: Stored) -> Stored:
    with zstandard.ZstdDecompressor().stream_reader(message.data) as stream:
        return message._replace(data=stream.read(LARGEST_RECORD))


def _read_file(file: Path, wanted: Wanted, on_damage: Callable[[], None]) -> Iterator[Stored]:
    with ExitStack() as stack:
        stream: IO[bytes] = stack.enter_context(file.open("rb"))
        name = file.name.lower()
        if name.endswith(".zstd"):
            stream = stack.enter_context(
                zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True)
            )
        if ".mcap" in name[-len(".mcap.zstd") :]:
            messages = read_mcap(stream, on_damage)
            yield from (
                Stored(topic, time, data, kind) for topic, kind, time, data in messages if wanted(topic, kind)
            )
            return
        if name.endswith(".zstd"):
            file = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "bag.db3"
            with file.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
        yield from _read_sqlite(file, wanted, on_damage)


def _read_sqlite(file: Path, wanted: Wanted, on_damage: Callable[[], None]) -> Iterator[Stored]:
    # `immutable` opens a bag on a read-only disk, but would pass over a killed recorder's write-ahead log.
    mode = "mode=ro" if file.with_name(f"{file.name}-wal").exists() else "immutable=1"
    with closing(sqlite3.connect(f"{file.absolute().as_uri()}?{mode}", uri=True)) as database:
        # SQLite then opens a file that is shorter than it says.
        database.execute("PRAGMA writable_schema = ON")
        if not database.execute(
            "SELECT name FROM sqlite_master"
        ).fetchall():  # Killed as it began this piece.
            on_damage()
            return
        listed = database.execute("SELECT id, name, type FROM topics").fetchall()
        named = {number: (name, kind) for number, name, kind in listed if wanted(name, kind)}
        for number, log_time, data in _rows(database, list(named), on_damage):
            yield Stored(named[number][0], log_time, data, named[number][1])


def _rows(
    database: sqlite3.Connection, topics: list[int], on_damage: Callable[[], None]
) -> Iterator[tuple[int, int, bytes]]:
    query = (
        f"SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({','.join('?' * len(topics))})"
    )
    try:
        yield from (row for row in database.execute(f"{query} ORDER BY id", topics) if row[2])
    except sqlite3.DatabaseError:
        on_damage()
