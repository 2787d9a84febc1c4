"""Recorded traffic knows nothing of the cars that users drive. This makes it line up behind them."""

import cmath
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from industrynav_ros.core.arrays import Flags, Floats
from industrynav_ros.sim.geometry import Points

_HEADWAY = 1.0
"""Metres that are left between bumpers, at least."""
_HALF_LANE = 1.6


class Leader(NamedTuple):
    centre: complex
    reach: float
    heading: float | None = None
    """If it has one, only those who go its way wait for it. Crossing traffic runs into it."""


def queued(centres: Points, steps: Points, reach: Floats, leaders: Sequence[Leader]) -> Flags:
    """The movers whose next step would close up to a leader, or to a mover that waits for one."""
    waiting, ahead = np.zeros(len(centres), bool), list(leaders)
    going = np.flatnonzero((steps != 0) & ~np.isnan(reach))
    while ahead:
        found = going[_follows(ahead.pop(), centres[going], steps[going], reach[going]) & ~waiting[going]]
        waiting[found] = True
        ahead += map(Leader, centres[found].tolist(), reach[found].tolist())
    return waiting


def _follows(leader: Leader, centres: Points, steps: Points, reach: Floats) -> Flags:
    lengths = np.abs(steps)
    backwards = steps.conj() / lengths
    seen = (leader.centre - centres) * backwards
    close = (seen.real > 0) & (seen.real < reach + leader.reach + _HEADWAY + lengths)
    in_line = np.abs(seen.imag) < np.minimum((reach + leader.reach) / 2, _HALF_LANE)
    same_way = leader.heading is None or (cmath.rect(1, leader.heading) * backwards).real > 0.7
    return np.asarray(close & in_line & same_way)
