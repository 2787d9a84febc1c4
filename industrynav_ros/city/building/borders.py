"""Kerbs, hedges, walls and fences."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import shapely

from industrynav_ros.city.building.entries import TILE, tiled_lines
from industrynav_ros.city.building.ground import Covers
from industrynav_ros.city.building.lines import lines_of
from industrynav_ros.city.building.network import RoadNetwork
from industrynav_ros.city.building.street_map import StreetMap
from industrynav_ros.core.arrays import Floats
from industrynav_ros.world.entries import ThingEntry
from industrynav_ros.world.polygons import polygons_of, segments_of

_BARRIERS = {"hedge": "hedge", "wall": "wall", "retaining_wall": "wall", "fence": "fence"}
_PIECES = {"hedge": 12.0, "wall": 6.0, "fence": 3.0}
"""The longest piece of each, in metres."""


def kerbs(street_map: StreetMap, network: RoadNetwork) -> Iterator[ThingEntry]:
    polygons = shapely.orient_polygons(polygons_of(network.asphalt & street_map.frame), exterior_cw=True)
    return tiled_lines("kerb", list(_segments(street_map, list(shapely.get_rings(polygons)), TILE / 2)))


def barriers(street_map: StreetMap, covers: Covers, ways: shapely.Geometry) -> Iterator[ThingEntry]:
    """With a gap wherever they would cross `ways`."""
    kinds = defaultdict(list, fence=_railings(covers))
    for way in street_map.lines:
        if way["barrier"] in _BARRIERS and not way.is_hidden:
            kinds[_BARRIERS[way["barrier"]]].append(way.shape.simplify(0.2))
    for kind, lines in kinds.items():
        segments = _segments(street_map, lines, _PIECES[kind])
        free = ~shapely.dwithin(ways, shapely.linestrings(segments), 0.2 if kind == "fence" else 0.5)
        yield from tiled_lines("barrier", list(segments[free]), kind=kind)


def _railings(covers: Covers) -> list[shapely.Geometry]:
    """Where a pavement meets water, as on a bridge."""
    water, pavements = shapely.union_all(covers.faces.get("water", [])), covers.faces.get("pavement", [])
    beside = [face for face in pavements if face.intersects(water)]
    shared = lines_of(water.boundary & shapely.union_all(beside)) if beside else []
    return [shapely.line_merge(shapely.MultiLineString(shared)).simplify(0.1)]


def _segments(street_map: StreetMap, shapes: list[shapely.Geometry], longest: float) -> Floats:
    """Pairs of points, for those that lie inside the bounds and not along them."""
    if not (lines := lines_of(shapely.segmentize(np.array(shapes, dtype=object), longest))):
        return np.empty((0, 2, 2))
    segments = np.stack(segments_of(lines), axis=1)
    return np.asarray(segments[shapely.contains_xy(street_map.frame.buffer(-0.1), *segments.mean(axis=1).T)])
