"""A question as plain words, with the typos in those that carry meaning put right."""

import re
import unicodedata
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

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
