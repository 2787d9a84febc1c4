"""Where in a city there is room to look around, or to fly."""

import math
import random

import numpy as np
import shapely

from industrynav_ros.city.embodied.views import Eye
from industrynav_ros.city.vehicles.solids import solids
from industrynav_ros.world.model import World
from industrynav_ros.world.obstacles import per_world

_ROOM = 1.5


def along_a_street(world: World, dice: random.Random, z: float, reach: float) -> Eye:
    """Up to `reach` metres from a street's middle, and facing along it."""
    lines, lengths = _streets(world)
    line = dice.choices(lines, lengths)[0]
    at = dice.uniform(0, line.length - 1)
    here, ahead = (complex(*line.interpolate(at + more).coords[0]) for more in (0, 1))
    heading = (ahead - here) / abs(ahead - here) * dice.choice((1, -1))
    xy = here + 1j * heading * dice.uniform(-reach, reach)
    yaw_deg = round(math.degrees(math.atan2(heading.imag, heading.real)), 1)
    return Eye(round(xy.real, 2), round(xy.imag, 2), z, math.radians(yaw_deg))


def is_free(world: World, start: complex, end: complex, bottom: float, top: float) -> bool:
    """Whether nothing that stands comes near the line between two points, between two heights."""
    found = solids(world)
    line = shapely.LineString([(start.real, start.imag), (end.real + 1e-3, end.imag)])
    near = found.tree.query(line, "dwithin", _ROOM)
    return not np.any((found.all.tops[near] > bottom - _ROOM) & (found.all.bottoms[near] < top + _ROOM))


@per_world
def _streets(world: World) -> tuple[list[shapely.LineString], list[float]]:
    lines = [shapely.LineString(street.points) for street in world.streets]
    return lines, [line.length * (line.length > 2) for line in lines]
