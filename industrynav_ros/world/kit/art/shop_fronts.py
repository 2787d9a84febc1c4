"""The ground floors of shops: two windows and a door, under the space for a sign."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np

from industrynav_ros.world.kit.art.canvas import Canvas, Ink, Painter
from industrynav_ros.world.kit.art.facades import GLASS, SKY, Cell, draw_door
from industrynav_ros.world.rng import Rng

Display = Literal["shelves", "tables", "mannequins", "posters"]
Dresser = Callable[[Cell, float, float], None]
_WARES = ((0.85, 0.3, 0.25), (0.95, 0.8, 0.35), (0.3, 0.55, 0.75), (0.9, 0.88, 0.82), (0.4, 0.62, 0.38))
_TOP, _SILL = 0.29, 0.87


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
    f"shop_front_{name}": partial(_shop_front, *front) for name, front in _FRONTS.items()
}
