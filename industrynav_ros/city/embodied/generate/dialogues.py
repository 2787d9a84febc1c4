"""Dialogues of three turns, of which the later two make sense only after the first."""

from collections.abc import Callable, Iterator

from industrynav_ros.city.embodied.cases import Turn
from industrynav_ros.city.embodied.generate.nouns import VAGUE_COLOURS, sentence
from industrynav_ros.city.embodied.generate.questions import counts_nearby, how_far, which_side
from industrynav_ros.city.embodied.generate.scene import NamedThings
from industrynav_ros.city.embodied.generate.survey import Sighting

Dialogue = tuple[Turn, ...]
_COLOURS = {
    "building": ("white", "yellow", "pink", "red", "brown", "grey", "green", "blue"),
    "car": ("white", "black", "silver", "red", "blue", "green", "yellow"),
}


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
    for label, turn in counts_nearby(scene):
        if thing := scene.nearest(label):
            yield from _followed(turn, thing, "" if turn.answer == 1 else "the nearest of them")


def _followed(opening: Turn, thing: Sighting, name: str = "") -> Iterator[Dialogue]:
    it = "that person" if thing.looks.label == "pedestrian" else "it"
    for side, distance in zip(which_side(thing, name or it), how_far(thing, it), strict=False):
        yield opening, side, distance


FAMILIES: tuple[Callable[[NamedThings], Iterator[Dialogue]], ...] = (
    _about_a_colour,
    _about_a_count,
    _about_a_shop,
)
