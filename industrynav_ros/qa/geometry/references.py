"""Which regions a phrase stands for, when its marks or its noun are elsewhere in the question."""

from industrynav_ros.qa.geometry.phrases import Phrase, Sentence
from industrynav_ros.qa.geometry.program import CAMERA, ProgramStep, regions

PLACE_STEPS = {"left": "leftmost", "right": "rightmost", "middle": "middle"}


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
