"""The launch files under ROS's own `ros2 launch`, in a colcon workspace."""

import os
import signal

import pytest
import yaml

from industrynav_ros import score
from support.docs import save_example
from support.model_server import ModelServer, normal, silence
from support.robots import FORBEARING, stand_in
from support.room import box_ahead
from support.runs import is_gone, kill_outright, lines, nodes_of, quick, step_files, stored, wait_until
from support.workspace import ROOT, press_ctrl_c, with_ros_tools

pytestmark = with_ros_tools
LAUNCH = ("ros2", "launch", "industrynav_ros")
NODES = ["episode_node", "metrics_node", "planner_node", "recorder_node", "safety_monitor_node", "sim_node"]


def heard_once(workspace, topic, kind):
    words = ("ros2", "topic", "echo", "--no-daemon", "--once", "--full-length", topic, kind)
    return next(yaml.safe_load_all(workspace.succeed(*words)))


def test_the_launch_file_gives_the_steps_of_the_local_engine(workspace, yard, tmp_path):
    arguments = [f"worlds:={yard}", f"out:={tmp_path / 'ros'}", "set:=image_size=64"]
    said = workspace.succeed(*LAUNCH, "eval.launch.py", *arguments)
    assert ("safe_SR" in said, said.count("process has finished cleanly")) == (True, len(NODES)), said
    assert quick(yard, tmp_path / "local").summary.episodes == 2
    assert step_files(tmp_path / "ros") == step_files(tmp_path / "local")


def test_the_launch_file_passes_under_launch_testing(workspace):
    case = ROOT / "test" / "support" / "launch_case.py"
    script = f'PYTHONPATH="{ROOT / "test"}:$PYTHONPATH" exec launch_test "{case}"'
    assert workspace.succeed("bash", "-c", script).count("Ran 1 test") == 2


def test_the_manuals_two_included_robots_each_drive_their_own_base_and_no_other(workspace, tmp_path):
    """Each has a goal of its own, from a parameter file. The second's base listens to a remapped topic."""
    (drivers := tmp_path / "drivers.yaml").write_text(FORBEARING)
    goals = {"alpha": 1.0, "bravo": 1.9}
    entries = {f"/{name}/episode_node": {"ros__parameters": {"goal": [x, 0.0]}} for name, x in goals.items()}
    (params := tmp_path / "params.yaml").write_text(yaml.dump(entries))
    words = [f"drivers:=generic,realsense,{drivers}", f"params_file:={params}", "record:=false"]
    words += ["set:=safety.node_timeout=5 safety.patience=40 start_timeout=120"]
    with (
        stand_in() as root,
        stand_in(namespace="alpha") as alpha,
        stand_in("--ros-args", "-r", "cmd_vel:=base/cmd_vel", namespace="bravo") as bravo,
    ):
        workspace.succeed(
            "ros2", "launch", save_example("nodes.md", "two_robots.launch.py", tmp_path), *words
        )
        assert [base.until_standing()["pose"][0] for base in (alpha, bravo)] == pytest.approx(
            [1, 1.9], abs=0.4
        )
        assert root()["commands"] == 0
    summaries = [stored(workspace.folder / "runs" / name / "summary.json") for name in goals]
    assert [summary["metrics"]["SR"] for summary in summaries] == [100, 100]


def test_a_parents_own_model_argument_is_sent_nowhere(workspace, yard, tmp_path):
    declared = "DeclareLaunchArgument('model', default_value='waffle')"
    arguments = {"worlds": str(yard), "out": str(tmp_path / "run")}
    with ModelServer() as server:  # In place of the hosted endpoint.
        parent = workspace.parent(declared, f"include('eval', set='base_url={server.url}', **{arguments!r})")
        status, said = workspace.run("ros2", "launch", parent)
    assert (status, server.requests, (tmp_path / "run").exists()) == (1, [], False)
    assert "model:=waffle may be an argument of the launch file that includes" in said


