"""Questions that compare two regions: how far apart, and on which side."""

from industrynav_ros.core.errors import InputError
from industrynav_ros.tasks.qa.geometry.program import CAMERA, Step, regions
from industrynav_ros.tasks.qa.geometry.references import References


def distance(names: References) -> Step:
    return Step("distance", _pair(names))


def side(names: References) -> Step:
    """The side of the subject, which comes second in "relative to A, where is B?"."""
    first, second = _pair(names)
    sentence = names.sentence
    lead = next(one for one in names.phrases if one.regions or one.place)
    cues = [at for at in sentence.where("versus", "either") if sentence.object_of(at, "of") is lead]
    is_reference = lead.side or any(
        sentence.tag(at) == "versus" or sentence.tag(at + 1) == "of" for at in cues
    )
    return Step("side", (second, first) if is_reference and len(lead.regions) < 2 else (first, second))


def _pair(names: References) -> tuple[Step, Step]:
    """The two things that are compared, in the order in which they are named."""
    if len(names.marked) == 2 and not any(one.place and len(names.members(one)) > 1 for one in names.phrases):
        return regions(names.marked[:1]), regions(names.marked[1:])
    for phrase in names.phrases:
        if phrase.place == "ends":
            among = regions(names.members(phrase))
            return Step("leftmost", (among,)), Step("rightmost", (among,))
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


def _single_things(names: References) -> list[Step]:
    single = [one for one in names.phrases if len(names.members(one)) == 1 or one.narrowed]
    single = [one for one in single if names.members(one)]
    plain = [names.step(one) for one in single if not one.reach]
    steps = list(dict.fromkeys(names.step(one, plain[-1] if plain else CAMERA) for one in single))
    outer = [step for step in steps if not any(other.contains(step) for other in steps)]
    return outer if len(outer) > 1 else steps
