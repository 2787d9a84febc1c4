"""Reading OpenStreetMap's XML and PBF files."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

import numpy as np
import shapely

from industrynav_ros.core.errors import InputError
from industrynav_ros.world.city.extra import require_extra
from industrynav_ros.world.city.street_map import Feature, StreetMap
from industrynav_ros.world.geography import Origin
from industrynav_ros.world.kit.city.faces import mended
from industrynav_ros.world.model import Bounds

CREDIT = "Map data © OpenStreetMap contributors, ODbL: openstreetmap.org/copyright"
LONGEST_SIDE, LARGEST_AREA = 6_000.0, 12e6
MOST_BYTES, MOST_OBJECTS = 2**30, 20_000_000
_SHORTEST_SIDE = 60.0
_MARGIN_DEG = 0.01
"""What is kept round a chosen box, so that ways which cross its edge stay whole."""
_LINEAR = ("highway", "railway", "barrier", "waterway")
_SIGNATURES = ((b"\x1f\x8b", "osm.gz"), (b"BZh", "osm.bz2"), (b"OSMHeader", "pbf"))

Box = tuple[float, float, float, float]
"""West, south, east and north, in degrees."""
Tags = dict[str, str]


@dataclass
class _Contents:
    box: Box | None = None
    nodes: dict[int, tuple[float, float]] = field(default_factory=dict)
    tagged: dict[int, Tags] = field(default_factory=dict)
    ways: dict[int, tuple[Tags, list[int]]] = field(default_factory=dict)
    relations: list[tuple[Tags, list[tuple[int, bool]]]] = field(default_factory=list)
    """Multipolygons: their ways, and whether each is a hole."""
    notes: Counter[str] = field(default_factory=Counter)


def read_osm(path: Path, box: Box | None = None) -> StreetMap:
    """The district is `box`, or else the file's own bounds, or else all that it holds."""
    contents = _read(path, box)
    if not contents.nodes or not contents.ways:
        raise InputError(
            f"{path} holds no streets or buildings{' in --bbox' * bool(box)}. Export another area."
        )
    longitudes, latitudes = np.array(list(contents.nodes.values())).T
    held = (longitudes.min(), latitudes.min(), longitudes.max(), latitudes.max())
    west, south, east, north = chosen = box or _district(contents.box, held)
    origin = Origin(round(float(south + north) / 2, 6), round(float(west + east) / 2, 6))
    bounds = _bounds(origin, chosen, path)
    projected = np.column_stack(origin.to_map(latitudes, longitudes)).round(2).tolist()
    nodes = {
        key: point for key, point in zip(contents.nodes, projected, strict=True) if math.hypot(*point) < 2e4
    }
    points = [
        Feature(tags, shapely.Point(nodes[key])) for key, tags in contents.tagged.items() if key in nodes
    ]
    shapes = _Shapes(contents, nodes)
    return StreetMap(
        origin, bounds, points, list(shapes.lines()), list(shapes.areas()), CREDIT, contents.notes
    )


def _district(stated: Box | None, held: Box) -> Box:
    """An extract often keeps the bounds of the whole region that it was cut from."""
    common = shapely.box(*stated) & shapely.box(*held) if stated else shapely.Polygon()
    return common.bounds if common.area else held  # type: ignore[no-any-return]


def _bounds(origin: Origin, box: Box, path: Path) -> Bounds:
    west, south, east, north = box
    xs, ys = origin.to_map([south, south, north, north], [west, east, west, east])
    width, depth = float(np.ptp(xs)), float(np.ptp(ys))
    if not (max(width, depth) <= LONGEST_SIDE and width * depth <= LARGEST_AREA):
        raise InputError(
            f"{path} covers {width / 1000:.1f} x {depth / 1000:.1f} km. The limits are {LONGEST_SIDE / 1000:g} km "
            f"a side and {LARGEST_AREA / 1e6:g} square km. Choose a part with --bbox WEST,SOUTH,EAST,NORTH."
        )
    x, y = (max(math.ceil(abs(values).max()), _SHORTEST_SIDE / 2) for values in (xs, ys))
    return Bounds(-x, -y, x, y)


