"""Facades and shop fronts. A facade shows two bays of two storeys, and a ground floor two bays of one."""

from collections.abc import Callable
from functools import partial
from typing import Literal, get_args

import numpy as np

from industrynav_ros.world.asset import Color
from industrynav_ros.world.kit.art.canvas import Canvas, Ink, Painter, X, Y, noise, ribs
from industrynav_ros.world.rng import Rng

Style = Literal["classic", "brick", "apartments", "office", "glass", "house", "industrial", "arched"]
WallColor = Literal["white", "cream", "yellow", "orange", "pink", "red", "brown", "grey", "green", "blue"]
WALL_COLORS: dict[WallColor, Color] = {
    "white": (0.9, 0.89, 0.86),
    "cream": (0.88, 0.81, 0.67),
    "yellow": (0.9, 0.76, 0.42),
    "orange": (0.84, 0.57, 0.35),
    "pink": (0.86, 0.65, 0.6),
    "red": (0.64, 0.3, 0.23),
    "brown": (0.5, 0.37, 0.29),
    "grey": (0.6, 0.61, 0.62),
    "green": (0.55, 0.69, 0.58),
    "blue": (0.5, 0.65, 0.8),
}
GLASS, SKY, _FRAME = (0.11, 0.15, 0.2), (0.5, 0.64, 0.78), (0.95, 0.95, 0.93)

Display = Literal["shelves", "tables", "mannequins", "posters"]
_WARES = ((0.85, 0.3, 0.25), (0.95, 0.8, 0.35), (0.3, 0.55, 0.75), (0.9, 0.88, 0.82), (0.4, 0.62, 0.38))
_TOP, _SILL = 0.29, 0.87


class Cell:
    """One bay of one storey, with places from 0 to 1 within it."""

    def __init__(self, canvas: Canvas, left: float, top: float, height: float, rng: Rng) -> None:
        self.canvas, self.rng, self._left, self._top, self._height = canvas, rng, left, top, height

    def place(self, x: float, y: float) -> tuple[float, float]:
        return self._left + x / 2, self._top + y * self._height

    def rect(self, left: float, top: float, right: float, bottom: float, ink: Ink, alpha: float = 1) -> None:
        self.canvas.rect(*self.place(left, top), *self.place(right, bottom), ink, alpha)

    def pane(self, left: float, top: float, right: float, bottom: float, curtains: bool = True) -> None:
        """Dark glass that mirrors the sky, set back in the wall."""
        width, height, shine = right - left, bottom - top, self.rng.between(0.25, 0.6)
        self.rect(left, top, right, bottom, GLASS)
        if curtains and self.rng.chance(0.5):
            self.rect(left, top, left + width * 0.22, bottom, (0.8, 0.77, 0.68), 0.6)
            self.rect(right - width * 0.22, top, right, bottom, (0.8, 0.77, 0.68), 0.6)
        elif curtains and self.rng.chance(0.5):
            self.rect(left, top, right, top + height * self.rng.between(0.25, 0.6), 0.8, 0.7)
        for band in range(12):
            y = top + height * band / 12
            self.rect(left, y, right, y + height / 12, SKY, shine * (1 - band / 13))
        self.rect(left, top, right, top + 0.035, 0, 0.5)
        self.rect(left, top, left + 0.025, bottom, 0, 0.35)

    def window(self, left: float, top: float, right: float, bottom: float, panes: int, ink: Ink) -> None:
        self.rect(left - 0.02, top - 0.02, right + 0.02, bottom + 0.02, ink)
        self.pane(left, top, right, bottom)
        for x in np.linspace(left, right, panes + 1)[1:-1].tolist():
            self.rect(x - 0.01, top, x + 0.01, bottom, ink)

    def ledge(self, left: float, y: float, right: float, ink: Ink, thickness: float = 0.035) -> None:
        self.rect(left, y, right, y + thickness, ink)
        self.rect(left, y + thickness, right, y + thickness + 0.025, 0, 0.28)


def _mixed(color: Color, other: Color, share: float) -> Color:
    red, green, blue = (a + (b - a) * share for a, b in zip(color, other, strict=True))
    return red, green, blue


