"""What the building is made of, and the finishes that take any colour."""

import numpy as np

from industrynav_ros.world.kit.art.canvas import Canvas, Painters, X, Y, noise, ribs, seams
from industrynav_ros.world.kit.palette import YELLOW
from industrynav_ros.world.rng import Rng

PAINTERS = Painters()


@PAINTERS.add("concrete", ground=(0.6, 0.595, 0.58))
def _concrete(canvas: Canvas) -> None:
    """One slab between its saw cuts, with tyre marks and chips."""
    rng = Rng(3)
    for _ in range(260):
        x, y, size = rng.between(0, 1), rng.between(0, 1), rng.between(0.0008, 0.0024)
        canvas.oval(x, y, size, size, rng.pick((0.3, 0.3, 0.8)), rng.between(0.08, 0.28))
    for x, y, radius in ((-0.5, 0.3, 0.8), (-0.5, 0.3, 1.0), (0.6, 2.2, 1.5), (0.6, 2.2, 1.7)):
        track = np.exp(-(((np.hypot(X - x, Y - y) - radius) / 0.016) ** 4))
        canvas.shade(1 - 0.075 * track * np.clip(noise(8, 8) + 0.6, 0, 1) * seams(1, 1, 0.12, 1))
    mottling = 1 + 0.02 * noise(8, 8) + 0.014 * noise(32, 32)
    canvas.shade(mottling + 0.016 * noise(128, 128) + 0.03 * noise(256, 256))
    canvas.shade(seams(1, 1, 0.0014, 0.62) * seams(1, 1, 0.02, 0.04))


@PAINTERS.add("block", ground=0.9, wear=0.02)
def _block(canvas: Canvas) -> None:
    rng = Rng(1)
    for row in range(8):
        tones = [rng.between(0.87, 0.93) for _ in range(4)]
        for column in range(-1, 4):
            left = (column + row % 2 / 2) / 4
            canvas.rect(left, row / 8, left + 0.25, (row + 1) / 8, 0.74)
            canvas.rect(left + 0.007, row / 8 + 0.007, left + 0.25, (row + 1) / 8, tones[column])


@PAINTERS.add("cladding", ground=(0.87, 0.88, 0.89))
def _cladding(canvas: Canvas) -> None:
    canvas.shade(ribs(X, 6, 0.2) * (1 + 0.012 * noise(32, 2))).shade(seams(1, 1, 0.003, 0.3))


@PAINTERS.add("panel", ground=(0.86, 0.85, 0.82), wear=0.018)
def _panel(canvas: Canvas) -> None:
    for x in (0.1, 0.4, 0.6, 0.9):
        for y in (0.15, 0.5, 0.85):
            canvas.dot(x, y, 0.006, 0.6)
    canvas.shade(seams(2, 1, 0.005, 0.5) * (1 + 0.015 * noise(64, 2)))


@PAINTERS.add("roof", ground=(0.8, 0.81, 0.83))
def _roof(canvas: Canvas) -> None:
    canvas.bands(0.55, (0, 0.04), (0.5, 0.54))
    canvas.shade(ribs(X, 10, 0.16))


@PAINTERS.add("windows", ground=(0.84, 0.92, 1.0))
def _windows(canvas: Canvas) -> None:
    canvas.shade(0.97 + 0.03 * noise(4, 2))
    for i in range(3):
        canvas.frame(i / 3, 0, (i + 1) / 3, 1, 0.012, 0.45)
    canvas.bands(0.45, (0, 0.05), (0.95, 1))


@PAINTERS.add("hazard", ground=YELLOW, wear=0.04)
def _hazard(canvas: Canvas) -> None:
    for x in (-1.0, -0.5, 0.0, 0.5):
        canvas.polygon([(x, 1), (x + 0.25, 1), (x + 1.25, 0), (x + 1, 0)], 0.12)


@PAINTERS.add("roller_door", ground=0.95, wear=0.025)
def _roller_door(canvas: Canvas) -> None:
    for x in (0.12, 0.41, 0.7):
        canvas.rect(x, 0.42, x + 0.18, 0.49, 0.3)
        canvas.rect(x + 0.01, 0.43, x + 0.17, 0.48, 0.55)
    canvas.rect(0, 0.975, 1, 1, 0.15)
    canvas.rect(0.45, 0.87, 0.55, 0.885, 0.2)
    canvas.shade(ribs(Y, 22, 0.28))


