"""Reading files with limits and clear errors, and writing them so that a crash leaves none half done."""

import io
import os
import secrets
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import BinaryIO, TextIO

from industrynav_ros.core.errors import IndustryNavError, InputError, not_utf8

MAX_TEXT_BYTES = 64 * 2**20
"""Of a text file, and of one line of a JSON Lines file."""
_DRAFT = ".industrynav-draft-"


def user_path(name: str | Path) -> Path:
    """Expand `~` in a path that the user gave. As in a shell, an unknown user's stays as it is."""
    _require_valid_name(name)
    return Path(os.path.expanduser(name))  # noqa: PTH111


def _require_valid_name(name: str | Path) -> None:
    with suppress(UnicodeError):
        if b"\0" not in os.fsencode(name):
            return
    raise InputError(f"{str(name)!r:.200} holds a character that no file's name can have.")


def within(folder: Path, name: str, *, links: bool = True) -> Path:
    """Resolve `name`, which comes from an untrusted file, or raise an InputError if it leaves `folder`.

    Links may lead elsewhere, as in a downloaded data set. Before writing, forbid that with `links=False`.
    """
    _require_valid_name(name)
    inner = PurePosixPath(name.replace("\\", "/"))
    escapes = not inner.name or inner.is_absolute() or ".." in inner.parts
    if not (escapes or links):
        escapes = Path(os.path.realpath(folder)) not in Path(os.path.realpath(folder / inner)).parents
    if escapes:
        raise InputError(f"{name!r:.80} is not within {folder}. Copy it there, and give its path from there.")
    return folder / inner


def links_at(path: Path) -> Iterator[Path]:
    """Yield `path` if it is a symbolic link, or else every link below it."""
    waiting = [path]
    while waiting:
        if os.path.islink(place := waiting.pop()):  # noqa: PTH114
            yield place
            continue
        with suppress(OSError), os.scandir(place) as entries:
            waiting += [Path(entry) for entry in entries if entry.is_symlink() or entry.is_dir()]


def require_inside(folder: Path, paths: Iterable[Path]) -> None:
    """Refuse a link at or below `paths` that leaves `folder`: it could bring in any file of the reader's."""
    real = Path(os.path.realpath(folder))
    waiting, followed = list(paths)[::-1], set()
    while waiting:
        for link in links_at(waiting.pop()):
            if real not in (target := Path(os.path.realpath(link))).parents:
                raise InputError(
                    f"{link} is a link to a place outside {folder}, which is neither read nor written. "
                    "Put a copy in its place, or remove it."
                )
            if target not in followed:  # A folder inside may hold further links.
                followed.add(target)
                waiting.append(target)


@contextmanager
def reading(path: Path, limit: int | None = None) -> Iterator[BinaryIO]:
    """Open an ordinary file of at most `limit` bytes. Any failure to read it is one clear message."""
    _require_valid_name(path)
    try:
        if _is_special(path):
            raise InputError(f"Cannot read {path}: it is a pipe or a device. Give an ordinary file.")
        with path.open("rb") as file:
            if limit is not None and os.fstat(file.fileno()).st_size > limit:
                raise InputError(f"{path} is larger than the limit of {limit / 2**20:,g} MB.")
            yield file
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None


def _is_special(path: Path) -> bool:
    """Whether it is a pipe, which may block for ever, or a device, which may never end."""
    with suppress(OSError):
        return stat.S_IFMT(path.stat().st_mode) not in (stat.S_IFREG, stat.S_IFDIR)
    return False


def read_bytes(path: Path, limit: int | None = MAX_TEXT_BYTES) -> bytes:
    with reading(path, limit) as file:
        return file.read()


@contextmanager
def reading_text(path: Path, limit: int | None = None) -> Iterator[TextIO]:
    """Like `reading`, for UTF-8 text with any line ending."""
    with reading(path, limit) as file, io.TextIOWrapper(file, "utf-8-sig") as text:
        try:
            yield text
        except UnicodeDecodeError:
            raise not_utf8(path) from None


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """Read a UTF-8 file of at most `limit` bytes, with its line endings as `\\n`."""
    with reading_text(path, limit) as file:
        try:
            return file.read()
        except UnicodeDecodeError as error:
            raise not_utf8(path, error.object[: error.start]) from None


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failed write, such as on a full disk, into one clear message."""
    _require_valid_name(path)
    if _is_special(path):
        raise InputError(f"Cannot write {path}: it is a pipe or a device. Name an ordinary file.")
    try:
        yield
    except OSError as error:
        cause = error.strerror or str(error)
        if file := next(filter(os.path.isfile, path.parents), None):
            cause = f"{file} is a file, where a folder is needed"
        remedy = "Fix that and run the same command again."
        raise IndustryNavError(f"Cannot write {path}: {cause}. {remedy}") from None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a temporary file that replaces `path` when the block ends without an error."""
    draft = path.parent / f"{_DRAFT}{os.getpid()}-{secrets.token_hex(8)}"
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                yield file
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def write_atomically(path: Path, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(content.encode(errors="replace") if isinstance(content, str) else content)


def remove_drafts(folder: Path) -> None:
    """Remove the temporary files that killed processes left in `folder`, but not in its subfolders."""
    for draft in folder.glob(f"{_DRAFT}*"):
        with suppress(OSError, ValueError, OverflowError):
            try:
                os.kill(int(draft.name.removeprefix(_DRAFT).partition("-")[0]), 0)
            except ProcessLookupError:
                draft.unlink()
