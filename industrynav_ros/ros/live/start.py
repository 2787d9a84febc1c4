"""Starting the real-time simulator and the replay of a bag, and watching over them."""

import logging
from contextlib import ExitStack, closing
from pathlib import Path

from industrynav_ros.navigation import topics
from industrynav_ros.robot.drivers import BaseDriver, CameraDriver, Drivers, resolve
from industrynav_ros.robot.realtime.settings import LiveSettings, ReplaySettings
from industrynav_ros.ros.environment import (
    large_frames,
    local_environment,
    require_ros,
    warn_if_on_the_network,
)
from industrynav_ros.ros.namespaces import absolute, held_name, held_namespace
from industrynav_ros.ros.processes.standalone import StandaloneNode
from industrynav_ros.ros.watch.start import watching

log = logging.getLogger(__name__)


def run_simulator(settings: LiveSettings) -> None:
    """Until it is interrupted."""
    environment, namespace = _environment("sim"), absolute(settings.namespace)
    with ExitStack() as stack:
        taken = f"Another simulator runs in {namespace}. Choose another --namespace."
        # Not the namespace itself, which `robot` may share.
        stack.enter_context(held_name(resolve(namespace, "sim_node"), taken))
        name = ".live.robot_node" if settings.vehicle == "robot" else ".live.vehicle_node"
        node = stack.enter_context(closing(StandaloneNode(name, namespace, environment, settings)))
        node.wait_until_ready()
        if settings.rviz:
            stack.enter_context(watching(namespace, _as_drivers(settings), simulated=True))
        log.info("Ready. Ctrl-C ends it.")
        node.wait()


def run_replay(bag: Path, settings: ReplaySettings) -> None:
    environment = _environment("replay")
    with (
        held_namespace(settings.namespace) as namespace,
        closing(StandaloneNode(".live.replay_node", namespace, environment, bag, settings)) as node,
    ):
        node.wait()


def _environment(command: str) -> dict[str, str]:
    require_ros(command)
    environment = local_environment()
    warn_if_on_the_network(environment)
    return environment | large_frames()


def _as_drivers(settings: LiveSettings) -> Drivers:
    camera = CameraDriver(color=topics.RGB.name, depth=topics.DEPTH.name)
    return Drivers(base=BaseDriver(footprint=settings.body), camera=camera)
