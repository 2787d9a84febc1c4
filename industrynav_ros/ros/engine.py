"""The ROS engine: it starts the graphs, and watches over them until the campaign is done."""

import logging
from contextlib import ExitStack

from industrynav_ros.navigation.jobs import EpisodeCampaign
from industrynav_ros.navigation.planners.registry import EXTERNAL
from industrynav_ros.navigation.settings import Settings
from industrynav_ros.ros.environment import large_frames, local_environment, warn_if_on_the_network
from industrynav_ros.ros.graph import SIMULATOR, Graph
from industrynav_ros.ros.namespaces import held_namespace
from industrynav_ros.ros.processes.graphs import supervise
from industrynav_ros.ros.start import watching

MAX_GRAPHS = 4
log = logging.getLogger(__name__)


def run_on_ros(campaign: EpisodeCampaign, settings: Settings) -> None:
    if settings.parallel > MAX_GRAPHS:
        log.warning("ROS runs at most %d episodes at once. For more, use --engine local or dask.", MAX_GRAPHS)
    environment = local_environment()
    warn_if_on_the_network(environment)
    with ExitStack() as stack:
        count, wanted = min(settings.parallel, MAX_GRAPHS, campaign.total or 1), settings.namespace
        names = [stack.enter_context(held_namespace(wanted, insist=index == 0)) for index in range(count)]
        graphs = [_graph(name, campaign, settings) for name in names]
        if settings.rviz:
            stack.enter_context(watching(names[0]))
        supervise(graphs, campaign, environment, {SIMULATOR: large_frames()})


def _graph(namespace: str, campaign: EpisodeCampaign, settings: Settings) -> Graph:
    agents = [job.agent for row in campaign.rows.values() for job in row.jobs]
    return Graph(
        namespace=namespace,
        record=settings.record,
        planner=any(agent.planner != EXTERNAL for agent in agents),
        top_down=any(agent.top_down for agent in agents),
        action_timeout=settings.action_timeout,
        pace=settings.real_time_factor if settings.rviz else None,
    )
