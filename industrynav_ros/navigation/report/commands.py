"""Reports of finished or running evaluations."""

import math
import os
from collections.abc import Sequence
from pathlib import Path

from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.files import user_path, writing
from industrynav_ros.core.seals import require_replaceable
from industrynav_ros.navigation.manifest import sha256
from industrynav_ros.navigation.report.exports import EXPORTS
from industrynav_ros.navigation.report.page import write_report
from industrynav_ros.navigation.report.results import EpisodeResult, Row, load_rows
from industrynav_ros.navigation.run_folder import RunFolder, find_runs, folder_name, holds_results

Place = str | Path
_LONGEST_NAME = 60


def make_report(*runs: Place, out: Place | None = None) -> Path:
    """Write report.html for one run folder, or a comparison of several, and return its path.

    One folder's report goes into that folder unless `out` names another, and a comparison under `runs/`.
    """
    folders, destination = _find(runs), _destination(runs, out)
    if not (holds_results(destination) or (out is None and len(runs) > 1)):
        require_replaceable(destination / "report.html")
    return write_report(folders, destination, frame_seconds=math.inf)


def export_report(runs: Sequence[Place], kind: str) -> str:
    if kind not in EXPORTS:
        raise InputError(unknown("export", kind, EXPORTS))
    return EXPORTS[kind].write(load_rows(_find(runs)))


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


def _ended(rows: Sequence[Row], episode: str) -> list[tuple[Row, EpisodeResult]]:
    planned = {name for row in rows for name in row.manifest.episodes}
    if episode not in planned:
        raise InputError(unknown("episode", episode, planned))
    if found := [(row, result) for row in rows for result in row.results if result.episode.id == episode]:
        return found
    raise InputError(f"{episode} has not ended yet. Wait for it, or run the same `eval` again.")


def _find(runs: Sequence[Place]) -> list[RunFolder]:
    if not runs:
        raise InputError("Give at least one run folder.")
    found = []
    for path in map(_resolved, runs):
        if not (own := find_runs(path)):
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
    if holds_results(folder) and set(find_runs(folder)) != set(_find(runs)):
        raise InputError(f"--out {out} is another run, whose report would be lost. Name a new folder.")
    return folder


def _resolved(place: Place) -> Path:
    return Path(os.path.realpath(user_path(place)))
