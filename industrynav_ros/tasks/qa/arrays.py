"""JSON arrays too long for memory, read and written an item at a time."""

import io
import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import writing

MAX_ITEM_BYTES = 64 * 2**20
_CHUNK = 2**16
_LONGEST_WORD = 16
"""What stops this near the end of the text read so far may only be cut short, as in `-Infin` or `1.5e`."""
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder()


class _Items:
    """Python's own decoder on a moving window. Streaming parsers refuse a whole file for one NaN."""

    def __init__(self, file: io.TextIOWrapper, path: Path) -> None:
        self._file, self._path = file, path
        self._text, self._at, self._count = "", 0, 0

    def __iter__(self) -> Iterator[Any]:
        if not self._take("["):
            raise InputError(f"{self._path} must hold one JSON array of records: [{{...}}, {{...}}].")
        while not self._take("]"):
            if self._count and not self._take(","):
                raise self._invalid("Expecting ',' or ']' before it")
            yield self._item()
            self._count += 1
        if self._next():
            raise self._invalid("More follows the array")

    def _next(self) -> str:
        """The first character that is no space, or nothing at the end of the file."""
        while True:
            space = _SPACE.match(self._text, self._at)
            self._at = space.end() if space else self._at
            if self._at < len(self._text) or not self._read():
                return self._text[self._at : self._at + 1]

    def _take(self, character: str) -> bool:
        found = self._next() == character
        self._at += found
        return found

    def _item(self) -> Any:
        self._next()
        while True:
            try:
                item, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                if not self._goes_on(len(self._text) if "Unterminated" in error.msg else error.pos):
                    raise self._invalid(error.msg.removesuffix(" at").removesuffix(" starting")) from None
            except (ValueError, RecursionError):
                raise self._invalid("A number is too long, or lists are nested too deeply") from None
            else:
                length = end - self._at
                if not self._goes_on(end):
                    self._at += length
                    return item

    def _goes_on(self, stop: int) -> bool:
        return stop > len(self._text) - _LONGEST_WORD and self._read()

    def _read(self) -> bool:
        kept = self._text[self._at :]
        if len(kept) > MAX_ITEM_BYTES:
            raise InputError(f"{self._path} has a record above the limit of {MAX_ITEM_BYTES // 2**20} MB.")
        more = self._file.read(max(_CHUNK, len(kept) // 2))
        self._text, self._at = kept + more, 0
        return bool(more)

    def _invalid(self, cause: str) -> InputError:
        return InputError(f"{self._path}, record {self._count + 1}: this is not valid JSON ({cause}).")


def read_array(path: Path) -> Iterator[Any]:
    try:
        with path.open("rb") as file, io.TextIOWrapper(file, json.detect_encoding(file.peek(4)[:4])) as text:
            yield from _Items(text, path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text. Save the file as UTF-8.") from None


@contextmanager
def writing_array(path: Path) -> Iterator[Callable[[object], None]]:
    """A function that adds an item. The file appears, whole, when the block ends without an error."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        file = draft.open("wb")

    def add(item: object) -> None:
        with writing(path):
            file.write((b",\n" if file.tell() else b"[\n") + json.dumps(item, allow_nan=False).encode())

    try:
        yield add
        with writing(path):
            file.write(b"\n]\n" if file.tell() else b"[]\n")
            file.close()
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
        with writing(path):
            file.close()
