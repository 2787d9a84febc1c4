"""report.html: one file with every table, which opens from disk and loads an episode when it is asked for."""

import base64
import logging
import shlex
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment

from industrynav_ros.core.seals import write_sealed
from industrynav_ros.harness.figures import counted, ends_of, mean_of, short_name
from industrynav_ros.harness.templating import page_templates
from industrynav_ros.navigation.metrics import HEADLINE_METRICS, METRICS
from industrynav_ros.navigation.report import scatter
from industrynav_ros.navigation.report.exports import EXPORTS
from industrynav_ros.navigation.report.floors import FloorPlan, read_floors
from industrynav_ros.navigation.report.frames import DEPTH_SCALE, depth_colours
from industrynav_ros.navigation.report.methods import NOT_THE_PAPERS_SCENES, methods_paragraph
from industrynav_ros.navigation.report.pairs import baselines, pairs_against, unlike_rows
from industrynav_ros.navigation.report.player import write_player
from industrynav_ros.navigation.report.results import (
    OUTCOMES,
    TAG_MEANINGS,
    Row,
    by_difficulty,
    by_world,
    cautions,
    load_rows,
)
from industrynav_ros.navigation.run_folder import RunFolder

log = logging.getLogger(__name__)
FRAME_SECONDS = 15.0
_DANGERS = ("contacts_person", "CR", "WR", "personal_share")
_THEMES = {
    "Contacts": ("contacts",),
    "Nearness": ("min_", "intimate_", "personal_"),
    "Model calls": ("invalid_", "latency", "prompt_", "reply_", "cost"),
}
"""How the names of each theme's metrics begin. The rest are about the route."""


def write_report(runs: Sequence[RunFolder], out: Path, frame_seconds: float = FRAME_SECONDS) -> Path:
    """Write the page into `out`. Frames that take longer than `frame_seconds` are left for a later call."""
    rows = load_rows(runs)
    floors = read_floors(rows)
    player = write_player(rows, floors, out, frame_seconds)
    pending = sum(episode["frames"] == "pending" for row in player["rows"] for episode in row["episodes"])
    if pending:
        log.info(
            "The player lacks the frames of %s. Add them with: industrynav report %s",
            counted(pending, "episode"),
            shlex.quote(str(out)),
        )
    page = _templates().get_template("page.j2").render(_content(rows, floors), player=player, pending=pending)
    write_sealed(out / "report.html", page)
    return out / "report.html"


def _content(rows: Sequence[Row], floors: Mapping[str, FloorPlan]) -> dict[str, Any]:
    rated = {task: difficulty for floor in floors.values() for task, difficulty in floor.difficulties.items()}
    measured = [name for name in METRICS if any(row.intervals[name] for row in rows)]
    success = "safe_SR" if all(row.intervals["safe_SR"] for row in rows if row.scored) else "SR"
    return {
        "rows": rows,
        "cautions": [*filter(None, [*cautions(rows), unlike_rows(rows)])],
        "success": success,
        "tags": {
            tag: text for tag, text in TAG_MEANINGS.items() if any(tag in r.manifest.tags for r in rows)
        },
        "further": _by_theme([name for name in measured if name not in HEADLINE_METRICS]),
        "pairs": [pairs_against(row, rows) for row in baselines(rows)],
        "baselines": baselines(rows),
        "worlds": by_world(rows),
        "difficulties": by_difficulty(rows, rated),
        "plots": {name: scatter.scatter(rows, name, success) for name in _DANGERS if name in measured},
        "unscored": [(row, reason, ids) for row in rows for reason, ids in _unscored(row).items()],
        "methods": methods_paragraph(rows),
        "downloads": {kind: (export, _data_url(export.write(rows))) for kind, export in EXPORTS.items()},
    }


def _by_theme(metrics: Sequence[str]) -> dict[str, list[str]]:
    themes = defaultdict(list)
    for name in metrics:
        theme = next((theme for theme, starts in _THEMES.items() if name.startswith(starts)), "Route")
        themes[theme].append(name)
    return themes


def _unscored(row: Row) -> dict[str, list[str]]:
    """The planned episodes that have no score, by reason."""
    ended, reasons = {result.episode.id: result for result in row.results}, defaultdict(list)
    for name in row.manifest.episodes:
        if name not in ended:
            reasons["Not ended when this report was made."].append(name)
        elif not (result := ended[name]).scores:
            reasons[f"{result.outcome.capitalize()}: {result.ending.message}"].append(name)
    return reasons


def _data_url(text: str) -> str:
    return f"data:application/octet-stream;base64,{base64.b64encode(text.encode(errors='replace')).decode()}"


@cache
def _templates() -> Environment:
    templates = page_templates(Path(__file__).with_name("web"))
    templates.filters.update(mean_of=mean_of, ends_of=ends_of, short_name=short_name)
    templates.globals.update(
        METRICS=METRICS,
        HEADLINE_METRICS=HEADLINE_METRICS,
        OUTCOMES=OUTCOMES,
        NOT_THE_PAPERS_SCENES=NOT_THE_PAPERS_SCENES,
        CANVAS=scatter.CANVAS,
        FRAME=scatter.FRAME,
        DEPTH_SCALE=DEPTH_SCALE,
        DEPTH_COLOURS=[f"#{bytes(colour[::-1]).hex()}" for colour in depth_colours()[::17].tolist()],
    )
    return templates
