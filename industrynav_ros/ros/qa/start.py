"""Starting `qa_node`, and watching over it."""

from contextlib import closing

from industrynav_ros.navigation import topics
from industrynav_ros.navigation.agent import Agent
from industrynav_ros.navigation.protocol import CameraSettings
from industrynav_ros.robot.drivers import CameraDriver, CameraPose, Drivers
from industrynav_ros.ros.environment import local_environment, require_ros, robot_environment
from industrynav_ros.ros.namespaces import absolute
from industrynav_ros.ros.processes.standalone import StandaloneNode


def run_qa_node(drivers: Drivers | None, namespace: str, agent: Agent) -> None:
    """Until it is interrupted. Without drivers it looks through the camera of `eval`."""
    require_ros("qa live")
    environment = robot_environment() if drivers else local_environment()
    arguments = drivers or _simulated(), agent
    with closing(StandaloneNode(".qa.qa_node", absolute(namespace), environment, *arguments)) as node:
        node.wait()


def _simulated() -> Drivers:
    pose = CameraPose(z=CameraSettings().height)
    return Drivers(
        camera=CameraDriver(color=topics.RGB.name, depth=topics.DEPTH.name, min_range=0, pose=pose)
    )
