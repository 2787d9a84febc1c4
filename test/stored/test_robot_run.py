"""A robot's run of 0.2.0, and its driver file with a polygon and a scan.

A model pointed towards a goal 3 m ahead, until the bumper was pressed after about 0.5 m. Then it got an
instruction, and stopped at once.
"""

from collections import defaultdict

import pytest
from rosbags.highlevel import AnyReader

from industrynav_ros import InputError, make_report, score, verify
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.robot.drivers import load_drivers
from industrynav_ros.robot.mission import Mission, plan_mission
from industrynav_ros.robot.settings import RobotSettings
from support.model_server import ModelServer
from support.runs import lines, stored

DRIVE = "robot-g1-r1"


@pytest.fixture
def run(stored_sample):
    return stored_sample("robot") / "run"


def mission_in(run, **more):
    """What `robot` does with the folder before its nodes start."""
    given = {"drivers": [run.parent / "cart.yaml"], "safety": {"node_timeout": 5, "patience": 40}}
    with ModelServer() as server:
        own = {"model": "m", "base_url": server.url, "prompt": str(run / "prompt_used.j2")}
        plan = plan_mission(settings := RobotSettings(out=run, **own, **given, **more))
    return Mission(settings.robot(), plan, plan.folder())


def test_the_driver_file_gives_its_polygon_and_its_scan(run):
    base = load_drivers([run.parent / "cart.yaml"]).base
    assert base.footprint.polygon == ((0.3, 0.2), (0.3, -0.2), (-0.2, -0.2), (-0.2, 0.2))
    assert (base.scan.topic, base.scan.required, base.scan.timeout) == ("scan", True, 5)
    assert (base.scan.pose.x, base.scan.pose.yaw_deg, base.footprint.height) == (-0.04, 90, 0.5)


def test_it_is_scored_from_its_steps_and_from_its_bag_and_verifies(run):
    summary, bag = score(run), score(run / "episodes" / DRIVE / "bag").metrics
    assert (summary.status, summary.episodes) == ("complete", 2)
    assert summary.usage.calls == len(lines(run, DRIVE)) + 1
    # The instruction has no goal to be judged by, and no contact.
    closer = pytest.approx(100 * lines(run, DRIVE)[-1]["pose_after"][0] / 3, abs=0.1)
    assert [summary.metrics[name] for name in ("SR", "DR", "contacts", "AS")] == [0, closer, 1 / 2, None]
    assert [bag[name] for name in ("SR", "DR", "contacts")] == [0, closer, 1]
    assert verify(run).difference is None


def test_its_bag_has_the_velocities_the_bumper_and_the_scan(run):
    heard = defaultdict(list)
    with AnyReader([run / "episodes" / DRIVE / "bag"]) as reader:
        for connection, _, data in reader.messages():
            heard[connection.topic].append(reader.deserialize(data, connection.msgtype))
    speeds = [twist.linear.x for twist in heard["/recorded/cmd_vel"]]
    assert (max(speeds), speeds[-1]) == (pytest.approx(0.3, abs=0.02), 0)
    assert (heard["/bumper"][0].data, heard["/bumper"][-1].data) == (False, True)
    assert {scan.header.frame_id for scan in heard["/scan"]} == {"lidar_link"}


def test_its_report_has_the_footprint_the_ending_and_the_instruction(run):
    text = "".join(path.read_text("latin-1") for path in (make_report(run), *(run / "report").iterdir()))
    told = ("a footprint of 4 corners", "The bumper was pressed.", "Go to dock 7.", "This is the dock.")
    assert [part for part in told if part not in text] == []


def test_a_later_start_adds_an_episode_and_remembers_the_place_of_the_contact(run):
    mission = mission_in(run)
    assert mission.collisions() == [("odom", tuple(lines(run, DRIVE)[-1]["pose_after"]))]
    mission.add("odom", Pose(0, 0, 0), Point(1, 0))
    assert stored(run / "run.json")["episodes"] == [DRIVE, "robot-g2-r1", "robot-g3-r1"]
    with pytest.raises(InputError, match="holds a run with other settings: shield was True"):
        mission_in(run, shield=False)
