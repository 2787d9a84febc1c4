"""Trips recorded from SUMO: trimming them so that they hit nothing, and packing them as a world's movers."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import shapely

from industrynav_ros.city.building.street_map import StreetMap
from industrynav_ros.core.arrays import Floats
from industrynav_ros.world.assembly import Assembly
from industrynav_ros.world.city_data import as_stored
from industrynav_ros.world.conflicts import conflicts
from industrynav_ros.world.entries import ThingEntry, Traveller
from industrynav_ros.world.model import World
from industrynav_ros.world.trips import PERIOD, Trips

_SHORTEST_TRIP = 12
_FASTEST = {"pedestrian": 3.5, "car": 45.0, "bus": 45.0}
"""SUMO lets a walker who finds no way jump. Nobody covers more metres than this in a second otherwise."""
_WALL_CLEARANCE = 0.5


@dataclass(frozen=True, eq=False)
class Recording:
    asset: str
    options: dict[str, Any]
    poses: Floats
    start: float
    duration: float
    every: float = PERIOD

    def between(self, first: int, last: int) -> "Recording":
        """The part from one of its poses to another, which are a second apart."""
        poses = self.poses[first : last + 1]
        return replace(self, poses=poses, start=self.start + first, duration=last - first)


def packed(recordings: Sequence[Recording]) -> tuple[list[Traveller], Trips]:
    """The movers and trips of a world. A trip that outlasts its period takes several movers."""
    movers, rows, first = [], [], 0
    for each in recordings:
        copies = math.ceil(each.duration / each.every)
        movers += [Traveller(asset=each.asset, options=each.options)] * copies
        rows += [
            (first, len(each.poses), each.start + copy * each.every, each.duration, copies * each.every)
            for copy in range(copies)
        ]
        first += len(each.poses)
    firsts, counts, starts, durations, periods = np.array(rows, dtype=float).reshape(-1, 5).T
    samples = np.vstack([np.empty((0, 3)), *(each.poses for each in recordings)], dtype=np.float32)
    trips = Trips(samples, firsts.astype(np.int64), counts.astype(np.int64), starts, durations, periods)
    return movers, trips


class _Hit(NamedTuple):
    """In the order in which they are settled: nobody need give way to a drive that is left out."""

    is_walk: bool
    trip: int
    other: int
    """The trip that it meets, or -1 for a thing."""
    second: int


def along_walls(recordings: Sequence[Recording], buildings: Sequence[shapely.Geometry]) -> list[Recording]:
    """The recordings, with pedestrians moved aside where a building narrows the pavement."""
    walls = shapely.union_all(shapely.buffer(np.array(buildings, dtype=object), _WALL_CLEARANCE, quad_segs=2))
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
    """Drop drives that jam or hit something, and cut walks short. A cut drive would end in mid-street."""
    dropped, faults = {index for index, each in enumerate(recordings) if _is_stuck(each)}, defaultdict(set)
    for is_walk, trip, other, second in sorted(_hits(street_map, things, recordings)):
        if other in dropped:
            continue
        if is_walk:
            faults[trip].add(second)
        else:
            dropped.add(trip)
    whole = {index: each for index, each in enumerate(recordings) if index not in dropped}
    kept = {index: _longest_stretch(each, faults[index]) for index, each in whole.items()}
    cut = sum(kept[index].duration < each.duration for index, each in whole.items())
    walks, notes = sum(each.asset == "pedestrian" for each in recordings), street_map.notes
    notes[f"of {len(recordings) - walks} drives jam or hit something, and are left out"] += len(dropped)
    notes[f"of {walks} walks hit something, and are cut short"] += cut
    return [each for each in kept.values() if each.duration >= _SHORTEST_TRIP]


def _hits(
    street_map: StreetMap, things: Sequence[ThingEntry], recordings: Sequence[Recording]
) -> Iterator[_Hit]:
    """Of two trips that meet, a walk or else the later one is in the way."""
    movers, trips = packed(recordings)
    solid = Assembly().things((each for each in things if not _is_flat(each)), "The city")
    moving = Assembly().movers(movers, "The city")
    world = World("city", street_map.bounds, solid, moving, trips=as_stored(trips))
    owners = np.unique(trips.firsts, return_inverse=True)[1].tolist()
    for time, mover, other, _ in conflicts(world):
        pair = (mover, other - len(solid) - 1) if other > len(solid) else (mover,)
        *winner, loser = sorted(pair, key=lambda each: (movers[each].asset == "pedestrian", each))
        second = math.floor((time - trips.starts[loser]) % trips.periods[loser])
        is_walk = movers[loser].asset == "pedestrian"
        yield _Hit(is_walk, owners[loser], owners[winner[0]] if winner else -1, second)


def _is_stuck(recording: Recording) -> bool:
    """SUMO takes away a vehicle that has stood for long."""
    return recording.asset != "pedestrian" and math.dist(*recording.poses[-2:, :2]) < 0.1


def _is_flat(thing: ThingEntry) -> bool:
    return thing.asset in ("kerb", "road_paint", "ground") and thing.options.get("cover") != "water"


def _longest_stretch(recording: Recording, faults: set[int]) -> Recording:
    """`faults` are the seconds of it in which something is hit."""
    jumps = np.flatnonzero(np.hypot(*np.diff(recording.poses[:, :2], axis=0).T) > _FASTEST[recording.asset])
    breaks = np.unique([-1, *faults, *jumps, len(recording.poses) - 1])
    widest = int(np.diff(breaks).argmax())
    return recording.between(int(breaks[widest]) + 1, int(breaks[widest + 1]))
