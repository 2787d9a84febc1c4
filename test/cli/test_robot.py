"""What `robot` refuses before anything moves."""

import pytest

from industrynav_ros.api.robot import drive_robot
from industrynav_ros.core.errors import InputError
from industrynav_ros.robot.drivers import load_drivers
from industrynav_ros.robot.settings import RobotSettings, load_robot_settings
from industrynav_ros.ros.namespaces import held_name, held_namespace
from support.runs import needs_ros, quick


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"drivers": ()}, "Name the robot's drivers"),
        ({"goal": "1"}, "Give X,Y"),
        ({"goal": "nan,1"}, "finite"),
        ({"goal": None, "goal_frame": "map"}, "frame of --goal"),
        ({"planner": "oracle"}, "needs a simulated world"),
        ({"top_down": True}, "no top-down view"),
        ({"gap": 1}, "safety.gap"),
        ({"speed": 1}, "base.limits.speed"),
        ({"base.clock": "/sim/clock"}, "keys of `base` in a driver file"),
        ({"camera": {"min_range": 1}}, "keys of `camera` in a driver file"),
        ({"safety.gap": 0}, "greater than"),
    ],
)
def test_wrong_settings_are_named_and_leave_no_folder(tmp_path, settings, said):
    with pytest.raises(InputError, match=said):
        drive_robot(**{"drivers": "turtlebot4", "goal": "1,0", "out": tmp_path / "out"} | settings)
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
@needs_ros
def test_a_namespace_in_use_and_a_simulated_runs_folder_are_refused(yard, tmp_path):
    with held_namespace("taken"), pytest.raises(InputError, match="Another run is using the namespace"):
        drive_robot(drivers="turtlebot4", goal="1,0", namespace="taken", out=tmp_path)
    quick(yard, tmp_path, planner="greedy", max_steps=1, limit=1, record=False)
    with pytest.raises(InputError, match="another kind of run"):
        drive_robot(drivers="turtlebot4", goal="1,0", namespace="free", out=tmp_path)


@pytest.mark.slow
@needs_ros
def test_two_namespaces_cannot_drive_one_base(tmp_path):
    with held_name("/sim/cmd_vel", ""), pytest.raises(InputError, match="drives /sim/cmd_vel"):
        drive_robot(drivers="sim", goal="1,0", namespace="two", out=tmp_path)


def test_the_goal_radius_and_the_budget_follow_the_stride_unless_given():
    def rules(**settings):
        found = RobotSettings(drivers="any", **settings).as_evaluation(load_drivers("turtlebot4"))
        return found.goal_radius, found.max_steps, found.shield, found.body.radius

    assert rules(planner="mapper") == rules(model="m") == (0.375, 357, True, 0.175)
    assert rules(planner="mapper", stride=2.55)[:2] == (1.9125, 70)
    assert rules()[1] == 893  # The navigator's 178.5 m, at 0.2 m in each second's step.
    assert rules(goal_radius=1, max_steps=9)[:2] == (1, 9)


def test_a_settings_file_finds_its_driver_files_beside_it(tmp_path):
    (tmp_path / "slow.yaml").write_text("format: 1\nbase: {limits: {speed: 0.1}}\n")
    (tmp_path / "mine.yaml").write_text("drivers: turtlebot4, slow.yaml\n")
    assert load_drivers(load_robot_settings(tmp_path / "mine.yaml", {}).drivers).base.limits.speed == 0.1
