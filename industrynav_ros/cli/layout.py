"""`industrynav layout`, by which a launch file has its arguments checked, and learns which nodes to start."""

import json
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from industrynav_ros.cli.options import gather_settings
from industrynav_ros.core.errors import InputError

if TYPE_CHECKING:
    from industrynav_ros.ros.launching.layout import Layout


@click.command("layout", hidden=True)
def layout_command() -> None:
    """Read a launch file's request from standard input, and print the layout as JSON."""
    request = json.load(sys.stdin)
    arguments, pairs = request["arguments"], gather_settings(request["pairs"], {})
    inherited = _from_parameters(request["command"], request["parameters"], arguments.get("namespace"))
    if request["is_included"] and "model" in pairs:
        arguments.pop("model", None)
    elif request["is_included"]:
        _refuse_inherited_model(inherited | arguments)
    options = inherited | pairs | arguments
    with redirect_stdout(sys.stderr):
        layout = _layout(request["command"], options.pop("config", None), options)
    click.echo(json.dumps(asdict(layout)))


def _from_parameters(command: str, sources: list[Any], namespace: str | None) -> dict[str, Any]:
    from industrynav_ros.ros import executables as e
    from industrynav_ros.ros.launching.parameter_files import settings_in

    mode: Any = command if command in ("eval", "robot") else "alone"
    alone = {"sim": [e.SIMULATOR], "replay": [e.REPLAY]}
    nodes = alone.get(command) or [name for name, modes in e.EXECUTABLES.items() if mode in modes]
    keys = {"config", *(key for name in nodes for key in e.EXECUTABLES[name][mode].keys)}
    return settings_in(sources, nodes, namespace or ("/sim" if command == "sim" else None), keys)


def _refuse_inherited_model(inherited: dict[str, Any]) -> None:
    """An included file sees its parent's arguments and parameters, and `model` is often a robot's."""
    is_meant = str(inherited.get("planner")).lower() == "vlm" or inherited.get("base_url")
    if inherited.get("model") and not is_meant:
        raise InputError(
            f"model:={inherited['model']!s:.100} may be an argument of the launch file that includes this "
            "one, so nothing is sent to a hosted service. Pass set:='model=NAME' to the include for a "
            "language model, or set:='model=null' for none."
        )


def _layout(command: str, config: str | None, options: dict[str, Any]) -> "Layout":
    if command == "eval":
        from industrynav_ros.api.evaluation import prepare
        from industrynav_ros.cli.evaluate import introduce
        from industrynav_ros.navigation.settings import load_settings
        from industrynav_ros.ros.launching.layouts import eval_layout

        introduce(plan := prepare(load_settings(config, {"engine": "ros"} | options)))
        return eval_layout(plan)
    if command == "robot":
        from industrynav_ros.api.robot import prepare_robot
        from industrynav_ros.robot.settings import load_robot_settings

        return prepare_robot(load_robot_settings(config, options))[0]
    from industrynav_ros.api.live import prepare_replay, prepare_simulator

    if command == "sim":
        return prepare_simulator(config, options)
    if "bag" not in options:
        raise InputError("Give bag:=... An episode's folder, or its bag.")
    return prepare_replay(options.pop("bag"), options)
