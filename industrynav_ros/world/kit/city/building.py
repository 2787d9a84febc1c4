"""Buildings: parts raised over footprints, with shops in their ground floors."""

from itertools import pairwise
from typing import Annotated

import numpy as np
import shapely
from pydantic import Field, model_validator

from industrynav_ros.core.schema import Schema
from industrynav_ros.world.asset import Asset, Color
from industrynav_ros.world.kit.art.facades import WALL_COLORS, Display, Style, WallColor
from industrynav_ros.world.kit.blueprint import Blueprint, Coordinate, Ring, pillar, require_few_corners
from industrynav_ros.world.kit.city.faces import Walls, facets, level, outdoor, prisms, spanned
from industrynav_ros.world.kit.city.lettering import signboard
from industrynav_ros.world.kit.city.roofs import BuiltRoof, RoofColor, RoofShape, roof
from industrynav_ros.world.kit.mesh import Look, Mesh, join
from industrynav_ros.world.kit.shapes import plate
from industrynav_ros.world.polygons import mended

Height = Annotated[float, Field(ge=0, le=900)]
MAX_WALL_AREA = 2_000_000
"""Square metres of one building."""
SHOP_HEIGHT, SIGN_HEIGHT = 4.0, 3.45
_CLOSE, _FAR = 90.0, 300.0
_PANELS = ((0.0, _CLOSE, 4.0), (_CLOSE, _FAR, 13.0))
"""From and to what distance walls are cut into panels of what size."""
_NARROWEST_WINDOWED = 2.2
_CORNICE = 0.6
_TINTS: tuple[Color, ...] = (
    (1, 1, 1),
    (1.5, 0.75, 0.68),
    (0.62, 1.0, 1.5),
    (0.75, 1.35, 0.9),
    (1.4, 1.1, 0.6),
)
_AWNINGS: tuple[Color, ...] = (
    (0.2, 0.2, 0.22),
    (0.7, 0.15, 0.13),
    (0.14, 0.3, 0.6),
    (0.13, 0.42, 0.25),
    (0.85, 0.6, 0.15),
)


class BuildingPart(Schema):
    outline: Ring
    holes: tuple[Ring, ...] = Field((), max_length=200)
    height: Height = 12.0
    """Of the eaves."""
    base: Height = 0.0
    floors: int = Field(0, ge=0, le=250)
    """Zero for a wall without windows."""
    style: Style = "classic"
    color: WallColor = "cream"
    roof: RoofShape = "flat"
    roof_color: RoofColor = "grey"
    roof_height: Height | None = None

    @model_validator(mode="after")
    def _is_solid(self) -> "BuildingPart":
        if self.base >= self.height or mended(self.outline, self.holes).area < 0.01:
            raise ValueError("It has no volume. Give an outline with some area, and a height above its base.")
        return self


class Shop(Schema):
    at: tuple[Coordinate, Coordinate, float]
    """The middle of its front, on the wall, and the way that it faces in degrees."""
    width: float = Field(6.0, ge=1, le=40)
    text: str = Field("", max_length=80)
    window: Display = "shelves"
    look: int = Field(0, ge=0, lt=2**32)
    """Picks the colour, and whether there is an awning."""


class Building(Blueprint):
    parts: tuple[BuildingPart, ...] = Field(min_length=1, max_length=500)
    shops: tuple[Shop, ...] = Field((), max_length=500)

    @model_validator(mode="after")
    def _is_within_limits(self) -> "Building":
        require_few_corners(ring for part in self.parts for ring in (part.outline, *part.holes))
        if sum(mended(p.outline, p.holes).length * (p.height - p.base) for p in self.parts) > MAX_WALL_AREA:
            raise ValueError(f"Its walls are past the limit of {MAX_WALL_AREA:,} square metres.")
        return self

    def build(self) -> Asset:
        shapes = [mended(part.outline, part.holes) for part in self.parts]
        raised = [_raised(part, shape) for part, shape in zip(self.parts, shapes, strict=True)]
        mesh = join([*(each.mesh for each in raised), *map(_shop, self.shops)])
        volumes = shapely.area(shapes) * [part.height - part.base for part in self.parts]
        main = self.parts[int(np.argmax(volumes))]
        traits = {"color": main.color, "style": main.style, "floors": str(max(p.floors for p in self.parts))}
        return outdoor("building", mesh, [part for each in raised for part in each.colliders], traits)


