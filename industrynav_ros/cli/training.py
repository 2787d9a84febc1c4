"""`industrynav demos` and `industrynav finetune`"""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

import industrynav_ros
from industrynav_ros.cli.options import config_option, json_option, keywords_for, set_option
from industrynav_ros.cli.terminal import meter, print_json

if TYPE_CHECKING:
    from industrynav_ros.models.tuning import Tuned

adapter_option = click.option(
    "--out", metavar="DIR", required=True, help="The adapter's folder. One that exists is resumed."
)
base_option = click.option(
    "--model", metavar="NAME", help="The base model.  [default: HuggingFaceTB/SmolVLM-256M-Instruct]"
)


@click.command("demos")
@click.option(
    "--out", metavar="DIR", required=True, help="The data set's folder. One that exists is resumed."
)
@click.option(
    "--teacher",
    metavar="NAME",
    help="Who drives: bug, oracle, mapper, or your module:Class.  [default: bug]",
)
@click.option("--episodes", metavar="N", help="How many to record.  [default: 100]")
@click.option("--seed", metavar="N", help="Sets the tasks and the detours.  [default: 0]")
@config_option
@set_option("strategy=paper")
@json_option
def demos_command(out: str, config: str | None, pairs: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Record a teacher's steps in new warehouses, as chat records to train a model on."""
    settings = keywords_for(industrynav_ros.generate_demos, pairs, given)
    with meter():
        made = industrynav_ros.generate_demos(out, config=config, **settings)
    if as_json:
        print_json(asdict(made) | {"path": str(made.path)})
    else:
        counts = f"{made.records:,} records, {made.recoveries:,} of them after a detour"
        click.echo(f"{made.path} holds {counts}. Train with: industrynav finetune {made.path} --out ADAPTER")


@click.command("finetune")
@click.argument("demos")
@adapter_option
@base_option
@click.option("--steps", metavar="N", help="Updates of the weights.  [default: 1200]")
@set_option("rank=32")
@json_option
def finetune_command(demos: str, out: str, pairs: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Train a LoRA adapter on a folder of demonstrations, on a GPU if there is one.

    DEMOS is the --out of `industrynav demos`.
    """
    settings = keywords_for(industrynav_ros.finetune_planner, pairs, given)
    with meter():
        tuned = industrynav_ros.finetune_planner(demos, out, **settings)
    print_tuned(tuned, "Drive", as_json)


def print_tuned(tuned: "Tuned", verb: str, as_json: bool) -> None:
    """Print the result of a fine-tune. `verb` says what to do with the adapter."""
    if as_json:
        print_json(asdict(tuned))
    else:
        trained = f"Trained for {tuned.steps:,} steps, to a loss of {tuned.loss:.3f}."
        click.echo(f"{trained} {verb} with --model {tuned.model}")
