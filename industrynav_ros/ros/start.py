"""Starting the nodes of each command, and supervising them. No ROS is imported here."""

import logging
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.models.settings import ModelSettings
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.display_topics import LAST_LOOK
from industrynav_ros.navigation.planners.registry import EXTERNAL
from industrynav_ros.navigation.protocol import CameraSettings
from industrynav_ros.robot.drivers import BaseDriver, CameraDriver, CameraPose, Drivers, resolve
from industrynav_ros.robot.realtime.settings import LiveSettings, ReplaySettings
from industrynav_ros.robot.settings import Robot
from industrynav_ros.ros.doctor import Diagnostic
from industrynav_ros.ros.environment import (
    large_displays,
    large_frames,
    local_environment,
    require_ros,
    robot_environment,
    warn_if_on_the_network,
)
from industrynav_ros.ros.graph import SIMULATOR, Graph
from industrynav_ros.ros.namespaces import absolute, held_name, held_namespace
from industrynav_ros.ros.processes.standalone import StandaloneNode

if TYPE_CHECKING:
    from industrynav_ros.navigation.jobs import EpisodeCampaign
    from industrynav_ros.robot.mission import Mission

log = logging.getLogger(__name__)
MAX_GRAPHS = 4


def run_on_ros(
    campaign: "EpisodeCampaign",
    namespace: str | None,
    parallel: int,
    *,
    record: bool,
    action_timeout: float,
    pace: float | None,
) -> None:
    """The ROS engine: run graphs until the campaign is done. With a `pace`, RViz shows the first."""
    from industrynav_ros.ros.processes.graphs import supervise  # The other commands start sooner without it.

    if parallel > MAX_GRAPHS:
        log.warning("ROS runs at most %d episodes at once. For more, use --engine local or dask.", MAX_GRAPHS)
    environment = local_environment()
    warn_if_on_the_network(environment)
    agents = [job.agent for row in campaign.rows.values() for job in row.jobs]
    has_planner = any(agent.planner != EXTERNAL for agent in agents)
    top_down = any(agent.top_down for agent in agents)
    with ExitStack() as stack:
        count = min(parallel, MAX_GRAPHS, len(agents))
        names = [stack.enter_context(held_namespace(namespace, insist=index == 0)) for index in range(count)]
        graphs = [Graph(name, record, has_planner, top_down, action_timeout, pace) for name in names]
        if pace:
            stack.enter_context(watching(names[0]))
        supervise(graphs, campaign, environment, {SIMULATOR: large_frames()})


def run_on_robot(
    robot: Robot,
    mission: "Mission",
    namespace: str,
    *,
    has_planner: bool,
    record: bool,
    action_timeout: float,
    rviz: bool,
) -> None:
    """Run a robot's graph until its goal has been driven, or until it is interrupted."""
    from industrynav_ros.ros.processes.graphs import supervise  # The other commands start sooner without it.

    graph = Graph(namespace, record, has_planner, top_down=False, action_timeout=action_timeout, robot=robot)
    with ExitStack() as stack:
        if rviz:
            stack.enter_context(watching(namespace, robot.drivers))
        supervise([graph], mission, robot_environment(), {})


def check_drivers(drivers: Drivers, namespace: str | None) -> list[Diagnostic]:
    """Run `doctor_node` with the user's own DDS settings, and return what it reports."""
    with tempfile.TemporaryFile() as output:
        node = StandaloneNode(
            ".doctor.doctor_node", absolute(namespace), robot_environment(), drivers, output=output
        )
        try:
            with closing(node):
                return list(node.wait())
        except IndustryNavError as error:
            # A middleware that cannot start ends the process itself, so its last printed line is the cause.
            output.seek(0)
            cause = output.read().decode(errors="replace").strip().rpartition("\n")[2] or str(error)
    fix = "Check RMW_IMPLEMENTATION and its profile."
    return [Diagnostic("Graph", "FAIL", f"Cannot listen to ROS: {cause.rstrip('.')}. {fix}")]


def run_simulator(settings: LiveSettings) -> None:
    """Run the real-time simulator until it is interrupted."""
    environment, namespace = _camera_environment("sim"), absolute(settings.namespace)
    with ExitStack() as stack:
        taken = f"Another simulator runs in {namespace}. Choose another --namespace."
        # Not the namespace itself, which `robot` may share.
        stack.enter_context(held_name(resolve(namespace, "sim_node"), taken))
        name = ".live.robot_node" if settings.vehicle == "robot" else ".live.vehicle_node"
        node = stack.enter_context(closing(StandaloneNode(name, namespace, environment, settings)))
        node.wait_until_ready()
        if settings.rviz:
            camera = CameraDriver(color=topics.RGB.name, depth=topics.DEPTH.name)
            drivers = Drivers(base=BaseDriver(footprint=settings.body), camera=camera)
            stack.enter_context(watching(namespace, drivers, simulated=True))
        log.info("Ready. Ctrl-C ends it.")
        node.wait()


def run_replay(bag: Path, settings: ReplaySettings) -> None:
    """Play an episode's bag to its end."""
    environment = _camera_environment("replay")
    with (
        held_namespace(settings.namespace) as namespace,
        closing(StandaloneNode(".live.replay_node", namespace, environment, bag, settings)) as node,
    ):
        node.wait()


def run_qa_node(drivers: Drivers | None, namespace: str, model: ModelSettings) -> None:
    """Run `qa_node` until it is interrupted. Without `drivers` it uses the camera of `eval`."""
    require_ros("qa live")
    environment = robot_environment() if drivers else local_environment()
    if not drivers:
        pose = CameraPose(z=CameraSettings().height)
        camera = CameraDriver(color=topics.RGB.name, depth=topics.DEPTH.name, min_range=0, pose=pose)
        drivers = Drivers(camera=camera)
    with closing(StandaloneNode(".qa_node", absolute(namespace), environment, drivers, model)) as node:
        node.wait()


@contextmanager
def watching(namespace: str, drivers: Drivers | None = None, simulated: bool = False) -> Iterator[None]:
    """Show the displays in RViz beside a run. They only listen, so they cannot change it.

    Without `drivers`, the camera and the odometry are those of the lockstep graph.
    """
    is_real = drivers is not None and not simulated
    environment = robot_environment() if is_real else local_environment() | large_displays()
    with closing(StandaloneNode(".watch_node", namespace, environment, drivers, simulated)) as node:
        node.wait_until_ready()
        yield
        time.sleep(LAST_LOOK)


def _camera_environment(command: str) -> dict[str, str]:
    """The variables of a node that publishes images on this machine."""
    require_ros(command)
    environment = local_environment()
    warn_if_on_the_network(environment)
    return environment | large_frames()