class Canopy(Blueprint):
    """A roof on posts, such as a filling station's."""

    outline: Ring
    height: float = Field(4.5, ge=2, le=100)
    posts: tuple[tuple[Coordinate, Coordinate], ...] = Field((), max_length=500)

    def build(self) -> Asset:
        shape, look, low = mended(self.outline), Look("plaster", (0.72, 0.73, 0.75)), self.height - 0.3
        if shape.is_empty:
            return outdoor("canopy", Mesh())
        mesh = Walls.round(shape).band(low, self.height, look, 1, 20) + _underside(shape, low, look)
        colliders = prisms(shape, low, self.height)
        for post in self.posts:
            foot = shapely.Polygon(np.add(pillar(0.15, low, 4).outline, post))
            mesh += Walls.round(foot).band(0, low, look, 1, 20).within(_FAR)
            colliders += prisms(foot, 0, low)
        mesh += level(shape, self.height, look._replace(texture="roof_metal"), 4)
        return outdoor("canopy", mesh, colliders)


def _raised(part: BuildingPart, shape: shapely.Geometry) -> BuiltRoof:
    walls, plain = Walls.round(shape), Look("plaster", WALL_COLORS[part.color])
    mesh = join(_storeys(part, walls, panel).beyond(near).within(far) for near, far, panel in _PANELS)
    distant = Look(f"{part.style}_{part.color}") if part.floors else plain
    mesh += walls.band(part.base, part.height, distant, max(part.floors, 1) / 2, 80).beyond(_FAR)
    if part.floors and part.style not in ("glass", "industrial", "office"):
        mesh += _cornice(walls, part.height, plain).within(_CLOSE)
    if part.base:
        mesh += _underside(shape, part.base, plain)
    cover = roof(shape, part.height, part.roof, part.roof_color, part.roof_height)
    return BuiltRoof(mesh + cover.mesh, prisms(shape, part.base, part.height) + cover.colliders)


def _storeys(part: BuildingPart, walls: Walls, panel: float) -> Mesh:
    """From the ground up: the floor with the doors, the other floors, and a blank strip under the eaves."""
    plain, facade = Look("plaster", WALL_COLORS[part.color]), Look(f"{part.style}_{part.color}")
    wide = (walls.lengths >= (0.8 if part.style == "glass" else _NARROWEST_WINDOWED)) & bool(part.floors)
    mesh, walls = walls.where(~wide).band(part.base, part.height, plain, 2, panel), walls.where(wide)
    bottom, floors, top = part.base, part.floors, part.height - min(_CORNICE, (part.height - part.base) / 8)
    if not bottom and part.style not in ("arched", "industrial", "glass"):
        bottom = top if floors <= 1 else min(SHOP_HEIGHT, 1.25 * top / floors)
        mesh, floors = mesh + walls.band(0, bottom, Look(f"entrance_{part.color}"), 1, panel), floors - 1
    mesh += walls.band(bottom, top, facade, floors / 2, panel)
    return mesh + walls.band(top, part.height, plain, 0.2, 3 * panel)


def _cornice(walls: Walls, z: float, look: Look) -> Mesh:
    red, green, blue = (0.55 + 0.42 * part for part in look.color)
    profile = ((0.0, z - 0.55), (0.35, z - 0.2), (0.35, z), (0.0, z))
    faces = [spanned(walls.starts, walls.ends, *pair) for pair in pairwise(profile)]
    return facets(np.concatenate(faces), look._replace(color=(red, green, blue)))


def _underside(shape: shapely.Geometry, z: float, look: Look) -> Mesh:
    return level(shapely.transform(shape, lambda points: points * (1, -1)), -z, look, 4).rolled(180)


def _shop(shop: Shop) -> Mesh:
    (x, y, yaw), color, width = shop.at, shop.look % len(_TINTS), shop.width
    glazing = Look(f"shop_front_{shop.window}")
    mesh = plate("X", 0.05, width, (0, SHOP_HEIGHT), glazing).tiled(max(round(width / 6), 1), 1)
    if shop.text:
        mesh += signboard(shop.text, width - 0.4, 0.85, _TINTS[color]).at(0.1, 0, SIGN_HEIGHT)
    if shop.look % 3 == 0:
        mesh += _awning(width - 0.6, Look("boards", _AWNINGS[color])).within(_CLOSE)
    return mesh.yawed(yaw).at(x, y).within(_FAR)


def _awning(width: float, look: Look) -> Mesh:
    start, end = np.array([[0, -width / 2]]), np.array([[0, width / 2]])
    profile = (((1.0, 2.4), (1.0, 2.6)), ((1.0, 2.6), (0.05, 3.0)), ((0.05, 2.99), (1.0, 2.59)))
    return facets(np.concatenate([spanned(start, end, *pair) for pair in profile]), look).tiled(width / 4, 1)
