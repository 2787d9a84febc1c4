"""`doctor --drivers` beside robots, over DDS. All of them share one graph and are checked at once."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from industrynav_ros import InputError
from industrynav_ros.api.doctor import doctor
from support.create_msgs import create_environment
from support.domains import own_domain
from support.forked import Forked
from support.runs import command, environment, needs_ros

pytestmark = [pytest.mark.slow, needs_ros]
ROBOTS = Path(__file__).parents[1] / "support" / "faulty_robots.py"
CHECKS = {
    "good": ("turtlebot4,realsense,{patient}", "good"),
    "sick": ("turtlebot4,realsense,{wrong_type}", "sick"),
    "stock": ("turtlebot4,{patient}", "/stock/"),
    "lost": ("generic,realsense", None),
}


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """For each robot the exit status and the lines, and how many velocities the bases received."""
    folder, variables = tmp_path_factory.mktemp("drivers"), create_environment()
    files = {"patient": folder / "patient.yaml", "wrong_type": folder / "wrong_type.yaml"}
    files["patient"].write_text("base: {timeout: 5}\ncamera: {timeout: 5}\n")
    files["wrong_type"].write_text("base: {cmd_vel_type: Twist}\n")

    def check(drivers, namespace, more=None):
        words = ["--drivers", drivers.format(**files), *(["--namespace", namespace] if namespace else [])]
        run = command("doctor", *words, env=variables | (more or {}))
        return run.returncode, [" ".join(line.split()) for line in run.stdout.splitlines()]

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with Forked([sys.executable, ROBOTS], env=environment(variables), **pipes) as robots:
        assert robots.stdout.readline() == "ready\n"
        with ThreadPoolExecutor(len(CHECKS) + 1) as pool:
            found = {name: pool.submit(check, *how) for name, how in CHECKS.items()}
            found["alone"] = pool.submit(check, "turtlebot4", None, {"ROS_DOMAIN_ID": own_domain()})
        moved = json.loads(robots.communicate()[0].splitlines()[-1])
    return {name: future.result() for name, future in found.items()} | {"moved": moved}


def assert_says(report, *expected):
    """Each expectation is the start of a line, then pieces of the same line."""
    for start, *pieces in expected:
        lines = [line for line in report[1] if line.startswith(start)]
        assert any(all(piece in line for piece in pieces) for line in lines), "\n".join([start, *report[1]])


def test_a_sound_robot_passes_and_no_base_is_sent_anything(reports):
    assert_says(
        reports["good"],
        ("ok TF", "/good/tf", "{x: 0.1, z: 0.3}"),
        ("ok TF", "odom or map", "judged in map"),
        ("ok Floor", "0.30 m"),
        ("ok Scan", "{x: 0.05, y: 0, yaw_deg: 0, upside_down: true}"),
        ("ok Scan", "0.05 m ahead and 1.00 m to the right"),
        ("", "/good/scan: 360 beams"),
        ("ok cmd_vel", "twist_stamped on /good/cmd_vel"),
        ("ok Bumper", "/good/hazard_detection"),
        ("ok E-stop", "latched"),
        ("ok E-stop", "/good/e_stop"),
        ("", "/good/odom:", "best-effort"),
        ("", "64 x 48 16UC1", " reliable"),
    )
    assert (reports["good"][0], reports["moved"]) == (0, 0)


def test_each_fault_of_a_sick_robot_is_named_with_its_fix(reports):
    assert_says(
        reports["sick"],
        ("FAIL Colour", "'made_up'"),
        ("FAIL Depth", "No new stamp came", "camera.timeout"),
        ("FAIL Odom", "2 publishers", "Stop all but one"),
        ("warn QoS", "/sick/odom", "best effort publisher and reliable subscription"),
        ("warn QoS", "/sick/tf_static volatile", "transient-local"),
        ("FAIL QoS", "/sick/cmd_vel", "transient local subscription"),
        ("warn TF", "'base_link' to 'optical'", "{z: 0.3}", "--child-frame-id camera_link"),
        ("warn TF", "'map' to 'odom'", "localisation"),
        ("FAIL Floor", "{z: 0.5, pitch_deg: 10}, not {z: 0.3}"),
        ("warn Scan", "'laser' on 'base_link'", "{x: -0.04, y: 0, yaw_deg: 90}"),
        ("warn Scan", "0.24 m behind", "0.07 m from the footprint", "enlarge base.footprint"),
        ("warn Clock", "/sick/odom", "90.0 days behind", "chrony"),
        ("FAIL Clock", "image_raw", "behind", "stale"),
        ("FAIL cmd_vel", "takes twist_stamped", "base.cmd_vel_type"),
        ("warn cmd_vel", "also published", "twist_mux"),
        ("FAIL Bumper", "cliff"),
        ("FAIL Dock", "/sick/undock"),
        ("FAIL E-stop", "says true", "Release"),
        ("warn E-stop", "2 publishers", "/sick/twin/drivers"),
        ("FAIL E-stop", "ros2 service call /sick/e_stop"),
    )
    assert reports["sick"][0] == 1


def test_a_stock_turtlebot_is_told_how_to_get_depth_and_its_bumper(reports):
    assert_says(
        reports["stock"],
        ("FAIL Depth", "/stock/oakd/stereo/image_raw", "turtlebot4/oakd.yaml", "/good/camera/camera/aligned"),
        ("FAIL Colour", "offers /stock/oakd/rgb/preview/image_raw, but nothing arrives"),
        ("warn Bumper", "republisher.yaml"),
        ("warn Scan", "Nobody publishes /stock/scan", "depth alone"),
        ("warn E-stop", "Nobody serves /stock/e_stop"),
        ("ok TF", "odometry alone"),
        ("FAIL cmd_vel", "Set base.cmd_vel to /stock/cmd_vel_unstamped."),
    )


def test_a_forgotten_namespace_and_a_wrong_domain_are_found(reports):
    assert_says(reports["lost"], ("FAIL Odom", "--namespace /good"), ("FAIL Depth", "--namespace /good"))
    assert_says(reports["lost"], ("FAIL Odom", "if all the robot's topics lie there", "else set base.odom"))
    assert_says(reports["lost"], ("warn Scan", "Set base.scan to /good/scan"))
    assert_says(reports["alone"], ("FAIL Graph", "release of ROS 2", "ROS_DOMAIN_ID"))


@pytest.mark.parametrize(
    ("options", "fault"),
    [({"namespace": "a"}, "--drivers"), ({"drivers": "turtlebot4", "namespace": "a-b"}, "no ROS name")],
)
def test_wrong_options_are_refused_before_any_check(options, fault):
    with pytest.raises(InputError, match=fault):
        next(doctor(**options))