def test_a_running_evaluation_shows_its_parameters_and_health_and_fails_with_a_node(
    workspace, yard, tmp_path
):
    entries = {"safety_monitor_node": {"ros__parameters": {"warning": {"distance": 0.5}}}}
    (params := tmp_path / "params.yaml").write_text(yaml.dump(entries))
    with ModelServer(script=[normal] * 2, otherwise=silence, root="/") as server:
        given = {"worlds": str(yard), "out": str(tmp_path / "run"), "params_file": str(params)}
        given |= {"model": "m", "base_url": f"{server.url}?jwt=swordfish"}
        around = [
            "PushRosNamespace('bay')",
            "SetParameter('image_size', 64)",
            "SetParameter('use_sim_time', True)",
        ]
        parent = workspace.parent(
            *around, "SetRemap('diagnostics', '/health')", f"include('eval', **{given!r})"
        )
        with workspace.started("ros2", "launch", parent) as run:
            wait_until(lambda: len(server.requests) == 3 or run.process.poll())
            # The planner is waiting for its model, and answers all the same.
            dump = workspace.succeed(
                "ros2", "param", "dump", "--no-daemon", "--spin-time=3", "/bay/planner_node"
            )
            change = ("/bay/safety_monitor_node", "warning.distance", "2.0")
            refusal = workspace.run("ros2", "param", "set", "--no-daemon", "--spin-time=3", *change)[1]
            health = heard_once(workspace, "/health", "diagnostic_msgs/msg/DiagnosticArray")["status"][0]
            nodes = nodes_of(run.process)
            kill_outright(nodes["recorder_node"])
            assert run.wait() == 1
    planner = yaml.safe_load(dump)["/bay/planner_node"]["ros__parameters"]
    assert (planner["model"], planner["history"], planner["use_sim_time"]) == ("m", 10, True)
    assert "read-only" in refusal
    assert (health["name"].removeprefix("/bay/") in NODES, health["message"]) == (True, "Running")
    assert (sorted(nodes), all(map(is_gone, nodes.values()))) == (NODES, True)
    assert "recorder_node was killed by SIGKILL" in run.said
    settings = stored(tmp_path / "run" / "run.json")["settings"]
    assert (settings["warning"]["distance"], settings["image_size"]) == (0.5, 64)
    assert stored(tmp_path / "run" / "summary.json")["status"] == "failed"
    assert len(lines(tmp_path / "run", "yard-open-r1")) == 2
    assert server.requests[0].path.endswith("jwt=swordfish")
    logs = [path.read_text() for path in (workspace.folder / "log").rglob("*.log")]
    assert "swordfish" not in "".join([dump, run.said, *logs])


def test_the_simulators_launch_file_takes_a_parameter_file_and_ends_with_launch(workspace, yard, tmp_path):
    (params := tmp_path / "params.yaml").write_text("/**: {ros__parameters: {width: 48, height: 32}}")
    with workspace.started(*LAUNCH, "sim.launch.py", f"world:={yard}", f"params_file:={params}") as run:
        run.until_said("Ready")
        camera = heard_once(workspace, "/sim/camera/camera_info", "sensor_msgs/msg/CameraInfo")
        (node,) = nodes_of(run.process).values()
        run.process.send_signal(signal.SIGKILL)
        wait_until(lambda: is_gone(node), "the end of sim_node")
    assert (camera["width"], camera["height"]) == (48, 32)


def test_the_replays_launch_file_plays_a_bag_when_it_is_resumed(workspace, yard, tmp_path):
    out = quick(yard, tmp_path, tasks="open", planner="greedy", max_steps=2).out
    words = ("replay.launch.py", f"bag:={out}", "paused:=true", "real_time_factor:=50")
    with workspace.started(*LAUNCH, *words) as run:
        run.until_said("ros2 service call /resume")
        with workspace.started("ros2", "service", "call", "/resume", "std_srvs/srv/Empty"):
            assert run.wait() == 0
    assert "Played 3 frames" in run.said


def test_a_bad_parameter_ends_a_node_with_one_line_and_a_node_that_waits_says_for_what(workspace):
    run_node = ("ros2", "run", "industrynav_ros")
    status, said = workspace.run(*run_node, "sim_node", "--ros-args", "-p", "camera.height:=-1")
    ours = [line for line in said.splitlines() if not line.startswith("[ros2run]")]
    assert (status, len(ours), "camera.height" in ours[0]) == (2, 1, True), said
    status, said = workspace.run(*run_node, "metrics_node", "--ros-args", "-p", "use_sim_time:=1")
    assert (status, "use_sim_time" in said) == (2, True), said
    qos = ("--qos-durability=transient_local", "--qos-reliability=reliable")
    with (
        workspace.started(
            "ros2", "topic", "echo", "--no-daemon", *qos, "/rosout", "rcl_interfaces/msg/Log"
        ) as log,
        workspace.started(*run_node, "recorder_node", "--ros-args", "-r", "__ns:=/idle") as run,
    ):
        run.until_said("Waiting for /idle/step/graph")
        log.until_said("Waiting for /idle/step/graph")
        press_ctrl_c(run)
        assert run.wait() == 0
    assert "name: idle.recorder_node" in log.said


def by_hand(*names, **parameters):
    rest = f"package='industrynav_ros', parameters=[{parameters!r}], output='screen'"
    return [f"Node(executable='{name}_node', {rest})" for name in names]


def test_the_monitor_alone_warns_on_a_remapped_drivers_depth_at_the_given_distance(workspace):
    """The boxes' faces are 0.6 and 0.2 m from the lens."""
    words = [
        "ros2",
        "run",
        "industrynav_ros",
        "safety_monitor_node",
        "--ros-args",
        "-p",
        "warning.distance:=0.5",
    ]
    words += ["-r", "camera/depth:=/camera/camera/aligned_depth_to_color/image_raw"]
    echo = ("ros2", "topic", "echo", "--no-daemon", "/safety/warning", "std_msgs/msg/Bool")
    with stand_in() as robot, workspace.started(*words), workspace.started(*echo) as heard:
        robot(boxes=[box_ahead((0, 0, 0), 0.8)])
        heard.until_said("data: false", times=10)
        assert "true" not in heard.said
        robot(boxes=[box_ahead((0, 0, 0), 0.4)])
        heard.until_said("data: true", times=3)


