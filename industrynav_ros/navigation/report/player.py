"""The files that the page's player loads on demand.

A page opened from disk may load scripts but not fetch data, so each is a script that hands over a value.
A file is named for the hash of what it is made from: if it exists, it is current. One that came with a
folder from someone else is kept only if it does nothing but hand over its value.
"""

import json
import logging
import os
import re
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from industrynav_ros import __version__
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import read_bytes, write_atomically, writing
from industrynav_ros.core.json_files import MAX_LINES_BYTES, parse_json
from industrynav_ros.harness.manifest import sha256
from industrynav_ros.harness.scoring import counted
from industrynav_ros.messages.bags.storage import bag_files
from industrynav_ros.navigation.records import FIELD_MARGIN
from industrynav_ros.navigation.report.breakdowns import grade_of
from industrynav_ros.navigation.report.floors import FloorPlan
from industrynav_ros.navigation.report.previews import CAMERA_SIZE, DEPTH_SIZE, player_frame, previews
from industrynav_ros.navigation.report.story import read_views, tell
from industrynav_ros.navigation.results import EpisodeResult, NavigationRow

log = logging.getLogger(__name__)
FOLDER = "report"
_OURS = re.compile(r"[0-9a-f]{20}\.(steps\.js|trace\.js|frames\.js|jpg)")
_MOST_THREADS = 8
_LARGEST_KEPT = 2**28
"""Bytes. A larger script is made again, not checked."""
_LAYOUT = 5
"""Rises when the scripts hold something else, so that earlier ones are made again."""
_LONGEST_TRACE = 2**26
"""Bytes. Of a longer one the player shows nothing, since a browser would stall on it."""
_CLOSING = b");\n"


@dataclass(frozen=True)
class _Clip:
    result: EpisodeResult
    key: str
    floor: FloorPlan
    folder: Path

    def file(self, kind: str) -> Path:
        return self.folder / f"{self.key}.{kind}.js"

    @property
    def frames(self) -> str:
        if self.file("frames").exists():
            return "ready"
        return "pending" if bag_files(self.result.folder.bag) else "unrecorded"


def write_player(
    rows: Sequence[NavigationRow], floors: Mapping[str, FloorPlan], out: Path, seconds: float
) -> dict[str, Any]:
    """Write the files that are missing, with at most `seconds` for frames. Returns the player's index."""
    if (folder := out / FOLDER).is_symlink():
        raise InputError(f"{folder} is a link, and a report writes through none. Remove it, or give --out.")
    clips = [[_clip(row, result, floors, folder) for result in row.results] for row in rows]
    distinct = {clip.key: clip for own in clips for clip in own}
    plans = {floor.plan: _copy_plan(floor.plan, folder) for floor in floors.values() if floor.plan}
    _remove_stale(folder, {*distinct, *plans.values()})
    for clip in distinct.values():
        if not clip.file("steps").exists():
            _write_script(clip.file("steps"), _steps(clip))
        if not clip.file("trace").exists():
            _write_trace(clip)
        if frames := previews.frames.get(clip.result.folder.bag):
            _write_script(clip.file("frames"), frames)
    damaged = _write_all_frames([clip for clip in distinct.values() if clip.frames == "pending"], seconds)
    index = []
    for row, own in zip(rows, clips, strict=True):
        index.append({"label": row.label, "episodes": [_entry(clip, plans, damaged) for clip in own]})
    return {"folder": FOLDER, "rows": index}


def _clip(row: NavigationRow, result: EpisodeResult, floors: Mapping[str, FloorPlan], folder: Path) -> _Clip:
    world, source = row.manifest.worlds[result.episode.world], result.folder.path
    files = (source / name for name in ("episode.json", "steps.jsonl"))
    records = [read_bytes(path, MAX_LINES_BYTES) for path in files if path.exists()]
    # The calls are long and only ever appended to, and episode.json holds their latency.
    calls = [path.stat().st_size for path in source.glob("calls.jsonl")]
    traces = [path.stat().st_size for path in source.glob("trace.jsonl") if path.is_file()]
    facts = f"{__version__} {_LAYOUT} {row.manifest.label} {world} {calls} {traces}".encode()
    return _Clip(result, sha256(b"".join([facts, *records]))[:20], floors[world.sha256], folder)


