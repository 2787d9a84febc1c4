"""From a question to its program: what is asked, and which phrase plays which part."""

from functools import lru_cache

from industrynav_ros.core.errors import InputError
from industrynav_ros.tasks.qa.geometry.intent import category_asked, question_words
from industrynav_ros.tasks.qa.geometry.phrases import Phrase, Sentence
from industrynav_ros.tasks.qa.geometry.program import CAMERA, Program, Step, regions
from industrynav_ros.tasks.qa.geometry.references import References
from industrynav_ros.tasks.qa.geometry.tokens import tokens
from industrynav_ros.tasks.qa.values import Category

MAX_TOKENS = 400
_USUAL_CHOICES = ("pallet", "buffer", "transporter", "shelf", None)


@lru_cache(maxsize=16)
def parse(question: str) -> Program:
    """Raises an InputError that says what was not understood."""
    found = tokens(question)
    if len(found) > MAX_TOKENS:
        raise InputError(f"The question is longer than the limit of {MAX_TOKENS} words.")
    sentence = Sentence(found)
    if not sentence.where("masks"):
        raise InputError("The question marks no region with <mask>.")
    category = category_asked(sentence)
    names = References(sentence, _expected(sentence, category))
    build = {"count": _count, "distance": _distance, "left_right": _side, "mcq": _choice}[category]
    step = build(names)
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
    return ("pallet", "transporter") if category == "mcq" and sentence.where("fetch", "state") else ()


def _doubts(names: References, step: Step) -> tuple[str, ...]:
    sentence = names.sentence
    doubts = [f"'{sentence.tokens[at].text}' was not understood" for at in sentence.where("unknown")]
    if step.name == "count" and any(
        token.text.startswith("met") for token in map(sentence.tokens.__getitem__, sentence.where("distance"))
    ):
        doubts.append("a count cannot be limited by distance")
    if step.inputs[0].name == "nearest" and not sentence.where("reach", "least", "fetch", "distance"):
        doubts.append("no rule to choose by was understood, so the nearest was taken")
    if unused := sorted(set(names.marked) - step.mentioned()):
        doubts.append(f"no part was found for regions {unused}")
    return tuple(doubts)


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


def _distance(names: References) -> Step:
    return Step("distance", _pair(names))


def _side(names: References) -> Step:
    """The side of the subject, which comes second in "relative to A, where is B?"."""
    first, second = _pair(names)
    sentence = names.sentence
    lead = next(one for one in names.phrases if one.regions or one.place)
    cues = [at for at in sentence.where("versus", "either") if sentence.object_of(at, "of") is lead]
    is_reference = lead.side or any(
        sentence.tag(at) == "versus" or sentence.tag(at + 1) == "of" for at in cues
    )
    return Step("side", (second, first) if is_reference and len(lead.regions) < 2 else (first, second))


def _count(names: References) -> Step:
    counted = _counted_kind(names)
    things = regions(names.pool(counted))
    if not things.regions:
        raise InputError(f"The question marks no {counted} to count.")
    things = names.narrow(things, [one for one in names.of_kind(counted) if one.state and not one.place])
    for phrase in names.phrases:
        if phrase.side and names.members(phrase):
            return Step("count", (Step(f"{phrase.side}_of", (things, names.step(phrase))),))
    holders = [kind for kind in ("buffer", "transporter", "shelf") if kind != counted and names.pool(kind)]
    if not holders or things.name != "regions":
        return Step("count", (things,))
    said = names.of_kind(holders[0])
    if not any(one.place for one in said):  # In "the buffer with pallets on the left", it is the buffer's.
        said += [one for one in names.of_kind(counted) if one.place]
    holder = _chosen(names, names.pool(holders[0]), said, ignoring=things.regions)
    return Step("count", (Step("inside", (things, holder)),))


def _counted_kind(names: References) -> str:
    sentence = names.sentence
    after = [sentence.object_of(at, "of", "up") for at in sentence.where("count")]
    return next((one.kind for one in after if one and one.kind and one.plural), "pallet")


def _choice(names: References) -> Step:
    kind = _kind_asked(names)
    anchors = [one.anchor for one in names.phrases if one.anchor and one.anchor.kind == kind]
    anchors = [one for one in anchors if one.place or len(one.regions) == 1]
    pool = names.pool(kind) if len(names.pool(kind)) > 1 else names.marked
    pool = tuple(region for region in pool if all((region,) != one.regions for one in anchors))
    said = [one for one in names.phrases if one not in anchors and set(names.members(one)) <= set(pool)]
    step = _chosen(names, pool, said)
    if step.name == "regions" and len(pool) > 1:
        raise InputError("The question does not say how to choose among its regions.")
    return Step("region", (step,))


def _kind_asked(names: References) -> str | None:
    sentence = names.sentence
    links = ("of", "among", "out", "is", "reach", "two", "three", "four", "number")
    cues = sorted([*question_words(sentence), *sentence.where("choose")], reverse=True)
    found = [(sentence.tag(at), sentence.object_of(at, *links)) for at in cues]
    phrases = [one for tag, one in found if one and (tag == "which" or not (one.state or one.place))]
    kinds = [*(one.kind for one in phrases if one and one.kind), *_USUAL_CHOICES]
    return next((kind for kind in kinds if len(names.pool(kind)) > 1), None)


def _chosen(
    names: References, pool: tuple[int, ...], said: list[Phrase], ignoring: tuple[int, ...] = ()
) -> Step:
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
    return Step(str(way.reach), (step, anchor), way.rank)


def _anchor(names: References, said: list[Phrase], taken: set[int], reaching: list[Phrase]) -> Step | None:
    stated = [one.anchor for one in reaching if one.anchor and one.anchor not in said]
    if stated and (stated[0].kind == "camera" or (stated[0].place and stated[0].kind == said[0].kind)):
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
