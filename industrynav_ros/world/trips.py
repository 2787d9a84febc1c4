"""Recorded motion: where each of a city's movers is at any time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from industrynav_ros.core.arrays import Floats
from industrynav_ros.world.states import MoverStates

PERIOD = 180
"""Seconds after which a city's traffic repeats."""


@dataclass(frozen=True, eq=False)
class Trips:
    """Each mover makes one trip again and again, and is absent in between. Movers may share a trip."""

    samples: NDArray[np.float32]
    """Rows of x, y and yaw, evenly spaced in time within a trip."""
    firsts: NDArray[np.int64]
    """For each mover, the first row of its trip."""
    counts: NDArray[np.int64]
    """Of rows; at least two."""
    starts: Floats
    """A time at which it sets off."""
    durations: Floats
    periods: Floats
    """It sets off again after this long."""

    def at(self, time: float | Floats) -> MoverStates:
        """`time` is one for all, or one for each mover."""
        under_way = time - self.starts
        under_way -= self.periods * np.floor(under_way / self.periods)
        here = np.flatnonzero(under_way < self.durations)
        intervals = self.counts.take(here) - 1
        steps = under_way.take(here) * intervals / self.durations.take(here)
        whole = np.minimum(steps.astype(np.int64), intervals - 1)
        rows = self.firsts.take(here) + whole
        before = self._table.take(rows, axis=0).T
        change = self._table.take(rows + 1, axis=0).T - before
        x, y, yaw, walked = np.full((4, len(self.starts)), np.nan)
        share = steps - whole
        x[here], y[here], walked[here] = (before[column] + change[column] * share for column in (0, 1, 3))
        yaw[here] = _wrapped(before[2] + _wrapped(change[2]) * share)
        return MoverStates(np.column_stack([x, y, yaw, walked, np.zeros(len(x))]))

    @cached_property
    def _table(self) -> Floats:
        """The samples, and the distance covered up to each."""
        table = np.zeros((len(self.samples), 4))  # Row by row, or `take` would copy it all.
        table[:, :3] = self.samples
        table[1:, 3] = np.cumsum(np.hypot(*np.diff(table[:, :2], axis=0).T))
        firsts = np.zeros(len(self.samples), np.int64)
        firsts[self.firsts] = self.firsts
        table[:, 3] -= table[np.maximum.accumulate(firsts), 3]  # Each trip starts from zero.
        return table


def _wrapped(angles: Floats) -> Floats:
    return np.asarray(angles - 2 * np.pi * np.rint(angles / (2 * np.pi)))
