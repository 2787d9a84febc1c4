"""Nav2, wired to the simulator of `industrynav eval --planner cmd_vel`, which is started beside it."""

import os
from pathlib import Path
from xml.etree import ElementTree as ET

from ament_index_python.packages import get_package_share_path
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.logging import launch_config
from launch_ros.actions import Node

from industrynav_ros.ros.launching.arguments import namespace_under

ARGUMENTS = {
    "namespace": "That of the evaluation. Empty is /sim",
    "nav2_params": "A parameter file of your own, which overrides config/nav2/params.yaml key by key",
}
SERVERS = {
    "controller_server": "nav2_controller",
    "planner_server": "nav2_planner",
    "behavior_server": "nav2_behaviors",
    "bt_navigator": "nav2_bt_navigator",
}


def generate_launch_description():
    declared = [DeclareLaunchArgument(name, default_value="", description=d) for name, d in ARGUMENTS.items()]
    return LaunchDescription([*declared, OpaqueFunction(function=start)])


def start(context):
    scope = context.launch_configurations
    namespace = "/" + (namespace_under(scope.get("ros_namespace", ""), scope["namespace"]) or "sim").strip(
        "/"
    )
    if namespace == "/":
        raise ValueError("A stack is never scored in the root namespace, where a robot may listen.")
    if scope["nav2_params"] and not Path(scope["nav2_params"]).is_file():  # Launch would only warn.
        raise ValueError(f"nav2_params:={scope['nav2_params']} is no file.")
    parameters = [
        get_package_share_path("industrynav_ros") / "config" / "nav2" / "params.yaml",
        {"use_sim_time": True, "default_nav_to_pose_bt_xml": str(tree_that_forgets())},
        *filter(None, [scope["nav2_params"]]),
    ]
    shared = {
        "namespace": namespace,
        # In full, since each costmap is a node in a namespace of its own.
        "remappings": [(name, namespace + name) for name in ("/clock", "/tf", "/tf_static", "/scan")],
        "additional_env": discovery(),
        "output": "screen",
    }
    servers = [
        Node(package=package, executable=name, parameters=parameters, **shared)
        for name, package in SERVERS.items()
    ]
    managed = {"autostart": True, "node_names": list(SERVERS)}
    manager = Node(
        package="nav2_lifecycle_manager", executable="lifecycle_manager", parameters=[managed], **shared
    )
    return [*servers, manager]


def tree_that_forgets():
    """Nav2's own behaviour tree, after both costmaps are cleared. They hold what the last episode saw."""
    trees = get_package_share_path("nav2_bt_navigator") / "behavior_trees"
    document = ET.parse(trees / "navigate_to_pose_w_replanning_and_recovery.xml")
    tree = document.find("BehaviorTree")
    sequence = ET.Element("Sequence")
    for costmap in ("local_costmap", "global_costmap"):
        service = f"{costmap}/clear_entirely_{costmap}"
        ET.SubElement(ET.SubElement(sequence, "ForceSuccess"), "ClearEntireCostmap", service_name=service)
    sequence.extend(tree)
    tree[:] = [sequence]
    path = Path(launch_config.log_dir, "navigate_to_pose.xml")
    document.write(path)
    return path


def discovery():
    """Nav2 stays on this machine unless the user has set DDS otherwise. Sourcing ROS sets SUBNET."""
    name = "ROS_AUTOMATIC_DISCOVERY_RANGE"
    is_chosen = "ROS_LOCALHOST_ONLY" in os.environ or os.environ.get(name) not in (None, "", "SUBNET")
    return {} if is_chosen else {name: "LOCALHOST"}
