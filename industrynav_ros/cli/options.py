"""The options that several commands share, reading `--set KEY=VALUE`, and completing values in a shell."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import click
from click.shell_completion import CompletionItem

from industrynav_ros.core.errors import InputError

model_option = click.option(
    "--model",
    metavar="NAME",
    help="A model at --base-url, or local:NAME on this machine. Implies --planner vlm.",
)
base_url_option = click.option(
    "--base-url", metavar="URL", help="An OpenAI-compatible endpoint.  [default: OpenRouter]"
)
config_option = click.option("--config", metavar="FILE", help="A YAML file of settings. Options override it.")
record_option = click.option(
    "--record/--no-record", default=None, help="Write a ROS bag for each episode.  [default: record]"
)
summary_option = click.option("--json", "as_json", is_flag=True, help="Print what summary.json holds.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
seed_option = click.option("--seed", metavar="N", default=0, show_default=True, help="Sets all randomness.")
scheduler_option = click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="The Dask cluster for --engine dask.  [default: one on this machine]",
)
export_option = click.option(
    "--export", metavar="KIND", help="Print the scores as csv, markdown or latex, or the paired differences."
)


def run_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """The options with which `qa` and `embodied` choose the models, and where they run."""
    options = [
        click.option("--model", metavar="NAME", help="A model at --base-url, or local:NAME_OR_ADAPTER."),
        base_url_option,
        click.option("--engine", metavar="local|dask", help="Where the work runs.  [default: local]"),
        click.option("--parallel", metavar="N", help="Calls to a served model at once.  [default: 8]"),
        scheduler_option,
        config_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


def set_option(example: str) -> Callable[[Any], Any]:
    told = f"Any setting, such as {example}. It may be repeated."
    return click.option("--set", "pairs", metavar="KEY=VALUE", multiple=True, help=told)


def gather_settings(pairs: Iterable[str], options: Mapping[str, Any]) -> dict[str, Any]:
    """The settings of `--set` pairs and of named options. An option that was given overrides a pair."""
    return dict(map(_setting, pairs)) | {key: value for key, value in options.items() if value is not None}


def keywords_for(
    function: Callable[..., Any], pairs: Iterable[str], given: Mapping[str, Any]
) -> dict[str, Any]:
    """The settings to call `function` with, of which none may be one of its own arguments."""
    from industrynav_ros.core.settings_files import read_settings

    settings = read_settings(None, gather_settings(pairs, given))
    if taken := sorted(settings.keys() & inspect.signature(function).parameters.keys()):
        raise InputError(f"--set {taken[0]}: that is no setting. See --help for the arguments.")
    return settings


def _setting(pair: str) -> tuple[str, Any]:
    from industrynav_ros.core.settings_files import read_value

    key, equals, value = (part.strip() for part in pair.partition("="))
    if not (key and equals):
        name = re.split(r"[^\w.-]", key)[0]  # What follows may be a credential.
        raise InputError(f"--set {name}: write it as KEY=VALUE, such as seed=3.")
    return key, read_value(value, f"--set {key}")


_CHOICES = r"\w+(\|\w+)+"
_PATH = r".*(FILE|DIR|\.[a-z]+)(,\.\.\.)?"


class _Completed(click.types.StringParamType):
    """Plain text, which the settings' schema judges. Where no word fits, the shell may offer files."""

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        listed, comma, last = incomplete.rpartition(",")
        found = [CompletionItem(listed + comma + word) for word in _words(param) if word.startswith(last)]
        takes_files = isinstance(param, click.Argument) or bool(re.fullmatch(_PATH, param.metavar or ""))
        return found or [CompletionItem(incomplete, type="file")] * takes_files


def add_completion(command: click.Command) -> None:
    """Let a shell complete the values of options. Click completes the commands and the options themselves."""
    for parameter in command.params:
        if parameter.type is click.STRING:
            parameter.type = _Completed()


def _words(parameter: click.Parameter) -> Iterable[str]:
    """What can be completed: the shipped names, or else the choices that `--help` shows."""
    if parameter.name in ("world", "worlds", "name_or_file"):
        from industrynav_ros.world.library import shipped_cities, shipped_worlds

        return shipped_worlds() | shipped_cities()
    if parameter.name == "planner":
        from industrynav_ros.navigation.planners.registry import NAMES

        return NAMES
    if parameter.name == "drivers":
        from industrynav_ros.robot.drivers import shipped_drivers

        return shipped_drivers()
    shown = parameter.metavar or ""
    return shown.split("|") if re.fullmatch(_CHOICES, shown) else []
