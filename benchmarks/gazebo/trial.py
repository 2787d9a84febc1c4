"""One site in Gazebo with the shipped robot in it, and the two drivers that take it to goals."""

import math
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from xml.etree import ElementTree as ET

import rclpy
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import Twist, Vector3
from nav2_msgs.action import NavigateToPose
from nav_msgs.msg import OccupancyGrid
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from tf2_msgs.msg import TFMessage

from gazebo.bridge import bridging
from gazebo.judge import Instant, Record
from gazebo.simulator import Gazebo
from gazebo.sites import Site
from industrynav_ros.core.occupancy import OccupancyMap
from industrynav_ros.core.pose import Pose, seen_from
from industrynav_ros.core.resources import shipped
from industrynav_ros.messages import spatial
from industrynav_ros.messages.displays import map_message
from industrynav_ros.messages.types import serialize
from industrynav_ros.robot.drivers import load_drivers
from industrynav_ros.ros.messaging.node_io import qos

CONFIG = shipped("config") / "gazebo"
TIME_LIMIT = 180.0
"""Simulated seconds for one goal."""
_STUCK = 120.0
"""Real seconds without a step of Gazebo's, after which the trial gives no verdict."""
_DROP = 0.1
_RECKLESS_TIME = 30.0
_BACKING_SPEED = -0.1

Driver = Callable[[Pose], str]
"""Takes the robot to a pose of the world. Returns why it has failed, by its own account, or nothing."""


class Simulation:
    def __init__(self, node: Any, record: Record, folder: Path) -> None:
        self.node, self.record, self.folder = node, record, folder
        self.needed: list[subprocess.Popen[bytes]] = []
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(node)

    @property
    def now(self) -> Instant:
        return self.record.instants[-1]

    def run_until(self, holds: Callable[[], object], seconds: float = math.inf) -> bool:
        """Whether it has come to hold within so many simulated seconds."""
        began = last = self.record.newest()
        stepped = time.monotonic()
        while not holds():
            self._executor.spin_once(timeout_sec=0.05)
            if (newest := self.record.newest()) is not last:
                last, stepped = newest, time.monotonic()
            if any(one.poll() is not None for one in self.needed) or time.monotonic() > stepped + _STUCK:
                sys.exit(f"A program of the trial has ended or hangs. See the logs in {self.folder}.")
            if began and last and last.time > began.time + seconds:
                return False
        return True


@contextmanager
def simulating(site: Site, start: Pose, folder: Path, physics: dict[str, float]) -> Iterator[Simulation]:
    """Start Gazebo, spawn the robot as `ros_gz_sim` does, and bridge it to ROS."""
    gazebo, truth, model = Gazebo(site.models), folder / "true_poses.jsonl", CONFIG / "robot.sdf"
    gazebo.environment |= {
        "GZ_SIM_SERVER_CONFIG_PATH": str(CONFIG / "server.config"),
        "GZ_SIM_SYSTEM_PLUGIN_PATH": str(Path(__file__).parent),
        "LP_NUM_THREADS": "1",
    }
    world, robot = site.sdf.find("world"), ET.parse(model).find("model")
    for old in world.findall("physics"):
        world.remove(old)
    _add(ET.SubElement(world, "physics", name="trial", type="ignored"), physics)
    loader = {
        "filename": "gz-sim-python-system-loader-system",
        "name": "gz::sim::systems::PythonSystemLoader",
    }
    watched = {"robot": robot.get("name"), "contacts": robot.findtext(".//contact/topic"), "file": truth}
    _add(ET.SubElement(world, "plugin", loader), {"module_name": "true_poses", **watched})
    site.sdf.write(file := site.folder / "trial.sdf")
    with ExitStack() as stack:
        node = rclpy.create_node("gazebo_trial")
        stack.callback(node.destroy_node)
        simulation = Simulation(node, Record(truth), folder)
        simulation.needed.append(stack.enter_context(gazebo.serving(file, folder / "gazebo.log")))
        simulation.run_until(truth.exists)
        service = f"/world/{world.get('name')}/create"
        simulation.run_until(lambda: service in gazebo.run("gz", "service", "-l").stdout)
        place = f"position {{x: {start.x} y: {start.y} z: {_DROP}}}"
        turn = f"orientation {{z: {math.sin(start.yaw / 2)} w: {math.cos(start.yaw / 2)}}}"
        request = f'sdf_filename: "{model}" pose {{{place} {turn}}}'
        types = ("--reqtype", "gz.msgs.EntityFactory", "--reptype", "gz.msgs.Boolean")
        gazebo.run("gz", "service", "-s", service, *types, "--timeout", "60000", "--req", request)
        simulation.needed.append(
            stack.enter_context(bridging(node, CONFIG / "bridge.yaml", gazebo.environment))
        )
        simulation.run_until(
            lambda: simulation.record.instants and site.outlines.keys() <= simulation.now.actors.keys()
        )
        yield simulation


