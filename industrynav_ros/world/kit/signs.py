"""Safety signs."""

from typing import Literal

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
