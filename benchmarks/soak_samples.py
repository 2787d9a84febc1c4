"""What the processes of a soak hold, lap by lap, and whether any of it grows."""

from collections import defaultdict
from typing import Any

import psutil

LAPS = 10
MOST_GROWTH = {
    "memory_mb": 5.0,
    "temporary_mb": 1.0,
    "files": 1,
    "threads": 1,
    "gl_objects": 1,
    "start_s": 0.5,
}
"""Of one process. Mesa's memory wanders by about 5 MB."""
MOST_SLOWING = 0.25
"""The share by which the mean tick may grow. Its work depends on where the robot is."""

Samples = dict[str, dict[str, list[float]]]
"""By process and by kind, a value for each lap."""


def no_samples() -> Samples:
    return defaultdict(lambda: defaultdict(list))


def name_of(node: psutil.Process) -> str:
    """A node calls its process `industrynav EXECUTABLE`."""
    return " ".join(node.cmdline()).strip().removeprefix("industrynav ")


def growth(laps: list[float]) -> float:
    """How far all of the last three laps lie above all of laps 2 to 4. The first one fills the caches."""
    return max(round(min(laps[-3:]) - max(laps[1:4]), 2), 0) if len(laps) >= 7 else 0


def grown(samples: Samples) -> list[str]:
    faults = []
    for name, kinds in samples.items():
        for kind, laps in kinds.items():
            grew = growth(laps)
            if grew and grew >= MOST_GROWTH.get(kind, MOST_SLOWING * max(laps[1:4])):
                faults.append(f"{kind} of {name} grew by {grew:g}: {laps}")
    return faults


def print_result(title: str, result: dict[str, Any]) -> None:
    totals = ", ".join(f"{key} {value}" for key, value in result["totals"].items())
    print(f"{title}: {totals}. At the last lap, with the growth:")
    for name, kinds in result["samples"].items():
        cells = (f"{kind} {laps[-1]:g} ({growth(laps):+g})" for kind, laps in kinds.items())
        print(f"  {name:26} {', '.join(cells)}")
