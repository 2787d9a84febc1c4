"""Questions of distance, position and counting in a city, and dialogues of three turns that build on them.

To add a family, write a function that yields every question that a scene answers beyond doubt, as `_sides`
does, and list it in `QUESTION_FAMILIES` or `DIALOGUE_FAMILIES`.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import permutations, product

import numpy as np

from industrynav_ros.city.embodied.cases import Turn
from industrynav_ros.city.embodied.generate.scene import MARGIN, WHERE, Named, NamedThings
from industrynav_ros.city.embodied.generate.visibility import NOUNS, SIDES, VAGUE_COLOURS, SeenThing, sentence
from industrynav_ros.core.text import SMALL_NUMBERS

TOLERANCE = 0.2
_NEAREST = 6.0
"""Nearer than this, the height of the camera would change a distance by more than the tolerance."""
_MOST_COUNTED = 8
_COUNTED = [label for label in NOUNS if label != "building"]
_FRONTS = ("building", "shop")
_RADII = (15, 20, 30)
_APART = 25
"""Pixels between two things of which one is to the left."""

Dialogue = tuple[Turn, ...]
_COLOURS = {
    "building": ("white", "yellow", "pink", "red", "brown", "grey", "green", "blue"),
    "car": ("white", "black", "silver", "red", "blue", "green", "yellow"),
}


def how_far(target: SeenThing, name: str) -> Iterator[Turn]:
    if target.distance >= _NEAREST:
        metres = round(target.distance)
        yield Turn(
            ask=f"About how many metres away is {name}?",
            references=(sentence(f"{name} is about {metres} metres away"), f"About {metres} metres."),
            category="distance",
            answer=round(target.distance, 1),
            tolerance=TOLERANCE,
        )


def which_side(target: SeenThing, name: str) -> Iterator[Turn]:
    if side := target.side:
        yield Turn(
            ask=f"Is {name} ahead of you, behind you, on your left or on your right?",
            references=(sentence(f"{name} is {_mine(WHERE[side])}"), sentence(_mine(WHERE[side]))),
            category="position",
            answer=side,
            options=tuple(WHERE),
        )


def how_many(label: str, count: int, where: str) -> Turn:
    noun, number = NOUNS[label], SMALL_NUMBERS[count]
    there = f"There is one {noun.one}" if count == 1 else f"There are {number} {noun.many}"
    return Turn(
        ask=f"How many {noun.many} can you see {where}?",
        references=(f"{there} {_mine(where)}.", sentence(number)),
        category="counting",
        answer=count,
    )


def _counts_nearby(scene: NamedThings, labels: Sequence[str] = _COUNTED) -> Iterator[Turn]:
    """Counting questions by class, where all within the radius show clearly and none is near its edge."""
    panorama = scene.panorama
    for label in labels:
        same_class = [each for each in panorama.of_class(label) if each.distance < 2 * _RADII[-1]]
        clear = {
            each.instance
            for each in same_class
            if any(_stands_out(each, view, same_class) for view in each.detections)
        }
        instances = np.flatnonzero(panorama.labels == label)
        away = np.abs(panorama.places[instances] - panorama.here)
        for radius in _RADII:
            inside = set(instances[away < 1.25 * radius + 2 * (label in ("car", "bus", "tree"))].tolist())
            if inside <= clear and 0 < len(inside) == (away < 0.85 * radius).sum() <= _MOST_COUNTED:
                yield how_many(label, len(inside), f"within {radius} metres of you")


def _mine(words: str) -> str:
    return words.replace("your", "my").replace("you", "me")


def _distances(scene: NamedThings) -> Iterator[Turn]:
    for each in scene.named:
        yield from how_far(each.target, each.name)


def _closer(scene: NamedThings) -> Iterator[Turn]:
    for first, second in _pairs(scene.named):
        near, far = sorted((first, second), key=lambda each: each.target.distance)
        # A car is nearly always closer than a building, which anyone could guess.
        is_fair = (near.target.looks.label in _FRONTS) == (far.target.looks.label in _FRONTS)
        if is_fair and far.target.distance > MARGIN * near.target.distance + 2:
            yield Turn(
                ask=f"Which is closer to you, {first.name} or {second.name}?",
                references=(sentence(f"{near.name} is closer than {far.name}"), sentence(near.name)),
                category="distance",
                answer=near.key,
                options=(first.key, second.key),
            )


def _sides(scene: NamedThings) -> Iterator[Turn]:
    for each in scene.named:
        yield from which_side(each.target, each.name)


def _left_or_right(scene: NamedThings) -> Iterator[Turn]:
    for view in SIDES:
        for first, second in _pairs(scene.named_in(view)):
            one, other = first.target.detections[view], second.target.detections[view]
            if max(other.left - one.right, one.left - other.right) > _APART:
                side = "left" if one.left < other.left else "right"
                claim = sentence(f"{first.name} is to the {side} of {second.name}")
                yield Turn(
                    ask=f"In the {view} view, is {first.name} to the left or to the right of {second.name}?",
                    references=(claim, f"To the {side}."),
                    category="position",
                    answer=side,
                    options=("left", "right"),
                )


def _pairs(named: list[Named]) -> Iterator[tuple[Named, Named]]:
    """Never a shop with its own building, nor two of which one name holds the other."""
    for first, second in permutations(named, 2):
        one, other = first.target, second.target
        is_apart = one.instance != other.instance or one.looks.label == other.looks.label
        if is_apart and first.key not in second.key and second.key not in first.key:
            yield first, second


def _counts_in_a_view(scene: NamedThings) -> Iterator[Turn]:
    """Not where one of the class is a speck, or mostly hidden."""
    for view, label in product(SIDES, _COUNTED):
        seen = [each for each in scene.panorama.of_class(label) if view in each.detections]
        if 0 < len(seen) <= _MOST_COUNTED and all(_stands_out(each, view, seen) for each in seen):
            yield how_many(label, len(seen), f"in the {view} view")


def _stands_out(target: SeenThing, view: str, same_class: list[SeenThing]) -> bool:
    """It is clear, and its middle does not overlap another of its class."""
    own = target.detections[view]
    others = [each.detections[view] for each in same_class if each is not target and view in each.detections]
    middle = (own.left + own.right) / 2
    return own.is_clear and not any(other.left <= middle <= other.right for other in others)


QUESTION_FAMILIES: tuple[Callable[[NamedThings], Iterator[Turn]], ...] = (
    _distances,
    _sides,
    _counts_in_a_view,
    _closer,
    _left_or_right,
    _counts_nearby,
)
"""In turn, so that any three cases in a row have one of each category."""


def _about_a_shop(scene: NamedThings) -> Iterator[Dialogue]:
    if shop := scene.nearest("shop"):
        name = shop.looks.noun
        ask = "I am looking for a landmark. What does the nearest sign over a shop front say?"
        yield from _followed(Turn(ask=ask, references=(f"It says {name}.", f"{name}."), answer=name), shop)


def _about_a_colour(scene: NamedThings) -> Iterator[Dialogue]:
    for label, options in _COLOURS.items():
        thing = scene.nearest(label)
        colour = thing.looks.colour if thing and not thing.looks.is_glass else ""
        if thing and colour in options and not (label == "building" and colour in VAGUE_COLOURS):
            name = f"the nearest {'car or van' if label == 'car' else label}"
            references = (sentence(f"{name} is {colour}"), f"It is {colour}.")
            ask = f"What colour is {name}?"
            yield from _followed(Turn(ask=ask, references=references, answer=colour, options=options), thing)


def _about_a_count(scene: NamedThings) -> Iterator[Dialogue]:
    for label in _COUNTED:
        if thing := scene.nearest(label):
            for turn in _counts_nearby(scene, [label]):
                yield from _followed(turn, thing, "" if turn.answer == 1 else "the nearest of them")


def _followed(opening: Turn, thing: SeenThing, name: str = "") -> Iterator[Dialogue]:
    it = "that person" if thing.looks.label == "pedestrian" else "it"
    for side, distance in zip(which_side(thing, name or it), how_far(thing, it), strict=False):
        yield opening, side, distance


DIALOGUE_FAMILIES: tuple[Callable[[NamedThings], Iterator[Dialogue]], ...] = (
    _about_a_colour,
    _about_a_count,
    _about_a_shop,
)
