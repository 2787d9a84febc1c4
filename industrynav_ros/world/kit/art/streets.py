"""What lies and stands outdoors: grounds, leaves, the sides of vehicles, and the letters of signs."""

import unicodedata
from functools import partial

from industrynav_ros.world.asset import Color
from industrynav_ros.world.kit.art.canvas import Canvas, Painters, X, noise, seams
from industrynav_ros.world.rng import Rng

ALPHABET = " ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789&'-.!+/ÄÖÜÅÁÉÍÓÚ"
LETTER_GRID = 8
BOARD = 0.3
"""The grey behind the letters. Tinted, it gives pale letters on a dark board of the same hue."""
_WIDTHS = {"I": 0.24, "Í": 0.24, "1": 0.45, "'": 0.2, ".": 0.2, "!": 0.22, "-": 0.5, "M": 0.86, "W": 0.9}
_HEIGHTS = {"'": (0.36, 0.24), ".": (0.8, 0.14), "-": (0.58, 0.12), "+": (0.56, 0.45)}
_WINDOW = (0.13, 0.17, 0.21)

PAINTERS = Painters()


def letter_width(letter: str) -> float:
    """A letter's width as a share of its cell, without the space round it."""
    return 0.2 if letter == " " else _WIDTHS.get(letter, 0.64)


@PAINTERS.add("letters", ground=BOARD)
def _letters(canvas: Canvas) -> None:
    cell = 1 / LETTER_GRID
    for index, letter in enumerate(ALPHABET[1:], 1):
        x, top = (index % LETTER_GRID + 0.5) * cell, index // LETTER_GRID * cell
        decomposed, (y, height) = unicodedata.normalize("NFD", letter), _HEIGHTS.get(letter, (0.56, 0.62))
        canvas.text(decomposed[0], x, top + y * cell, letter_width(letter) * cell, height * cell, 1.0)
        # The font has no accents.
        for side in {"\u0308": (-0.14, 0.14), "\u030a": (0,), "\u0301": (0.02, 0.1)}.get(decomposed[1:], ()):
            canvas.dot(x + side * cell, top + 0.14 * cell, 0.07 * cell, 1.0)


def _grain(color: Color, fine: float, broad: float) -> Canvas:
    return Canvas(color).shade(1 + fine * noise(256, 256) + broad * (noise(4, 4) + noise(16, 16)) / 2)


def _slabs(color: Color, count: int) -> Canvas:
    canvas, rng = _grain(color, 0.035, 0.03), Rng(count)
    for row in range(count):
        for column in range(count):
            corners = (column / count, row / count, (column + 1) / count, (row + 1) / count)
            canvas.rect(*corners, 0.3, rng.between(0, 0.14))
    return canvas.shade(seams(count, count, 0.035, 0.3))


@PAINTERS.add("leaves", ground=0.42)
def _leaves(canvas: Canvas) -> None:
    rng = Rng(3)
    for _ in range(2600):
        x, y, tone = rng.between(0, 1), rng.between(0, 1), rng.between(0.45, 1.0)
        canvas.oval(x, y, rng.between(0.008, 0.02), rng.between(0.008, 0.02), (tone, tone, tone * 0.8))
    canvas.shade(1 + 0.2 * noise(8, 8))


def _windows(count: int, top: float, bottom: float) -> Canvas:
    """White takes the colour of the paint."""
    canvas = Canvas(1.0)
    for index in range(count):
        left, right = (0.02 + 0.96 * (index + edge) / count for edge in (0.04, 0.96))
        canvas.rect(left, top, right, bottom, _WINDOW)
        canvas.rect(left, top, right, top + (bottom - top) * 0.35, (0.5, 0.62, 0.75), 0.25)
    return canvas


@PAINTERS.add("car_wheel", ground=0.1)
def _wheel(canvas: Canvas) -> None:
    canvas.dot(0.5, 0.5, 0.31, 0.75)
    for x, y in ((0.5, 0.31), (0.68, 0.44), (0.61, 0.65), (0.39, 0.65), (0.32, 0.44)):
        canvas.dot(x, y, 0.07, 0.18)


PAINTERS["asphalt"] = partial(_grain, (0.37, 0.37, 0.385), 0.09, 0.035)
PAINTERS["gravel"] = partial(_grain, (0.72, 0.68, 0.6), 0.13, 0.04)
PAINTERS["grass"] = lambda: _grain((0.37, 0.5, 0.23), 0.16, 0.07).shade(1 + 0.07 * noise(64, 64))
PAINTERS["water"] = lambda: Canvas((0.22, 0.39, 0.5)).shade(1 + 0.1 * noise(16, 64) + 0.07 * noise(32, 128))
PAINTERS["slabs"] = partial(_slabs, (0.7, 0.69, 0.66), 6)
PAINTERS["setts"] = partial(_slabs, (0.68, 0.62, 0.57), 14)
PAINTERS["bark"] = lambda: Canvas((0.38, 0.31, 0.25)).shade(1 + 0.25 * noise(32, 4))
PAINTERS["car_window"] = partial(_windows, 1, 0.08, 0.95)
PAINTERS["car_windows"] = partial(_windows, 2, 0.1, 0.93)
PAINTERS["bus_windows"] = partial(_windows, 7, 0.14, 0.56)
PAINTERS["boards"] = lambda: Canvas(1.0).shade(1 - 0.45 * (X * 8 % 1 < 0.15))
