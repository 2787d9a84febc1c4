"""`robot` with its default planner, a map and a scan, and goals from Nav2's action."""

import math

import pytest

from support.nav2 import action_client, needs_nav2, send_goal
from support.robots import FORBEARING, OF_A_LOADED_MACHINE, robot_run, stand_in
from support.runs import lines, needs_ros, stored, wait_until

pytestmark = [pytest.mark.slow, needs_ros, needs_nav2]
BRISK = FORBEARING.replace("speed: 0.3,", "speed: 0.6,")
PILLAR = [-4.0, -0.3, -3.6, 0.3]
"""On the map, whose origin is 5 m east of odometry's."""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("goals")
    with (
        stand_in(map=[-5, 0, 0], mapped=PILLAR, scan=True) as robot,
        robot_run(folder, "--no-record", "--set", "safety.node_timeout=5", drivers=BRISK) as run,
        action_client() as client,
    ):
        run.until_said("/navigate_to_pose")
        yield robot, run, client, folder / "out"


def last_episode(out):
    name = stored(out / "run.json")["episodes"][-1]
    path = out / "episodes" / name / "episode.json"
    wait_until(path.exists, "the episode's end")
    return stored(path), lines(out, name)


def test_ros2_action_takes_the_robot_round_what_only_the_map_shows_and_to_the_heading(served):
    robot, _, _, out = served
    said = send_goal(
        "{pose: {header: {frame_id: map}, pose: {position: {x: -2}, orientation: {z: 1, w: 1}}}}"
    )
    assert "SUCCEEDED" in said
    assert "distance_remaining" in said
    x, y, yaw = robot.until_standing()["pose"]
    assert math.dist((x, y), (3, 0)) < 0.375
    assert yaw == pytest.approx(math.pi / 2, abs=0.1)
    episode, steps = last_episode(out)
    assert (episode["outcome"], stored(out / "run.json")["label"]) == ("success", "navigator")
    assert max(abs(step["pose"][1]) for step in steps) > 0.3 + 0.171
    assert any(step["drive"]["speed"] > 0.3 for step in steps if step["stop"] not in OF_A_LOADED_MACHINE)


def test_a_new_goal_takes_the_place_of_the_last_and_a_cancelled_one_is_not_scored(served):
    robot, _, client, out = served
    client([9, 3, 0, "map"])
    robot.until_under_way()
    client([9, -3, 0, "map"])
    replaced = client.answer(-2)
    assert (replaced["status"], replaced["error"]) == ("aborted", "A new goal took its place.")
    wait_until(lambda: client()[-1]["remaining"], "feedback")
    robot.until_under_way()
    client("cancel")
    assert (client.answer()["status"], robot()["commanded"]) == ("canceled", [0, 0])
    episode, _ = last_episode(out)
    assert (episode["outcome"], episode["ending"]["message"]) == ("cut", "The goal was cancelled.")


@pytest.mark.parametrize(
    ("goal", "reason"),
    [([math.nan, 0, 0, "map"], "is no place"), ([-3.8, 0, 0, "map"], "inside an obstacle")],
    ids=["no number", "in the pillar"],
)
def test_an_impossible_goal_is_aborted_with_the_reason(served, goal, reason):
    _, _, client, _ = served
    client(goal)
    answer = client.answer()
    assert (answer["status"], reason in answer["error"]) == ("aborted", True)


def test_a_bump_under_way_aborts_the_goal_and_is_stored_as_a_collision(served):
    robot, _, client, out = served
    client([9, 0, 0, "map"])
    robot.until_under_way()
    robot(hazard="BUMP")
    answer = client.answer()
    robot(hazard=None)
    assert (answer["status"], "Stopped by bumper" in answer["error"]) == ("aborted", True)
    episode, steps = last_episode(out)
    assert (episode["outcome"], steps[-1]["collision"]) == ("safety stop", True)


def test_a_goal_is_aborted_when_the_run_ends_under_it(served):
    robot, run, client, _ = served
    x, y, yaw = robot()["pose"]
    client([x - 9 * math.cos(yaw), y - 9 * math.sin(yaw), 0, "odom"])
    robot.until_under_way()
    run.process.terminate()
    assert client.answer()["error"] == "The run has ended."
    robot.until_standing()
