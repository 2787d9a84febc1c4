"""Starts in a row of a ROS evaluation with the default settings: how many succeed, and how soon a step comes.

The clock runs from the start of the command until the first line of steps.jsonl is written.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from results import show

COMMAND = [sys.executable, "-m", "industrynav_ros", "eval", "--engine=ros", "--limit=1", "--set=max_steps=2"]


def seconds_to_first_step(out: Path) -> float | None:
    """None if the run fails."""
    began, first = time.monotonic(), None
    with subprocess.Popen([*COMMAND, "--out", out], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
        while first is None and run.poll() is None:
            if any(path.stat().st_size for path in out.glob("episodes/*/steps.jsonl")):
                first = time.monotonic() - began
            time.sleep(0.02)
        said = run.communicate()[1]
    if run.returncode:
        print(said.decode(), file=sys.stderr)
    return None if run.returncode else first


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--starts", type=int, default=50)
    parser.add_argument("--busy", action="store_true", help="Keep every core busy meanwhile.")
    options = parser.parse_args()
    os.environ.update(ROS_DOMAIN_ID=str(20 + os.getpid() % 80), ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST")
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        for _ in range((os.cpu_count() or 1) * options.busy):
            stack.callback(
                stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"])).kill
            )
        results = [seconds_to_first_step(Path(scratch, str(start))) for start in range(options.starts)]
    seconds = [result for result in results if result is not None] or [np.inf]
    figures = {
        "starts": len(results),
        "failed": results.count(None),
        "first_step_median_s": float(np.median(seconds)),
        "first_step_slowest_s": max(seconds),
    }
    targets = {"every start succeeds": None not in results}
    targets |= {} if options.busy else {"first step within 8 s": figures["first_step_median_s"] <= 8}
    show(figures, targets, options.json)


if __name__ == "__main__":
    main()
