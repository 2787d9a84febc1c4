"""Running graphs until their sequencers have run out of episodes."""

import logging
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack

from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.harness.campaign import HOW_TO_GO_ON
from industrynav_ros.navigation.jobs import EpisodeCampaign
from industrynav_ros.robot.mission import node_lost
from industrynav_ros.ros.graph import SEQUENCER, DiscoveryError, Graph
from industrynav_ros.ros.processes.group import POLL, NodeGroup, how_it_ended
from industrynav_ros.ros.processes.supervisor import NodeSpec

_STARTS = 3
log = logging.getLogger(__name__)


class RunningGraph:
    """Starts at once. `more` holds further environment variables for some nodes."""

    def __init__(
        self,
        graph: Graph,
        campaign: EpisodeCampaign,
        environment: dict[str, str],
        more: Mapping[str, dict[str, str]],
    ) -> None:
        self._graph, self._campaign, self._environment, self._more = graph, campaign, environment, more
        self.group, self._starts = self._start(), 1

    def is_done(self) -> bool:
        """Whether the sequencer has run out of episodes. Raises if a node died."""
        ended = self.group.ended()
        error = self.group.supervisor.error
        if ended and isinstance(error, DiscoveryError) and self._starts < _STARTS:
            # Now and then, DDS never matches two of the nodes that start together.
            log.warning("%s Starting the nodes again.", error)
            self.group.close()
            self.group, self._starts = self._start(), self._starts + 1
            return False
        for name, status in ended.items():
            if status or name != SEQUENCER:
                raise error or self._death(f"{name} {how_it_ended(status)}.")
        return SEQUENCER in self.group.supervisor.finished

    def close(self) -> None:
        self.group.close()

    def _start(self) -> NodeGroup:
        graph = self._graph
        nodes = {
            name: NodeSpec(graph.module_of(name), graph, environment=self._more.get(name, {}))
            for name in graph.nodes
        }
        return NodeGroup(nodes, self._environment, {"campaign": self._campaign})

    def _death(self, what: str) -> IndustryNavError:
        return node_lost(what) if self._graph.robot else IndustryNavError(f"{what} {HOW_TO_GO_ON}")


def supervise(
    graphs: Sequence[Graph],
    campaign: EpisodeCampaign,
    environment: dict[str, str],
    more: Mapping[str, dict[str, str]],
) -> None:
    running: list[RunningGraph] = []
    with ExitStack() as stack:
        for graph in graphs:
            running.append(RunningGraph(graph, campaign, environment, more))
            stack.callback(running[-1].close)
        try:
            while sum(one.is_done() for one in running) < len(running):
                time.sleep(POLL)
        finally:
            for one in running:  # All at once, so that their graces overlap.
                one.group.dismiss()
