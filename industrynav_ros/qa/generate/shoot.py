"""The frames and questions of one world."""

import hashlib
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict, dataclass
from itertools import count
from typing import Any, NamedTuple

from industrynav_ros.core.camera import Depth, Rgb
from industrynav_ros.qa.generate.arrangement import Arrangement
from industrynav_ros.qa.generate.balance import Balance, Draft
from industrynav_ros.qa.generate.cameras import Size, Vantage, place_camera
from industrynav_ros.qa.generate.facts import FrameFacts
from industrynav_ros.qa.generate.phrasing import phrase
from industrynav_ros.qa.generate.regions import find_regions
from industrynav_ros.qa.generate.yard import Yard, build_yard
from industrynav_ros.qa.records import Record
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.generate.layouts import LAYOUTS
from industrynav_ros.world.rng import Rng

QUESTIONS_PER_WORLD = 100
_VANTAGES: tuple[Vantage, ...] = ("raised", "robot")
_ROBOT_FULLNESS = 0.6
"""From near the floor, full buffers would hide nearly everything."""


@dataclass(frozen=True)
class Shoot:
    """All that decides what a world gives."""

    seed: int
    split: str
    index: int
    questions: int
    size: Size

    @property
    def world(self) -> str:
        """Its name, which seeds it."""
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


def shots(shoot: Shoot) -> Iterator[GeneratedFrame]:
    yard, balance = build_yard(shoot.world, shoot.layout), Balance(shoot.questions)
    names = (f"{number:06d}.png" for number in count(shoot.index * QUESTIONS_PER_WORLD))
    with closing(Renderer(yard.world)) as renderer:
        for take in count():
            if not balance.open_categories:
                return
            dice = Rng(f"{shoot.world}/{take}")
            frame, rgb, depth = _photograph(
                yard, renderer, _VANTAGES[take % len(_VANTAGES)], shoot.size, dice
            )
            if drafts := balance.choose(frame, dice):
                image = next(names)
                asked = [_record(shoot, image, number, draft, dice) for number, draft in enumerate(drafts)]
                truth = _truth(image, frame) | {"questions": [about for _, about in asked]}
                yield GeneratedFrame(image, rgb, depth, [record for record, _ in asked], truth)


def _photograph(
    yard: Yard, renderer: Renderer, vantage: Vantage, size: Size, dice: Rng
) -> tuple[FrameFacts, Rgb, Depth]:
    scene = Arrangement(yard, dice, _ROBOT_FULLNESS if vantage == "robot" else 1.0)
    camera = place_camera(vantage, yard, scene.taken, size, dice)
    view = (camera.optical_to_map, camera.intrinsics, scene.states)
    rgb, depth = renderer.view(*view)
    regions = find_regions(scene.subjects, camera, renderer.segment(*view), depth)
    return FrameFacts(camera, scene.subjects, regions), rgb, depth


def _record(shoot: Shoot, image: str, number: int, draft: Draft, dice: Rng) -> tuple[Record, dict[str, Any]]:
    text = phrase(draft.family, draft.query, shoot.split == "test", dice)
    name = hashlib.sha256(f"{shoot.world}/{image}/{number}".encode()).hexdigest()[:32]
    masks = tuple(region.encoded for region in text.regions)
    subjects = [{"kind": r.subject.kind, "pose": r.subject.pose.rounded()} for r in text.regions]
    record = Record(name, image, text.question, masks, draft.category, text.answer, text.reasoning)
    return record, {"id": name, "family": draft.family, "regions": subjects}


def _truth(image: str, frame: FrameFacts) -> dict[str, Any]:
    camera = frame.camera
    return {
        "image": image,
        "camera": camera.vantage,
        "intrinsics": asdict(camera.intrinsics),
        "optical_to_map": camera.optical_to_map.round(9).tolist(),
    }
