"""The real graph: six processes on real DDS."""

import json
import os
import signal
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest

from industrynav_ros import score
from support.docs import save_example
from support.model_server import ModelServer, normal, silence
from support.planners import named
from support.robots import beside
from support.runs import (
    PATIENCE,
    arguments,
    command,
    is_gone,
    kill_outright,
    lines,
    needs_ros,
    nodes_of,
    quick,
    started,
    step_files,
    stored,
    wait_until,
)

pytestmark = [pytest.mark.slow, needs_ros]
NODES = {"sim_node", "planner_node", "safety_monitor_node", "metrics_node", "episode_node", "recorder_node"}
SECOND_MONITOR = """
import json, time, rclpy
from std_msgs.msg import String
rclpy.init()
publisher = rclpy.create_node("alarmist").create_publisher(String, "safety/status", 10)
while publisher.get_subscription_count() < 2:
    time.sleep(0.05)
status = {"stamp": 5 * 10**9, "warning": True, "nearest": 0.1, "collision": False, "corridor_clear": False}
publisher.publish(String(data=json.dumps(status)))
publisher.wait_for_all_acked()
print("heard", flush=True)
time.sleep(600)
"""


def test_both_engines_write_equal_steps_and_each_bag_gives_its_live_score(yard, tmp_path):
    with ModelServer() as server:
        rows = [
            {"planner": "mapper"},
            {"planner": "random", "shield": True},
            {"id": "m", "base_url": server.url},
            {"id": "m", "base_url": server.url, "planner": named("Asking"), "top_down": True},
        ]
        for engine in ("local", "ros"):
            run = quick(yard, tmp_path / engine, engine=engine, models=rows, max_steps=14, seed=7)
            assert (run.summary.status, run.summary.episodes) == ("complete", 8)
    assert step_files(tmp_path / "ros") == step_files(tmp_path / "local")
    episodes = sorted((tmp_path / "ros").glob("*/episodes/*"))
    assert [score(path / "bag").metrics for path in episodes] == [
        stored(path / "episode.json")["metrics"] for path in episodes
    ]


def test_a_stock_subscriber_sees_standard_messages_with_one_stamp(yard, tmp_path):
    more = ("--tasks", "blocked", "--namespace", "watched", "--set", "max_steps=5000", "--model", "m")
    with (
        ModelServer(delay=0.1) as server,
        started(*arguments(yard, tmp_path, *more, "--base-url", server.url)),
        beside(Path(__file__).parents[1] / "support" / "watcher.py") as watcher,
    ):
        report = json.loads(watcher.communicate(timeout=PATIENCE)[0])
    assert report["encodings"] == ["rgb8", "32FC1"]
    assert report["frames"] == ["camera_optical_frame"] * 3 + ["odom", "base_link"]
    assert report["tf"] == report["odom"]
    assert report["static"] == ["odom", "camera_link", "camera_optical_frame", "lidar_link"]
    assert (report["map"], report["top_down"], report["markers"]) == ([240, 120], [64, 32], ["worker"])
    assert {"SR", "CR", "WR"} <= set(report["metrics"])
    assert not {"cmd_vel", "goal_pose"} & set(report["topics"])


def test_two_runs_at_once_do_not_hear_each_other(yard, tmp_path):
    both = threading.Barrier(2, timeout=PATIENCE)

    def in_step(handler):
        both.wait()
        normal(handler)

    with ModelServer(otherwise=in_step) as server, ExitStack() as stack:
        shared = ("--model", "m", "--base-url", server.url, "--set", "max_steps=4", "--tasks")
        runs = [
            stack.enter_context(started(*arguments(yard, tmp_path / t, *shared, t)))
            for t in ("open", "blocked")
        ]
        said = [run.communicate(timeout=PATIENCE)[1] for run in runs]
    assert [run.returncode for run in runs] == [0, 0], said
    assert sorted("namespace /run2" in text for text in said) == [False, True]
    for task, y, last in (("open", 9, 12.2), ("blocked", 3, 9.69)):
        poses = [step["pose_after"] for step in lines(tmp_path / task, f"yard-{task}-r1")]
        assert poses == [[x, y, 0] for x in (4.55, 7.1, 9.65, last)]


def test_parallel_graphs_share_the_episodes(yard, tmp_path):
    settings = {"planner": "random", "max_steps": 5, "repeats": 2, "record": False}
    quick(yard, tmp_path / "ros", engine="ros", parallel=2, **settings)
    quick(yard, tmp_path / "local", **settings)
    assert step_files(tmp_path / "ros") == step_files(tmp_path / "local")


