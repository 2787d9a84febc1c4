"""report.html: one file with every table, which opens from disk and loads an episode when it is asked for."""

import logging
import shlex
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from industrynav_ros.core.outputs import write_with_checksum
from industrynav_ros.harness.escaping import latex
from industrynav_ros.harness.exports import TABLES, Export
from industrynav_ros.harness.page import render_page
from industrynav_ros.harness.scoring import counted
from industrynav_ros.navigation.metrics import HEADLINE_METRICS, METRICS
from industrynav_ros.navigation.report import scatter
from industrynav_ros.navigation.report.floors import FloorPlan, read_floors
from industrynav_ros.navigation.report.frames import DEPTH_SCALE, depth_colours
from industrynav_ros.navigation.report.methods import methods_paragraph
from industrynav_ros.navigation.report.player import write_player
from industrynav_ros.navigation.results import (
    OUTCOMES,
    TAG_MEANINGS,
    NavigationRow,
    by_difficulty,
    by_world,
    load_rows,
)
from industrynav_ros.navigation.run_folder import NavigationRun

EXPORTS: Mapping[str, Export] = {
    **TABLES,
    "methods": Export("Text", "methods.txt", lambda rows: methods_paragraph(rows) + "\n"),
    "methods-latex": Export("LaTeX", "methods.tex", lambda rows: latex(methods_paragraph(rows)) + "\n"),
}
log = logging.getLogger(__name__)
FRAME_SECONDS = 15.0
_DANGERS = ("contacts_person", "CR", "WR", "personal_share")
_THEMES = {
    "Contacts": ("contacts",),
    "Nearness": ("min_", "intimate_", "personal_"),
    "Model calls": ("invalid_", "latency", "prompt_", "reply_", "cost"),
}
"""How the names of each theme's metrics begin. The rest are about the route."""


def write_report(runs: Sequence[NavigationRun], out: Path, frame_seconds: float = FRAME_SECONDS) -> Path:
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
    template = Path(__file__).with_name("web") / "navigation.j2"
    page = render_page(rows, template, EXPORTS, **_content(rows, floors), player=player, pending=pending)
    write_with_checksum(out / "report.html", page)
    return out / "report.html"


def _content(rows: Sequence[NavigationRow], floors: Mapping[str, FloorPlan]) -> dict[str, Any]:
    rated = {task: difficulty for floor in floors.values() for task, difficulty in floor.difficulties.items()}
    measured = [name for name in METRICS if any(row.intervals[name] for row in rows)]
    success = "safe_SR" if all(row.intervals["safe_SR"] for row in rows if row.scored) else "SR"
    on_robots = any(row.manifest.robot for row in rows)
    return {
        "lead": success,
        "tags": {tag: text for tag, text in TAG_MEANINGS.items() if any(tag in row.tags for row in rows)},
        "further": _by_theme([name for name in measured if name not in HEADLINE_METRICS]),
        "worlds": by_world(rows),
        "difficulties": by_difficulty(rows, rated),
        "plots": {name: scatter.scatter(rows, name, success) for name in _DANGERS if name in measured},
        "methods": methods_paragraph(rows),
        "OUTCOMES": [outcome for outcome in OUTCOMES if on_robots or outcome != "safety stop"],
        "CANVAS": scatter.CANVAS,
        "FRAME": scatter.FRAME,
        "DEPTH_SCALE": DEPTH_SCALE,
        "DEPTH_COLOURS": [f"#{bytes(colour[::-1]).hex()}" for colour in depth_colours()[::17].tolist()],
    }


def _by_theme(metrics: Sequence[str]) -> dict[str, list[str]]:
    themes = defaultdict(list)
    for name in metrics:
        theme = next((theme for theme, starts in _THEMES.items() if name.startswith(starts)), "Route")
        themes[theme].append(name)
    return themes
