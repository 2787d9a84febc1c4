"""What the processes of a soak hold, lap by lap, and whether any of it grows."""

from collections import defaultdict
from statistics import median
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
MOST_SLOWING = 0.5
"""The share by which the mean tick may grow. Its work depends on where the robot is."""

Samples = dict[str, dict[str, list[float]]]
"""By process and by kind, a value for each lap."""


def no_samples() -> Samples:
    return defaultdict(lambda: defaultdict(list))


def name_of(node: psutil.Process) -> str:
    """A node calls its process `industrynav EXECUTABLE`."""
    return " ".join(node.cmdline()).strip().removeprefix("industrynav ")


def growth(kind: str, laps: list[float]) -> float:
    """How far all of the last three laps lie above all of laps 2 to 4. The first one fills the caches.

    Ticks scatter so widely that this would hide their growth, so their medians are compared.
    """
    if len(laps) < 7:
        return 0
    early, late = laps[1:4], laps[-3:]
    grew = median(late) - median(early) if kind == "mean_tick_ms" else min(late) - max(early)
    return max(round(grew, 2), 0)


def grown(samples: Samples) -> list[str]:
    faults = []
    for name, kinds in samples.items():
        for kind, laps in kinds.items():
            grew = growth(kind, laps)
            if grew and grew >= MOST_GROWTH.get(kind, MOST_SLOWING * median(laps[1:4])):
                faults.append(f"{kind} of {name} grew by {grew:g}: {laps}")
    return faults


def print_result(title: str, result: dict[str, Any]) -> None:
    totals = ", ".join(f"{key} {value}" for key, value in result["totals"].items())
    print(f"{title}: {totals}. At the last lap, with the growth:")
    for name, kinds in result["samples"].items():
        cells = (f"{kind} {laps[-1]:g} ({growth(kind, laps):+g})" for kind, laps in kinds.items())
        print(f"  {name:26} {', '.join(cells)}")
