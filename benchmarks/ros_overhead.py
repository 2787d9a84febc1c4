"""What the ROS graph adds to a step: the same 500 steps on both engines, at 1024 x 1024, recording off."""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from results import show

from industrynav_ros import Action, Observation, Planner
from industrynav_ros.api.evaluation import execute, prepare
from industrynav_ros.harness.campaign import Progress
from industrynav_ros.navigation.settings import load_settings


class Roamer(Planner):
    """It takes no time, and never stops."""

    def decide(self, observation: Observation) -> Action:
        return Action.FORWARD if self.rng.random() < 0.6 else Action.TURN_LEFT


def step_seconds(engine: str, steps: int, out: Path) -> np.ndarray:
    """From the end of each step to the end of the next, as the process that started the run sees them."""
    ends = []

    def note(progress: Progress) -> None:
        if any(progress.running.values()):
            ends.append(time.perf_counter())

    settings = {"planner": f"{__file__}:Roamer", "limit": 1, "max_steps": steps + 1, "stop_is_final": True}
    execute(prepare(load_settings(None, settings | {"engine": engine, "record": False, "out": out})), note)
    return np.diff(ends)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--steps", type=int, default=500)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        local, ros = (1000 * step_seconds(e, options.steps, Path(scratch, e)) for e in ("local", "ros"))
    added = float(np.median(ros) - np.median(local))
    figures = {
        "steps": len(ros),
        "local_median_ms": float(np.median(local)),
        "ros_median_ms": float(np.median(ros)),
        "added_median_ms": added,
        "ros_slowest_ms": float(ros.max()),
    }
    show(figures, {"at most 20 ms added": added <= 20, "no stall over 1 s": ros.max() <= 1000}, options.json)


if __name__ == "__main__":
    main()
