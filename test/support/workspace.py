"""A colcon workspace with this package, and ROS's own tools to run in it."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from support.robots import Run
from support.runs import PATIENCE

ROOT = Path(__file__).parents[2]
TOOLS = Path(sys.prefix, "ros2-tools")
"""scripts/test notes here where it has found a ROS to source."""
IS_SOURCED = "AMENT_PREFIX_PATH" in os.environ
PARENT = """
from ament_index_python.packages import get_package_share_path
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, GroupAction, IncludeLaunchDescription
from launch_ros.actions import Node, PushRosNamespace, SetParameter, SetRemap


def include(name, **arguments):
    path = get_package_share_path("industrynav_ros") / "launch" / f"{{name}}.launch.py"
    return IncludeLaunchDescription(str(path), launch_arguments=arguments.items())


def generate_launch_description():
    return LaunchDescription([{actions}])
"""

with_ros_tools = [
    pytest.mark.slow,
    pytest.mark.skipif(not (IS_SOURCED or TOOLS.exists()), reason="needs `ros2 launch`: source a ROS 2"),
]


class Workspace:
    def __init__(self, folder):
        self.folder = folder
        self._setups = [] if IS_SOURCED else [TOOLS.read_text().strip()]
        self.succeed(ROOT / "scripts" / "workspace")
        self._setups.append(folder / "install" / "setup.bash")

    @contextmanager
    def started(self, *words):
        """In a terminal of its own that has sourced ROS and the workspace. It ends with the block."""
        sourcing = "".join(f'. "{setup}"; ' for setup in self._setups)
        command = ["bash", "-c", f'{sourcing}exec "$@" >&2', "bash", *map(str, words)]
        variables = os.environ | {"ROS_LOG_DIR": str(self.folder / "log"), "PYTHONUNBUFFERED": "1"}
        options = {"cwd": self.folder, "env": variables, "start_new_session": True, "text": True}
        with subprocess.Popen(command, stderr=subprocess.PIPE, **options) as process:
            run = Run(process)
            try:
                yield run
            except BaseException:
                print(run.said)
                raise
            finally:
                with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                    press_ctrl_c(run)
                    process.wait(30)
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)

    def run(self, *words):
        """The exit status and the output."""
        with self.started(*words) as run:
            run.process.wait(2 * PATIENCE)
            return run.wait(), run.said

    def succeed(self, *words):
        status, said = self.run(*words)
        assert status == 0, said
        return said

    def parent(self, *actions):
        """It has the name of one of ours, as many a robot's launch file has."""
        (path := self.folder / "eval.launch.py").write_text(PARENT.format(actions=", ".join(actions)))
        return path


def press_ctrl_c(run):
    os.killpg(run.process.pid, signal.SIGINT)
