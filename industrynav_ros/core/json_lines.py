"""Append-only JSON Lines files, whose last line a crash may have cut short."""

import json
import mmap
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import MAX_TEXT_BYTES, reading_text, writing
from industrynav_ros.core.json_text import parse_json

MAX_LINES_BYTES = 2 * 2**30


def append_line(path: Path, data: object) -> None:
    """Add one line to a JSON Lines file, in place of a last line that a crash cut short."""
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "a+b", opener=_not_through_a_link) as file:
            _end_last_line(file)
            file.write(json.dumps(data, allow_nan=False).encode() + b"\n")


def _not_through_a_link(path: str, flags: int) -> int:
    if Path(path).is_symlink():
        raise InputError(f"Cannot write {path}: it is a link. Put a copy of the file in its place.")
    return os.open(path, flags, 0o666)


def _end_last_line(file: BinaryIO) -> None:
    """Remove a last line that was cut short. One that only lacks its line break gets it."""
    file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
    if file.read(1) in (b"", b"\n"):
        return
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        start = max(content.rfind(b"\n"), content.rfind(b"\r")) + 1
        last = content[start : start + MAX_TEXT_BYTES]
    if _is_cut(last):
        file.truncate(start)
    else:
        file.write(b"\n")


def _is_cut(line: str | bytes) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return True
    return False


def numbered_lines(path: Path) -> Iterator[tuple[int, Any]]:
    """Each whole line of a JSON Lines file, with its number; none if the file does not exist."""
    if not os.path.lexists(path):
        return
    with reading_text(path, MAX_LINES_BYTES) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_TEXT_BYTES), ""), 1):
            if len(line) == MAX_TEXT_BYTES:
                raise InputError(f"{path}, line {number} is past the limit of {MAX_TEXT_BYTES >> 20} MB.")
            if not line.endswith("\n") and _is_cut(line):
                return  # Its writer may still be at work, and the rest must not pass for a line.
            if not line.isspace():
                yield number, parse_json(line, path, number)


def read_lines(path: Path) -> list[Any]:
    return [data for _, data in numbered_lines(path)]
