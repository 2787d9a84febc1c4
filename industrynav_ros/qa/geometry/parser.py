"""From a question to its program, and what is doubtful about it."""

from functools import lru_cache

from industrynav_ros.core.errors import InputError
from industrynav_ros.qa.geometry.choices import choice, count
from industrynav_ros.qa.geometry.intent import category_asked
from industrynav_ros.qa.geometry.phrases import Sentence
from industrynav_ros.qa.geometry.program import CAMERA, Program, ProgramStep, regions
from industrynav_ros.qa.geometry.references import PLACE_STEPS, References
from industrynav_ros.qa.geometry.tokens import tokens
from industrynav_ros.qa.values import Category


def distance(names: References) -> ProgramStep:
    return ProgramStep("distance", _pair(names))


def side(names: References) -> ProgramStep:
    """The side of the subject, which comes second in "relative to A, where is B?"."""
    first, second = _pair(names)
    sentence = names.sentence
    lead = next(one for one in names.phrases if one.regions or one.place)
    cues = [at for at in sentence.where("versus", "either") if sentence.object_of(at, "of") is lead]
    is_reference = lead.side or any(
        sentence.tag(at) == "versus" or sentence.tag(at + 1) == "of" for at in cues
    )
    return ProgramStep("side", (second, first) if is_reference and len(lead.regions) < 2 else (first, second))


def _pair(names: References) -> tuple[ProgramStep, ProgramStep]:
    """The two things that are compared, in the order in which they are named."""
    if len(names.marked) == 2 and not any(one.place and len(names.members(one)) > 1 for one in names.phrases):
        return regions(names.marked[:1]), regions(names.marked[1:])
    for phrase in names.phrases:
        if phrase.place == "ends":
            among = regions(names.members(phrase))
            return ProgramStep("leftmost", (among,)), ProgramStep("rightmost", (among,))
    _move_stray_place(names)
    steps = _single_things(names)
    if len(steps) == 1 and names.sentence.where("camera"):
        return steps[0], CAMERA
    if len(steps) < 2:
        raise InputError("The question does not single out two regions to compare.")
    return steps[-2], steps[-1]


def _move_stray_place(names: References) -> None:
    """In "how far is it from the middle?", the place is not that of the lone region that stands before it."""
    strays = [one for one in names.phrases if one.place and len(names.members(one)) == 1]
    lists = [one for one in names.phrases if len(one.regions) > 1]
    lists = [one for one in lists if not any(same.narrowed for same in names.of_kind(one.kind))]
    for stray, owner in zip(strays, lists, strict=False):
        owner.place, owner.rank = stray.place, stray.rank


def _single_things(names: References) -> list[ProgramStep]:
    single = [one for one in names.phrases if len(names.members(one)) == 1 or one.narrowed]
    single = [one for one in single if names.members(one)]
    plain = [names.step(one) for one in single if not one.reach]
    steps = list(dict.fromkeys(names.step(one, plain[-1] if plain else CAMERA) for one in single))
    outer = [step for step in steps if not any(other.contains(step) for other in steps)]
    return outer if len(outer) > 1 else steps


MAX_TOKENS = 400
MAX_NESTING = 25
"""Of words such as "nearest", each of which may put one step inside another."""
_BY_DISTANCE = {"nearest", "farthest"}
_BUILDERS = {"count": count, "distance": distance, "left_right": side, "mcq": choice}


@lru_cache(maxsize=16)
def parse(question: str) -> Program:
    """Raises an InputError that says what was not understood."""
    found = tokens(question)
    if len(found) > MAX_TOKENS:
        raise InputError(f"The question is longer than the limit of {MAX_TOKENS} words.")
    sentence = Sentence(found)
    if not sentence.where("masks"):
        raise InputError("The question marks no region with <mask>.")
    if len(sentence.where("reach", "least")) > MAX_NESTING:
        raise InputError(f"The question is past the limit of {MAX_NESTING} words such as 'nearest'.")
    category = category_asked(sentence)
    names = References(sentence, _expected(sentence, category))
    step = _BUILDERS[category](names)
    return Program(category, step, names.kinds(), _doubts(names, step))


def kinds_named(question: str) -> tuple[str | None, ...]:
    """The kind of each marked region, even in a question that has no program."""
    try:
        return parse(question).kinds
    except InputError:
        return References(Sentence(tokens(question)[:MAX_TOKENS]), ()).kinds()


def _expected(sentence: Sentence, category: Category) -> tuple[str, ...]:
    if category == "count":
        return ("pallet", "buffer")
    fetches = sentence.where("fetch", "state", "should")
    return ("pallet", "transporter") if category == "mcq" and fetches else ()


def _doubts(names: References, step: ProgramStep) -> tuple[str, ...]:
    sentence = names.sentence
    doubts = [f"'{sentence.tokens[at].text}' was not understood" for at in sentence.where("unknown")]
    if step.name == "count" and any(
        sentence.tokens[at].text[:3] == "met" for at in sentence.where("distance")
    ):
        doubts.append("a count cannot be limited by distance")
    if step.inputs[0].name == "nearest" and not sentence.where("reach", "least", "fetch", "distance"):
        doubts.append("no rule to choose by was understood, so the nearest was taken")
    if step.name == "side" and not sentence.where("side", "extreme", "either"):
        doubts.append("no side was named, but one was taken to be asked for")
    elif step.name in ("side", "distance") and sentence.where("reach") and not step.names() & _BY_DISTANCE:
        doubts.append(f"'{sentence.tokens[sentence.where('reach')[0]].text}' had no part in the program")
    if unused := sorted(set(names.marked) - step.mentioned()):
        doubts.append(f"no part was found for regions {unused}")
    return (*doubts, *_places_passed_over(names, step))


def _places_passed_over(names: References, step: ProgramStep) -> list[str]:
    places = {one.place for one in names.phrases if len(names.members(one)) > 1}
    return [
        f"'{place}' had no part in the program"
        for place, name in PLACE_STEPS.items()
        if place in places and name not in step.names()
    ]
