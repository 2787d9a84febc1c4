"""From a question to its program, and what is doubtful about it."""

from functools import lru_cache

from industrynav_ros.core.errors import InputError
from industrynav_ros.tasks.qa.geometry.choices import choice, count
from industrynav_ros.tasks.qa.geometry.intent import category_asked
from industrynav_ros.tasks.qa.geometry.pairs import distance, side
from industrynav_ros.tasks.qa.geometry.phrases import Sentence
from industrynav_ros.tasks.qa.geometry.program import Program, Step
from industrynav_ros.tasks.qa.geometry.references import PLACE_STEPS, References
from industrynav_ros.tasks.qa.geometry.tokens import tokens
from industrynav_ros.tasks.qa.values import Category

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


def _doubts(names: References, step: Step) -> tuple[str, ...]:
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


def _places_passed_over(names: References, step: Step) -> list[str]:
    places = {one.place for one in names.phrases if len(names.members(one)) > 1}
    return [
        f"'{place}' had no part in the program"
        for place, name in PLACE_STEPS.items()
        if place in places and name not in step.names()
    ]
