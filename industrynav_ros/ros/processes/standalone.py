"""Running one node that is no part of an episode's graph."""

import time
from collections.abc import Callable
from typing import IO, Any

from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.ros.processes.group import POLL, NodeGroup, how_it_ended
from industrynav_ros.ros.processes.supervisor import NodeSpec


class StandaloneNode:
    """Calls `run(ros, *arguments)` of a module of `nodes`, whose last name is the node's."""

    def __init__(
        self,
        module: str,
        namespace: str,
        environment: dict[str, str],
        *arguments: Any,
        output: IO[bytes] | int = 2,
    ) -> None:
        nodes = {module.rpartition(".")[2]: NodeSpec(module, namespace, arguments)}
        self._group = NodeGroup(nodes, environment, output=output)

    def wait_until_ready(self) -> None:
        """Raises if it failed before that."""
        self._wait(lambda: self._group.supervisor.is_ready)

    def wait(self) -> Any:
        """What `run` returned. Raises if it failed."""
        self._wait(lambda: False)
        return self._group.supervisor.result

    def close(self) -> None:
        self._group.close()

    def _wait(self, is_enough: Callable[[], bool]) -> None:
        while not (ended := self._group.ended()) and not is_enough():
            time.sleep(POLL)
        for name, status in ended.items():
            if status:
                raise self._group.supervisor.error or IndustryNavError(f"{name} {how_it_ended(status)}.")
