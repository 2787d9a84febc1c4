"""What keeps people and trucks apart: barriers, and paint on the floor."""

from typing import Annotated, Literal, get_args

import shapely
from pydantic import Field

from industrynav_ros.world.asset import Asset, Color
from industrynav_ros.world.kit.blueprint import Blueprint, Rgb, Run, block, pillar, spread
from industrynav_ros.world.kit.mesh import Look, Mesh, join
from industrynav_ros.world.kit.palette import (
    BLACK,
    CLOSE,
    DISTANT,
    HAZARD,
    IRON,
    REMOTE,
    SAFETY,
    WHITE,
    YELLOW,
)
from industrynav_ros.world.kit.shapes import box, lathe, plate, sheet

_ALONG = "yYzZ"


class Bollard(Blueprint):
    def build(self) -> Asset:
        look = Look("bollard")
        near = lathe([(0.1, 0), (0.1, 1.03), (0.07, 1.085), (0, 1.1)], look, 10)
        far = lathe([(0.1, 0), (0.1, 1.05), (0, 1.1)], look, 4)
        return Asset("bollard", near.until(CLOSE, far).surfaces(), (pillar(0.1, 1.1),))


class GuardRail(Blueprint):
    length: Run = 3.0

    def build(self) -> Asset:
        post = box(0.14, 0.14, (0, 1.1), BLACK) + box(0.2, 0.2, (0, 0.02), IRON).within(CLOSE)
        mesh = join(post.at(x) for x in spread(self.length - 0.2, 2.0))
        mesh += box(self.length - 0.2, 0.11, (0.16, 0.42), HAZARD, _ALONG, 0.5)
        mesh += join(box(self.length - 0.2, 0.08, (z, z + 0.12), SAFETY, _ALONG) for z in (0.6, 0.94))
        return Asset("guard_rail", mesh.surfaces(), (block(self.length, 0.2, 1.1),))


class Fence(Blueprint):
    length: Run = 3.0
    height: Annotated[float, Field(ge=1.3, le=6)] = 2.2

    def build(self) -> Asset:
        """Wires alone would slip between a small depth image's pixels, so the lower part is sheet steel."""
        span, z = self.length - 0.08, (1.0, self.height - 0.05)
        post, wire = box(0.08, 0.08, (0, self.height), SAFETY), _wire(0.012, z)
        mesh = join(post.at(x) for x in spread(span, 1.5))
        mesh += box(span, 0.03, (0.05, 1.0), Look("fence"), "yYZ", (0.95, 0))
        mesh += box(span, 0.04, (z[1], z[1] + 0.04), IRON, _ALONG)
        wires = join(wire.at(x) for x in spread(span, 0.12)[1:-1]).merged()
        heights = spread(z[1] - z[0], 0.2)[1:-1]
        rungs = (_wire(span, (h, h + 0.012)).at(y=0.004, z=sum(z) / 2) for h in heights)
        coarse = _wire(0.03, z)
        mesh += (wires + join(rungs)).within(CLOSE)
        mesh += join(coarse.at(x) for x in spread(span, 0.37)[1:-1]).merged().beyond(CLOSE).within(REMOTE)
        return Asset("fence", mesh.surfaces(), (block(self.length, 0.08, self.height),))


def _wire(width: float, z: tuple[float, float]) -> Mesh:
    return plate("y", 0, width, z, IRON) + plate("Y", 0, width, z, IRON)


class Cone(Blueprint):
    def build(self) -> Asset:
        look = Look("cone")
        near = box(0.38, 0.38, (0, 0.035), BLACK)
        near += lathe([(0.15, 0.035), (0.025, 0.745), (0, 0.75)], look, 10)
        mesh = near.until(DISTANT, lathe([(0.18, 0), (0, 0.75)], look, 5))
        return Asset("cone", mesh.surfaces(), (block(0.38, 0.38, 0.75),))


