"""nav2.launch.py under ROS's own `ros2 launch`. Nav2 is not run: placeholders note their arguments."""

import os
import subprocess
from xml.etree import ElementTree as ET

from industrynav_ros.navigation.protocol import Protocol
from support.runs import PATIENCE, environment
from support.workspace import IS_SOURCED, ROOT, TOOLS, with_ros_tools

pytestmark = with_ros_tools
PROGRAMS = {
    "nav2_controller": "controller_server",
    "nav2_planner": "planner_server",
    "nav2_behaviors": "behavior_server",
    "nav2_bt_navigator": "bt_navigator",
    "nav2_lifecycle_manager": "lifecycle_manager",
}


def launch(prefix, *arguments):
    (index := prefix / "share/ament_index/resource_index/packages").mkdir(parents=True)
    (index / "industrynav_ros").touch()
    (prefix / "share/industrynav_ros").symlink_to(ROOT)
    for package, name in PROGRAMS.items():
        (index / package).touch()
        (program := prefix / "lib" / package / name).parent.mkdir(parents=True)
        program.write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" > "{prefix / name}"\n')
        program.chmod(0o755)
    (trees := prefix / "share/nav2_bt_navigator/behavior_trees").mkdir(parents=True)
    tree = '<root main_tree_to_execute="T"><BehaviorTree ID="T"><Wait/></BehaviorTree></root>'
    (trees / "navigate_to_pose_w_replanning_and_recovery.xml").write_text(tree)
    sourcing = "" if IS_SOURCED else f'. "{TOOLS.read_text().strip()}"; '
    paths = f'PYTHONPATH="{ROOT}:$PYTHONPATH" AMENT_PREFIX_PATH="{prefix}:$AMENT_PREFIX_PATH"'
    script = f'{sourcing}{paths} exec ros2 launch "$@"'
    words = ["bash", "-c", script, "bash", ROOT / "launch" / "nav2.launch.py", *arguments]
    variables = environment({"ROS_LOG_DIR": os.fspath(prefix / "log"), "TMPDIR": os.fspath(prefix)})
    return subprocess.run(
        words, env=variables, cwd=prefix, capture_output=True, text=True, timeout=PATIENCE, check=False
    )


def seen_by(prefix, program, costmap=None):
    """The parameters and topics that a node of this program gets. A costmap is a node inside its server."""
    import rclpy

    context = rclpy.Context()
    words = (prefix / program).read_text().splitlines()
    rclpy.init(args=words, context=context, signal_handler_options=rclpy.SignalHandlerOptions.NO)
    own = ["--ros-args", "-r", f"__ns:=/bench/{costmap}"] if costmap else None
    options = {"cli_args": own, "automatically_declare_parameters_from_overrides": True}
    node = rclpy.create_node(costmap or program, context=context, **options)
    parameters = {name: parameter.value for name, parameter in node.get_parameters_by_prefix("").items()}
    topics = [node.resolve_topic_name(name) for name in ("cmd_vel", "/scan", "/clock", "/tf", "/tf_static")]
    node.destroy_node()
    context.shutdown()
    return parameters, topics


def test_nav2_is_wired_to_the_simulator_with_the_presets_body_and_limits(tmp_path):
    (own := tmp_path / "own.yaml").write_text(
        "/**/controller_server: {ros__parameters: {failure_tolerance: 7.0}}"
    )
    done = launch(tmp_path, "namespace:=bench", f"nav2_params:={own}")
    assert done.returncode == 0, done.stdout + done.stderr
    rules, wired = (
        Protocol(preset="industrial"),
        ["/bench/scan", "/bench/clock", "/bench/tf", "/bench/tf_static"],
    )

    parameters, topics = seen_by(tmp_path, "controller_server")
    assert (topics, parameters["use_sim_time"]) == (["/bench/cmd_vel", *wired], True)
    limits = [parameters[f"FollowPath.{key}"] for key in ("vx_max", "vx_min", "wz_max", "ax_max", "ax_min")]
    drive = rules.drive
    assert limits == [drive.speed, -drive.reverse_speed, drive.turn_speed, drive.acceleration, -drive.braking]
    assert parameters["failure_tolerance"] == 7

    for program, costmap in (("controller_server", "local_costmap"), ("planner_server", "global_costmap")):
        parameters, topics = seen_by(tmp_path, program, costmap)
        assert (topics[1:], parameters["robot_radius"]) == (wired, rules.body.radius)

    tree = ET.parse(seen_by(tmp_path, "bt_navigator")[0]["default_nav_to_pose_bt_xml"])
    [sequence] = tree.find("BehaviorTree")
    assert [step.tag for step in sequence] == ["ForceSuccess", "ForceSuccess", "Wait"]
    assert seen_by(tmp_path, "lifecycle_manager")[0]["node_names"] == list(PROGRAMS.values())[:-1]


def test_nav2_is_not_started_in_the_root_namespace(tmp_path):
    done = launch(tmp_path, "namespace:=/")
    assert (done.returncode, (tmp_path / "controller_server").exists()) == (1, False)
    assert "never scored in the root namespace" in done.stdout + done.stderr
