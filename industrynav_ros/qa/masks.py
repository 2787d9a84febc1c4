"""A region of a frame, stored as COCO's compressed run lengths."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from industrynav_ros.core.errors import InputError

# COCO's run lengths as text. pycocotools neither shows nor checks them, and overruns its heap on some.

Runs = NDArray[np.int64]
"""Pixels outside and inside in turn, down one column after another."""
_ZERO, _BITS, _SIGN, _MORE = ord("0"), 5, 16, 32
_MOST_DIGITS = 6
# A number is up to five characters that say "more follows", and one that does not.
_FOREIGN = re.compile(r"[^0-o]|[P-o]{6}|[P-o]\Z")


def decode(counts: str) -> Runs:
    if not counts or _FOREIGN.search(counts):
        raise InputError("its 'counts' is not COCO run lengths")
    digits = np.frombuffer(counts.encode(), np.uint8).astype(np.int64) - _ZERO
    last = np.flatnonzero(digits < _MORE)
    first = np.concatenate([[0], last[:-1] + 1])
    digits[last] += _MORE - (digits[last] & _SIGN) * 2
    place = np.arange(len(digits)) - np.repeat(first, last - first + 1)
    runs: Runs = np.add.reduceat((digits - _MORE) << _BITS * place, first)
    for start in (1, 2):  # From the fourth on, a run is stored as its difference from the last but one.
        runs[start::2] = runs[start::2].cumsum()
    return runs


def encode(runs: Runs) -> str:
    stored = np.concatenate([runs[:3], runs[3:] - runs[1:-2]])
    left = stored[:, None] >> _BITS * np.arange(_MOST_DIGITS)
    more = (left < -_SIGN) | (left >= _SIGN)
    needed = np.column_stack([np.ones(len(runs), bool), more[:, :-1]])
    digits = left % _MORE + _MORE * more + _ZERO
    return bytes(digits[needed].astype(np.uint8)).decode()


MAX_SIDE = 8192
MAX_COUNTS = 1_000_000
"""Characters, or runs in a list."""
_WHOLE = re.compile(r"\s*[0-9]{1,18}(\.0)?\s*")

Box = tuple[int, int, int, int]
"""Left, top, right and bottom pixel, all inclusive."""


@dataclass(frozen=True)
class Mask:
    """It is checked when it is made, and holds at least one pixel."""

    height: int
    width: int
    counts: str

    def __post_init__(self) -> None:
        _check_size(self.height, self.width)
        _spans(self.counts, self.height * self.width)

    @classmethod
    def from_pixels(cls, pixels: NDArray[Any]) -> "Mask":
        """From a height x width array that is true inside the region."""
        changes = np.flatnonzero(np.diff((pixels != 0).ravel("F"), prepend=False))
        runs = np.diff(changes, prepend=0, append=pixels.size)
        return cls(pixels.shape[0], pixels.shape[1], encode(runs))

    @classmethod
    def from_data(cls, data: object) -> "Mask":
        """From `{"size": [height, width], "counts": ...}`, compressed or as a list of runs."""
        size, counts = (data.get("size"), data.get("counts")) if isinstance(data, dict) else (None, None)
        if not isinstance(size, list) or len(sides := _whole_numbers(size)) != 2:
            raise InputError("it needs a 'size' of [height, width]")
        height, width = sides
        if not isinstance(counts, str | list):
            raise InputError("it needs 'counts', as COCO run lengths")
        if len(counts) > MAX_COUNTS:
            raise InputError(f"its 'counts' is longer than the limit of {MAX_COUNTS:,}")
        return cls(height, width, counts if isinstance(counts, str) else _compress(counts, height, width))

    def to_data(self) -> dict[str, Any]:
        return {"size": [self.height, self.width], "counts": self.counts}

    def patch(self) -> NDArray[np.bool_]:
        """The pixels within `box`."""
        left, top, right, bottom = self.box
        runs = np.diff(self._spans.ravel(), prepend=left * self.height, append=(right + 1) * self.height)
        columns = np.repeat(np.arange(len(runs)) % 2 == 1, runs)
        return np.ascontiguousarray(columns.reshape(-1, self.height)[:, top : bottom + 1].T)

    @cached_property
    def area(self) -> int:
        return int(np.diff(self._spans).sum())

    @cached_property
    def box(self) -> Box:
        columns, rows = np.divmod(self._spans - (0, 1), self.height)
        wraps = np.diff(columns).any()  # From the foot of one column to the head of the next.
        top, bottom = (0, self.height - 1) if wraps else (int(rows.min()), int(rows.max()))
        return int(columns[0, 0]), top, int(columns[-1, 1]), bottom

    def overlap(self, other: "Mask") -> int:
        """The number of pixels in both."""
        spans = self._spans
        own_before = np.r_[0, np.diff(spans).cumsum().repeat(2)[:-1]]  # Each start and each end.
        return round(float(np.diff(np.interp(other._spans, spans.ravel(), own_before)).sum()))

    @property
    def _spans(self) -> NDArray[np.int64]:
        return _spans(self.counts, self.height * self.width)


@lru_cache(maxsize=32)  # Questions about one frame follow each other and share their masks.
def _spans(counts: str, pixels: int) -> NDArray[np.int64]:
    """For each run inside, its first pixel and the one after its last."""
    runs = decode(counts)
    if runs.min() < 0 or runs.max() > pixels or runs.sum() != pixels:
        raise _wrong_sum(pixels)
    spans = runs[: len(runs) // 2 * 2].cumsum().reshape(-1, 2)[runs[1::2] > 0]
    if not len(spans):
        raise InputError("it holds no pixel")
    return spans


def _whole_numbers(items: list[Any]) -> list[int]:
    """None at all, if one of them is no whole number."""
    are_whole = all(isinstance(item, int | float | str) and _WHOLE.fullmatch(str(item)) for item in items)
    return [int(float(item)) for item in items] if are_whole else []


def _check_size(height: int, width: int) -> None:
    if not (0 < height <= MAX_SIDE and 0 < width <= MAX_SIDE):
        raise InputError(f"its size is {height} x {width}, and a side must be from 1 to {MAX_SIDE}")


def _compress(runs: list[Any], height: int, width: int) -> str:
    _check_size(height, width)
    if sum(numbers := _whole_numbers(runs)) != height * width:
        raise _wrong_sum(height * width)
    return encode(np.array(numbers, np.int64))


def _wrong_sum(pixels: int) -> InputError:
    return InputError(f"its runs do not add up to its {pixels} pixels")
