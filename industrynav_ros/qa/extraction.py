"""The normalized answer in a model's free text: the paper's Algorithm 1, with decimal points kept."""

import re

from industrynav_ros.qa.answers import Prediction
from industrynav_ros.qa.values import NUMBER_WORDS, Value, normalise

_READ_CHARACTERS = 4000
"""The answer is at the end, so no more than this is searched."""
_NUMBER = rf"(?<![\w.,-])(?:\d+(?:\.\d+)?|\.\d+|(?:{'|'.join(NUMBER_WORDS)})\b)(?![.,]?\d)"
_MARKER = re.compile(r"normali[sz]ed[ _]answer\W{0,3}?(?:is\b|:|=)")
_DRESSING = re.compile(r"[*`\"'\u201c\u201d\u2018\u2019$\[\]{}]|\\boxed|\\text|</?answer>")
_VALUE = re.compile(
    r"[\s:(]*(?:(?:about|approximately|roughly|exactly|to|on|the|pallet|buffer|shelf|region) ?)*"
    rf"(?P<value>left\b|right\b|{_NUMBER})(?P<rest>.*)"
)
_DOUBT = re.compile(
    r" ?(?:or\b|to \d|[-/] ?\w|,? ?(?:and )?(?:region )?\d|(?:cm|mm|ft|feet|inch|centi|milli)\w*\b)"
)
_METRES = re.compile(rf"({_NUMBER}) ?(?:m|meters?|metres?)\b")
_NEGATION = re.compile(r"\b(?:not|isnt|doesnt|cannot|cant|neither)\b")
_COUNT = re.compile(rf"(?<!region )({_NUMBER}|\bno) pallets?\b|\b(?:count|number|total)\b.* is ({_NUMBER})")
_OPPOSITE = {"left": "right", "right": "left"}


def extract(reply: str, cut: bool = False) -> Prediction:
    """What follows the marker; else a reply that is only a value; else a cue; else a flag for review."""
    text = _DRESSING.sub("", reply[-_READ_CHARACTERS:].lower()).strip()
    *before, ending = _MARKER.split(text)
    if before:
        return _marked(ending, cut)
    if cut:
        return Prediction(None, ("The reply was cut before any answer. Raise max_tokens.",), review=True)
    if (value := normalise(text)) is not None:
        return Prediction(value, (f"The reply is just {value}.",))
    return _from_cues(re.split(r"(?<=[.!?])\s+|\n+", text)[-1])


def _marked(ending: str, cut: bool) -> Prediction:
    found = _VALUE.match(ending)
    if not found or _DOUBT.match(found["rest"]):
        return Prediction(
            None, ("What follows the marker is not one side, count, region or length in metres.",), True
        )
    value = normalise(found["value"])
    if cut and not ending[found.end("value") :].strip("."):
        return Prediction(None, (f"The reply was cut at {value}, which may lack digits.",), review=True)
    return Prediction(value, (f"The marker is followed by {value}.",), review=value is None)


def _from_cues(sentence: str) -> Prediction:
    """Only the last sentence counts, as earlier ones speak of "the shelf on the right" on the way."""
    if len(lengths := set(_METRES.findall(sentence))) == 1:
        return _cued(normalise(lengths.pop()))
    if count := _COUNT.search(sentence):
        return _cued(0 if count[1] == "no" else normalise(count[1] or count[2]))
    regions = re.findall(r"region (\d+)", sentence)
    sides = set(re.findall(r"\b(?:left|right)\b(?!-?most)", sentence))
    if len(sides) == 1 and set(regions) <= {"0", "1"} and not _NEGATION.search(sentence):
        side = sides.pop()
        return _cued(_OPPOSITE[side] if regions[:1] == ["1"] else side, len(regions) == 1)
    if regions and not sides and not lengths:
        return Prediction(
            regions[0], (f"No marker. Region {regions[0]} is a guess: it is named first.",), True
        )
    return Prediction(None, ("The reply has no marker and no clear side, count or length.",), review=True)


def _cued(value: Value | None, doubtful: bool = False) -> Prediction:
    return Prediction(value, (f"No marker. The last sentence gives {value}.",), doubtful or value is None)
