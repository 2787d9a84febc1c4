"""The results as CSV, Markdown and LaTeX, in which users' and models' text is inert."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.text import one_line
from industrynav_ros.harness.intervals import Interval
from industrynav_ros.harness.results import (
    RowResults,
    baselines,
    cautions,
    pairs_against,
    swept_keys,
    unlike_rows,
)
from industrynav_ros.harness.scoring import Scoring
from industrynav_ros.harness.sweep import shown

Rows = Sequence[RowResults[Any]]


@dataclass(frozen=True)
class Export:
    title: str
    file_name: str
    write: Callable[[Sequence[Any]], str]


def _csv(rows: Rows) -> str:
    columns, keys = _columns(rows[0].scoring.metrics), swept_keys(rows)
    lines: list[list[object]] = [
        [
            "label",
            "tags",
            "scored",
            "planned",
            *columns,
            "shortfall",
            "worlds",
            "notes",
            *(f"sweep.{key}" for key in keys),
        ]
    ]
    for row in rows:
        named = [row.label, "; ".join(row.tags), len(row.scored), row.planned]
        lines.append(
            [*named, *_numbers(row.intervals.values()), row.shortfall, row.worlds, " ".join(row.notes)]
        )
        values = row.sweep.values if row.sweep else {}
        lines[-1] += [_swept_cell(key, values[key]) if key in values else None for key in keys]
    return csv_text(lines)


def _swept_cell(key: str, value: Any) -> object:
    return value if type(value) in (int, float) else shown(key, value)


def _differences(rows: Rows) -> str:
    headline = rows[0].scoring.headline
    head = ["label", "baseline", "scored", "planned", *_columns(headline), "differs_in", "refusal"]
    lines: list[list[object]] = [[*head, "shortfall", "worlds", "tags", "baseline_tags"]]
    for baseline in baselines(rows):
        for pair in pairs_against(baseline, rows):
            named = [pair.row.label, baseline.label, pair.scored, pair.planned]
            remarks = ["; ".join(pair.changes), pair.refusal, pair.shortfall, pair.worlds]
            tags = ["; ".join(pair.row.tags), "; ".join(baseline.tags)]
            lines.append([*named, *_numbers(map(pair.differences.get, headline)), *remarks, *tags])
    return csv_text(lines)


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
    ]
    for row in rows:  # Intervals go under their means, so that the table fits the width of a page.
        means, ends = zip(*_cells(row), strict=True)
        small = [rf"{{\scriptsize {latex(text)}}}" for text in (", ".join(row.marks), "", *ends)]
        # The braces keep a label that opens with a parenthesis from being read as an argument of a rule.
        lines.append(_latex_line([f"{{{latex(row.label)}}}", row.tally, *map(latex, means)]) + "[-2pt]")
        lines.append(_latex_line(small) + "[2pt]")
    lines += [r"\bottomrule", r"\end{tabular}}", r"\end{table}"]
    return "\n".join(lines) + "\n"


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
    cells = ((row.scoring.metrics[name], row.intervals[name]) for name in row.scoring.headline)
    return [(metric.mean_of(found), metric.ends_of(found)) for metric, found in cells]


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


_MARKDOWN_SYNTAX = re.compile(r"[\\`*_{}\[\]<>|~$&#!@]|:(?=\S)|(?<=www)\.")
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    # In braces, these cannot be read as an argument of the line break before them, or join in a ligature.
    **{character: f"{{{character}}}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': "''",
    "\N{LEFT DOUBLE QUOTATION MARK}": "``",
    "\N{RIGHT DOUBLE QUOTATION MARK}": "''",
    "\N{EN DASH}": "--",
    "\N{EM DASH}": "---",
    "\N{MINUS SIGN}": "$-$",
}
_LATEX_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """CSV in which no text can be taken for a spreadsheet formula."""
    text = io.StringIO()
    csv.writer(text).writerows([_no_formula(cell) for cell in row] for row in rows)
    return text.getvalue()


def _no_formula(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def markdown(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", one_line(text))


def latex(text: str) -> str:
    """Plain ASCII, which every engine sets. A character that pdfLaTeX would stop at is shown by its code."""
    text = re.sub(r'(?<![^\s(\[{])"', "\N{LEFT DOUBLE QUOTATION MARK}", one_line(text))
    return "{}".join("".join(map(_latex_character, part)) for part in re.split("(?<=-)(?=-)", text))


def _latex_character(character: str) -> str:
    if character in _LATEX or character.isascii():
        return _LATEX.get(character, character)
    parts = unicodedata.normalize("NFD", character)
    if parts[0].isascii() and parts[1:] in _LATEX_ACCENTS:
        return f"\\{_LATEX_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    return f"(U+{ord(character):04X})"
