"""How far a disc can go among many points, asked thousands of times along the same few lines."""

import math
from bisect import bisect_right

import numpy as np

from industrynav_ros.core.arrays import Floats
from industrynav_ros.sim.geometry import Points


class Lanes:
    def __init__(self, points: Points, radius: float) -> None:
        self._points, self._radius = points, radius
        self._turned: dict[complex, tuple[Floats, Floats]] = {}
        self._lanes: dict[tuple[complex, int], tuple[list[float], list[float]]] = {}

    def travel(self, start: complex, direction: complex) -> float:
        """The distance to the first touch. Points beside or behind the disc's centre do not stop it."""
        direction = complex(round(direction.real, 6), round(direction.imag, 6))
        start *= direction.conjugate()
        key = direction, round(start.imag * 200)
        if key not in self._lanes:
            self._lanes[key] = self._lane(direction, start.imag)
        alongs, touches = self._lanes[key]
        return max(touches[bisect_right(alongs, start.real)] - start.real, 0.0)

    def _lane(self, direction: complex, side: float) -> tuple[list[float], list[float]]:
        """The points along a line in order, and where the disc first touches any from each one on."""
        if direction not in self._turned:
            turned = self._points * direction.conjugate()
            self._turned[direction] = turned.real.copy(), turned.imag.copy()
        alongs, sides = self._turned[direction]
        inside = np.flatnonzero((sides > side - self._radius) & (sides < side + self._radius))
        inside = inside[np.argsort(alongs[inside])]
        touches = alongs[inside] - np.sqrt(np.abs(self._radius**2 - (sides[inside] - side) ** 2))
        return alongs[inside].tolist(), [*np.minimum.accumulate(touches[::-1])[::-1].tolist(), math.inf]
