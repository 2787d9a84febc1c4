"""An MCAP file's messages, with those of a chunk that was cut short.

The `mcap` package's readers give up a whole chunk, and one chunk can hold minutes of odometry.
"""

import io
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO

import lz4.frame
import zstandard
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.records import Channel, Schema

from industrynav_ros.messages.bags.limits import MAX_RECORD_BYTES, Allowance

_NONSENSE = 2**32
"""A longer length is damage, and no record that is too large."""
_MAGIC = b"\x89MCAP0\r\n"
_UNWRITTEN = bytes(512)
"""A power cut can leave zeros where data was to go."""
_RECORD = struct.Struct("<BQ")
_MESSAGE = struct.Struct("<HIQQ")
"""Channel, sequence, log time and publish time."""
_CHUNK = struct.Struct("<QQQII")
"""Start, end, unpacked size, CRC, and the length of the compression's name."""


def read_mcap(
    stream: IO[bytes], allowance: Allowance, on_damage: Callable[[], None]
) -> Iterator[tuple[str, str, int, bytes]]:
    """Each message's topic, type, log time and data."""
    if not _MAGIC.startswith(stream.read(len(_MAGIC))):
        raise ValueError("it does not begin as an MCAP file does.")
    types: dict[int, str] = {}
    channels: dict[int, Channel] = {}
    with suppress(McapError, struct.error, UnicodeDecodeError):
        for opcode, body in _unchunked(stream, allowance, on_damage):
            if opcode == Opcode.SCHEMA:
                schema = Schema.read(ReadDataStream(io.BytesIO(body)))
                types[schema.id] = schema.name
            elif opcode == Opcode.CHANNEL:
                channel = Channel.read(ReadDataStream(io.BytesIO(body)))
                channels[channel.id] = channel
            elif opcode == Opcode.MESSAGE:
                number, _, log_time, _ = _MESSAGE.unpack_from(body)
                if known := channels.get(number):
                    yield known.topic, types.get(known.schema_id, ""), log_time, body[_MESSAGE.size :]
            elif opcode == Opcode.DATA_END:
                return
    on_damage()


def _unchunked(
    stream: IO[bytes], allowance: Allowance, on_damage: Callable[[], None]
) -> Iterator[tuple[int, bytes]]:
    for opcode, body, is_whole in _records(stream, allowance):
        if opcode == Opcode.CHUNK:
            if (data := _unpacked(body, True, allowance) if is_whole else None) is None:
                on_damage()
                if not is_whole or body.endswith(_UNWRITTEN):
                    data = _unpacked(body.rstrip(b"\0"), False, allowance)
            records = _records(io.BytesIO(data or b""), allowance)
            yield from ((kind, inner) for kind, inner, whole in records if whole)
        elif is_whole:
            yield opcode, body


def _records(stream: IO[bytes], allowance: Allowance) -> Iterator[tuple[int, bytes, bool]]:
    while len(head := stream.read(_RECORD.size)) == _RECORD.size:
        opcode, length = _RECORD.unpack(head)
        if not opcode or length > _NONSENSE:
            return
        body = allowance.admit(stream.read(min(length, MAX_RECORD_BYTES + 1)))
        yield opcode, body, len(body) == length


def _unpacked(chunk: bytes, is_whole: bool, allowance: Allowance) -> bytes | None:
    """None if it is damaged, since nothing then tells which of its messages are sound."""
    _, _, size, crc, named = _CHUNK.unpack_from(chunk)
    compression, data = chunk[_CHUNK.size : _CHUNK.size + named].decode(), chunk[_CHUNK.size + named + 8 :]
    size = min(size, MAX_RECORD_BYTES + 1)
    try:
        if compression == "zstd":
            data = allowance.admit(zstandard.ZstdDecompressor().stream_reader(data).read(size))
        elif compression == "lz4":
            data = allowance.admit(lz4.frame.LZ4FrameDecompressor().decompress(data, size))
        elif compression:
            raise ValueError(f"it is compressed with {compression!r:.30}, not zstd or lz4.")
    except (zstandard.ZstdError, RuntimeError):
        return None
    return None if is_whole and crc and zlib.crc32(data) != crc else data
