"""A region of a frame, stored as COCO's compressed run lengths."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pycocotools import mask as coco

from industrynav_ros.core.errors import InputError

MAX_SIDE = 8192
MAX_CHARACTERS = 4 * 2**20
# A number is up to five characters that say "more follows", and one that does not.
_FOREIGN = re.compile(r"[^0-o]|[P-o]{6}|[P-o]\Z")

Box = tuple[int, int, int, int]
"""Left, top, right and bottom pixel, all inclusive."""


@dataclass(frozen=True)
class Mask:
    """Checked when it is made, since pycocotools reads and writes out of bounds on a broken one."""

    height: int
    width: int
    counts: str

    def __post_init__(self) -> None:
        _check_size(self.height, self.width)
        _check_counts(self.counts, self.height * self.width)

    @classmethod
    def from_pixels(cls, pixels: NDArray[Any]) -> "Mask":
        """From a height x width array that is true inside the region."""
        encoded: Any = coco.encode(np.asfortranarray(pixels != 0).view(np.uint8))
        return cls(pixels.shape[0], pixels.shape[1], encoded["counts"].decode())

    @classmethod
    def from_data(cls, data: object) -> "Mask":
        """From `{"size": [height, width], "counts": ...}`, compressed or as a list of runs."""
        size, counts = (data.get("size"), data.get("counts")) if isinstance(data, dict) else (None, None)
        if not isinstance(size, list) or len(size) != 2 or not all(map(_is_whole, size)):
            raise InputError("it needs a 'size' of [height, width]")
        height, width = map(_whole, size)
        if isinstance(counts, list):
            counts = _compress(counts, height, width)
        if not isinstance(counts, str):
            raise InputError("it needs 'counts', as COCO run lengths")
        return cls(height, width, counts)

    def to_data(self) -> Any:
        return {"size": [self.height, self.width], "counts": self.counts}

    def pixels(self) -> NDArray[np.bool_]:
        runs = _runs(self.counts)
        return np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(self.width, self.height).T

    def patch(self) -> NDArray[np.bool_]:
        """The pixels within `box` alone, at a small part of the cost of `pixels`."""
        left, top, right, bottom = self.box
        ends = np.cumsum(_runs(self.counts)).clip(left * self.height, (right + 1) * self.height)
        columns = np.repeat(np.arange(len(ends)) % 2 == 1, np.diff(ends, prepend=left * self.height))
        return np.ascontiguousarray(columns.reshape(-1, self.height)[:, top : bottom + 1].T)

    @property
    def area(self) -> int:
        return int(coco.area(self.to_data()))

    @property
    def box(self) -> Box:
        left, top, width, height = map(int, coco.toBbox(self.to_data()))
        return left, top, left + width - 1, top + height - 1

    def overlap(self, other: "Mask") -> int:
        """The number of pixels in both."""
        return int(coco.area(coco.merge([self.to_data(), other.to_data()], intersect=True)))


def _is_whole(number: object) -> bool:
    return isinstance(number, int | float | str) and bool(re.fullmatch(r"[0-9]{1,9}(\.0)?", str(number)))


def _whole(number: float | str) -> int:
    return int(float(number))


def _check_size(height: int, width: int) -> None:
    if not (0 < height <= MAX_SIDE and 0 < width <= MAX_SIDE):
        raise InputError(f"its size is {height} x {width}, and a side must be from 1 to {MAX_SIDE}")


@lru_cache(maxsize=32)  # Questions about one frame follow each other and share their masks.
def _check_counts(counts: str, pixels: int) -> None:
    if len(counts) > MAX_CHARACTERS:
        raise InputError(f"its 'counts' is longer than the limit of {MAX_CHARACTERS} characters")
    if not counts or _FOREIGN.search(counts):
        raise InputError("its 'counts' is not COCO run lengths")
    runs = _runs(counts)
    if runs.min() < 0 or runs.max() > pixels or runs.sum() != pixels:
        raise InputError(f"its runs do not add up to its {pixels} pixels")
    if not runs[1::2].any():
        raise InputError("it holds no pixel")


def _runs(counts: str) -> NDArray[np.int64]:
    """The run lengths, which pycocotools neither shows nor checks."""
    digits = np.frombuffer(counts.encode(), np.uint8).astype(np.int64) - 48
    last = np.flatnonzero(digits < 32)
    first = np.concatenate([[0], last[:-1] + 1])
    digits[last] -= (digits[last] & 16) * 2 - 32  # The last digit carries the sign.
    place = np.arange(len(digits)) - np.repeat(first, last - first + 1)
    runs: NDArray[np.int64] = np.add.reduceat((digits - 32) << 5 * place, first)
    for start in (1, 2):  # From the fourth on, a run is stored as its difference from the last but one.
        runs[start::2] = runs[start::2].cumsum()
    return runs


def _compress(runs: list[Any], height: int, width: int) -> str:
    _check_size(height, width)
    if not all(map(_is_whole, runs)) or sum(map(_whole, runs)) != height * width:
        raise InputError(f"its runs do not add up to its {height * width} pixels")
    plain: Any = {"size": [height, width], "counts": list(map(_whole, runs))}
    encoded: Any = coco.frPyObjects(plain, height, width)
    return str(encoded["counts"].decode())
