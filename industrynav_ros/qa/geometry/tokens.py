"""The tokeniser: it corrects a question's spelling, tags its words by a lexicon, and groups its marks."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from industrynav_ros.qa.records import MARK

SIDE = r"(?:left|right)"
_EDGE = r"(?: hand)? (?:side|edge|border|end|margin|part|half)"
_HAND = rf"(?:{_EDGE}| hand)?"
_NEARER = r"(?:closest|nearest|closer|nearer)"
_FARTHER = r"f[au]rthe(?:st|r)"
_TOWARDS = r"(?: (?:to|on|towards?|at))?(?: the)?"
_CENTRE = r"(?:middle|cent(?:re|er))"
_METRES = r"met(?:re|er)s?"
_NOUN = r"(?:pallet|buffer|shelf|transporter|region|object|one|zone|area|rack)\b"
_SEVERAL = (
    r"(?:\w+ ){0,2}(?:two|three|four|five|them|these|<mask>,? <mask>|(?:pallet|buffer|zone|area|region)s)"
)
_PLACE = r"(?: (?:region|mask|zone|area|unit|space|bay|lane|spot|object|position|location|stack|robot)s?)*"
_PICTURE = r"(?:the|this|my|your|our) (?:\w+ )?(?:image|frame|picture|view|scene|photo|shot|screen)"
_VIEW = r"(?:point of view|view\w*|perspective|vantage|standpoint|angle|eyes?|image|frame|picture|sees)"
_CARGO = r"(?:(?:a|an|any|its) )?(?:load|pallet|cargo|payload|freight|goods|box|boxe|anything)s?"
_BEARS = r"(?:carry|carries|carrying|hold|holds|holding|hauls|hauling|bears|bearing|transporting)"
_NOW = r"(?:(?:currently|yet|already|presently|now) )?"
_AFTER_BUFFER = r"(?:(?<=buffer )|(?<=buffer region )|(?<=buffer zone )|(?<=buffer area ))"
_WAY = rf"(?:\w+ ){{0,2}}?(?:distance|{_METRES}|walk|trip|driv\w+|route|path|way|travel|journey|gap|haul|run)"

# The first pattern that matches wins. A meaning is a tag, or a tag and a value.
LEXICON = {
    # Uses of the words below that say nothing about which region is meant.
    "noise": [
        r"(?<!the )right(?= (?:now|away|here|there|next|beside|by|inside)\b)",
        r"right choice|right(?= (?:one|pallet) (?:for|to (?:pick|collect|fetch)))",
        r"(?:all|that s) right|(?<=distance is )left",
        rf"(?:(?<=are )|(?<=is )|(?<=been ))left(?= (?:in|inside|within|standing|empty|idle) (?!{_PICTURE}))",
        r"(?<!the )left(?= (?:to (?:go|travel|drive|cover)|over|between|until|before)\b)",
        rf"{_CENTRE} to {_CENTRE}|one {_CENTRE} to (?:the other|another)|(?:its|their|s|whose) {_CENTRE}",
        rf"(?<!in the ){_CENTRE}(?: points?)? of(?! {_SEVERAL}| {_PICTURE})",
        rf"(?:(?<=most )|(?<=pallet )|(?<=shelf )){_CENTRE}|(?:footprint|distribution|logistics) {_CENTRE}",
        rf"(?:robot|vehicle)(?: s)?(?: camera)?(?: s)? {_VIEW}",
        r"(?:by|in terms of|based on) (?:\w+ ){0,2}?distance|as far as|so far",
        r"(?:closest|nearest|near) (?:edge|point|boundary|border|corner|part|line|side)s?",
        r"counting(?= from)|(?:region|index) number|which case",
        r"or not|(?<=^is )not|(?<=^does )not",
    ],
    "order": [rf"(?:from )?(?:left to (?:the )?right|right to (?:the )?left)(?! (?:most|hand|{_NOUN}))"],
    "state empty": [
        rf"not {_NOW}(?:loaded|laden|busy|occupied|in use)|(?:not {_NOW}(?:{_BEARS}|have)|without) {_CARGO}",
        rf"(?:{_BEARS} )?no {_CARGO}|(?:{_BEARS} )?nothing|(?:load|cargo|pallet) free|free of {_CARGO}",
        r"empty|idle|idling|inactive|available|free|vacant|spare|bare",
        r"un(?:loaded|laden|occupied|used|burdened)",
    ],
    "state loaded": [rf"loaded|laden|busy|unavailable|occupied|{_BEARS} (?:a|an) (?:load|pallet)"],
    # The extreme on the side that is not named.
    "opposite": [
        rf"{_FARTHER}(?: away)? from the {SIDE}{_EDGE}|least far (?:to the )?{SIDE}",
        rf"(?<!no )(?:others?|rest|other two) (?:\w+ )?(?:on|to) its {SIDE}",
    ],
    "ends": [
        r"outermost|two (?:outer|extreme|end)|(?:either|each|both|opposite|two) (?:end|extreme)s?",
        r"left and right (?:ends|extremes|edges)",
    ],
    "middle": [
        rf"neither (?:\w+ ){{0,3}}?{SIDE}(?: ?most)? nor (?:\w+ ){{0,3}}?{SIDE}(?: ?most)?",
        rf"(?:{_CENTRE}|mid)(?: ?most)?|central(?:ly)?|cent(?:red|ered)",
        r"(?:in )?between the others?(?: two)?|in between(?= [,.?]|$)",
        rf"{_AFTER_BUFFER}between the {SIDE}(?: ?most)? and (?:the )?{SIDE}(?: ?most)?(?: ones?)?",
    ],
    "either": [
        rf"{SIDE}{_HAND} (?:\w+ )?or (?:\w+ ){{0,3}}?{SIDE}",
        r"(?:which|what) (?:\w+ )?(?:side|direction|way)",
    ],
    "extreme": [
        rf"{_NEARER} (?:to )?the {SIDE}(?:{_EDGE}|(?= [,.?]| of {_PICTURE}|$))",
        rf"(?:{_FARTHER}|most|more)(?: \w+)??{_TOWARDS} {SIDE}(?:wards?)?{_HAND}(?! most| {_NOUN})",
        rf"(?:far|extreme|outer|very|{_FARTHER}) {SIDE}{_HAND}|{SIDE} ?most{_HAND}",
    ],
    "side": [rf"{SIDE}(?:wards?|hand)?{_HAND}"],
    "rank": [r"second|third|fourth|fifth|2nd|3rd|4th|5th"],
    "kind transporter": [
        rf"(?:pallet |mobile |transport )?(?:transporter|robot|amr|agv|vehicle|carrier|cart)s?{_PLACE}",
        rf"(?:pallet )?(?:forklift|tugger|mover|trolley|shuttle|truck|jack|bot|hauler)s?{_PLACE}",
    ],
    "kind shelf": [rf"(?:pallet |storage )?(?:shel(?:f|fs|ves|ving)|rack(?:s|ing)?){_PLACE}|storage units?"],
    "kind buffer": [
        rf"(?:pallet )?(?:buffers?|staging){_PLACE}",
        r"(?:(?:holding|storage|floor|drop|drop off|marked|loading) )?(?:zone|area|bay|lane)s?",
    ],
    "kind pallet": [rf"(?:pallet|skid)s?(?: loads?)?{_PLACE}|unit loads?"],
    "distance asked": [
        r"how (?:far|close|near|distant|long|widely|remote|much f[au]rther)",
        rf"(?:how many|number of) {_METRES}",
        r"how (?:much|big|large|wide|great) (?:\w+ ){0,3}?(?:distance|space|room|gap|separ\w+|floor|ground)",
    ],
    "count asked": [r"how many|count|counting|tally|enumerate|headcount|how full"],
    "count of": [r"(?:number|quantity|amount|total|sum)(?= of)"],
    "count hinted": [
        r"total|quantity|occupancy|inventory|stock ?(?:level|check|take)|(?<=pallet )number|add up"
    ],
    "least nearest": [rf"(?:shortest|fewest|least|smallest|minim\w+|lowest) {_WAY}|least far|minimi[sz]\w+"],
    "least farthest": [rf"(?:longest|greatest|largest|maximum|biggest) {_WAY}"],
    "reach nearest": [
        rf"{_NEARER}|(?:next|adjacent|closet?)(?= to)|beside|alongside|near|neighbou?ring|adjoining",
        r"(?:most )?proxim\w+|least distant",
    ],
    "reach farthest": [rf"{_FARTHER}|most (?:distant|remote)|remotest"],
    "distance hinted": [
        rf"distances?|{_METRES}|gap|separat(?:ion|es?|ed|ing)|apart|spacing|spread|range|span|length",
        r"clearance|measure(?:ment)?|(?:space|room)(?= between)",
    ],
    # What is best to fetch is what is nearest.
    "fetch": [
        r"pick(?:s|ed|ing)? (?:\w+ )?up|pickup|picking",
        r"(?:collect|retriev|fetch|grab|access|assign|dispatch)\w*",
        r"best|optimal|ideal|(?:conveni|suit|effici|easi|quick|fast|soon|handi)\w+|reach|lift|serve",
        r"(?:go|go to|get to|take) (?:first|next)|as (?:short|little|few)",
        r"logical|appropriate|(?:priorit|prefer)\w+",
    ],
    "which": [rf"which|whichever|what(?= {_NOUN})"],
    "choose": [r"name|identify|pick|select|choose|point|indicate|find|locate|index|id|recommend|single out"],
    "camera": [r"camera|viewer|observer|lens|(?:(?<=to )|(?<=from ))(?:me|us|you|here)"],
    "versus": [r"(?:relative|with respect|in relation) to|(?:compared|in comparison) (?:to|with)|versus"],
    "thing": [r"ones?|(?:object|item|region|thing|candidate|option)s?"],
    # Meanings that no program has. An answer that passes over one of them is flagged.
    "unknown": [
        r"behind|in front of|tall(?:er|est)?|height|width|colou?r|(?:bigg|larg|small|heavi)(?:er|est)",
        r"fewest|fullest|emptiest|most(?= pallets)|outside|not|except|excluding",
    ],
}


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

_MEANINGS = list(LEXICON)
_TAGS = {"masks", *(meaning.split()[0] for meaning in _MEANINGS)}
_ENTRIES = "|".join(f"({'|'.join(phrases)})" for phrases in LEXICON.values())
_SCANNER = re.compile(rf"(?:{_ENTRIES}|\S+)(?= |$)")
_LINKS = ([","], ["and"], ["or"], [",", "and"], [",", "or"])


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
