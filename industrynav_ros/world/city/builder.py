"""The one way from a street map to a city."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from industrynav_ros.world.city.buildings import canopy, footprints, open_shops, raise_buildings
from industrynav_ros.world.city.conflicts import conflicts
from industrynav_ros.world.city.furniture import Furnisher
from industrynav_ros.world.city.ground import barriers, cover_ground, kerbs
from industrynav_ros.world.city.markings import markings
from industrynav_ros.world.city.network import build_network
from industrynav_ros.world.city.placer import Placer
from industrynav_ros.world.city.recording import PERIOD, Recording, packed
from industrynav_ros.world.city.roads import plan_roads
from industrynav_ros.world.city.signals import raise_signals
from industrynav_ros.world.city.street_map import StreetMap
from industrynav_ros.world.city.traffic import record_traffic
from industrynav_ros.world.city_data import CityData, as_stored
from industrynav_ros.world.entries import ThingEntry, build_thing
from industrynav_ros.world.kit.catalog import build_asset
from industrynav_ros.world.model import Mover, World

_SHORTEST_TRIP = 12
_FASTEST = {"pedestrian": 3.5, "car": 45.0, "bus": 45.0}
"""SUMO lets a walker who finds no way jump. Nobody covers more metres than this in a second otherwise."""


def build_city(street_map: StreetMap, seed: int) -> CityData:
    outlines = footprints(street_map)
    buildings = raise_buildings(street_map, [each for each in outlines if each["building"] != "roof"], seed)
    places = open_shops(street_map, buildings, seed)
    solids = [building.feature.shape for building in buildings]
    with TemporaryDirectory(prefix="industrynav-") as folder:
        network = build_network(*plan_roads(street_map, solids), Path(folder))
        recordings = record_traffic(network, Path(folder), seed)
    covers = cover_ground(street_map, network, solids)
    placer = Placer(street_map, network, [*solids, *covers.faces.get("water", [])])
    lamps = list(raise_signals(network, placer))
    Furnisher(street_map, network, covers, placer, seed).furnish()
    things = [
        *(building.entry(seed) for building in buildings),
        *(
            part
            for each in outlines
            if each["building"] == "roof"
            for part in canopy(street_map, each, placer.ways)
        ),
        *covers.entries(street_map),
        *kerbs(street_map, network),
        *markings(street_map, network),
        *barriers(street_map, placer.ways),
        *placer.entries,
    ]
    movers, trips = packed([*_without_conflicts(street_map, things, recordings), *lamps])
    return CityData(tuple(things), tuple(movers), tuple(places), tuple(network.streets()), trips)


def _without_conflicts(
    street_map: StreetMap, things: Sequence[ThingEntry], recordings: list[Recording]
) -> list[Recording]:
    """Of a trip that runs into something, keep the longest stretch that does not. The later of two gives way."""
    movers, trips = packed(recordings)
    solid = (
        each
        for each in things
        if each.asset not in ("kerb", "road_paint") and each.options.get("cover") in (None, "water")
    )
    figures = tuple(Mover(build_asset(mover.asset, mover.options)) for mover in movers)
    world = World("city", street_map.bounds, tuple(build_thing(each, "city") for each in solid), figures)
    owners = np.unique(trips.firsts, return_inverse=True)[1]
    faults = defaultdict(set)
    for time, mover, other in conflicts(replace(world, trips=as_stored(trips)), PERIOD):
        pair = (mover, other - len(world.things) - 1) if other > len(world.things) else (mover,)
        loser = max(pair, key=lambda each: (movers[each].asset == "pedestrian", each))
        faults[owners[loser]].add(math.floor((time - trips.starts[loser]) % trips.periods[loser]))
    kept = [_longest_stretch(each, faults[index]) for index, each in enumerate(recordings)]
    cut = sum(after.duration < before.duration for before, after in zip(recordings, kept, strict=True))
    street_map.notes[f"of {len(recordings)} trips are cut short, where they would run into something"] += cut
    return [each for each in kept if each.duration >= _SHORTEST_TRIP]


def _longest_stretch(recording: Recording, faults: set[int]) -> Recording:
    """`faults` are the seconds of it in which something is hit."""
    jumps = np.flatnonzero(np.hypot(*np.diff(recording.poses[:, :2], axis=0).T) > _FASTEST[recording.asset])
    breaks = np.unique([-1, *faults, *jumps, len(recording.poses) - 1])
    widest = int(np.diff(breaks).argmax())
    return recording.between(int(breaks[widest]) + 1, int(breaks[widest + 1]))
