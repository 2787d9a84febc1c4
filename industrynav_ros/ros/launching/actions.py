"""The launch files' launcher: a layout as `Node` actions. Only `ros2 launch` imports this."""

import logging
import os
import signal
import sys
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from launch import Event, EventHandler, LaunchDescription
from launch.actions import DeclareLaunchArgument, EmitEvent, LogInfo, OpaqueFunction, RegisterEventHandler
from launch.event_handlers import OnShutdown
from launch_ros.actions import Node
from launch_ros.substitutions import ExecutableInPackage

from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.ros.launching.arguments import ask_for_layout, namespace_under, refuse_unknown
from industrynav_ros.ros.launching.layout import (
    GRACE,
    NODE_LOST,
    TIME_TO_SCORE,
    Layout,
    NodeSpec,
    how_it_ended,
)
from industrynav_ros.ros.shared_memory import remove_dead_segments

PACKAGE = "industrynav_ros"
_OF_EVERY_FILE = {
    "params_file": "A ROS parameter file for the nodes",
    "use_sim_time": "true has the nodes take their time from /clock",
}
_INTERRUPTED = (130, -signal.SIGINT)


def describe(launch_file: str, command: str, own: Mapping[str, str], kept: Collection[str] = ()) -> Any:
    """`own` describes each argument. An empty one is left out, so that the defaults live in the settings.

    The command does not get those that are `kept` for the launch file.
    """
    arguments = {**own, **_OF_EVERY_FILE}

    def start(context: Any) -> list[Any]:
        scope = context.launch_configurations
        given = {name: scope[name] for name in own if name not in kept}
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
            sigterm_timeout="5" if index else f"{TIME_TO_SCORE:g}",  # The main node scores what was finished.
            on_exit=partial(self._on_exit, index),
        )

    def _on_exit(self, index: int, event: Any, context: Any) -> list[Any]:
        self._statuses[index] = event.returncode
        if len(self._statuses) == 1:
            self._stop(context, has_failed=event.returncode != 0)
        if len(self._statuses) < len(self._nodes):
            return []
        self._reservations.close()
        status = self._statuses[0]
        if not status or (context.is_shutdown and status in _INTERRUPTED):
            return []
        culprit = next(iter(self._statuses)) if status in (128 + NODE_LOST, -NODE_LOST) else 0
        return _fail_at_the_end(how_it_ended(self._names[culprit], self._statuses[culprit]), context)

    def _stop(self, context: Any, has_failed: bool) -> None:
        """When a node ends, the main one is told. It has dismissed the others already if the run is over."""
        later = context.asyncio_loop.call_later
        if not context.is_shutdown:
            self._signal(0, NODE_LOST)
        if has_failed:
            later(TIME_TO_SCORE, self._signal, 0, signal.SIGKILL)
        # After a clean end nothing is urgent, and on a busy machine a sound node may be slow to leave.
        grace = GRACE if has_failed else TIME_TO_SCORE
        for index in range(1, len(self._nodes)):
            self._signal(index, signal.SIGTERM)
            later(grace, self._signal, index, signal.SIGKILL)

    def _signal(self, index: int, number: int) -> None:
        """Launch's own way polls the process first, and can so lose the status of one that is leaving."""
        if index not in self._statuses and (details := self._nodes[index].process_details):
            with suppress(ProcessLookupError, KeyError):  # It has just ended, or is just starting.
                os.kill(details["pid"], number)


class _Failure(Event):  # type: ignore[misc]
    name = "industrynav_ros.Failure"


def _fail_at_the_end(reason: str, context: Any) -> list[Any]:
    """Launch exits 0 unless a handler raises. That waits for the end, as it stops a parent's nodes too."""
    failure = _Failure()

    def fail(_context: Any) -> None:
        raise IndustryNavError(reason)

    handler = EventHandler(matcher=lambda event: event is failure, entities=OpaqueFunction(function=fail))
    emit = EmitEvent(event=failure)
    when = emit if context.is_shutdown else RegisterEventHandler(OnShutdown(on_shutdown=[emit]))
    return [LogInfo(msg=reason), RegisterEventHandler(handler), when]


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
