"""From a warehouse's things to those of its signed twin."""

import numpy as np
import shapely

from industrynav_ros.core.schema import plain
from industrynav_ros.world.entries import ThingEntry
from industrynav_ros.world.file import WorldFile
from industrynav_ros.world.model import World
from industrynav_ros.world.obstacles import placed
from industrynav_ros.world.rng import Rng
from industrynav_ros.world.signage.aisles import find_aisles
from industrynav_ros.world.signage.directions import add_direction_signs
from industrynav_ros.world.signage.parking import park_landmarks, park_vehicles
from industrynav_ros.world.signage.places import ENOUGH_PLACES, sign_aisles, sign_docks, sign_stations
from industrynav_ros.world.signage.restrictions import add_closed_zones, add_one_way_aisles
from industrynav_ros.world.signage.site import Site

_REPLACED = ("aisle_board", "bay_label", "dock_board", "station", "direction_sign")
_HARMLESS = {"no_entry": "vest", "wet_floor": "helmet", "stop": "speed_limit"}
"""A sign that is mere decoration must not seem to state a rule."""


def without_contradictions(file: WorldFile) -> WorldFile:
    """The scene without the floor's old numbers and arrows, or any sign that new ones would contradict."""
    things = []
    for entry in file.things:
        asset, kind = plain(entry.asset), plain(str(entry.options.get("kind", "")))
        if asset == "sign" and kind in _HARMLESS:
            things.append(_with(entry, kind=_HARMLESS[kind]))
        elif not (asset in _REPLACED or (asset == "floor_marking" and kind in ("number", "arrow"))):
            things.append(entry)
    return file.model_copy(update={"things": tuple(things)})


def signed_things(file: WorldFile, world: World, stride: float, rng: Rng) -> tuple[ThingEntry, ...]:
    """The file's things, and after them the signs, rules, vehicles and landmarks. `world` is built of it."""
    site = Site(world, stride, rng)
    aisles = [aisle for aisle in find_aisles(world, stride) if len(site.ways.cells_in(aisle.floor.polygon))]
    doors = [index for index, entry in enumerate(file.things) if plain(entry.asset) == "dock_door"]
    targets, door_numbers = sign_docks(site, doors)
    targets += sign_aisles(site, aisles)
    if len(targets) < ENOUGH_PLACES:
        targets += sign_stations(site, targets)
    add_closed_zones(site, add_one_way_aisles(site, aisles))
    for entry, thing in zip(file.things, world.things, strict=True):
        kind = plain(str(entry.options.get("kind")))
        if thing.asset.label == "floor_marking" and kind in ("walkway", "zebra"):
            paint = shapely.multipoints(np.concatenate([face.positions[:, :2] for face in thing.asset.mesh]))
            site.no_parking.add(placed(np.array([paint.envelope]), np.array(thing.pose))[0])
    park_vehicles(site)
    park_landmarks(site)
    add_direction_signs(site, targets)
    things = list(file.things)
    for index, number in door_numbers.items():
        things[index] = _with(things[index], number=number)
    return (*things, *site.added)


def _with(entry: ThingEntry, **options: str | int) -> ThingEntry:
    kept = {key: value for key, value in entry.options.items() if plain(key) not in options}
    return entry.model_copy(update={"options": kept | options})
