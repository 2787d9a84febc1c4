"""World files, a city's data, floor plans and street maps."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

from industrynav_ros.city.building.osm.features import read_osm
from industrynav_ros.city.building.recording import Recording, packed
from industrynav_ros.render.drawing import Drawing
from industrynav_ros.world.city_data import CityData
from industrynav_ros.world.entries import ThingEntry
from industrynav_ros.world.file import WorldFile, load_world, write_city, write_world_file
from industrynav_ros.world.floor_plan.scene import read_scene

Read = Callable[[], object]


def _warehouse(folder: Path, things: int, movers: int) -> Path:
    file = WorldFile(
        format=1,
        name="hall",
        bounds=(0, 0, 9, 9),
        things=[
            {"asset": "pallet", "at": (n % 9, n % 7, n), "options": {"seed": n % 4}} for n in range(things)
        ],
        movers=[
            {"asset": "worker", "route": [(0, 0), (9, 9)], "options": {"seed": n}} for n in range(movers)
        ],
    )
    write_world_file(file, folder / "hall.yaml")
    return folder / "hall.yaml"


def world_file(folder: Path, factor: int) -> Read:
    path = _warehouse(folder, 500 * factor, 12 * factor)
    return lambda: load_world(path)


def world_drawing(folder: Path, factor: int) -> Read:
    world = load_world(_warehouse(folder, 500 * factor, 12 * factor))
    Drawing.of(world)  # Bakes the light.
    return lambda: Drawing.of(world)


def city_data(folder: Path, factor: int) -> Read:
    trip = Recording("car", {}, np.linspace((0, 0, 0), (900, 0, 0), 91), 0, 90)
    movers, trips = packed([trip] * 800 * factor)
    trees = tuple(ThingEntry(asset="tree", at=(n % 900, n // 900, 0)) for n in range(2_000 * factor))
    file = WorldFile(format=1, name="town", kind="city", origin=(0, 0), bounds=(0, 0, 900, 900), things=())
    write_city(file, CityData(trees, tuple(movers), (), (), trips), folder / "town.yaml")
    return lambda: load_world(folder / "town.yaml")


def floor_plan(folder: Path, factor: int) -> Read:
    """A hall of 30 x 20 m, or ten times its floor, with rows of racks."""
    rows, columns = np.indices([round(side * math.sqrt(factor)) for side in (400, 600)])
    free = ~((rows % 130 > 84) & (columns % 260 > 86))
    free[[0, -1]] = free[:, [0, -1]] = False
    Image.fromarray(free).save(folder / "plan.png")
    (folder / "plan.yaml").write_text("image: plan.png\nresolution: 0.05")
    return lambda: read_scene(folder / "plan.yaml")


def street_map(folder: Path, factor: int) -> Read:
    lines = []
    for house in range(500 * factor):
        north, east = divmod(house, 70)
        for corner, (up, right) in enumerate(((0, 0), (0, 1), (1, 1), (1, 0)), 4 * house):
            lines.append(
                f'<node id="{corner}" lat="{(2 * north + up) / 1e4}" lon="{(2 * east + right) / 1e4}"/>'
            )
        refs = "".join(f'<nd ref="{4 * house + corner % 4}"/>' for corner in range(5))
        lines.append(f'<way id="{house}">{refs}<tag k="building" v="yes"/></way>')
    (folder / "map.osm").write_text("\n".join(["<osm>", *lines, "</osm>"]))
    return lambda: read_osm(folder / "map.osm")


CASES = {case.__name__: case for case in (world_file, world_drawing, city_data, floor_plan, street_map)}
