"""The camera's stop rules, wired up on real DDS. test/robot/test_perception.py has the rules themselves."""

import pytest

from support.robots import robot_run, stand_in
from support.runs import needs_ros, stored

pytestmark = [pytest.mark.slow, needs_ros]
WALL = [4.5, -7, 4.7, 7, 0, 3]
WORDS = ("--goal", "3,0", "--planner", "greedy", "--no-record", "--set", "safety.node_timeout=5")


@pytest.mark.parametrize(
    ("fault", "cause", "finding"),
    [
        ({"held_at": [0, 0, 0]}, "stale_depth", "Depth repeats one picture"),
        ({"striped": True}, "stale_color", "Colour repeats one picture"),
        ({"held_at": [0, 0, 0], "noise": 10}, "stall", "the wheels spin in place"),
    ],
    ids=["frozen depth", "frozen colour", "spinning wheels"],
)
def test_a_view_that_does_not_change_ends_the_episode_short_of_the_goal(tmp_path, fault, cause, finding):
    with (
        stand_in(boxes=[WALL], **fault) as robot,
        robot_run(tmp_path, *WORDS, "--set", "safety.patience=10") as run,
    ):
        assert run.wait() == 1
        assert robot.until_standing()["pose"][0] < 2
    assert finding in run.said
    episode = stored(tmp_path / "out" / "episodes" / "robot-g1-r1" / "episode.json")
    assert episode["outcome"] == ("safety stop" if cause == "stall" else "cut")
    assert f"Stopped by {cause}" in run.said
