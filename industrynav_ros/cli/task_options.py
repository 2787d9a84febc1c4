"""What the commands of `qa` and `embodied` share."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import click

from industrynav_ros.cli.options import gather_settings
from industrynav_ros.core.errors import InputError

model_option = click.option(
    "--model", metavar="NAME", help="A model at the endpoint, or local:NAME_OR_ADAPTER."
)
parallel_option = click.option(
    "--parallel", metavar="N", help="Calls to a served model at once.  [default: 8]"
)
seed_option = click.option("--seed", metavar="N", default=0, show_default=True, help="Sets all randomness.")


def settings_for(
    function: Callable[..., Any], pairs: Iterable[str], given: Mapping[str, Any]
) -> dict[str, Any]:
    """The keywords for `function`, of which none may be one of its own arguments."""
    from industrynav_ros.core.settings_files import read_settings

    settings = read_settings(None, gather_settings(pairs, given))
    if taken := sorted(settings.keys() & inspect.signature(function).parameters.keys()):
        raise InputError(f"--set {taken[0]}: that is no setting. See --help for the arguments.")
    return settings
