"""JSON arrays too long for memory, read and written an item at a time."""

import json
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import reading_text, remove_drafts, replacing, writing

MAX_ITEM_BYTES = 8 * 2**20
MAX_ITEMS = 5_000_000
_CHUNK = 2**16
_LONGEST_WORD = 16
"""What stops this near the end of the text read so far may only be cut short, as in `-Infin` or `1.5e`."""
_SPACE = re.compile(r"\s*")


def _lower_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = {key.strip().lower(): value for key, value in pairs}
    if len(fields) < len(pairs):
        raise KeyError(Counter(key.strip().lower() for key, _ in pairs).most_common(1)[0][0])
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_lower_keys)


class _ArrayReader:
    """Runs Python's decoder on a moving window of the file.

    ijson would refuse the whole file for one NaN, which `json.dump` writes, and which costs only its record.
    """

    def __init__(self, file: TextIO, path: Path) -> None:
        self._file, self._path = file, path
        self._text, self._at, self._count = "", 0, 0

    def __iter__(self) -> Iterator[Any]:
        if not self._take("["):
            found = f"starts with {first!r}" if (first := self._peek()) else "is empty"
            raise InputError(
                f"{self._path} {found}, and must hold one JSON array of records: [{{...}}, ...]."
            )
        while not self._take("]"):
            if self._count and not self._take(","):
                raise self._invalid("Expecting ',' or ']' before it")
            if self._peek() == "]":
                raise InputError(f"{self._path}, record {self._count}: it is the last, so remove its comma.")
            if self._count == MAX_ITEMS:
                raise InputError(f"{self._path} is past the limit of {MAX_ITEMS:,} records. Split it.")
            yield self._item()
            self._count += 1
        if self._peek():
            raise self._invalid("More follows the array")

    def _peek(self) -> str:
        """The first character that is no space, or nothing at the end of the file."""
        if (here := self._text[self._at : self._at + 1]).strip():
            return here
        while True:
            space = _SPACE.match(self._text, self._at)
            self._at = space.end() if space else self._at
            if self._at < len(self._text) or not self._read():
                return self._text[self._at : self._at + 1]

    def _take(self, character: str) -> bool:
        found = self._peek() == character
        self._at += found
        return found

    def _item(self) -> Any:
        self._peek()
        while True:
            try:
                item, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                if not self._refilled(len(self._text) if "Unterminated" in error.msg else error.pos):
                    raise self._invalid(error.msg.removesuffix(" at").removesuffix(" starting")) from None
            except KeyError as error:
                raise self._invalid(f"The key {error.args[0]!r:.60} appears twice") from None
            except (ValueError, RecursionError):
                raise self._invalid("A number is too long, or lists are nested too deeply") from None
            else:
                length = end - self._at
                if not self._refilled(end):
                    self._at += length
                    return item

    def _refilled(self, stop: int) -> bool:
        """Read more if decoding stopped near the end of the window, and say whether there was more."""
        return stop > len(self._text) - _LONGEST_WORD and self._read()

    def _read(self) -> bool:
        kept = self._text[self._at :]
        if len(kept) > MAX_ITEM_BYTES:
            raise InputError(f"{self._place} is past the limit of {MAX_ITEM_BYTES // 2**20} MB.")
        more = self._file.read(min(max(_CHUNK, len(kept)), MAX_ITEM_BYTES + 1 - len(kept)))
        self._text, self._at = kept + more, 0
        return bool(more)

    @property
    def _place(self) -> str:
        return f"{self._path}, record {self._count + 1}"

    def _invalid(self, cause: str) -> InputError:
        return InputError(f"{self._place}: this is not valid JSON ({cause}).")


def read_array(path: Path) -> Iterator[Any]:
    """Yield the items of a JSON array, with every key in lower case. Raises an InputError if it is broken."""
    with reading_text(path) as file:
        yield from _ArrayReader(file, path)


@contextmanager
def writing_array(path: Path) -> Iterator[Callable[[object], None]]:
    """A function that adds an item. The file appears, whole, when the block ends without an error.

    That may take hours, so the items wait in a file with no name, which not even SIGKILL leaves behind.
    """
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        items = tempfile.TemporaryFile(dir=path.parent)  # noqa: SIM115

    def add(item: object) -> None:
        with writing(path):
            items.write((b",\n" if items.tell() else b"\n") + json.dumps(item, allow_nan=False).encode())

    try:
        yield add
        remove_drafts(path.parent)
        with replacing(path) as file:
            items.seek(0)
            file.write(b"[")
            shutil.copyfileobj(items, file)
            file.write(b"\n]\n")
    finally:
        with writing(path):
            items.close()
