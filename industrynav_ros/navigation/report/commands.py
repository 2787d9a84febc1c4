"""Reports of finished or running evaluations."""

import logging
import math
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from industrynav_ros.core.errors import IndustryNavError, InputError, unknown
from industrynav_ros.core.files import user_path, writing
from industrynav_ros.core.outputs import require_replaceable
from industrynav_ros.harness.exports import exporter
from industrynav_ros.harness.manifest import sha256
from industrynav_ros.harness.run_folder import folder_name
from industrynav_ros.navigation.report.page import EXPORTS, FRAME_SECONDS, write_report
from industrynav_ros.navigation.report.trajectory import draw_trajectories
from industrynav_ros.navigation.results import EpisodeResult, NavigationRow, load_rows
from industrynav_ros.navigation.run_folder import NavigationRun

Place = str | Path
_LONGEST_NAME = 60
log = logging.getLogger(__name__)


def make_report(*runs: Place, out: Place | None = None) -> Path:
    """Write report.html for one run folder, or a comparison of several, and return its path.

    One folder's report goes into that folder unless `out` names another, and a comparison under `runs/`.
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
    for what, make in (("trajectories", draw), ("report", report)):
        try:
            make(out.runs())
        except IndustryNavError as error:
            log.warning("Could not make the %s. %s", what, error)


def make_video(runs: Sequence[Place], episode: str, out: Place | None = None) -> list[Path]:
    """A video of this episode for each row in which it has ended."""
    from industrynav_ros.navigation.report.video import write_video

    folders, destination = _find(runs), _destination(runs, out)
    found = _ended(load_rows(folders), episode)
    names = [folder_name(row.label)[:_LONGEST_NAME] for row, _ in found]
    if len(set(names)) < len(names):
        names = [f"{number}-{name}" for number, name in enumerate(names, 1)]
    paths = [destination / f"{name}-{episode}.mp4" for name in names]
    for path in paths:
        require_replaceable(path)
    return [write_video(row, result, path) for path, (row, result) in zip(paths, found, strict=True)]


def _ended(rows: Sequence[NavigationRow], episode: str) -> list[tuple[NavigationRow, EpisodeResult]]:
    planned = {name for row in rows for name in row.manifest.episodes}
    if episode not in planned:
        raise InputError(unknown("episode", episode, planned))
    if found := [(row, result) for row in rows for result in row.results if result.episode.id == episode]:
        return found
    raise InputError(f"{episode} has not ended yet. Wait for it, or run the same `eval` again.")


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
