"""Whether a long run stays flat and loses nothing: 10,000 steps over ROS, and 100,000 in process.

A run repeats the tasks of three worlds, on other paths each time, with bags. Every process is sampled after
each tenth of the repeats, a lap, when it should hold what it held a lap before. With
INDUSTRYNAV_RENDERER=opengl, the driver is asked for its live objects too. It exits with 1 on growth or loss.
"""

import argparse
import json
import logging
import math
import os
import shutil
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any
from unittest import mock

import psutil
import soak_probe
from mcap.exceptions import McapError
from mcap.reader import NonSeekingReader

from industrynav_ros import Action, Observation, Planner
from industrynav_ros.api.evaluation import execute, prepare
from industrynav_ros.harness.campaign import Progress
from industrynav_ros.navigation.settings import load_settings
from industrynav_ros.ros.executables import SIMULATOR
from industrynav_ros.ros.launching import processes

STEPS = {"ros": 10_000, "local": 100_000}
WORLDS = ("orderly_aisles", "cold_store", "cross_dock")
TASKS, LAPS, LONGEST_EPISODE = 4 * len(WORLDS), 10, 70
MOST_GROWTH_MB = 5.0
"""Of one process. Mesa's memory wanders by about so much."""
EACH_FRAME = (
    *("clock", "tf", "odom", "camera/camera_info", "camera/rgb/compressed", "camera/depth/compressedDepth"),
    *("action_result", "safety/status", "safety/warning", "safety/collision"),
)
EACH_STEP = ("observation", "planner/decision", "step/command", "sim/truth")
_hoard: list[object] = []


class Roamer(Planner):
    """It never stops, so every episode takes all of its steps."""

    def decide(self, observation: Observation) -> Action:
        if os.environ.get(soak_probe.SABOTAGE) and observation.step == 0:
            _hoard.extend((Path(__file__).open(), b"x" * 200_000))  # noqa: SIM115
            threading.Thread(target=threading.Event().wait, daemon=True).start()
        return Action.FORWARD if self.rng.random() < 0.6 else Action.TURN_LEFT


class Watch(logging.Handler):
    """Checks each episode as it ends, samples each lap, and hears every node's warnings."""

    def __init__(self, engine: str, episodes_a_lap: int, episode_steps: int, out: Path) -> None:
        super().__init__(logging.WARNING)
        self._out = out
        self._engine, self._episodes_a_lap, self._episode_steps = engine, episodes_a_lap, episode_steps
        self.samples: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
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
        on_ros, me = self._engine == "ros", psutil.Process()
        if (count := soak_probe.settle_sim_node() if on_ros else soak_probe.settle()) is not None:
            self.samples[SIMULATOR if on_ros else "command"]["gl_objects"].append(count)
        others = {" ".join(c.cmdline()).strip().removeprefix("industrynav "): c for c in me.children(True)}
        for name, process in {"command": me, **others}.items():
            # Without files and DDS's shared segments, whose pages count only once they have been touched.
            memory, samples = process.memory_info(), self.samples[name]
            samples["memory_mb"].append(round((memory.rss - memory.shared) / 2**20, 1))
            samples["files"].append(process.num_fds())
            samples["threads"].append(process.num_threads())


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


def growth(samples: list[float]) -> float:
    """How far all of the last three laps lie above all of laps 2 to 4. The first one fills the caches."""
    return max(round(min(samples[-3:]) - max(samples[1:4]), 1), 0)


def probed_simulator(scratch: Path) -> AbstractContextManager[Any]:
    """Has sim_node start the probe. The nodes get our import path, and so find it."""
    os.environ[soak_probe.ADDRESS] = str(scratch / "probe")
    probe = f"import sys, soak_probe; {SIMULATOR!r} in sys.argv and soak_probe.serve(); "
    return mock.patch.object(processes, "_PROGRAM", probe + processes._PROGRAM)


def soak(engine: str, steps: int, scratch: Path) -> dict[str, Any]:
    repeats = math.ceil(steps / (LAPS * TASKS * LONGEST_EPISODE))
    episode_steps = math.ceil(steps / (LAPS * TASKS * repeats))
    planner = f"{__file__}:Roamer"
    settings = {"planner": planner, "worlds": WORLDS, "repeats": LAPS * repeats, "max_steps": episode_steps}
    settings |= {"stop_is_final": True, "image_size": 64, "engine": engine, "out": scratch / "run"}
    watch, began = Watch(engine, TASKS * repeats, episode_steps, scratch / "run"), time.monotonic()
    logging.getLogger("industrynav_ros").addHandler(watch)
    with probed_simulator(scratch) if engine == "ros" else nullcontext():
        summary = execute(prepare(load_settings(None, settings)), watch.note).summary
    logging.getLogger("industrynav_ros").removeHandler(watch)
    if not summary.episodes == watch.episodes == LAPS * TASKS * repeats:
        watch.losses.append(f"{summary.episodes} of {LAPS * TASKS * repeats} episodes were scored.")
    return {
        "steps": watch.episodes * episode_steps,
        "episodes": watch.episodes,
        "messages_in_bags": watch.messages,
        "seconds": round(time.monotonic() - began),
        "samples": watch.samples,
        "growth": {name: {k: growth(s) for k, s in kinds.items()} for name, kinds in watch.samples.items()},
        "losses": watch.losses,
    }


def faults(engine: str, result: dict[str, Any]) -> list[str]:
    grown = [
        f"{engine}: {kind} of {name} grew by {grew:g}."
        for name, kinds in result["growth"].items()
        for kind, grew in kinds.items()
        if grew >= (MOST_GROWTH_MB if kind == "memory_mb" else 1)
    ]
    return grown + [f"{engine}: {loss}" for loss in result["losses"]]


def print_table(engine: str, result: dict[str, Any]) -> None:
    totals = "{steps} steps, {episodes} episodes, {messages_in_bags} messages in bags, {seconds} s"
    print(f"{engine}: {totals.format(**result)}. At the last lap, with the growth:")
    for name, kinds in result["samples"].items():
        cells = (f"{kind} {samples[-1]:g} ({growth(samples):+g})" for kind, samples in kinds.items())
        print(f"  {name:20} {', '.join(cells)}")
    if not any("gl_objects" in kinds for kinds in result["samples"].values()):
        print("  OpenGL objects were not counted. For that, set INDUSTRYNAV_RENDERER=opengl.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--engine", choices=STEPS, help="only this one")
    parser.add_argument("--steps", type=int, help="at least so many, on each engine")
    parser.add_argument("--sabotage", action="store_true", help="leak and lose, to see that it is noticed")
    options = parser.parse_args()
    os.environ[soak_probe.SABOTAGE] = "1" * options.sabotage
    results = {}
    for engine in [options.engine] if options.engine else STEPS:
        with tempfile.TemporaryDirectory() as scratch:
            results[engine] = soak(engine, options.steps or STEPS[engine], Path(scratch))
    missed = [fault for engine, result in results.items() for fault in faults(engine, result)]
    if options.json:
        print(json.dumps(results | {"missed": missed}, indent=2))
    else:
        for engine, result in results.items():
            print_table(engine, result)
        print("\n".join(missed) or "Nothing grew, and nothing was lost.")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
