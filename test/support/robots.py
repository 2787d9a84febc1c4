"""Starting the stand-in robot, and `industrynav robot` beside it."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

from industrynav_ros.ros.wheels import ros_environment
from support.create_msgs import create_environment
from support.forked import Forked
from support.runs import PATIENCE, is_gone, kill_outright, lines, nodes_of, started, stored, wait_until

# Quick, and lenient enough for a loaded machine.
DRIVERS = """
format: 1
base:
  timeout: 1
  limits: {speed: 0.3, acceleration: 1, turn_speed: 1.5, turn_acceleration: 4}
camera:
  timeout: 1
"""
FORBEARING = DRIVERS.replace("timeout: 1", "timeout: 5")
LENIENT = ("--set", "safety.node_timeout=1", "--set", "safety.patience=40", "--set", "start_timeout=120")
PATIENT = ("--set", "safety.node_timeout=5")
OF_A_LOADED_MACHINE = ("node_lost", "stale_depth", "stale_odometry", "stale_scan", "stale_switch")


class StandIn:
    def __init__(self, process):
        self._process = process

    def __call__(self, **changes):
        """Apply the changes, and return its state."""
        print(json.dumps(changes), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def until(self, holds, what):
        deadline = time.monotonic() + PATIENCE
        while not holds(state := self()):
            assert time.monotonic() < deadline, f"{what} never happened: {state}"
            time.sleep(0.02)
        return state

    def until_under_way(self):
        return self.until(lambda state: state["velocity"][0] > 0.05 < state["commanded"][0], "a forward")

    def until_braked(self):
        return self.until(lambda state: state["commanded"] == [0, 0], "a zero velocity")

    def until_odometry_is_back(self):
        return self.until(lambda state: state["has_odom"], "a zero velocity")

    def after_frames(self, count):
        """Once the monitor has checked so many more."""
        known = self()["checked"]
        return self.until(lambda state: state["checked"] > known + count, f"{count} frames")

    def until_standing(self):
        return self.until(lambda state: state["velocity"] == state["commanded"] == [0, 0], "a standstill")


@contextmanager
def stand_in(*ros_arguments, **settings):
    words = [sys.executable, Path(__file__).with_name("stand_in.py"), json.dumps(settings), *ros_arguments]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with Forked(words, env=os.environ | create_environment(), **pipes) as process:
        yield StandIn(process)  # It leaves when its stdin closes.


@contextmanager
def beside(script, env=None):
    """A stranger's node, which has none of our DDS settings but those in `env`."""
    environment = os.environ | ros_environment() | (env or {})
    with Forked([sys.executable, script], env=environment, stdout=subprocess.PIPE, text=True) as node:
        try:
            yield node
        finally:
            if node.poll() is None:
                kill_outright(psutil.Process(node.pid))


class Run:
    """The command, with what it has said so far."""

    def __init__(self, process):
        self.process, self.said = process, ""
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        for line in self.process.stderr:
            self.said += line

    def until_said(self, text, times=1):
        deadline = time.monotonic() + PATIENCE
        while True:
            is_over = not self._reader.is_alive()
            if self.said.count(text) >= times:
                return
            assert not is_over, self.said
            assert time.monotonic() < deadline, self.said
            time.sleep(0.02)

    def wait(self):
        self.process.wait(PATIENCE)
        self._reader.join(PATIENCE)
        assert "Traceback" not in self.said, self.said
        return self.process.returncode


@contextmanager
def robot_run(folder, *words, drivers=DRIVERS):
    """`industrynav robot` with its results in `folder`/out."""
    (own := folder / "quick.yaml").write_text(drivers)
    fixed = ("robot", "--drivers", f"turtlebot4,realsense,{own}", "--out", folder / "out", *LENIENT)
    with started(*fixed, *words, env=create_environment()) as process:
        run = Run(process)
        try:
            yield run
        except BaseException:
            print(run.said)
            raise
        finally:
            if process.poll() is None:
                nodes = nodes_of(process).values()
                process.terminate()
                try:
                    process.wait(30)
                finally:
                    for node in nodes:
                        if not is_gone(node):
                            kill_outright(node)


class Session:
    """One `robot` without --goal, whose episodes each last until they are ended."""

    def __init__(self, robot, run, out):
        self.robot, self.run, self.out = robot, run, out
        self._waits = 1

    def give_goal(self, x, y, frame):
        self.run.until_said("Waiting for a goal", self._waits)
        self._waits += 1
        known = len(self.run.said)
        self.robot(goal=[x + 1e-9 * self._waits, y, frame])  # No two are equal, as no two clicks are.
        answer = re.compile(r"(The goal is dropped|robot-g\d+-r1: to).*\n")
        return wait_until(lambda: answer.search(self.run.said, known), "an answer to the goal")[0]

    def start(self, *goal):
        """Only a goal that follows the release of a stop counts. The monitor reads `estop` at each frame."""
        self.run.until_said("Waiting for a goal", self._waits)
        self.robot.after_frames(3)
        assert "dropped" not in (answer := self.give_goal(*goal)), answer

    def last_episode(self):
        self.run.until_said("Waiting for a goal", self._waits)
        name = stored(self.out / "run.json")["episodes"][-1]
        return stored(self.out / "episodes" / name / "episode.json"), lines(self.out, name)

    def stopped_by(self, cause, fault, until=StandIn.until_standing):
        """Hold a fault in a forward `until` the robot stands, or otherwise. Returns the action's result.

        The run must have no short time-out but that of `cause`, or a busy machine could stop it for another.
        """
        before = self.robot.until_under_way()
        with fault(before):
            until(self.robot)
        count = len(before["results"])
        done = self.robot.until(lambda state: state["results"][count:], "a result")["results"][count]
        assert done["pose"][0] - before["pose"][0] < 1
        assert done["stop"] == cause
        self.run.until_said(f"Stopped by {cause}")
        return done["result"]

    @contextmanager
    def changed(self, **changes):
        self.robot(**{key: new for key, (new, _) in changes.items()})
        yield
        self.robot(**{key: old for key, (_, old) in changes.items()})

    @contextmanager
    def frozen(self, *names):
        pids = {name: node.pid for name, node in nodes_of(self.run.process).items()}
        victims = [pids.get(name, self.run.process.pid) for name in names]
        try:
            for pid in victims:
                os.kill(pid, signal.SIGSTOP)
            yield
        finally:
            for pid in victims:
                os.kill(pid, signal.SIGCONT)
