"""The launch files' launcher: a layout as `Node` actions. Only `ros2 launch` imports this."""

import logging
import os
import signal
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, EmitEvent, LogInfo, OpaqueFunction
from launch.events import matches_action
from launch.events.process import ShutdownProcess
from launch_ros.actions import Node
from launch_ros.substitutions import ExecutableInPackage

from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.ros.launching.arguments import ask_for_layout, namespace_under, refuse_unknown
from industrynav_ros.ros.launching.layout import NODE_LOST, Layout, NodeSpec, how_it_ended
from industrynav_ros.ros.shared_memory import remove_dead_segments

PACKAGE = "industrynav_ros"
_OF_EVERY_FILE = {
    "params_file": "A ROS parameter file for the nodes",
    "use_sim_time": "true has the nodes take their time from /clock",
}
_INTERRUPTED = (130, -signal.SIGINT)


def describe(launch_file: str, command: str, own: Mapping[str, str]) -> Any:
    """`own` describes each argument. An empty one is left out, so that the defaults live in the settings."""
    arguments = {**own, **_OF_EVERY_FILE}

    def start(context: Any) -> list[Any]:
        scope = context.launch_configurations
        given = {name: scope[name] for name in own}
        if not (is_included := not _is_launched_itself(Path(launch_file))):
            refuse_unknown(context.argv, arguments)
        given["namespace"] = namespace_under(scope.get("ros_namespace", ""), given["namespace"])
        files = [scope["params_file"]] if scope["params_file"] else []
        program = [ExecutableInPackage("industrynav", PACKAGE).perform(context)]
        inherited = [*scope.get("global_params", []), *files]
        layout, said = ask_for_layout(program, command, given, inherited, is_included)
        group = _Group(layout, [*files, *_sim_time(scope["use_sim_time"])])
        return [*(LogInfo(msg=line) for line in said.splitlines()), *group.actions]

    declared = [DeclareLaunchArgument(name, default_value="", description=d) for name, d in arguments.items()]
    return LaunchDescription([*declared, OpaqueFunction(function=start)])


def _is_launched_itself(file: Path) -> bool:
    """By its package and name, or by its path. A parent may well have the same name."""
    by_name = (PACKAGE, file.name) in pairwise(word for word in sys.argv if word[:1] != "-")
    return by_name or os.path.realpath(file) in map(os.path.realpath, sys.argv)


def _sim_time(text: str) -> list[dict[str, bool]]:
    if text.lower() not in ("", "true", "false"):
        raise InputError(f"use_sim_time:={text} is neither true nor false.")
    return [{"use_sim_time": text.lower() == "true"}] if text else []


class _Group:
    """The nodes of one launch file. They end together, and leave a parent's other nodes running."""

    def __init__(self, layout: Layout, parameters: Sequence[Any]) -> None:
        remove_dead_segments()
        self._reservations = ExitStack()
        with _Listener() as said:
            specs = self._reservations.enter_context(layout.placed())
        self._nodes = [self._node(index, spec, parameters) for index, spec in enumerate(specs)]
        self._names = [spec.name for spec in specs]
        self._statuses: dict[int, int] = {}
        """By a node's index, in the order of their ends."""
        self.actions = [*(LogInfo(msg=line) for line in said.lines), *self._nodes]

    def _node(self, index: int, spec: NodeSpec, parameters: Sequence[Any]) -> Any:
        return Node(
            package=PACKAGE,
            executable=spec.executable,
            name=spec.name,
            namespace=spec.namespace,
            parameters=list(parameters),
            additional_env=spec.environment(),
            output="screen",
            sigterm_timeout="5" if index else "60",  # The main node scores what was finished.
            on_exit=partial(self._on_exit, index),
        )

    def _on_exit(self, index: int, event: Any, context: Any) -> list[Any]:
        self._statuses[index] = event.returncode
        if len(self._statuses) == len(self._nodes):
            self._reservations.close()
            self._raise_failure(context.is_shutdown)
        if len(self._statuses) > 1 or context.is_shutdown:
            return []
        if index and (main := self._nodes[0].process_details) and self._nodes[0].return_code is None:
            os.kill(main["pid"], NODE_LOST)
        return [EmitEvent(event=ShutdownProcess(process_matcher=matches_action(n))) for n in self._nodes[1:]]

    def _raise_failure(self, is_shutdown: bool) -> None:
        """Launch exits 0 whatever its processes do, unless a handler raises. Ctrl-C is no failure."""
        status = self._statuses[0]
        if status and not (is_shutdown and status in _INTERRUPTED):
            culprit = next(iter(self._statuses)) if status in (128 + NODE_LOST, -NODE_LOST) else 0
            raise IndustryNavError(how_it_ended(self._names[culprit], self._statuses[culprit]))


class _Listener(logging.Handler):
    """Collects our log, which launch does not show."""

    def __enter__(self) -> "_Listener":
        self.lines: list[str] = []
        logging.getLogger(PACKAGE).addHandler(self)
        logging.getLogger(PACKAGE).setLevel(logging.INFO)
        return self

    def __exit__(self, *_: object) -> None:
        logging.getLogger(PACKAGE).removeHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append(record.getMessage())
