"""What words and short phrases mean. Nothing here knows a sentence."""

import re
from dataclasses import dataclass

from industrynav_ros.tasks.qa.geometry.spelling import words
from industrynav_ros.tasks.qa.records import MARK

_PLACE = r"(?: (?:region|mask|zone|area|unit|space|bay|lane|spot|object|position|location|stack|robot)s?)*"
_SIDE = r"(?:left|right)"
_HAND = r"(?: hand)?(?: (?:side|edge|border|end|margin|part|half))?"
_PICTURE = r"(?:the|this|my|your|our) (?:\w+ )?(?:image|frame|picture|view|scene|photo|shot|screen|warehouse)"
_VIEW = r"(?:point of view|view\w*|perspective|vantage|standpoint|angle|eyes?|image|frame|picture|sees)"
_CARGO = r"(?:(?:a|an|any|its) )?(?:load|pallet|cargo|payload|freight|goods|anything)s?"
_BEARS = r"(?:carry|carries|carrying|hold|holds|holding|hauls|hauling|bears|bearing|transporting)"
_WAY = r"(?:\w+ ){0,2}?(?:distance|trip|drive|route|path|way|travel|journey|gap|separation|driving|haul|run)"
_NOW = r"(?:(?:currently|yet|already|presently|now) )?"
_CENTRE = r"(?:middle|cent(?:re|er))"
_SEVERAL = r"(?:(?:the|these|those|all) )?(?:two|three|four|five|them|<mask> <mask>|(?:\w+ )?\w+s\b)"

