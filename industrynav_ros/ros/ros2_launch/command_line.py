"""Turns launch arguments into a command line. `ros2 launch` lacks our dependencies: standard library only."""

import difflib
import json
import shlex
import subprocess
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

# No ROS distribution brings these, so they tell a prepared interpreter from the system's.
_PROBE = """
from importlib.util import find_spec
print(*(name for name in ("moderngl", "openai", "rosbags") if not find_spec(name)), sep=", ")
"""
_FIX = "From the workspace's root, run scripts/workspace of the industrynav_ros checkout, then launch again."
REMAPS = "INDUSTRYNAV_REMAPS"
"""The variable in which a launch file hands its parent's remappings on, as a JSON list of pairs."""


class LaunchError(RuntimeError):
    """Launch prints it as one line, and exits with status 1."""


def refuse_unknown(assignments: Iterable[str], known: Collection[str]) -> None:
    """Launch ignores a misspelt `name:=value`, which would score another run than the one asked for."""
    for name in (assignment.partition(":=")[0] for assignment in assignments):
        if name not in known and not name.startswith("launch-prefix"):
            nearest = difflib.get_close_matches(name, known, n=1)
            advice = f"Did you mean '{nearest[0]}'?" if nearest else f"A setting goes in set:='{name}=VALUE'."
            raise LaunchError(f"Unknown launch argument '{name}'. {advice}")


def refuse_inherited_model(arguments: Mapping[str, str]) -> None:
    """An included file sees its parent's arguments, and `model` is often a robot's, such as waffle."""
    if arguments.get("model") and not (arguments["planner"] or arguments["base_url"]):
        raise LaunchError(
            f"model:={arguments['model']} may be an argument of the launch file that includes this one, so "
            "nothing is sent to a hosted service. If it names a language model, also pass planner:=vlm. "
            "If not, pass model:='' to the include."
        )


def namespace_under(pushed: str, given: str) -> str:
    """Our namespace below one that a parent has pushed. An absolute one stays, as for any node."""
    if given.startswith("/") or not pushed.strip("/"):
        return given
    if f"{pushed}/".endswith(f"/{given.rstrip('/')}/"):  # The parent's own argument, which it has pushed.
        return pushed
    return f"{pushed}/{given}".rstrip("/")


def options(arguments: Mapping[str, str]) -> list[str]:
    """An option for each argument that is not empty, and one for each pair in `set`."""
    return [
        f"--{name.replace('_', '-')}={value}"
        for name, text in arguments.items()
        for value in (_pairs(text) if name == "set" else [text])
        if value
    ]


def _pairs(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise LaunchError(f"set:= is not KEY=VALUE pairs separated by spaces: {error}.") from None


def invocation(python: str, words: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """The command line, and the variables that it needs, to run `industrynav` with these words.

    Launch prints and logs the command line of a process that fails. Options may hold a credential, so they
    travel in the environment.
    """
    return [python, "-m", "industrynav_ros", words[0]], {"INDUSTRYNAV_ARGUMENTS": json.dumps([*words[1:]])}


def interpreter(launch_file: Path) -> str:
    """The Python that built the package, once it is seen to have the dependencies."""
    python = _built_with(launch_file.absolute()) or sys.executable
    try:
        probe = subprocess.run([python, "-c", _PROBE], capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        raise LaunchError(f"{python}, which built industrynav_ros, no longer starts. {_FIX}") from None
    if missing := probe.stdout.strip():
        raise LaunchError(f"{python} lacks dependencies of industrynav_ros, such as {missing}. {_FIX}")
    return python


def _built_with(launch_file: Path) -> str | None:
    """Read the first line of the command that colcon installed. A checkout has none."""
    for prefix in launch_file.parents[3:4]:  # PREFIX/share/industrynav_ros/launch/FILE
        command = prefix / "lib" / "industrynav_ros" / "industrynav"
        if command.is_file():
            return command.read_text().partition("\n")[0].removeprefix("#!").strip('" ')
    return None