def _add(parent: ET.Element, children: dict[str, Any]) -> None:
    for tag, value in children.items():
        ET.SubElement(parent, tag).text = str(value)


def publish_map(simulation: Simulation, floor_map: OccupancyMap, start: Pose) -> None:
    """Odometry is placed on the map once, where the robot starts. Nothing corrects its drift."""
    link = spatial.planar_link(spatial.MAP, spatial.ODOM, start)
    for kind, topic, said in (
        (OccupancyGrid, "map", map_message(0, floor_map)),
        (TFMessage, "tf_static", spatial.links_message(0, [link])),
    ):
        simulation.node.create_publisher(kind, topic, qos(1, latched=True)).publish(serialize(said))


@contextmanager
def robot_driver(simulation: Simulation, arguments: Sequence[str]) -> Iterator[Driver]:
    """`industrynav robot`. Nothing localises it, so each goal is given from where it truly stands."""
    client = ActionClient(simulation.node, NavigateToPose, "navigate_to_pose")

    def drive(goal: Pose) -> str:
        request, ahead = NavigateToPose.Goal(), seen_from(simulation.now.robot, goal)
        request.pose.header.frame_id, pose = "base_link", request.pose.pose
        pose.position.x, pose.position.y = ahead.x, ahead.y
        pose.orientation.z, pose.orientation.w = math.sin(ahead.yaw / 2), math.cos(ahead.yaw / 2)
        simulation.run_until((sent := client.send_goal_async(request)).done)
        if not simulation.run_until((answer := sent.result().get_result_async()).done, TIME_LIMIT):
            sent.result().cancel_goal_async()
            simulation.run_until(answer.done)
            return f"It was cancelled after {TIME_LIMIT:g} s."
        if answer.result().status == GoalStatus.STATUS_SUCCEEDED:
            return ""
        return getattr(answer.result().result, "error_msg", "") or "It was aborted."

    log, out = simulation.folder / "robot.log", simulation.folder / "run"
    words = [sys.executable, "-m", "industrynav_ros", "robot", "--drivers=gazebo", f"--out={out}", *arguments]
    with log.open("w") as file, subprocess.Popen(words, stdout=file, stderr=file) as robot:
        try:
            simulation.needed.append(robot)
            simulation.run_until(lambda: client.server_is_ready() and "Waiting for a goal" in log.read_text())
            yield drive
        finally:
            robot.send_signal(signal.SIGINT)
            client.destroy()


def back_off(simulation: Simulation) -> None:
    """Free the robot after a bump, as its operator would. It never reverses by itself."""
    motors = simulation.node.create_publisher(Twist, load_drivers("gazebo").base.cmd_vel, 1)
    for speed, seconds in ((_BACKING_SPEED, 1.5), (0.0, 0.5)):
        deadline = simulation.now.time + seconds
        while simulation.now.time < deadline:
            motors.publish(Twist(linear=Vector3(x=speed)))
            simulation.run_until(lambda: False, 0.05)
    simulation.node.destroy_publisher(motors)


@contextmanager
def reckless_driver(simulation: Simulation) -> Iterator[Driver]:
    """It makes straight for each goal, whatever is in the way, and always claims to have arrived."""
    base = load_drivers("gazebo").base
    motors = simulation.node.create_publisher(Twist, base.cmd_vel, 1)

    def drive(goal: Pose) -> str:
        deadline = simulation.now.time + _RECKLESS_TIME
        while simulation.now.robot.distance_to(goal) > 0.2 and simulation.now.time < deadline:
            ahead = seen_from(simulation.now.robot, goal)
            bearing = math.atan2(ahead.y, ahead.x)
            speed = base.limits.speed * (abs(bearing) < 0.3)
            motors.publish(
                Twist(linear=Vector3(x=speed), angular=Vector3(z=max(min(2 * bearing, 1.0), -1.0)))
            )
            simulation.run_until(lambda: False, 0.05)
        motors.publish(Twist())
        return ""

    yield drive