@pytest.mark.parametrize(
    ("victim", "number", "status", "summary"),
    [
        ("group", signal.SIGINT, 130, "interrupted"),
        ("command", signal.SIGTERM, 130, "interrupted"),
        ("command", signal.SIGKILL, -signal.SIGKILL, "interrupted"),
        ("sim_node", signal.SIGKILL, 1, "failed"),
        ("episode_node", signal.SIGKILL, 1, "failed"),
        ("recorder_node", signal.SIGTERM, 1, "failed"),
        ("planner_node", signal.SIGKILL, 1, "failed"),
    ],
)
def test_no_ending_leaves_a_process_behind_or_loses_a_step(yard, tmp_path, victim, number, status, summary):
    with (
        ModelServer(script=[normal] * 3, otherwise=silence) as server,
        started(*arguments(yard, tmp_path, "--model", "m", "--base-url", server.url)) as run,
    ):
        wait_until(lambda: len(server.requests) == 4 or run.poll())
        nodes = nodes_of(run)
        assert set(nodes) == NODES
        if victim in nodes and number == signal.SIGKILL:
            kill_outright(nodes[victim])
        else:
            os.kill({"group": -run.pid, "command": run.pid}.get(victim) or nodes[victim].pid, number)
        said = run.communicate(timeout=PATIENCE)[1]
        wait_until(lambda: all(map(is_gone, nodes.values())), "the end of every node")
    assert run.returncode == status
    assert "Traceback" not in said
    assert victim in said or victim not in nodes
    assert len(lines(tmp_path, "yard-open-r1")) == 3
    assert stored(tmp_path / "summary.json")["status"] == summary


def test_a_bug_in_a_planner_ends_the_run_with_its_traceback(yard, tmp_path):
    run = command(*arguments(yard, tmp_path, "--planner", named("Buggy")))
    assert run.returncode == 1
    assert "IndexError" in run.stderr
    assert "planner_node exited" in run.stderr
    assert len(lines(tmp_path, "yard-open-r1")) == 2


def test_a_planner_is_closed_after_every_episode_in_the_users_folder(yard, tmp_path):
    run = command(*arguments(yard, "out", "--planner", named("Tidy"), "--set", "max_steps=1"), cwd=tmp_path)
    assert (run.returncode, (tmp_path / "closed").read_text()) == (0, "once once ")


def test_the_node_in_the_manual_is_a_complete_planner(yard, tmp_path):
    script = save_example("planners.md", "homing.py", tmp_path)
    assert len(script.read_text().splitlines()) <= 30
    with beside(script):
        run = quick(yard, tmp_path / "run", engine="ros", planner="external", max_steps=6, action_timeout=60)
    assert (run.summary.episodes, run.summary.metrics["SR"]) == (2, 50)
    assert score(tmp_path / "run" / "episodes" / "yard-open-r1").metrics["AS"] == 5


def test_stale_second_and_unreadable_actions_and_silence_are_each_handled(yard, tmp_path, caplog):
    with beside(Path(__file__).parents[1] / "support" / "rule_breaking_planner.py"):
        run = quick(yard, tmp_path, engine="ros", planner="external", tasks="open", action_timeout=8)
    assert [(step["action"], step["cause"]) for step in lines(tmp_path, "yard-open-r1")] == [
        ("turn_left", "planner"),
        ("turn_right", "planner"),
        ("stop", "invalid"),
    ]
    assert caplog.text.count("Dropped") == 2
    assert "No action came" in run.summary.unscored["yard-open-r1"]


def test_a_second_safety_monitor_ends_the_run_with_both_names_and_changes_no_step(yard, tmp_path):
    (script := tmp_path / "second.py").write_text(SECOND_MONITOR)
    has_spoken = threading.Event()

    def once_it_has_spoken(handler):
        has_spoken.wait(PATIENCE)
        normal(handler)

    with ModelServer(script=[normal], otherwise=once_it_has_spoken) as server:
        words = arguments(yard, tmp_path / "run", "--model", "m", "--base-url", server.url)
        with started(*words) as run:
            wait_until(lambda: len(server.requests) == 2 or run.poll())
            with beside(script) as second:
                assert second.stdout.readline() == "heard\n"
                has_spoken.set()
                said = run.communicate(timeout=PATIENCE)[1]
    assert run.returncode == 1
    assert "one safety monitor, but /alarmist and /safety_monitor_node publish /safety/status" in said
    assert [step["warning"] for step in lines(tmp_path / "run", "yard-open-r1")] == [False]
