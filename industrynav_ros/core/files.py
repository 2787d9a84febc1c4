"""Reading files as people save them, and writing files that a crash cannot leave half done."""

import codecs
import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from industrynav_ros.core.errors import IndustryNavError, InputError

MAX_TEXT_BYTES = 64 * 2**20
# UTF-32 comes first, because its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def user_path(name: str | Path) -> Path:
    """With `~` expanded. As in a shell, that of an unknown user stays as it is."""
    return Path(os.path.expanduser(name))  # noqa: PTH111


def read_text(path: Path) -> str:
    """A user's text file, with any byte-order mark and any line ending."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_TEXT_BYTES // 2**20} MB.")
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8-sig")
    try:
        return data.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failed write, such as on a full disk, into one clear message."""
    try:
        yield
    except OSError as error:
        raise IndustryNavError(
            f"Cannot write {path}: {error.strerror or error}. Fix that and run the same command again."
        ) from None


def write_atomically(path: Path, content: str | bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_ident()}")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def write_json(path: Path, data: object) -> None:
    write_atomically(path, json.dumps(data, indent=2, allow_nan=False) + "\n")


def read_json(path: Path) -> Any:
    return _parse_json(read_text(path), path, 1)


def append_line(path: Path, data: object) -> None:
    """Add one line to a JSON Lines file, in place of a last line that a crash cut short."""
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as file:
            file.seek(max(file.tell() - 1, 0))
            if file.read(1) not in (b"", b"\n"):
                file.seek(0)
                file.truncate(file.read().rfind(b"\n") + 1)
            file.write(json.dumps(data, allow_nan=False).encode() + b"\n")


def read_lines(path: Path) -> list[Any]:
    """The whole lines of a JSON Lines file; none if it does not exist."""
    lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
    return [_parse_json(line.decode(errors="replace"), path, number) for number, line in enumerate(lines, 1)]


def _parse_json(text: str, path: Path, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(f"{path}, line {line}: this is not valid JSON ({error.msg}).") from None


def require_format(data: object, supported: int, source: object) -> None:
    """Refuse a stored file from a later release by name, before its other keys cause vaguer errors."""
    found = data.get("format") if isinstance(data, dict) else None
    if str(found).isdecimal() and int(str(found)) > supported:
        raise InputError(
            f"{source} has format {found}, and this version reads up to format {supported}. "
            "Upgrade industrynav_ros."
        )
