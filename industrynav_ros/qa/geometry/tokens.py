"""A question as a row of meanings, with its marks gathered into lists."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from industrynav_ros.qa.geometry.lexicon import LEXICON, SIDE
from industrynav_ros.qa.records import MARK

_KEY_WORDS = """
    pallet pallets transporter transporters shelf shelves shelving buffer buffers region regions zone zones
    robot robots vehicle vehicles staging left right leftmost rightmost middle center centre central closest
    nearest closer nearer farthest furthest farther further distance distant between apart metres meters
    many count number which empty idle unloaded available loaded among from side camera inside second
    shortest separation separated far how close most edge first last least either neither length measure
    much rack racks range outermost
"""
_LOOKALIKES = """
    lift loft let lest lent felt heft might light sight night tight eight fight bright rights self shell
    shelved closes closed closet closely chose clone clothes nearly neatest newest fastest father instance
    distinct matters meets masters main man may mary any court mount amount county counts counted member
    lumber numbers numbered white while whack idea ideal isle able leaded loader loads landed along form
    frog slide site size wide ride aside sides sided hide insider seconds zoned none one ones done gone tone
    bone lone cone zero transport transports transported transporting transfer transfers stating staying
    starting stacking standing central control centred centered centres centers enter entre part depart for
    fair car bar jar fan fat few who hot now low row show must post cost host lost moist almost reason
    reasons legion suffer offer buffered uploaded unload unloads root rotor midday muddle sorted shorter
    operation preparation separating distances farm fare fear hour hoe sid rom fro unavailable list lust
    lease leapt fist firs rank rock race ranks rocks races rage ranger ranges ranged edges mach measured
    measures separate separates lose
"""
_KEYS = _KEY_WORDS.split()
_KNOWN = frozenset(_KEYS + _LOOKALIKES.split())
_NEIGHBOURS = """
    the of to in on at is are and for by all area areas away total object position extreme hand mask masks
    determine measurement
"""
"""Other words that a missing space may join to those."""
_PART = "|".join(sorted([*_KEYS, *_NEIGHBOURS.split()], key=len, reverse=True))
_GLUED = re.compile(rf"({_PART}|[a-z]{{4,}}(?=distance))({_PART})({_PART})?")
_WORD = re.compile(r"<mask>|\d+(?:\.\d+)?(?:st|nd|rd|th)?|[a-z]+|[,:;.?!()]")


def words(question: str) -> list[str]:
    text = unicodedata.normalize("NFKC", question).lower().replace("\u2019", "'")
    text = re.sub(r"\s-+\s|[\u2013\u2014]", " , ", text.replace("n't", " not").replace("/", " or "))
    return [part for word in _WORD.findall(text) for part in _corrected(word)]


@lru_cache(maxsize=4096)
def _corrected(word: str) -> tuple[str, ...]:
    if word in _KNOWN or len(word) < 3 or not word.isalpha():
        return (word,)
    if len(word) > 4 and (glued := _GLUED.fullmatch(word)):
        return tuple(filter(None, glued.groups()))
    slips = 2 if len(word) > 7 else 1
    found = process.extract(word, _KEYS, scorer=OSA.distance, score_cutoff=slips)
    return (next((key for key, _, _ in found if _is_slip(word, key)), word),)


def _is_slip(word: str, key: str) -> bool:
    """Short words lie close together, so there a changed first letter makes another word."""
    return len(key) > 5 or word[0] == key[0] or sorted(word) == sorted(key) or word == key[1:]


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
