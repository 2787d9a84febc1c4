"""Results and estimates on the terminal."""

import json
from collections.abc import Sequence

import click

from industrynav_ros.cli.tables import print_table
from industrynav_ros.core.schema import to_data
from industrynav_ros.core.text import one_line
from industrynav_ros.runs.estimate import SECONDS_A_CALL, Estimate, RowEstimate
from industrynav_ros.runs.summary import Summary
from industrynav_ros.scoring.metrics import METRICS, PAPER_METRICS

_SHOWN = (*PAPER_METRICS, "SPL", "path_length")


def print_summary(summary: Summary, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(to_data(summary), indent=2))
        return
    heads = [f"{name.replace('path_length', 'Path')} {METRICS[name].unit}".strip() for name in _SHOWN]
    print_table(["Planner", "Scored", *heads], map(_summary_cells, summary.rows or [summary]))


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
    print_table(["To run", "Episodes", "Calls", "Typical replies", "Longest replies"], cells, to_stderr)
    click.echo(
        f"That is if every episode uses all its steps: about {_duration(estimate.seconds)} "
        f"at {SECONDS_A_CALL:g} s a call.",
        err=to_stderr,
    )


def _summary_cells(row: Summary) -> list[str]:
    label = f"{row.label} ({', '.join(row.tags)})" if row.tags else row.label
    values = (row.metrics.get(name) for name in _SHOWN)
    return [label, f"{row.episodes}/{row.planned}", *("-" if v is None else f"{v:.1f}" for v in values)]


def _estimate_cells(label: str, rows: Sequence[RowEstimate]) -> list[str]:
    counts = [f"{sum(row.episodes for row in rows):,}", f"{sum(row.calls for row in rows):,}"]
    return [
        label,
        *counts,
        _dollars([r.typical_cost for r in rows]),
        _dollars([r.highest_cost for r in rows]),
    ]


def _dollars(amounts: Sequence[float | None]) -> str:
    known = [amount for amount in amounts if amount is not None]
    return f"{'over ' * (len(known) < len(amounts))}${sum(known):,.2f}" if known else "no price set"


def _duration(seconds: float) -> str:
    return f"{seconds / 3600:.1f} hours" if seconds >= 7200 else f"{max(seconds / 60, 1):.0f} min"
