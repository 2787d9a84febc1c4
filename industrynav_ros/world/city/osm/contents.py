"""What is kept of an OpenStreetMap file, whatever its format."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from industrynav_ros.core.errors import InputError

MAX_BYTES = 2**30
"""Packed or unpacked."""
MAX_OBJECTS = 20_000_000
"""In XML, every element counts."""
MAX_NODES, MAX_DETAILS = 1_000_000, 5_000_000
"""Of what is kept: details are tags, the nodes of ways and the members of relations. A square km of a
city's centre has about 15,000 nodes and 55,000 details."""
_LONGEST_VALUE = 255
"""As on openstreetmap.org."""
_MARGIN_DEG = 0.01
"""What is kept round a chosen box, so that ways which cross its edge stay whole."""

Box = tuple[float, float, float, float]
"""West, south, east and north, in degrees."""
Tags = dict[str, str]
Pairs = Iterable[tuple[str, str]]
Member = tuple[int, bool]
"""A way of a multipolygon, and whether it is a hole."""


@dataclass
class Contents:
    path: Path
    wanted: Box | None
    stated: Box | None = None
    """The bounds that the file gives for itself."""
    nodes: dict[int, tuple[float, float]] = field(default_factory=dict)
    tagged: dict[int, Tags] = field(default_factory=dict)
    ways: dict[int, tuple[Tags, list[int]]] = field(default_factory=dict)
    multipolygons: list[tuple[Tags, list[Member]]] = field(default_factory=list)
    notes: Counter[str] = field(default_factory=Counter)
    _objects: int = 0
    _details: int = 0
    _has_nodes: bool = False

    def count_object(self) -> None:
        self._objects += 1
        if self._objects > MAX_OBJECTS:
            raise self.too_large(f"{MAX_OBJECTS:,} objects")

    def too_large(self, limit: str) -> InputError:
        return InputError(f"{self.path} is past the limit of {limit}. Cut out a part with `osmium extract`.")

    def add_bounds(self, west: float, south: float, east: float, north: float) -> None:
        """An editor lists each area that it downloaded."""
        if -180 <= west < east <= 180 and -90 <= south < north <= 90:
            old = self.stated or (west, south, east, north)
            self.stated = (min(west, old[0]), min(south, old[1]), max(east, old[2]), max(north, old[3]))

    def add_node(self, key: int, longitude: float, latitude: float, tags: Pairs) -> None:
        self._has_nodes = True
        west, south, east, north = self.wanted or (-180, -90, 180, 90)
        if not (abs(longitude) <= 180 and abs(latitude) <= 90):
            self.notes["nodes have no position, and are left out"] += 1
        elif max(west - longitude, longitude - east, south - latitude, latitude - north) <= _MARGIN_DEG:
            self.nodes[key] = (longitude, latitude)
            if kept := self._kept(tags, 0):
                self.tagged[key] = kept

    def add_way(self, key: int, refs: list[int], tags: Pairs) -> None:
        """Nodes come first in a file, except in some that Overpass writes."""
        if not (self.wanted and self._has_nodes) or any(ref in self.nodes for ref in refs):
            self.ways[key] = (self._kept(tags, 1 + len(refs)), refs)

    def add_multipolygon(self, members: list[Member], tags: Pairs) -> None:
        self.multipolygons.append((self._kept(tags, len(members)), members))

    def _kept(self, pairs: Pairs, members: int) -> Tags:
        tags = _in_lower_case(pairs)
        self._details += len(tags) + members
        if len(self.nodes) > MAX_NODES or self._details > MAX_DETAILS:
            raise InputError(
                f"{self.path} is past the limit of {MAX_NODES:,} nodes, or {MAX_DETAILS:,} tags and members. "
                "Choose a smaller part with --bbox WEST,SOUTH,EAST,NORTH."
            )
        return tags


def _in_lower_case(pairs: Pairs) -> Tags:
    """All but names. Of `name` and `Name`, the one that OpenStreetMap would read is kept."""
    tags: Tags = {}
    for written, value in pairs:
        key = written[:_LONGEST_VALUE].lower()
        if key == written or key not in tags:
            tags[key] = value[:_LONGEST_VALUE] if "name" in key else value[:_LONGEST_VALUE].lower()
    return tags
