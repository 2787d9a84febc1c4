"""JSON and JSON Lines, read strictly: no duplicate keys, NaN, infinity or oversized input.

JSON Lines files are only appended to, and a crash may have cut their last line short.
"""

import json
import math
import mmap
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from industrynav_ros.core.errors import InputError, not_utf8
from industrynav_ros.core.files import (
    MAX_TEXT_BYTES,
    read_bytes,
    reading_text,
    write_atomically,
    writing,
)

MAX_LEVELS = 64
"""Of nesting, in any file that is read."""
MAX_VALUES = 5_000_000
MAX_DIGITS = 40
MAX_LINES_BYTES = 2 * 2**30
"""Of a JSON Lines file."""
_STRING_OR_WORD = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[-+.\w]+')


class _NumberError(ValueError):
    """Its arguments are the cause, and the number as it was written."""


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(mapping := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r:.60} appears twice")
    return mapping


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise _NumberError(f"{text:.60} is not a finite number", text)
    return number


def _integer(text: str) -> int:
    if len(text) > MAX_DIGITS:
        raise _NumberError(f"a number is past the limit of {MAX_DIGITS} digits", text)
    return int(text)


class _StrictDecoder(json.JSONDecoder):
    def decode(self, text: str) -> Any:  # type: ignore[override]
        opened = text.count("[") + text.count("{")
        if opened + text.count(",") > MAX_VALUES:
            raise ValueError(f"it is past the limit of {MAX_VALUES:,} values")
        try:
            data = super().decode(text)
        except _NumberError as error:  # The decoder does not tell its hooks where they are.
            cause, number = error.args
            places = (token.start() for token in _STRING_OR_WORD.finditer(text) if token[0] == number)
            raise json.JSONDecodeError(cause, text, next(places, 0)) from None
        if opened > MAX_LEVELS and is_too_deep(data):
            raise RecursionError
        return data


_DECODER = _StrictDecoder(
    object_pairs_hook=_mapping, parse_float=_finite, parse_constant=_finite, parse_int=_integer
)


def parse_json(content: str | bytes, source: object, line: int | None = None) -> Any:
    """Parse `content`, or raise an InputError that names `source`. Give `line` for one line of a file."""
    try:
        return json.loads(content, cls=lambda: _DECODER)  # type: ignore[arg-type]
    except UnicodeDecodeError as error:
        raise not_utf8(source, error.object[: error.start]) from None
    except json.JSONDecodeError as error:
        cause, line = error.msg, line or error.lineno
    except ValueError as error:
        cause = str(error)
    except RecursionError:
        cause = f"it is past the limit of {MAX_LEVELS} levels"
    place = f"{source}, line {line}" if line else source
    raise InputError(f"{place}: this is not valid JSON ({cause}).")


def is_storable(data: object) -> bool:
    """Whether `parse_json` could read it back, with room to spare for the record round it."""
    if is_too_large(data):
        return False
    try:
        return not is_too_deep(parse_json(json.dumps(data), "data"), MAX_LEVELS // 2)
    except (InputError, ValueError, RecursionError):
        return False


def is_too_large(data: object) -> bool:
    """Whether its JSON would be past the limits. A list that repeats a long text is small in memory."""
    waiting, values, characters = [data], 1, 0
    while waiting and values <= MAX_VALUES and characters <= MAX_TEXT_BYTES:
        item = waiting.pop()
        if isinstance(item, str):
            characters += len(item)
        elif isinstance(item, list | tuple | dict):
            values += len(item)
            waiting += [*item, *item.values()] if isinstance(item, dict) else item
    return values > MAX_VALUES or characters > MAX_TEXT_BYTES


def is_too_deep(data: object, levels: int = MAX_LEVELS) -> bool:
    """Whether lists and dicts are nested more than `levels` deep in `data`."""
    level = [data] if isinstance(data, list | dict) else []
    for _ in range(levels):
        members = (outer.values() if isinstance(outer, dict) else outer for outer in level)
        level = [inner for items in members for inner in items if isinstance(inner, list | dict)]
        if not level:
            break
    return bool(level)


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


def write_json(path: Path, data: object) -> None:
    write_atomically(path, json.dumps(data, indent=2, allow_nan=False) + "\n")


def read_json(path: Path) -> Any:
    if not (content := read_bytes(path)).strip():
        raise InputError(f"{path} is empty, and so is not valid JSON.")
    return parse_json(content, path)


def require_format(data: object, supported: int, source: object) -> None:
    """Refuse a stored file from a later release by name, before its other keys cause vaguer errors."""
    fields = data if isinstance(data, dict) else {}
    for found in (value for key, value in fields.items() if str(key).lower() == "format"):
        with suppress(TypeError, ValueError, OverflowError):  # The schema says what is wrong with it.
            if float(found) > supported:
                raise InputError(
                    f"{source} has format {found!s:.20}, and this version reads up to format {supported}. "
                    "Upgrade industrynav_ros."
                )
