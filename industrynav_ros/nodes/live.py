"""Starting the real-time simulator and the replay of a bag, and watching over them."""

import logging
from contextlib import ExitStack, closing
from pathlib import Path

from industrynav_ros.core.drivers import BaseDriver, CameraDriver, Drivers, resolve
from industrynav_ros.core.errors import InputError
from industrynav_ros.nodes.engine import (
    GET_ROS,
    large_frames,
    node_environment,
    ros_is_available,
    warn_if_on_the_network,
)
from industrynav_ros.nodes.namespaces import claimed, domain_id
from industrynav_ros.nodes.processes.standalone import StandaloneNode
from industrynav_ros.nodes.viewer import watching
from industrynav_ros.runs.live.settings import LiveSettings, ReplaySettings
from industrynav_ros.runs.wire import topics

log = logging.getLogger(__name__)


def run_simulator(settings: LiveSettings) -> None:
    """Until it is interrupted."""
    environment, namespace = _environment("sim"), "/" + settings.namespace.strip("/")
    with ExitStack() as stack:
        _claim(stack, namespace)
        name = "live_node" if settings.vehicle == "robot" else "vehicle_node"
        node = stack.enter_context(closing(StandaloneNode(name, namespace, environment, settings)))
        node.wait_until_ready()
        if settings.rviz:
            stack.enter_context(watching(namespace, _as_drivers(settings), simulated=True))
        log.info("Ready. Ctrl-C ends it.")
        node.wait()


def run_replay(bag: Path, settings: ReplaySettings) -> None:
    environment = _environment("replay")
    with claimed(settings.namespace or "", insist=settings.namespace is not None) as namespace:
        if namespace != "/":
            log.info("Topics are in the namespace %s, with clock, tf and tf_static inside it.", namespace)
        with closing(StandaloneNode("replay_node", namespace, environment, bag, settings)) as node:
            node.wait()


def _claim(stack: ExitStack, namespace: str) -> None:
    """The lock is not on the namespace itself, which `robot` may share."""
    domain_id()  # Its own error must not be taken for a held lock.
    try:
        stack.enter_context(claimed(resolve(namespace, "sim_node"), insist=True))
    except InputError:
        raise InputError(f"Another simulator runs in {namespace}. Choose another --namespace.") from None


def _environment(command: str) -> dict[str, str]:
    if not ros_is_available():
        raise InputError(f"{command} needs rclpy, which does not import here. {GET_ROS}")
    environment = node_environment()
    warn_if_on_the_network(environment)
    return environment | large_frames()


def _as_drivers(settings: LiveSettings) -> Drivers:
    camera = CameraDriver(color=topics.RGB.name, depth=topics.DEPTH.name)
    return Drivers(base=BaseDriver(footprint=settings.body), camera=camera)
