"""Paint on the floor, and numerals."""

from typing import Annotated, Literal, get_args

import shapely
from pydantic import Field

from industrynav_ros.world.asset import Asset, Color
from industrynav_ros.world.kit.blueprint import Blueprint, Rgb, Run, spread
from industrynav_ros.world.kit.mesh import Look, Mesh, join
from industrynav_ros.world.kit.palette import HAZARD, WHITE, YELLOW
from industrynav_ros.world.kit.shapes import box, plate, sheet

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
                return _bars(length, width, 1.5 if self.kind == "dashed" else 0.9, look)
            case "bay":
                return _border(length, width, look)
            case "hatched":
                return _border(length, width, look) + _hatching(length, width, look)
            case "arrow":
                return _arrow(length, width, look)
            case "number":
                return numerals(self.number, width, length, look.color).pitched(-90).yawed(180)


def _strip(length: float, width: float, look: Look) -> Mesh:
    return box(length, width, 0, look, "Z", 2.0)


def _bars(length: float, width: float, pitch: float, look: Look) -> Mesh:
    count = max(1, round(length / pitch))
    size = length / (2 * count - 1)
    bar = _strip(size, width, look)
    return join(bar.at(size * (2 * i + 0.5) - length / 2) for i in range(count))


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


def _arrow(length: float, width: float, look: Look) -> Mesh:
    left = [(length * 0.05, width / 2), (length * 0.05, width / 6), (-length / 2, width / 6)]
    return sheet([(length / 2, 0), *left, *((x, -y) for x, y in reversed(left))], 0, look, 2.0)
