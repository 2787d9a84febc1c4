"""The order of the rows in every table, and what marks a row that ran less than it seems to have."""

import math
from collections.abc import Collection, Sequence

from industrynav_ros.navigation.metrics import Scores

INCOMPLETE, FEWER_TASKS = "incomplete", "fewer tasks"
SHORTFALLS = {
    INCOMPLETE: "some of the row's planned episodes have no score, and its means leave them out",
    FEWER_TASKS: "the row ran a smaller suite than another row",
}


def task_of(episode_id: str) -> str:
    """WORLD-TASK"""
    return episode_id.rpartition("-r")[0]


def shortfalls(rows: Sequence[tuple[int, Collection[str]]]) -> list[str]:
    """A key of SHORTFALLS, or nothing, for each row's count of scored episodes and ids of planned ones."""
    sizes = [len(set(map(task_of, planned))) for _, planned in rows]
    largest = max(sizes, default=0)
    return [
        INCOMPLETE if scored < len(planned) else FEWER_TASKS if size < largest else ""
        for (scored, planned), size in zip(rows, sizes, strict=True)
    ]


def rank_key(means: Scores, shortfall: str) -> tuple[float, ...]:
    """Whole rows first, and then by safe_SR, SR and DR. A safe_SR that is not known counts as none."""
    rest = (math.inf if (mean := means[name]) is None else -mean for name in ("SR", "DR"))
    return (("", FEWER_TASKS, INCOMPLETE).index(shortfall), -(means["safe_SR"] or 0.0), *rest)
