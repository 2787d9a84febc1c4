"""Means over episodes with 95% intervals, which say how far other worlds and tasks could move them.

Episodes of one world are alike, so whole worlds are resampled, each with its tasks and their repeats. The
resampling is the jackknife with Student's t. With a dozen worlds, a percentile bootstrap of worlds is too
narrow, and one that also draws tasks within each world counts their spread twice.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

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
    """The unit is a world, or a task where there is one world.

    Worlds whose means tie are still only so many worlds. Their tasks then tell how far a mean could move.
    """
    if not samples:
        return None
    mean = fmean(sample.value for sample in samples)
    worlds, tasks = _groups(samples, lambda s: s.world), _groups(samples, lambda s: (s.world, s.task))
    if len(tasks) < 2:
        return Interval(mean)
    t_squared = _t_squared(len(worlds) if len(worlds) > 1 else len(tasks))
    for groups in (worlds, tasks):
        if len(groups) > 1 and (variance := _jackknife_variance(groups)) > _ROUNDING_NOISE:
            return _score_interval(mean, t_squared * variance, limits)
    return _unanimous_interval(mean, len(tasks), t_squared, limits)


def _groups(samples: Iterable[CaseValue], key: Callable[[CaseValue], Hashable]) -> list[list[float]]:
    groups = defaultdict(list)
    for sample in samples:
        groups[key(sample)].append(sample.value)
    return list(groups.values())


def _jackknife_variance(groups: Sequence[Sequence[float]]) -> float:
    """The variance of the mean, from how it moves as each group in turn is left out."""
    total, count = math.fsum(map(math.fsum, groups)), sum(map(len, groups))
    without = [(total - math.fsum(group)) / (count - len(group)) for group in groups]
    return (len(groups) - 1) * fmean((mean - total / count) ** 2 for mean in without)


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
