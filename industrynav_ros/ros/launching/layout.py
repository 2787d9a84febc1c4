"""Which nodes a command starts, with which settings, and in which namespaces."""

import json
import os
import signal
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from industrynav_ros.core.errors import InputError
from industrynav_ros.ros.namespaces import absolute, held_namespace

SETTINGS, PARENT = "INDUSTRYNAV_SETTINGS", "INDUSTRYNAV_PARENT"
"""The variables in which a launcher gives a node its settings, and its own process id."""
NODE_LOST = signal.SIGUSR1
"""What a launcher sends to the main node when another has ended."""
GRACE, TIME_TO_SCORE = 3.0, 60.0
"""Seconds for a node to close its files, and for the main one to conclude a run that was cut short."""
_LONGEST_VARIABLE = 130_000
"""Linux starts no process with a longer one."""


@dataclass(frozen=True)
class NodeSpec:
    executable: str
    name: str
    settings: Mapping[str, Any]
    variables: Mapping[str, str] = field(default_factory=dict)
    """Those that differ from the launcher's own."""
    namespace: str = "/"

    def environment(self) -> dict[str, str]:
        """The variables to add."""
        if len(settings := json.dumps(self.settings)) > _LONGEST_VARIABLE:
            raise InputError(
                f"The settings are past the limit of {_LONGEST_VARIABLE // 1000} kB that a node can be "
                "started with. List fewer rows or tasks, or use --engine local."
            )
        return {**self.variables, SETTINGS: settings, PARENT: str(os.getpid()), "PYTHONUNBUFFERED": "1"}


@dataclass(frozen=True)
class Layout:
    main: NodeSpec
    """Its end ends the others."""
    others: tuple[NodeSpec, ...] = ()
    namespace: str | None = None
    """None is the root, or the next free one if another run has reserved that."""
    graphs: int = 0
    """How many namespaces to reserve, each with its own copy of the others. With 0, none is reserved."""

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Layout":
        others = tuple(NodeSpec(**node) for node in data["others"])
        return cls(NodeSpec(**data["main"]), others, data["namespace"], data["graphs"])

    @contextmanager
    def placed(self) -> Iterator[list[NodeSpec]]:
        """Every node in its namespace, the main one first. The namespaces stay reserved meanwhile."""
        with ExitStack() as stack:
            held = [
                stack.enter_context(held_namespace(self.namespace, insist=index == 0))
                for index in range(self.graphs)
            ]
            first, *further = held or [absolute(self.namespace)]
            settings = {**self.main.settings, "graphs": further} if further else self.main.settings
            others = [replace(node, namespace=name) for name in (first, *further) for node in self.others]
            yield [replace(self.main, namespace=first, settings=settings), *others]


def how_it_ended(name: str, status: int) -> str:
    how = f"was killed by {signal.Signals(-status).name}" if status < 0 else f"exited with status {status}"
    return f"{name} {how}."
