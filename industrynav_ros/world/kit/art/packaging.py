"""Cardboard, timber, film and drums."""

import numpy as np

from industrynav_ros.world.kit.art.canvas import Canvas, Painters, X, Y, noise, ribs, seams
from industrynav_ros.world.kit.art.signs import FLAME
from industrynav_ros.world.kit.palette import BLUE, GREEN, RED, YELLOW, toned
from industrynav_ros.world.rng import Rng

_CARD = (0.76, 0.6, 0.41)
_TIMBER = (0.76, 0.63, 0.45)
_TAPE = (0.56, 0.39, 0.2)
_PRINT = (0.2, 0.15, 0.12)
_GAP = (0.11, 0.1, 0.09)


PAINTERS = Painters()


def shipping_label(canvas: Canvas, x: float, y: float, width: float, height: float) -> None:
    canvas.rect(x, y, x + width, y + height, 0.95)
    for row, reach in ((0.14, 0.85), (0.3, 0.6)):
        canvas.rect(x + 0.1 * width, y + row * height, x + reach * width, y + (row + 0.07) * height, 0.3)
    for bar in (0.1, 0.22, 0.28, 0.42, 0.54, 0.6, 0.72, 0.84):
        canvas.rect(x + bar * width, y + 0.52 * height, x + (bar + 0.06) * width, y + 0.88 * height, 0.1)


def _this_way_up(canvas: Canvas, x: float, y: float, size: float) -> None:
    for middle in (x, x + 0.6 * size):
        canvas.line([(middle, y + 0.4 * size), (middle, y + size)], 0.14 * size, _PRINT)
        barbs = [(middle + side * size, y + 0.45 * size) for side in (-0.24, 0.24)]
        canvas.polygon([(middle, y), *barbs], _PRINT)


def _carton_face(canvas: Canvas, x: float, y: float, size: float, kind: int) -> None:
    """Kinds 0 and 1 are printed sides, 2 is an end and 3 has a label alone."""
    if kind >= 2:
        canvas.rect(x + 0.43 * size, y, x + 0.57 * size, y + 0.3 * size, _TAPE, 0.7)
    if kind == 1:
        canvas.text("FRAGILE", x + 0.5 * size, y + 0.36 * size, 0.6 * size, 0.15 * size, toned(RED, 0.85))
    if kind in (1, 2):
        _this_way_up(canvas, x + 0.16 * size, y + 0.66 * size, 0.2 * size)
    else:
        shipping_label(canvas, x + 0.56 * size, y + 0.5 * size, 0.3 * size, 0.28 * size)
    if kind == 0:
        canvas.rect(x + 0.1 * size, y + 0.2 * size, x + 0.45 * size, y + 0.27 * size, _PRINT, 0.7)
        canvas.rect(x + 0.1 * size, y + 0.32 * size, x + 0.32 * size, y + 0.36 * size, _PRINT, 0.7)


def _taped(canvas: Canvas, x: float, y: float, size: float) -> None:
    canvas.rect(x, y + 0.43 * size, x + size, y + 0.57 * size, _TAPE, 0.7)
    canvas.rect(x, y + 0.495 * size, x + size, y + 0.505 * size, _PRINT, 0.5)


@PAINTERS.add("carton", ground=_CARD, wear=0.02)
def _carton(canvas: Canvas) -> None:
    for kind, (x, y) in enumerate(((0, 0), (0.5, 0), (0, 0.5))):
        _carton_face(canvas, x, y, 0.5, kind)
    _taped(canvas, 0.5, 0.5, 0.5)
    canvas.shade(seams(2, 2, 0.02, 0.22))


@PAINTERS.add("cartons", ground=_CARD, wear=0.02)
def _stack(canvas: Canvas) -> None:
    rng = Rng(4)
    for x, y in ((column / 4, row / 4) for row in range(4) for column in range(4)):
        canvas.rect(x, y, x + 0.25, y + 0.25, toned(_CARD, rng.between(0.9, 1.07)))
        _carton_face(canvas, x, y, 0.25, rng.pick((0, 0, 1, 2, 2, 3, 3)))
    canvas.shade(seams(4, 4, 0.016, 0.75))


@PAINTERS.add("carton_tops", ground=_CARD, wear=0.025)
def _carton_tops(canvas: Canvas) -> None:
    for x, y in ((0, 0), (0.5, 0), (0, 0.5), (0.5, 0.5)):
        _taped(canvas, x, y, 0.5)
    canvas.shade(seams(2, 2, 0.014, 0.7))


