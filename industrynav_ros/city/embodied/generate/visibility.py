"""What can be seen from one place, measured in depth and segmentation images, and what it is called."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from industrynav_ros.city.embodied.views import AROUND, INTRINSICS, SIZE, Eye
from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.camera import Depth, Rgb
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.asset import Asset
from industrynav_ros.world.model import World
from industrynav_ros.world.obstacles import per_world
from industrynav_ros.world.traffic import movers_at

_LOOK_ALIKE = (
    {"white", "cream", "grey", "silver"},
    {"cream", "yellow"},
    {"yellow", "orange"},
    {"orange", "pink"},
    {"orange", "red", "brown"},
)
VAGUE_COLOURS = ("cream", "grey", "white", "orange", "brown")
"""Of walls. In shade they pass for one another, so that no answer is one of them."""

SIDES = {"forward": "ahead", "left": "left", "rear": "behind", "right": "right"}
"""These four views show each direction once."""
LEAST_PIXELS = 80
_SQUARELY = math.radians(30)
_ACROSS = (np.arange(SIZE) - INTRINSICS.cx) / INTRINSICS.fx


class Noun(NamedTuple):
    one: str
    many: str
    least_area: float
    """Square metres of it that must show before anyone would know what it is."""


NOUNS = {
    "building": Noun("building", "buildings", 60.0),
    "car": Noun("car or van", "cars and vans", 2.0),
    "bus": Noun("bus", "buses", 6.0),
    "pedestrian": Noun("person", "people", 0.3),
    "tree": Noun("tree", "trees", 9.0),
    "street_lamp": Noun("street lamp", "street lamps", 1.0),
    "traffic_light": Noun("traffic light pole", "traffic light poles", 1.1),
    "bench": Noun("bench", "benches", 0.5),
    "litter_bin": Noun("litter bin", "litter bins", 0.3),
    "bus_stop": Noun("bus stop", "bus stops", 3.5),
    "monument": Noun("monument", "monuments", 2.5),
}


class Appearance(NamedTuple):
    label: str
    noun: str
    colour: str = ""

    @classmethod
    def of(cls, asset: Asset) -> "Appearance":
        label, traits = asset.label, asset.traits
        if traits.get("style") == "glass":
            kind = "tower" if int(traits["floors"]) > 9 else "building"
            return cls(label, f"glass {kind}", traits["color"])
        noun = {"car": "van" if traits.get("body") == "van" else "car"}.get(label, NOUNS[label].one)
        noun = "house" if traits.get("style") == "house" else noun
        return cls(label, noun, traits.get("color", "") if label in ("building", "car", "bus") else "")

    @property
    def is_glass(self) -> bool:
        """Whether it is a glass building, whose colour has no sure name."""
        return self.label == "building" and self.noun.startswith("glass")

    @property
    def words(self) -> str:
        return self.noun if self.is_glass else f"{self.colour} {self.noun}".strip()

    def fits(self, other: "Appearance") -> bool:
        """Whether these words could mean the other thing too."""
        if self.label == "shop":
            return self == other
        if self.is_glass:
            return other.is_glass
        pair = {self.colour, other.colour}
        return self.label == other.label and (len(pair) == 1 or any(pair <= group for group in _LOOK_ALIKE))


def a(words: str) -> str:
    return f"{'an' if words[0] in 'aeiou' else 'a'} {words}"


def listing(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


@dataclass(frozen=True, eq=False)
class RenderedView:
    rgb: Rgb
    depth: Depth
    instances: NDArray[np.int32]
    optical_to_map: Floats

    @cached_property
    def ranges(self) -> Floats:
        """The horizontal distance of each pixel, for a level view."""
        return np.asarray(self.depth * np.hypot(1, _ACROSS))


@dataclass(frozen=True)
class Detection:
    """A thing in one view."""

    pixels: int
    left: int
    right: int
    distance: float
    """On the level, to its nearest visible part."""
    is_clear: bool
    """Enough of it shows to tell what it is."""


@dataclass(eq=False)
class SeenThing:
    looks: Appearance
    xy: complex
    instance: int = 0
    category: str = ""
    """A shop's trade."""
    detections: dict[str, Detection] = field(default_factory=dict)

    @property
    def distance(self) -> float:
        return min(detection.distance for detection in self.detections.values())

    @property
    def is_clear(self) -> bool:
        return any(detection.is_clear for detection in self.detections.values())

    @property
    def main_view(self) -> str | None:
        """Which of the four sides shows most of it."""
        return max(sorted(SIDES.keys() & self.detections.keys()), key=self._pixels, default=None)

    @property
    def side(self) -> str | None:
        """The side on which it stands, or None if that is open to doubt."""
        if (view := self.main_view) is None:
            return None
        detection = self.detections[view]
        off_axis = (math.atan(_ACROSS[detection.left]) + math.atan(_ACROSS[detection.right])) / 2
        is_mostly_here = detection.pixels >= 0.75 * sum(map(self._pixels, SIDES))
        return SIDES[view] if is_mostly_here and abs(off_axis) < _SQUARELY else None

    def _pixels(self, view: str) -> int:
        return self.detections[view].pixels if view in self.detections else 0


