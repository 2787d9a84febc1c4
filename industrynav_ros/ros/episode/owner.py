"""What episode_node does alike in a simulation and on a robot, before and after the episodes."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from industrynav_ros.harness.plan import Evaluation
from industrynav_ros.navigation.plan import PlannerRow
from industrynav_ros.ros.messaging.node_io import NodeIO
from industrynav_ros.ros.process import is_launched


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


def report(io: NodeIO, evaluation: Evaluation) -> None:
    io.output(evaluation)
    if evaluation.problem:
        raise evaluation.problem
