"""A warehouse with fewer or more movers than its file has."""

import math
from dataclasses import replace

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Point
from industrynav_ros.world.file import MAX_MOVERS
from industrynav_ros.world.model import Mover, World
from industrynav_ros.world.obstacles import per_world
from industrynav_ros.world.rng import Rng

_DRAWS = 32
_ENOUGH_ROOM = 5.0
"""Metres between origins that keep a forklift clear of another, or of a task's start."""


def with_density(world: World, density: float) -> World:
    """The same world object for the same density, so that episodes share it and its renderer."""
    return world if density == 1 else _changed(world, density)


@per_world
def _changed(world: World, density: float) -> World:
    """The world's name is the seed. A higher density keeps every mover of a lower one."""
    count, wanted = len(world.movers), math.floor(len(world.movers) * density + 0.5)
    if wanted > MAX_MOVERS:
        raise InputError(
            f"{world.name} would be past the limit of {MAX_MOVERS:,} movers. Lower movers.density."
        )
    rng = Rng(f"density/{world.name}")
    order = rng.shuffled(range(count))
    movers = [world.movers[index] for index in sorted(order[:wanted])]
    taken = [task.start.point for task in world.tasks] + [_place(mover) for mover in movers]
    for extra in range(wanted - count):
        movers.append(_copy_with_room(world.movers[order[extra % count]], taken, rng))
        taken.append(_place(movers[-1]))
    return replace(world, movers=tuple(movers))


def _copy_with_room(mover: Mover, taken: list[Point], rng: Rng) -> Mover:
    """The same mover, elsewhere on its route."""
    assert mover.route
    best, most_room = mover, -1.0
    for _ in range(_DRAWS):
        copy = replace(mover, offset=round(rng.between(0, mover.route.period), 1))
        place = _place(copy)
        if (room := round(min(math.dist(place, other) for other in taken), 3)) > most_room:
            best, most_room = copy, room
        if room >= _ENOUGH_ROOM:
            break
    return best


def _place(mover: Mover) -> Point:
    assert mover.route
    return Point(*mover.route.poses(mover.offset)[:2].tolist())
