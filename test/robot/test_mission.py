import csv
import logging

import pytest

from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.navigation.records import Ending
from industrynav_ros.navigation.run_folder import EpisodeFolder, NavigationRun
from industrynav_ros.robot.goal import Brief
from industrynav_ros.robot.mission import Mission, plan_mission
from industrynav_ros.robot.settings import RobotSettings
from support.attempts import attempt, step


def problem_after(folder, ending, x, brief=None, **settings):
    """Of an episode that ends `x` metres along the 3 m to its goal."""
    settings = RobotSettings(drivers=("sim",), **settings)
    mission = Mission(settings.robot(), plan_mission(settings), NavigationRun(folder))
    job = mission.add("odom", Pose(0.0, 0.0, 0.0), None if brief else Point(3.0, 0.0), brief=brief)
    for record in attempt((3, 0), [step("forward", (x, 0)), step("stop", (x, 0))]).steps:
        job.store.add_step(record)
    job.store.finish(job.episode, ending)
    mission.note_end(job.key, ending)
    return mission.problem(folder)


@pytest.mark.parametrize("brief", [None, Brief(instruction="Go to dock 7.")], ids=["goal", "instruction"])
@pytest.mark.parametrize(
    ("ending", "said"),
    [(Ending("budget"), "not reached in 2 steps"), (Ending("stop", "The planner gave up."), "gave up")],
)
def test_a_robot_that_does_not_get_there_exits_with_1_and_says_why(tmp_path, ending, said, brief):
    problem = problem_after(tmp_path, ending, 1, brief)
    assert (problem.exit_status, said in str(problem)) == (1, True)


def test_an_arrival_and_an_instruction_that_the_planner_takes_for_done_are_no_problem(tmp_path):
    assert problem_after(tmp_path / "goal", Ending("arrival"), 3) is None
    assert problem_after(tmp_path / "job", Ending("stop"), 1, Brief(instruction="Go to dock 7.")) is None


def test_a_dry_run_that_has_decided_its_steps_is_over_and_not_stuck(tmp_path, caplog):
    with caplog.at_level(logging.INFO, "industrynav_ros"):
        assert problem_after(tmp_path, Ending("budget"), 0, dry_run=True) is None
    assert "robot-g1-r1: the dry run is over" in caplog.text


def test_a_late_goal_reads_no_more_episodes_than_an_early_one(tmp_path, monkeypatch):
    settings, reads, read = RobotSettings(drivers=("sim",)), [], EpisodeFolder.attempt
    mission = Mission(settings.robot(), plan_mission(settings), NavigationRun(tmp_path))
    monkeypatch.setattr(EpisodeFolder, "attempt", lambda folder: reads[-1].append(folder) or read(folder))
    for _ in range(5):
        reads.append([])
        job = mission.add("odom", Pose(0.0, 0.0, 0.0), Point(3.0, 0.0))
        assert mission.collisions() == []
        job.store.finish(job.episode, ending := Ending("cut", "It was cancelled."))
        mission.note_end(job.key, ending)
    assert len(reads[4]) == len(reads[1])
    with (tmp_path / "results.csv").open(encoding="utf-8-sig") as table:
        assert [line["task"] for line in csv.DictReader(table)] == ["g1", "g2", "g3", "g4", "g5"]