@PAINTERS.add("wrap", ground=_CARD)
def _wrap(canvas: Canvas) -> None:
    """Cartons seen through turns of film, which gathers into bright creases."""
    rng, film = Rng(2), (0.92, 0.95, 1.0)
    for x, y in ((column / 3, row / 3) for row in range(3) for column in range(3)):
        _carton_face(canvas, x, y, 1 / 3, rng.pick((0, 2, 2)))
        canvas.frame(x, y, x + 1 / 3, y + 1 / 3, 0.004, _PRINT)
    canvas.rect(0, 0, 1, 1, film, 0.5)
    for i in range(9):
        canvas.line([(-0.1, i / 8), (1.1, i / 8 + rng.between(-0.25, 0.25))], 0.2, film, 0.24)
    for _ in range(40):
        x, y, rise = rng.pick((0.0, 1.0)), rng.between(0, 1), rng.between(-0.12, 0.12)
        canvas.polygon([(x, y), (x, y + 0.012), (abs(x - rng.between(0.2, 0.7)), y + rise)], 1.0, 0.5)
    shipping_label(canvas, 0.56, 0.34, 0.22, 0.24)
    canvas.shade(0.97 + 0.03 * noise(8, 2))


@PAINTERS.add("sacks", ground=0.93, wear=0.03)
def _sacks(canvas: Canvas) -> None:
    across = (X * 2 + np.floor(Y * 6) % 2 / 2) % 1 * 2 - 1
    bulge = np.clip(1 - across**8 - (Y * 6 % 1 * 2 - 1) ** 4, 0, 1)
    for row in range(6):
        for x in (0.25, 0.75) if row % 2 == 0 else (0.0, 0.5, 1.0):
            canvas.rect(x - 0.14, (row + 0.25) / 6, x - 0.09, (row + 0.75) / 6, GREEN, 0.8)
            canvas.text("25 kg", x + 0.03, (row + 0.5) / 6, 0.16, 0.06, BLUE)
    canvas.shade(0.35 + 0.65 * bulge**0.4)


@PAINTERS.add("crate", ground=_GAP, wear=0.025)
def _crate(canvas: Canvas) -> None:
    rng = Rng(7)
    for i in range(7):
        canvas.rect(0, i / 7 + 0.006, 1, (i + 1) / 7, toned(_TIMBER, rng.between(0.84, 1.0)))
    canvas.text("EXPORT", 0.35, 0.22, 0.36, 0.085, _PRINT)
    _this_way_up(canvas, 0.7, 0.66, 0.15)
    for width, ink in ((0.115, toned(_TIMBER, 0.5)), (0.1, toned(_TIMBER, 1.1))):
        canvas.line([(0, 1), (1, 0)], width, ink)
    for width, ink in ((0.11, toned(_TIMBER, 0.5)), (0.1, toned(_TIMBER, 1.1))):
        canvas.frame(0, 0, 1, 1, width, ink)
    canvas.shade((1 + 0.05 * noise(4, 128)) * seams(1, 1, 0.01, 0.3))


@PAINTERS.add("pallet_side", ground=_TIMBER, wear=0.04)
def _pallet_side(canvas: Canvas) -> None:
    for left in (0.12, 0.56):
        canvas.rect(left, 0.28, left + 0.32, 0.86, _GAP)
    canvas.rect(0, 0, 1, 0.04, _GAP, 0.6)
    canvas.repeated(8).shade(1 + 0.06 * noise(8, 64))


@PAINTERS.add("pallet_deck", ground=_GAP, wear=0.03)
def _pallet_deck(canvas: Canvas) -> None:
    rng = Rng(6)
    for left in (0, 0.44, 0.88):
        canvas.rect(left, 0, left + 0.12, 1, toned(_TIMBER, 0.6))
    for i in range(7):
        canvas.rect(0, i * 0.148, 1, i * 0.148 + 0.112, toned(_TIMBER, rng.between(0.88, 1.08)))
    canvas.shade(1 + 0.06 * noise(4, 128))


