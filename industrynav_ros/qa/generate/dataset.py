"""Writes a folder in the data set's layout, world by world, so that an interrupted run can resume."""

import hashlib
import itertools
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import cv2
from numpy.typing import NDArray

from industrynav_ros.core.camera import Depth, Rgb, to_millimetres
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import write_atomically, writing
from industrynav_ros.core.json_files import read_json, require_format, write_json
from industrynav_ros.core.outputs import locked
from industrynav_ros.core.terminal import report_progress
from industrynav_ros.qa.generate.facts import CameraKind, FrameFacts, PlacedCamera, find_regions
from industrynav_ros.qa.generate.questions import Balance, Candidate, phrase
from industrynav_ros.qa.generate.staging_area import Arrangement, Size, build_staging_area, place_camera
from industrynav_ros.qa.pictures import Pictures
from industrynav_ros.qa.records import Record, read_records, write_records
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.generate.layouts import LAYOUTS
from industrynav_ros.world.kit.catalog import KIT_VERSION
from industrynav_ros.world.rng import Rng

FORMAT = 1
GENERATOR_VERSION = 1
"""Rises when the same seed would give other questions."""
SPLITS = ("train", "val", "test")
MAX_QUESTIONS = 1_000_000
WIDTHS = range(320, 3841)
_MANIFEST = "generated.json"
QUESTIONS_PER_WORLD = 100
_CAMERA_KINDS: tuple[CameraKind, ...] = ("raised", "robot")
_ROBOT_FULLNESS = 0.6
"""From near the floor, full buffers would hide nearly everything."""


@dataclass(frozen=True)
class WorldPlan:
    """Everything that determines the frames and questions of one world."""

    seed: int
    split: str
    index: int
    questions: int
    size: Size

    @property
    def world(self) -> str:
        """The world's name, which is also its seed."""
        return f"qa_{self.seed}_{self.split}_{self.index}"

    @property
    def layout(self) -> str:
        return Rng(f"{self.seed}/{self.split}").shuffled(LAYOUTS)[self.index % len(LAYOUTS)]


def generate_dataset(out: Path, questions: Mapping[str, int], seed: int = 0, width: int = 960) -> list[Path]:
    """Write this many questions for each split, and return their files. A split with none is left alone."""
    _check(questions, width)
    size, written, done = (width, width * 9 // 16), [], 0
    made_by = {"generator": GENERATOR_VERSION, "kit": KIT_VERSION, "seed": seed, "width": width}
    splits = [split for split in SPLITS if questions.get(split)]
    _require_ours(out, splits, made_by)
    with locked(out / ".lock", out):
        write_json(out / _MANIFEST, {"format": FORMAT, **made_by})
        for split in splits:
            with writing(out):
                (out / split / "parts").mkdir(parents=True, exist_ok=True)  # It marks the split as ours.
            plans = []
            for index, start in enumerate(range(0, questions[split], QUESTIONS_PER_WORLD)):
                number = min(QUESTIONS_PER_WORLD, questions[split] - start)
                plans.append(plan := WorldPlan(seed, split, index, number, size))
                _make_world(out, plan)
                done += number
                report_progress(done, sum(questions.values()), "questions")
            written += _join(out, split, plans)
    return written


def _check(questions: Mapping[str, int], width: int) -> None:
    for split, number in questions.items():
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
    records: list[Record] = []
    frames = []
    for number, (rgb, depth, camera, candidates, rng) in enumerate(_frames(plan)):
        image = f"{plan.index * QUESTIONS_PER_WORLD + number:06d}.png"
        _write_png(pictures.image_path(image), cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))
        _write_png(pictures.depth_path(image), to_millimetres(depth))
        asked = [_record(plan, image, place, candidate, rng) for place, candidate in enumerate(candidates)]
        records += [record for record, _ in asked]
        frame = {"image": image, "camera": camera.kind, "intrinsics": asdict(camera.intrinsics)}
        matrix = camera.optical_to_map.round(9).tolist()
        frames.append(frame | {"optical_to_map": matrix, "questions": [about for _, about in asked]})
    truth = {"format": FORMAT, "world": plan.world, "layout": plan.layout, "frames": frames}
    write_json(out / plan.split / "worlds" / f"{plan.index:04d}.json", truth)
    write_records(part, records)


def _frames(plan: WorldPlan) -> Iterator[tuple[Rgb, Depth, PlacedCamera, list[Candidate], Rng]]:
    """Render new arrangements until the world has its questions, and yield those that offer any."""
    staging, balance = build_staging_area(plan.world, plan.layout), Balance(plan.questions)
    with closing(Renderer(staging.world)) as renderer:
        for attempt, kind in enumerate(itertools.cycle(_CAMERA_KINDS)):
            if not balance.open_categories:
                return
            rng = Rng(f"{plan.world}/{attempt}")
            scene = Arrangement(staging, rng, _ROBOT_FULLNESS if kind == "robot" else 1.0)
            camera = place_camera(kind, staging, scene.taken, plan.size, rng)
            view = (camera.optical_to_map, camera.intrinsics, scene.states)
            rgb, depth = renderer.view(*view)
            regions = find_regions(scene.subjects, camera, renderer.segment(*view), depth)
            if candidates := balance.choose(FrameFacts(camera, scene.subjects, regions), rng):
                yield rgb, depth, camera, candidates, rng


def _record(
    plan: WorldPlan, image: str, place: int, candidate: Candidate, rng: Rng
) -> tuple[Record, dict[str, Any]]:
    """A question's record, and its family and subjects for the world's file."""
    question, regions, answer, reasoning = phrase(candidate, plan.split == "test", rng)
    name = hashlib.sha256(f"{plan.world}/{image}/{place}".encode()).hexdigest()[:32]
    masks = tuple(region.encoded for region in regions)
    subjects = [{"kind": region.subject.kind, "pose": region.subject.pose.rounded()} for region in regions]
    record = Record(name, image, question, masks, candidate.family.category, answer, reasoning)
    return record, {"id": name, "family": candidate.family.name, "regions": subjects}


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
        write_records(path, (Record(r.id, r.image, r.question, r.masks) for r in _records(out, plans)))
    return files


def _records(out: Path, plans: Sequence[WorldPlan]) -> Iterator[Record]:
    for part in (_part(out, plan) for plan in plans):
        for record in read_records(part):
            if not isinstance(record, Record):
                raise InputError(f"{part} is damaged. Delete it and run the same command again. {record}")
            yield record
