"""gazebo.launch.py under ROS's own `ros2 launch`. Nothing else is run: placeholders note their arguments."""

import json
import math
import os
import subprocess
from pathlib import Path

import pytest
import yaml

from support.runs import PATIENCE, environment
from support.workspace import IS_SOURCED, ROOT, TOOLS, with_ros_tools

pytestmark = with_ros_tools
LAYOUT = {
    "main": {"executable": "episode_node", "name": "episode_node", "settings": {}},
    "others": [],
    "namespace": None,
    "graphs": 0,
}
NOTE = 'printf "%s\\n" "$@" > .note$$; mv .note$$ $(basename $0)'
PROGRAMS = {
    "industrynav_ros/industrynav": f"cat > request; echo '{json.dumps(LAYOUT)}'",
    "industrynav_ros/episode_node": "echo $ROS_AUTOMATIC_DISCOVERY_RANGE > .range; mv .range range",
    "ros_gz_sim/create": NOTE,
    # The bridge's end is the launch's, so it comes last.
    "ros_gz_bridge/parameter_bridge": f"{NOTE}; until [ -e create -a -e gz -a -e range ]; do sleep 0.1; done",
}
GZ_SIM = """
from launch import LaunchDescription
from launch.actions import ExecuteProcess
from launch.substitutions import LaunchConfiguration


def generate_launch_description():
    note = r'printf "%s\\n" "$GZ_SIM_SERVER_CONFIG_PATH" "$ROS_AUTOMATIC_DISCOVERY_RANGE"'
    return LaunchDescription([ExecuteProcess(cmd=[note, LaunchConfiguration("gz_args"), "> gz"], shell=True)])
"""


def launch(prefix, *arguments, without=None):
    (index := prefix / "share/ament_index/resource_index/packages").mkdir(parents=True)
    (prefix / "share/industrynav_ros").symlink_to(ROOT)
    for name, script in PROGRAMS.items():
        (program := prefix / "lib" / name).parent.mkdir(parents=True, exist_ok=True)
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
        if program.parent.name != without:
            (index / program.parent.name).touch()
    (included := prefix / "share/ros_gz_sim/launch/gz_sim.launch.py").parent.mkdir(parents=True)
    included.write_text(GZ_SIM)
    (prefix / "share/ros_gz_bridge").mkdir()
    (prefix / "my hall.sdf").touch()
    sourcing = "" if IS_SOURCED else f'. "{TOOLS.read_text().strip()}"; '
    paths = f'PYTHONPATH="{ROOT}:$PYTHONPATH" AMENT_PREFIX_PATH="{prefix}:$AMENT_PREFIX_PATH"'
    script = f'{sourcing}{paths} exec ros2 launch "$@"'
    words = ["bash", "-c", script, "bash", ROOT / "launch" / "gazebo.launch.py", *arguments]
    variables = environment({"ROS_LOG_DIR": os.fspath(prefix / "log"), "TMPDIR": os.fspath(prefix)})
    variables["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SUBNET"  # As sourcing ROS sets it. Nothing here uses DDS.
    variables.pop("ROS_LOCALHOST_ONLY", None)
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "timeout": PATIENCE}
    return subprocess.run(words, env=variables, cwd=prefix, check=False, **options)


def test_gazebo_gets_the_world_and_the_robot_and_the_bridge_and_robot_get_their_files(tmp_path):
    done = launch(
        tmp_path, "world:=my hall.sdf", "start:=-2,3,90", "gui:=false", "goal:=2,0", "set:=stride=1"
    )
    assert done.returncode == 0, done.stdout
    gz, create, bridge = (
        (tmp_path / name).read_text().splitlines() for name in ("gz", "create", "parameter_bridge")
    )
    config = tmp_path / "share/industrynav_ros/config/gazebo"
    world = str(tmp_path / "my hall.sdf")
    assert gz == [str(config / "server.config"), "LOCALHOST", "-r", "-s", "--headless-rendering", world]
    assert create[:6] == [
        "-file",
        str(config / "robot.sdf"),
        "-x=-2.0",
        "-y=3.0",
        "-z=0.01",
        f"-Y={math.pi / 2}",
    ]
    [parameters] = yaml.full_load(Path(bridge[-1]).read_text()).values()
    assert parameters == {"ros__parameters": {"config_file": str(config / "bridge.yaml")}}
    assert all((config / name).is_file() for name in ("server.config", "robot.sdf", "bridge.yaml"))
    request = json.loads((tmp_path / "request").read_text())
    assert request["arguments"] == {"drivers": "gazebo", "namespace": "gazebo", "goal": "2,0"}
    assert (request["pairs"][-1], (tmp_path / "range").read_text()) == ("stride=1", "LOCALHOST\n")


@pytest.mark.parametrize(
    ("argument", "without", "reason"),
    [
        ("gui:=true", "ros_gz_bridge", "The ROS package ros_gz_bridge is missing. Install it"),
        ("start:=1,2", None, "start:=1,2 must be X,Y,YAW"),
    ],
)
def test_a_missing_package_or_a_bad_argument_is_named_before_anything_starts(
    tmp_path, argument, without, reason
):
    if without and IS_SOURCED:
        pytest.skip("a sourced ROS may have the package")
    done = launch(tmp_path, "world:=my hall.sdf", argument, without=without)
    assert (done.returncode, reason in done.stdout, "process started" in done.stdout) == (1, True, False), (
        done.stdout
    )
