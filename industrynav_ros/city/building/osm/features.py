"""From OpenStreetMap's nodes, ways and relations to a street map."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path

import numpy as np
import shapely

from industrynav_ros.city.building.lines import Corner
from industrynav_ros.city.building.osm.contents import Box, OsmContents, Ref, Tags
from industrynav_ros.city.building.osm.file import read_contents
from industrynav_ros.city.building.street_map import MAX_AREA, MAX_SIDE, Feature, StreetMap
from industrynav_ros.core.errors import InputError
from industrynav_ros.world.geography import Origin
from industrynav_ros.world.model import Bounds
from industrynav_ros.world.polygons import ShapeError, mended

CREDIT = "Map data © OpenStreetMap contributors, ODbL: openstreetmap.org/copyright"
MAX_LATITUDE = 85
_SHORTEST_SIDE = 60.0
_DEGREE = 111_200
"""About this many metres. The projection cannot measure what lies half way round the Earth."""
_FARTHEST = 9_000
"""Nodes farther from the origin count as missing."""
_LINEAR = ("highway", "railway", "barrier", "waterway")
_WHOLE = "In Overpass, end the query with `out geom;`."
"""Most forms of its `out` leave out either shapes or tags."""


def read_osm(path: Path, box: Box | None = None) -> StreetMap:
    """The district is `box`, or else the file's own bounds, or else all that it holds."""
    contents = read_contents(path, box)
    if not contents.nodes or not contents.ways:
        raise _why_no_map(contents)
    longitudes, latitudes = np.array(list(contents.nodes.values())).T
    held = _extent(contents)
    west, south, east, north = chosen = box or _district(contents.stated, held)
    origin = Origin(round(float(south + north) / 2, 6), round(float(west + east) / 2, 6))
    bounds = _bounds(origin, chosen, path)
    has_tags = contents.multipolygons or any(tags for tags, _ in contents.ways.values())
    if not has_tags or not _is_placed(contents):
        raise _why_no_map(contents)
    _note_gaps(contents)
    projected = np.column_stack(origin.to_map(latitudes, longitudes)).round(2).tolist()
    placed = zip(contents.nodes, projected, strict=True)
    nodes = {key: (x, y) for key, (x, y) in placed if math.hypot(x, y) < _FARTHEST}
    tagged = contents.tagged.items()
    points = [Feature(tags, shapely.Point(nodes[key])) for key, tags in tagged if key in nodes]
    lines, areas = list(_lines(contents, nodes)), list(_areas(contents, nodes))
    return StreetMap(origin, bounds, points, lines, areas, CREDIT, contents.notes)


def _is_placed(contents: OsmContents) -> bool:
    return any(ref in contents.nodes for _, refs in contents.ways.values() for ref in refs)


def _why_no_map(contents: OsmContents) -> InputError:
    if contents.has_remark:
        cause = "is incomplete, and Overpass's <remark> in it says why. Export it again, or a smaller area."
    elif _is_placed(contents):
        cause = f"has no tags on its ways, so nothing says which are streets or buildings. {_WHOLE}"
    elif contents.wanted:
        cause = (
            f"holds no streets or buildings in --bbox, or not their positions. Export another area. {_WHOLE}"
        )
    elif contents.ways or contents.relations:
        cause = f"lists ways or relations without their positions. {_WHOLE}"
    else:
        cause = "holds no streets or buildings. Export another area."
    return InputError(f"{contents.path} {cause}")


def _note_gaps(contents: OsmContents) -> None:
    bare_ways = sum(not refs for _, refs in contents.ways.values())
    bare_areas = sum(
        not any(key in contents.ways for key, _ in members) for _, members in contents.multipolygons
    )
    shapeless = bare_ways if contents.wanted else bare_ways + bare_areas  # Ways outside a box are not kept.
    counts = {
        "remarks by Overpass say that the export may be incomplete": int(contents.has_remark),
        "nodes have no position, and are left out": len(contents.unplaced),
        "ways and areas are listed without their shapes, and are left out": shapeless,
    }
    contents.notes.update({note: count for note, count in counts.items() if count})


