"""Trips as they are gathered, and their packing into a world's movers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from industrynav_ros.core.arrays import Floats
from industrynav_ros.world.entries import Traveller
from industrynav_ros.world.trips import PERIOD, Trips


@dataclass(frozen=True, eq=False)
class Recording:
    asset: str
    options: dict[str, Any]
    poses: Floats
    start: float
    duration: float
    every: float = PERIOD

    def between(self, first: int, last: int) -> "Recording":
        """The part from one of its poses to another, which are a second apart."""
        return replace(
            self, poses=self.poses[first : last + 1], start=self.start + first, duration=last - first
        )


def packed(recordings: Sequence[Recording]) -> tuple[list[Traveller], Trips]:
    """A trip that lasts longer than its period is under way more than once, and takes that many movers."""
    movers, rows, first = [], [], 0
    for each in recordings:
        copies = math.ceil(each.duration / each.every)
        movers += [Traveller(asset=each.asset, options=each.options)] * copies
        rows += [
            (first, len(each.poses), each.start + copy * each.every, each.duration, copies * each.every)
            for copy in range(copies)
        ]
        first += len(each.poses)
    firsts, counts, starts, durations, periods = np.array(rows, dtype=float).reshape(-1, 5).T
    samples = np.vstack([np.empty((0, 3)), *(each.poses for each in recordings)], dtype=np.float32)
    return movers, Trips(
        samples, firsts.astype(np.int64), counts.astype(np.int64), starts, durations, periods
    )
