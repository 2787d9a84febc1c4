"""A question as a row of meanings, with its marks gathered into lists."""

import re
from dataclasses import dataclass

from industrynav_ros.tasks.qa.geometry.lexicon import LEXICON, SIDE
from industrynav_ros.tasks.qa.geometry.spelling import words
from industrynav_ros.tasks.qa.records import MARK

_MEANINGS = list(LEXICON)
_TAGS = {"masks", *(meaning.split()[0] for meaning in _MEANINGS)}
_ENTRIES = "|".join(f"({'|'.join(phrases)})" for phrases in LEXICON.values())
_SCANNER = re.compile(rf"(?:{_ENTRIES}|\S+)(?= |$)")
_LINKS = ([","], ["and"], ["or"], [",", "and"], [",", "or"])


@dataclass(frozen=True)
class Token:
    """A word that means nothing by itself is its own tag."""

    tag: str
    value: str
    text: str
    regions: tuple[int, ...] = ()


def tokens(question: str) -> list[Token]:
    found: list[Token] = []
    marks = 0
    for match in _SCANNER.finditer(" ".join(words(question))):
        if match[0] == MARK:
            _add_mark(found, marks)
            marks += 1
        elif (token := _token(match)).tag != "noise":
            found.append(token)
    return _in_order(found)


def _in_order(found: list[Token]) -> list[Token]:
    """After "from left to right", the first is the leftmost and the last is the rightmost."""
    start = next((token.value for token in found if token.tag == "order"), None)
    ends = {"first": start, "last": "left" if start == "right" else "right"} if start else {}
    read: list[Token] = []
    for token in found:
        if token.tag in ends:
            read.append(Token("extreme", str(ends[token.tag]), "most"))
        elif token.tag == "rank" and start:
            read += [token, Token("extreme", start, "most")]
        elif token.tag != "order":
            read.append(token)
    return read


def _token(match: re.Match[str]) -> Token:
    text = match[0]
    if match.lastindex is None:
        return Token("word" if text in _TAGS else text, "word", text)
    tag, _, value = _MEANINGS[match.lastindex - 1].partition(" ")
    if tag == "opposite":
        return Token("extreme", "right" if "left" in text else "left", text)
    if tag in ("extreme", "side", "order"):
        value = re.findall(SIDE, text)[0]
    return Token(tag, value or tag, text)


def _add_mark(found: list[Token], region: int) -> None:
    """Marks form one list side by side, or all joined by commas and "and", but not both ways at once."""
    for length in (0, 1, 2):
        last = found[-1 - length] if len(found) > length else None
        link = [token.tag for token in found[len(found) - length :]]
        if last and last.tag == "masks" and (not link or (link in _LINKS and last.value != "tight")):
            found[-1 - length :] = [
                Token("masks", "loose" if link else "tight", MARK, (*last.regions, region))
            ]
            return
    found.append(Token("masks", "single", MARK, (region,)))
