"""A description of a place: the ground below, and what stands out on each of four sides."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from industrynav_ros.city.embodied.cases import Turn
from industrynav_ros.city.embodied.generate.scene import NamedThings
from industrynav_ros.city.embodied.generate.visibility import NOUNS, SIDES, SeenThing, a, listing
from industrynav_ros.city.embodied.views import SIZE

GROUNDS = {
    **dict.fromkeys(("road", "lane_marking", "centre_line"), "over a street"),
    "crossing": "over a pedestrian crossing",
    "pavement": "over the pavement beside a street",
    "cycle_lane": "over a cycle lane",
    "square": "over a paved square",
}
_ASK = "Describe where you are, and what is around you in each direction."
_OPENINGS = {"forward": "Ahead of me", "left": "On my left", "rear": "Behind me", "right": "On my right"}
_COVERS = {"water": ("water", 0.01), "lawn": ("a lawn", 0.04), "crossing": ("a pedestrian crossing", 0.006)}
"""Each with the share of a view that it must fill."""
_NEAR, _LARGE_PIXELS, _MOST_SMALL = 30.0, 0.02 * SIZE**2, 3
_MIDDLE = slice(SIZE * 3 // 8, SIZE * 5 // 8)
_PLURALS = {"car": "cars", "traffic_light": "traffic lights"}


def describe(scene: NamedThings) -> Iterator[Turn]:
    sides = [_side(scene, view) for view in SIDES]
    if all(sides):
        text = " ".join([f"I am in a town, {GROUNDS[scene.panorama.ground]}.", *sides])
        yield Turn(ask=_ASK, references=(text,))


def _side(scene: NamedThings, view: str) -> str:
    here = [
        each for each in scene.panorama.things if each.main_view == view and each.detections[view].is_clear
    ]
    parts = [*_buildings(here, view), *_signs(scene, view), *_covers(scene, view), *_small(here)]
    if _street_runs_on(scene, view):
        return f"{_OPENINGS[view]} a street runs on{f', and I can see {listing(parts)}' if parts else ''}."
    return f"{_OPENINGS[view]} I can see {listing(parts)}." if parts else ""


def _buildings(here: list[SeenThing], view: str) -> list[str]:
    large = [
        each
        for each in here
        if each.looks.label == "building" and each.detections[view].pixels > _LARGE_PIXELS
    ]
    words = [each.looks.words for each in sorted(large, key=lambda each: -each.detections[view].pixels)[:2]]
    return [f"{words[0]}s"] if len(words) == 2 and words[0] == words[1] else list(map(a, words))


def _signs(scene: NamedThings, view: str) -> list[str]:
    names = [shop.looks.noun for shop in scene.shops if shop.is_clear and shop.main_view == view]
    return [f"the sign of {name}" for name in names[:2]]


def _covers(scene: NamedThings, view: str) -> list[str]:
    panorama = scene.panorama
    pixels = np.bincount(panorama.images[view].instances.ravel(), minlength=len(panorama.labels))
    shares = {label: pixels[panorama.labels == label].sum() / SIZE**2 for label in _COVERS}
    return [words for label, (words, least) in _COVERS.items() if shares[label] > least]


def _small(here: list[SeenThing]) -> list[str]:
    """The nearest few classes. No number is given, since more may stand farther off."""
    classes = defaultdict(list)
    for each in here:
        if each.looks.label != "building":
            classes[each.looks.label].append(each)
    near = {label: found for label, found in classes.items() if found[0].distance < _NEAR}
    return [
        _PLURALS.get(label, NOUNS[label].many)
        if len(found) > 1
        else a(found[0].looks.words.removesuffix(" pole"))
        for label, found in list(near.items())[:_MOST_SMALL]
    ]


def _street_runs_on(scene: NamedThings, view: str) -> bool:
    """Road shows in the middle of the view both near and far."""
    image = scene.panorama.images[view]
    ranges = image.ranges[:, _MIDDLE][(scene.panorama.labels == "road")[image.instances[:, _MIDDLE]]]
    return bool((np.histogram(ranges, (12, 20, 30, 45, 70))[0] > 15).all())
