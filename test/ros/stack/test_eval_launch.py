"""eval.launch.py with `planner:=cmd_vel`, under ROS's own `ros2 launch`."""

import pytest

from support.docs import save_example
from support.robots import beside
from support.runs import stored
from support.workspace import with_ros_tools

# With the other tests that need the workspace, so that it is built once.
pytestmark = [*with_ros_tools, pytest.mark.xdist_group("test/ros/launching/test_launch_files.py")]


def include(yard, out):
    arguments = {"planner": "cmd_vel", "worlds": str(yard), "start": "2,9,0", "goal": "5,9", "out": str(out)}
    arguments |= {"record": "false", "real_time_factor": "4", "set": "image_size=64 stack.max_lag=3600"}
    return f"include('eval', **{arguments!r})"


def test_the_launch_file_scores_a_stack(workspace, yard, tmp_path):
    with beside(save_example("planners.md", "seeker.py", tmp_path)):
        workspace.succeed("ros2", "launch", workspace.parent(include(yard, tmp_path / "run")))
    summary = stored(tmp_path / "run" / "summary.json")
    assert (summary["metrics"]["safe_SR"], summary["tags"]) == (100, ["real time"])


def test_a_parent_that_remaps_the_goals_to_a_robot_is_refused(workspace, yard, tmp_path):
    parent = workspace.parent("SetRemap('goal_pose', '/goal_pose')", include(yard, tmp_path / "run"))
    status, said = workspace.run("ros2", "launch", parent)
    assert (status, (tmp_path / "run").exists()) == (1, False)
    assert "goal_pose is remapped to /goal_pose" in said
