"""Writes a folder in the data set's layout, world by world, so that an interrupted run can resume."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
from numpy.typing import NDArray

from industrynav_ros.core.camera import to_millimetres
from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.files import write_atomically, writing
from industrynav_ros.core.json_files import read_json, require_format, write_json
from industrynav_ros.core.outputs import locked
from industrynav_ros.qa.generate.frames import QUESTIONS_PER_WORLD, WorldPlan, generate_frames
from industrynav_ros.qa.pictures import Pictures
from industrynav_ros.qa.records import Record, read_records, write_records
from industrynav_ros.world.kit.catalog import KIT_VERSION

FORMAT = 1
GENERATOR_VERSION = 1
"""Rises when the same seed would give other questions."""
SPLITS = ("train", "val", "test")
MAX_QUESTIONS = 1_000_000
WIDTHS = range(320, 3841)
_MANIFEST = "generated.json"


def generate_dataset(
    out: Path,
    questions: Mapping[str, int],
    seed: int = 0,
    width: int = 960,
    progress: Callable[[int], None] = lambda _: None,
) -> list[Path]:
    """Write this many questions for each split, and return the question files.

    `progress` hears how many more questions are done. A split with none is left as it is.
    """
    _check(questions, width)
    size, written = (width, width * 9 // 16), []
    made_by = {"generator": GENERATOR_VERSION, "kit": KIT_VERSION, "seed": seed, "width": width}
    splits = [split for split in SPLITS if questions.get(split)]
    _require_ours(out, splits, made_by)
    with locked(out / ".lock", out):
        write_json(out / _MANIFEST, {"format": FORMAT, **made_by})
        for split in splits:
            with writing(out):
                (out / split / "parts").mkdir(parents=True, exist_ok=True)  # It marks the split as ours.
            starts = enumerate(range(0, questions[split], QUESTIONS_PER_WORLD))
            plans = [
                WorldPlan(seed, split, i, min(QUESTIONS_PER_WORLD, questions[split] - at), size)
                for i, at in starts
            ]
            for plan in plans:
                _make_world(out, plan)
                progress(plan.questions)
            written += _join(out, split, plans)
    return written


def _check(questions: Mapping[str, int], width: int) -> None:
    for split, number in questions.items():
        if split not in SPLITS:
            raise InputError(unknown("split", split, SPLITS))
        if not 0 <= number <= MAX_QUESTIONS:
            raise InputError(f"{split}: Ask for 0 to {MAX_QUESTIONS:,} questions, not {number}.")
    if not any(questions.values()):
        raise InputError("Ask for at least one question, for train, val or test.")
    if width not in WIDTHS:
        raise InputError(f"Give a width from {WIDTHS[0]} to {WIDTHS[-1]} pixels, not {width}.")


def _require_ours(out: Path, splits: Sequence[str], made_by: dict[str, int]) -> None:
    path = out / _MANIFEST
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Name a folder for the data set.")
    for split in splits if path.exists() else SPLITS:
        found = [place for place in (*_files(out, split), out / split) if os.path.lexists(place)]
        if found and not (path.exists() and (out / split / "parts").is_dir()):
            raise InputError(
                f"{found[0]} was not generated here, and could be overwritten. Choose another folder."
            )
    if not path.exists():
        return
    stored = read_json(path)
    require_format(stored, FORMAT, path)
    for key, value in made_by.items():
        before = stored.get(key) if isinstance(stored, dict) else None
        if str(before) != str(value):
            raise InputError(
                f"{path} has {key} {before!s:.20}, not {value}. Keep that, or choose another folder."
            )


def _part(out: Path, plan: WorldPlan) -> Path:
    """It is written last, so its presence marks a finished world."""
    return out / plan.split / "parts" / f"{plan.index:04d}-{plan.questions}.json"


def _make_world(out: Path, plan: WorldPlan) -> None:
    part, pictures = _part(out, plan), Pictures(out / plan.split)
    if part.exists():
        return
    _forget_world(out, plan)
    records, frames = [], []
    for frame in generate_frames(plan):
        _write_png(pictures.image_path(frame.image), cv2.cvtColor(frame.rgb, cv2.COLOR_RGB2BGR))
        _write_png(pictures.depth_path(frame.image), to_millimetres(frame.depth))
        records += frame.records
        frames.append(frame.truth)
    truth = {"format": FORMAT, "world": plan.world, "layout": plan.layout, "frames": frames}
    write_json(out / plan.split / "worlds" / f"{plan.index:04d}.json", truth)
    write_records(part, records)


def _forget_world(out: Path, plan: WorldPlan) -> None:
    """Another number of questions gives a world other frames, so what names the old ones goes first."""
    old = list(_part(out, plan).parent.glob(f"{plan.index:04d}-*.json"))
    with writing(out):
        for path in [*_files(out, plan.split), *old] if old else []:
            path.unlink(missing_ok=True)


def _write_png(path: Path, pixels: NDArray[Any]) -> None:
    write_atomically(path, cv2.imencode(".png", pixels)[1].tobytes())


def _files(out: Path, split: str) -> list[Path]:
    """As in the data set, test questions come without their labels."""
    return [out / f"{split}.json", *([out / "test_labels.json"] if split == "test" else [])]


def _join(out: Path, split: str, plans: Sequence[WorldPlan]) -> list[Path]:
    *unlabelled, labelled = files = _files(out, split)
    write_records(labelled, _records(out, plans))
    for path in unlabelled:
        write_records(
            path, (replace(r, category=None, answer=None, freeform=None) for r in _records(out, plans))
        )
    return files


def _records(out: Path, plans: Sequence[WorldPlan]) -> Iterator[Record]:
    for part in (_part(out, plan) for plan in plans):
        for record in read_records(part):
            if not isinstance(record, Record):
                raise InputError(f"{part} is damaged. Delete it and run the same command again. {record}")
            yield record
