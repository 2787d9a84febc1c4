"""report.html, exports and videos of finished or running evaluations.

The page is one file with every table. It opens from disk, and loads an episode when it is asked for.
"""

import logging
import math
import os
import shlex
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from industrynav_ros.core.errors import IndustryNavError, InputError, unknown
from industrynav_ros.core.files import user_path, writing
from industrynav_ros.core.outputs import require_replaceable, write_with_checksum
from industrynav_ros.harness.exports import TABLES, Export, exporter, latex
from industrynav_ros.harness.manifest import sha256
from industrynav_ros.harness.page import render_page
from industrynav_ros.harness.run_folder import folder_name
from industrynav_ros.harness.scoring import counted
from industrynav_ros.navigation.metrics import METRICS
from industrynav_ros.navigation.outcomes import UNJUDGED
from industrynav_ros.navigation.report import scatter
from industrynav_ros.navigation.report.breakdowns import against_clean, by_difficulty, by_world
from industrynav_ros.navigation.report.floors import FloorPlan, read_floors
from industrynav_ros.navigation.report.methods import methods_paragraph
from industrynav_ros.navigation.report.player import write_player
from industrynav_ros.navigation.report.previews import previews
from industrynav_ros.navigation.report.story import DEPTH_SCALE, depth_colours
from industrynav_ros.navigation.report.trajectory import draw_trajectories
from industrynav_ros.navigation.results import (
    OUTCOMES,
    TAG_MEANINGS,
    NavigationRow,
    load_rows,
)
from industrynav_ros.navigation.run_folder import NavigationRun

Place = str | Path
_LONGEST_NAME = 60
EXPORTS: Mapping[str, Export] = {
    **TABLES,
    "methods": Export("Text", "methods.txt", lambda rows: methods_paragraph(rows) + "\n"),
    "methods-latex": Export("LaTeX", "methods.tex", lambda rows: latex(methods_paragraph(rows)) + "\n"),
}
FRAME_SECONDS = 15.0
_DANGERS = ("contacts_person", "field_violations", "people_delay", "CR", "WR", "personal_share")
_THEMES = {
    "Contacts": ("contacts",),
    "Nearness": ("min_", "intimate_", "personal_", "field_", "people_"),
    "Model calls": ("invalid_", "latency", "prompt_", "reply_", "cost"),
}
"""How the names of each theme's metrics begin. The rest are about the route."""


log = logging.getLogger(__name__)


def make_report(*runs: Place, out: Place | None = None) -> Path:
    """Write report.html for one run folder, or a comparison of several, as `industrynav report` does.

    Args:
        *runs: Folders that `evaluate` or `drive_robot` wrote. They may be unfinished.
        out: The folder to write into. By default it is the one run's own, or else one under `runs/`.

    Returns:
        The page's path. Its player needs the folder `report` beside it.

    Raises:
        InputError: A folder holds no run or a damaged one, or `out` holds another run or another's page.
    """
    folders, destination = _find(runs), _destination(runs, out)
    if not (NavigationRun(destination).holds_results() or (out is None and len(runs) > 1)):
        require_replaceable(destination / "report.html")
    return write_report(folders, destination, frame_seconds=math.inf)


def export_report(runs: Sequence[Place], kind: str) -> str:
    return exporter(kind, EXPORTS)(load_rows(_find(runs)))


def illustrate(out: NavigationRun, seconds: float = math.inf) -> None:
    """Draw a run's trajectories and write its report, each in so many seconds.

    The scores are stored already, so a machine that cannot draw or has no room fails no run here.
    """
    draw = partial(draw_trajectories, seconds=seconds)
    report = partial(write_report, out=out.path, frame_seconds=min(seconds, FRAME_SECONDS))
    try:
        for what, make in (("trajectories", draw), ("report", report)):
            try:
                make(out.runs())
            except IndustryNavError as error:
                log.warning("Could not make the %s. %s", what, error)
    finally:
        previews.clear()


