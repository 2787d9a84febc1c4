"""Racking, machines, furniture and workwear."""

import math
from functools import partial

from industrynav_ros.world.kit.art.canvas import Canvas, Ink, Painters, X, Y, noise, seams
from industrynav_ros.world.kit.art.packaging import shipping_label
from industrynav_ros.world.kit.palette import BLUE, ORANGE, RED, YELLOW

PAINTERS = Painters()


@PAINTERS.add("beam", ground=ORANGE, wear=0.03)
def _beam(canvas: Canvas) -> None:
    canvas.bands((0.7, 0.27, 0.05), (0, 0.08), (0.9, 1))
    shipping_label(canvas, 0.44, 0.22, 0.12, 0.56)
    canvas.repeated(8)


@PAINTERS.add("upright", ground=0.95, wear=0.02)
def _upright(canvas: Canvas) -> None:
    for x in (0.22, 0.62):
        for i in range(4):
            canvas.rect(x, i / 4 + 0.07, x + 0.16, i / 4 + 0.17, 0.3)


@PAINTERS.add("rollers", ground=(0.82, 0.84, 0.87))
def _rollers(canvas: Canvas) -> None:
    canvas.shade(0.15 + 0.85 * (1 - (2.4 * (X * 4 % 1 - 0.5)) ** 2).clip(0) ** 0.5)


@PAINTERS.add("conveyor_side", ground=(0.74, 0.76, 0.79), wear=0.03)
def _conveyor_side(canvas: Canvas) -> None:
    canvas.bands(0.45, (0, 0.06), (0.9, 1))
    for i in range(8):
        canvas.oval((i + 0.5) / 8, 0.3, 0.025, 0.1, 0.22)
    canvas.repeated(4)


@PAINTERS.add("engine_cover", ground=0.93, wear=0.028)
def _engine_cover(canvas: Canvas) -> None:
    for i in range(5):
        canvas.rect(0.08, 0.5 + 0.09 * i, 0.92, 0.55 + 0.09 * i, 0.14)
    canvas.text("LIFT 25", 0.5, 0.22, 0.8, 0.26, 0.1)


@PAINTERS.add("wheel", ground=0.13, wear=0.06)
def _wheel(canvas: Canvas) -> None:
    for radius, ink in ((0.4, 0.17), (0.29, 0.72), (0.25, 0.5), (0.09, 0.25)):
        canvas.dot(0.5, 0.5, radius, ink)
    for angle in (i * math.tau / 6 for i in range(6)):
        canvas.dot(0.5 + 0.16 * math.cos(angle), 0.5 + 0.16 * math.sin(angle), 0.02, 0.85)


@PAINTERS.add("tread", ground=0.18)
def _tread(canvas: Canvas) -> None:
    for i in range(24):
        canvas.line([(i / 24, 0), ((i + 0.6) / 24, 0.5), (i / 24, 1)], 0.012, 0.07)


@PAINTERS.add("drawers", ground=0.95)
def _drawers(canvas: Canvas) -> None:
    for i in range(4):
        canvas.rect(0.25, i / 4 + 0.07, 0.75, i / 4 + 0.1, 0.25)
    canvas.shade(seams(1, 4, 0.025, 0.7))


@PAINTERS.add("tools", ground=(0.72, 0.74, 0.77))
def _tools(canvas: Canvas) -> None:
    for row in range(1, 12):
        for column in range(1, 24):
            canvas.oval(column / 24, row / 12, 0.003, 0.006, 0.35)
    for i in range(6):
        x, bottom = 0.06 + 0.05 * i, 0.35 + 0.04 * i
        canvas.line([(x, 0.15), (x, bottom)], 0.012, 0.25)
        canvas.oval(x, 0.15, 0.015, 0.03, 0.25)
    for x, ink in ((0.42, RED), (0.52, YELLOW)):
        canvas.line([(x, 0.15), (x, 0.52)], 0.018, ink)
        canvas.rect(x - 0.035, 0.12, x + 0.035, 0.19, 0.2)
    shipping_label(canvas, 0.66, 0.1, 0.12, 0.33)
    shipping_label(canvas, 0.82, 0.12, 0.12, 0.33)
    canvas.shade(seams(1, 1, 0.015, 0.5))


