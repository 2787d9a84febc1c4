"""Starting `qa_node`, and watching over it."""

import os
from contextlib import closing

from industrynav_ros.core.agent import Agent
from industrynav_ros.core.drivers import CameraDriver, CameraPose, Drivers
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.protocol import Camera
from industrynav_ros.nodes.engine import GET_ROS, node_environment, ros_is_available
from industrynav_ros.nodes.namespaces import domain_id
from industrynav_ros.nodes.processes.standalone import StandaloneNode
from industrynav_ros.nodes.wheels import ros_environment
from industrynav_ros.runs.wire import topics


def run_qa_node(drivers: Drivers | None, namespace: str, agent: Agent) -> None:
    """Until it is interrupted. Without drivers it looks through the camera of `eval`."""
    if not ros_is_available():
        raise InputError(f"qa live needs rclpy, which does not import here. {GET_ROS}")
    domain_id()
    # A real camera may be on another machine, so the user's DDS settings stay as they are.
    environment = dict(os.environ) | ros_environment() if drivers else node_environment()
    with closing(
        StandaloneNode("qa_node", "/" + namespace.strip("/"), environment, drivers or _simulated(), agent)
    ) as node:
        node.wait()


def _simulated() -> Drivers:
    pose = CameraPose(z=Camera().height)
    return Drivers(
        camera=CameraDriver(color=topics.RGB.name, depth=topics.DEPTH.name, min_range=0, pose=pose)
    )