@PAINTERS.add("drum", ground=0.9, wear=0.04)
def _drum(canvas: Canvas) -> None:
    for y in (0.0, 0.31, 0.65, 0.96):
        canvas.rect(0, y, 1, y + 0.02, 1.0)
        canvas.rect(0, y + 0.02, 1, y + 0.04, 0.5)
    canvas.shade(0.97 + 0.1 * np.cos(X * 6 * np.pi))


def _drum_pair() -> Canvas:
    """Two drums on a flat face, rounded by shading."""
    return _drum().shade(0.15 + 0.85 * (1 - (2.1 * (X * 2 % 1 - 0.5)) ** 2).clip(0) ** 0.5)


@PAINTERS.add("drum_lid", ground=1.0, wear=0.05)
def _drum_lid(canvas: Canvas) -> None:
    for radius, ink in ((0.45, 0.5), (0.42, 0.86)):
        canvas.dot(0.5, 0.5, radius, ink)
    canvas.dot(0.75, 0.5, 0.06, 0.4)


@PAINTERS.add("drum_label", ground=0.94)
def _drum_label(canvas: Canvas) -> None:
    for size, ink in ((0.48, RED), (0.38, 0.96)):
        x = size * 0.65
        canvas.polygon([(0.5 - x, 0.5), (0.5, 0.5 - size), (0.5 + x, 0.5), (0.5, 0.5 + size)], ink)
    FLAME.draw(canvas, (0.5, 0.47), 0.34, 0.05, 0.96)


@PAINTERS.add("ibc", ground=(0.93, 0.93, 0.88))
def _ibc(canvas: Canvas) -> None:
    canvas.rect(0, 0.25, 1, 1, (0.72, 0.8, 0.82))
    bars = [[(i / 6, 0), (i / 6, 1)] for i in range(7)] + [[(0, i / 4), (1, i / 4)] for i in range(5)]
    for places in bars:
        canvas.line(places, 0.03, 0.36)
        canvas.line(places, 0.012, 0.75)
    canvas.rect(0.33, 0.25, 0.67, 0.5, 0.5)
    shipping_label(canvas, 0.37, 0.28, 0.26, 0.19)
    canvas.dot(0.5, 0.92, 0.05, 0.12)
    canvas.shade(seams(1, 1, 0.06, 0.22))


@PAINTERS.add("tote", ground=0.88, wear=0.02)
def _tote(canvas: Canvas) -> None:
    for i in range(1, 6):
        canvas.rect(i / 6 - 0.012, 0.14, i / 6 + 0.012, 1, 0.66)
    canvas.rect(0, 0, 1, 0.13, 1.0)
    canvas.rect(0, 0.13, 1, 0.18, 0.5)
    canvas.rect(0.36, 0.25, 0.64, 0.4, 0.18)
    canvas.shade(seams(1, 1, 0.025, 0.5))


@PAINTERS.add("shelving", ground=0.25)
def _shelving(canvas: Canvas) -> None:
    """Two stocked bays, as they look from afar."""
    rng = Rng(8)
    for left, floor in ((x, (row + 1) / 4) for x in (0, 0.5) for row in range(4)):
        ink = rng.pick((_CARD, _CARD, toned(_CARD, 0.88), _CARD, BLUE, BLUE, YELLOW))
        for x in (left + 0.025 + 0.155 * i for i in range(3)):
            canvas.rect(x, floor - rng.between(0.15, 0.2), x + 0.14, floor, ink)
        canvas.frame(left, floor - 0.25, left + 0.5, floor, 0.012, 0.68)


@PAINTERS.add("container_doors", ground=0.9, wear=0.04)
def _container_doors(canvas: Canvas) -> None:
    canvas.rect(0.492, 0, 0.508, 1, 0.2)
    for x in (0.14, 0.38, 0.54, 0.78):
        canvas.rect(x, 0.62, x + 0.08, 0.635, 0.3)
    canvas.text("MAX 30 480 KG", 0.73, 0.2, 0.2, 0.035, 0.25)
    canvas.shade(ribs(Y, 5, 0.25))


@PAINTERS.add("container_name", ground=0.93, wear=0.03)
def _container_name(canvas: Canvas) -> None:
    canvas.text("CARGO", 0.5, 0.5, 0.86, 0.66, 0.15)


PAINTERS["drum_pair"] = _drum_pair
PAINTERS["container"] = lambda: Canvas(0.88).shade(ribs(X, 8, 0.42) * (1 + 0.04 * noise(32, 2))).worn(0.03)
