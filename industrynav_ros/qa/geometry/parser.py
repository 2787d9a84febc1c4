"""Parses a question into a program, and lists what is doubtful about the parse."""

from functools import lru_cache

from industrynav_ros.core.errors import InputError
from industrynav_ros.qa.geometry.phrases import PLACE_STEPS, Phrase, References, Sentence
from industrynav_ros.qa.geometry.program import CAMERA, Program, ProgramStep, regions
from industrynav_ros.qa.geometry.tokens import tokens
from industrynav_ros.qa.values import Category

MAX_TOKENS = 400
MAX_NESTING = 25
"""Of words such as "nearest", each of which may put one step inside another."""
_BY_DISTANCE = {"nearest", "farthest"}

_REQUESTS = {"what", "give", "tell", "state", "estimate", "report", "compute", "calculate", "its", "their"}
_PREAMBLES = {"given", "considering", "based", "using", "from", "looking"}

_USUAL_CHOICES = ("pallet", "buffer", "transporter", "shelf", None)


@lru_cache(maxsize=16)
def parse(question: str) -> Program:
    """The program that answers a question. Raises an InputError that says what was not understood."""
    found = tokens(question)
    if len(found) > MAX_TOKENS:
        raise InputError(f"The question is longer than the limit of {MAX_TOKENS} words.")
    sentence = Sentence(found)
    if not sentence.where("masks"):
        raise InputError("The question marks no region with <mask>.")
    if len(sentence.where("reach", "least")) > MAX_NESTING:
        raise InputError(f"The question is past the limit of {MAX_NESTING} words such as 'nearest'.")
    category = _category_asked(sentence)
    names = References(sentence, _expected(sentence, category))
    builders = {"count": _count, "distance": _distance, "left_right": _side, "mcq": _choice}
    step = builders[category](names)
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
    names_metres = any(sentence.tokens[at].text[:3] == "met" for at in sentence.where("distance"))
    if step.name == "count" and names_metres:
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


# Which of the four kinds of answer the question wants.


def _category_asked(sentence: Sentence) -> Category:
    """Plain requests such as "how many" come first, then "which", then words that only hint."""
    cues = {(token.tag, token.value) for token in sentence.tokens}
    start = _after_preamble(sentence)
    marks = sum(len(token.regions) for token in sentence.tokens)
    if ("distance", "asked") in cues:
        return "distance"
    if ("count", "asked") in cues or _asks_number_of_several(sentence, start):
        return "count"
    if sentence.where("either") and (marks == 2 or not _question_words(sentence)):
        return "left_right"
    if _question_words(sentence):
        return "mcq"
    if _hints_at_distance(sentence, start):
        return "distance"
    if ("count", "hinted") in cues and not sentence.where("fetch", "choose"):
        return "count"
    return "left_right" if _compares_sides(sentence, marks) else "mcq"


def _question_words(sentence: Sentence) -> list[int]:
    """Where "which" asks, unlike in "the pallet which is leftmost" or "whichever is"."""
    found = [at for at in sentence.where("which") if sentence.tokens[at].text != "whichever"]
    return [
        at
        for at in found
        if sentence.tag(at + 1) in ("kind", "thing", "of", "among", ".", "?")
        or not (sentence.tag(at - 1) in ("kind", "thing", "masks", ")") or sentence.tag(at + 1) == "the")
    ]


def _after_preamble(sentence: Sentence) -> int:
    """Where the question starts. "Given the number of pallets," and "From a distance," ask for nothing."""
    comma = min(sentence.where(","), default=0)
    is_one = sentence.tag(0) in _PREAMBLES and not sentence.between(0, comma) & {*".?:", *_REQUESTS}
    return comma if is_one else 0


def _asks_number_of_several(sentence: Sentence, start: int) -> bool:
    """ "The number of pallets" counts, and "the number of the leftmost pallet" names a region."""
    cues = [at for at in sentence.where("count") if at >= start and sentence.tokens[at].value == "of"]
    counted = map(sentence.after, cues)
    return any(one and one.plural and not one.place and not one.reach for one in counted)


def _hints_at_distance(sentence: Sentence, start: int) -> bool:
    for at in sentence.where("least"):
        return sentence.is_length_asked(at)
    hints = [at for at in sentence.where("distance") if at >= start]
    if sentence.where("choose") and sentence.where("reach", "fetch"):  # "Name the one closest in distance."
        return any(_is_requested(sentence, at) for at in hints)
    return bool(hints)


def _is_requested(sentence: Sentence, at: int) -> bool:
    is_chosen = (sentence.tag(at - 2), sentence.tag(at - 1)) == ("choose", "the")
    return is_chosen or bool(sentence.between(max(at - 5, -1), at) & _REQUESTS)


def _compares_sides(sentence: Sentence, marks: int) -> bool:
    if any(phrase.side for phrase in sentence.phrases):
        return True
    is_yes_or_no = any(sentence.tag(at - 1) in ".,?:" for at in sentence.where("is", "does", "would"))
    if marks != 2 or (sentence.where("choose") and not sentence.where("versus", "than", "whether", "if")):
        return False
    has_side = sentence.where("side") or (sentence.where("extreme") and is_yes_or_no)
    return bool(has_side or sentence.where("where", "versus", "than", "horizontally", "horizontal"))


