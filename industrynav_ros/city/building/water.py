"""Lakes, rivers and the sea."""

import numpy as np
import shapely

from industrynav_ros.city.building.lines import length_of, lines_of, poses_along
from industrynav_ros.city.building.street_map import StreetMap
from industrynav_ros.core.arrays import Floats
from industrynav_ros.world.polygons import polygons_of

_WIDTHS = {"river": 14.0, "canal": 9.0, "stream": 2.0}
_LONGEST_GAP = 150.0


def water_of(street_map: StreetMap) -> shapely.Geometry:
    areas = [
        area.shape
        for area in street_map.areas
        if area["natural"] == "water"
        or area["waterway"] in ("riverbank", "dock")
        or area["landuse"] in ("basin", "reservoir", "pond")
        or area["leisure"] == "swimming_pool"
    ]
    streams = [
        way.shape.buffer(
            (street_map.number(way, "width", 0.3, 1000) or _WIDTHS[way["waterway"]]) / 2, quad_segs=2
        )
        for way in street_map.lines
        if way["waterway"] in _WIDTHS and not way.is_hidden
    ]
    return shapely.union_all([*areas, *streams, *_sea(street_map)])


def _sea(street_map: StreetMap) -> list[shapely.Geometry]:
    """A coastline has the sea on its right. One that the extract cut short is drawn on to the edge."""
    ways = shapely.MultiLineString([way.shape for way in street_map.lines if way["natural"] == "coastline"])
    coasts = lines_of(shapely.clip_by_rect(shapely.line_merge(ways, directed=True), *street_map.bounds))
    if not coasts:
        return []
    edge = street_map.frame.boundary
    whole = [shapely.LineString(_completed(coast, street_map.frame.buffer(1).boundary)) for coast in coasts]
    faces = polygons_of(shapely.polygonize(shapely.get_parts(shapely.union_all([edge, *whole]))))
    x, y, heading = np.vstack(
        [poses_along(coast, np.linspace(0.1, 0.9, 9) * length_of(coast)) for coast in coasts]
    ).T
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
