"""report.html of an embodied run: a table for each task, and each case with its views and replies."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from industrynav_ros.core.files import read_bytes, write_atomically
from industrynav_ros.harness.intervals import Interval
from industrynav_ros.harness.templating import page_templates
from industrynav_ros.navigation.summary import Summary

MAX_CARDS = 50
"""Of each task."""
MAX_PICTURE_BYTES = 2**20
Position = tuple[float, float, float]


@dataclass(frozen=True)
class Line:
    label: str
    tags: Sequence[str]
    values: Sequence[Interval | None]


@dataclass(frozen=True)
class Table:
    group: str
    cases: int
    metrics: Sequence[str]
    lines: Sequence[Line]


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


@dataclass(frozen=True)
class Content:
    summary: Summary
    problems: Mapping[str, str]
    sources: Sequence[str]
    credits: Sequence[str]
    tables: Sequence[Table]
    cards: Mapping[str, Sequence[CaseCard]]
    """By task."""


def write_page(out: Path, content: Content) -> None:
    write_atomically(
        out,
        page_templates(Path(__file__).with_name("web"))
        .get_template("embodied.j2")
        .render(vars(content), most=MAX_CARDS),
    )
