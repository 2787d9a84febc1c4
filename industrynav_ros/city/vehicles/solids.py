"""Collision geometry in three dimensions. Every solid is an upright prism, and so is every vehicle."""

import cmath
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from industrynav_ros.city.vehicles.motion import Spot
from industrynav_ros.core.arrays import Flags, Floats, Indices
from industrynav_ros.world.asset import Asset, Collider
from industrynav_ros.world.geometry import rows
from industrynav_ros.world.model import Bounds, World
from industrynav_ros.world.obstacles import per_world, placed

CEILING = 500.0
GROUND, BOUNDARY = -1, -2
"""Owner numbers of the ground, and of the invisible walls and ceiling of the world."""
_THICK = 1e5


@dataclass(frozen=True)
class Hull:
    """A vehicle's shape: all within `radius` of a point or a polygon, from `bottom` to `top`.

    The rounding lets a gap go below zero, which tells a body that leaves a solid from one that enters it.
    """

    corners: tuple[complex, ...]
    radius: float
    bottom: float
    top: float

    @cached_property
    def reach(self) -> float:
        return max(map(abs, self.corners)) + self.radius

    def at(self, spot: Spot) -> "PlacedHull":
        corners = rows(np.array(self.corners) * cmath.rect(1, spot.yaw) + spot.xy)
        core = shapely.polygons(corners) if len(corners) > 1 else shapely.points(corners[0])
        return PlacedHull(core, self.radius, spot.z + self.bottom, spot.z + self.top)


class PlacedHull(NamedTuple):
    """A hull on the map."""

    core: shapely.Geometry
    radius: float
    bottom: float
    top: float

    def prisms(self, owner: int) -> "Prisms":
        outline = np.array([shapely.buffer(self.core, self.radius)])
        return Prisms(outline, np.array([self.bottom]), np.array([self.top]), np.array([owner]))


class Prisms(NamedTuple):
    """Upright prisms. `owners` are their instance numbers, as in a segmentation image."""

    outlines: NDArray[np.object_]
    bottoms: Floats
    tops: Floats
    owners: Indices

    @classmethod
    def of(cls, colliders: Sequence[Collider], owner: int = 0) -> "Prisms":
        outlines = np.array([shapely.Polygon(part.outline) for part in colliders], dtype=object)
        bottoms, tops = np.array([(part.bottom, part.top) for part in colliders], float).reshape(-1, 2).T
        return cls(outlines, bottoms, tops, np.full(len(colliders), owner))

    @classmethod
    def joined(cls, groups: Sequence["Prisms"]) -> "Prisms":
        if len(groups) == 1:
            return groups[0]
        return cls(*map(np.concatenate, zip(*groups, strict=True))) if groups else cls.of(())

    @classmethod
    def arranged(cls, groups: Sequence["Prisms"], places: Floats, owners: Indices) -> "Prisms":
        """Each group carried from its own frame to its row of x, y, yaw and z."""
        local, counts = cls.joined(groups), [len(group.owners) for group in groups]
        each = np.repeat(places.reshape(-1, 4), counts, axis=0)
        outlines, lift = placed(local.outlines, each[:, :3]), each[:, 3]
        return cls(outlines, local.bottoms + lift, local.tops + lift, np.repeat(owners, counts))

    def only(self, chosen: Indices | Flags) -> "Prisms":
        return Prisms(self.outlines[chosen], self.bottoms[chosen], self.tops[chosen], self.owners[chosen])

    def gaps(self, body: PlacedHull) -> Floats:
        """The larger of the level and the upright gap: zero on touching, and never more than the distance."""
        upright = np.maximum(body.bottom - self.tops, self.bottoms - body.top)
        return np.asarray(np.maximum(self.level_gaps(body), upright))

    def level_gaps(self, body: PlacedHull) -> Floats:
        return np.asarray(shapely.distance(body.core, self.outlines) - body.radius)

    def normal(self, index: int, body: PlacedHull) -> tuple[complex, float]:
        """The level and the upright part of the way out from one prism."""
        (x0, y0), (x1, y1) = shapely.get_coordinates(shapely.shortest_line(self.outlines[index], body.core))
        away = complex(x1 - x0, y1 - y0)
        above, below = body.bottom - self.tops[index], self.bottoms[index] - body.top
        if away and abs(away) - body.radius > max(above, below):
            return away / abs(away), 0.0
        return 0j, 1.0 if above > below else -1.0


def colliders(asset: Asset) -> tuple[Collider, ...]:
    """Roofs, trusses and lamps have none, since no robot reaches them. A drone does."""
    if asset.colliders or not (asset.overhead and asset.mesh):
        return asset.colliders
    corners = np.concatenate([surface.positions for surface in asset.mesh])
    (west, south, bottom), (east, north, top) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    return (Collider(((west, south), (east, south), (east, north), (west, north)), bottom, top),)


class Solids:
    """All static geometry in a spatial index, so that a query costs the same in any size of world."""

    def __init__(self, world: World) -> None:
        shapes = {asset: Prisms.of(colliders(asset)) for asset in {thing.asset for thing in world.things}}
        places = np.array([(*thing.pose, thing.z) for thing in world.things], dtype=float)
        groups = [shapes[thing.asset] for thing in world.things]
        things = Prisms.arranged(groups, places, np.arange(len(groups)) + 1)
        self.all = Prisms.joined([things, _enclosure(world.bounds)])
        self.tree = shapely.STRtree(self.all.outlines)

    def near(self, spot: Spot, reach: float) -> Prisms:
        """The solids within `reach` horizontally and perhaps some more, in the world's order."""
        x, y = spot.xy.real, spot.xy.imag
        square = shapely.box(x - reach, y - reach, x + reach, y + reach)
        return self.all.only(np.sort(self.tree.query(square)))


@per_world
def solids(world: World) -> Solids:
    return Solids(world)


def _enclosure(bounds: Bounds) -> Prisms:
    west, south, east, north = bounds
    outlines = shapely.box(
        [west, -_THICK, -_THICK, east, -_THICK, -_THICK],
        [south, -_THICK, -_THICK, -_THICK, -_THICK, north],
        [east, _THICK, west, _THICK, _THICK, _THICK],
        [north, _THICK, _THICK, _THICK, south, _THICK],
    )
    bottoms, tops = np.array([-_THICK, CEILING, *4 * [-_THICK]]), np.array([0.0, *5 * [_THICK]])
    return Prisms(outlines, bottoms, tops, np.array([GROUND, *5 * [BOUNDARY]]))
