"""The families of spatial questions: for each, its wordings, the regions that it names, and its answer.

To add a family, write a function under `@family`, as `pallet_to_pallet` is. It picks regions of a frame and
returns a `Query`; `require` passes over a frame that has no single answer. The test split uses wordings that
solvers have not seen, so give it one or more in `held_out.py`. Then raise `dataset.GENERATOR_VERSION`.

In a wording, `[a|b]` is a choice, and a slot in capitals becomes `<mask>` marks: A, B and C are single
regions, and P, Z, S and T list pallets, buffer zones, shelves and transporters. X and Y are what the
reasoning finds on its way. `{side}` and `{place}` are words of the query, with `{side_most}` and
`{place_most}` for their adjectives and `{place_at}` for "on the left". Other names are `questions.TERMS`.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field

from industrynav_ros.qa.generate.facts import FrameFacts, Place, SubjectRegion, at_place, nearest, require
from industrynav_ros.qa.values import Category, Value
from industrynav_ros.world.rng import Rng

_SIDES: tuple[Place, ...] = ("left", "right")
_PLACES: tuple[Place, ...] = ("left", "middle", "right")
_STORED = "It holds {stored}, so the count is {answer}."
_APART = "They are {answer} meters apart."


@dataclass(frozen=True, eq=False)
class Query:
    """One question about one frame, before it is put into words."""

    answer: SubjectRegion | Value
    slots: Mapping[str, Sequence[SubjectRegion]]
    words: Mapping[str, str] = field(default_factory=dict)
    topic: Hashable = None
    """A frame gets one question on each topic. By default, the topic is the family."""


Ask = Callable[[FrameFacts, Rng], Query]


@dataclass(frozen=True)
class Family:
    name: str
    category: Category
    wordings: tuple[str, ...]
    reasoning: str
    ask: Ask


FAMILIES: dict[str, Family] = {}


def family(category: Category, wordings: tuple[str, ...], reasoning: str) -> Callable[[Ask], Ask]:
    """Register a function as a family, under its own name."""

    def register(ask: Ask) -> Ask:
        FAMILIES[ask.__name__] = Family(ask.__name__, category, wordings, reasoning, ask)
        return ask

    return register


@family(
    "left_right",
    wordings=(
        "[In this image|In the picture|To the camera], is {kind} {A} left or right of {kind} {B}?",
        "Would you say that the {kind} {A} [is|sits|lies] to the {side} of the {kind} {B}?",
        "[Tell me|Say|State] whether the {kind} {A} is on the left or on the right of the {kind} {B}.",
        "Does {kind} {A} [lie|sit|show up] {side} of {kind} {B} {view}?",
        "Which side is the {kind} {A} on, [relative to|compared with] the {kind} {B}?",
        "Is {kind} {A} [further|farther] {side} than {kind} {B} {view}?",
    ),
    reasoning="The {kind} {A} is to the {answer} of the {kind} {B}.",
)
def side_of(frame: FrameFacts, rng: Rng) -> Query:
    a, b = _alike(frame, rng, 2)
    answer = "left" if at_place((a, b), "left") is a else "right"
    words = {"kind": a.subject.kind, "side": rng.pick(_SIDES)}
    return Query(answer, {"A": [a], "B": [b]}, words, topic=frozenset((a, b)))


@family(
    "mcq",
    wordings=(
        "Of {kind} {A}, {kind} {B} and {kind} {C}, which is [furthest|farthest] [to the |]{side}?",
        "[Pick|Name|Identify|Select] the {side_most} of the {kinds} {A}, {B} and {C}.",
        "{shows} the {kinds} {A} {B} {C}. Which [one |]is {side_most}?",
        "Which {kind} lies [furthest|farthest] {side} {view}: {A}, {B} or {C}?",
        "Compare the {kinds} {A}, {B} and {C}. Which of them is nearest the {side} edge of the image?",
    ),
    reasoning="The {side_most} of the three is the {kind} {answer}.",
)
def outermost(frame: FrameFacts, rng: Rng) -> Query:
    (a, b, c), side = _alike(frame, rng, 3), rng.pick(_SIDES)
    words = {"kind": a.subject.kind, "side": side}
    return Query(at_place((a, b, c), side), {"A": [a], "B": [b], "C": [c]}, words)


@family(
    "mcq",
    wordings=(
        "Which of the {buffer}s {Z} [is|lies] {near} the shelf {A}?",
        "[Find|Name|Identify] the {buffer} {near} shelf {A}, out of the {buffer}s {Z}.",
        "{shows} the shelf {A} and the {buffer}s {Z}. Which {buffer} is {near} the shelf?",
        "Of the {buffer}s {Z}, which has the [shortest|smallest] distance to shelf {A}?",
    ),
    reasoning="The {buffer} {answer} is the nearest to the shelf {A}.",
)
def buffer_by_shelf(frame: FrameFacts, rng: Rng) -> Query:
    shelf, buffers = rng.pick(frame.all_of("shelf")), rng.shuffled(frame.all_of("buffer", 2))
    return Query(nearest(shelf, buffers), {"A": [shelf], "Z": buffers})


@family(
    "mcq",
    wordings=(
        "Which of the pallets {P} [is|stands] {near} the transporter {A}?",
        "Transporter {A} needs a [job|load]. Which of the pallets {P} should it [fetch|collect|take]?",
        "[Choose|Select|Pick] the best pallet out of {P} for the transporter {A} to [collect|lift].",
        "{shows} the pallets {P} and the transporter {A}. Which pallet can it reach [soonest|most easily]?",
        "For transporter {A}, which of the pallets {P} is the [quickest|most convenient] to [fetch|pick up]?",
    ),
    reasoning="The pallet {answer} is the nearest to the transporter {A}.",
)
def pallet_for_transporter(frame: FrameFacts, rng: Rng) -> Query:
    transporter = rng.pick(frame.all_of("transporter"))
    pallets = rng.shuffled(region for region in frame.all_of("pallet") if not region.subject.carried)
    require(len(pallets) >= 3 and not transporter.subject.load)
    return Query(nearest(transporter, pallets), {"A": [transporter], "P": pallets})


@family(
    "mcq",
    wordings=(
        "Which of the pallets {P} is {near} the [empty|unloaded|idle] one of the transporters {T}?",
        "{shows} transporters {T} and pallets {P}. Which pallet should the [empty|free] transporter fetch?",
        "One of the transporters {T} [is empty|has no load]. Which of the pallets {P} should it collect?",
        "[Choose|Select] the best of the pallets {P} for the [empty|idle|unloaded] transporter among {T}.",
    ),
    reasoning="The transporter {X} is empty, and the pallet {answer} is nearest to it.",
)
def pallet_for_empty_transporter(frame: FrameFacts, rng: Rng) -> Query:
    transporters, pallets = frame.all_of("transporter"), rng.shuffled(frame.all_of("pallet", 3))
    loaded = [region for region in transporters if region.subject.load]
    require(len(loaded) < len(transporters))
    empty = rng.pick([region for region in transporters if region not in loaded])
    answer = nearest(empty, pallets)
    require(not answer.subject.carried)
    return Query(answer, {"T": rng.shuffled([empty, *loaded]), "P": pallets, "X": [empty]})


@family(
    "count",
    wordings=(
        "How many of the pallets {P} [are|stand|sit] in the {place_most} of the {buffer}s {Z}?",
        "{shows} {buffer}s {Z} and pallets {P}. How many pallets [are|stand] in the {place_most} {buffer}?",
        "Count the pallets out of {P} that are [in|inside] the {place_most} {buffer} of {Z}.",
        "With {buffer}s {Z} and pallets {P}, how many pallets does the {place_most} {buffer} [hold|contain]?",
        "[Give|Tell me] the number of pallets {P} inside the {buffer} {place_at}, out of the {buffer}s {Z}.",
    ),
    reasoning="The {place_most} {buffer} is {X}. " + _STORED,
)
def count_by_place(frame: FrameFacts, rng: Rng) -> Query:
    buffers, place = frame.all_of("buffer", 2), rng.pick(_PLACES)
    return _count(frame, rng, at_place(buffers, place), {}, {"place": place})


@family(
    "count",
    wordings=(
        "How many of the pallets {P} [are|stand] in whichever of the {buffer}s {Z} is {near} the shelf {A}?",
        "{shows} {buffer}s {Z} and pallets {P}. How many pallets does the {buffer} {near} shelf {A} hold?",
        (
            "[Find|Take] the {buffer} {near} shelf {A} among {buffer}s {Z}. How many of the pallets {P} "
            "are in it?"
        ),
        "With pallets {P} and {buffer}s {Z}, count the pallets in the {buffer} {near} the shelf {A}.",
    ),
    reasoning="The {buffer} {X} is the nearest to the shelf {A}. " + _STORED,
)
def count_by_shelf(frame: FrameFacts, rng: Rng) -> Query:
    shelf = rng.pick(frame.all_of("shelf"))
    return _count(frame, rng, nearest(shelf, frame.all_of("buffer", 2)), {"A": [shelf]}, {})


@family(
    "count",
    wordings=(
        (
            "{shows} shelves {S}, {buffer}s {Z} and pallets {P}. How many pallets are in the {buffer} "
            "{near} the {side_most} shelf?"
        ),
        (
            "How many of the pallets {P} stand in the {buffer} of {Z} that is {near} the {side_most} of "
            "the shelves {S}?"
        ),
        (
            "With {buffer}s {Z}, pallets {P} and shelves {S}, count the pallets in the {buffer} {near} "
            "the shelf on the {side}."
        ),
    ),
    reasoning="The {side_most} shelf is {A}, and the {buffer} nearest to it is {X}. " + _STORED,
)
def count_by_outer_shelf(frame: FrameFacts, rng: Rng) -> Query:
    shelves, side = rng.shuffled(frame.all_of("shelf", 2)), rng.pick(_SIDES)
    shelf = at_place(shelves, side)
    buffer = nearest(shelf, frame.all_of("buffer", 2))
    return _count(frame, rng, buffer, {"S": shelves, "A": [shelf]}, {"side": side})


@family(
    "distance",
    wordings=(
        "How many metres [separate|lie between] pallet {A} and pallet {B}?",
        (
            "[Estimate|Work out|Calculate|Report] the distance [between pallet {A} and|from pallet {A} "
            "to] pallet {B}{units}."
        ),
        "How far does pallet {A} [stand|sit] from pallet {B}{units}?",
        "{shows} the pallets {A} and {B}. How far apart are they{units}?",
        "What distance separates the pallet {A} from the pallet {B}?",
    ),
    reasoning="The pallets {A} and {B} are {answer} meters apart.",
)
def pallet_to_pallet(frame: FrameFacts, rng: Rng) -> Query:
    a, b = rng.shuffled(frame.all_of("pallet", 2))[:2]
    return Query(frame.distance(a, b), {"A": [a], "B": [b]})


@family(
    "distance",
    wordings=(
        "How many metres [separate|lie between] the leftmost and the rightmost of the pallets {P}?",
        (
            "{shows} the pallets {P}. How far is the [leftmost one from the rightmost|rightmost one "
            "from the leftmost]{units}?"
        ),
        (
            "[Estimate|Work out|Calculate] the distance between the leftmost and rightmost pallets of "
            "{P}{units}."
        ),
        "Of the pallets {P}, how far does the one furthest left stand from the one furthest right?",
    ),
    reasoning="The leftmost pallet is {X} and the rightmost is {Y}. " + _APART,
)
def across_pallets(frame: FrameFacts, rng: Rng) -> Query:
    pallets = rng.shuffled(frame.all_of("pallet", 3))
    left, right = at_place(pallets, "left"), at_place(pallets, "right")
    return Query(frame.distance(left, right), {"P": pallets, "X": [left], "Y": [right]})


@family(
    "distance",
    wordings=(
        "How many metres [separate|lie between] the {side_most} of the pallets {P} and shelf {A}?",
        "{shows} the shelf {A} and the pallets {P}. How far is the {side_most} pallet from the shelf{units}?",
        "[Estimate|Work out|Calculate] the distance from shelf {A} to the {side_most} of the pallets {P}.",
        "Of the pallets {P}, how far does the one furthest {side} stand from the shelf {A}{units}?",
    ),
    reasoning="The {side_most} pallet is {X}. It is {answer} meters from the shelf {A}.",
)
def pallet_to_shelf(frame: FrameFacts, rng: Rng) -> Query:
    pallets, side = rng.shuffled(frame.all_of("pallet", 2)), rng.pick(_SIDES)
    pallet, shelf = at_place(pallets, side), rng.pick(frame.all_of("shelf"))
    return Query(frame.distance(pallet, shelf), {"P": pallets, "A": [shelf], "X": [pallet]}, {"side": side})


@family(
    "distance",
    wordings=(
        (
            "How many metres [separate|lie between] the {side_most} of the pallets {P} and the "
            "{place_most} of the {buffer}s {Z}?"
        ),
        (
            "{shows} pallets {P} and {buffer}s {Z}. How far does the {side_most} pallet stand from the "
            "{place_most} {buffer}{units}?"
        ),
        (
            "With {buffer}s {Z} and pallets {P}, [estimate|work out|calculate] the distance from the "
            "{side_most} pallet to the {buffer} {place_at}."
        ),
    ),
    reasoning="The {side_most} pallet is {X} and the {place_most} {buffer} is {Y}. " + _APART,
)
def pallet_to_buffer(frame: FrameFacts, rng: Rng) -> Query:
    pallets, buffers = rng.shuffled(frame.all_of("pallet", 2)), rng.shuffled(frame.all_of("buffer", 2))
    side, place = rng.pick(_SIDES), rng.pick(_SIDES)
    pallet, buffer = at_place(pallets, side), at_place(buffers, place)
    slots = {"P": pallets, "Z": buffers, "X": [pallet], "Y": [buffer]}
    return Query(frame.distance(pallet, buffer), slots, {"side": side, "place": place})


@family(
    "distance",
    wordings=(
        "How many metres [separate|lie between] transporter {A} and the {place_most} of the {buffer}s {Z}?",
        "{shows} the {buffer}s {Z}. How far does the transporter {A} stand from the {place_most} one{units}?",
        (
            "[Estimate|Work out|Calculate] the distance from transporter {A} to the {buffer} "
            "{place_at}, out of the {buffer}s {Z}."
        ),
        "How far must transporter {A} [drive|travel] to reach the {place_most} {buffer} of {Z}?",
    ),
    reasoning="The transporter is {A} and the {place_most} {buffer} is {Y}. " + _APART,
)
def transporter_to_buffer(frame: FrameFacts, rng: Rng) -> Query:
    transporter, buffers = rng.pick(frame.all_of("transporter")), rng.shuffled(frame.all_of("buffer", 2))
    place = rng.pick(_PLACES)
    buffer = at_place(buffers, place)
    slots = {"A": [transporter], "Z": buffers, "Y": [buffer]}
    return Query(frame.distance(transporter, buffer), slots, {"place": place})


def _alike(frame: FrameFacts, rng: Rng, count: int) -> list[SubjectRegion]:
    return rng.shuffled(frame.all_of("buffer" if rng.chance(0.2) else "pallet", count))[:count]


def _count(
    frame: FrameFacts,
    rng: Rng,
    buffer: SubjectRegion,
    slots: Mapping[str, Sequence[SubjectRegion]],
    words: Mapping[str, str],
) -> Query:
    stored = frame.stored_in(buffer)
    lists = {"Z": rng.shuffled(frame.all_of("buffer")), "P": rng.shuffled(frame.all_of("pallet", 2))}
    return Query(len(stored), {**slots, **lists, "X": [buffer], "Y": stored}, words, topic=buffer)
