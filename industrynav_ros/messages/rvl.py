"""RVL, the depth code of Wilson's "Fast Lossless Depth Image Compression" (2017), as ROS frames it.

After the width and the height come numbers of any length, three bits a nibble. They say how many zeros
follow, how many other pixels, and then each of those as a zigzag difference from the last.
"""

import struct

import numpy as np
from numpy.typing import NDArray

from industrynav_ros.core.errors import InputError

MAX_PIXELS = 2**25
"""Of any image in a message. An 8K frame is within it."""


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(f"An image of {width} x {height} is past the limit of {MAX_PIXELS:,} pixels.")


_DAMAGED = "An RVL depth image is damaged and cannot be decoded."


def decode_rvl(data: NDArray[np.uint8]) -> NDArray[np.uint16]:
    width, height = struct.unpack("<II", data[:8].tobytes()) if len(data) >= 12 else (0, 0)
    check_size(width, height)
    if not width * height or len(data) > 8 * width * height + 64:
        raise InputError(_DAMAGED)
    numbers = _numbers(data[8:])
    counts = _count_positions(numbers, width * height)
    runs = numbers[counts]
    zigzag = np.delete(numbers[: counts[-1] + 1 + runs[-1]], counts)
    is_measured = np.repeat(np.tile([False, True], len(runs) // 2), runs)
    pixels = np.zeros(width * height, np.uint16)
    pixels[is_measured] = np.cumsum((zigzag >> 1) ^ -(zigzag & 1), dtype=np.uint16)
    return pixels.reshape(height, width)


def _numbers(data: NDArray[np.uint8]) -> NDArray[np.int32]:
    """Nibbles fill little-endian words from the top. A set fourth bit says that more follow."""
    octets = np.frombuffer(data[: len(data) // 4 * 4].tobytes(), "<u4").byteswap().view(np.uint8)
    nibbles = np.empty(2 * len(octets), np.uint8)
    nibbles[::2], nibbles[1::2] = octets >> 4, octets & 15
    ends = np.flatnonzero(nibbles < 8)
    # Most numbers have one or two nibbles, so those are joined everywhere at once.
    before = np.concatenate([np.zeros(1, np.uint8), nibbles[:-1]])
    joined = nibbles + (before >> 3) * (nibbles * 7 + (before & 7))
    numbers: NDArray[np.int32] = joined.take(ends).astype(np.int32)
    longer = np.flatnonzero(np.diff(ends, prepend=-1) > 2)
    for back in range(2, 10):
        numbers[longer] = numbers[longer] << 3 | nibbles[ends[longer] - back] & 7
        longer = longer[(ends[longer] > back) & (nibbles[ends[longer] - back - 1] >= 8)]
    return numbers


def _count_positions(numbers: NDArray[np.int32], pixels: int) -> list[int]:
    positions: list[int] = []
    at, values = 0, numbers.data
    while pixels > 0 and at + 2 <= len(values):
        positions += (at, at + 1)
        pixels -= values[at] + values[at + 1]
        at += 2 + values[at + 1]
    if pixels or at > len(values):
        raise InputError(_DAMAGED)
    return positions
