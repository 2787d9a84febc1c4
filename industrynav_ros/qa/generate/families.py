"""The thirteen families of questions: which regions each names, and its answer.

Slots in capitals become `<mask>` marks: A, B and C are single regions, and P, Z, S and T list pallets,
buffer zones, shelves and transporters. X and Y are what the reasoning finds on its way.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from industrynav_ros.qa.generate.facts import FrameFacts, Place, at_place, nearest, require
from industrynav_ros.qa.generate.regions import SubjectRegion
from industrynav_ros.qa.values import Category, Value
from industrynav_ros.world.rng import Rng

_SIDES: tuple[Place, ...] = ("left", "right")
_PLACES: tuple[Place, ...] = ("left", "middle", "right")


@dataclass(frozen=True, eq=False)
class Query:
    answer: SubjectRegion | Value
    slots: Mapping[str, Sequence[SubjectRegion]]
    words: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Family:
    category: Category
    ask: Callable[[FrameFacts, Rng], Query]
    """Raises `UnclearError` where the frame or the draw does not serve."""


def side_of(frame: FrameFacts, dice: Rng) -> Query:
    a, b = _alike(frame, dice, 2)
    answer = "left" if at_place((a, b), "left") is a else "right"
    return Query(answer, {"A": [a], "B": [b]}, {"kind": a.subject.kind, "side": dice.pick(_SIDES)})


def outermost(frame: FrameFacts, dice: Rng) -> Query:
    (a, b, c), side = _alike(frame, dice, 3), dice.pick(_SIDES)
    words = {"kind": a.subject.kind, "side": side}
    return Query(at_place((a, b, c), side), {"A": [a], "B": [b], "C": [c]}, words)


def buffer_by_shelf(frame: FrameFacts, dice: Rng) -> Query:
    shelf, buffers = dice.pick(frame.all_of("shelf")), dice.shuffled(frame.all_of("buffer", 2))
    return Query(nearest(shelf, buffers), {"A": [shelf], "Z": buffers})


def pallet_for_transporter(frame: FrameFacts, dice: Rng) -> Query:
    transporter = dice.pick(frame.all_of("transporter"))
    pallets = dice.shuffled(region for region in frame.all_of("pallet") if not region.subject.carried)
    require(len(pallets) >= 3 and not transporter.subject.load)
    return Query(nearest(transporter, pallets), {"A": [transporter], "P": pallets})


def pallet_for_empty_transporter(frame: FrameFacts, dice: Rng) -> Query:
    transporters, pallets = frame.all_of("transporter"), dice.shuffled(frame.all_of("pallet", 3))
    loaded = [region for region in transporters if region.subject.load]
    require(len(loaded) < len(transporters))
    empty = dice.pick([region for region in transporters if region not in loaded])
    answer = nearest(empty, pallets)
    require(not answer.subject.carried)
    return Query(answer, {"T": dice.shuffled([empty, *loaded]), "P": pallets, "X": [empty]})


def count_by_place(frame: FrameFacts, dice: Rng) -> Query:
    buffers, place = frame.all_of("buffer", 2), dice.pick(_PLACES)
    return _count(frame, dice, at_place(buffers, place), {}, {"place": place})


def count_by_shelf(frame: FrameFacts, dice: Rng) -> Query:
    shelf = dice.pick(frame.all_of("shelf"))
    return _count(frame, dice, nearest(shelf, frame.all_of("buffer", 2)), {"A": [shelf]}, {})


def count_by_outer_shelf(frame: FrameFacts, dice: Rng) -> Query:
    shelves, side = dice.shuffled(frame.all_of("shelf", 2)), dice.pick(_SIDES)
    shelf = at_place(shelves, side)
    buffer = nearest(shelf, frame.all_of("buffer", 2))
    return _count(frame, dice, buffer, {"S": shelves, "A": [shelf]}, {"side": side})


def pallet_to_pallet(frame: FrameFacts, dice: Rng) -> Query:
    a, b = dice.shuffled(frame.all_of("pallet", 2))[:2]
    return Query(frame.distance(a, b), {"A": [a], "B": [b]})


def across_pallets(frame: FrameFacts, dice: Rng) -> Query:
    pallets = dice.shuffled(frame.all_of("pallet", 3))
    left, right = at_place(pallets, "left"), at_place(pallets, "right")
    return Query(frame.distance(left, right), {"P": pallets, "X": [left], "Y": [right]})


def pallet_to_shelf(frame: FrameFacts, dice: Rng) -> Query:
    pallets, side = dice.shuffled(frame.all_of("pallet", 2)), dice.pick(_SIDES)
    pallet, shelf = at_place(pallets, side), dice.pick(frame.all_of("shelf"))
    return Query(frame.distance(pallet, shelf), {"P": pallets, "A": [shelf], "X": [pallet]}, {"side": side})


def pallet_to_buffer(frame: FrameFacts, dice: Rng) -> Query:
    pallets, buffers = dice.shuffled(frame.all_of("pallet", 2)), dice.shuffled(frame.all_of("buffer", 2))
    side, place = dice.pick(_SIDES), dice.pick(_SIDES)
    pallet, buffer = at_place(pallets, side), at_place(buffers, place)
    slots = {"P": pallets, "Z": buffers, "X": [pallet], "Y": [buffer]}
    return Query(frame.distance(pallet, buffer), slots, {"side": side, "place": place})


def transporter_to_buffer(frame: FrameFacts, dice: Rng) -> Query:
    transporter, buffers = dice.pick(frame.all_of("transporter")), dice.shuffled(frame.all_of("buffer", 2))
    place = dice.pick(_PLACES)
    buffer = at_place(buffers, place)
    slots = {"A": [transporter], "Z": buffers, "Y": [buffer]}
    return Query(frame.distance(transporter, buffer), slots, {"place": place})


def _alike(frame: FrameFacts, dice: Rng, count: int) -> list[SubjectRegion]:
    return dice.shuffled(frame.all_of("buffer" if dice.chance(0.2) else "pallet", count))[:count]


def _count(
    frame: FrameFacts,
    dice: Rng,
    buffer: SubjectRegion,
    slots: Mapping[str, Sequence[SubjectRegion]],
    words: Mapping[str, str],
) -> Query:
    stored = frame.stored_in(buffer)
    lists = {"Z": dice.shuffled(frame.all_of("buffer")), "P": dice.shuffled(frame.all_of("pallet", 2))}
    return Query(len(stored), {**slots, **lists, "X": [buffer], "Y": stored}, words)


_BY_CATEGORY: dict[Category, tuple[Callable[[FrameFacts, Rng], Query], ...]] = {
    "left_right": (side_of,),
    "mcq": (outermost, buffer_by_shelf, pallet_for_transporter, pallet_for_empty_transporter),
    "count": (count_by_place, count_by_shelf, count_by_outer_shelf),
    "distance": (pallet_to_pallet, across_pallets, pallet_to_shelf, pallet_to_buffer, transporter_to_buffer),
}
FAMILIES: Mapping[str, Family] = {
    ask.__name__: Family(category, ask) for category, asks in _BY_CATEGORY.items() for ask in asks
}
