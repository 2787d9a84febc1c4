"""Seeded variation."""

import random
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


class Dice:
    """Draws that rest on `random.random` alone, the one stream that Python keeps between versions."""

    def __init__(self, seed: int) -> None:
        self._next = random.Random(seed).random

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self._next()

    def chance(self, share: float) -> bool:
        return self._next() < share

    def pick(self, choices: Sequence[T]) -> T:
        return choices[int(self._next() * len(choices))]