# Programs that compare two regions.


def _distance(names: References) -> ProgramStep:
    return ProgramStep("distance", _pair(names))


def _side(names: References) -> ProgramStep:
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


# Programs that choose a region: to name it, or to count what it holds.


def _count(names: References) -> ProgramStep:
    counted = _counted_kind(names)
    things = regions(names.pool(counted))
    if not things.regions:
        raise InputError(f"The question marks no {counted} to count.")
    things = names.narrow(things, [one for one in names.of_kind(counted) if one.state and not one.place])
    for phrase in names.phrases:
        if phrase.side and names.members(phrase):
            return ProgramStep("count", (ProgramStep(f"{phrase.side}_of", (things, names.step(phrase))),))
    holders = [kind for kind in ("buffer", "transporter", "shelf") if kind != counted and names.pool(kind)]
    if not holders or things.name != "regions":
        return ProgramStep("count", (things,))
    said = names.of_kind(holders[0])
    if not any(one.place for one in said):  # In "the buffer with pallets on the left", it is the buffer's.
        said += [one for one in names.of_kind(counted) if one.place]
    holder = _chosen(names, names.pool(holders[0]), said, ignoring=things.regions)
    return ProgramStep("count", (ProgramStep("inside", (things, holder)),))


def _counted_kind(names: References) -> str:
    sentence = names.sentence
    after = [sentence.object_of(at, "of", "up") for at in sentence.where("count")]
    return next((one.kind for one in after if one and one.kind and one.plural), "pallet")


def _choice(names: References) -> ProgramStep:
    kind = _kind_asked(names)
    anchors = [one.anchor for one in names.phrases if one.anchor and one.anchor.kind == kind]
    anchors = [one for one in anchors if one.place or len(one.regions) == 1]
    pool = names.pool(kind) if kind or len(names.pool(kind)) > 1 else names.marked
    pool = tuple(region for region in pool if all((region,) != one.regions for one in anchors))
    said = [one for one in names.phrases if one not in anchors and set(names.members(one)) <= set(pool)]
    step = _chosen(names, pool, said)
    if step.name == "regions" and len(pool) > 1:
        raise InputError("The question does not say how to choose among its regions.")
    return ProgramStep("region", (step,))


def _kind_asked(names: References) -> str | None:
    sentence = names.sentence
    links = ("of", "among", "out", "is", "reach", "two", "three", "four", "number")
    cues = sorted([*_question_words(sentence), *sentence.where("choose")], reverse=True)
    found = [(sentence.tag(at), sentence.object_of(at, *links)) for at in cues]
    phrases = [one for tag, one in found if one and (tag == "which" or not (one.state or one.place))]
    named = [one.kind for one in phrases if one.kind]
    lists = [kind for kind in [*named, *_USUAL_CHOICES] if len(names.pool(kind)) > 1]
    return next(iter(lists or [kind for kind in named if names.pool(kind)]), None)


def _chosen(
    names: References, pool: tuple[int, ...], said: list[Phrase], ignoring: tuple[int, ...] = ()
) -> ProgramStep:
    """One of `pool`: by what is `said` of it, or else by how near it is to the question's other thing."""
    step = names.narrow(regions(pool), said)
    reaching = [one for one in names.phrases if one.reach]
    if len(pool) == 1 or (step.name != "regions" and not reaching and not names.sentence.where("fetch")):
        return step
    anchor = _anchor(names, said, {*pool, *ignoring}, reaching)
    if anchor is None:
        return step
    step = names.narrow(regions(pool), [one for one in said if one.state])
    way = reaching[0] if reaching else Phrase(0, reach="nearest")
    return ProgramStep(str(way.reach), (step, anchor), way.rank)


def _anchor(
    names: References, said: list[Phrase], taken: set[int], reaching: list[Phrase]
) -> ProgramStep | None:
    stated = [one.anchor for one in reaching if one.anchor and one.anchor not in said]
    if stated and (
        stated[0].kind == "camera" or (stated[0].place and stated[0].kind in {one.kind for one in said})
    ):
        return names.step(stated[0])
    others = [one for one in [*stated, *names.phrases] if set(names.members(one)) - taken]
    if not others:
        return CAMERA if reaching and not any(one.place for one in said) else None
    first = others[0]
    if len(reaching) > 1 and first.reach and first.anchor and set(names.members(first.anchor)) - taken:
        return names.step(first)
    about = [one for one in names.of_kind(first.kind) if one not in said]
    if len(names.members(first)) > 1 and not any(one.place for one in about):
        about += [one for one in said if one.place]  # "Of the shelves, take the left one" was about these.
    is_picked = any(one.place or (one.state == "loaded" and one in stated) for one in about)
    if first.kind == "transporter" and (not is_picked or any(one.state == "empty" for one in about)):
        about.append(Phrase(0, state="empty"))  # Only an empty one can fetch.
    return names.narrow(regions(names.members(first)), about)