def _classic(cell: Cell, color: Color) -> None:
    trim = _mixed(color, _FRAME, 0.65)
    cell.ledge(0, 0.93, 1, trim)
    cell.rect(0.24, 0.15, 0.76, 0.8, trim)
    cell.ledge(0.2, 0.09, 0.8, trim, 0.045)
    cell.window(0.3, 0.21, 0.7, 0.77, 2, _FRAME)
    cell.rect(0.3, 0.37, 0.7, 0.39, _FRAME)
    cell.ledge(0.22, 0.79, 0.78, trim)


def _brick(cell: Cell, color: Color) -> None:
    for row in range(24):
        for column in range(-1, 9):
            left, tone = (column + row % 2 / 2) / 9, cell.rng.between(-0.14, 0.1)
            cell.rect(max(left, 0), row / 24, left + 1 / 9, (row + 1) / 24, float(tone > 0), abs(tone))
        cell.rect(0, row / 24, 1, row / 24 + 0.004, 0.8, 0.35)
    cell.rect(0.22, 0.13, 0.78, 0.21, _mixed(color, _FRAME, 0.55))
    cell.window(0.27, 0.23, 0.73, 0.75, 2, _FRAME)
    cell.rect(0.27, 0.48, 0.73, 0.5, _FRAME)
    cell.ledge(0.22, 0.77, 0.78, 0.8)


def _apartments(cell: Cell, color: Color) -> None:
    cell.rect(0, 0.985, 1, 1, 0, 0.18)
    if cell.place(0, 0)[0] == 0:
        cell.window(0.2, 0.24, 0.8, 0.68, 3, _FRAME)
        cell.ledge(0.17, 0.7, 0.83, 0.7, 0.02)
        return
    cell.rect(0.06, 0.08, 0.94, 0.92, _mixed(color, GLASS, 0.55))
    cell.window(0.16, 0.2, 0.84, 0.8, 3, 0.7)
    cell.rect(0.06, 0.08, 0.94, 0.2, 0, 0.35)
    cell.rect(0.04, 0.62, 0.96, 0.9, _mixed(color, _FRAME, 0.6))
    cell.rect(0.04, 0.56, 0.96, 0.58, 0.25)
    cell.ledge(0.03, 0.89, 0.97, 0.85, 0.05)


def _office(cell: Cell, _: Color) -> None:
    cell.pane(0, 0.2, 1, 0.72, curtains=False)
    cell.rect(0.5, 0.2, 1, cell.rng.between(0.2, 0.5), 0.8, 0.45)
    for x in (0, 0.5):
        cell.rect(x, 0.2, x + 0.03, 0.72, 0.62)
        cell.rect(x, 0.72, x + 0.008, 1, 0, 0.15)
    cell.ledge(0, 0.72, 1, 0.72, 0.02)


def _glass(cell: Cell, color: Color) -> None:
    tint = _mixed(color, GLASS, 0.35)
    for x in (0, 0.5):
        cell.rect(x, 0, x + 0.5, 0.74, _mixed(tint, SKY, cell.rng.between(0, 0.25)))
        cell.rect(x, 0.74, x + 0.5, 1, _mixed(tint, GLASS, 0.4))
        cell.rect(x, 0, x + 0.025, 1, _mixed(color, _FRAME, 0.3))
    for y in (0, 0.73):
        cell.rect(0, y, 1, y + 0.018, _mixed(color, GLASS, 0.5))


def _house(cell: Cell, color: Color) -> None:
    for row in range(14):
        cell.rect(0, row / 14, 1, row / 14 + 0.012, 0, 0.17)
    cell.rect(0.16, 0.24, 0.84, 0.72, _mixed(color, GLASS, 0.55))
    cell.rect(0.28, 0.21, 0.72, 0.75, _FRAME)
    cell.window(0.32, 0.26, 0.68, 0.7, 2, _FRAME)
    cell.rect(0.32, 0.47, 0.68, 0.49, _FRAME)


def _industrial(cell: Cell, _: Color) -> None:
    for column in range(10):
        cell.rect(column / 10, 0, column / 10 + 0.025, 1, 0, 0.14)
    cell.window(0.12, 0.18, 0.88, 0.4, 4, 0.45)


