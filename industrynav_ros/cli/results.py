"""Results and estimates on the terminal."""

import json
from collections.abc import Sequence

import click

from industrynav_ros.cli.tables import print_table
from industrynav_ros.core.schema import to_data
from industrynav_ros.core.text import one_line
from industrynav_ros.harness.results import table_notes
from industrynav_ros.harness.summary import Summary
from industrynav_ros.navigation.estimate import SECONDS_A_CALL, Estimate, RowEstimate
from industrynav_ros.navigation.metrics import HEADLINE_METRICS, METRICS

_SHOWN = (*HEADLINE_METRICS, "SPL", "path_length")
_HEADS = {"contacts_person": "Person\ncontacts", "AS": "AS\nsteps", "path_length": "Path\nm"}


def print_summary(summary: Summary, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(to_data(summary), indent=2))
        return
    rows = summary.rows or (summary,)
    heads = [_HEADS.get(name, f"{name}\n{METRICS[name].unit}") for name in _SHOWN]
    has_steps = any(row.metrics.get("AS") for row in rows)  # Another robot's bag may give only its path.
    spare = len(_SHOWN) - len(HEADLINE_METRICS) if has_steps else 0
    print_table(["Planner", "Scored", *heads], map(_summary_cells, rows), spare=spare)
    for note in table_notes(
        [row.shortfall for row in rows], {row.label: row.notes for row in rows}, "episode"
    ):
        click.echo(one_line(note), err=True)


def print_gaps(summary: Summary) -> None:
    """Why an episode is not scored, or a metric of the table has no value."""
    for episode, reason in summary.unscored.items():
        click.echo(f"{one_line(episode)} is not scored: {one_line(reason)}", err=True)
    shown = {name: summary.missing[name] for name in _SHOWN if name in summary.missing}
    for reason in dict.fromkeys(shown.values()):
        names = ", ".join(name for name in shown if shown[name] == reason)
        click.echo(f"No {names}: {one_line(reason)}.", err=True)


def print_estimate(estimate: Estimate, as_json: bool, to_stderr: bool) -> None:
    if as_json:
        click.echo(json.dumps(to_data(estimate), indent=2))
        return
    rows = estimate.rows
    cells = [_estimate_cells(row.label, [row]) for row in rows]
    cells += [_estimate_cells("All", rows)] if len(rows) > 1 else []
    if len(rows) > 1 and estimate.highest_cost is not None:  # The rows share cost_limit.
        cells[-1][-1] = _dollars([estimate.highest_cost])
    print_table(["To run", "Episodes", "Calls", "Typical cost", "Ceiling"], cells, to_stderr)
    click.echo(
        f"That is if every episode uses all its steps: about {_duration(estimate.seconds)} "
        f"at {SECONDS_A_CALL:g} s a call.",
        err=to_stderr,
    )
    if any(row.highest_cost for row in rows):
        click.echo(
            "The ceiling is if every reply is also cut, asked for again and billed at each retry. "
            "cost_limit lowers it.",
            err=to_stderr,
        )


def _summary_cells(row: Summary) -> list[str]:
    marks = ", ".join(filter(None, (row.shortfall, *row.tags)))
    values = (_figure(row.metrics.get(name), name) for name in _SHOWN)
    return [f"{row.label} ({marks})" if marks else row.label, f"{row.episodes}/{row.planned}", *values]


def _figure(value: float | None, metric: str) -> str:
    """One contact with a person in 48 episodes must not read as none."""
    return "-" if value is None else f"{value:.{2 if metric == 'contacts_person' else 1}f}"


def _estimate_cells(label: str, rows: Sequence[RowEstimate]) -> list[str]:
    counts = [f"{sum(row.episodes for row in rows):,}", f"{sum(row.calls for row in rows):,}"]
    is_unbounded = any(row.highest_cost is None and row.typical_cost is not None for row in rows)
    ceiling = "none" if is_unbounded else _dollars([row.highest_cost for row in rows])
    return [label, *counts, _dollars([row.typical_cost for row in rows]), ceiling]


def _dollars(amounts: Sequence[float | None]) -> str:
    known = [amount for amount in amounts if amount is not None]
    return f"{'over ' * (len(known) < len(amounts))}${sum(known):,.2f}" if known else "no price set"


def _duration(seconds: float) -> str:
    return f"{seconds / 3600:.1f} hours" if seconds >= 7200 else f"{max(seconds / 60, 1):.0f} min"
