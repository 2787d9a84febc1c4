"""Questions that choose a region: to name it, or to count what it holds."""

from industrynav_ros.core.errors import InputError
from industrynav_ros.qa.geometry.intent import question_words
from industrynav_ros.qa.geometry.phrases import Phrase
from industrynav_ros.qa.geometry.program import CAMERA, ProgramStep, regions
from industrynav_ros.qa.geometry.references import References

_USUAL_CHOICES = ("pallet", "buffer", "transporter", "shelf", None)


def count(names: References) -> ProgramStep:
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


def choice(names: References) -> ProgramStep:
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
    cues = sorted([*question_words(sentence), *sentence.where("choose")], reverse=True)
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
