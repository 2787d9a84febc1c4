"""The paper's pipeline as a solver: what it shows a model, and how it reads the answer from the reply.

The question names regions with their boxes, and depth is a second image. The reading is the paper's
Algorithm 1, with decimal points kept.
"""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from industrynav_ros.core.camera import Rgb
from industrynav_ros.core.errors import InputError
from industrynav_ros.models.client import Model
from industrynav_ros.models.journal import Line
from industrynav_ros.models.token_check import has_passed
from industrynav_ros.qa.answers import Prediction
from industrynav_ros.qa.masks import Mask
from industrynav_ros.qa.pictures import Pictures
from industrynav_ros.qa.pointing import centre, pointing_reply, without_points
from industrynav_ros.qa.records import MARK, Record
from industrynav_ros.qa.settings import Prompting, SolverSettings, Wording
from industrynav_ros.qa.values import NUMBER_WORDS, Value, normalise

SHOWN_CHARACTERS = 2000

BOX_SCALE = 384
MARKER = "In short, the normalized answer is"
CONVENTIONS = (
    "a distance in metres, a count, the number of the chosen region, or `left` or `right` for the side on "
    "which Region 0 lies, even if the question asks for yes or no"
)
_BEFORE = "Given all bounding box sizes are in the form x1y1x2y2, "
_AFTER = " Please give the normalized answer only."
_ABOUT_BOXES = f"Boxes are in a frame of {BOX_SCALE} x {BOX_SCALE}, from its top left corner."
_ABOUT_CENTRES = "x and y give a region's centre in hundredths of the image, from its top left corner."
_ABOUT_NUMBERS = "#k follows the centre of Region k."
_ABOUT_DISTANCES = (
    "A distance is measured along the floor, from the centre of one thing to the centre of the other. "
    "To a buffer it ends at the buffer's nearest point, and is 0 for a thing inside it."
)
_ABOUT_DEPTH = "The second image codes depth as 256 R + 4 G + B / 8."
_ABOUT_ANSWERS = f'End with "{MARKER} X", where X is {CONVENTIONS}.'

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


def answer_by_vlm(record: Record, pictures: Pictures, model: Model, settings: SolverSettings) -> Prediction:
    reply = model.ask(prompt_for(record, settings), images_for(record.image, pictures, settings))
    said = reply.answer or reply.text
    answer = extract(without_points(said) if settings.wording == "pointing" else said, reply.cut)
    is_unchecked = reply.prompt_tokens is None and not has_passed(settings.model, settings.base_url)
    doubts = ["Sight unchecked: the service counted no tokens."] * is_unchecked
    return replace(answer, steps=(f"The model said: {said[-SHOWN_CHARACTERS:]}", *answer.steps, *doubts))


def prompt_for(record: Record, options: Prompting) -> str:
    is_short = options.wording != "paper"
    if not options.boxes:
        prompt = numbered(record.question) + ("" if is_short else _AFTER)
    elif options.wording == "pointing":
        prompt = _filled(record.question, (f"{centre(mask)} #{k}" for k, mask in enumerate(record.masks)))
    elif is_short:
        prompt = numbered(record.question, [f" {centre(mask)}" for mask in record.masks])
    else:
        places = [f" within bounding box {scaled_box(mask)}" for mask in record.masks]
        prompt = _BEFORE + numbered(record.question, places) + _AFTER
    is_told = {
        _ABOUT_CENTRES if is_short else _ABOUT_BOXES: options.boxes,
        _ABOUT_NUMBERS: options.boxes and options.wording == "pointing",
        _ABOUT_DEPTH: options.depth,
        _ABOUT_DISTANCES: options.distances,
        _ABOUT_ANSWERS: True,
    }
    notes = " ".join(note for note in is_told if is_told[note])
    return f"{prompt}\n{notes}" if options.instructions else prompt


def follows_its_journal(row: SolverSettings) -> bool:
    """Whether earlier calls decide if its prompt has the sentence on distances."""
    return row.solver == "vlm" and "distances" not in row.model_fields_set


def as_begun(row: SolverSettings, calls: Iterable[Line]) -> SolverSettings:
    """A submission that was begun without the sentence on distances goes on so, and buys nothing twice."""
    if not follows_its_journal(row):
        return row
    is_told = True
    for call in calls:
        if (prompt := str(call.get("prompt"))).endswith(_ABOUT_ANSWERS):
            is_told = _ABOUT_DISTANCES in prompt
    return row if is_told else row.model_copy(update={"distances": False})


def numbered(question: str, places: list[str] | None = None) -> str:
    """With "Region k" for the k-th mark."""
    return _filled(question, (f"Region {k}{places[k] if places else ''}" for k in itertools.count()))


def _filled(question: str, names: Iterator[str]) -> str:
    return re.sub(MARK, lambda _: next(names), re.sub(f"(?<={MARK})(?={MARK})", " ", question))


def scaled_box(mask: Mask) -> tuple[float, ...]:
    """Cut to one decimal, not rounded."""
    sides = (mask.width, mask.height) * 2
    return tuple(pixel * BOX_SCALE * 10 // side / 10 for pixel, side in zip(mask.box, sides, strict=True))


def target_for(record: Record, reasoning: bool, wording: Wording = "paper") -> str:
    """What a model is taught to reply."""
    if wording == "pointing" and not reasoning:
        return pointing_reply(record)
    if wording == "short" and not reasoning:
        is_long = isinstance(record.answer, float) and record.answer >= 1
        return f"{record.answer:.1f}" if is_long else str(record.answer)  # Centimetres would be noise.
    ending = f"{MARKER} {record.answer}."
    return f"{record.freeform} {ending}" if reasoning and record.freeform else ending


def images_for(image: str, pictures: Pictures, options: Prompting) -> tuple[Rgb, ...]:
    size = (options.image_size, options.image_size)
    frame = np.asarray(Image.fromarray(pictures.rgb(image)).resize(size, Image.Resampling.BICUBIC))
    if not options.depth:
        return (frame,)
    if not pictures.has_depth(image):
        raise InputError(f"{pictures.depth_path(image)} is missing. Add it, or set depth=false.")
    depth = pictures.stored_depth(image)
    # The nearest pixel, since a blend across an edge is a depth that nothing has.
    rows, columns = (((np.arange(size[0]) + 0.5) * side / size[0]).astype(int) for side in depth.shape)
    return frame, depth_as_colours(depth[np.ix_(rows, columns)])


def depth_as_colours(millimetres: NDArray[Any]) -> Rgb:
    depth = millimetres.astype(np.uint16)
    return np.asarray(np.stack([4 * (depth // 1024), 8 * (depth // 32 % 32), 8 * (depth % 32)], -1), np.uint8)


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
