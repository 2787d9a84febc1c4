"""JSON arrays too long for memory, read and written an item at a time."""

import io
import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import ijson

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import writing

MAX_ITEM_BYTES = 64 * 2**20


class _Source:
    """A text file as the UTF-8 that ijson reads, which stops at an item of no sane size."""

    def __init__(self, text: io.TextIOWrapper, path: Path) -> None:
        self._text, self._path, self._begun = text, path, False
        self.unused = 0

    def read(self, size: int) -> bytes:
        chunk = self._text.read(size)
        self.unused += len(chunk)
        if self.unused > MAX_ITEM_BYTES:
            raise InputError(f"{self._path} has a record above the limit of {MAX_ITEM_BYTES // 2**20} MB.")
        if not self._begun and chunk.strip():
            self._begun = True
            if not chunk.lstrip().startswith("["):
                raise InputError(f"{self._path} must hold one JSON array of records: [{{...}}, {{...}}].")
        return chunk.encode()


def read_array(path: Path) -> Iterator[Any]:
    count = 0
    try:
        with path.open("rb") as file:
            source = _Source(io.TextIOWrapper(file, json.detect_encoding(file.peek(4)[:4])), path)
            for item in ijson.items(source, "item", use_float=True):
                source.unused = 0
                count += 1
                yield item
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text. Save the file as UTF-8.") from None
    except ijson.JSONError as error:
        cause = str(error).splitlines()[0].rstrip(".")
        hint = " Write null in place of NaN or Infinity." if re.search("NaN|Infinity", str(error)) else ""
        raise InputError(f"{path}, record {count + 1}: this is not valid JSON ({cause}).{hint}") from None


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
