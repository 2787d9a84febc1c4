"""The DDS profiles that nodes start with."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from industrynav_ros.ros.environment import avoid_shared_memory, node_environment
from support.runs import PATIENCE, needs_ros

pytestmark = [pytest.mark.slow, needs_ros]
VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
THREADS = """
import pathlib, rclpy
rclpy.init()
node = rclpy.create_node("probe")
print(*(path.read_text() for path in pathlib.Path("/proc/self/task").glob("*/comm")))
rclpy.shutdown()
"""
STOCK = """<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <participant profile_name="mine" is_default_profile="true"><rtps/></participant>
</profiles>"""


def robot_environment():
    return node_environment("base_node", is_simulated=False)


def looks_types_up(environment, folder):
    """Fast DDS 3 has threads of their own for that."""
    words = [sys.executable, "-c", THREADS]
    run = subprocess.run(
        words, env=environment, cwd=folder, capture_output=True, timeout=PATIENCE, check=True
    )
    assert not run.stderr
    return b"dds.tls." in run.stdout


@pytest.fixture(autouse=True)
def _no_profile(monkeypatch):
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(("given", "used"), [("SUBNET", "LOCALHOST"), ("SYSTEM_DEFAULT", "SYSTEM_DEFAULT")])
def test_a_sourced_ros_lets_a_robots_nodes_onto_the_network_but_no_simulation(given, used, monkeypatch):
    name = "ROS_AUTOMATIC_DISCOVERY_RANGE"
    monkeypatch.setenv(name, given)
    monkeypatch.delenv("ROS_LOCALHOST_ONLY", raising=False)
    assert (robot_environment()[name], node_environment("sim_node", is_simulated=True)[name]) == (given, used)


def test_no_node_looks_types_up(tmp_path):
    assert not looks_types_up(robot_environment(), tmp_path)
    for executable in ("sim_node", "watch_node", "planner_node"):
        assert not looks_types_up(node_environment(executable, is_simulated=True), tmp_path)


def test_a_robots_monitor_has_room_for_a_frame_unless_the_user_has_chosen_the_transports(monkeypatch):
    def has_room():
        environment = node_environment("safety_monitor_node", is_simulated=False)
        return any(
            "segment_size" in Path(environment[name]).read_text() for name in VARIABLES if name in environment
        )

    assert has_room()
    monkeypatch.setenv("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4")
    assert not has_room()


@pytest.mark.parametrize("name", VARIABLES)
def test_an_empty_variable_names_no_profile(name, tmp_path, monkeypatch):
    monkeypatch.setenv(name, "")
    assert not looks_types_up(robot_environment(), tmp_path)


@pytest.mark.skipif(os.environ.get("ROS_DISTRO", "kilted") < "kilted", reason="needs Fast DDS 3")
def test_the_users_own_profile_comes_first_from_their_folder_or_their_variable(tmp_path, monkeypatch):
    (profile := tmp_path / "DEFAULT_FASTDDS_PROFILES.xml").write_text(STOCK)
    assert looks_types_up(robot_environment(), tmp_path)
    monkeypatch.setenv("FASTDDS_DEFAULT_PROFILES_FILE", str(profile.rename(tmp_path / "mine.xml")))
    assert looks_types_up(node_environment("sim_node", is_simulated=True), tmp_path)


@pytest.mark.parametrize("own", [None, "ROS_STATIC_PEERS", *VARIABLES, "DEFAULT_FASTDDS_PROFILES.xml"])
def test_a_brake_keeps_the_range_localhost_where_our_profile_cannot_stand_for_it(own, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"})
    if own:
        os.environ[own] = "mine"
        Path(own).touch()
    avoid_shared_memory()
    assert os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] == ("LOCALHOST" if own else "SYSTEM_DEFAULT")
    assert any("local_udp" in os.environ.get(name, "") for name in VARIABLES) == (not own)
    assert os.environ["FASTDDS_BUILTIN_TRANSPORTS"] == "UDPv4"
