"""Composing pictures: shrinking a frame, a plan with axes, and rows of captioned views."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from industrynav_ros.render.top_down import Size, to_pixels
from industrynav_ros.world.model import World

WIDTH, GAP, OVERSAMPLING = 1600, 4, 2
PAPER = "#16191d"


def plan_size(world: World, tallest: int) -> Size:
    """The size of a world's plan: as wide as the sheet, and oversampled."""
    west, south, east, north = world.bounds
    height = min(max(round(WIDTH * (north - south) / (east - west)), 200), tallest)
    return WIDTH * OVERSAMPLING, height * OVERSAMPLING


def draw_axes(pen: ImageDraw.ImageDraw, world: World, size: Size) -> None:
    """Coordinates along the edges, from which to read a `--start` and a `--goal`."""
    west, south, east, north = world.bounds
    longest = max(east - west, north - south)
    step = next(step for step in (1, 2, 5, 10, 20, 50, 100, 500, 2000) if longest / step <= 16)
    xs, ys = (
        range(int(low // step + 1) * step, int(high), step) for low, high in ((west, east), (south, north))
    )
    marks = [(f"x {x}", (x, south), "md") for x in xs] + [(f"y {y}", (west, y), "lm") for y in ys]
    for text, point, anchor in marks:
        pixel = tuple(to_pixels(world.bounds, size, point))
        pen.text(pixel, text, "white", ImageFont.load_default(28), anchor, stroke_width=4, stroke_fill=PAPER)


def captioned(image: Image.Image, caption: str) -> Image.Image:
    pen, font = ImageDraw.Draw(image, "RGBA"), ImageFont.load_default(17)
    pen.rectangle((0, image.height - 28, pen.textlength(caption, font) + 16, image.height), PAPER + "c0")
    pen.text((8, image.height - 14), caption, "white", font, "lm")
    return image


def rows_of(tiles: Sequence[Image.Image], columns: int) -> list[Image.Image]:
    turned = [tile.transpose(Image.Transpose.TRANSPOSE) for tile in tiles]
    rows = [stacked(turned[first : first + columns]) for first in range(0, len(tiles), columns)]
    return [row.transpose(Image.Transpose.TRANSPOSE) for row in rows]


def stacked(images: Sequence[Image.Image]) -> Image.Image:
    tops = np.cumsum([0, *(image.height + GAP for image in images)]).tolist()
    sheet = Image.new("RGB", (max(image.width for image in images), tops[-1] - GAP), PAPER)
    for image, top in zip(images, tops, strict=False):
        sheet.paste(image, (0, top))
    return sheet


def resized(image: NDArray[Any], side: int, interpolation: int) -> NDArray[Any]:
    height, width = image.shape[:2]
    scale = side / max(height, width)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    return cv2.resize(image, size, interpolation=interpolation)


def shrunk(image: NDArray[Any], side: int, interpolation: int) -> NDArray[Any]:
    """The image scaled down to fit a square of `side` pixels, unless it fits already."""
    return image if max(image.shape[:2]) <= side else resized(image, side, interpolation)
