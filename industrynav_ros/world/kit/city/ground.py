"""What lies on the ground or runs along it. All grounds are level, at z = 0, and meet without overlap."""

from typing import Annotated, Literal

import numpy as np
import shapely
from pydantic import Field, field_validator

from industrynav_ros.core.arrays import Floats
from industrynav_ros.world.asset import Asset, Collider
from industrynav_ros.world.kit.blueprint import Blueprint, Line, Ring, require_few_corners
from industrynav_ros.world.kit.city.faces import SQUARE, UP, facets, level, outdoor, prisms, spanned
from industrynav_ros.world.kit.mesh import Look, Mesh
from industrynav_ros.world.polygons import mended, require_untangled, segments_of

Cover = Literal[
    "road",
    "cycle_lane",
    "parking",
    "pavement",
    "square",
    "path",
    "lawn",
    "water",
    "railway",
    "yard",
    "outskirts",
]
Paint = Literal["lane_marking", "centre_line", "crossing", "rail"]

_COVERS: dict[Cover, tuple[Look, float]] = {
    "road": (Look("asphalt"), 6.0),
    "cycle_lane": (Look("gravel", (0.8, 0.5, 0.5)), 4.0),
    "parking": (Look("asphalt", (1.15, 1.15, 1.13)), 6.0),
    "pavement": (Look("slabs"), 4.0),
    "square": (Look("setts"), 4.0),
    "path": (Look("gravel"), 4.0),
    "lawn": (Look("grass"), 9.0),
    "water": (Look("water"), 24.0),
    "railway": (Look("gravel", (0.66, 0.64, 0.66)), 8.0),
    "yard": (Look("gravel", (0.84, 0.87, 0.95)), 7.0),
    "outskirts": (Look("grass", (1.2, 1.05, 1.5)), 120.0),
}
_PAINTS: dict[Paint, Look] = {
    "lane_marking": Look(color=(0.88, 0.88, 0.86)),
    "centre_line": Look(color=(0.9, 0.76, 0.25)),
    "crossing": Look(color=(0.88, 0.88, 0.86)),
    "rail": Look(color=(0.22, 0.2, 0.19)),
}
_PAINT_HEIGHT, _PAINT_SEEN = 0.015, 300.0
_INTRICATE, _STREETS_SEEN = ("road", "cycle_lane", "parking", "pavement", "path", "yard"), 550.0
_DISTANT_STREETS = Look(color=(0.5, 0.5, 0.5))
"""Intricate grounds are left out from afar. What shows then is one sheet, under the hole in the outskirts."""
_QUAY = 0.3
"""Water stops a car as a step of this height would."""
_BARRIERS = {
    "hedge": (0.9, 1.2, Look("leaves", (0.36, 0.55, 0.27))),
    "wall": (0.4, 1.0, Look("setts", (0.95, 1.0, 1.05))),
    "fence": (0.08, 1.1, Look(color=(0.24, 0.27, 0.28))),
}


class Ground(Blueprint):
    cover: Cover = "lawn"
    polygons: tuple[Annotated[tuple[Ring, ...], Field(min_length=1)], ...] = Field(
        min_length=1, max_length=20_000
    )
    """Each is an outline, followed by any holes."""

    def build(self) -> Asset:
        shape = shapely.GeometryCollection([mended(outline, holes) for outline, *holes in self.polygons])
        colliders = prisms(shape, -1, _QUAY) if self.cover == "water" else []
        mesh = level(shape, 0, *_COVERS[self.cover])
        if self.cover == "outskirts":
            holes = [shapely.Polygon(hole) for rings in self.polygons for hole in rings[1:]]
            town = [hole.envelope.buffer(50, join_style="mitre") for hole in holes]
            mesh += level(shapely.GeometryCollection(town), -1, _DISTANT_STREETS, 50)
        elif self.cover in _INTRICATE:
            mesh = mesh.within(_STREETS_SEEN)
        return outdoor(self.cover, mesh, colliders)


class _AlongLines(Blueprint):
    lines: tuple[Line, ...] = Field(min_length=1)

    @field_validator("lines")
    @classmethod
    def _are_few(cls, lines: tuple[Line, ...]) -> tuple[Line, ...]:
        require_few_corners(lines)
        return lines


class RoadPaint(_AlongLines):
    kind: Paint = "lane_marking"
    width: float = Field(0.14, ge=0.02, le=5)

    def build(self) -> Asset:
        edges = (self.width / 2, _PAINT_HEIGHT), (-self.width / 2, _PAINT_HEIGHT)
        stripes = facets(spanned(*segments_of(self.lines), *edges), _PAINTS[self.kind], normal=UP)
        return outdoor(self.kind, stripes.within(_PAINT_SEEN))


class Kerb(_AlongLines):
    """The road is on the right of each line. Wheels roll over it."""

    def build(self) -> Asset:
        ends = segments_of(self.lines)
        # With upward normals its sides take the ground's light, and so its shadows.
        front, top, back = (
            facets(spanned(*ends, low, high), Look(color=(grey, grey, grey * 0.98)), normal=UP)
            for low, high, grey in (
                ((0.02, 0.0), (0.0, 0.11), 0.46),
                ((0.0, 0.11), (-0.22, 0.11), 0.76),
                ((-0.22, 0.11), (-0.45, 0.0), 0.66),
            )
        )
        return outdoor("kerb", (front + back).within(50) + top.within(130))


class Barrier(_AlongLines):
    kind: Literal["hedge", "wall", "fence"] = "hedge"

    def build(self) -> Asset:
        require_untangled(self.lines)
        (width, height, look), (starts, ends) = _BARRIERS[self.kind], segments_of(self.lines)
        top = spanned(starts, ends, (width / 2, height), (-width / 2, height))
        mesh = _rails(starts, ends, height, look) if self.kind == "fence" else _solid(top, height, look)
        colliders = [Collider(tuple(map(tuple, quad)), 0, height) for quad in top[..., :2].round(3).tolist()]
        return outdoor(self.kind, mesh, colliders)


def _rails(starts: Floats, ends: Floats, height: float, look: Look) -> Mesh:
    """Three rails and a post, each a strip that shows from both sides."""
    posts = starts + (ends - starts) * 0.08 / np.hypot(*(ends - starts).T)[:, None]
    strips = [spanned(starts, ends, (0, z - 0.06), (0, z)) for z in (0.35, 0.72, height)]
    corners = np.concatenate([*strips, spanned(starts, posts, (0, 0), (0, height))])
    return facets(np.r_[corners, corners[:, ::-1]], look).within(150)


def _solid(top: Floats, height: float, look: Look) -> Mesh:
    mesh = Mesh()
    for side in range(4):
        starts, ends = top[:, side, :2], top[:, (side + 1) % 4, :2]
        sizes = np.c_[np.hypot(*(ends - starts).T), np.full(len(starts), height)] / 2
        mesh += facets(spanned(starts, ends, (0, 0), (0, height)), look, SQUARE * sizes[:, None])
    sizes = np.linalg.norm(top[:, [1, 3]] - top[:, :1], axis=2) / 2
    return (mesh + facets(top, look, SQUARE * sizes[:, None])).within(350)
