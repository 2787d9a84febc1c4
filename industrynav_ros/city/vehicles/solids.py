"""Everything that stands still, in a spatial index, so that a look costs the same in any size of world."""

import numpy as np
import shapely

from industrynav_ros.city.vehicles.motion import Spot
from industrynav_ros.city.vehicles.prisms import Prisms, colliders
from industrynav_ros.world.model import Bounds, World
from industrynav_ros.world.obstacles import per_world

CEILING = 500.0
GROUND, BOUNDARY = -1, -2
"""The owners of the solids that are no thing: the ground, and the invisible walls and lid of the world."""
_THICK = 1e5


class Solids:
    def __init__(self, world: World) -> None:
        shapes = {asset: Prisms.of(colliders(asset)) for asset in {thing.asset for thing in world.things}}
        places = np.array([(*thing.pose, thing.z) for thing in world.things], dtype=float)
        groups = [shapes[thing.asset] for thing in world.things]
        things = Prisms.arranged(groups, places, np.arange(len(groups)) + 1)
        self.all = Prisms.joined([things, _enclosure(world.bounds)])
        self.tree = shapely.STRtree(self.all.outlines)

    def near(self, spot: Spot, reach: float) -> Prisms:
        """At least those within `reach` on the level, at any height, in the world's order."""
        x, y = spot.xy.real, spot.xy.imag
        return self.all.only(
            np.sort(self.tree.query(shapely.box(x - reach, y - reach, x + reach, y + reach)))
        )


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
