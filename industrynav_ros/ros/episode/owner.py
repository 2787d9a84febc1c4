"""What episode_node does alike in a simulation and on a robot, before and after the episodes."""

import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from industrynav_ros.harness.plan import Evaluation
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.plan import PlannerRow
from industrynav_ros.ros.messaging.graph_io import GraphIO
from industrynav_ros.ros.messaging.node_io import NodeIO
from industrynav_ros.ros.process import is_launched

_VIEWER_PATIENCE = 60.0
_DISCOVERY = 1.0
"""Seconds for the other nodes to find the viewer too. It is no part of the graph, so none waits for it."""


@contextmanager
def planning_again() -> Iterator[None]:
    """A launcher has checked the same settings, and has shown their warnings."""
    logging.disable(logging.WARNING if is_launched() else logging.NOTSET)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)


def planner_facts(rows: Iterable[PlannerRow]) -> dict[str, str | None]:
    """The hashes in run.json must be those of the code and the prompt that planner_node has read."""
    return {f"planner ({part} of {row.label})": digest for row in rows for part, digest in row.hashes.items()}


def await_viewer(ros: GraphIO) -> None:
    """watch_node subscribes once RViz is open."""
    with suppress(TimeoutError):
        ros.io.wait_for(lambda: [] if ros.is_watched(topics.COMMAND) else ["watch_node"], _VIEWER_PATIENCE)
    time.sleep(_DISCOVERY)


def report(io: NodeIO, evaluation: Evaluation) -> None:
    io.output(evaluation)
    if evaluation.problem:
        raise evaluation.problem
