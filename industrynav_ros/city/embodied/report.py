"""report.html of an embodied run: a table for each task, and each case with its views and replies."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from industrynav_ros.city.embodied.cases import TASKS
from industrynav_ros.city.embodied.exact import is_right
from industrynav_ros.city.embodied.flight import GOAL_RADIUS, Position, path_of
from industrynav_ros.city.embodied.scoring import EmbodiedRow, groups_of, metrics_of
from industrynav_ros.core.files import read_bytes, write_atomically
from industrynav_ros.harness.page import render_page
from industrynav_ros.harness.run_folder import RunFolder

PICTURE = "views.jpg"
MAX_CARDS = 50
"""Of each task."""
MAX_PICTURE_BYTES = 2**20


class Exchange(NamedTuple):
    ask: str
    reply: str
    reference: str
    is_right: bool | None


def write_page(out: RunFolder, rows: Sequence[EmbodiedRow], with_cases: bool) -> None:
    """The cases that it shows are those of the first row."""
    cases = {name: case for row in rows for name, case in row.cases.items()}
    groups = {group: ids for group, ids in groups_of(cases).items() if ids}
    tables = {
        group: [name for name in metrics_of(group) if any(row.intervals[f"{group}/{name}"] for row in rows)]
        for group in groups
    }
    cards = {
        task: [_card(name, rows[0]) for name in groups[task][:MAX_CARDS] if with_cases]
        for task in TASKS
        if task in groups
    }
    page = render_page(
        rows,
        Path(__file__).with_name("web") / "embodied.j2",
        models=[row for row in rows if row is rows[0] or not row.is_baseline],
        sources=sorted({case.source for case in cases.values()}),
        credits=sorted({case.credit for case in cases.values()} - {""}),
        groups=groups,
        tables=tables,
        cards=cards,
        most=MAX_CARDS,
        goal_radius=GOAL_RADIUS,
    )
    write_atomically(out.path / "report.html", page)


def _card(name: str, row: EmbodiedRow) -> dict[str, Any]:
    """What the template shows of one case."""
    case, picture = row.cases[name], row.run.episode(name).path / PICTURE
    content = read_bytes(picture, MAX_PICTURE_BYTES) if picture.is_file() else b""
    card = {"id": name, "jpeg": base64.b64encode(content).decode(), "track": None}
    if name not in row.flights or case.goal is None:
        exchanges = [
            Exchange(turn.ask, reply, turn.references[0], is_right(turn, reply))
            for turn, reply in zip(case.turns, row.replies[name], strict=False)
        ]
        return {**card, "exchanges": exchanges}
    flown = ", ".join(
        f"{step.action or 'invalid'}{' (blocked)' * step.blocked}"
        f"{' (struck by a mover)' if step.struck else ''}"
        for step in row.flights[name]
    )
    told = f"{flown}. It ended {row.by_case[name]['NE']:.0f} m from the goal."
    exchange = Exchange(str(case.instruction), told, ", ".join(case.route), bool(row.by_case[name]["SR"]))
    oracle = row.baselines[-1]
    track = _track(path_of(case, oracle.flights[name]), path_of(case, row.flights[name]), case.goal)
    return {**card, "exchanges": [exchange], "track": track}


def _track(reference: list[Position], flown: list[Position], goal: Position) -> dict[str, Any]:
    """Both paths, and a square round them with north up."""
    points = np.array([*reference, *flown, goal])[:, :2] * (1, -1)
    side = np.ptp(points, axis=0).max() + 2.4 * GOAL_RADIUS
    left, top = (points.min(axis=0) + points.max(axis=0) - side) / 2
    view_box = f"{left:.1f} {top:.1f} {side:.1f} {side:.1f}"
    return {"reference": reference, "flown": flown, "goal": goal, "view_box": view_box}
