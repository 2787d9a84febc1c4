"""Renders the frames of one world, and picks the questions for each."""

import hashlib
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from itertools import count
from typing import Any, NamedTuple

from industrynav_ros.core.camera import Depth, Rgb
from industrynav_ros.qa.generate.facts import FrameFacts, UnclearError
from industrynav_ros.qa.generate.families import FAMILIES, Family, Query
from industrynav_ros.qa.generate.phrasing import phrase
from industrynav_ros.qa.generate.regions import CameraKind, find_regions
from industrynav_ros.qa.generate.staging_area import (
    MOST_IN_BUFFER,
    Arrangement,
    Size,
    StagingArea,
    build_staging_area,
    place_camera,
)
from industrynav_ros.qa.records import Record
from industrynav_ros.qa.values import CATEGORIES, Category
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.generate.layouts import LAYOUTS
from industrynav_ros.world.rng import Rng

MOST_PER_FRAME = 10
_DRAWS = 6
_CATEGORY_LEAD = 3
_FRAMES_PER_SLACK = 24
"""After this many frames, a family or an answer may lead by one more: some worlds seldom offer the rest."""
_ANSWERS: dict[Category, tuple[Hashable, ...]] = {
    "left_right": ("left", "right"),
    "count": tuple(range(MOST_IN_BUFFER + 1)),
}
"""A multiple choice needs no tally, because its regions are shuffled."""

QUESTIONS_PER_WORLD = 100
_CAMERA_KINDS: tuple[CameraKind, ...] = ("raised", "robot")
_ROBOT_FULLNESS = 0.6
"""From near the floor, full buffers would hide nearly everything."""


class Candidate(NamedTuple):
    family: Family
    query: Query

    @property
    def topic(self) -> Hashable:
        return self.query.topic or self.family.name


class Balance:
    """Picks each frame's questions, so that categories, families and answers come equally often."""

    def __init__(self, questions: int) -> None:
        self._quota = Counter(CATEGORIES[i % len(CATEGORIES)] for i in range(questions))
        self._given: Counter[Hashable] = Counter()
        self._frames = 0

    @property
    def open_categories(self) -> list[Category]:
        return [category for category, quota in self._quota.items() if self._given[category] < quota]

    def choose(self, frame: FrameFacts, rng: Rng) -> list[Candidate]:
        candidates, chosen = rng.shuffled(_candidates(frame, rng)), list[Candidate]()
        while len(chosen) < MOST_PER_FRAME and (wanted := list(filter(self._is_wanted, candidates))):
            best = min(wanted, key=lambda candidate: [self._given[key] for key in _keys(candidate)])
            self._given.update(_keys(best))
            chosen.append(best)
            candidates = [candidate for candidate in candidates if candidate.topic != best.topic]
        self._frames += 1
        return chosen

    def _is_wanted(self, candidate: Candidate) -> bool:
        category, family, answer = _keys(candidate)
        kin = [name for name, other in FAMILIES.items() if other.category == category]
        rivals = [(category, value) for value in _ANSWERS.get(candidate.family.category, (None,))]
        slack = 1 + self._frames // _FRAMES_PER_SLACK
        return (
            category in self.open_categories
            and self._lead(category, *self.open_categories) <= _CATEGORY_LEAD
            and self._lead(family, *kin) <= slack
            and self._lead(answer, *rivals) <= slack
        )

    def _lead(self, key: Hashable, *rivals: Hashable) -> int:
        return self._given[key] - min(self._given[rival] for rival in rivals)


def _keys(candidate: Candidate) -> tuple[Hashable, Hashable, Hashable]:
    answer = candidate.query.answer if candidate.family.category in _ANSWERS else None
    return candidate.family.category, candidate.family.name, (candidate.family.category, answer)


def _candidates(frame: FrameFacts, rng: Rng) -> Iterator[Candidate]:
    for family in FAMILIES.values():
        for _ in range(_DRAWS):
            with suppress(UnclearError):
                yield Candidate(family, family.ask(frame, rng))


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


class GeneratedFrame(NamedTuple):
    image: str
    rgb: Rgb
    depth: Depth
    records: list[Record]
    truth: dict[str, Any]
    """The camera, and the family and subjects of each question."""


def generate_frames(plan: WorldPlan) -> Iterator[GeneratedFrame]:
    staging, balance = build_staging_area(plan.world, plan.layout), Balance(plan.questions)
    names = (f"{number:06d}.png" for number in count(plan.index * QUESTIONS_PER_WORLD))
    with closing(Renderer(staging.world)) as renderer:
        for attempt in count():
            if not balance.open_categories:
                return
            rng = Rng(f"{plan.world}/{attempt}")
            frame, rgb, depth = _render_frame(
                staging, renderer, _CAMERA_KINDS[attempt % len(_CAMERA_KINDS)], plan.size, rng
            )
            if candidates := balance.choose(frame, rng):
                image = next(names)
                asked = [
                    _record(plan, image, number, candidate, rng)
                    for number, candidate in enumerate(candidates)
                ]
                truth = _truth(image, frame) | {"questions": [about for _, about in asked]}
                yield GeneratedFrame(image, rgb, depth, [record for record, _ in asked], truth)


def _render_frame(
    staging: StagingArea, renderer: Renderer, kind: CameraKind, size: Size, rng: Rng
) -> tuple[FrameFacts, Rgb, Depth]:
    scene = Arrangement(staging, rng, _ROBOT_FULLNESS if kind == "robot" else 1.0)
    camera = place_camera(kind, staging, scene.taken, size, rng)
    view = (camera.optical_to_map, camera.intrinsics, scene.states)
    rgb, depth = renderer.view(*view)
    regions = find_regions(scene.subjects, camera, renderer.segment(*view), depth)
    return FrameFacts(camera, scene.subjects, regions), rgb, depth


def _record(
    plan: WorldPlan, image: str, number: int, candidate: Candidate, rng: Rng
) -> tuple[Record, dict[str, Any]]:
    text = phrase(candidate.family, candidate.query, plan.split == "test", rng)
    name = hashlib.sha256(f"{plan.world}/{image}/{number}".encode()).hexdigest()[:32]
    masks = tuple(region.encoded for region in text.regions)
    subjects = [{"kind": r.subject.kind, "pose": r.subject.pose.rounded()} for r in text.regions]
    record = Record(name, image, text.question, masks, candidate.family.category, text.answer, text.reasoning)
    return record, {"id": name, "family": candidate.family.name, "regions": subjects}


def _truth(image: str, frame: FrameFacts) -> dict[str, Any]:
    camera = frame.camera
    return {
        "image": image,
        "camera": camera.kind,
        "intrinsics": asdict(camera.intrinsics),
        "optical_to_map": camera.optical_to_map.round(9).tolist(),
    }