def _arched(cell: Cell, color: Color) -> None:
    trim = _mixed(color, _FRAME, 0.6)
    cell.rect(0, 0, 0.09, 1, trim)
    cell.rect(0.09, 0, 0.115, 1, 0, 0.2)
    cell.ledge(0, 0.01, 1, trim)
    for half, ink in ((0.25, trim), (0.2, _mixed(GLASS, SKY, 0.3))):
        cell.canvas.oval(*cell.place(0.55, 0.32), half / 2, half / 3, ink)
        cell.rect(0.55 - half, 0.32, 0.55 + half, 0.62 + half, ink)
    cell.rect(0.54, 0.18, 0.56, 0.82, trim)
    for y in (0.32, 0.49, 0.66):
        cell.rect(0.35, y, 0.75, y + 0.012, trim)


_BAY_PAINTERS = (_classic, _brick, _apartments, _office, _glass, _house, _industrial, _arched)
_BAYS = dict(zip(get_args(Style), _BAY_PAINTERS, strict=True))


def _facade(style: Style, name: WallColor) -> Canvas:
    color = WALL_COLORS[name]
    canvas, rng = Canvas(color), Rng(list(WALL_COLORS).index(name))
    for left, top in ((0, 0), (0.5, 0), (0, 0.5), (0.5, 0.5)):
        _BAYS[style](Cell(canvas, left, top, 0.5, rng), color)
    return canvas.worn(0.025)


def draw_door(cell: Cell, left: float, right: float, ink: Ink) -> None:
    cell.rect(left - 0.03, 0.3, right + 0.03, 1, ink)
    cell.pane(left + 0.03, 0.34, right - 0.03, 0.78, curtains=False)
    cell.rect(right - 0.07, 0.66, right - 0.05, 0.76, 0.85)
    cell.rect(left - 0.05, 0.975, right + 0.05, 1, 0.6)


def _entrance(name: WallColor) -> Canvas:
    """A ground floor of coursed stone, with a window and a door."""
    canvas = Canvas(_mixed(WALL_COLORS[name], (0.62, 0.6, 0.57), 0.3))
    rng = Rng(list(WALL_COLORS).index(name))
    for row in range(8):
        canvas.rect(0, row / 8, 1, row / 8 + 0.008, 0, 0.2)
    canvas.rect(0, 0.86, 1, 1, (0.46, 0.45, 0.44))
    window, door = (Cell(canvas, left, 0, 1, rng) for left in (0, 0.5))
    window.window(0.27, 0.24, 0.73, 0.66, 2, _FRAME)
    window.ledge(0.22, 0.68, 0.78, 0.85, 0.02)
    door.ledge(0.22, 0.24, 0.78, 0.85)
    draw_door(door, 0.32, 0.68, rng.pick(((0.4, 0.26, 0.16), (0.16, 0.28, 0.24), (0.2, 0.21, 0.24))))
    return canvas.worn(0.04)


def _roof_tiles() -> Canvas:
    return Canvas(0.95).shade(ribs(Y, 12, 0.3) * ribs(X, 16, 0.12) * (1 + 0.07 * noise(16, 16))).worn(0.05)


Dresser = Callable[[Cell, float, float], None]


def _shelves(cell: Cell, left: float, right: float) -> None:
    for shelf in (0.56, 0.7, 0.85):
        cell.rect(left, shelf, right, shelf + 0.012, 0.75)
        for x in np.arange(left + 0.02, right - 0.06, 0.08).tolist():
            top = shelf - cell.rng.between(0.02, 0.1)
            cell.rect(x, top, x + cell.rng.between(0.03, 0.07), shelf, cell.rng.pick(_WARES), 0.8)


def _tables(cell: Cell, left: float, right: float) -> None:
    cell.rect(left, _TOP, right, 0.62, (0.75, 0.52, 0.28), 0.6)
    for x in np.arange(left + 0.2, right - 0.1, 0.42).tolist():
        cell.rect(x - 0.004, _TOP, x + 0.004, 0.45, 0.1)
        cell.canvas.oval(*cell.place(x, 0.46), 0.022, 0.016, (1.0, 0.93, 0.7))
        cell.rect(x - 0.11, 0.75, x + 0.11, 0.775, 0.95)
        cell.rect(x - 0.012, 0.775, x + 0.012, _SILL, 0.1)
        cell.rect(x - 0.015, 0.71, x + 0.015, 0.75, cell.rng.pick(_WARES))
        for side in (-0.16, 0.16):
            cell.rect(x + side - 0.012, 0.69, x + side + 0.012, _SILL, 0.1)


