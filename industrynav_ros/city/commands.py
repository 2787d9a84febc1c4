"""Making cities, from OpenStreetMap or from a seed."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from industrynav_ros.city.building.buildings import canopy, design_buildings, footprints
from industrynav_ros.city.building.furniture import Furnisher, Placer, place_signals
from industrynav_ros.city.building.generate.town import SHIPPED_SIZE, generate_town
from industrynav_ros.city.building.ground import cover_ground
from industrynav_ros.city.building.markings import barriers, kerbs, markings
from industrynav_ros.city.building.network import build_network
from industrynav_ros.city.building.osm.contents import Box
from industrynav_ros.city.building.osm.features import MAX_LATITUDE, read_osm
from industrynav_ros.city.building.recording import along_walls, packed, without_conflicts
from industrynav_ros.city.building.roads import plan_roads
from industrynav_ros.city.building.shops import assign_shops
from industrynav_ros.city.building.street_map import StreetMap
from industrynav_ros.city.building.traffic import record_traffic
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.extras import require_extra
from industrynav_ros.core.files import user_path
from industrynav_ros.core.text import encodable
from industrynav_ros.world.city_data import CityData
from industrynav_ros.world.entries import as_name
from industrynav_ros.world.file import FORMAT, WorldFile, write_city
from industrynav_ros.world.library import MadeWorld, require_seed, world_path


def import_osm(
    osm_file: str | Path, out: str | Path, *, seed: int = 0, bbox: Sequence[float] | None = None
) -> MadeWorld:
    """Make a city with traffic from OpenStreetMap, as `world import-osm` does.

    Args:
        osm_file: The map, as XML (plain, gzip or bzip2) or PBF.
        out: The world file to write. Its data goes beside it, as an .npz file.
        seed: Picks the untagged facades and the traffic.
        bbox: The part to import: west, south, east and north, in degrees. By default all.

    Returns:
        The file's `path`, its `counts`, and `notes` on what was mended or left out.

    Raises:
        InputError: The map or an argument is wrong, or the `city` extra is missing.
    """
    path, source = _writable(out, seed), user_path(osm_file)
    description = f"Imported from {encodable(source.name)}."
    return _made(read_osm(source, None if bbox is None else _box(bbox)), path, seed, description)


def generate_city(out: str | Path, *, seed: int = 100, size: tuple[float, float] = SHIPPED_SIZE) -> MadeWorld:
    """Generate a town with traffic, as `world generate --city` does.

    Args:
        out: The world file to write. Its data goes beside it, as an .npz file.
        seed: Sets all randomness.
        size: Its width and depth, in metres.

    Returns:
        The file's `path` and its `counts`.

    Raises:
        InputError: An argument is wrong, or the `city` extra is missing.
    """
    path = _writable(out, seed)
    street_map = generate_town(seed, size)
    return _made(street_map, path, seed, f"A generated town of {size[0]:g} x {size[1]:g} m, seed {seed}.")


def _writable(out: str | Path, seed: int) -> Path:
    """The path to write to. The arguments are checked first, since building a city takes a while."""
    require_seed(seed)
    path = world_path(out)
    require_extra("city", "Making a city", "sumo")
    return path


def _box(bbox: Sequence[float]) -> Box:
    if len(bbox) != 4 or not (
        -180 <= bbox[0] < bbox[2] <= 180 and -MAX_LATITUDE <= bbox[1] < bbox[3] <= MAX_LATITUDE
    ):
        raise InputError("--bbox: Give WEST,SOUTH,EAST,NORTH in degrees, such as 24.94,60.165,24.95,60.17.")
    return bbox[0], bbox[1], bbox[2], bbox[3]


def _made(street_map: StreetMap, path: Path, seed: int, description: str) -> MadeWorld:
    city = _build(street_map, int(seed))
    counts = {
        "buildings": sum(thing.asset == "building" for thing in city.things),
        "streets": len(city.streets),
        "named places": len(city.places),
        "vehicles": sum(mover.asset in ("car", "bus") for mover in city.movers),
        "pedestrians": sum(mover.asset == "pedestrian" for mover in city.movers),
    }
    file = WorldFile(
        format=FORMAT,
        name=as_name(path.stem),
        kind="city",
        description=description,
        credit=street_map.credit,
        origin=(street_map.origin.latitude_deg, street_map.origin.longitude_deg),
        bounds=street_map.bounds,
        things=(),
    )
    write_city(file, city, path)
    notes = tuple(f"{count} {note}." for note, count in street_map.notes.items() if count)
    return MadeWorld(path, file.name, counts, notes, file.credit)


def _build(street_map: StreetMap, seed: int) -> CityData:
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
