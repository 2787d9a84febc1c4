"""An embodied run, put in the terms of its page."""

import math
from collections.abc import Mapping, Sequence

from industrynav_ros.city.embodied import page as page
from industrynav_ros.city.embodied.baselines import ORACLE
from industrynav_ros.city.embodied.cases import TASKS, Case
from industrynav_ros.city.embodied.exact import is_right
from industrynav_ros.city.embodied.flight import GOAL_RADIUS, path_of
from industrynav_ros.city.embodied.run_folder import EmbodiedRun
from industrynav_ros.city.embodied.scoring import Row, groups_of, metrics_of
from industrynav_ros.city.embodied.summary import EmbodiedSummary
from industrynav_ros.harness.intervals import CaseValue, Range, interval

_UNBOUNDED = {"NE": Range(0, math.inf), "collisions": Range(0, math.inf), "CIDEr": Range(0, 1000)}
_LIMITS = _UNBOUNDED | {"similarity": Range(-100, 100)}


def write_embodied_report(
    run: EmbodiedRun, summary: EmbodiedSummary, cases: Mapping[str, Case], rows: Sequence[Row]
) -> None:
    groups = groups_of(cases)
    content = page.Content(
        summary=summary,
        problems={**summary.bad, **summary.unscored},
        sources=sorted({case.source for case in cases.values()}),
        credits=sorted({case.credit for case in cases.values()} - {""}),
        tables=[_table(group, ids, rows) for group, ids in groups.items() if ids],
        cards={
            task: [_card(run, name, cases[name], rows) for name in groups[task][: page.MAX_CARDS]]
            for task in TASKS
            if task in groups
        },
    )
    page.write_page(run.path / "report.html", content)


def _table(group: str, ids: Sequence[str], rows: Sequence[Row]) -> page.Table:
    metrics = [metric for metric in metrics_of(group) if any(metric in rows[0].scores[name] for name in ids)]
    lines = []
    for row in rows:
        values = {m: [CaseValue("", n, row.scores[n][m]) for n in ids if m in row.scores[n]] for m in metrics}
        found = [interval(values[metric], _LIMITS.get(metric, Range(0, 100))) for metric in metrics]
        lines.append(page.Line(row.label, row.tags, found))
    return page.Table(group, len(ids), metrics, lines)


def _card(run: EmbodiedRun, name: str, case: Case, rows: Sequence[Row]) -> page.CaseCard:
    row = rows[0]
    exchanges = [
        page.Exchange(turn.ask, reply, turn.references[0], is_right(turn, reply))
        for turn, reply in zip(case.turns, row.replies[name], strict=False)
    ]
    if name not in row.flights or case.goal is None:
        return page.CaseCard(name, run.picture(name), exchanges)
    flown = ", ".join(
        f"{step.action or 'invalid'}{' (blocked)' * step.blocked}"
        f"{' (struck by a mover)' if step.struck else ''}"
        for step in row.flights[name]
    )
    told = f"{flown}. It ended {row.scores[name]['NE']:.0f} m from the goal."
    exchange = page.Exchange(str(case.instruction), told, ", ".join(case.route), bool(row.scores[name]["SR"]))
    paths = {"own" if each is row else each.label: path_of(case, each.flights[name]) for each in rows}
    track = page.FlownTrack(paths[ORACLE], paths["own"], case.goal, GOAL_RADIUS)
    return page.CaseCard(name, run.picture(name), [exchange], track)
