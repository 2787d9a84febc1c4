"""Rehearsals of `robot` on `sim`, as two commands over ROS, in which no stop rule may fire falsely.

Each rehearsal has `mapper` drive at the goal of a task, once with a clean camera and once with noise, holes
and delay. Nothing is broken in `sim`, so a stop by the camera's rules, a stall or a silent switch is false.
Other stops are counted beside them: people do get in the way, and a busy machine makes a stream late.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path

from results import show

from industrynav_ros.control.stops import Stop
from industrynav_ros.navigation.run_folder import NavigationRun
from industrynav_ros.robot.monitor import CAMERA_WARNINGS
from industrynav_ros.world.file import load_world
from industrynav_ros.world.library import find_world, shipped_worlds
from industrynav_ros.world.model import Task

COMMAND = (sys.executable, "-m", "industrynav_ros")
CAMERAS = {"clean": (), "flawed": ("--noise=0.003", "--holes=0.05", "--delay=0.05")}
FALSE_CAUSES = (Stop.STALL, Stop.CAMERA_POSE, Stop.STALE_SWITCH, Stop.ESTOP)
FALSE_FINDINGS = (*CAMERA_WARNINGS.values(), "The floor ahead is missing", "The floor in view puts")
"""These rules share their cause with others, so only the terminal tells them apart."""


@contextmanager
def simulator(*words: str) -> Iterator[None]:
    with subprocess.Popen([*COMMAND, "sim", *words], stderr=subprocess.PIPE, text=True) as sim:
        try:
            said = ""
            while "Ready" not in said:
                said += (line := sim.stderr.readline())
                if not line:
                    sys.exit(f"`sim` did not start:\n{said}")
            yield
        finally:
            sim.send_signal(signal.SIGINT)
            sim.communicate()


def rehearse(world: str, task: Task, camera: str, out: Path, options: argparse.Namespace) -> Counter[str]:
    size = (f"--set=width={options.width}", f"--set=height={options.width * 3 // 4}")
    goal = (f"--goal={task.goal.x},{task.goal.y}", "--goal-frame=map", f"--set=max_steps={options.steps}")
    with simulator(f"--world={world}", f"--task={task.id}", *size, *CAMERAS[camera]):
        words = [*COMMAND, "robot", "--drivers=sim", *goal, "--no-record", f"--out={out}", *options.robot]
        said = subprocess.run(words, capture_output=True, text=True, check=False).stderr
    if not NavigationRun(out).exists():
        sys.exit(f"`robot` did not start:\n{said}")
    (out / "terminal.txt").write_text(said)
    steps = [step for attempt in NavigationRun(out).attempts() for step in attempt.steps]
    counts = Counter(f"stops_by_{step.stop}" for step in steps if step.stop)
    findings = (*FALSE_FINDINGS, *(f"Stopped by {cause}" for cause in FALSE_CAUSES))
    counts["false_stops"] = sum(any(text in line for text in findings) for line in said.splitlines())
    counts.update(rehearsals=1, steps=len(steps), ended_early=len(steps) < options.steps)
    counts["metres"] = sum(step.pose.distance_to(step.pose_after) for step in steps)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--rehearsals", type=int, default=10, help="With each camera.")
    parser.add_argument("--steps", type=int, default=20, help="The budget of each.")
    parser.add_argument("--worlds", nargs="+", default=list(shipped_worlds()))
    parser.add_argument("--cameras", nargs="+", default=list(CAMERAS), choices=CAMERAS)
    parser.add_argument("--width", type=int, default=640)
    parser.add_argument("--out", type=Path, help="A new folder, to keep the runs in.")
    parser.add_argument("robot", nargs="*", help="After --, more arguments for `robot`.")
    options = parser.parse_args()
    os.environ.update(ROS_DOMAIN_ID=str(20 + os.getpid() % 80), ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST")
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    totals: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for number, camera in product(range(options.rehearsals), options.cameras):
            name = options.worlds[number % len(options.worlds)]
            world = load_world(find_world(name))
            task = world.tasks[number % len(world.tasks)]
            out = (options.out or Path(scratch)) / f"{number + 1}-{world.name}-{task.id}-{camera}"
            totals.update(counts := rehearse(name, task, camera, out, options))
            print(out.name, json.dumps(counts, sort_keys=True), file=sys.stderr)
    targets = {
        "no false stop": not totals["false_stops"],
        "half of the steps driven": totals["steps"] >= totals["rehearsals"] * options.steps / 2,
    }
    show(dict(sorted(totals.items())), targets, options.json)


if __name__ == "__main__":
    main()
