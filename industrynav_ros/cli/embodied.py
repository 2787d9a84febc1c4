"""`industrynav embodied ...`"""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import industrynav_ros
from industrynav_ros.cli.options import (
    export_option,
    gather_settings,
    keywords_for,
    run_options,
    seed_option,
    set_option,
    summary_option,
)
from industrynav_ros.cli.terminal import meter, print_export, print_json, print_table
from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.core.text import one_line

if TYPE_CHECKING:
    from industrynav_ros.city.embodied.scoring import EmbodiedSummary

_tasks = click.option(
    "--tasks",
    metavar="NAME,...",
    help="Any of description, question, dialogue, navigation, planning.  [default: all]",
)
_MOST_NAMED = 20
log = logging.getLogger(__name__)


@click.group()
def embodied() -> None:
    """Generate, run and score five tasks in a city, from description to navigation."""


@embodied.command()
@click.option("--out", metavar="DIR", required=True, help="The folder of cases. Those in it are kept.")
@click.option("--world", metavar="NAME_OR_FILE", default="riverside", show_default=True, help="A city.")
@_tasks
@click.option("--count", metavar="N", default=20, show_default=True, help="Cases of each task.")
@seed_option
def generate(**options: Any) -> None:
    """Make cases, with references from the geometry of what is in view."""
    with meter():
        files = industrynav_ros.generate_cases(**gather_settings((), options))
    click.echo(f"Cases in {options['out']}: {len(files):,}. Each is a YAML file that you can correct.")


@embodied.command("eval")
@click.argument("cases")
@click.option("--out", metavar="DIR", required=True, help="The run folder. One that exists is resumed.")
@run_options
@_tasks
@click.option("--limit", metavar="N", help="Run only N cases of each task, spread over its kinds.")
@set_option("sheet=true")
@summary_option
def evaluate(
    cases: str, out: str, config: str | None, pairs: tuple[str, ...], as_json: bool, **given: Any
) -> None:
    """Run a model on a folder of cases, beside an oracle and a blind baseline.

    CASES is the --out of `embodied generate`. Without --model only the baselines run, and nothing is spent.
    """
    from industrynav_ros.core.settings_files import read_settings

    settings = keywords_for(industrynav_ros.evaluate_cases, pairs, given)
    if not any(map(read_settings(config, settings).get, ("model", "models"))):
        log.info("No --model is named, so only the baselines run.")
    with meter():
        summary = industrynav_ros.evaluate_cases(cases, out, config=config, **settings)
    _print(summary, out, as_json)
    if left := summary.planned - summary.episodes:
        raise IndustryNavError(f"Not scored yet: {left:,}. Run again with the same --out to go on.")
    if not summary.episodes:
        raise InputError("No case can be used.")


@embodied.command()
@click.argument("run")
@export_option
@summary_option
def score(run: str, export: str | None, as_json: bool) -> None:
    """Compute the metrics of a run again, from its replies and flights.

    RUN is the --out of `embodied eval`.
    """
    from industrynav_ros.city.embodied.product import Embodied

    if export is None:
        _print(industrynav_ros.score_cases(run), run, as_json)
    elif as_json:
        raise click.UsageError("--export prints its text, so it takes no --json.")
    else:
        print_export(Embodied().export(run, export))


def _print(summary: "EmbodiedSummary", run: str, as_json: bool) -> None:
    from industrynav_ros.core.schema import to_data

    if as_json:
        print_json(to_data(summary))
    for row in summary.rows or (summary,):
        if not as_json:
            _print_tables(row)
        _print_gaps(row)
    log.info("The report is %s", Path(run) / "report.html")


def _print_tables(summary: "EmbodiedSummary") -> None:
    """A line for each metric, so that a terminal of any width holds it."""
    rows, metrics = (summary, *summary.baselines), summary.metrics
    for group in (name.removesuffix("/cases") for name in metrics if name.endswith("/cases")):
        names = [name for name in metrics if name.rpartition("/")[0] == group and metrics[name] is not None]
        lines = [
            [name.rpartition("/")[2], *(f"{row.metrics[name]:.1f}" for row in rows)]
            for name in names
            if not name.endswith("/cases")
        ]
        if lines:
            labels = [one_line(row.label).rpartition("/")[2][-28:] for row in rows]
            size = ", ".join(filter(None, [f"{metrics[f'{group}/cases']:,.0f}", summary.shortfall]))
            print_table([f"{group} ({size})".ljust(24), *labels], lines)
    if summary.tags:
        log.info("%s is tagged: %s.", one_line(summary.label), ", ".join(summary.tags))
    for note in summary.notes:
        log.info("%s", note)


def _print_gaps(summary: "EmbodiedSummary") -> None:
    for problems in (summary.bad, summary.unscored):
        for name, problem in list(problems.items())[:_MOST_NAMED]:
            log.warning("%s", one_line(f"{name} is not scored. {problem}"))
        if len(problems) > _MOST_NAMED:
            log.warning("summary.json lists %d more.", len(problems) - _MOST_NAMED)
    for reason in dict.fromkeys(summary.missing.values()):
        log.info(
            "No %s: %s.", ", ".join(name for name, own in summary.missing.items() if own == reason), reason
        )
