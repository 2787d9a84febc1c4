"""Whether a long run stays flat, loses nothing and makes no false stop. It exits with 1 if it does not.

`paper` takes 10,000 steps over ROS, and 100,000 in process. It repeats the tasks of three worlds, on other
paths each time, with bags. `industrial` runs the navigator in that preset, and `robot` drives on `sim` to one
goal after another through `navigate_to_pose`, each for an hour. Every process is sampled after each tenth of
the run, a lap, when it should hold what it held a lap before. With INDUSTRYNAV_RENDERER=opengl, the driver is
asked for its live objects too.
"""

import argparse
import json
import logging
import math
import os
import shutil
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import psutil
import soak_driving
import soak_probe
from mcap.exceptions import McapError
from mcap.reader import NonSeekingReader
from soak_samples import LAPS, grown, name_of, no_samples, print_result

from industrynav_ros import Action, Observation, Planner
from industrynav_ros.api.evaluation import execute, prepare
from industrynav_ros.harness.campaign import Progress
from industrynav_ros.navigation.settings import load_settings
from industrynav_ros.ros.launching import processes

STEPS = {"ros": 10_000, "local": 100_000}
WORLDS = ("orderly_aisles", "cold_store", "cross_dock")
TASKS, LONGEST_EPISODE = 4 * len(WORLDS), 70
EACH_FRAME = (
    *("clock", "tf", "odom", "camera/camera_info", "camera/rgb/compressed", "camera/depth/compressedDepth"),
    *("action_result", "safety/status", "safety/warning", "safety/collision"),
)
EACH_STEP = ("observation", "planner/decision", "step/command", "sim/truth")


class Roamer(Planner):
    """It never stops, so every episode takes all of its steps."""

    def decide(self, observation: Observation) -> Action:
        if os.environ.get(soak_probe.SABOTAGE) and observation.step == 0:
            soak_probe.leak()
        return Action.FORWARD if self.rng.random() < 0.6 else Action.TURN_LEFT


