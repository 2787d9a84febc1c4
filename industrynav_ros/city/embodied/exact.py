"""Whether a reply in free text gives the answer that geometry knows. One that hedges does not."""

import re
import unicodedata
from functools import lru_cache

from industrynav_ros.city.embodied.cases import MAX_TEXT, Turn
from industrynav_ros.core.text import SMALL_NUMBERS

_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_SPELT = re.compile(
    rf"\b(?:({'|'.join(_TENS)})(?:[ -]({'|'.join(SMALL_NUMBERS[1:10])}))?|({'|'.join(SMALL_NUMBERS)}))\b"
)
_NUMBER = re.compile(
    r"(?<![\w.])(\d{1,9}(?:\.\d+)?)(?: ?(?:-|to|or|and) ?(\d{1,9}(?:\.\d+)?))?"
    r"(?:[ -]?(m|meters?|metres?|ft|feet|foot|km|cm|yards?))?\b"
)
_NOT_A_NUMBER = re.compile(r"\b(?:(?:the|nearest|closest|that|this) one|(?:image|view|step) \d+)\b")
_METRES = {"ft": 0.3048, "feet": 0.3048, "foot": 0.3048, "km": 1e3, "cm": 0.01, "yard": 0.9144}
_SYNONYMS = {
    "ahead": ("in front", "forward"),
    "behind": ("rear", "back"),
    "grey": ("gray",),
    "silver": ("grey", "gray"),
}
_FILLER = re.compile(r"\bright (?=ahead|behind|in front)|\b(?:in|from) the [\w-]+ (?:view|image)\b")
_DENIED = re.compile(r"\b(?:not|rather than|isn.t)\b[^,;]*?(?=,|;|\bbut\b|$)")


def is_right(turn: Turn, reply: str) -> bool | None:
    """None where the case has no exact answer."""
    if turn.answer is None:
        return None
    text = _plain(reply[-MAX_TEXT:])
    if isinstance(turn.answer, str) and not turn.options:
        return bool(re.search(_whole(_plain(turn.answer)), text))
    for sentence in _sentences(text):
        if isinstance(turn.answer, str):
            if chosen := _options_in(sentence, turn.options):
                return chosen == {_plain(turn.answer)}
        elif numbers := _numbers_in(sentence, turn):
            return all(abs(number - turn.answer) <= turn.tolerance * turn.answer + 1e-9 for number in numbers)
    return False


def _plain(text: str) -> str:
    letters = (c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return re.sub(r"[*_`\"]", "", "".join(letters)).replace("\u2013", "-").replace("\u2019", "'")


def _whole(words: str) -> str:
    return rf"(?<!\w){re.escape(words)}(?!\w)"


def _sentences(text: str) -> list[str]:
    """Only what follows "Answer:", if the reply has that."""
    return re.split(r"(?<=[.!?])\s+|\n+", re.split(r"\banswer(?: is\b:?|:)", text)[-1])


@lru_cache(maxsize=8)
def _meanings(options: tuple[str, ...]) -> tuple[dict[str, str], re.Pattern[str]]:
    """The option that each wording picks, and a pattern for any of them."""
    named = {_plain(option): _plain(option) for option in options}
    meanings = {word: option for option in named for word in _SYNONYMS.get(option, ())} | named
    return meanings, re.compile("|".join(map(_whole, sorted(meanings, key=len, reverse=True))))


def _options_in(sentence: str, options: tuple[str, ...]) -> set[str]:
    meanings, pattern = _meanings(options)
    claim, than, other = _DENIED.sub("", sentence).partition(" than ")
    claim = other if than and re.search(r"\bf[au]rther\b", claim) else claim
    found = pattern.findall(_FILLER.sub("", claim)) or pattern.findall(claim)
    return {meanings[words] for words in found}


def _numbers_in(sentence: str, turn: Turn) -> list[float]:
    """A distance is a number with a unit, if there is one. A count is a number with none."""
    text = _SPELT.sub(_in_digits, _NOT_A_NUMBER.sub("", sentence))
    found = [(float(number), unit) for *ends, unit in _NUMBER.findall(text) for number in ends if number]
    bare = [number for number, unit in found if not unit]
    lengths = [number * _METRES.get(unit.removesuffix("s"), 1) for number, unit in found if unit]
    if turn.category == "counting":
        return bare or [0.0] * bool(re.search(r"\b(?:no|none)\b", text))
    return (lengths or bare) if turn.category == "distance" else (bare or lengths)


def _in_digits(spelt: re.Match[str]) -> str:
    tens, units = spelt[1], spelt[2] or spelt[3] or "zero"
    return str((10 * _TENS.index(tens) + 20 if tens else 0) + SMALL_NUMBERS.index(units))
