"""A run's processes stand still. DDS gives a silent one up after 20 s, unless it is told otherwise."""

import threading
import time
from types import SimpleNamespace

import psutil
import pytest

from support.model_server import ModelServer, normal
from support.robots import robot_run, stand_in
from support.runs import (
    PATIENCE,
    all_stopped,
    arguments,
    lines,
    needs_ros,
    quick,
    started,
    step_files,
    stored,
    wait_until,
)

pytestmark = [pytest.mark.slow, needs_ros]
PAUSE = 30


@pytest.fixture(scope="module")
def paused(yard, tmp_path_factory):
    """A simulated run and a robot's, after one pause that they have shared."""
    folder, has_stopped = tmp_path_factory.mktemp("paused"), threading.Event()

    def in_the_pause(handler):
        has_stopped.wait(PATIENCE)
        normal(handler)

    words = ("--namespace", "asleep", "--goal", "60,0", "--planner", "greedy", "--no-record")
    words += ("--set", "stride=3", "--set", "safety.patience=20")
    with ModelServer(script=[normal, normal, in_the_pause]) as server:
        model = ("--model", "m", "--base-url", server.url, "--set", "max_steps=8")
        with (
            started(*arguments(yard, folder / "simulated", *model)) as simulated,
            stand_in(namespace="asleep", pose=[-25, 0, 0]) as robot,
        ):
            wait_until(lambda: len(server.requests) == 3 or simulated.poll())
            with robot_run(folder, *words) as run:
                robot.until_under_way()
                with all_stopped(run.process), all_stopped(simulated):
                    has_stopped.set()
                    time.sleep(PAUSE)
                    before = robot()
                run.wait()
                after = robot.until_standing()
            said = simulated.communicate(timeout=PATIENCE)[1]
        yield SimpleNamespace(
            folder=folder, server=server, simulated=simulated, said=said, run=run, before=before, after=after
        )


def test_a_simulated_run_goes_on_to_the_same_steps(paused, yard, tmp_path):
    asked = len(paused.server.requests)
    quick(yard, tmp_path, model="m", base_url=paused.server.url, max_steps=8)
    assert paused.simulated.returncode == 0, paused.said
    assert step_files(paused.folder / "simulated") == step_files(tmp_path)
    assert len(paused.server.requests) == 2 * asked


def test_a_robot_is_sent_nothing_but_zero_afterwards_and_its_episode_is_not_scored(paused):
    assert paused.run.process.returncode == 1
    assert paused.after["commands"] > paused.before["commands"]
    assert paused.after["commands_to_move"] == paused.before["commands_to_move"]
    assert "node_lost: The nodes stood still for" in paused.run.said
    assert stored(paused.folder / "out" / "episodes" / "robot-g1-r1" / "episode.json")["outcome"] == "cut"


def test_a_run_whose_command_alone_is_stopped_buys_nothing_meanwhile(yard, tmp_path):
    has_stopped = threading.Event()

    def once_it_is_stopped(handler):
        has_stopped.wait(PATIENCE)
        normal(handler)

    with ModelServer(otherwise=once_it_is_stopped) as server:
        words = ("--model", "m", "--base-url", server.url, "--tasks", "open", "--set", "max_steps=3")
        with started(*arguments(yard, tmp_path, *words)) as run:
            wait_until(lambda: server.requests or run.poll())
            (command := psutil.Process(run.pid)).suspend()
            wait_until(lambda: command.status() == psutil.STATUS_STOPPED)
            has_stopped.set()
            wait_until(lambda: lines(tmp_path, "yard-open-r1"))
            time.sleep(1)
            meanwhile = len(server.requests)
            command.resume()
            run.communicate(timeout=PATIENCE)
    assert (meanwhile, len(server.requests), run.returncode) == (1, 3, 0)