@PAINTERS.add("screen", ground=(0.75, 0.85, 0.95))
def _screen(canvas: Canvas) -> None:
    canvas.rect(0, 0, 1, 0.16, BLUE)
    for i in range(5):
        canvas.rect(0.08, 0.26 + 0.14 * i, 0.9 - 0.13 * (i % 3), 0.32 + 0.14 * i, (0.3, 0.4, 0.55))


@PAINTERS.add("robot_face", ground=0.06)
def _robot_face(canvas: Canvas) -> None:
    for x in (0.3, 0.7):
        canvas.oval(x, 0.48, 0.1, 0.2, (0.2, 0.8, 1.0))


@PAINTERS.add("recycling", ground=0.93)
def _recycling(canvas: Canvas) -> None:
    canvas.ring(0.5, 0.38, 0.27, 0.07, 0.15)
    for side in (-1, 1):
        x, base = 0.5 + side * 0.235, 0.38 - side * 0.06
        canvas.polygon([(x - 0.13, base), (x + 0.13, base), (x, 0.38 + side * 0.12)], 0.15)
    canvas.text("WASTE", 0.5, 0.83, 0.8, 0.2, 0.15)


@PAINTERS.add("extinguisher", ground=(0.85, 0.1, 0.08), wear=0.03)
def _extinguisher(canvas: Canvas) -> None:
    canvas.bands(0.1, (0.94, 1))
    canvas.rect(0.34, 0.3, 0.66, 0.7, 0.95)
    canvas.text("FIRE", 0.5, 0.38, 0.22, 0.09, RED)
    canvas.text("ABC", 0.5, 0.56, 0.2, 0.1, BLUE)


def _vest(color: Ink) -> Canvas:
    """Wrapped around the torso: the chest is in the middle."""
    canvas = Canvas(color)
    for width, ink in ((0.014, 0.55), (0.0, (0.9, 0.92, 0.94))):
        for x in (0.085, 0.415, 0.585, 0.915):
            canvas.rect(x - 0.018 - width / 3, 0, x + 0.018 + width / 3, 0.55, ink)
        for y in (0.55, 0.78):
            canvas.rect(0, y - 0.04 - width, 1, y + 0.04 + width, ink)
    canvas.polygon([(0.42, 0), (0.58, 0), (0.5, 0.3)], (0.2, 0.23, 0.3))
    canvas.rect(0, 0, 1, 0.04, (0.2, 0.23, 0.3))
    canvas.line([(0.5, 0.3), (0.5, 1)], 0.006, 0.25)
    return canvas.shade(0.96 + 0.04 * noise(16, 4))


@PAINTERS.add("face", ground=1.0)
def _face(canvas: Canvas) -> None:
    """Wrapped around the head from the neck to the brow, and tinted by the skin."""
    hair = (0.24, 0.22, 0.21)
    hairline = ((0, 0), (0.33, 0), (0.3, 0.36), (0.2, 0.42), (0.14, 0.6), (0, 0.62))
    for edge, side in ((0.0, 1), (1.0, -1)):
        canvas.polygon([(edge + side * x, y) for x, y in hairline], hair)
        canvas.oval(0.5 - side * 0.245, 0.36, 0.022, 0.1, (0.92, 0.84, 0.82))
        x = 0.5 - side * 0.058
        canvas.oval(x, 0.26, 0.038, 0.06, 0.5, 0.25)
        canvas.oval(x, 0.27, 0.026, 0.026, 1.0)
        canvas.oval(x, 0.27, 0.013, 0.028, 0.15)
        canvas.line([(x - 0.032, 0.185), (x + 0.032, 0.185)], 0.022, hair)
    canvas.oval(0.5, 0.43, 0.026, 0.022, (0.78, 0.7, 0.68))
    canvas.oval(0.5, 0.545, 0.046, 0.018, (0.75, 0.48, 0.48))
    canvas.shade(1 - 0.2 * ((Y - 0.7) * 12).clip(0, 1))


PAINTERS["bollard"] = lambda: Canvas(YELLOW).bands(0.12, (0.14, 0.26), (0.38, 0.5)).worn(0.03)
PAINTERS["cone"] = lambda: Canvas((1.0, 0.36, 0.06)).bands(0.96, (0.2, 0.38), (0.52, 0.66)).worn(0.03)
PAINTERS["cloth"] = lambda: Canvas(0.92).shade(1 + 0.08 * noise(4, 16)).worn(0.03)
PAINTERS["vest_yellow"] = partial(_vest, (0.84, 0.95, 0.1))
PAINTERS["vest_orange"] = partial(_vest, (1.0, 0.45, 0.06))