class Panorama:
    def __init__(
        self, world: World, renderer: Renderer, eye: Eye, time: float, views: Sequence[str] = AROUND
    ) -> None:
        self.world, self.eye, self._renderer, self._views = world, eye, renderer, views
        self.here, self.movers = complex(eye.x, eye.y), movers_at(world, time)
        self.labels = labels(world)

    def render(self, view: str) -> RenderedView:
        camera = self.eye.optical_to_map(view), INTRINSICS, self.movers
        return RenderedView(*self._renderer.view(*camera), self._renderer.segment(*camera), camera[0])

    @cached_property
    def images(self) -> dict[str, RenderedView]:
        return {view: self.render(view) for view in self._views}

    @cached_property
    def ground(self) -> str:
        """The class of what is right below."""
        below = self._renderer.segment(self.eye.optical_to_map("down"), INTRINSICS, self.movers)
        return str(self.labels[below[SIZE // 2, SIZE // 2]])

    @cached_property
    def things(self) -> list[SeenThing]:
        """Everything with a noun of which even one pixel shows."""
        found: dict[int, SeenThing] = {}
        for view, image in self.images.items():
            for instance, detection in self._detections(image).items():
                if instance not in found:
                    looks = Appearance.of(self.world.asset_of(instance))
                    found[instance] = SeenThing(looks, complex(self.places[instance]), instance)
                found[instance].detections[view] = detection
        return sorted(found.values(), key=lambda thing: thing.distance)

    @cached_property
    def places(self) -> NDArray[np.complex128]:
        """The position of every instance, seen or not. NaN for one that is absent."""
        return np.concatenate([_standing(self.world), self.movers.poses[:, :2] @ (1, 1j)])

    def of_class(self, label: str) -> list[SeenThing]:
        return [thing for thing in self.things if thing.looks.label == label]

    def bearing(self, xy: complex) -> float:
        """Positive is to the left."""
        return cmath.phase((xy - self.here) / cmath.rect(1, self.eye.yaw))

    def _detections(self, image: RenderedView) -> dict[int, Detection]:
        rows, columns = np.nonzero(_has_noun(self.world)[image.instances])
        owners, count = image.instances[rows, columns], len(self.labels)
        pixels = np.bincount(owners, minlength=count)
        pixel_sides = np.nan_to_num(image.depth[rows, columns] / INTRINSICS.fx, posinf=0)
        areas = np.bincount(owners, pixel_sides**2, count)
        left, right, nearest = np.full(count, SIZE), np.zeros(count, int), np.full(count, np.inf)
        np.minimum.at(left, owners, columns)
        np.maximum.at(right, owners, columns)
        np.minimum.at(nearest, owners, image.ranges[rows, columns])
        found = {}
        for i in np.flatnonzero(pixels).tolist():
            is_clear = bool(pixels[i] >= LEAST_PIXELS and areas[i] >= NOUNS[self.labels[i]].least_area)
            found[i] = Detection(int(pixels[i]), int(left[i]), int(right[i]), float(nearest[i]), is_clear)
        return found


@per_world
def labels(world: World) -> NDArray[np.str_]:
    """The class behind each value of a segmentation image."""
    assets = [each.asset for each in world.things] + [each.asset for each in world.movers]
    return np.array(["", *(asset.label for asset in assets)])


@per_world
def _has_noun(world: World) -> NDArray[np.bool_]:
    return np.isin(labels(world), list(NOUNS))


@per_world
def _standing(world: World) -> NDArray[np.complex128]:
    return np.array([math.nan, *(complex(thing.pose.x, thing.pose.y) for thing in world.things)])
