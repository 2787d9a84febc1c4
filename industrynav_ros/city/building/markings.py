"""What runs over the ground of a city: paint, rails, kerbs and fences."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import shapely

from industrynav_ros.city.building.ground import Covers
from industrynav_ros.city.building.lines import (
    TILE,
    length_of,
    lines_of,
    on_map,
    poses_along,
    shifted,
    spaced,
    tiled_lines,
)
from industrynav_ros.city.building.network import Edge, Lane, RoadNetwork
from industrynav_ros.city.building.street_map import StreetMap
from industrynav_ros.core.arrays import Floats
from industrynav_ros.world.entries import ThingEntry
from industrynav_ros.world.kit.city.ground import Paint
from industrynav_ros.world.polygons import polygons_of, segments_of

Stroke = tuple[Paint, float, list[Floats]]
"""A kind of paint, a width, and lines."""

Glyph = list[tuple[float, float]]
"""A line on a lane, in metres ahead and to the left."""

_THIN, _BOLD = 0.15, 0.5
_GAUGES = {"tram": 1.1, "rail": 1.5, "light_rail": 1.4}
_ARROWS: dict[str, list[Glyph]] = {
    "s": [[(-4, 0), (0, 0)], [(-1.1, 0.35), (0, 0), (-1.1, -0.35)]],
    "l": [[(-4, 0), (-2.2, 0), (-1.4, 0.9)], [(-2.3, 0.75), (-1.4, 0.9), (-1.4, 0.35)]],
    "r": [[(-4, 0), (-2.2, 0), (-1.4, -0.9)], [(-2.3, -0.75), (-1.4, -0.9), (-1.4, -0.35)]],
}

_BARRIERS = {"hedge": "hedge", "wall": "wall", "retaining_wall": "wall", "fence": "fence"}
_PIECES = {"hedge": 12.0, "wall": 6.0, "fence": 3.0}
"""The longest piece of each, in metres."""


def markings(street_map: StreetMap, network: RoadNetwork) -> Iterator[ThingEntry]:
    strokes = [stroke for edge in network.edges.values() for stroke in _along(edge)]
    strokes += [_zebra(crossing.line, crossing.width) for crossing in network.crossings]
    alike: dict[tuple[Paint, float], list[Floats]] = defaultdict(list)
    for kind, width, lines in (*strokes, *_between_junctions(street_map, network), *_rails(street_map)):
        alike[kind, width] += lines
    for (kind, width), lines in alike.items():
        yield from tiled_lines("road_paint", lines, kind=kind, width=width)


def _along(edge: Edge) -> Iterator[Stroke]:
    cars = edge.of("car")
    if not cars or edge.length < 3:
        return
    for outer, inner in pairwise(edge.of("parking", "cycle", "car")):
        line = shifted(inner.line, inner.width / 2)
        yield "lane_marking", _THIN, _dashes(line, 3, 8) if outer.use == "car" else [line]
    if "car" in edge.road.profile.left and "car" in edge.road.profile.right:
        if edge.road.profile.rank > 1:
            yield "centre_line", _THIN, [shifted(cars[-1].line, 0.16 - cars[-1].width / 2)]
        elif edge.id[0] != "-":
            yield "lane_marking", _THIN, _dashes(shifted(cars[-1].line, -cars[-1].width / 2), 2, 6)
    if edge.signal:
        for lane in cars:
            stop_line: Glyph = [(0, 0.1 - lane.width / 2), (0, lane.width / 2 - 0.1)]
            yield "lane_marking", _BOLD, [_placed(stop_line, lane, 0.7)]
    if len(edge.onward) > 1 and (edge.signal or len(cars) > 1) and edge.length > 18:
        for lane in cars:
            arrows = [line for turn in sorted(lane.turns) for line in _ARROWS.get(turn, [])]
            yield "lane_marking", _THIN, [_placed(line, lane, 6) for line in arrows]


def _dashes(line: Floats, length: float, pitch: float) -> list[Floats]:
    middles = spaced(length_of(line), pitch, length)
    return list(np.stack([poses_along(line, middles + end * length / 2)[:, :2] for end in (-1, 1)], axis=1))


def _placed(glyph: Glyph, lane: Lane, before_end: float) -> Floats:
    return on_map(glyph, poses_along(lane.line, length_of(lane.line) - before_end)[0])


def _zebra(across: Floats, width: float) -> Stroke:
    x, y, heading = poses_along(across, spaced(length_of(across), 2 * _BOLD, _BOLD)).T
    middles, half = np.c_[x, y], np.c_[-np.sin(heading), np.cos(heading)] * (width / 2 - 0.2)
    return "crossing", _BOLD, list(np.stack([middles - half, middles + half], axis=1))


def _between_junctions(street_map: StreetMap, network: RoadNetwork) -> Iterator[Stroke]:
    """The map's own zebras, where SUMO has none nearby. Nobody in the traffic uses them."""
    edges = [edge for edge in network.edges.values() if edge.of("car") and edge.id[0] != "-"]
    roads = shapely.STRtree([shapely.LineString(edge.road.line) for edge in edges])
    known = shapely.STRtree([shapely.LineString(crossing.line) for crossing in network.crossings])
    for point in street_map.points:
        is_marked = point["highway"] == "crossing" and point["crossing"] not in ("unmarked", "no")
        if is_marked and not len(known.query(point.shape, "dwithin", 16)):
            for index in roads.query_nearest(point.shape, 0.1)[:1]:
                road = edges[index].road
                pose = poses_along(road.line, roads.geometries[index].project(point.shape))[0]
                across = shapely.LineString(on_map([(0, 20), (0, -20)], pose))
                yield from (_zebra(line, 3) for line in lines_of(across & road.strip(["car", "cycle"])))


def _rails(street_map: StreetMap) -> Iterator[Stroke]:
    for way in street_map.lines:
        if way["railway"] in _GAUGES and not way.is_hidden:
            for line in lines_of(shapely.clip_by_rect(way.shape, *street_map.bounds).segmentize(60)):
                pair = [shifted(line, side * _GAUGES[way["railway"]] / 2) for side in (-1, 1)]
                yield "rail", 0.12, list(np.stack(segments_of(pair), axis=1))


def kerbs(street_map: StreetMap, network: RoadNetwork) -> Iterator[ThingEntry]:
    polygons = shapely.orient_polygons(polygons_of(network.asphalt & street_map.frame), exterior_cw=True)
    return tiled_lines("kerb", list(_segments(street_map, list(shapely.get_rings(polygons)), TILE / 2)))


def barriers(street_map: StreetMap, covers: Covers, ways: shapely.Geometry) -> Iterator[ThingEntry]:
    """Hedges, walls and fences, with a gap wherever they would cross `ways`."""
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