def test_a_run_composed_by_hand_with_another_monitor_is_scored_by_that_one(workspace, yard, tmp_path):
    """Our own monitor, working alone with another distance, is the stranger."""
    shared = {"run_id": "mine", "image_size": 64, "monitor": "external", "planner": "greedy", "max_steps": 4}
    shared |= {"worlds": str(yard), "tasks": "blocked", "out": str(tmp_path / "run")}
    parent = workspace.parent(
        *by_hand("episode", "sim", "planner", "metrics", "recorder", **shared),
        *by_hand("safety_monitor", **{"warning.distance": 6.0}),
    )
    with workspace.started("ros2", "launch", parent) as run:
        run.until_said("process has finished cleanly", times=5)
    summary, steps = stored(tmp_path / "run" / "summary.json"), lines(tmp_path / "run", "yard-blocked-r1")
    # The crate is 8, 5.45, 2.9 and 0.35 m ahead.
    assert [step["warning"] for step in steps] == [False, True, True, True]
    assert [step["collision"] for step in steps] == [False, False, False, True]
    assert summary["tags"] == ["own monitor"]
    assert score(tmp_path / "run" / "episodes" / "yard-blocked-r1" / "bag").metrics == summary["metrics"]


def test_nodes_composed_by_hand_that_disagree_on_a_parameter_score_nothing(workspace, yard, tmp_path):
    shared = {
        "run_id": "mine",
        "worlds": str(yard),
        "record": False,
        "planner": "external",
        "out": str(tmp_path),
    }
    parent = workspace.parent(
        *by_hand("episode", "sim", "metrics", **shared),
        *by_hand("safety_monitor", run_id="mine", **{"warning.distance": 0.5}),
    )
    said = workspace.run("ros2", "launch", parent)[1]
    assert "warning.distance: safety_monitor_node has 0.5, and episode_node has 1.0" in said
    assert stored(tmp_path / "summary.json")["episodes"] == 0


def test_a_robot_stops_when_its_launch_is_killed_with_its_whole_process_group(workspace, tmp_path):
    (drivers := tmp_path / "drivers.yaml").write_text(FORBEARING)
    words = [
        f"drivers:=generic,realsense,{drivers}",
        "goal:=25,0",
        f"out:={tmp_path / 'run'}",
        "record:=false",
    ]
    words += ["planner:=greedy", "set:=stride=3 safety.node_timeout=5 safety.patience=40 start_timeout=120"]
    with stand_in() as robot, workspace.started(*LAUNCH, "robot.launch.py", *words) as run:
        before, nodes = robot.until_under_way(), nodes_of(run.process)
        os.killpg(run.process.pid, signal.SIGKILL)
        assert robot.until_standing()["pose"][0] - before["pose"][0] < 1
        wait_until(lambda: all(map(is_gone, nodes.values())), "the end of every node")


def test_an_include_that_fails_leaves_the_parents_others_running_and_fails_the_launch_in_the_end(
    workspace, tmp_path
):
    script = f"until [ -e {tmp_path}/go ]; do sleep 0.1; done; echo outlived"
    bystander = f"ExecuteProcess(cmd=['sh', '-c', {script!r}], output='screen')"
    parent = workspace.parent(bystander, "include('sim', start='9999,0,0')")
    with workspace.started("ros2", "launch", parent) as run:
        run.until_said("sim_node exited with status 2")
        (tmp_path / "go").touch()
        assert run.wait() == 1
    assert "outlived" in run.said


def test_a_node_on_simulated_time_says_that_it_waits_for_the_clock(workspace):
    with workspace.started(
        "ros2", "run", "industrynav_ros", "metrics_node", "--ros-args", "-p", "use_sim_time:=true"
    ) as run:
        run.until_said("Waiting for /clock, since use_sim_time is set")
        press_ctrl_c(run)
        assert run.wait() == 0


def test_a_robot_under_a_parents_use_sim_time_does_not_drive_a_real_base(workspace, tmp_path):
    out, waits = tmp_path / "run", "start_timeout=3 safety.patience=120"
    given = f"drivers='generic,realsense', goal='2,0', out='{out}', record='false', set='{waits}'"
    parent = workspace.parent("SetParameter('use_sim_time', True)", f"include('robot', {given})")
    with stand_in() as robot:
        status, said = workspace.run("ros2", "launch", parent)
        assert robot()["fastest"] == [0, 0]
    assert (status, "for a real robot unset use_sim_time" in said) == (1, True), said