def _read(path: Path, box: Box | None) -> _Contents:
    require_extra("osmium")
    import osmium

    contents = _Contents()
    west, south, east, north = np.add(box or (-180, -90, 180, 90), np.array([-1, -1, 1, 1]) * _MARGIN_DEG)
    try:
        # A relative name such as "http:x" would be taken for an address.
        file = osmium.FileProcessor(osmium.io.File(str(path.absolute()), _format(path)))
        if (stated := file.header.box()).valid():
            contents.box = (
                stated.bottom_left.lon,
                stated.bottom_left.lat,
                stated.top_right.lon,
                stated.top_right.lat,
            )
        for count, item in enumerate(file):
            if count > MOST_OBJECTS:
                raise _too_large(path, f"{MOST_OBJECTS:,} objects")
            if item.deleted:
                continue
            if isinstance(item, osmium.osm.Node):
                if not item.location.valid():
                    contents.notes["nodes have no position, and are left out"] += 1
                elif west <= item.lon <= east and south <= item.lat <= north:
                    contents.nodes[item.id] = (item.lon, item.lat)
                    if item.tags:
                        contents.tagged[item.id] = dict(item.tags)
            elif isinstance(item, osmium.osm.Way):
                refs = [node.ref for node in item.nodes]
                if not (box and contents.nodes) or any(ref in contents.nodes for ref in refs):
                    contents.ways[item.id] = (dict(item.tags), refs)
            elif isinstance(item, osmium.osm.Relation) and item.tags.get("type") == "multipolygon":
                members = [(each.ref, each.role == "inner") for each in item.members if each.type == "w"]
                contents.relations.append((dict(item.tags), members))
    except (RuntimeError, ValueError, IndexError, osmium.InvalidLocationError) as error:
        raise InputError(
            f"{path} cannot be read as OpenStreetMap XML or PBF ({str(error).strip()[:200]}). Download it again."
        ) from None
    return contents


def _format(path: Path) -> str:
    """By its content, since browsers save an export under any name."""
    try:
        with path.open("rb") as file:
            start = file.read(32)
        size = path.stat().st_size
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if size > MOST_BYTES:
        raise _too_large(path, f"{MOST_BYTES // 2**30} GB")
    return next(
        (name for mark, name in _SIGNATURES if start.startswith(mark) or start[6:].startswith(mark)), "osm"
    )


def _too_large(path: Path, limit: str) -> InputError:
    return InputError(f"{path} is past the limit of {limit}. Cut out your district with `osmium extract`.")


class _Shapes:
    """An extract is cut from the planet, so ways and relations may name members that it lacks."""

    def __init__(self, contents: _Contents, nodes: dict[int, list[float]]) -> None:
        self._contents, self._nodes, self._notes = contents, nodes, contents.notes

    def lines(self) -> Iterator[Feature]:
        for tags, refs in self._contents.ways.values():
            if not all(ref in self._nodes for ref in refs):
                self._notes["ways refer to nodes that the file lacks, and are clipped"] += 1
            if _is_linear(tags):
                for known, run in groupby(refs, self._nodes.__contains__):
                    if known and len(corners := [self._nodes[ref] for ref in run]) > 1:
                        line = shapely.LineString(corners)
                        yield from (
                            [Feature(tags, shapely.remove_repeated_points(line))] if line.length else []
                        )

    def areas(self) -> Iterator[Feature]:
        closed = [
            (tags, [(key, False)])
            for key, (tags, refs) in self._contents.ways.items()
            if _is_area(tags, refs)
        ]
        for tags, members in closed + self._contents.relations:
            if not any(key in self._contents.ways for key, _ in members):
                continue
            shape = self._enclosed(members, holes=False) - self._enclosed(members, holes=True)
            if shape.area:
                yield Feature(tags, shape)
            else:
                self._notes["areas enclose nothing, and are left out"] += 1

    def _enclosed(self, members: list[tuple[int, bool]], holes: bool) -> shapely.Geometry:
        """A ring that lacks some of its corners is closed by a straight line."""
        ways = (self._contents.ways.get(key, ({}, []))[1] for key, is_hole in members if is_hole == holes)
        runs = ([self._nodes[ref] for ref in refs if ref in self._nodes] for refs in ways)
        chains = shapely.get_parts(
            shapely.line_merge(shapely.MultiLineString([run for run in runs if len(run) > 1]))
        )
        rings = map(shapely.get_coordinates, chains)
        return shapely.union_all([mended(ring) for ring in rings if len(ring) > 2])


def _is_linear(tags: Tags) -> bool:
    is_row = tags.get("natural") in ("tree_row", "coastline")
    return is_row or (tags.get("area") != "yes" and any(key in tags for key in _LINEAR))


def _is_area(tags: Tags, refs: list[int]) -> bool:
    is_loop = "highway" in tags and tags.get("area") != "yes"
    return bool(tags) and len(refs) > 3 and refs[0] == refs[-1] and not is_loop
