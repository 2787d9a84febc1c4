"""The camera's image as a viewer sees it: with the warning region on it, and a caption below."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from industrynav_ros.control.warning import WarningRule
from industrynav_ros.core.camera import Rgb
from industrynav_ros.core.text import one_line
from industrynav_ros.render.pictures import resized

PAPER, INK, SOFT = "#14181e", "#f2f4f7", "#9aa3af"
BLUE, GREEN, AMBER, RED = "#1565e0", "#14b368", "#f0b429", "#ff5a47"
SIDE = 640
"""Of the square that the camera's image is fitted into."""
_CAPTION_HEIGHT, _MARGIN, _REASONING_LINES = 230, 14, 6


@dataclass(frozen=True)
class Caption:
    title: str = ""
    deed: str = ""
    reasoning: str = ""
    warning: bool = False
    collision: bool = False
    facts: str = ""


def overlay(rgb: Rgb, rule: WarningRule | None, caption: Caption) -> Rgb:
    """With no rule, no episode is under way, and there is no story to tell."""
    picture = resized(rgb, SIDE, cv2.INTER_LINEAR)
    height, width = picture.shape[:2]
    if rule is None:
        return picture
    edges = ((rule.top, rule.top_width, (-1, 1)), (rule.bottom, rule.bottom_width, (1, -1)))
    shares = [(0.5 + side * across / 2, down) for down, across, sides in edges for side in sides]
    corners = np.rint(np.array(shares) * (width, height)).astype(np.int32)
    colour = ImageColor.getrgb(AMBER if caption.warning else GREEN)
    if caption.warning:
        cv2.addWeighted(cv2.fillPoly(picture.copy(), [corners], colour), 0.3, picture, 0.7, 0, picture)
    cv2.polylines(picture, [corners], True, colour, 3, cv2.LINE_AA)
    if caption.collision:
        cv2.rectangle(picture, (0, 0), (width - 1, height - 1), ImageColor.getrgb(RED), 16)
    return np.vstack([np.pad(picture, ((0, 0), (0, SIDE - width), (0, 0))), _lettered(caption)])


@lru_cache(maxsize=1)
def _lettered(caption: Caption) -> Rgb:
    band = Image.new("RGB", (SIDE, _CAPTION_HEIGHT), PAPER)
    pen = ImageDraw.Draw(band)

    def write(text: str, top: int, size: int, colour: str, most_lines: int = 1) -> None:
        font = ImageFont.load_default(size)
        shown = fitted(text, font, SIDE - 2 * _MARGIN, most_lines)
        pen.multiline_text((_MARGIN, top), shown, colour, font, spacing=4)

    write(caption.title, 8, 15, SOFT)
    write(caption.deed, 28, 23, INK)
    write(caption.facts, 60, 17, RED if caption.collision else AMBER if caption.warning else SOFT)
    write(caption.reasoning, 88, 18, INK, _REASONING_LINES)
    return np.asarray(band)


def fitted(text: str, font: ImageFont.ImageFont | ImageFont.FreeTypeFont, width: int, most_lines: int) -> str:
    """The text, wrapped to so many pixels and cut to so many lines."""
    lines = [""]
    for word in one_line(text[: 300 * most_lines]).split():
        if lines[-1] and font.getlength(f"{lines[-1]} {word} ...") > width:
            lines.append("")
        lines[-1] = f"{lines[-1]} {word}".lstrip()
    return "\n".join(lines[:most_lines]) + " ..." * (len(lines) > most_lines)
