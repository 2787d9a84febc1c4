"""Builds a city from a street map: buildings, roads, traffic, ground and street furniture, in that order."""

from pathlib import Path
from tempfile import TemporaryDirectory

from industrynav_ros.city.building.buildings import assign_shops, canopy, design_buildings, footprints
from industrynav_ros.city.building.furniture import Furnisher, Placer
from industrynav_ros.city.building.ground import cover_ground
from industrynav_ros.city.building.markings import barriers, kerbs, markings
from industrynav_ros.city.building.recording import along_walls, packed, without_conflicts
from industrynav_ros.city.building.roads import plan_roads
from industrynav_ros.city.building.signals import place_signals
from industrynav_ros.city.building.street_map import StreetMap
from industrynav_ros.city.building.sumo import build_network
from industrynav_ros.city.building.traffic import record_traffic
from industrynav_ros.world.city_data import CityData


def build_city(street_map: StreetMap, seed: int) -> CityData:
    """The city of a street map. Flaws that are mended or left out are counted in the map's notes."""
    outlines = footprints(street_map)
    roofs = [each for each in outlines if each["building"] == "roof"]
    buildings = design_buildings(street_map, [each for each in outlines if each["building"] != "roof"], seed)
    places = assign_shops(street_map, buildings, seed)
    solids = [building.feature.shape for building in buildings]
    with TemporaryDirectory(prefix="industrynav-") as folder:
        network = build_network(*plan_roads(street_map, solids), Path(folder))
        recordings = along_walls(record_traffic(network, street_map.frame, Path(folder), seed), solids)
    network.tracks = street_map.tracks("tram")
    covers = cover_ground(street_map, network, solids)
    placer = Placer(street_map, network, [*solids, *covers.faces.get("water", [])])
    lamps = list(place_signals(network, placer))
    Furnisher(street_map, network, covers, placer, seed).furnish()
    things = [
        *(building.entry(seed) for building in buildings),
        *(part for roof in roofs for part in canopy(street_map, roof, placer.ways)),
        *covers.entries(street_map),
        *kerbs(street_map, network),
        *markings(street_map, network),
        *barriers(street_map, covers, placer.ways),
        *placer.entries,
    ]
    movers, trips = packed([*without_conflicts(street_map, things, recordings), *lamps])
    return CityData(tuple(things), tuple(movers), tuple(places), tuple(network.streets()), trips)
