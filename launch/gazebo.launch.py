"""Gazebo with the shipped robot in a world, `ros_gz_bridge`, and `industrynav robot` on simulated time."""

import math
import os
import shlex
from pathlib import Path

from ament_index_python.packages import PackageNotFoundError, get_package_share_path
from launch import LaunchDescription
from launch.actions import (
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    SetEnvironmentVariable,
    Shutdown,
)
from launch_ros.actions import Node

from industrynav_ros.core.errors import InputError
from industrynav_ros.ros.launching.actions import describe

ARGUMENTS = {
    "world": "A Gazebo world's file, such as `industrynav world export` writes",
    "start": "X,Y,YAW in that world, in metres and degrees; 0,0,0 unless given",
    "floor": "The height of the floor there, in metres",
    "gui": "false runs Gazebo without its window",
    "drivers": "gazebo unless given; add a file with your own changes, as in gazebo,mine.yaml",
    "goal": "X,Y in metres, from the start; without it, goals come on goal_pose and navigate_to_pose",
    "instruction": "A job in words, in place of the goal",
    "goal_frame": "The frame of the goal, such as map or base_link; without it, the odometry's",
    "planner": "A built-in planner, your class as module:Class, or external for your own node",
    "model": "A model's name; implies planner:=vlm",
    "base_url": "An OpenAI-compatible endpoint that serves the model",
    "seed": "The seed of the planner",
    "namespace": "Of our nodes and their goals; gazebo unless given",
    "out": "The run folder",
    "record": "false starts no recorder, and writes no bags",
    "rviz": "true shows the run in RViz",
    "config": "A file of robot settings",
    "set": "Other settings, as KEY=VALUE pairs separated by spaces",
}
OF_GAZEBO = ("world", "start", "floor", "gui")
DROP = 0.01
"""Metres above the floor at which the robot appears. A longer fall looks like a wrong camera pose."""
LOADING = 300
"""Seconds for Gazebo to load a world and draw its first frame."""


def generate_launch_description():
    *declared, robot = describe(__file__, "robot", ARGUMENTS, OF_GAZEBO).entities
    return LaunchDescription([*declared, OpaqueFunction(function=start, args=[robot])])


def start(context, robot):
    scope = context.launch_configurations
    gazebo = simulator(scope)
    chosen = {
        "drivers": scope["drivers"] or "gazebo",
        # A goal is sent from another terminal, which reaches the network. No real robot may take it.
        "namespace": scope["namespace"] or "gazebo",
        "set": f"start_timeout={LOADING} {scope['set']}",
    }
    # The robot comes first, since its settings are checked before anything starts.
    return [GroupAction([*discovery(), robot, *gazebo], launch_configurations=chosen)]


def simulator(scope):
    ros_gz_sim, _ = (installed(package) for package in ("ros_gz_sim", "ros_gz_bridge"))
    config, world = get_package_share_path("industrynav_ros") / "config" / "gazebo", Path(scope["world"])
    if not world.is_file():
        raise InputError(
            f"world:={scope['world']} is no file. `industrynav world export` writes one for Gazebo."
        )
    if scope["gui"].lower() not in ("", "true", "false"):
        raise InputError(f"gui:={scope['gui']} is neither true nor false.")
    headless = ["-s", "--headless-rendering"] if scope["gui"].lower() == "false" else []
    # ros_gz_sim hands these to a shell.
    server = {"gz_args": shlex.join(["-r", *headless, str(world.absolute())]), "on_exit_shutdown": "true"}
    systems = os.environ.get("GZ_SIM_SERVER_CONFIG_PATH") or str(config / "server.config")
    return [
        SetEnvironmentVariable("GZ_SIM_SERVER_CONFIG_PATH", systems),
        IncludeLaunchDescription(
            str(ros_gz_sim / "launch" / "gz_sim.launch.py"), launch_arguments=server.items()
        ),
        Node(
            package="ros_gz_sim",
            executable="create",
            arguments=["-file", str(config / "robot.sdf"), *place(scope["start"], scope["floor"])],
            output="screen",
            on_exit=lambda event, _: (
                Shutdown(reason="The robot was not spawned.") if event.returncode else None
            ),
        ),
        Node(
            package="ros_gz_bridge",
            executable="parameter_bridge",
            parameters=[{"config_file": str(config / "bridge.yaml")}],
            output="screen",
            on_exit=Shutdown(reason="The bridge has ended."),
        ),
    ]


def installed(package):
    try:
        return get_package_share_path(package)
    except PackageNotFoundError:
        raise InputError(
            f"The ROS package {package} is missing. Install it: sudo apt install ros-$ROS_DISTRO-ros-gz"
        ) from None


def place(start, floor):
    """The flags of `create`."""
    try:
        x, y, yaw_deg, z = map(float, [*(start or "0,0,0").split(","), floor or "0"])
    except ValueError:
        x = y = yaw_deg = z = math.nan
    if not math.isfinite(x + y + yaw_deg + z):
        raise InputError(f"start:={start} must be X,Y,YAW, and floor:={floor} one number.")
    return [f"-x={x}", f"-y={y}", f"-z={z + DROP}", f"-Y={math.radians(yaw_deg)}"]


def discovery():
    """/clock and /tf stay on this machine. Sourcing ROS sets SUBNET, so that is nobody's choice."""
    name = "ROS_AUTOMATIC_DISCOVERY_RANGE"
    is_chosen = "ROS_LOCALHOST_ONLY" in os.environ or os.environ.get(name) not in (None, "", "SUBNET")
    return [] if is_chosen else [SetEnvironmentVariable(name, "LOCALHOST")]
