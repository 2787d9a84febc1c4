"""A run's processes stand still. DDS gives a silent one up after 20 s, unless it is told otherwise."""

import threading
import time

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


def test_a_simulated_run_goes_on_to_the_same_steps(yard, tmp_path):
    has_stopped = threading.Event()

    def in_the_pause(handler):
        has_stopped.wait(PATIENCE)
        normal(handler)

    with ModelServer(script=[normal, normal, in_the_pause]) as server:
        model = ("--model", "m", "--base-url", server.url, "--set", "max_steps=8")
        with started(*arguments(yard, tmp_path / "paused", *model)) as run:
            wait_until(lambda: len(server.requests) == 3 or run.poll())
            with all_stopped(run):
                has_stopped.set()
                time.sleep(PAUSE)
            said = run.communicate(timeout=PATIENCE)[1]
        asked = len(server.requests)
        quick(yard, tmp_path / "calm", model="m", base_url=server.url, max_steps=8)
    assert run.returncode == 0, said
    assert step_files(tmp_path / "paused") == step_files(tmp_path / "calm")
    assert len(server.requests) == 2 * asked


def test_a_robot_is_sent_nothing_but_zero_afterwards_and_its_episode_is_not_scored(tmp_path):
    words = ("--goal", "60,0", "--planner", "greedy", "--set", "stride=3", "--set", "safety.patience=20")
    with stand_in(pose=[-25, 0, 0]) as robot, robot_run(tmp_path, *words, "--no-record") as run:
        robot.until_under_way()
        with all_stopped(run.process):
            time.sleep(PAUSE)
            before = robot()
        assert run.wait() == 1
        after = robot.until_standing()
    assert after["commands"] > before["commands"]
    assert after["commands_to_move"] == before["commands_to_move"]
    assert "node_lost: The nodes stood still for" in run.said
    assert stored(tmp_path / "out" / "episodes" / "robot-g1-r1" / "episode.json")["outcome"] == "cut"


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