@PAINTERS.add("trailer", ground=0.08, wear=0.03)
def _trailer(canvas: Canvas) -> None:
    """The back of a loaded trailer, full to its doors, so that it does not look like a way out."""
    rng = Rng(5)
    canvas.frame(0.05, -0.1, 0.95, 0.97, 0.03, 0.55)
    for left in (0.1, 0.51):
        canvas.rect(left, 0.89, left + 0.39, 0.94, (0.5, 0.4, 0.27))
        for column in range(3):
            for row in range(rng.pick((5, 6))):
                x, y, tone = left + 0.13 * column, 0.76 - 0.13 * row, rng.between(0.5, 0.62)
                canvas.rect(x + 0.003, y + 0.004, x + 0.127, y + 0.13, (tone, tone * 0.77, tone * 0.52))
                canvas.rect(x + 0.02, y + 0.06, x + 0.06, y + 0.09, 0.72)
    canvas.shade(0.6 + 0.4 * Y)


@PAINTERS.add("exit_door", ground=(0.2, 0.48, 0.33), wear=0.02)
def _exit_door(canvas: Canvas) -> None:
    canvas.rect(0.03, 0.86, 0.97, 0.99, 0.7)
    canvas.rect(0.14, 0.17, 0.86, 0.36, 0.95)
    canvas.text("FIRE EXIT", 0.5, 0.225, 0.62, 0.06, (0.1, 0.4, 0.2))
    canvas.text("KEEP CLEAR", 0.5, 0.31, 0.62, 0.045, 0.1)
    canvas.shade(seams(1, 1, 0.012, 0.5))


def _glaze(canvas: Canvas, left: float, top: float, right: float, bottom: float) -> None:
    canvas.rect(left, top, right, bottom, (0.33, 0.44, 0.53))
    third = (right - left) / 3
    canvas.polygon([(left, bottom), (left + third, bottom), (right, top), (right - third, top)], 1.0, 0.1)
    canvas.frame(left, top, right, bottom, 0.018, 0.25)


@PAINTERS.add("office", ground=(0.92, 0.92, 0.9), wear=0.012)
def _office(canvas: Canvas) -> None:
    _glaze(canvas, 0.1, 0.17, 0.9, 0.62)
    for i in range(7):
        canvas.rect(0.12, 0.19 + 0.022 * i, 0.88, 0.205 + 0.022 * i, 0.82)
    canvas.rect(0.493, 0.17, 0.507, 0.62, 0.25)
    canvas.rect(0, 0.95, 1, 1, 0.3)
    canvas.shade(seams(1, 1, 0.008, 0.4))


@PAINTERS.add("office_door", ground=(0.2, 0.38, 0.62), wear=0.015)
def _office_door(canvas: Canvas) -> None:
    _glaze(canvas, 0.22, 0.18, 0.78, 0.5)
    canvas.rect(0, 0, 1, 0.11, 0.95)
    canvas.text("OFFICE", 0.5, 0.06, 0.7, 0.065, 0.1)
    canvas.rect(0.72, 0.56, 0.9, 0.575, 0.85)
    canvas.frame(0, 0, 1, 1.1, 0.02, 0.2)


@PAINTERS.add("stair", ground=0.36, wear=0.05)
def _stair(canvas: Canvas) -> None:
    canvas.rect(0, 0, 1, 0.28, YELLOW)


@PAINTERS.add("digits", ground=0.12)
def _digits(canvas: Canvas) -> None:
    for digit in range(10):
        row, column = divmod(digit, 4)
        canvas.text(str(digit), (column + 0.5) / 4, (row + 0.5) / 3, 0.1 if digit == 1 else 0.16, 0.24, 1.0)


@PAINTERS.add("wood", ground=(0.76, 0.62, 0.43), wear=0.04)
def _wood(canvas: Canvas) -> None:
    canvas.shade((1 + 0.06 * noise(4, 32)) * seams(1, 1, 0.03, 0.2))


PAINTERS["plain"] = lambda: Canvas(1.0)
PAINTERS["paint"] = lambda: Canvas(0.97).worn(0.022).shade(seams(1, 1, 0.025, 0.16))
PAINTERS["enamel"] = lambda: Canvas(0.93).worn(0.028)
PAINTERS["fence"] = lambda: Canvas((0.5, 0.52, 0.55)).shade(ribs(X, 8, 0.3)).worn(0.03)
