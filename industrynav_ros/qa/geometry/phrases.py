"""The noun phrases of a question, what narrows each down, and which regions each stands for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from industrynav_ros.qa.geometry.program import CAMERA, ProgramStep, regions
from industrynav_ros.qa.geometry.tokens import Token

_HEADS = ("kind", "thing", "camera")
_PLACES = ("extreme", "side", "middle", "ends")
_STOPS = frozenset(".?!;")
_CLAUSE = _STOPS | {",", "and", "or"}
_OPENS = {"to", "for", "than", "between", "versus", "reach", "least", "distance", "count", "fetch"}
_OPENS |= {"does", "should", "would", "could", "can", "will", "must"}
_INSIDE = {"in", "inside", "within", "on", "into"}
_IS = {"is", "are", "as", "be", "being", "(", ":", "mark", "marks", "show", "shows", "denote", "denotes"}
_DETERMINERS = {"the", "a", "an", "its", "their", "s", "this", "that", "these", "those", "all", "some"}
_ADJECTIVES = {
    "state",
    "rank",
    "marked",
    "visible",
    "given",
    "listed",
    "painted",
    "storage",
    "floor",
    "wooden",
}
_RANKS = {"se": 2, "2n": 2, "th": 3, "3r": 3, "fo": 4, "4t": 4, "fi": 5, "5t": 5}

PLACE_STEPS = {"left": "leftmost", "right": "rightmost", "middle": "middle"}


@dataclass(eq=False)
class Phrase:
    at: int
    kind: str | None = None
    plural: bool = False
    regions: tuple[int, ...] = ()
    loosely: bool = False
    """Its marks follow at a distance, as in "among <mask> <mask>", and may be another phrase's."""
    place: str | None = None
    rank: int = 1
    state: str | None = None
    reach: str | None = None
    anchor: "Phrase | None" = None
    """What it is nearest to or farthest from."""
    side: str | None = None
    """The side of it on which something else is said to be."""

    @property
    def narrowed(self) -> bool:
        return bool(self.place or self.state or self.reach)


