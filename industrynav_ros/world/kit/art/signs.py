"""Safety signs in the usual shapes and colours: a pictogram over a caption."""

import math
from functools import partial
from typing import Literal, NamedTuple

from industrynav_ros.world.kit.art.canvas import Canvas, Ink, Painter, Place
from industrynav_ros.world.kit.palette import BLUE, GREEN, RED, YELLOW

Path = tuple[float, ...]
"""x and y in turn."""

SignKind = Literal[
    "forklifts",
    "pedestrians",
    "helmet",
    "vest",
    "no_smoking",
    "no_entry",
    "flammable",
    "toxic",
    "voltage",
    "wet_floor",
    "speed_limit",
    "stop",
    "exit",
    "first_aid",
    "extinguisher",
    "shipping",
    "receiving",
]
_CENTRE = (0.5, 0.38)
_DARK, _LIGHT = 0.05, 0.98


class Pictogram(NamedTuple):
    """Strokes and shapes in a square from -10 to 10, with y upwards."""

    shapes: tuple[Path, ...] = ()
    strokes: tuple[Path, ...] = ()
    dots: tuple[tuple[float, float, float], ...] = ()
    holes: tuple[tuple[float, float, float], ...] = ()

    def draw(self, canvas: Canvas, centre: Place, size: float, ink: Ink, ground: Ink) -> None:
        scale = size / 20

        def places(path: Path) -> list[Place]:
            pairs = zip(path[::2], path[1::2], strict=True)
            return [(centre[0] + x * scale, centre[1] - y * scale) for x, y in pairs]

        for shape in self.shapes:
            canvas.polygon(places(shape), ink)
        for stroke in self.strokes:
            canvas.line(places(stroke), 1.9 * scale, ink)
        for circles, fill in ((self.dots, ink), (self.holes, ground)):
            for x, y, radius in circles:
                canvas.dot(*places((x, y))[0], radius * scale, fill)


FORKLIFT = Pictogram(
    shapes=((-10, -6, 3, -6, 3, -1, -3, -1, -4, 1, -10, 1),),
    strokes=((-6, 0, -6, 7, 0, 7, 2, -1), (5, 9, 5, -7, 11, -7)),
    dots=((-6.5, -7, 2.6), (1, -7, 2.6), (-2.6, 3, 1.5)),
)
WALKER = Pictogram(
    shapes=((-1.5, 5.5, 2, 5.5, 1, -2, -2.2, -2),),
    strokes=(
        (0, -1, 3, -5, 4, -10),
        (-1, -1, -2, -6, -5, -10),
        (1, 5, 3, 1.5, 6, 0),
        (0, 5, -3.5, 3, -4.5, -1),
    ),
    dots=((0.8, 8.2, 2),),
)
RUNNER = Pictogram(
    shapes=((0, 6, 3.5, 4.5, 0, -2.5, -3, -1),),
    strokes=((-1, -1, 4, -4, 3, -10), (-1, -1, -3, -6, -9, -6), (2, 4, 5, 1, 9, 2), (1, 5, -4, 5, -6, 2)),
    dots=((3.6, 8, 2.1),),
)
SLIPPING = Pictogram(
    shapes=((-5.5, 3, -2.5, 5, 1.5, -1, -1.5, -3),),
    strokes=(
        (0, -1, 5, 0, 9, -3),
        (0, -2, 2, -5, 6, -7),
        (-3, 4, 1, 6, 2, 9),
        (-4, 3, -7, 0, -7, -4),
        (-10, -9.5, 10, -9.5),
    ),
    dots=((-5.5, 7, 2),),
)
HELMET = Pictogram(
    shapes=((-8, 1, -7, 5, -4, 8, -1.5, 8.6, -1.5, 9.6, 1.5, 9.6, 1.5, 8.6, 4, 8, 7, 5, 8, 1),),
    strokes=((-10, 1, 10, 1), (-6, 0, -5.5, -5, -2.5, -9, 2.5, -9, 5.5, -5, 6, 0)),
)
VEST = Pictogram(
    shapes=(
        (-6, 9, -3, 9, 0, 2, 3, 9, 6, 9, 6, 3, 8, 1, 8, -2, -8, -2, -8, 1, -6, 3),
        (-8, -3.5, 8, -3.5, 8, -5, -8, -5),
        (-8, -6.5, 8, -6.5, 8, -9, -8, -9),
    )
)
CIGARETTE = Pictogram(
    shapes=((-10, -4, 6, -4, 6, -0.5, -10, -0.5), (7.5, -4, 10, -4, 10, -0.5, 7.5, -0.5)),
    strokes=((8.5, 1, 8, 3.5, 4, 4.5, 3, 8),),
)
_LEFT_TONGUES = (-3, -7, -7, -3, -6.5, 3, -4, 0.5, -3.5, 5)
_RIGHT_TONGUES = (1.5, 4, 4, 6, 4.5, 0.5, 7, 2, 6.5, -4, 3, -7)
FLAME = Pictogram(
    shapes=((*_LEFT_TONGUES, 0, 10, *_RIGHT_TONGUES, 2, -3, 0, -1, -2, -4),),
    strokes=((-7, -9, 7, -9),),
)
SKULL = Pictogram(
    shapes=((-3, 2, 3, 2, 2.6, -2.8, -2.6, -2.8),),
    strokes=((-9, -3, 9, -9.5), (9, -3, -9, -9.5)),
    dots=((0, 4.5, 5.2),),
    holes=((-2.1, 3.8, 1.4), (2.1, 3.8, 1.4), (0, 0.8, 0.8)),
)
BOLT = Pictogram(shapes=((0, 10, 4, 10, 0.5, 2, 5.5, 3, -3, -10, 0, -1, -5, -2),))
BAR = Pictogram(shapes=((-10, -2.6, 10, -2.6, 10, 2.6, -10, 2.6),))
CROSS = Pictogram(shapes=((-9, -3, 9, -3, 9, 3, -9, 3), (-3, -9, 3, -9, 3, 9, -3, 9)))
EXTINGUISHER = Pictogram(
    shapes=((-3, -10, 3.5, -10, 3.5, 2, -3, 2), (-9, -3, -5, -3, -6.5, 3, -7.5, 3)),
    strokes=((0.2, 4, 0.2, 8), (6, 9.5, 0, 7.6, -5, 7, -7, 2)),
    dots=((0.25, 2, 3.25),),
)
LORRY = Pictogram(
    shapes=((-11, -4, 3, -4, 3, 7, -11, 7), (4, -4, 11, -4, 11, 0, 8.5, 4, 4, 4)),
    dots=((-6.5, -5.5, 2.4), (7, -5.5, 2.4)),
    holes=((7, 1.2, 1.3),),
)


