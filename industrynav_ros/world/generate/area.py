"""A rectangle of floor with axes of its own, so that one piece of code furnishes it whichever way it lies."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from shapely import Polygon

from industrynav_ros.core.pose import Point

_ZERO = Point(0.0, 0.0)


@dataclass(frozen=True)
class Area:
    """`u` runs along its length and `v` into its depth, from the front edge. Headings are in degrees."""

    length: float
    depth: float
    origin: Point = _ZERO
    heading: float = 0.0
    """Of the u axis, in the map."""
    hand: int = 1
    """1 where v points to the left of u, and -1 in a mirror image."""

    @classmethod
    def along(cls, start: Sequence[float], end: Sequence[float], depth: float) -> "Area":
        """The floor to the left of a line."""
        heading = math.degrees(math.atan2(end[1] - start[1], end[0] - start[0]))
        return cls(math.dist(start, end), depth, Point(*start), heading)

    def point(self, u: float, v: float) -> Point:
        cos, sin = math.cos(math.radians(self.heading)), math.sin(math.radians(self.heading))
        left = v * self.hand
        return Point(self.origin.x + u * cos - left * sin, self.origin.y + u * sin + left * cos)

    def at(self, u: float, v: float, turn: float = 0.0) -> tuple[float, float, float]:
        """A placement in the map, facing `turn` degrees from u towards v."""
        return (*self.point(u, v), self.heading + turn * self.hand)

    @property
    def centre(self) -> tuple[float, float, float]:
        return self.at(self.length / 2, self.depth / 2)

    @property
    def polygon(self) -> Polygon:
        corners = ((0, 0), (self.length, 0), (self.length, self.depth), (0, self.depth))
        return Polygon([self.point(u, v) for u, v in corners])

    def part(self, u: float, v: float, length: float, depth: float) -> "Area":
        return replace(self, origin=self.point(u, v), length=length, depth=depth)

    def inset(self, start: float = 0, end: float = 0, front: float = 0, back: float = 0) -> "Area":
        return self.part(start, front, self.length - start - end, self.depth - front - back)

    def shrunk(self, margin: float) -> "Area":
        return self.inset(margin, margin, margin, margin)

    def before(self, depth: float) -> "Area":
        """The strip just outside the front edge."""
        return self.part(0, -depth, self.length, depth)

    @property
    def crosswise(self) -> "Area":
        """The same floor, with u and v exchanged."""
        return Area(self.depth, self.length, self.origin, self.heading + 90 * self.hand, -self.hand)

    @property
    def from_back(self) -> "Area":
        return replace(self, origin=self.point(0, self.depth), hand=-self.hand)

    @property
    def from_end(self) -> "Area":
        return self.crosswise.from_back.crosswise

    @property
    def sides(self) -> tuple["Area", ...]:
        """The same floor, with each of its four edges as the front."""
        return self, self.from_back, self.crosswise, self.crosswise.from_back

    def cut(self, length: float, gap: float = 0.0) -> tuple["Area", "Area"]:
        """The first `length` metres, and the rest after a gap."""
        return self.inset(end=self.length - length), self.inset(start=length + gap)

    def peel(self, depth: float, gap: float = 0.0) -> tuple["Area", "Area"]:
        """The front `depth` metres, and the rest behind a gap."""
        return self.inset(back=self.depth - depth), self.inset(front=depth + gap)

    def pieces(self, about: float, gap: float = 0.0) -> list["Area"]:
        """Equal pieces that fill the length, each as near to `about` metres as may be."""
        count = max(1, round((self.length + gap) / (about + gap) + 1e-6))
        starts = [(self.length + gap) * index / count for index in range(count + 1)]
        return [self.part(start, 0, end - start - gap, self.depth) for start, end in pairwise(starts)]

    def slots(self, length: float, gap: float = 0.0) -> list["Area"]:
        """As many pieces of exactly this length as fit with this gap, centred."""
        count = fitting(self.length, length, gap)
        first = (self.length - count * (length + gap) + gap) / 2
        return [self.part(first + index * (length + gap), 0, length, self.depth) for index in range(count)]

    def rows(self, depth: float, aisle: float) -> list["Area"]:
        """Rows from the front edge to the back edge, with aisles of at least this width between them."""
        count = fitting(self.depth, depth, aisle)
        spare = self.depth - depth
        fronts = [spare * index / (count - 1) for index in range(count)] if count > 1 else [spare / 2] * count
        return [self.part(0, front, self.length, depth) for front in fronts]

    def cells(self, length: float, depth: float) -> list["Area"]:
        """A centred grid of cells."""
        return [cell for row in self.crosswise.slots(depth) for cell in row.crosswise.slots(length)]


def fitting(room: float, size: float, gap: float = 0.0) -> int:
    return max(0, math.floor((room + gap) / (size + gap) + 1e-6))