class Sentence:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens
        self._heads = {at: _head(at, token) for at, token in enumerate(tokens) if token.tag in _HEADS}
        for attach, tags in (
            (self._attach_place, _PLACES),
            (self._attach_marks, ("masks",)),
            (self._attach_state, ("state",)),
            (self._attach_reach, ("reach", "least")),
        ):
            for at in self.where(*tags):
                attach(at)

    @property
    def phrases(self) -> list[Phrase]:
        return [self._heads[at] for at in sorted(self._heads)]

    def where(self, *tags: str) -> list[int]:
        return [at for at, token in enumerate(self.tokens) if token.tag in tags]

    def tag(self, at: int) -> str:
        return self.tokens[at].tag if 0 <= at < len(self.tokens) else "."

    def between(self, start: int, end: int) -> set[str]:
        return {token.tag for token in self.tokens[start + 1 : end]}

    def before(self, at: int) -> Phrase | None:
        return self._heads.get(max((head for head in self._heads if head < at), default=-1))

    def after(self, at: int, across: set[str] | None = None) -> Phrase | None:
        """The next phrase; with `across`, only if nothing else stands before it."""
        found = self._heads.get(min((head for head in self._heads if head > at), default=-1))
        return found if found and (across is None or self.between(at, found.at) <= across) else None

    def object_of(self, at: int, *links: str) -> Phrase | None:
        return self.after(at, {*links, *_DETERMINERS, *_ADJECTIVES, *_PLACES})

    def is_length_asked(self, at: int) -> bool:
        """ "What is the shortest distance" asks for one, unlike "the pallet at the shortest distance"."""
        start = max((stop for stop in self.where(*_STOPS, ",", ":", "what") if stop < at), default=-1)
        return not self.between(start, at) & {*_HEADS, "masks", "which"} or self.tag(at + 1) == "between"

    def _new(self, at: int) -> Phrase:
        return self._heads.setdefault(at, Phrase(at))

    def _attach_place(self, at: int) -> None:
        token = self.tokens[at]
        if token.tag == "side" and self.tag(at + 1) == "of" and self._relate(at):
            return
        phrase = self.after(at, _ADJECTIVES) or self._described_before(at) or self._new(at)
        phrase.place = token.value
        ranks = [near for near in self.where("rank") if at - 5 <= near < at]
        phrase.rank = _RANKS[self.tokens[ranks[-1]].text[:2]] if ranks else 1

    def _relate(self, at: int) -> bool:
        """ "Left of the shelf" is a relation, and "the left of the shelves" is one of them."""
        other = self.object_of(at, "of")
        mark = at + 2 + (self.tag(at + 2) == "the")
        if other is None and self.tag(mark) == "masks" and len(self.tokens[mark].regions) == 1:
            other = self.after(mark, set()) or self._new(mark)
        if other is None or other.plural or other.kind == "camera":
            return False
        other.side = self.tokens[at].value
        return True

    def _described_before(self, at: int) -> Phrase | None:
        """The noun of "the shelf on the left" or "the shelf that is leftmost", but not of "the leftmost"."""
        phrase = self.before(at)
        if phrase is None or phrase.place or phrase.kind == "camera" or self.between(phrase.at, at) & _STOPS:
            return None
        if self.tag(at - 1) not in ("the", "and"):
            return phrase
        is_noun = self.tokens[at].text.endswith("most") or (
            self.tag(at + 1) in ("and", "of") and phrase.plural
        )
        return None if is_noun or self.tag(at - 2) in ("and", "between", "is", ",") else phrase

    def _attach_marks(self, at: int) -> None:
        regions = self.tokens[at].regions
        earlier = self._heads.get(at) or self._owner_before(at)
        later = self.after(at, _IS | _DETERMINERS | {"state"})
        is_named = later and later.kind and self.tag(later.at + 1) != "masks" and self._names(at, later)
        phrase = later if later and is_named and not (earlier and earlier.kind) else earlier or self._new(at)
        phrase.regions = regions
        phrase.loosely = at - phrase.at > 1

    def _names(self, at: int, later: Phrase) -> bool:
        """ "<mask> is a shelf" names it, and "is <mask> the nearest shelf" does not."""
        return not later.place and (self.tag(at + 1) in _IS or later.at == at + 1)

    def _owner_before(self, at: int) -> Phrase | None:
        phrase = self.before(at)
        if phrase is None or phrase.regions or phrase.kind == "camera" or at - phrase.at > 8:
            return None
        gap, single = self.between(phrase.at, at), len(self.tokens[at].regions) == 1
        if not single and self.tag(at - 1) in ("among", "amongst", "of") and not gap & (_STOPS | {"masks"}):
            return phrase
        if gap & (_CLAUSE | _OPENS | {"masks"}):
            return None
        is_other = "from" in gap or (phrase.plural and gap & _INSIDE) or (phrase.place and "of" in gap)
        return None if single and is_other else phrase

    def _attach_state(self, at: int) -> None:
        phrase = self.after(at, _ADJECTIVES | set(_PLACES) | {"of", "the"})
        if phrase is None or (phrase.kind not in ("transporter", None) and self.tag(at + 1) in ("of", "the")):
            earlier = [one for one in self.phrases if one.at < at and one.kind == "transporter"]
            phrase = earlier[-1] if earlier else self.before(at)
        if phrase and phrase.kind in ("transporter", None):
            phrase.state = self.tokens[at].value

    def _attach_reach(self, at: int) -> None:
        ahead = self.after(at, _ADJECTIVES | {"of", "among", "the", "these"})
        leads = self.tag(at - 1) in _DETERMINERS | {"rank"} and self.tag(at + 1) != "the"
        phrase = ahead if ahead and leads else self.before(at)
        if phrase is None or phrase.reach or (self.tag(at) == "least" and self._only_measures(at)):
            return
        phrase.reach = self.tokens[at].value
        phrase.rank = _RANKS[self.tokens[at - 1].text[:2]] if self.tag(at - 1) == "rank" else phrase.rank
        start = max(at, phrase.at)
        phrase.anchor = self.object_of(start, "to", "from", "away", "masks", "among", "of", "in")

    def _only_measures(self, at: int) -> bool:
        return self.is_length_asked(at) and not self.where("which")


def _head(at: int, token: Token) -> Phrase:
    plural = bool(re.search(r"(?:s|shelving|racking)\b", token.text))
    return Phrase(at, None if token.tag == "thing" else token.value, plural)


