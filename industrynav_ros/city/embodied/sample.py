"""The cases that a `limit` takes."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from industrynav_ros.city.embodied.cases import TASKS, Case
from industrynav_ros.city.embodied.flight import route_class
from industrynav_ros.harness.sampling import first, spread


def sample(cases: Mapping[str, Case], limit: int, begun: Collection[str]) -> set[str]:
    """The ids of so many cases of each task, over its worlds and its kinds of question or route."""
    chosen: set[str] = set()
    for task in TASKS:
        by_world = defaultdict(list)
        for name, case in cases.items():
            if case.task == task:
                by_world[case.world].append(name)
        names = list(spread(by_world.values(), lambda name: _kind(cases[name])))
        chosen.update(first(names, limit, filter(set(names).__contains__, begun), str))
    return chosen


def _kind(case: Case) -> str | None:
    return route_class(case) if case.task == "navigation" else case.turns[0].category
