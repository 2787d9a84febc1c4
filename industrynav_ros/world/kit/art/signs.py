"""Safety signs in the usual shapes and colours: a symbol over a caption."""

import math
from functools import partial
from typing import Literal

from industrynav_ros.world.kit.art import pictograms as symbols
from industrynav_ros.world.kit.art.canvas import Canvas, Ink, Painter
from industrynav_ros.world.kit.art.pictograms import Pictogram
from industrynav_ros.world.kit.palette import BLUE, GREEN, RED, YELLOW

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
    symbols.CIGARETTE.draw(canvas, _CENTRE, 0.44, _DARK, _LIGHT)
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
    symbols.RUNNER.draw(canvas, (0.2, 0.5), 0.34, _LIGHT, GREEN)
    canvas.text("EXIT", 0.68, 0.5, 0.52, 0.28, _LIGHT)
    canvas.frame(0, 0, 1, 1, 0.02, _LIGHT)
    return canvas


_SIGNS: dict[SignKind, Painter] = {
    "forklifts": partial(_warning, "FORKLIFTS", symbols.FORKLIFT),
    "flammable": partial(_warning, "FLAMMABLE", symbols.FLAME),
    "toxic": partial(_warning, "TOXIC", symbols.SKULL),
    "voltage": partial(_warning, "HIGH VOLTAGE", symbols.BOLT),
    "wet_floor": partial(_warning, "WET FLOOR", symbols.SLIPPING),
    "pedestrians": partial(_round, "WALKWAY", symbols.WALKER),
    "helmet": partial(_round, "HARD HATS", symbols.HELMET),
    "vest": partial(_round, "WEAR A VEST", symbols.VEST),
    "no_entry": partial(_round, "NO ENTRY", symbols.BAR, RED),
    "first_aid": partial(_square, "FIRST AID", symbols.CROSS, GREEN),
    "extinguisher": partial(_square, "FIRE", symbols.EXTINGUISHER, RED),
    "shipping": partial(_square, "SHIPPING", symbols.LORRY, BLUE),
    "receiving": partial(_square, "RECEIVING", symbols.LORRY, BLUE),
    "no_smoking": _no_smoking,
    "speed_limit": _speed_limit,
    "stop": _stop,
    "exit": _exit,
}
PAINTERS = {f"sign_{kind}": painter for kind, painter in _SIGNS.items()}
