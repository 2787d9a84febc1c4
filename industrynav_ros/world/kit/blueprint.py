"""What all assets share: bounded options and simple colliders."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Sized
from typing import Annotated

from pydantic import Field

from industrynav_ros.core.schema import Handwritten
from industrynav_ros.world.asset import Asset, Collider
from industrynav_ros.world.kit.shapes import Span, ends

Share = Annotated[float, Field(ge=0, le=1)]
Rgb = tuple[Share, Share, Share]
Seed = Annotated[int, Field(ge=0, lt=2**64)]
Extent = Annotated[float, Field(ge=0.01, le=2_000)]
Run = Annotated[float, Field(ge=0.5, le=300)]
"""The length of something whose parts repeat along it."""
Headroom = Annotated[float, Field(ge=2, le=40)]

MAX_CORNERS = 20_000
"""Of one outline, of all the lines of one thing, and of all the parts of one building."""
Coordinate = Annotated[float, Field(ge=-25_000, le=25_000)]
Line = Annotated[tuple[tuple[Coordinate, Coordinate], ...], Field(min_length=2, max_length=MAX_CORNERS)]
Ring = Annotated[tuple[tuple[Coordinate, Coordinate], ...], Field(min_length=3, max_length=MAX_CORNERS)]


class Blueprint(Handwritten):
    """An asset's options, and how to build it from them. World files name it by its class, in snake case."""

    @abstractmethod
    def build(self) -> Asset: ...


def require_few_corners(lines: Iterable[Sized]) -> None:
    if sum(map(len, lines)) > MAX_CORNERS:
        raise ValueError(f"It is past the limit of {MAX_CORNERS:,} corners. Split it into several things.")


def block(x: Span, y: Span, top: float, bottom: float = 0.0) -> Collider:
    (west, east), (south, north) = ends(x), ends(y)
    return Collider(((west, south), (east, south), (east, north), (west, north)), bottom, top)


def pillar(radius: float, top: float, sides: int = 12) -> Collider:
    angles = (2 * math.pi * i / sides for i in range(sides))
    outline = tuple((round(radius * math.cos(a), 4), round(radius * math.sin(a), 4)) for a in angles)
    return Collider(outline, 0.0, top)


def spread(length: float, pitch: float) -> list[float]:
    """Evenly spaced places from one end of a centred length to the other, about `pitch` apart."""
    gaps = max(1, round(length / pitch))
    return [length * (i / gaps - 0.5) for i in range(gaps + 1)]
