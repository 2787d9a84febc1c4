"""Navigation's progress, results and estimates on the terminal."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from industrynav_ros.cli.terminal import print_json, print_table, progress_bar
from industrynav_ros.core.schema import to_data
from industrynav_ros.core.text import one_line
from industrynav_ros.harness.campaign import Progress
from industrynav_ros.harness.plan import with_cost
from industrynav_ros.harness.results import table_notes
from industrynav_ros.harness.summary import Summary
from industrynav_ros.navigation.metrics import HEADLINE_METRICS, METRICS, scoring_of
from industrynav_ros.navigation.progress import log_ending

if TYPE_CHECKING:  # Printing a table must not load the simulator.
    from industrynav_ros.navigation.estimate import Estimate, RowEstimate
    from industrynav_ros.navigation.plan import NavigationPlan

_SPARE = ("SPL", "path_length")
_SHOWN = (*HEADLINE_METRICS, *_SPARE)
_HEADS = {
    "contacts_person": "Person\ncontacts",
    "AS": "AS\nsteps",
    "path_length": "Path\nm",
    "contacts_at_fault": "At\nfault",
    "field_violations": "In\nfield",
    "people_delay": "Delay\ns",
    "time": "Time\ns",
    "mean_speed": "Speed\nm/s",
    "rule_violations": "Rules\nbroken",
}
_FINE = ("contacts_person", "contacts_at_fault", "field_violations", "mean_speed", "rule_violations")


def print_summary(summary: Summary, as_json: bool) -> None:
    if as_json:
        print_json(to_data(summary))
        return
    rows = summary.rows or (summary,)
    has_driven = {row.metrics.get("field_violations") is not None for row in rows if row.episodes} == {True}
    has_rules = any(row.metrics.get("rule_violations") is not None for row in rows)
    shown = [*scoring_of(has_driven, has_rules).headline, *(() if has_driven else _SPARE)]
    if has_driven and has_rules:  # A narrow terminal drops the last columns.
        shown.insert(-len(_SPARE), shown.pop())
    heads = [_HEADS.get(name, f"{name}\n{METRICS[name].unit}") for name in shown]
    has_steps = any(row.metrics.get("AS") for row in rows)  # Another robot's bag may give only its path.
    spare = len(_SPARE) if has_steps else 0
    print_table(["Planner", "Scored", *heads], (_summary_cells(row, shown) for row in rows), spare=spare)
    shortfalls, notes = [row.shortfall for row in rows], {row.label: row.notes for row in rows}
    for note in table_notes(shortfalls, notes, "episode"):
        click.echo(one_line(note), err=True)


def print_gaps(summary: Summary) -> None:
    """Why an episode is not scored, or a metric of the table has no value."""
    for episode, reason in summary.unscored.items():
        click.echo(f"{one_line(episode)} is not scored: {one_line(reason)}", err=True)
    shown = {name: summary.missing[name] for name in _SHOWN if name in summary.missing}
    for reason in dict.fromkeys(shown.values()):
        names = ", ".join(name for name in shown if shown[name] == reason)
        click.echo(f"No {names}: {one_line(reason)}.", err=True)


def print_estimate(estimate: "Estimate", as_json: bool, to_stderr: bool) -> None:
    from industrynav_ros.navigation.estimate import SECONDS_A_CALL

    if as_json:
        print_json(to_data(estimate))
        return
    rows = estimate.rows
    cells = [_estimate_cells(row.label, [row]) for row in rows]
    cells += [_estimate_cells("All", rows)] if len(rows) > 1 else []
    if len(rows) > 1 and estimate.highest_cost is not None:  # The rows share cost_limit.
        cells[-1][-1] = _dollars([estimate.highest_cost])
    print_table(["To run", "Episodes", "Budget\nsteps", "Calls", "Typical cost", "Ceiling"], cells, to_stderr)
    waiting = duration(estimate.seconds)
    told = f"That is if every episode uses all its steps: about {waiting} at {SECONDS_A_CALL:g} s a call."
    click.echo(told, err=to_stderr)
    if any(row.highest_cost for row in rows):
        click.echo(
            "The ceiling is if every reply is also cut, asked for again and billed at each retry. "
            "cost_limit lowers it.",
            err=to_stderr,
        )


def duration(seconds: float) -> str:
    minutes = max(seconds / 60, 1)
    return f"{minutes / 60:.1f} hours" if minutes >= 120 else f"{minutes:.0f} min"


def _summary_cells(row: Summary, shown: Sequence[str]) -> list[str]:
    marks = ", ".join(filter(None, (row.shortfall, *row.tags)))
    values = (_figure(row.metrics.get(name), name) for name in shown)
    return [f"{row.label} ({marks})" if marks else row.label, f"{row.episodes}/{row.planned}", *values]


def _figure(value: float | None, metric: str) -> str:
    """One contact with a person in 48 episodes must not read as none."""
    return "-" if value is None else f"{value:.{2 if metric in _FINE else 1}f}"


def _estimate_cells(label: str, rows: Sequence["RowEstimate"]) -> list[str]:
    budget = f"{rows[0].max_steps:,}" if len(rows) == 1 else ""
    counts = [f"{sum(row.episodes for row in rows):,}", budget, f"{sum(row.calls for row in rows):,}"]
    is_unbounded = any(row.highest_cost is None and row.typical_cost is not None for row in rows)
    ceiling = "none" if is_unbounded else _dollars([row.highest_cost for row in rows])
    return [label, *counts, _dollars([row.typical_cost for row in rows]), ceiling]


def _dollars(amounts: Sequence[float | None]) -> str:
    known = [amount for amount in amounts if amount is not None]
    if len(known) == len(amounts):
        return f"${sum(known):,.2f}"
    return f"over ${sum(known):,.2f}" if any(known) else "no price set"


@contextmanager
def progress_display(plan: "NavigationPlan") -> Iterator[Callable[[Progress], None]]:
    """Without a terminal, as under `ros2 launch`, only the lines appear."""
    with progress_bar() as bar:
        task = bar.add_task(f"starting the {plan.settings.engine} engine", total=None)

        def show(progress: Progress) -> None:
            activity = f"{len(progress.running)} episodes running"
            if len(progress.running) == 1:
                (((_, episode), steps),) = progress.running.items()
                activity = f"{episode}, step {steps}"
            text = with_cost(f"{progress.scored}/{progress.total} {activity}", progress.spent)
            bar.update(task, total=progress.total, completed=progress.scored, description=text)
            log_ending(progress, len(plan.rows) > 1)

        yield show
