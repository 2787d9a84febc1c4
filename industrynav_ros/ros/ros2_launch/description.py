"""What the launch files share: each runs one command. Only `ros2 launch` imports this."""

import json
import os
import signal
import sys
from collections.abc import Collection, Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction

from industrynav_ros.ros.ros2_launch.command_line import (
    REMAPS,
    LaunchError,
    interpreter,
    invocation,
    namespace_under,
    options,
    refuse_inherited_model,
    refuse_unknown,
)

_TRUE, _FALSE = ("true", "1", "yes", "on"), ("false", "0", "no", "off")
_INTERRUPTED = (130, -signal.SIGINT)


def describe(
    launch_file: str,
    command: list[str],
    arguments: Mapping[str, str],
    flags: Collection[str] = (),
    positional: str | None = None,
) -> Any:
    """`arguments` are described by name. `NAME:=false` of one of `flags` becomes `--no-NAME`.

    An empty argument is left out of the command, so that the defaults live in the settings alone.
    """
    here = Path(launch_file)

    def start(context: Any) -> list[Any]:
        scope = context.launch_configurations
        given = {name: scope[name] for name in arguments}
        if _is_launched_itself(here):
            refuse_unknown(context.argv, arguments)
        else:  # Another file includes this one, and has arguments of its own.
            refuse_inherited_model(given)
        given["namespace"] = namespace_under(scope.get("ros_namespace", ""), given["namespace"])
        switches = [_flag(name, text) for name in flags if (text := given.pop(name))]
        last = ["--", _required(positional, given.pop(positional), arguments)] if positional else []
        words = [*command, *switches, *options(given), *last]
        return [_process(interpreter(here), words, scope.get("ros_remaps", []))]

    declared = [DeclareLaunchArgument(name, default_value="", description=d) for name, d in arguments.items()]
    return LaunchDescription([*declared, OpaqueFunction(function=start)])


def _is_launched_itself(file: Path) -> bool:
    """By its package and name, or by its path. A parent may well have the same name."""
    by_name = ("industrynav_ros", file.name) in pairwise(word for word in sys.argv if word[:1] != "-")
    return by_name or os.path.realpath(file) in map(os.path.realpath, sys.argv)


def _flag(name: str, text: str) -> str:
    if text.lower() not in (*_TRUE, *_FALSE):
        raise LaunchError(f"{name}:={text} is neither true nor false.")
    return f"--{'no-' * (text.lower() in _FALSE)}{name.replace('_', '-')}"


def _required(name: str, text: str, arguments: Mapping[str, str]) -> str:
    if not text:
        raise LaunchError(f"Give {name}:=... {arguments[name]}.")
    return text


def _process(python: str, words: list[str], remaps: list[tuple[str, str]]) -> Any:
    def fail_with_it(event: Any, context: Any) -> None:
        """Launch exits 0 whatever its processes do, unless a handler raises. Ctrl-C is no failure."""
        if event.returncode != 0 and not (context.is_shutdown and event.returncode in _INTERRUPTED):
            raise LaunchError(f"industrynav {words[0]} ended with status {event.returncode}.")

    command, variables = invocation(python, words)
    variables |= {REMAPS: json.dumps(remaps), "INDUSTRYNAV_PARENT": str(os.getpid()), "PYTHONUNBUFFERED": "1"}
    return ExecuteProcess(
        cmd=command,
        name="industrynav",
        additional_env=variables,
        output="screen",
        output_format="{line}",
        sigterm_timeout="20",  # Time to close the bag after Ctrl-C.
        on_exit=fail_with_it,
    )
