"""Checking a launch file's arguments, and asking our own interpreter for their layout."""

import difflib
import json
import shlex
import subprocess
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.ros.launching.layout import Layout

_FIX = "From the workspace's root, run scripts/workspace of the industrynav_ros checkout, then launch again."


def refuse_unknown(assignments: Iterable[str], known: Collection[str]) -> None:
    """Launch ignores a misspelt `name:=value`, which would score another run than the one asked for."""
    for name in (assignment.partition(":=")[0] for assignment in assignments):
        if name not in known and not name.startswith("launch-prefix"):
            nearest = difflib.get_close_matches(name, known, n=1)
            advice = f"Did you mean '{nearest[0]}'?" if nearest else f"A setting goes in set:='{name}=VALUE'."
            raise InputError(f"Unknown launch argument '{name}'. {advice}")


def namespace_under(pushed: str, given: str) -> str:
    """Our namespace below one that a parent has pushed. An absolute one stays, as for any node."""
    if given.startswith("/") or not pushed.strip("/"):
        return given
    if f"{pushed}/".endswith(f"/{given.rstrip('/')}/"):  # The parent's own argument, which it has pushed.
        return pushed
    return f"{pushed}/{given}".rstrip("/")


def pairs_in(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise InputError(f"set:= is not KEY=VALUE pairs separated by spaces: {error}.") from None


def ask_for_layout(
    program: Sequence[str],
    command: str,
    arguments: Mapping[str, str],
    parameters: Sequence[Any],
    is_included: bool,
) -> tuple[Layout, str]:
    """The layout, and what `program`, the `industrynav` command, had to say. It checks every setting.

    `parameters` are paths of files, and pairs of a name and a value. All goes through a pipe, since an
    argument may hold a credential.
    """
    request = {
        "command": command,
        "arguments": {name: text for name, text in arguments.items() if text and name != "set"},
        "pairs": pairs_in(arguments.get("set", "")),
        "parameters": parameters,
        "is_included": is_included,
    }
    try:
        answer = subprocess.run(
            [*program, "layout"], input=json.dumps(request).encode(), capture_output=True, check=False
        )
    except OSError:
        raise IndustryNavError(f"The Python that built industrynav_ros no longer starts. {_FIX}") from None
    said = answer.stderr.decode(errors="replace").strip()
    if answer.returncode:
        raise IndustryNavError(said.removeprefix("Error: "))
    return Layout.from_data(json.loads(answer.stdout)), said
