"""Means over episodes with 95% intervals, which say how far other worlds and tasks could move them.

Episodes of one world are alike, so whole worlds are resampled, each with its tasks and their repeats. The
resampling is the jackknife with Student's t. With a dozen worlds, a percentile bootstrap of worlds is too
narrow, and one that also draws tasks within each world counts their spread twice.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_UPPER_QUANTILE = 0.975
_ROUNDING_NOISE = 1e-18


class CaseValue(NamedTuple):
    """One episode's value."""

    world: str
    task: str
    value: float


class Range(NamedTuple):
    """The values that a metric can take."""

    least: float = -math.inf
    most: float = math.inf


UNLIMITED = Range()


@dataclass(frozen=True)
class Interval:
    """`low` and `high` are None where the data say nothing of the spread, as with a single task."""

    mean: float
    low: float | None = None
    high: float | None = None

    @property
    def excludes_zero(self) -> bool:
        return self.low is not None and self.high is not None and (self.low > 0 or self.high < 0)


def interval(samples: Sequence[CaseValue], limits: Range = UNLIMITED) -> Interval | None:
    units = numbered_units([sample.world for sample in samples], [sample.task for sample in samples])
    return interval_of([sample.value for sample in samples], units, limits)


def numbered_units(worlds: Sequence[str], tasks: Sequence[str]) -> NDArray[np.int64]:
    """Two rows, which number each case's world and its task. One result serves every metric."""
    return np.array([_numbered(worlds), _numbered([f"{w}/{t}" for w, t in zip(worlds, tasks, strict=True)])])


def interval_of(values: Sequence[float], units: NDArray[np.int64], limits: Range) -> Interval | None:
    """The unit is a world, or a task where there is one world.

    Worlds whose means tie are still only so many worlds. Their tasks then tell how far a mean could move.
    """
    if not values:
        return None
    worlds, tasks = (np.unique(numbers, return_inverse=True)[1] for numbers in units)
    mean, world_count, task_count = fmean(values), int(worlds.max()) + 1, int(tasks.max()) + 1
    deviations = np.array(values) - mean
    if task_count < 2:
        return Interval(mean)
    t_squared = _t_squared(world_count if world_count > 1 else task_count)
    for groups in (worlds, tasks):
        if groups.any() and (variance := _jackknife_variance(deviations, groups)) > _ROUNDING_NOISE:
            return _score_interval(mean, t_squared * variance, limits)
    return _unanimous_interval(mean, task_count, t_squared, limits)


def _numbered(names: Sequence[str]) -> NDArray[np.int64]:
    """From 0 up, with one number for equal names."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names])


def _jackknife_variance(deviations: NDArray[np.float64], groups: NDArray[np.int64]) -> float:
    """The variance of the mean, from how it moves as each group in turn is left out."""
    moves = np.bincount(groups, deviations) / (len(deviations) - np.bincount(groups))
    return float((len(moves) - 1) * np.mean(moves**2))


def _t_squared(groups: int) -> float:
    from scipy.special import stdtrit  # It takes longer to import than a short run takes.

    return float(stdtrit(groups - 1, _UPPER_QUANTILE)) ** 2


def _score_interval(mean: float, reach_squared: float, limits: Range) -> Interval:
    """Wilson's interval for any limits: the variance shrinks towards a limit, so no end can cross one.

    Its ends are mean + d, where d**2 = reach_squared * (1 + d * below) * (1 - d * above).
    """
    below, above = (1 / max(gap, 1e-12) for gap in (mean - limits.least, limits.most - mean))
    a, b = 1 + reach_squared * below * above, reach_squared * (below - above)
    root = math.sqrt(b**2 + 4 * a * reach_squared)
    return Interval(mean, mean + (b - root) / (2 * a), mean + (b + root) / (2 * a))


def _unanimous_interval(mean: float, tasks: int, t_squared: float, limits: Range) -> Interval:
    """Every task gave the same value, yet by Wilson's bound a share of other tasks may lie at a limit."""
    if math.isinf(limits.most - limits.least):
        return Interval(mean)
    unseen = t_squared / (tasks + t_squared)
    return Interval(mean, mean + unseen * (limits.least - mean), mean + unseen * (limits.most - mean))
