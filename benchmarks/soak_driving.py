"""The soaks that run for a stated time: `eval` in the preset industrial, and `robot` on `sim`.

Each is the ordinary command in a generated warehouse, which gets Ctrl-C when the time is up.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import soak_probe
from rehearsals import FALSE_CAUSES, FALSE_FINDINGS, FLAWS
from soak_samples import LAPS, name_of, no_samples

from industrynav_ros import generate_world
from industrynav_ros.control.controller import PERIOD
from industrynav_ros.core.fields import Body
from industrynav_ros.navigation.run_folder import NavigationRun
from industrynav_ros.robot.realtime.base import AT_FAULT
from industrynav_ros.ros.environment import without_type_lookup
from industrynav_ros.ros.wheels import NAV2_MSGS, ros_environment
from industrynav_ros.world.file import load_world
from industrynav_ros.world.generate.warehouse import SMALLEST
from industrynav_ros.world.obstacles import obstacles

SEED, LOOKS_A_LAP, PATIENCE = 300, 3, 300.0
MOST_REPEATS = 1000
"""That `eval` takes. Of four tasks, they last for two hours or so."""


class Soak:
    """Some commands, and what they hold at each lap."""

    def __init__(self, scratch: Path) -> None:
        self.scratch, self.out, self.temporary = scratch, scratch / "run", scratch / "temporary"
        self.temporary.mkdir()
        self.samples, self.commands = no_samples(), dict[str, subprocess.Popen[bytes]]()
        self.faults: list[str] = []
        self._ticks: list[float] = []
        self._bag_bytes = self._stale_ticks = 0

    def said(self, name: str) -> str:
        return (self.scratch / f"{name}.txt").read_text()

    @contextmanager
    def running(self, name: str, *words: str) -> Iterator[None]:
        paths = os.pathsep.join(filter(None, [str(Path(__file__).parent), os.environ.get("PYTHONPATH")]))
        own = {"PYTHONPATH": paths, "TMPDIR": str(self.temporary), "ROS_HOME": str(self.temporary)}
        program = [sys.executable, "-c", "import soak_probe; soak_probe.command()", name, *words]
        with (
            (self.scratch / f"{name}.txt").open("w") as log,
            subprocess.Popen(program, stdout=log, stderr=log, env=os.environ | own) as self.commands[name],
        ):
            try:
                yield
            finally:
                self.commands[name].send_signal(signal.SIGINT)

    def wait(self, holds: Callable[[], object], seconds: float = PATIENCE) -> None:
        deadline = time.monotonic() + seconds
        while not holds():
            for name, command in self.commands.items():
                if command.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"`{name}` has ended or hangs. It said:\n{self.said(name)[-3000:]}")
            time.sleep(0.2)

    def watch(self, seconds: float, after_lap: Callable[[], None] = lambda: None) -> None:
        """A lap's value is the least of a few looks, since one may fall on a file that is being written."""
        began, pause = time.monotonic(), seconds / LAPS / LOOKS_A_LAP
        self._look(no_samples())
        for lap in range(LAPS):
            looks = no_samples()
            for look in range(LOOKS_A_LAP):
                due = began + pause * (lap * LOOKS_A_LAP + look + 1)
                self.wait(lambda due=due: time.monotonic() >= due, np.inf)
                self._look(looks)
            for name, kinds in looks.items():
                if ticks := kinds.pop("ticks", None):
                    self._ticks += ticks
                    self.samples[name]["mean_tick_ms"].append(round(float(np.mean(ticks)), 2))
                for kind, values in kinds.items():
                    self.samples[name][kind].append(min(values))
            after_lap()
            print(f"lap {lap + 1} of {LAPS}", file=sys.stderr)

    def _look(self, looks: dict[str, dict[str, list[float]]]) -> None:
        for title, command in self.commands.items():
            parent = psutil.Process(command.pid)
            for process in [parent, *parent.children()]:
                if not (answer := soak_probe.ask(process.pid)):
                    continue
                kinds = looks[title if process is parent else f"{title} {name_of(process)}"]
                for milliseconds, is_stale in answer.pop("ticks"):
                    kinds["ticks"].append(milliseconds)
                    self._stale_ticks += is_stale
                for kind, value in answer.items():
                    kinds[kind].append(value)
        looks["disk"]["temporary_mb"].append(round(_size(self.temporary) / 2**20, 2))
        for bag in self.out.glob("episodes/*/bag"):  # An hour of them would take gigabytes.
            if (bag.parent / "episode.json").exists():
                self._bag_bytes += _size(bag)
                shutil.rmtree(bag)

    def result(self, seconds: float, totals: dict[str, Any]) -> dict[str, Any]:
        """Call it once the commands have ended."""
        attempts = list(NavigationRun(self.out).attempts())
        if not (self._ticks and any(attempt.ending.is_scored for attempt in attempts)):
            sys.exit("No episode was driven to its end. Give more --minutes.")
        slow_tick = float(np.percentile(self._ticks, 99))
        if slow_tick > 1000 * PERIOD:
            self.faults.append(f"One tick in a hundred takes over {slow_tick:.0f} ms.")
        stops = Counter(
            f"stops_by_{step.stop}" for attempt in attempts for step in attempt.steps if step.stop
        )
        own = {
            "seconds": round(seconds),
            "episodes": len(attempts),
            "ticks": len(self._ticks),
            "stale_ticks": self._stale_ticks,
            "tick_p99_ms": round(slow_tick, 1),
            "longest_tick_ms": round(max(self._ticks), 1),
            "run_mb_an_hour": round((_size(self.out) + self._bag_bytes) / 2**20 * 3600 / seconds),
        }
        return {"totals": own | totals | stops, "samples": self.samples, "faults": self.faults}


