"""The ground of a city: what covers each part of it, and its water."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray

from industrynav_ros.city.building.lines import (
    TILE,
    entry,
    length_of,
    lines_of,
    poses_along,
    rings_of,
)
from industrynav_ros.city.building.network import RoadNetwork
from industrynav_ros.city.building.roads import Use
from industrynav_ros.city.building.street_map import Feature, StreetMap
from industrynav_ros.core.arrays import Floats
from industrynav_ros.world.entries import ThingEntry
from industrynav_ros.world.kit.city.ground import Cover
from industrynav_ros.world.polygons import polygons_of

_HORIZON = 20_000
_AREAS: dict[Cover, dict[str, tuple[str, ...]]] = {
    "parking": {"amenity": ("parking", "fuel"), "highway": ("service",)},
    "path": {
        "leisure": ("playground", "track"),
        "natural": ("sand", "beach"),
        "landuse": ("construction", "brownfield"),
    },
    "lawn": {
        "landuse": (
            "grass",
            "forest",
            "meadow",
            "cemetery",
            "recreation_ground",
            "village_green",
            "allotments",
            "farmland",
            "flowerbed",
            "orchard",
        ),
        "leisure": ("park", "garden", "pitch", "golf_course", "dog_park", "common"),
        "natural": ("wood", "scrub", "grassland", "heath", "wetland"),
    },
    "square": {
        "highway": ("pedestrian", "footway", "platform"),
        "place": ("square",),
        "amenity": ("marketplace",),
        "railway": ("platform",),
        "man_made": ("pier", "bridge"),
    },
    "railway": {"landuse": ("railway",)},
}
_WAYS: dict[str, tuple[Cover, float]] = {
    "service": ("road", 3.6),
    "cycleway": ("cycle_lane", 2.0),
    "pedestrian": ("square", 9.0),
    "footway": ("pavement", 2.6),
    "steps": ("pavement", 2.6),
    "path": ("path", 2.6),
    "track": ("path", 3.0),
    "rail": ("railway", 5.0),
}
_LOOSE = ("gravel", "fine_gravel", "compacted", "sand", "dirt", "ground", "unpaved")
_GARDEN_SUBURB = 0.3
"""Where houses cover less of a residential area than this, the rest of it is lawn."""

_WATER: dict[str, tuple[str, ...]] = {
    "natural": ("water",),
    "waterway": ("riverbank", "dock"),
    "landuse": ("basin", "reservoir", "pond"),
    "leisure": ("swimming_pool",),
}
_WIDTHS = {"river": 14.0, "canal": 9.0, "stream": 2.0}
_LONGEST_GAP = 150.0


@dataclass(frozen=True, eq=False)
class Covers:
    faces: dict[Cover, list[shapely.Geometry]]
    """Polygons that fill the bounds without a gap or an overlap. None crosses the edge of a tile."""

    def under(self, points: Floats, *covers: Cover) -> NDArray[np.bool_]:
        """Which points lie on one of these covers."""
        tree = shapely.STRtree([face for cover in covers for face in self.faces.get(cover, [])])
        return np.isin(np.arange(len(points)), tree.query(shapely.points(points), "within")[0])

    def entries(self, street_map: StreetMap) -> Iterator[ThingEntry]:
        for cover, faces in self.faces.items():
            tiles = defaultdict(list)
            points = shapely.get_coordinates(shapely.point_on_surface(faces))
            for face, point in zip(faces, points, strict=True):
                tiles[tuple(point // TILE)].append(rings_of(face))
            yield from (entry("ground", cover=cover, polygons=polygons) for polygons in tiles.values())
        beyond = shapely.box(-_HORIZON, -_HORIZON, _HORIZON, _HORIZON) - street_map.frame
        yield entry("ground", cover="outskirts", polygons=[rings_of(beyond)])


def cover_ground(
    street_map: StreetMap, network: RoadNetwork, buildings: Sequence[shapely.Geometry]
) -> Covers:
    """Divide the ground among its covers. All outlines are cut at once, so that no crack opens."""
    layers = [
        (cover, shapely.union_all(shapes) & street_map.frame)
        for cover, shapes in _layers(street_map, network, buildings)
    ]
    outlines = [polygon.boundary for _, shape in layers for polygon in polygons_of(shape.simplify(0.03))]
    noded = shapely.union_all([*outlines, *_tile_edges(street_map)], grid_size=0.01)
    faces = polygons_of(shapely.polygonize(shapely.get_parts(noded)))
    tiles = shapely.get_coordinates(shapely.point_on_surface(faces))
    kinds = np.full(len(faces), "yard", dtype=object)
    for cover, shape in reversed(layers):
        kinds[shapely.contains_xy(shape, *tiles.T)] = cover
    groups = defaultdict(list)
    for face, kind, (column, row) in zip(faces, kinds, (tiles // TILE).tolist(), strict=True):
        groups[kind, column, row].append(face)
    merged: dict[Cover, list[shapely.Geometry]] = defaultdict(list)
    for (kind, *_), members in groups.items():
        merged[kind] += list(polygons_of(shapely.union_all(members)))
    return Covers(dict(merged))


def _layers(
    street_map: StreetMap, network: RoadNetwork, buildings: Sequence[shapely.Geometry]
) -> list[tuple[Cover, list[shapely.Geometry]]]:
    """From the top down: where two overlap, the first is seen."""

    def strips(*uses: Use) -> list[shapely.Geometry]:
        return [lane.strip for lane in network.lanes(*uses, footways=False)]

    areas, ways = _areas(street_map), _ways(street_map)
    streets = [*strips("walk", "verge"), network.asphalt]
    pavements = shapely.union_all(shapely.buffer(streets, 4.0, quad_segs=2))
    return [
        ("cycle_lane", strips("cycle")),
        ("road", [network.asphalt]),
        ("cycle_lane", ways["cycle_lane"]),
        ("pavement", [pavements.buffer(-3.2, quad_segs=2)]),
        ("parking", areas["parking"]),
        *((cover, ways[cover]) for cover in ("road", "path", "pavement", "railway")),
        ("water", [water_of(street_map)]),
        ("path", areas["path"]),
        ("square", ways["square"]),
        *((cover, areas[cover]) for cover in ("lawn", "square", "railway")),
        ("lawn", _gardens(street_map, buildings)),
    ]


def _areas(street_map: StreetMap) -> dict[Cover, list[shapely.Geometry]]:
    areas = [area for area in street_map.areas if not area.is_hidden and area["parking"] != "underground"]
    return {cover: [area.shape for area in areas if _has_any(area, tags)] for cover, tags in _AREAS.items()}


def _has_any(area: Feature, tags: dict[str, tuple[str, ...]]) -> bool:
    return any(area[key] in values for key, values in tags.items())


def _ways(street_map: StreetMap) -> dict[Cover, list[shapely.Geometry]]:
    ways: dict[Cover, list[shapely.Geometry]] = defaultdict(list)
    for way in street_map.lines:
        if (kind := way["highway"] or way["railway"]) in _WAYS and not way.is_hidden:
            cover, width = _WAYS[kind]
            cover = "path" if way["surface"] in _LOOSE else cover
            ways[cover].append(way.shape.buffer(width / 2, quad_segs=2))
    return ways


def _gardens(street_map: StreetMap, buildings: Sequence[shapely.Geometry]) -> list[shapely.Geometry]:
    tree = shapely.STRtree(buildings)
    homes = [area.shape for area in street_map.areas if area["landuse"] == "residential"]
    built = [shapely.area(tree.geometries[tree.query(shape, "intersects")]).sum() for shape in homes]
    return [shape for shape, area in zip(homes, built, strict=True) if area < _GARDEN_SUBURB * shape.area]


def _tile_edges(street_map: StreetMap) -> list[shapely.Geometry]:
    west, south, east, north = street_map.bounds
    xs, ys = (np.arange(low // TILE + 1, high / TILE) * TILE for low, high in ((west, east), (south, north)))
    lines = [*([(x, south), (x, north)] for x in xs), *([(west, y), (east, y)] for y in ys)]
    return [street_map.frame.boundary, *map(shapely.LineString, lines)]


def water_of(street_map: StreetMap) -> shapely.Geometry:
    shapes = [area.shape for area in street_map.areas if _has_any(area, _WATER)]
    for way in street_map.lines:
        if way["waterway"] in _WIDTHS and not way.is_hidden:
            width = street_map.number(way, "width", 0.3, 1000) or _WIDTHS[way["waterway"]]
            shapes.append(way.shape.buffer(width / 2, quad_segs=2))
    return shapely.union_all([*shapes, *_sea(street_map)])


def _sea(street_map: StreetMap) -> list[shapely.Geometry]:
    """A coastline has the sea on its right. One that the extract cut short is drawn on to the edge."""
    ways = shapely.MultiLineString([way.shape for way in street_map.lines if way["natural"] == "coastline"])
    coasts = lines_of(shapely.clip_by_rect(shapely.line_merge(ways, directed=True), *street_map.bounds))
    if not coasts:
        return []
    edge = street_map.frame.boundary
    whole = [shapely.LineString(_completed(coast, street_map.frame.buffer(1).boundary)) for coast in coasts]
    faces = polygons_of(shapely.polygonize(shapely.get_parts(shapely.union_all([edge, *whole]))))
    samples = [poses_along(coast, np.linspace(0.1, 0.9, 9) * length_of(coast)) for coast in coasts]
    x, y, heading = np.vstack(samples).T
    right, left = ((x + side * np.sin(heading), y - side * np.cos(heading)) for side in (0.5, -0.5))
    return [
        face
        for face in faces
        if shapely.contains_xy(face, *right).sum() > 2 * shapely.contains_xy(face, *left).sum()
    ]


def _completed(coast: Floats, edge: shapely.Geometry) -> Floats:
    if (coast[0] == coast[-1]).all():
        return coast
    gaps = shapely.shortest_line(shapely.points(coast[[0, -1]]), edge)
    first, last = (shapely.get_coordinates(gap)[int(gap.length < _LONGEST_GAP)] for gap in gaps)
    return np.vstack([first, coast, last])