class References:
    def __init__(self, sentence: Sentence, expected: tuple[str, ...]) -> None:
        """`expected` are the kinds that such a question is about, for marks that no noun names."""
        self.sentence = sentence
        self.phrases = [one for one in sentence.phrases if one.kind or one.regions or one.narrowed]
        self.marked = tuple(sorted(region for phrase in self.phrases for region in phrase.regions))
        for kind in dict.fromkeys([*(one.kind for one in self.phrases if one.kind != "camera"), *expected]):
            if kind and not self.pool(kind):
                self._find_marks(kind)
        for phrase in self.phrases:
            if phrase.kind is None and not phrase.regions:
                self._find_noun(phrase, expected)

    def kinds(self) -> tuple[str | None, ...]:
        named = {region: phrase.kind for phrase in self.phrases for region in phrase.regions}
        return tuple(named.get(region) for region in range(max(self.marked, default=-1) + 1))

    def of_kind(self, kind: str | None) -> list[Phrase]:
        return [phrase for phrase in self.phrases if phrase.kind == kind]

    def pool(self, kind: str | None) -> tuple[int, ...]:
        """The regions of a kind. One that is named alone beside a list is not among those to choose from."""
        groups = [phrase.regions for phrase in self.of_kind(kind)]
        lists = [group for group in groups if len(group) > 1]
        return tuple(region for group in lists or groups for region in group)

    def members(self, phrase: Phrase) -> tuple[int, ...]:
        return phrase.regions or self.pool(phrase.kind)

    def step(self, phrase: Phrase, other: ProgramStep = CAMERA) -> ProgramStep:
        """What a phrase means by itself. `other` is what "the nearest" is nearest to, if it does not say."""
        if phrase.kind == "camera" or not self.members(phrase):
            return CAMERA
        step = self.narrow(regions(self.members(phrase)), [phrase])
        if phrase.reach and len(self.members(phrase)) > 1:
            anchor = self.step(phrase.anchor) if phrase.anchor else other
            return ProgramStep(phrase.reach, (step, anchor), phrase.rank)
        return step

    def narrow(self, step: ProgramStep, phrases: list[Phrase]) -> ProgramStep:
        """Apply what the phrases say about one thing. Where they disagree, the last is right."""
        if len(step.regions) == 1:
            return step
        for phrase in [one for one in phrases if one.state][-1:]:
            step = ProgramStep(str(phrase.state), (step, regions(self.pool("pallet"))))
        for phrase in [one for one in phrases if one.place][-1:]:
            step = ProgramStep(PLACE_STEPS.get(str(phrase.place), "middle"), (step,), phrase.rank)
        return step

    def _find_marks(self, kind: str) -> None:
        """Take marks that no noun names, or that follow a noun which has its own elsewhere."""
        spare = [one for one in self.of_kind(None) if one.regions]
        spare = spare or [one for one in self.phrases if one.loosely and self._has_other_marks(one)]
        if not spare:
            return
        wants_list = kind == "pallet" or any(one.plural or one.narrowed for one in self.of_kind(kind))
        owner = min(spare, key=lambda one: ((len(one.regions) > 1) != wants_list, self._misfit(one, kind)))
        if owner.kind is None:
            owner.kind = kind
        else:
            self.phrases.append(Phrase(owner.at, kind, regions=owner.regions))
            owner.regions, owner.loosely = (), False

    def _misfit(self, phrase: Phrase, kind: str) -> tuple[bool, bool]:
        return bool(phrase.state) != (kind == "transporter"), bool(phrase.place) != (kind == "buffer")

    def _has_other_marks(self, phrase: Phrase) -> bool:
        return any(one.regions for one in self.of_kind(phrase.kind) if one is not phrase)

    def _find_noun(self, phrase: Phrase, expected: tuple[str, ...]) -> None:
        """The noun that "the leftmost" or "the one on the left" leaves out."""
        links = {"of", "among", "amongst", "out", "the", "these", "those", "all", "two", "three", "in"}
        among = self.sentence.after(phrase.at, links | {"extreme", "side", "middle"})
        twin = self.sentence.after(phrase.at, {"and", "to", "from", "the", "extreme", "side", "middle"})
        lists = [one for one in self.phrases if len(one.regions) > 1]
        lists = [one for one in lists[::-1] if one.at < phrase.at] + lists
        subjects = {one.kind for one in self.phrases if one.anchor is phrase}
        wanted = "transporter" if phrase.state else "buffer" if "buffer" in expected else None
        lists.sort(key=lambda one: (one.kind in subjects, wanted is not None and one.kind != wanted))
        if among and len(self.members(among)) > 1 and not among.narrowed:
            lists.insert(0, among)
        elif twin and twin.place and twin.kind and not any(one.at < phrase.at for one in lists):
            lists.insert(0, twin)
        if lists:
            phrase.kind = lists[0].kind
