"""From a 640 x 480 depth frame with an obstacle to the zero velocity, as the stand-in robot times it.

The whole graph runs, with colour and depth at 30 frames a second. The clock starts before the frame is
published and stops when the zero has arrived, so it spans three trips through DDS.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from results import show

DRIVERS = "format: 1\nbase: {limits: {acceleration: 1}}\n"
RATE = 30


def measure(stops: int, folder: Path) -> dict[str, float]:
    from support.robots import robot_run, stand_in

    words = ("--namespace", "timed", "--goal", "500,0", "--planner", "greedy", "--set", "max_steps=100000")
    with (
        stand_in(namespace="timed", size=[640, 480], rate=RATE, ambush=True) as robot,
        robot_run(folder, *words, "--set", "safety.node_timeout=0.5", drivers=DRIVERS) as run,
    ):
        first, began = robot.until(lambda state: state["latencies"], "a stop"), time.monotonic()
        while len((last := robot())["latencies"]) < stops:
            if run.process.poll() is not None:
                sys.exit("`robot` has ended.")
            time.sleep(1)
        seconds = time.monotonic() - began
    latencies, quarter = 1000 * np.array(last["latencies"]), max(stops // 4, 1)
    return {
        "stops": len(latencies),
        "median_ms": float(np.median(latencies)),
        "p99_ms": float(np.percentile(latencies, 99)),
        "slowest_ms": float(latencies.max()),
        "growth_ms": float(np.median(latencies[-quarter:]) - np.median(latencies[:quarter])),
        "frames_sent_a_second": (last["frames"] - first["frames"]) / seconds,
        "frames_checked_a_second": (last["checked"] - first["checked"]) / seconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--stops", type=int, default=200)
    options = parser.parse_args()
    os.environ.update(ROS_DOMAIN_ID=str(20 + os.getpid() % 80), ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST")
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    sys.path.insert(0, str(Path(__file__).parents[1] / "test"))
    with tempfile.TemporaryDirectory() as scratch:
        figures = measure(options.stops, Path(scratch))
    targets = {
        "median at most 20 ms": figures["median_ms"] <= 20,
        "99th percentile at most 50 ms": figures["p99_ms"] <= 50,
        "30 frames a second checked": figures["frames_checked_a_second"] >= 0.99 * RATE,
        "no backlog": figures["growth_ms"] < 1000 / RATE / 2,
    }
    show(figures, targets, options.json)


if __name__ == "__main__":
    main()
