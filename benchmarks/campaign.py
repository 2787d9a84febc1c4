"""48 episodes of 70 steps at once, at 1024 x 1024 with bags, against a model that takes 4 s a reply.

It times the whole command, pictures and report included, once the worlds' light is baked.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from results import show

sys.path.append(str(Path(__file__).parents[1] / "test"))
from support.model_server import ModelServer

REPLY_SECONDS, EPISODES = 4.0, 48
_TOUR = ("forward", "forward", "forward", "turn_left", "forward", "turn_right", "turn_right")


def roam(prompt: str) -> str:
    """Never stops, so that every episode uses its whole budget and sees many views."""
    return json.dumps({"reasoning": "I look around.", "action": _TOUR[sum(prompt.encode()) % len(_TOUR)]})


def evaluate(out: Path, *words: str) -> tuple[float, float, float]:
    """Wall seconds, processor seconds and peak gigabytes of one command."""
    command = [
        sys.executable,
        "-m",
        "industrynav_ros",
        "eval",
        "--engine",
        "local",
        "--out",
        str(out),
        *words,
    ]
    start = time.monotonic()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("The evaluation failed.")
    return time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--steps", type=int, default=70)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ModelServer(policy=roam, delay=REPLY_SECONDS) as server:
        evaluate(Path(scratch, "warm"), "--planner=greedy", "--tasks=t1", "--set=max_steps=1")
        model = ("--model=stand-in", f"--base-url={server.url}", f"--parallel={EPISODES}")
        budget = ("--set=stop_is_final=true", f"--set=max_steps={options.steps}")
        seconds, busy, gigabytes = evaluate(out := Path(scratch, "run"), *model, *budget)
        sizes = {path: path.stat().st_size for path in out.rglob("*") if path.is_file()}
    over_floor = seconds / (options.steps * REPLY_SECONDS)
    figures = {
        "calls": len(server.requests),
        "seconds": seconds,
        "times_the_floor": over_floor,
        "processor_seconds": busy,
        "peak_memory_gb": gigabytes,
        "disk_gb": sum(sizes.values()) / 1e9,
        "of_which_bags_gb": sum(size for path, size in sizes.items() if path.suffix == ".mcap") / 1e9,
    }
    targets = {
        "every step asked once": len(server.requests) == EPISODES * options.steps,
        "at most 1.1 times the floor": over_floor <= 1.1,
        "under 2.5 GB": gigabytes < 2.5,
    }
    show(figures, targets, options.json)


if __name__ == "__main__":
    main()
