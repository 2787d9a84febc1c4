"""A square picture to paint a texture on. Places and colours run from 0 to 1, and y runs downwards."""

import random
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from industrynav_ros.world.asset import Color

Ink = Color | float
"""A colour, or a grey."""
Field = NDArray[np.float32]
Place = tuple[float, float]
Painter = Callable[[], "Canvas"]

SIZE = 512
"""Twice the finished size, which smooths the edges."""
X = ((np.arange(SIZE, dtype=np.float32) + 0.5) / SIZE)[None, :]
Y = X.T


class Canvas:
    def __init__(self, ground: Ink) -> None:
        self._image = Image.new("RGB", (SIZE, SIZE), _rgb(ground))
        self._draw = ImageDraw.Draw(self._image, "RGBA")
        self._shade: Field = np.ones((1, 1), np.float32)

    def rect(
        self, left: float, top: float, right: float, bottom: float, ink: Ink, alpha: float = 1.0
    ) -> None:
        x, y = round(left * SIZE), round(top * SIZE)
        corners = (x, y, max(x, round(right * SIZE) - 1), max(y, round(bottom * SIZE) - 1))
        self._draw.rectangle(corners, _rgba(ink, alpha))

    def bands(self, ink: Ink, *spans: tuple[float, float]) -> "Canvas":
        """Stripes across the whole width, each from a top to a bottom."""
        for top, bottom in spans:
            self.rect(0, top, 1, bottom, ink)
        return self

    def frame(self, left: float, top: float, right: float, bottom: float, width: float, ink: Ink) -> None:
        corners = (left * SIZE, top * SIZE, right * SIZE - 1, bottom * SIZE - 1)
        self._draw.rectangle(corners, outline=_rgb(ink), width=max(1, round(width * SIZE)))

    def oval(self, x: float, y: float, rx: float, ry: float, ink: Ink, alpha: float = 1.0) -> None:
        self._draw.ellipse([v * SIZE for v in (x - rx, y - ry, x + rx, y + ry)], _rgba(ink, alpha))

    def dot(self, x: float, y: float, radius: float, ink: Ink) -> None:
        self.oval(x, y, radius, radius, ink)

    def ring(self, x: float, y: float, radius: float, width: float, ink: Ink) -> None:
        corners = [v * SIZE for v in (x - radius, y - radius, x + radius, y + radius)]
        self._draw.ellipse(corners, outline=_rgb(ink), width=round(width * SIZE))

    def polygon(self, corners: Sequence[Place], ink: Ink, alpha: float = 1.0) -> None:
        self._draw.polygon([(x * SIZE, y * SIZE) for x, y in corners], _rgba(ink, alpha))

    def line(self, places: Sequence[Place], width: float, ink: Ink, alpha: float = 1.0) -> None:
        pixels = [(x * SIZE, y * SIZE) for x, y in places]
        self._draw.line(pixels, _rgba(ink, alpha), max(1, round(width * SIZE)), joint="curve")

    def text(self, words: str, x: float, y: float, width: float, height: float, ink: Ink) -> None:
        """Bold letters, stretched to fill a box about (x, y)."""
        mask = _lettering(words).resize((max(1, round(width * SIZE)), max(1, round(height * SIZE))))
        self._image.paste(_rgb(ink), (round((x - width / 2) * SIZE), round((y - height / 2) * SIZE)), mask)

    def shade(self, factor: NDArray[np.floating[Any]]) -> "Canvas":
        """Multiply the finished picture by a field over X and Y."""
        self._shade = self._shade * factor.astype(np.float32)
        return self

    def repeated(self, rows: int) -> "Canvas":
        """Squeezed into rows. A long, low face shows one, which keeps its texels square and sharp."""
        row = self._image.resize((SIZE, SIZE // rows), Image.Resampling.BOX)
        for i in range(rows):
            self._image.paste(row, (0, i * SIZE // rows))
        return self

    def worn(self, amount: float) -> "Canvas":
        return self.shade(1 + amount * _wear())

    def pixels(self) -> NDArray[np.uint8]:
        size = (SIZE // 2, SIZE // 2)
        picture = cv2.resize(np.asarray(self._image), size, interpolation=cv2.INTER_AREA)
        shade = cv2.resize(self._shade, size, interpolation=cv2.INTER_AREA)
        shaded: NDArray[Any] = picture * shade[..., None]
        return np.asarray(cv2.convertScaleAbs(shaded), np.uint8)


class Painters(dict[str, Painter]):
    """The function that paints each texture, by the texture's name."""

    def add(self, name: str, ground: Ink, wear: float = 0.0) -> Callable[[Callable[[Canvas], None]], Painter]:
        """A decorator. The function draws on a canvas of the colour `ground`, which is then worn."""

        def register(draw: Callable[[Canvas], None]) -> Painter:
            def paint() -> Canvas:
                canvas = Canvas(ground)
                draw(canvas)
                return canvas.worn(wear) if wear else canvas

            self[name] = paint
            return paint

        return register


@cache
def noise(across: int, down: int) -> Field:
    """Smooth noise from about -1 to 1 that tiles, with this many cells each way."""
    cells = np.frombuffer(random.Random(across * SIZE + down).randbytes(across * down), np.uint8)
    padded = np.pad(cells.reshape(down, across) / np.float32(127.5) - 1, 2, mode="wrap")
    x, y = SIZE // across, SIZE // down
    smooth = cv2.resize(padded, None, fx=x, fy=y, interpolation=cv2.INTER_CUBIC)
    return np.asarray(smooth[2 * y : -2 * y, 2 * x : -2 * x], np.float32)


def ribs(along: Field, count: int, depth: float) -> Field:
    """Folded sheet metal: a bright flank, a crest, a dark flank and a valley."""
    phases, tones = (0, 0.08, 0.14, 0.4, 0.46, 0.56, 0.62, 0.94), (0.3, 0.3, 0, 0, -1, -1, -0.3, -0.2)
    return np.asarray(1 + depth * np.interp(along * count % 1, phases, tones, period=1), np.float32)


def seams(across: int, down: int, reach: float, depth: float) -> Field:
    """Darkens towards the edges of a grid of cells, over about `reach` of a cell."""
    x, y = (1 - depth * np.exp((abs(t * n % 1 - 0.5) - 0.5) / reach) for t, n in ((X, across), (Y, down)))
    return np.asarray(x * y, np.float32)


@cache
def _wear() -> Field:
    return np.asarray(sum(noise(cells, cells) for cells in (4, 16, 64, 256)) / 2, np.float32)


@cache
def _lettering(words: str) -> Image.Image:
    mask = Image.new("L", (80 * len(words) + 20, 110))
    ImageDraw.Draw(mask).text((8, 4), words, 255, ImageFont.load_default(72), stroke_width=2)
    return mask.crop(mask.getbbox())


def _rgb(ink: Ink) -> tuple[int, ...]:
    return tuple(round(255 * part) for part in (ink if isinstance(ink, tuple) else 3 * (ink,)))


def _rgba(ink: Ink, alpha: float) -> tuple[int, ...]:
    return (*_rgb(ink), round(255 * alpha))
