"""Making SUMO's trips fit a city of which it knows only the lanes."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely

from industrynav_ros.world.city.conflicts import conflicts
from industrynav_ros.world.city.recording import Recording, packed
from industrynav_ros.world.city.street_map import StreetMap
from industrynav_ros.world.city_data import as_stored
from industrynav_ros.world.entries import ThingEntry, build_thing
from industrynav_ros.world.kit.catalog import build_asset
from industrynav_ros.world.model import Mover, World

_SHORTEST_TRIP = 12
_FASTEST = {"pedestrian": 3.5, "car": 45.0, "bus": 45.0}
"""SUMO lets a walker who finds no way jump. Nobody covers more metres than this in a second otherwise."""
_ELBOW_ROOM = 0.5


def along_walls(recordings: Sequence[Recording], buildings: Sequence[shapely.Geometry]) -> list[Recording]:
    """Where a building narrows the pavement, people step aside."""
    walls = shapely.union_all(shapely.buffer(np.array(buildings, dtype=object), _ELBOW_ROOM, quad_segs=2))
    rings, moved = shapely.STRtree(shapely.get_rings(shapely.get_parts(walls))), []
    shapely.prepare(walls)
    for each in recordings:
        poses = each.poses.copy()
        inside = shapely.contains_xy(walls, *poses[:, :2].T) & (each.asset == "pedestrian")
        if len(points := shapely.points(poses[inside, :2])):
            steps = shapely.shortest_line(points, rings.geometries[rings.nearest(points)])
            poses[inside, :2] = shapely.get_coordinates(steps)[1::2]
        moved.append(replace(each, poses=poses))
    return moved


def without_conflicts(
    street_map: StreetMap, things: Sequence[ThingEntry], recordings: Sequence[Recording]
) -> list[Recording]:
    """Of a trip that runs into something, keep the longest stretch that does not."""
    faults = _faults(street_map, things, recordings)
    kept = [_longest_stretch(each, faults[index]) for index, each in enumerate(recordings)]
    cut = sum(after.duration < before.duration for before, after in zip(recordings, kept, strict=True))
    street_map.notes[f"of {len(recordings)} trips are cut short, where they would run into something"] += cut
    return [each for each in kept if each.duration >= _SHORTEST_TRIP]


def _faults(
    street_map: StreetMap, things: Sequence[ThingEntry], recordings: Sequence[Recording]
) -> dict[int, set[int]]:
    """For each trip, the seconds in which it is in the way. Of two, a walker or else the later one is."""
    movers, trips = packed(recordings)
    solid = tuple(build_thing(each, "city") for each in things if not _is_flat(each))
    figures = tuple(Mover(build_asset(mover.asset, mover.options)) for mover in movers)
    world = World("city", street_map.bounds, solid, figures, trips=as_stored(trips))
    owners, faults = np.unique(trips.firsts, return_inverse=True)[1], defaultdict(set)
    for time, mover, other, _ in conflicts(world):
        pair = (mover, other - len(solid) - 1) if other > len(solid) else (mover,)
        loser = max(pair, key=lambda each: (movers[each].asset == "pedestrian", each))
        faults[owners[loser]].add(math.floor((time - trips.starts[loser]) % trips.periods[loser]))
    return faults


def _is_flat(thing: ThingEntry) -> bool:
    return thing.asset in ("kerb", "road_paint", "ground") and thing.options.get("cover") != "water"


def _longest_stretch(recording: Recording, faults: set[int]) -> Recording:
    """`faults` are the seconds of it in which something is hit."""
    jumps = np.flatnonzero(np.hypot(*np.diff(recording.poses[:, :2], axis=0).T) > _FASTEST[recording.asset])
    breaks = np.unique([-1, *faults, *jumps, len(recording.poses) - 1])
    widest = int(np.diff(breaks).argmax())
    return recording.between(int(breaks[widest]) + 1, int(breaks[widest + 1]))
