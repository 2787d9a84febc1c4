"""Arrays in a NumPy archive beside a world file. Nothing in one can run, and none unpacks past a limit."""

import hashlib
import io
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import read_bytes
from industrynav_ros.core.json_files import parse_json, require_format
from industrynav_ros.core.schema import Schema, validate

S = TypeVar("S", bound=Schema)

MAX_BYTES = 128 * 2**20
"""Packed or unpacked."""
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
"""The others unpack without regard to the size that a member states."""


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def pack_arrays(arrays: Mapping[str, NDArray[Any]], types: Mapping[str, str]) -> bytes:
    """Equal arrays give equal bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, array in arrays.items():
            np.save(member := io.BytesIO(), np.ascontiguousarray(array, types[name]), allow_pickle=False)
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), member.getvalue(), zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def contents_array(contents: Schema) -> NDArray[np.uint8]:
    """The member `contents`, which is JSON that describes the other arrays."""
    return np.frombuffer(contents.model_dump_json(exclude_defaults=True).encode(), np.uint8)


def read_archive(path: Path, sha256: str) -> bytes:
    """The archive's bytes. Raises InputError unless they have the digest that their world file states."""
    content = read_bytes(path, MAX_BYTES)
    if digest(content) != sha256.lower():
        raise InputError(f"{path} is damaged, or belongs to another world. Copy or make both files again.")
    return content


@contextmanager
def refusing_damage(path: Path, what: str, remedy: str) -> Iterator[None]:
    """Damage to an archive surfaces as an error of almost any type. Each becomes an InputError."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{path} is not {what}: {str(error).rstrip('.'):.200}. {remedy}") from None


def read_contents(content: bytes, schema: type[S], supported_format: int, path: Path) -> S:
    data = parse_json(read_array(content, "contents", {"contents": "u1"}).tobytes().decode(), path)
    require_format(data, supported_format, path)
    return validate(schema, data, str(path))


def read_array(content: bytes, name: str, types: Mapping[str, str]) -> NDArray[Any]:
    """Call this, and `read_contents`, within `refusing_damage`."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise ValueError(f"it unpacks to more than the limit of {MAX_BYTES >> 20} MB")
        if (member := archive.getinfo(f"{name}.npy")).compress_type not in _METHODS:
            raise ValueError(f"{name} is packed by another method than deflate")
        with archive.open(member) as file:
            array: NDArray[Any] = np.lib.format.read_array(file, allow_pickle=False)
    if array.dtype != types[name]:
        raise ValueError(f"{name} holds {array.dtype}, not {np.dtype(types[name])}")
    return array
