"""report.html of an embodied run: a table for each task, and each case with its views and replies."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from industrynav_ros.city.embodied.baselines import ORACLE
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


@dataclass(frozen=True)
class Exchange:
    ask: str
    reply: str
    reference: str
    is_right: bool | None


@dataclass(frozen=True)
class FlownTrack:
    reference: Sequence[Position]
    flown: Sequence[Position]
    goal: Position
    radius: float

    @property
    def view_box(self) -> str:
        """A square with north up."""
        points = np.array([*self.reference, *self.flown, self.goal])[:, :2] * (1, -1)
        side = np.ptp(points, axis=0).max() + 2.4 * self.radius
        left, top = (points.min(axis=0) + points.max(axis=0) - side) / 2
        return f"{left:.1f} {top:.1f} {side:.1f} {side:.1f}"


@dataclass(frozen=True)
class CaseCard:
    id: str
    picture: Path
    exchanges: Sequence[Exchange]
    track: FlownTrack | None = None

    @property
    def picture_url(self) -> str:
        if not self.picture.is_file():
            return ""
        return (
            f"data:image/jpeg;base64,{base64.b64encode(read_bytes(self.picture, MAX_PICTURE_BYTES)).decode()}"
        )


def write_page(out: RunFolder, rows: Sequence[EmbodiedRow], with_cases: bool) -> None:
    """The cases that it shows are those of the first row."""
    cases = {name: case for row in rows for name, case in row.cases.items()}
    groups = {group: ids for group, ids in groups_of(cases).items() if ids}
    tables = {
        group: [name for name in metrics_of(group) if any(row.intervals[f"{group}/{name}"] for row in rows)]
        for group in groups
    }
    cards = {
        task: [_card(name, rows) for name in groups[task][:MAX_CARDS] if with_cases]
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
    )
    write_atomically(out.path / "report.html", page)


def _card(name: str, rows: Sequence[EmbodiedRow]) -> CaseCard:
    row = rows[0]
    case, picture = row.cases[name], row.run.episode(name).path / PICTURE
    exchanges = [
        Exchange(turn.ask, reply, turn.references[0], is_right(turn, reply))
        for turn, reply in zip(case.turns, row.replies[name], strict=False)
    ]
    if name not in row.flights or case.goal is None:
        return CaseCard(name, picture, exchanges)
    flown = ", ".join(
        f"{step.action or 'invalid'}{' (blocked)' * step.blocked}"
        f"{' (struck by a mover)' if step.struck else ''}"
        for step in row.flights[name]
    )
    told = f"{flown}. It ended {row.by_case[name]['NE']:.0f} m from the goal."
    exchange = Exchange(str(case.instruction), told, ", ".join(case.route), bool(row.by_case[name]["SR"]))
    paths = {"own" if each is row else each.label: path_of(case, each.flights[name]) for each in rows}
    track = FlownTrack(paths[ORACLE], paths["own"], case.goal, GOAL_RADIUS)
    return CaseCard(name, picture, [exchange], track)
