"""The ROS engine: it starts the graphs, and watches over them until the campaign is done."""

import importlib
import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import metadata
from pathlib import Path

from industrynav_ros.core.settings import Settings
from industrynav_ros.nodes.graph import SIMULATOR, Graph
from industrynav_ros.nodes.namespaces import claimed, domain_id
from industrynav_ros.nodes.processes.graphs import supervise
from industrynav_ros.nodes.wheels import ros_environment
from industrynav_ros.planners.registry import EXTERNAL
from industrynav_ros.runs.campaign import Campaign

MAX_GRAPHS = 4
GET_ROS = "Source a ROS 2 install, or install the `ros` extra from the checkout: pip install '.[ros]'."
_PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
log = logging.getLogger(__name__)


def ros_is_available() -> bool:
    try:
        importlib.import_module("rclpy.node")
    except ImportError:
        return False
    return True


def run_on_ros(campaign: Campaign, settings: Settings) -> None:
    if settings.parallel > MAX_GRAPHS:
        log.warning("ROS runs at most %d episodes at once. For more, use --engine local or dask.", MAX_GRAPHS)
    environment = node_environment()
    warn_if_on_the_network(environment)
    with ExitStack() as claims:
        count = min(settings.parallel, MAX_GRAPHS, len(campaign.jobs))
        graphs = [
            _graph(claims.enter_context(_namespace(settings, index)), campaign, settings)
            for index in range(count)
        ]
        if settings.rviz:
            from industrynav_ros.nodes.viewer import watching  # It imports this module.

            claims.enter_context(watching(graphs[0].namespace))
        supervise(graphs, campaign, environment, {SIMULATOR: large_frames()})


@contextmanager
def _namespace(settings: Settings, index: int) -> Iterator[str]:
    with claimed(settings.namespace or "", insist=index == 0 and settings.namespace is not None) as name:
        if name != "/":
            log.info("Topics are in the namespace %s, with clock, tf and tf_static inside it.", name)
        yield name


def node_environment() -> dict[str, str]:
    """The user's environment, with our defaults wherever it has no DDS setting of its own."""
    defaults = {"OPENBLAS_NUM_THREADS": "1"}
    if "ROS_LOCALHOST_ONLY" not in os.environ:
        defaults["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    return defaults | dict(os.environ) | ros_environment()


def warn_if_on_the_network(environment: dict[str, str]) -> None:
    """A sourced ROS sets these itself. Overriding them could cut off the user's RViz or planner."""
    is_humble = environment.get("ROS_DISTRO") == "humble"
    name, local = ("ROS_LOCALHOST_ONLY", "1") if is_humble else ("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    if environment.get(name) != local and environment.get("ROS_LOCALHOST_ONLY") != "1" and not domain_id():
        log.warning(
            "DDS reaches your network in domain 0, where a run on another machine would disturb this one. "
            "Set %s=%s, or a ROS_DOMAIN_ID of your own.",
            name,
            local,
        )


def large_frames() -> dict[str, str]:
    """Only a writer of images needs the profile. Six such segments would not fit a container's /dev/shm."""
    if any(name in os.environ for name in _PROFILE_VARIABLES):
        return {}
    return {_PROFILE_VARIABLES[_has_fast_dds_3()]: str(Path(__file__).with_name("fastdds.xml"))}


def _has_fast_dds_3() -> bool:
    """Kilted (rclpy 9) renamed the profile's variable, and warns of the old name."""
    try:
        return int(metadata.version("rclpy").split(".")[0]) >= 9
    except metadata.PackageNotFoundError:
        return os.environ.get("ROS_DISTRO", "") >= "kilted"


def _graph(namespace: str, campaign: Campaign, settings: Settings) -> Graph:
    agents = [job.agent for job in campaign.jobs.values()]
    return Graph(
        namespace=namespace,
        record=settings.record,
        planner=any(agent.planner != EXTERNAL for agent in agents),
        top_down=any(agent.top_down for agent in agents),
        action_timeout=settings.action_timeout,
        pace=settings.real_time_factor if settings.rviz else None,
    )