# The first entry that matches wins. A meaning is a tag, or a tag and a value.
_ENTRIES = {
    "noise": (
        r"right (?:now|away|here|there)|all right|that s right|right(?= (?:next|beside|by|inside|choice)\b)"
        r"|(?:(?<=are )|(?<=is )|(?<=been ))left(?= (?:in|inside|within|standing|empty|idle)\b)"
        rf"|{_CENTRE} to {_CENTRE}|(?:from )?left to right|(?:from )?one {_CENTRE} to (?:the other|another)"
        rf"|(?<!in the ){_CENTRE}(?: points?)? of(?! {_SEVERAL})|(?:its|their|s|whose) {_CENTRE}"
        rf"|(?:distribution|logistics|fulfil+ment) {_CENTRE}|(?:robot|vehicle)(?: s)?(?: camera)?(?: s)? {_VIEW}"
        r"|(?:by|in terms of|judging by|based on|going by) (?:\w+ ){0,2}?distance|as far as|so far"
        r"|counting(?= from)|(?:region|index) number|(?:in )?which case"
    ),
    "state empty": (
        rf"not {_NOW}(?:loaded|laden|busy|occupied|in use)|(?:not {_NOW}(?:{_BEARS}|have)|without) {_CARGO}"
        rf"|(?:{_BEARS} )?no {_CARGO}|(?:{_BEARS} )?nothing|(?:load|cargo|pallet) free|free of {_CARGO}"
        r"|empty|idle|idling|available|free|unloaded|unladen|vacant|unoccupied|unused|unburdened|spare|bare"
    ),
    "state loaded": rf"loaded|laden|busy|occupied|{_BEARS} (?:a|an) (?:load|pallet)",
    "far side": rf"(?:f[au]rthest|f[au]rther)(?: away)? from the {_SIDE}(?: hand)? (?:side|edge|border|margin)",
    "either": rf"{_SIDE}{_HAND} (?:\w+ )?or (?:\w+ ){{0,3}}?{_SIDE}|(?:which|what) (?:\w+ )?(?:side|direction|way)",
    "extreme": (
        rf"(?:closest|nearest|closer|nearer) (?:to )?the {_SIDE}(?: hand)? (?:side|edge|border|end|margin)"
        rf"|(?:closest|nearest|closer|nearer) (?:to )?the {_SIDE}(?= [,.?]| of {_PICTURE}|$)"
        rf"|(?:f[au]rthest|f[au]rther|most|more)(?: \w+)??(?: (?:to|on|towards?|at))?(?: the)? {_SIDE}(?:wards?)?"
        rf"{_HAND}(?! most)|(?:far|extreme|outer|very) {_SIDE}{_HAND}|{_SIDE} ?most{_HAND}"
    ),
    "side": rf"{_SIDE}(?:wards?|hand)?{_HAND}",
    "middle": rf"(?:{_CENTRE}|mid)(?: ?most)?|central(?:ly)?|cent(?:red|ered)|(?:in )?between the others?(?: two)?",
    "ends": r"outermost|two (?:outer|extreme|end)",
    "rank": r"second|third|fourth|fifth|2nd|3rd|4th|5th",
    "kind transporter": (
        r"(?:pallet |mobile |transport |transporter )?(?:transporter|robot|amr|agv|vehicle|carrier|cart|forklift"
        rf"|tugger|mover|trolley|shuttle|truck|jack|bot|hauler)s?{_PLACE}"
    ),
    "kind shelf": rf"(?:pallet |storage )?(?:shel(?:f|fs|ves|ving)|rack(?:s|ing)?){_PLACE}|storage units?",
    "kind buffer": (
        rf"(?:pallet )?(?:buffers?|staging){_PLACE}"
        r"|(?:(?:holding|storage|floor|drop|drop off|marked|loading) )?(?:zone|area|bay|lane)s?"
    ),
    "kind pallet": rf"(?:pallet|skid)s?(?: loads?)?{_PLACE}|unit loads?",
    "distance asked": (
        r"how (?:far|close|near|distant|long|widely|remote)|how many (?:met(?:re|er)s|m)|number of met(?:re|er)s"
        r"|how (?:much|big|large|wide|great) (?:\w+ ){0,3}?(?:distance|space|room|gap|separation|floor|ground)"
    ),
    "count asked": r"how many|count|counting|tally|enumerate|headcount|how full",
    "count of": r"(?:number|quantity|amount|total|sum)(?= of)",
    "count hinted": r"total|quantity|occupancy|inventory|(?<=pallet )number|add up",
    "least nearest": rf"(?:shortest|least|smallest|minimum|minimal|lowest|minimi[sz]es?) {_WAY}|least far",
    "least farthest": rf"(?:longest|greatest|largest|maximum|biggest) {_WAY}",
    "reach nearest": (
        r"closest|nearest|closer|nearer|(?:next|adjacent|close)(?= to)|beside|alongside|near|neighbou?ring"
        r"|(?:most )?proxim\w+|adjoining|least distant"
    ),
    "reach farthest": r"f[au]rthest|most (?:distant|remote)|remotest|f[au]rther",
    "distance hinted": (
        r"distances?|met(?:re|er)s?|gap|separat(?:ion|es?|ed|ing)|apart|spacing|range|span|length|clearance"
        r"|measure(?:ment)?|(?:space|room)(?= between)"
    ),
    "fetch": (
        r"pick(?:s|ed|ing)? (?:\w+ )?up|pickup|picking|(?:collect|retriev|fetch|grab|access|assign|dispatch)\w*"
        r"|best|optimal|ideal|(?:conveni|suit|effici|easi|quick|fast|soon|handi)\w+|reach|lift|serve"
    ),
    "which": r"which|whichever|what(?= (?:pallet|buffer|shelf|transporter|region|object|one|zone|rack)\b)",
    "choose": r"name|identify|pick|select|choose|point|indicate|find|locate|index|id|recommend|single out",
    "camera": r"camera|viewer|observer|lens|(?:(?<=to )|(?<=from ))(?:me|us|you|here)",
    "versus": r"relative to|compared (?:to|with)|with respect to|in relation to|in comparison (?:to|with)|versus",
    "thing": r"ones?|(?:object|item|region|thing|candidate|option)s?",
    "unknown": (
        r"behind|tall(?:er|est)?|height|width|colou?r|bigg(?:er|est)|larg(?:er|est)|small(?:er|est)|heav\w+"
        r"|fewest|fullest|emptiest|outside|not|except|excluding"
    ),
}
_MEANINGS = list(_ENTRIES)
_SCANNER = re.compile("(?:" + "|".join(f"({entry})" for entry in _ENTRIES.values()) + r"|\S+)(?= |$)")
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
    return found


def _token(match: re.Match[str]) -> Token:
    text = match[0]
    if match.lastindex is None:
        return Token(text, "word", text)
    tag, _, value = _MEANINGS[match.lastindex - 1].partition(" ")
    if tag == "far":
        return Token("extreme", "right" if "left" in text else "left", text)
    if tag in ("extreme", "side"):
        value = "left" if "left" in text else "right"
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