def _mannequins(cell: Cell, left: float, right: float) -> None:
    """Clothes on stands, without heads, so that nobody counts them as people."""
    cell.rect(left, _TOP, right, _SILL, 0.85, 0.6)
    for x in np.arange(left + 0.17, right - 0.1, 0.25).tolist():
        hem, flare = cell.rng.between(0.66, 0.78), cell.rng.between(0.05, 0.1)
        cell.rect(x - 0.007, 0.47, x + 0.007, _SILL, 0.15)
        outline = ((-0.08, 0.51), (0.08, 0.51), (0.04, 0.6), (flare, hem), (-flare, hem), (-0.04, 0.6))
        cell.canvas.polygon([cell.place(x + dx, y) for dx, y in outline], cell.rng.pick(_WARES))


def _posters(cell: Cell, left: float, right: float) -> None:
    cell.pane(left, _TOP, right, _SILL, curtains=False)
    cell.rect(left, 0.72, right, 0.8, 0.85, 0.6)
    for x in np.arange(left + 0.08, right - 0.25, 0.4).tolist():
        cell.rect(x, 0.42, x + 0.24, 0.68, 0.95)
        cell.rect(x + 0.02, 0.435, x + 0.22, 0.58, cell.rng.pick(_WARES))
        for y in (0.6, 0.63):
            cell.rect(x + 0.03, y, x + 0.2, y + 0.012, 0.3)


_FRONTS: dict[Display, tuple[Dresser, Ink, Ink]] = {
    "shelves": (_shelves, 0.76, (0.1, 0.24, 0.2)),
    "tables": (_tables, (0.7, 0.64, 0.56), (0.3, 0.18, 0.11)),
    "mannequins": (_mannequins, 0.82, (0.12, 0.12, 0.13)),
    "posters": (_posters, 0.5, (0.75, 0.76, 0.78)),
}
"""What is in the window, the colour of the wall, and that of the frames."""


def _shop_front(dress: Dresser, wall: Ink, frame: Ink) -> Canvas:
    canvas, rng = Canvas(wall), Rng(2)
    canvas.rect(0, 0.9, 1, 1, 0.38)
    wide, narrow = (Cell(canvas, left, 0, 1, rng) for left in (0, 0.5))
    for cell, left, right in ((wide, 0.1, 0.93), (narrow, 0.5, 0.9)):
        cell.rect(left - 0.03, _TOP - 0.03, right + 0.03, _SILL + 0.03, frame)
        cell.rect(left, _TOP, right, _SILL, (0.4, 0.36, 0.3))
        dress(cell, left, right)
        glint = ((left, _TOP), (right - 0.1, _TOP), (left + 0.1, _SILL), (left, _SILL))
        canvas.polygon([cell.place(*corner) for corner in glint], SKY, 0.2)
        cell.rect(left, _TOP, right, _SILL, GLASS, 0.18)
    draw_door(narrow, 0.1, 0.42, frame)
    return canvas.worn(0.04)


PAINTERS: dict[str, Painter] = {
    **{f"{style}_{color}": partial(_facade, style, color) for style in _BAYS for color in WALL_COLORS},
    **{f"entrance_{color}": partial(_entrance, color) for color in WALL_COLORS},
    **{f"shop_front_{name}": partial(_shop_front, *front) for name, front in _FRONTS.items()},
    "plaster": lambda: Canvas(0.97).worn(0.04),
    "roof_tiles": _roof_tiles,
    "roof_metal": lambda: Canvas(0.92).shade(ribs(X, 6, 0.22) * (1 + 0.05 * noise(8, 2))).worn(0.04),
    "roof_felt": lambda: Canvas(0.92).shade(ribs(Y, 4, 0.06)).worn(0.07),
}
