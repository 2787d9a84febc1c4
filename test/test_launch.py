"""The launch files under ROS's own `ros2 launch`, in a colcon workspace."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.model_server import ModelServer
from support.robots import FORBEARING, stand_in
from support.runs import PATIENCE, quick, step_files, stored

ROOT = Path(__file__).parents[1]
TOOLS = Path(sys.prefix, "ros2-tools")
"""scripts/test notes here where it has found a ROS to source."""
IS_SOURCED = "AMENT_PREFIX_PATH" in os.environ
PARENT = """
from ament_index_python.packages import get_package_share_path
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, IncludeLaunchDescription
from launch_ros.actions import PushRosNamespace, SetRemap


def include(name, **arguments):
    path = get_package_share_path("industrynav_ros") / "launch" / f"{{name}}.launch.py"
    return IncludeLaunchDescription(str(path), launch_arguments=arguments.items())


def generate_launch_description():
    return LaunchDescription([{actions}])
"""

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (IS_SOURCED or TOOLS.exists()), reason="needs `ros2 launch`: source a ROS 2"),
]


class Workspace:
    def __init__(self, folder):
        self.folder = folder
        self._setups = [] if IS_SOURCED else [TOOLS.read_text().strip()]
        self.succeed(ROOT / "scripts" / "workspace")
        self._setups.append(folder / "install" / "setup.bash")

    def run(self, *words, env=None):
        """In a shell that has sourced ROS and the workspace. Gives the exit status and the output."""
        sourcing = "".join(f'. "{setup}"; ' for setup in self._setups)
        command = ["bash", "-c", f'{sourcing}exec "$@"', "bash", *map(str, words)]
        variables = os.environ | {"ROS_LOG_DIR": str(self.folder / "log")} | (env or {})
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen(command, cwd=self.folder, env=variables, **pipes) as process:
            try:
                said, _ = process.communicate(timeout=2 * PATIENCE)
            finally:
                process.kill()
        return process.returncode, said

    def succeed(self, *words, env=None):
        status, said = self.run(*words, env=env)
        assert status == 0, said
        return said

    def parent(self, *actions):
        """It has the name of one of ours, as many a robot's launch file has."""
        (path := self.folder / "eval.launch.py").write_text(PARENT.format(actions=", ".join(actions)))
        return path


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("workspace"))


def test_the_launch_file_gives_the_steps_of_the_local_engine(workspace, yard, tmp_path):
    arguments = [f"worlds:={yard}", f"out:={tmp_path / 'ros'}", "set:=image_size=64"]
    assert "safe_SR" in workspace.succeed("ros2", "launch", "industrynav_ros", "eval.launch.py", *arguments)
    assert quick(yard, tmp_path / "local").summary.episodes == 2
    assert step_files(tmp_path / "ros") == step_files(tmp_path / "local")


def test_the_launch_file_passes_under_launch_testing(workspace):
    case = ROOT / "test" / "support" / "launch_case.py"
    script = f'PYTHONPATH="{ROOT / "test"}:$PYTHONPATH" exec launch_test "{case}"'
    assert workspace.succeed("bash", "-c", script).count("Ran 1 test") == 2


def test_two_included_robots_each_drive_their_own_base_and_no_other(workspace, tmp_path):
    """One is in a pushed namespace. The other's odometry and velocities are remapped to another's."""
    (drivers := tmp_path / "drivers.yaml").write_text(FORBEARING)
    lenient = "safety.node_timeout=5 safety.patience=40 start_timeout=120"

    def robot(name, goal, *remaps):
        arguments = {"drivers": f"generic,realsense,{drivers}", "goal": goal, "planner": "greedy"}
        arguments |= {"record": "false", "set": lenient, "out": str(tmp_path / name)}
        actions = [f"PushRosNamespace({name!r})", *(f"SetRemap({old!r}, {new!r})" for old, new in remaps)]
        return f"GroupAction([{', '.join(actions)}, include('robot', **{arguments!r})])"

    camera = [
        f"camera/camera/{stream}/{topic}"
        for stream in ("color", "aligned_depth_to_color")
        for topic in ("image_raw", "camera_info")
    ]
    remaps = [(topic, f"/far/{topic}") for topic in ("odom", "cmd_vel", "tf", "tf_static", *camera)]
    parent = workspace.parent(robot("near", "0.5,0"), robot("other", "1.5,0", *remaps))
    with stand_in() as root, stand_in(namespace="near") as near, stand_in(namespace="far") as far:
        workspace.succeed("ros2", "launch", parent)
        assert [base.until_standing()["pose"][0] for base in (near, far)] == pytest.approx(
            [0.5, 1.5], abs=0.4
        )
        assert root()["commands"] == 0
    assert [stored(tmp_path / name / "summary.json")["metrics"]["SR"] for name in ("near", "other")] == [
        100,
        100,
    ]


def test_a_parents_own_model_argument_is_sent_nowhere(workspace, yard, tmp_path):
    declared = "DeclareLaunchArgument('model', default_value='waffle')"
    arguments = {"worlds": str(yard), "out": str(tmp_path / "run")}
    with ModelServer() as server:  # In place of the hosted endpoint.
        parent = workspace.parent(declared, f"include('eval', set='base_url={server.url}', **{arguments!r})")
        status, said = workspace.run("ros2", "launch", parent)
    assert (status, server.requests, (tmp_path / "run").exists()) == (1, [], False)
    assert "model:=waffle may be an argument of the launch file that includes" in said