def _extent(contents: OsmContents) -> Box:
    """Without the outlines that `out geom` gives within a relation, but for buildings: a lake can be huge."""
    walls = {key for tags, members in contents.multipolygons if "building" in tags for key, _ in members}
    corners = {ref for key in walls & contents.ways.keys() for ref in contents.ways[key][1]}
    counted = [at for ref, at in contents.nodes.items() if isinstance(ref, int) or ref in corners]
    positions = np.array(counted or list(contents.nodes.values()))
    (west, south), (east, north) = positions.min(axis=0), positions.max(axis=0)
    return west, south, east, north


def _district(stated: Box | None, held: Box) -> Box:
    """An extract often keeps the bounds of the whole region that it was cut from."""
    common = shapely.box(*stated) & shapely.box(*held) if stated else shapely.Polygon()
    return common.bounds if common.area else held


def _bounds(origin: Origin, box: Box, path: Path) -> Bounds:
    west, south, east, north = box
    width = _DEGREE * (east - west) * math.cos(math.radians(origin.latitude_deg))
    depth = _DEGREE * (north - south)
    if not (max(width, depth) <= MAX_SIDE and width * depth <= MAX_AREA):
        raise InputError(
            f"{path} covers {width / 1000:.1f} x {depth / 1000:.1f} km. The limits are "
            f"{MAX_SIDE / 1000:g} km a side and {MAX_AREA / 1e6:g} square km. "
            "Choose a part with --bbox WEST,SOUTH,EAST,NORTH."
        )
    if abs(origin.latitude_deg) > MAX_LATITUDE:
        raise InputError(f"{path} lies past the limit of {MAX_LATITUDE} degrees of latitude.")
    xs, ys = origin.to_map([south, south, north, north], [west, east, west, east])
    x, y = (max(math.ceil(abs(values).max()), _SHORTEST_SIDE / 2) for values in (xs, ys))
    return Bounds(-x, -y, x, y)


def _lines(contents: OsmContents, nodes: dict[Ref, Corner]) -> Iterator[Feature]:
    """An extract is cut from the planet, so ways and relations may name members that it lacks."""
    for tags, refs in contents.ways.values():
        if not all(ref in nodes for ref in refs):
            contents.notes["ways refer to nodes that the file lacks, and are clipped"] += 1
        if "building" in tags and refs and not _is_area(tags, refs):
            contents.notes["buildings have no closed outline, and are left out"] += 1
        if _is_linear(tags):
            for known, run in groupby(refs, nodes.__contains__):
                if known and len(set(corners := [nodes[ref] for ref in run])) > 1:
                    yield Feature(tags, shapely.remove_repeated_points(shapely.LineString(corners)))


def _areas(contents: OsmContents, nodes: dict[Ref, Corner]) -> Iterator[Feature]:
    closed = [(tags, [(key, False)]) for key, (tags, refs) in contents.ways.items() if _is_area(tags, refs)]
    for tags, members in closed + contents.multipolygons:
        ways = {member: contents.ways[member[0]][1] for member in members if member[0] in contents.ways}
        if not ways:
            continue
        outer = [refs for (_, is_hole), refs in ways.items() if not is_hole]
        inner = [refs for (_, is_hole), refs in ways.items() if is_hole]
        shape = shapely.Polygon()
        with suppress(ShapeError):
            shape = _enclosed(outer, nodes) - _enclosed(inner, nodes)
        if shape.area:
            yield Feature(tags, shape)
        else:
            contents.notes["areas enclose nothing, and are left out"] += 1


def _enclosed(ways: list[list[Ref]], nodes: dict[Ref, Corner]) -> shapely.Geometry:
    """A ring that lacks some of its corners is closed by a straight line."""
    runs = ([nodes[ref] for ref in refs if ref in nodes] for refs in ways)
    chains = shapely.line_merge(shapely.MultiLineString([run for run in runs if len(run) > 1]))
    rings = map(shapely.get_coordinates, shapely.get_parts(chains))
    return shapely.union_all([mended(ring) for ring in rings if len(ring) > 2])


def _is_linear(tags: Tags) -> bool:
    is_row = tags.get("natural") in ("tree_row", "coastline")
    return is_row or (tags.get("area") != "yes" and any(key in tags for key in _LINEAR))


def _is_area(tags: Tags, refs: list[Ref]) -> bool:
    is_loop = "highway" in tags and tags.get("area") != "yes"
    return bool(tags) and len(refs) > 3 and refs[0] == refs[-1] and not is_loop
