"""What the launch files share: each runs one command. Only `ros2 launch` imports this."""

import os
import signal
import sys
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction

from industrynav_ros.ros.ros2_launch.command_line import (
    LaunchError,
    interpreter,
    invocation,
    options,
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
        if here.name in (Path(word).name for word in sys.argv):  # A file that includes us has its own.
            refuse_unknown(context.argv, arguments)
        given = {name: context.launch_configurations[name] for name in arguments}
        switches = [_flag(name, text) for name in flags if (text := given.pop(name))]
        last = ["--", _required(positional, given.pop(positional), arguments)] if positional else []
        return [_process(interpreter(here), [*command, *switches, *options(given), *last])]

    declared = [DeclareLaunchArgument(name, default_value="", description=d) for name, d in arguments.items()]
    return LaunchDescription([*declared, OpaqueFunction(function=start)])


def _flag(name: str, text: str) -> str:
    if text.lower() not in (*_TRUE, *_FALSE):
        raise LaunchError(f"{name}:={text} is neither true nor false.")
    return f"--{'no-' * (text.lower() in _FALSE)}{name.replace('_', '-')}"


def _required(name: str, text: str, arguments: Mapping[str, str]) -> str:
    if not text:
        raise LaunchError(f"Give {name}:=... {arguments[name]}.")
    return text


def _process(python: str, words: list[str]) -> Any:
    def fail_with_it(event: Any, context: Any) -> None:
        """Launch exits 0 whatever its processes do, unless a handler raises. Ctrl-C is no failure."""
        if event.returncode != 0 and not (context.is_shutdown and event.returncode in _INTERRUPTED):
            raise LaunchError(f"industrynav {words[0]} ended with status {event.returncode}.")

    command, variables = invocation(python, words)
    return ExecuteProcess(
        cmd=command,
        name="industrynav",
        additional_env={**variables, "INDUSTRYNAV_PARENT": str(os.getpid()), "PYTHONUNBUFFERED": "1"},
        output="screen",
        output_format="{line}",
        sigterm_timeout="20",  # Time to close the bag after Ctrl-C.
        on_exit=fail_with_it,
    )
