"""What is kept of an OpenStreetMap file, whatever its format.

A file may list an object more than once, and in any order. Overpass gives its tags in one place and its shape
in another, so listings add up. Joined extracts and history files hold several versions: the newest counts.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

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
Position = tuple[float, float]
"""Longitude and latitude."""
Ref = int | Position
"""A node's id. A corner that the file gives no id goes by its position."""
Kind = Literal["node", "way", "relation"]


class Identity(NamedTuple):
    kind: Kind
    key: int
    version: int = 0
    """0 if the file does not say."""


@dataclass
class OsmContents:
    path: Path
    wanted: Box | None
    stated: Box | None = None
    """The bounds that the file gives for itself."""
    nodes: dict[Ref, Position] = field(default_factory=dict)
    tagged: dict[int, Tags] = field(default_factory=dict)
    ways: dict[int, tuple[Tags, list[Ref]]] = field(default_factory=dict)
    relations: dict[int, tuple[Tags, list[Member]]] = field(default_factory=dict)
    """Multipolygons, and those whose tags have not been listed."""
    unplaced: set[Ref] = field(default_factory=set)
    """Nodes that no listing has given a position."""
    notes: Counter[str] = field(default_factory=Counter)
    has_remark: bool = False
    has_late_nodes: bool = False
    """Nodes in the wanted box came after a way that was passed over for having none there."""
    _has_skipped_way: bool = False
    _versions: dict[tuple[Kind, int], int] = field(default_factory=dict)
    _objects: int = 0
    _details: int = 0

    @property
    def multipolygons(self) -> list[tuple[Tags, list[Member]]]:
        return [(tags, members) for tags, members in self.relations.values() if tags]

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

    def add_node(self, node: Identity, position: Position, tags: Pairs) -> None:
        if not self._is_newest(node):
            return
        if self._is_wanted(position):
            self._place(node.key, position)
        elif _is_on_earth(position):
            self.unplaced.discard(node.key)
            return
        elif node.key not in self.nodes:
            self.unplaced.add(node.key)
            self._details += 1
        if kept := self._kept(node, tags, 0):
            self.tagged[node.key] = kept

    def add_corner(self, key: int | None, position: Position) -> Ref:
        """A position that is given within a way or a relation, in place of a node."""
        ref = position if key is None else key
        if ref not in self.nodes and self._is_wanted(position):
            self._place(ref, position)
        return ref

    def add_way(self, way: Identity, refs: list[Ref], tags: Pairs) -> None:
        if not self._is_newest(way):
            return
        if self.wanted and refs and not any(ref in self.nodes for ref in refs):
            self._has_skipped_way = True
            self.ways.pop(way.key, None)
            return
        old_tags, old_refs = self.ways.get(way.key, ({}, []))
        self.ways[way.key] = (self._kept(way, tags, 1 + len(refs)) or old_tags, refs or old_refs)

    def add_relation(self, relation: Identity, ways: Iterable[Member], tags: Pairs) -> None:
        """The ways are read only if it is kept."""
        pairs = list(tags)
        if not self._is_newest(relation):
            return
        if pairs and ("type", "multipolygon") not in pairs:
            self.relations.pop(relation.key, None)
            return
        members = list(ways)
        old_tags, old_members = self.relations.get(relation.key, ({}, []))
        kept = self._kept(relation, pairs, 1 + len(members))
        self.relations[relation.key] = (kept or old_tags, members or old_members)

    def delete(self, deleted: Identity) -> None:
        if self._is_newest(deleted):
            self._forget(deleted)
            self._kept(deleted._replace(version=deleted.version + 1), (), 1)

    def _is_newest(self, listed: Identity) -> bool:
        """An older version that was kept is forgotten."""
        known = self._versions.get(listed[:2], 0)
        if listed.version > known > 0:
            self._forget(listed)
            self._versions[listed[:2]] = listed.version
        return not 0 < listed.version < known

    def _forget(self, listed: Identity) -> None:
        stores: dict[Kind, list[dict[Any, Any]]] = {
            "node": [self.nodes, self.tagged],
            "way": [self.ways],
            "relation": [self.relations],
        }
        for store in stores[listed.kind]:
            store.pop(listed.key, None)

    def _is_wanted(self, position: Position) -> bool:
        (longitude, latitude), (west, south, east, north) = position, self.wanted or (-180, -90, 180, 90)
        outside = max(west - longitude, longitude - east, south - latitude, latitude - north)
        return _is_on_earth(position) and outside <= _MARGIN_DEG

    def _place(self, ref: Ref, position: Position) -> None:
        self.nodes[ref] = position
        self.unplaced.discard(ref)
        self.has_late_nodes = self._has_skipped_way

    def _kept(self, listed: Identity, pairs: Pairs, members: int) -> Tags:
        """Note its version, count it against the limits, and give its tags."""
        if listed.version:
            self._versions[listed[:2]] = listed.version
        tags = _in_lower_case(pairs)
        self._details += len(tags) + members
        if len(self.nodes) > MAX_NODES or self._details > MAX_DETAILS:
            raise InputError(
                f"{self.path} is past the limit of {MAX_NODES:,} nodes, or {MAX_DETAILS:,} tags and members. "
                "Choose a smaller part with --bbox WEST,SOUTH,EAST,NORTH."
            )
        return tags


def _is_on_earth(position: Position) -> bool:
    return abs(position[0]) <= 180 and abs(position[1]) <= 90


def _in_lower_case(pairs: Pairs) -> Tags:
    """All but names. Of `name` and `Name`, the one that OpenStreetMap would read is kept."""
    tags: Tags = {}
    for written, value in pairs:
        key = written[:_LONGEST_VALUE].lower()
        if key == written or key not in tags:
            tags[key] = value[:_LONGEST_VALUE] if "name" in key else value[:_LONGEST_VALUE].lower()
    return tags
