"""Where traffic runs: the floor that people and vehicles were seen to cover, and what lies ahead of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from industrynav_ros.control.sensing.track import Track
from industrynav_ros.world.geometry import Points

_MOST_MARKS = 2000
_SPACING = 0.2
_SURE_AFTER = 0.4
"""Seconds of tracking after which a thing's course is good enough to remember."""
_MEMORY = 90.0
VEHICLE_SPEED = 1.8
"""In m/s. Nobody walks so fast."""


class LaneMark(NamedTuple):
    """A place on the middle of a lane."""

    centre: complex
    half_width: float
    is_vehicle: bool


class Lanes:
    """The newest marks, up to a fixed number."""

    def __init__(self) -> None:
        self._marks: dict[tuple[int, int], tuple[float, LaneMark]] = {}

    def note(self, time: float, tracks: Sequence[Track]) -> None:
        for track in tracks:
            if track.is_moving and track.seen == time and time - track.born >= _SURE_AFTER:
                cell = round(track.centre.real / _SPACING), round(track.centre.imag / _SPACING)
                self._marks.pop(cell, None)
                self._marks[cell] = time, mark_of(track)
        while self._marks:
            oldest = next(iter(self._marks))
            if len(self._marks) <= _MOST_MARKS and self._marks[oldest][0] > time - _MEMORY:
                break
            del self._marks[oldest]

    def table(self) -> Points:
        """A row for each mark, oldest first."""
        return np.array([mark for _, mark in self._marks.values()], complex).reshape(-1, 3)


def mark_of(track: Track) -> LaneMark:
    """Where a moving thing is now, and how wide it is across its course."""
    _, half_width = track.extent()
    is_vehicle = track.is_box or abs(track.velocity) > VEHICLE_SPEED
    return LaneMark(track.centre, min(max(half_width, 0.4), 0.8), is_vehicle)
