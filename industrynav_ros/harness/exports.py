"""The results as text to paste elsewhere."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.harness.escaping import csv_text, latex, markdown
from industrynav_ros.harness.intervals import Interval
from industrynav_ros.harness.results import Pair, RowResults, baselines, cautions, pairs_against, unlike_rows
from industrynav_ros.harness.scoring import Scoring

Rows = Sequence[RowResults[Any]]


@dataclass(frozen=True)
class Export:
    title: str
    file_name: str
    write: Callable[[Sequence[Any]], str]


def _csv(rows: Rows) -> str:
    columns = _columns(rows[0].scoring.metrics)
    head = ["label", "tags", "scored", "planned", *columns, "shortfall", "worlds", "notes"]
    return csv_text([head, *map(_row_line, rows)])


def _row_line(row: RowResults[Any]) -> list[object]:
    named = [row.label, "; ".join(row.tags), len(row.scored), row.planned]
    return [*named, *_numbers(row.intervals.values()), row.shortfall, row.worlds, " ".join(row.notes)]


def _differences(rows: Rows) -> str:
    columns = _columns(rows[0].scoring.headline)
    head = ["label", "baseline", "scored", "planned", *columns, "differs_in", "refusal"]
    pairs = (pair for baseline in baselines(rows) for pair in pairs_against(baseline, rows))
    return csv_text([[*head, "shortfall", "worlds", "tags", "baseline_tags"], *map(_pair_line, pairs)])


def _pair_line(pair: Pair) -> list[object]:
    numbers = _numbers(map(pair.differences.get, pair.row.scoring.headline))
    named = [pair.row.label, pair.baseline.label, pair.scored, pair.planned]
    tags = ("; ".join(row.tags) for row in (pair.row, pair.baseline))
    return [*named, *numbers, "; ".join(pair.changes), pair.refusal, pair.shortfall, pair.worlds, *tags]


def _columns(metrics: Iterable[str]) -> list[str]:
    return [f"{name}{end}" for name in metrics for end in ("", "_low", "_high")]


def _numbers(intervals: Iterable[Interval | None]) -> list[float | None]:
    triples = ((found.mean, found.low, found.high) if found else (None,) * 3 for found in intervals)
    return [None if value is None else round(value, 6) + 0.0 for triple in triples for value in triple]


def _markdown(rows: Rows) -> str:
    scoring = rows[0].scoring
    lines = [
        [scoring.row, "Scored", *_heads(scoring, str, "↑", "↓")],
        [":--", *["--:"] * (1 + len(scoring.headline))],
    ]
    for row in rows:
        cells = [" ".join(cell).strip() for cell in _cells(row)]
        lines.append([markdown(row.tagged_label), row.tally, *cells])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines) + f"\n{markdown(_caption(rows))}\n"


def _latex(rows: Rows) -> str:
    heads = _heads(rows[0].scoring, latex, r"$\uparrow$", r"$\downarrow$")
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}.",
        r"\begin{table}[t]",
        r"\centering\small",
        rf"\caption{{{latex(_caption(rows))}}}",
        r"\smallskip\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{lr{'c' * len(heads)}}}",
        r"\toprule",
        _latex_line([rows[0].scoring.row, "Scored", *heads]),
        r"\midrule",
        *(line for row in rows for line in _latex_row(row)),
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _latex_row(row: RowResults[Any]) -> list[str]:
    """Intervals go under their means, so that the table fits the width of a page."""
    means, ends = zip(*_cells(row), strict=True)
    small = [rf"{{\scriptsize {latex(text)}}}" for text in (", ".join(row.marks), "", *ends)]
    return [
        # The braces keep a label that opens with a parenthesis from being read as an argument of a rule.
        _latex_line([f"{{{latex(row.label)}}}", row.tally, *map(latex, means)]) + "[-2pt]",
        _latex_line(small) + "[2pt]",
    ]


def _latex_line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _heads(scoring: Scoring, escaped: Callable[[str], str], up: str, down: str) -> list[str]:
    heads = []
    for name in scoring.headline:
        metric = scoring.metrics[name]
        text = f"{metric.short or name} ({metric.unit})" if metric.unit else metric.short or name
        heads.append(f"{escaped(text)} {up if metric.higher_is_better else down}")
    return heads


def _cells(row: RowResults[Any]) -> list[tuple[str, str]]:
    shown = ((row.scoring.metrics[name], row.intervals[name]) for name in row.scoring.headline)
    return [(metric.mean_of(found), metric.ends_of(found)) for metric, found in shown]


def _caption(rows: Rows) -> str:
    scoring = rows[0].scoring
    opening = (
        f"Means over the {scoring.case}s scored out of those planned, "
        f"with 95% intervals over {scoring.resampled}."
    )
    sentences = [opening, scoring.meaning, *cautions(rows), unlike_rows(rows), scoring.caveat]
    return " ".join(filter(None, sentences))


TABLES: Mapping[str, Export] = {
    "csv": Export("CSV", "table.csv", _csv),
    "markdown": Export("Markdown", "table.md", _markdown),
    "latex": Export("LaTeX", "table.tex", _latex),
    "differences": Export("CSV", "differences.csv", _differences),
}


def exporter(kind: str, exports: Mapping[str, Export] = TABLES) -> Callable[[Sequence[Any]], str]:
    """The function that writes this kind of text from rows."""
    if kind.lower() not in exports:
        raise InputError(unknown("export", kind, exports))
    return exports[kind.lower()].write
