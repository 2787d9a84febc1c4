"""A robot with a lidar and a polygon, on real DDS. test/robot/test_scans.py has the rules themselves."""

from collections import defaultdict

import pytest
from rosbags.highlevel import AnyReader

from industrynav_ros import score
from support.robots import FORBEARING, robot_run, stand_in
from support.runs import needs_ros, stored

pytestmark = [pytest.mark.slow, needs_ros]
CART = f"""{FORBEARING}
base.scan: {{required: true, timeout: 5}}
base.footprint: "[[0.3, 0.2], [0.3, -0.2], [-0.2, -0.2], [-0.2, 0.2]]"
"""
WORDS = ("--goal", "25,0", "--planner", "greedy", "--set", "stride=3", "--set", "safety.node_timeout=5")


def test_the_scan_stops_the_robot_for_an_obstacle_and_by_ceasing_and_the_bag_has_every_stream(tmp_path):
    def stopped_by(cause, **fault):
        seen = len(robot.until_under_way()["results"])
        robot(**fault)
        return (
            robot.until(lambda state: state["results"][seen:], "a result")["results"][seen]["stop"] == cause
        )

    with stand_in(scan=True) as robot, robot_run(tmp_path, *WORDS, drivers=CART) as run:
        assert stopped_by("stale_scan", scan=False)
        robot(scan=True)
        x = robot.until_under_way()["pose"][0]
        assert stopped_by("obstacle", beside_the_camera=[[x + 2, -0.2, x + 2.2, 0.2, 0, 1]])
        robot(beside_the_camera=[])
        robot.until_under_way()
        robot(hazard="BUMP")
        assert run.wait() == 1
    episode, heard = tmp_path / "out" / "episodes" / "robot-g1-r1", defaultdict(list)
    with AnyReader([episode / "bag"]) as reader:
        for connection, _, data in reader.messages():
            heard[connection.topic].append(reader.deserialize(data, connection.msgtype))
    speeds = [twist.linear.x for twist in heard["/recorded/cmd_vel"]]
    assert (max(speeds), speeds[-1]) == (0.3, 0)
    assert min(len(speeds), len(heard["/scan"]), len(heard["/bumper"])) > len(heard["/odom"])
    assert [heard["/bumper"][0].data, heard["/bumper"][-1].data, heard["/recorded/estop"][0].data] == [
        False,
        True,
        False,
    ]
    assert heard["/tf_static"][-1].transforms[-1].transform.translation.x == pytest.approx(-0.04)
    assert score(episode / "bag").metrics == stored(episode / "episode.json")["metrics"]
    assert "a footprint of 4 corners" in (tmp_path / "out" / "report.html").read_text()
