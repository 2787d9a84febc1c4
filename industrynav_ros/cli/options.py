"""The options that several commands have."""

from collections.abc import Callable
from typing import Any

import click

model_option = click.option(
    "--model", metavar="NAME", help="A model at the endpoint, or local:NAME. Implies --planner vlm."
)
base_url_option = click.option(
    "--base-url", metavar="URL", help="An OpenAI-compatible endpoint.  [default: OpenRouter]"
)
config_option = click.option("--config", metavar="FILE", help="A settings file. Options override it.")
record_option = click.option(
    "--record/--no-record", default=None, help="Write a bag for each episode.  [default: record]"
)
summary_option = click.option("--json", "as_json", is_flag=True, help="Print what summary.json holds.")


def set_option(example: str) -> Callable[[Any], Any]:
    told = f"Any setting, such as {example}."
    return click.option("--set", "pairs", metavar="KEY=VALUE", multiple=True, help=told)
