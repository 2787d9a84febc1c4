"""Reading OpenStreetMap's XML and PBF files."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from industrynav_ros.core.errors import InputError
from industrynav_ros.world.city.extra import require_extra

MOST_BYTES, MOST_OBJECTS = 2**30, 20_000_000
_MARGIN_DEG = 0.01
"""What is kept round a chosen box, so that ways which cross its edge stay whole."""
_SIGNATURES = ((0, b"\x1f\x8b", "osm.gz"), (0, b"BZh", "osm.bz2"), (6, b"OSMHeader", "pbf"))

Box = tuple[float, float, float, float]
"""West, south, east and north, in degrees."""
Tags = dict[str, str]


@dataclass
class Contents:
    wanted: Box | None
    stated: Box | None = None
    """The bounds that the file gives for itself."""
    nodes: dict[int, tuple[float, float]] = field(default_factory=dict)
    tagged: dict[int, Tags] = field(default_factory=dict)
    ways: dict[int, tuple[Tags, list[int]]] = field(default_factory=dict)
    relations: list[tuple[Tags, list[tuple[int, bool]]]] = field(default_factory=list)
    """Multipolygons: their ways, and whether each is a hole."""
    notes: Counter[str] = field(default_factory=Counter)

    def add_node(self, node: Any) -> None:
        west, south, east, north = self.wanted or (-180, -90, 180, 90)
        if not node.location.valid():
            self.notes["nodes have no position, and are left out"] += 1
        elif max(west - node.lon, node.lon - east, south - node.lat, node.lat - north) <= _MARGIN_DEG:
            self.nodes[node.id] = (node.lon, node.lat)
            if node.tags:
                self.tagged[node.id] = dict(node.tags)

    def add_way(self, way: Any) -> None:
        """Nodes come first in a file, except in some that Overpass writes."""
        refs = [node.ref for node in way.nodes]
        if not (self.wanted and self.nodes) or any(ref in self.nodes for ref in refs):
            self.ways[way.id] = (dict(way.tags), refs)

    def add_relation(self, relation: Any) -> None:
        if relation.tags.get("type") == "multipolygon":
            members = [(each.ref, each.role == "inner") for each in relation.members if each.type == "w"]
            self.relations.append((dict(relation.tags), members))


def read_contents(path: Path, wanted: Box | None) -> Contents:
    require_extra("osmium")
    import osmium

    contents = Contents(wanted)
    add = {"n": contents.add_node, "w": contents.add_way, "r": contents.add_relation}
    try:
        # A relative name such as "http:x" would be taken for an address.
        file = osmium.FileProcessor(osmium.io.File(str(path.absolute()), _format(path)))
        if (box := file.header.box()).valid():
            contents.stated = (box.bottom_left.lon, box.bottom_left.lat, box.top_right.lon, box.top_right.lat)
        for count, item in enumerate(file):
            if count > MOST_OBJECTS:
                raise _too_large(path, f"{MOST_OBJECTS:,} objects")
            if item.type_str() in add and not getattr(item, "deleted", False):
                add[item.type_str()](item)
    except (RuntimeError, ValueError, IndexError, osmium.InvalidLocationError) as error:
        cause = str(error).strip()[:200]
        raise InputError(f"{path} is not OpenStreetMap XML or PBF ({cause}). Download it again.") from None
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
    return next((name for at, mark, name in _SIGNATURES if start[at:].startswith(mark)), "osm")


def _too_large(path: Path, limit: str) -> InputError:
    return InputError(f"{path} is past the limit of {limit}. Cut out your district with `osmium extract`.")
