"""COCO's run lengths as text. pycocotools neither shows nor checks them, and overruns its heap on some."""

import re

import numpy as np
from numpy.typing import NDArray

from industrynav_ros.core.errors import InputError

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
