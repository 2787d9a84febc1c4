"""Which of the four kinds of answer a question wants."""

from industrynav_ros.qa.geometry.phrases import Sentence
from industrynav_ros.qa.values import Category

_REQUESTS = {"what", "give", "tell", "state", "estimate", "report", "compute", "calculate", "its", "their"}
_PREAMBLES = {"given", "considering", "based", "using", "from", "looking"}


def category_asked(sentence: Sentence) -> Category:
    """Plain requests such as "how many" come first, then "which", then words that only hint."""
    cues = {(token.tag, token.value) for token in sentence.tokens}
    start = _after_preamble(sentence)
    marks = sum(len(token.regions) for token in sentence.tokens)
    if ("distance", "asked") in cues:
        return "distance"
    if ("count", "asked") in cues or _asks_number_of_several(sentence, start):
        return "count"
    if sentence.where("either") and (marks == 2 or not question_words(sentence)):
        return "left_right"
    if question_words(sentence):
        return "mcq"
    if _hints_at_distance(sentence, start):
        return "distance"
    if ("count", "hinted") in cues and not sentence.where("fetch", "choose"):
        return "count"
    return "left_right" if _compares_sides(sentence, marks) else "mcq"


def question_words(sentence: Sentence) -> list[int]:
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