class Watch(logging.Handler):
    """Checks each episode as it ends, samples each lap, and hears every node's warnings."""

    def __init__(self, engine: str, episodes_a_lap: int, episode_steps: int, out: Path) -> None:
        super().__init__(logging.WARNING)
        self._out = out
        self._engine, self._episodes_a_lap, self._episode_steps = engine, episodes_a_lap, episode_steps
        self.samples = no_samples()
        self.losses: list[str] = []
        self.episodes = self.messages = 0

    def emit(self, record: logging.LogRecord) -> None:
        print(text := record.getMessage(), file=sys.stderr)
        self.losses += [text] * ("dropped" in text.lower())

    def note(self, progress: Progress) -> None:
        while self.episodes < progress.scored:
            with_bags = (bag.parent for bag in self._out.glob("episodes/*/bag"))
            self._check(next(episode for episode in with_bags if (episode / "episode.json").exists()))
            self.episodes += 1
            if self.episodes % self._episodes_a_lap == 0:
                self._sample()
                print(f"{self._engine}: lap {self.episodes // self._episodes_a_lap}", file=sys.stderr)

    def _check(self, episode: Path) -> None:
        """The bag is then deleted, or the whole run would take a gigabyte."""
        (bag,), steps = (episode / "bag").glob("*.mcap"), self._episode_steps
        if os.environ.get(soak_probe.SABOTAGE) and not self.episodes:
            os.truncate(bag, bag.stat().st_size // 2)
        stored = [json.loads(line)["step"] for line in (episode / "steps.jsonl").read_text().splitlines()]
        if stored != list(range(steps)):
            self.losses.append(f"{episode.name} has the steps {stored}.")
        stamps = stamps_in(bag)
        wanted = dict.fromkeys(EACH_FRAME, steps + 1) | dict.fromkeys(EACH_STEP, steps)
        if short := [t for t, count in wanted.items() if sorted(stamps[t].values()) != [1] * count]:
            self.losses.append(f"The bag of {episode.name} lacks or repeats messages on {', '.join(short)}.")
        self.messages += sum(counts.total() for counts in stamps.values())
        shutil.rmtree(episode / "bag")

    def _sample(self) -> None:
        me = psutil.Process()
        for process in [me, *me.children(True)]:
            held = soak_probe.held() if process is me else soak_probe.ask(process.pid)
            held.pop("ticks", None)
            for kind, value in held.items():
                self.samples["command" if process is me else name_of(process)][kind].append(value)


def stamps_in(bag: Path) -> dict[str, Counter[int]]:
    """By topic. They are counted from the messages themselves, not from the bag's summary."""
    stamps: dict[str, Counter[int]] = defaultdict(Counter)
    with bag.open("rb") as file:
        try:
            for _, channel, message in NonSeekingReader(file).iter_messages(log_time_order=False):
                stamps[channel.topic.lstrip("/")][message.log_time] += 1
        except (McapError, ValueError, EOFError):
            pass  # What came before the damage counts, and the rest is missed.
    return stamps


def soak(engine: str, steps: int, scratch: Path) -> dict[str, Any]:
    repeats = math.ceil(steps / (LAPS * TASKS * LONGEST_EPISODE))
    episode_steps = math.ceil(steps / (LAPS * TASKS * repeats))
    planner = f"{__file__}:Roamer"
    settings = {"planner": planner, "worlds": WORLDS, "repeats": LAPS * repeats, "max_steps": episode_steps}
    settings |= {"stop_is_final": True, "image_size": 64, "engine": engine, "out": scratch / "run"}
    watch, began = Watch(engine, TASKS * repeats, episode_steps, scratch / "run"), time.monotonic()
    logging.getLogger("industrynav_ros").addHandler(watch)
    with mock.patch.object(processes, "_PROGRAM", soak_probe.IN_EACH_NODE + processes._PROGRAM):
        summary = execute(prepare(load_settings(None, settings)), watch.note).summary
    logging.getLogger("industrynav_ros").removeHandler(watch)
    if not summary.episodes == watch.episodes == LAPS * TASKS * repeats:
        watch.losses.append(f"{summary.episodes} of {LAPS * TASKS * repeats} episodes were scored.")
    totals = {
        "steps": watch.episodes * episode_steps,
        "episodes": watch.episodes,
        "messages_in_bags": watch.messages,
        "seconds": round(time.monotonic() - began),
    }
    return {"totals": totals, "samples": watch.samples, "faults": watch.losses}


def chosen_soaks(options: argparse.Namespace) -> dict[str, Callable[[Path], dict[str, Any]]]:
    seconds = 60 * options.minutes
    if options.what == "industrial":
        return {"industrial": partial(soak_driving.industrial, seconds, options.engine or "local")}
    if options.what == "robot":
        return {"robot": partial(soak_driving.robot, seconds)}
    engines = [options.engine] if options.engine else STEPS
    return {engine: partial(soak, engine, options.steps or STEPS[engine]) for engine in engines}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", nargs="?", choices=("paper", "industrial", "robot"), default="paper")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--engine", choices=STEPS, help="by default both for paper, and local for industrial")
    parser.add_argument("--steps", type=int, help="of paper: at least so many, on each engine")
    parser.add_argument("--minutes", type=float, default=60, help="of industrial or robot")
    parser.add_argument("--keep", type=Path, help="a new folder, to keep the run and the logs in")
    parser.add_argument("--sabotage", action="store_true", help="leak and lose, to see that it is noticed")
    options = parser.parse_args()
    os.environ[soak_probe.SABOTAGE] = "1" * options.sabotage
    os.environ.setdefault("ROS_DOMAIN_ID", str(20 + os.getpid() % 80))
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    results, missed = {}, []
    for title, run in chosen_soaks(options).items():
        with tempfile.TemporaryDirectory() as temporary:
            os.environ[soak_probe.FOLDER] = temporary
            (scratch := (options.keep or Path(temporary)).absolute() / title).mkdir(parents=True)
            result = results[title] = run(scratch)
        missed += [f"{title}: {fault}" for fault in [*grown(result["samples"]), *result["faults"]]]
    if options.json:
        print(json.dumps(results | {"missed": missed}, indent=2))
    else:
        for title, result in results.items():
            print_result(title, result)
        print("\n".join(missed) or "Nothing grew, and nothing went wrong.")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
