"""An embodied run, put in the terms of its page."""

import math
from collections.abc import Mapping, Sequence

from industrynav_ros.report import embodied_page as page
from industrynav_ros.scoring.intervals import Limits, Sample, interval
from industrynav_ros.tasks.embodied.baselines import ORACLE
from industrynav_ros.tasks.embodied.cases import TASKS, Case
from industrynav_ros.tasks.embodied.exact import is_right
from industrynav_ros.tasks.embodied.flight import GOAL_RADIUS, path_of
from industrynav_ros.tasks.embodied.run_folder import EmbodiedRun
from industrynav_ros.tasks.embodied.scoring import Row, groups_of, metrics_of
from industrynav_ros.tasks.embodied.summary import EmbodiedSummary

_UNBOUNDED = {"NE": Limits(0, math.inf), "collisions": Limits(0, math.inf), "CIDEr": Limits(0, 1000)}
_LIMITS = _UNBOUNDED | {"similarity": Limits(-100, 100)}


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
        values = {m: [Sample("", n, row.scores[n][m]) for n in ids if m in row.scores[n]] for m in metrics}
        found = [interval(values[metric], _LIMITS.get(metric, Limits(0, 100))) for metric in metrics]
        lines.append(page.Line(row.label, row.tags, found))
    return page.Table(group, len(ids), metrics, lines)


def _card(run: EmbodiedRun, name: str, case: Case, rows: Sequence[Row]) -> page.Card:
    row = rows[0]
    exchanges = [
        page.Exchange(turn.ask, reply, turn.references[0], is_right(turn, reply))
        for turn, reply in zip(case.turns, row.replies[name], strict=False)
    ]
    if name not in row.flights or case.goal is None:
        return page.Card(name, run.picture(name), exchanges)
    flown = ", ".join(
        f"{step.action or 'invalid'}{' (blocked)' * step.blocked}"
        f"{' (struck by a mover)' if step.struck else ''}"
        for step in row.flights[name]
    )
    told = f"{flown}. It ended {row.scores[name]['NE']:.0f} m from the goal."
    exchange = page.Exchange(str(case.instruction), told, ", ".join(case.route), bool(row.scores[name]["SR"]))
    paths = {"own" if each is row else each.label: path_of(case, each.flights[name]) for each in rows}
    track = page.Track(paths[ORACLE], paths["own"], case.goal, GOAL_RADIUS)
    return page.Card(name, run.picture(name), [exchange], track)