def _captioned(caption: str, ground: Ink, ink: Ink = _LIGHT) -> Canvas:
    canvas = Canvas(_LIGHT)
    canvas.rect(0.03, 0.75, 0.97, 0.97, ground)
    canvas.text(caption, 0.5, 0.86, min(0.88, 0.125 * len(caption)), 0.14, ink)
    return canvas


def _warning(caption: str, symbol: Pictogram) -> Canvas:
    canvas = _captioned(caption, YELLOW, _DARK)
    canvas.polygon([(0.5, 0.02), (0.93, 0.72), (0.07, 0.72)], _DARK)
    canvas.polygon([(0.5, 0.1), (0.855, 0.68), (0.145, 0.68)], YELLOW)
    symbol.draw(canvas, (0.5, 0.49), 0.32, _DARK, YELLOW)
    return canvas


def _round(caption: str, symbol: Pictogram, color: Ink = BLUE) -> Canvas:
    canvas = _captioned(caption, color)
    canvas.dot(*_CENTRE, 0.34, color)
    symbol.draw(canvas, _CENTRE, 0.46, _LIGHT, color)
    return canvas


def _square(caption: str, symbol: Pictogram, color: Ink) -> Canvas:
    canvas = _captioned(caption, color)
    canvas.rect(0.03, 0.03, 0.97, 0.76, color)
    symbol.draw(canvas, _CENTRE, 0.58, _LIGHT, color)
    return canvas


def _ringed(caption: str) -> Canvas:
    canvas = _captioned(caption, RED)
    canvas.ring(*_CENTRE, 0.34, 0.065, RED)
    return canvas


def _no_smoking() -> Canvas:
    canvas = _ringed("NO SMOKING")
    CIGARETTE.draw(canvas, _CENTRE, 0.44, _DARK, _LIGHT)
    canvas.line([(0.28, 0.16), (0.72, 0.6)], 0.055, RED)
    return canvas


def _speed_limit() -> Canvas:
    canvas = _ringed("SPEED LIMIT")
    canvas.text("10", *_CENTRE, 0.36, 0.3, _DARK)
    return canvas


def _stop() -> Canvas:
    canvas, angles = Canvas(_LIGHT), [(i + 0.5) * math.tau / 8 for i in range(8)]
    canvas.polygon([(0.5 + 0.5 * math.cos(a), 0.5 + 0.5 * math.sin(a)) for a in angles], RED)
    canvas.text("STOP", 0.5, 0.5, 0.76, 0.3, _LIGHT)
    return canvas


def _exit() -> Canvas:
    """Its middle half also serves as the lamp over a door."""
    canvas = Canvas((0.05, 0.6, 0.3))
    RUNNER.draw(canvas, (0.2, 0.5), 0.34, _LIGHT, GREEN)
    canvas.text("EXIT", 0.68, 0.5, 0.52, 0.28, _LIGHT)
    canvas.frame(0, 0, 1, 1, 0.02, _LIGHT)
    return canvas


_SIGNS: dict[SignKind, Painter] = {
    "forklifts": partial(_warning, "FORKLIFTS", FORKLIFT),
    "flammable": partial(_warning, "FLAMMABLE", FLAME),
    "toxic": partial(_warning, "TOXIC", SKULL),
    "voltage": partial(_warning, "HIGH VOLTAGE", BOLT),
    "wet_floor": partial(_warning, "WET FLOOR", SLIPPING),
    "pedestrians": partial(_round, "WALKWAY", WALKER),
    "helmet": partial(_round, "HARD HATS", HELMET),
    "vest": partial(_round, "WEAR A VEST", VEST),
    "no_entry": partial(_round, "NO ENTRY", BAR, RED),
    "first_aid": partial(_square, "FIRST AID", CROSS, GREEN),
    "extinguisher": partial(_square, "FIRE", EXTINGUISHER, RED),
    "shipping": partial(_square, "SHIPPING", LORRY, BLUE),
    "receiving": partial(_square, "RECEIVING", LORRY, BLUE),
    "no_smoking": _no_smoking,
    "speed_limit": _speed_limit,
    "stop": _stop,
    "exit": _exit,
}
PAINTERS = {f"sign_{kind}": painter for kind, painter in _SIGNS.items()}