def _entry(clip: _Clip, plans: Mapping[Path, str], damaged: set[str]) -> dict[str, Any]:
    result, episode = clip.result, clip.result.episode
    return {
        "id": episode.id,
        "world": episode.world,
        "task": episode.task,
        "repeat": episode.repeat,
        "outcome": result.outcome if result.scores else "not scored",
        "contacts": result.contacts,
        "key": clip.key,
        "plan": clip.floor.plan and plans[clip.floor.plan],
        "trace": clip.file("trace").exists(),
        "frames": "damaged" if clip.key in damaged else clip.frames,
    }


def _copy_plan(plan: Path, folder: Path) -> str:
    picture = read_bytes(plan)
    key = sha256(picture)[:20]
    if not (copy := folder / f"{key}.jpg").exists():
        write_atomically(copy, picture)
    return key


def _steps(clip: _Clip) -> dict[str, Any]:
    # One prompt is much like the next, so each distinct line is stored once.
    lines: dict[str, int] = {}
    episode, moments = clip.result.episode, []
    for moment in tell(clip.result):
        calls = []
        for call in moment.calls:
            prompt = [lines.setdefault(line, len(lines)) for line in str(call.get("prompt", "")).split("\n")]
            calls.append(
                {"prompt": prompt, **{key: call.get(key) for key in ("reply", "reasoning", "latency")}}
            )
        moments.append({**vars(moment), "pose": [round(value, 3) for value in moment.pose], "calls": calls})
    return {
        "moments": moments,
        "lines": list(lines),
        "bounds": clip.floor.bounds,
        "goal": episode.goal,
        "goalRadius": episode.protocol.goal_radius,
        "radius": episode.protocol.body.radius,
        "fieldMargin": FIELD_MARGIN,
        "region": episode.protocol.warning.model_dump(),
        "difficulty": grade_of(episode),
        "instruction": episode.instruction,
        "destinations": episode.key and [area.outline for area in episode.key.destinations],
        "via": episode.key and [area.outline for area in episode.key.via],
    }


def _write_trace(clip: _Clip) -> None:
    """It goes as one text, which the browser parses when the episode is opened."""
    if (trace := clip.result.folder.trace).is_file():
        try:
            _write_script(clip.file("trace"), read_bytes(trace, _LONGEST_TRACE).decode(errors="replace"))
        except InputError as error:
            log.warning("The player shows no movers for %s. %s", clip.result.episode.id, error)


def _write_all_frames(clips: Sequence[_Clip], seconds: float) -> set[str]:
    """Episodes with contacts come first, and then other failures. Returns the keys of damaged bags."""
    deadline = time.monotonic() + seconds
    ranked = sorted(clips, key=lambda clip: (not clip.result.contacts, clip.result.outcome == "success"))
    if len(ranked) > 50 and seconds > 60:
        log.info(
            "Making the player's frames for %s. A later start goes on where this one stops.",
            counted(len(ranked), "episode"),
        )
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
    try:
        readable = list(pool.map(lambda clip: time.monotonic() >= deadline or _write_frames(clip), ranked))
    finally:
        pool.shutdown(cancel_futures=True)
    return {clip.key for clip, is_readable in zip(ranked, readable, strict=True) if not is_readable}


def _write_frames(clip: _Clip) -> bool:
    result = clip.result
    views = read_views(result.folder.bag, result.episode.protocol.image_size, CAMERA_SIZE, DEPTH_SIZE)
    try:
        frames = list(map(player_frame, views))
    except InputError as error:
        log.warning("The player has no frames for %s. %s", result.episode.id, error)
        return False
    _write_script(clip.file("frames"), frames)
    return True


def _write_script(path: Path, value: object) -> None:
    write_atomically(path, _opening(path) + json.dumps(value, separators=(",", ":")).encode() + _CLOSING)


def _opening(script: Path) -> bytes:
    return f'industrynav.receive("{script.name}",'.encode()


def _is_inert(script: Path) -> bool:
    with suppress(InputError, UnicodeDecodeError):
        text, opening = read_bytes(script, _LARGEST_KEPT), _opening(script)
        parse_json(text[len(opening) : -len(_CLOSING)].decode("ascii"), script)
        return text.startswith(opening) and text.endswith(_CLOSING)
    return False


def _remove_stale(folder: Path, current: set[str]) -> None:
    with writing(folder):
        for path in [path for path in folder.glob("*") if _OURS.fullmatch(path.name)]:
            if path.name.partition(".")[0] not in current or (path.suffix == ".js" and not _is_inert(path)):
                path.unlink(missing_ok=True)
