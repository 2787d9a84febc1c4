"""How much faster than real time an episode of the preset industrial runs, without bags.

It is the navigator with the controller, the camera and the trace, in CPU time of all threads. Loading the
world and writing the report are left out, as a run pays for those once.
"""

import argparse
import tempfile
import time
from pathlib import Path
from typing import Any
from unittest.mock import patch

from results import show

from industrynav_ros import evaluate, generate_world
from industrynav_ros.harness.campaign import Campaign
from industrynav_ros.navigation import local
from industrynav_ros.navigation.jobs import EpisodeJob
from industrynav_ros.navigation.sequence import Rig, run_episode


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--image-size", type=int, default=1024)
    parser.add_argument("--episodes", type=int, default=4)
    options = parser.parse_args()
    spent: list[tuple[float, float]] = []

    def timed(job: EpisodeJob, rig: Rig, campaign: Campaign[EpisodeJob]) -> None:
        began = time.process_time()
        run_episode(job, rig, campaign)
        cpu = time.process_time() - began
        spent.append((sum(step.drive.duration for step in job.store.steps() if step.drive), cpu))

    with tempfile.TemporaryDirectory() as folder, patch.object(local, "run_episode", timed):
        world = generate_world(Path(folder, "site.yaml"), seed=300).path
        settings: dict[str, Any] = {
            "image_size": options.image_size,
            "limit": options.episodes,
            "repeats": 100,
        }
        evaluate(
            preset="industrial",
            worlds=[world],
            engine="local",
            record=False,
            out=Path(folder, "run"),
            **settings,
        )
    seconds, cpu = map(sum, zip(*spent, strict=True))
    slowest = min(own / cost for own, cost in spent)
    figures = {
        "world_seconds": seconds,
        "cpu_ms_a_world_second": 1000 * cpu / seconds,
        "times_real_time": seconds / cpu,
        "slowest_times_real_time": slowest,
    }
    show(figures, {"ten times real time": slowest >= 10}, options.json)


if __name__ == "__main__":
    main()