def make_video(runs: Sequence[Place], episode: str, out: Place | None = None) -> list[Path]:
    """A video of this episode for each row in which it has ended."""
    from industrynav_ros.navigation.report.video import write_video

    folders, destination = _find(runs), _destination(runs, out)
    rows = load_rows(folders)
    if episode not in (planned := {name for row in rows for name in row.planned_ids}):
        raise InputError(unknown("episode", episode, planned))
    if not (found := [(row, result) for row in rows for result in row.results if result.id == episode]):
        raise InputError(f"{episode} has not ended yet. Wait for it, or run the same `eval` again.")
    names = [folder_name(row.label)[:_LONGEST_NAME] for row, _ in found]
    if len(set(names)) < len(names):
        names = [f"{number}-{name}" for number, name in enumerate(names, 1)]
    paths = [destination / f"{name}-{episode}.mp4" for name in names]
    for path in paths:
        require_replaceable(path)
    return [write_video(row, result, path) for path, (row, result) in zip(paths, found, strict=True)]


def _find(runs: Sequence[Place]) -> list[NavigationRun]:
    if not runs:
        raise InputError("Give at least one run folder.")
    found = []
    for path in map(_resolved, runs):
        if not (own := NavigationRun(path).runs()):
            fault = "is no run folder: it has no run.json" if os.path.exists(path) else "does not exist"  # noqa: PTH110
            raise InputError(f"{path} {fault}. Give the --out of an `industrynav eval`.")
        found += own
    return list(dict.fromkeys(found))


def _destination(runs: Sequence[Place], out: Place | None) -> Path:
    paths = sorted(set(map(_resolved, runs)))
    if out is None:
        # The same runs get the same folder, so that what was made for them before is used again.
        name = f"comparison-{sha256(ascii([str(path) for path in paths]))[:8]}"
        return paths[0] if len(paths) == 1 else _resolved(Path("runs", name))
    folder = _resolved(out)
    with writing(folder):
        if folder.is_file() or (folder.suffix.lower() in (".html", ".mp4") and not folder.is_dir()):
            raise InputError(f"--out {out} names a file. Name the folder to write into.")
    if (other := NavigationRun(folder)).holds_results() and set(other.runs()) != set(_find(runs)):
        raise InputError(f"--out {out} is another run, whose report would be lost. Name a new folder.")
    return folder


def _resolved(place: Place) -> Path:
    return Path(os.path.realpath(user_path(place)))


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
    in_words = any(row.manifest.search_budgets for row in rows)
    possible = {"safety stop": on_robots, "wrong place": in_words, UNJUDGED: on_robots and in_words}
    dangers, further = [name for name in _DANGERS if name in measured], defaultdict(list)
    for name in measured:
        if name not in rows[0].scoring.headline:
            theme = next((theme for theme, starts in _THEMES.items() if name.startswith(starts)), "Route")
            further[theme].append(name)
    return {
        "lead": success,
        "tags": {tag: text for tag, text in TAG_MEANINGS.items() if any(tag in row.tags for row in rows)},
        "against_clean": against_clean(rows),
        "further": further,
        "worlds": by_world(rows),
        "difficulties": by_difficulty(rows, rated),
        "plots": {name: scatter.scatter(rows, name, success) for name in dangers},
        "danger_titles": [METRICS[name].title for name in dangers],
        "headline_names": [METRICS[name].short or name for name in rows[0].scoring.headline],
        "methods": methods_paragraph(rows),
        "OUTCOMES": [outcome for outcome in OUTCOMES if possible.get(outcome, True)],
        "CANVAS": scatter.CANVAS,
        "FRAME": scatter.FRAME,
        "DEPTH_SCALE": DEPTH_SCALE,
        "DEPTH_COLOURS": [f"#{bytes(colour[::-1]).hex()}" for colour in depth_colours()[::17].tolist()],
    }
