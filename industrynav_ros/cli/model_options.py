"""The options by which `eval` and `robot` name a model."""

import click

model_option = click.option(
    "--model", metavar="NAME", help="A model at the endpoint, or local:NAME. Implies --planner vlm."
)
base_url_option = click.option(
    "--base-url", metavar="URL", help="An OpenAI-compatible endpoint.  [default: OpenRouter]"
)
