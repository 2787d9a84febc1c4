"""A .db3 file's messages. Nothing is written beside it, and no query that it holds is run."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from industrynav_ros.messages.bags.limits import MAX_TOPICS, Allowance, PastLimitError

_WITHOUT_LOCKS = "win32-none" if os.name == "nt" else "unix-none"
_STEPS, _STEP_COST = 1000, 100
"""SQLite's instructions count against the allowance, since a damaged table can lead it in circles."""


def read_sqlite(
    file: Path, wanted: Callable[[str, str], bool], allowance: Allowance, on_damage: Callable[[], None]
) -> Iterator[tuple[str, str, int, bytes]]:
    """Each wanted message's topic, type, log time and data."""
    with closing(_opened(file)) as database:
        database.set_progress_handler(lambda: allowance.spend(_STEPS * _STEP_COST), _STEPS)
        if not database.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            on_damage()  # The recorder was killed as it began this piece.
            return
        named = {number: (name, kind) for number, name, kind in _topics(database) if wanted(name, kind)}
        try:
            for number, log_time, data in _messages(database, list(named)):
                yield *named[number], log_time, allowance.admit(data)
        except sqlite3.DatabaseError as error:
            if str(error) == "interrupted":  # Whatever the handler raised is lost: the limit, or Ctrl-C.
                allowance.spend(0)
                raise KeyboardInterrupt from None
            on_damage()


def _opened(file: Path) -> sqlite3.Connection:
    # `immutable` would pass over a killed recorder's write-ahead log. Read without locks, that log needs no
    # index file.
    has_log = os.path.isfile(f"{file.resolve()}-wal") and not os.path.lexists(f"{file.resolve()}-journal")  # noqa: PTH113
    mode = f"mode=ro&vfs={_WITHOUT_LOCKS}" if has_log else "immutable=1"
    database = sqlite3.connect(f"{file.resolve().as_uri()}?{mode}", uri=True)
    database.execute("PRAGMA locking_mode = EXCLUSIVE")
    database.execute("PRAGMA writable_schema = ON")  # SQLite then opens a file that is shorter than it says.
    return database


def _topics(database: sqlite3.Connection) -> list[tuple[int, str, str]]:
    for table in ("topics", "messages"):
        columns = database.execute(f"PRAGMA table_xinfo({table})").fetchall()
        # A view has no key, and computed columns and those of a virtual table are hidden.
        if [name for _, name, *_, key, _ in columns if key] != ["id"] or any(c[-1] for c in columns):
            raise ValueError(f"it has no plain table {table!r}, as rosbag2 writes.")
    listed = database.execute("SELECT id, name, type FROM topics").fetchmany(MAX_TOPICS + 1)
    if len(listed) > MAX_TOPICS:
        raise PastLimitError(f"it is past the limit of {MAX_TOPICS:,} topics.")
    return [row for row in listed if list(map(type, row)) == [int, str, str]]


def _messages(database: sqlite3.Connection, topics: list[int]) -> Iterator[tuple[int, int, bytes]]:
    numbers = ",".join(map(str, topics))
    query = f"SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({numbers}) ORDER BY id"
    known = set(topics)
    for number, log_time, data in database.execute(query):
        if number in known and isinstance(log_time, int) and isinstance(data, bytes) and data:
            yield number, log_time, data