Kind = Literal["walkway", "hatched", "zebra", "bay", "dashed", "line", "hazard", "arrow", "number"]
"""From the lowest coat to the highest: each lies a millimetre above the last, so that they can overlap."""
Number = Annotated[int, Field(ge=0, le=999)]
_STROKE = 0.1
_CHALK: Color = (0.88, 0.88, 0.86)
_COLORS: dict[Kind, Color] = {
    "walkway": (0.25, 0.55, 0.38),
    "zebra": _CHALK,
    "arrow": _CHALK,
    "number": WHITE,
}


def numerals(number: int, width: float, height: float, color: Color = WHITE) -> Mesh:
    """Light digits on a dark plate, centred on the origin and facing +x."""
    digits, mesh = str(number), Mesh()
    for i, digit in enumerate(digits):
        row, column = divmod(int(digit), 4)
        y = (width * (i / len(digits) - 0.5), width * ((i + 1) / len(digits) - 0.5))
        window = (column / 4, (2 - row) / 3, (column + 1) / 4, (3 - row) / 3)
        mesh += plate("X", 0, y, height, Look("digits", color), window)
    return mesh


class FloorMarking(Blueprint):
    kind: Kind = "line"
    length: Run = 2.0
    width: Annotated[float, Field(ge=0.02, le=100)] | None = None
    color: Rgb | None = None
    number: Number = 1

    def build(self) -> Asset:
        lift = 0.002 + 0.001 * get_args(Kind).index(self.kind)
        width = self.width or (_STROKE if self.kind in ("line", "dashed", "hazard") else 1.2)
        look = Look("enamel", self.color or _COLORS.get(self.kind, YELLOW))
        return Asset("floor_marking", self._paint(self.length, width, look).at(z=lift).surfaces())

    def _paint(self, length: float, width: float, look: Look) -> Mesh:
        match self.kind:
            case "line" | "walkway":
                return _strip(length, width, look)
            case "hazard":
                return box(length, width, 0, HAZARD, "Z", 0.5)
            case "dashed" | "zebra":
                count = max(1, round(length / (1.5 if self.kind == "dashed" else 0.9)))
                size = length / (2 * count - 1)
                bar = _strip(size, width, look)
                return join(bar.at(size * (2 * i + 0.5) - length / 2) for i in range(count))
            case "bay":
                return _border(length, width, look)
            case "hatched":
                return _border(length, width, look) + _hatching(length, width, look)
            case "arrow":
                left = [(length * 0.05, width / 2), (length * 0.05, width / 6), (-length / 2, width / 6)]
                return sheet([(length / 2, 0), *left, *((x, -y) for x, y in reversed(left))], 0, look, 2.0)
            case "number":
                return numerals(self.number, width, length, look.color).pitched(-90).yawed(180)


def _strip(length: float, width: float, look: Look) -> Mesh:
    return box(length, width, 0, look, "Z", 2.0)


def _border(length: float, width: float, look: Look) -> Mesh:
    stroke = min(_STROKE, width / 3)
    side = _strip(length, stroke, look).at(y=(width - stroke) / 2)
    end = _strip(stroke, width - 2 * stroke, look)
    return side.paired() + end.at((length - stroke) / 2) + end.at((stroke - length) / 2)


def _hatching(length: float, width: float, look: Look) -> Mesh:
    x, y = length / 2 - min(_STROKE, width / 3), width / 2 - min(_STROKE, width / 3)
    inside, half = shapely.box(-x, -y, x, y), 0.08
    stripes = (
        inside
        & shapely.Polygon([(c - y - half, -y), (c - y + half, -y), (c + y + half, y), (c + y - half, y)])
        for c in spread(2 * (x + y), 0.7)[1:-1]
    )
    outlines = (shapely.get_coordinates(stripe).tolist() for stripe in stripes if stripe.area > 1e-4)
    return join(sheet(outline, 0, look, 2.0) for outline in outlines)