def _size(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        try:
            total += path.lstat().st_size
        except FileNotFoundError:
            continue
    return total


def industrial(seconds: float, engine: str, scratch: Path) -> dict[str, Any]:
    soak, world = Soak(scratch), generate_world(scratch / "site.yaml", seed=SEED).path
    repeats = min(max(round(seconds / 2), 1), MOST_REPEATS)
    words = (f"--worlds={world}", f"--repeats={repeats}", f"--engine={engine}")
    settings = ("--set=preset=industrial", "--set=movers.shuffled=true", "--set=image_size=256")
    with soak.running("eval", *words, *settings, f"--out={soak.out}"):
        soak.wait(lambda: any(soak.out.glob("episodes/*/episode.json")))
        soak.watch(seconds)
    result = soak.result(seconds, {})
    # In real time a busy machine makes a stream late, and the stop is right. In simulated time none is late.
    if stale := result["totals"]["stale_ticks"]:
        soak.faults.append(f"{stale} ticks stopped the robot falsely, for a stale sensor.")
    return result


def robot(seconds: float, scratch: Path) -> dict[str, Any]:
    soak, world = Soak(scratch), generate_world(scratch / "site.yaml", seed=SEED, size=SMALLEST).path
    answers: list[dict[str, Any]] = []

    def note_goals() -> None:
        new = [json.loads(line) for line in soak.said("goals").split("\n")[len(answers) : -1]]
        answers.extend(new)
        if starts := [answer["start_s"] for answer in new if answer["start_s"]]:
            soak.samples["goals"]["start_s"].append(round(float(np.median(starts)), 2))

    with ExitStack() as stack:
        stack.enter_context(
            soak.running("sim", f"--world={world}", "--set=width=320", "--set=height=240", *FLAWS)
        )
        soak.wait(lambda: "Ready" in soak.said("sim"))
        stack.enter_context(
            soak.running("robot", "--drivers=sim", f"--out={soak.out}", "--set=start_timeout=120")
        )
        soak.wait(lambda: "Waiting for a goal" in soak.said("robot"))
        stack.enter_context(_sending(_goals(world, round(seconds)), scratch / "goals.txt"))
        soak.watch(seconds, note_goals)
    findings = (*FALSE_FINDINGS, *(f"Stopped by {cause}" for cause in FALSE_CAUSES))
    false_stops = [line for line in soak.said("robot").splitlines() if any(text in line for text in findings)]
    failures = Counter(answer["failure"] for answer in answers if answer["failure"])
    totals = {
        "goals": len(answers),
        "reached": len(answers) - failures.total(),
        "contacts": soak.said("sim").count("Bumper:"),
        "contacts_at_fault": soak.said("sim").count(AT_FAULT),
        "false_stops": len(false_stops),
    }
    soak.faults += [f"A false stop: {line}" for line in dict.fromkeys(false_stops)]
    soak.faults += ["The robot drove into something."] * bool(totals["contacts_at_fault"])
    if all(answer["failure"] for answer in answers[-5:]):
        soak.faults.append("None of the last goals was reached.")
    for failure, count in failures.items():
        print(f"{count} goals failed: {failure}", file=sys.stderr)
    return soak.result(seconds, totals)


def _goals(world_file: Path, count: int) -> list[list[float]]:
    """Places with a metre of room, each 3 to 8 m from the one before."""
    world, random = load_world(world_file), np.random.default_rng(SEED)
    places = random.uniform(world.bounds[:2], world.bounds[2:], (5000, 2))
    places = places[obstacles(world, Body().height).clearance(places) > 1]
    goals = [np.array(world.tasks[0].start[:2])]
    for _ in range(count):
        distances = np.linalg.norm(places - goals[-1], axis=1)
        goals.append(random.choice(places[(distances > 3) & (distances < 8)]))
    return np.round(goals[1:], 2).tolist()


@contextmanager
def _sending(goals: list[list[float]], log: Path) -> Iterator[None]:
    program = [sys.executable, str(Path(__file__).with_name("soak_goals.py"))]
    environment = os.environ | ros_environment(NAV2_MSGS) | without_type_lookup()
    with (
        log.open("w") as file,
        subprocess.Popen(program, stdin=subprocess.PIPE, stdout=file, env=environment) as client,
    ):
        try:
            with client.stdin:
                client.stdin.write(json.dumps(goals).encode())
            yield
        finally:
            client.kill()
