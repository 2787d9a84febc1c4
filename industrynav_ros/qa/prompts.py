"""What the paper shows a model: regions and boxes in the question, the frame, and depth as a second image."""

import itertools
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import Field

from industrynav_ros.core.camera import Rgb
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.schema import Schema
from industrynav_ros.qa.masks import Mask
from industrynav_ros.qa.pictures import Pictures
from industrynav_ros.qa.records import MARK, Record

BOX_SCALE = 384
MARKER = "In short, the normalized answer is"
CONVENTIONS = (
    "a distance in metres, a count, the number of the chosen region, or `left` or `right` for the side on "
    "which Region 0 lies, even if the question asks for yes or no"
)
_BEFORE = "Given all bounding box sizes are in the form x1y1x2y2, "
_AFTER = " Please give the normalized answer only."
_ABOUT_BOXES = f"Boxes are in a frame of {BOX_SCALE} x {BOX_SCALE}, from its top left corner."
_ABOUT_DEPTH = "The second image codes depth as 256 R + 4 G + B / 8."
_ABOUT_ANSWERS = f'End with "{MARKER} X", where X is {CONVENTIONS}.'


class Prompting(Schema):
    """How a question is put. An adapter remembers these."""

    boxes: bool = Field(True, description="Whether each region's box is in the prompt.")
    depth: bool = Field(True, description="Whether depth is sent as a second image.")
    image_size: int = Field(384, ge=16, le=4096, description="The side of both images, in pixels.")
    upscale: bool = Field(True, description="Whether a local model may enlarge them to its own input size.")
    instructions: bool = Field(True, description="Whether the prompt explains what training would teach.")


def prompt_for(record: Record, options: Prompting) -> str:
    if not options.boxes:
        prompt = numbered(record.question) + _AFTER
    else:
        places = [f" within bounding box {scaled_box(mask)}" for mask in record.masks]
        prompt = _BEFORE + numbered(record.question, places) + _AFTER
    notes = [_ABOUT_BOXES] * options.boxes + [_ABOUT_DEPTH] * options.depth + [_ABOUT_ANSWERS]
    return f"{prompt}\n{' '.join(notes)}" if options.instructions else prompt


def numbered(question: str, places: list[str] | None = None) -> str:
    """With "Region k" for the k-th mark."""
    names = (f"Region {k}{places[k] if places else ''}" for k in itertools.count())
    return re.sub(MARK, lambda _: next(names), re.sub(f"(?<={MARK})(?={MARK})", " ", question))


def scaled_box(mask: Mask) -> tuple[float, ...]:
    """Cut to one decimal, not rounded."""
    sides = (mask.width, mask.height) * 2
    return tuple(pixel * BOX_SCALE * 10 // side / 10 for pixel, side in zip(mask.box, sides, strict=True))


def target_for(record: Record, reasoning: bool) -> str:
    """What a model is taught to reply."""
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
