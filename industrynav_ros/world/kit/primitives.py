"""Bare solids, for tests and for imported floor plans."""

from typing import Annotated

import shapely
from pydantic import Field, field_validator

from industrynav_ros.core.errors import unknown
from industrynav_ros.world.asset import Asset, Collider
from industrynav_ros.world.kit.blueprint import Blueprint, Extent, Rgb, Ring, block
from industrynav_ros.world.kit.mesh import Look
from industrynav_ros.world.kit.palette import WHITE
from industrynav_ros.world.kit.shapes import ALL, box, prism
from industrynav_ros.world.kit.textures import TEXTURES, TILES

Label = Annotated[str, Field(pattern=r"^\w[\w -]*$", max_length=40)]


class _Solid(Blueprint):
    color: Rgb = WHITE
    texture: str = "plain"

    @field_validator("texture")
    @classmethod
    def _is_known(cls, name: str) -> str:
        if name.lower() not in TEXTURES:
            raise ValueError(unknown("texture", name, TEXTURES))
        return name.lower()


class Box(_Solid):
    size: tuple[Extent, Extent, Extent] = (1.0, 1.0, 1.0)
    label: Label = "box"

    def build(self) -> Asset:
        length, width, height = self.size
        mesh = box(length, width, (0, height), Look(self.texture, self.color), ALL, TILES.get(self.texture))
        return Asset(self.label, mesh.surfaces(), (block(length, width, height),))


class Prism(_Solid):
    outline: Ring
    height: Extent = 3.0
    label: Label = "wall"

    @field_validator("outline")
    @classmethod
    def _is_simple(cls, outline: tuple[tuple[float, float], ...]) -> tuple[tuple[float, float], ...]:
        polygon = shapely.Polygon(outline)
        if not polygon.is_valid or polygon.area < 1e-6:
            raise ValueError("It crosses itself or encloses nothing. List the corners in order around it.")
        corners = shapely.orient_polygons(shapely.remove_repeated_points(polygon)).exterior.coords[:-1]
        return tuple((x, y) for x, y in corners)

    def build(self) -> Asset:
        look = Look(self.texture, self.color)
        mesh = prism(self.outline, (0, self.height), look, TILES.get(self.texture, 1.0))
        return Asset(self.label, mesh.surfaces(), (Collider(self.outline, 0.0, self.height),))
