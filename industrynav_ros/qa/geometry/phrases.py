"""The noun phrases of a question: what each names, which marks are its own, and what narrows it down."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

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
