"""What a node is told by the process that the user started, and what it may ask of it."""

import logging
import sys
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.harness.remote import RemoteCall, proxy
from industrynav_ros.ros.graph import Graph

GRACE = 3.0
"""Seconds for a node to close its files. `ros2 launch` escalates after five."""
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class NodeSpec:
    module: str
    """With a leading dot, it is inside `industrynav_ros.ros`. Its `run` is the node."""
    place: Graph | str
    """The graph that it is part of, or the namespace of a node that stands alone."""
    arguments: tuple[Any, ...] = ()
    environment: dict[str, str] = field(default_factory=dict)
    """Variables that differ from the group's."""

    @property
    def is_on_a_robot(self) -> bool:
        return isinstance(self.place, Graph) and self.place.robot is not None


class Supervisor:
    def __init__(self, nodes: Mapping[str, NodeSpec]) -> None:
        self.error: IndustryNavError | None = None
        self.result: Any = None
        self.finished: set[str] = set()
        """The nodes that have done their work, however their processes end."""
        self.barrier = threading.Barrier(len(nodes))
        self.is_ready = False
        self._nodes = nodes

    def briefing(self, name: str) -> tuple[Path, list[str], NodeSpec]:
        """The folder and the import path come along, so that a user's files are found as they were here."""
        return Path.cwd(), sys.path, self._nodes[name]

    def wait_for_the_others(self) -> None:
        self.barrier.wait()

    def ready(self) -> None:
        self.is_ready = True

    def log(self, level: int, text: str) -> None:
        log.log(level, "%s", text)

    def finish(self, name: str, result: Any) -> None:
        self.result = result
        self.finished.add(name)

    def fail(self, error: IndustryNavError) -> None:
        self.error = self.error or error


class Channel:
    """A node's end of its connection to the supervisor."""

    def __init__(self, descriptor: int) -> None:
        self._connection = Connection(descriptor)
        self._lock = threading.Lock()
        self.supervisor = proxy(Supervisor, "supervisor", self.exchange)

    def exchange(self, call: RemoteCall) -> Any:
        try:
            with self._lock:
                self._connection.send(call)
                return self._connection.recv()
        except (EOFError, OSError):
            raise SystemExit(1) from None
