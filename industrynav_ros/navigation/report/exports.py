"""The results as text to paste elsewhere."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from industrynav_ros.harness.escaping import latex, markdown
from industrynav_ros.harness.figures import ends_of, mean_of, short_name
from industrynav_ros.harness.intervals import Interval
from industrynav_ros.navigation.metrics import HEADLINE_METRICS, METRICS
from industrynav_ros.navigation.report.methods import NOT_THE_PAPERS_SCENES, methods_paragraph
from industrynav_ros.navigation.report.pairs import Pair, baselines, pairs_against, unlike_rows
from industrynav_ros.navigation.report.results import Row, cautions
from industrynav_ros.navigation.summary import csv_text


@dataclass(frozen=True)
class Export:
    title: str
    file_name: str
    write: Callable[[Sequence[Row]], str]


def _csv(rows: Sequence[Row]) -> str:
    head = ["label", "tags", "scored", "planned", *_columns(METRICS), "shortfall", "worlds", "notes"]
    return csv_text([head, *map(_row_line, rows)])


def _row_line(row: Row) -> list[object]:
    named = [row.label, "; ".join(row.manifest.tags), len(row.scored), row.planned]
    return [*named, *_numbers(row.intervals.values()), row.shortfall, row.worlds, " ".join(row.notes)]


def _differences(rows: Sequence[Row]) -> str:
    head = ["label", "baseline", "scored", "planned", *_columns(HEADLINE_METRICS), "differs_in", "refusal"]
    pairs = (pair for baseline in baselines(rows) for pair in pairs_against(baseline, rows))
    return csv_text([[*head, "shortfall", "worlds", "tags", "baseline_tags"], *map(_pair_line, pairs)])


def _pair_line(pair: Pair) -> list[object]:
    numbers = _numbers(map(pair.differences.get, HEADLINE_METRICS))
    named = [pair.row.label, pair.baseline.label, pair.scored, pair.planned]
    tags = ("; ".join(row.manifest.tags) for row in (pair.row, pair.baseline))
    return [*named, *numbers, "; ".join(pair.changes), pair.refusal, pair.shortfall, pair.worlds, *tags]


def _columns(metrics: Iterable[str]) -> list[str]:
    return [f"{name}{end}" for name in metrics for end in ("", "_low", "_high")]


def _numbers(intervals: Iterable[Interval | None]) -> list[float | None]:
    triples = ((found.mean, found.low, found.high) if found else (None,) * 3 for found in intervals)
    return [None if value is None else round(value, 6) + 0.0 for triple in triples for value in triple]


def _markdown(rows: Sequence[Row]) -> str:
    lines = [
        ["Planner", "Scored", *(_head(name, str, "↑", "↓") for name in HEADLINE_METRICS)],
        [":--", *["--:"] * (1 + len(HEADLINE_METRICS))],
        *(
            [markdown(row.tagged_label), row.tally, *(" ".join(c).strip() for c in _cells(row))]
            for row in rows
        ),
    ]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines) + f"\n{markdown(_caption(rows))}\n"


def _latex(rows: Sequence[Row]) -> str:
    heads = [_head(name, latex, r"$\uparrow$", r"$\downarrow$") for name in HEADLINE_METRICS]
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}.",
        r"\begin{table}[t]",
        r"\centering\small",
        rf"\caption{{{latex(_caption(rows))}}}",
        r"\smallskip\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{lr{'c' * len(heads)}}}",
        r"\toprule",
        _latex_line(["Planner", "Scored", *heads]),
        r"\midrule",
        *(line for row in rows for line in _latex_row(row)),
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _latex_row(row: Row) -> list[str]:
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


def _head(metric: str, escaped: Callable[[str], str], up: str, down: str) -> str:
    unit, arrow = METRICS[metric].unit, up if METRICS[metric].higher_is_better else down
    name = short_name(metric)
    return f"{escaped(f'{name} ({unit})' if unit else name)} {arrow}"


def _cells(row: Row) -> list[tuple[str, str]]:
    return [
        (mean_of(row.intervals[name], name), ends_of(row.intervals[name], name)) for name in HEADLINE_METRICS
    ]


def _caption(rows: Sequence[Row]) -> str:
    opening = "Means over the episodes scored out of those planned, with 95% intervals over worlds and tasks."
    meaning = "safe_SR is success with no contact of any kind. Contacts with people are per episode."
    return " ".join(
        filter(None, [opening, meaning, *cautions(rows), unlike_rows(rows), NOT_THE_PAPERS_SCENES])
    )


EXPORTS: Mapping[str, Export] = {
    "csv": Export("CSV", "table.csv", _csv),
    "markdown": Export("Markdown", "table.md", _markdown),
    "latex": Export("LaTeX", "table.tex", _latex),
    "differences": Export("CSV", "differences.csv", _differences),
    "methods": Export("Text", "methods.txt", lambda rows: methods_paragraph(rows) + "\n"),
    "methods-latex": Export("LaTeX", "methods.tex", lambda rows: latex(methods_paragraph(rows)) + "\n"),
}
