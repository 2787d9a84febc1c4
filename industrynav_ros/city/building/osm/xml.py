"""Reading OpenStreetMap's XML. osmium would do, but it hides which objects an editor has deleted."""

import math
from io import BufferedIOBase
from typing import BinaryIO, NamedTuple
from xml.parsers import expat

from industrynav_ros.city.building.osm.contents import (
    MAX_BYTES,
    Identity,
    Kind,
    Member,
    OsmContents,
    Position,
    Ref,
)
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.json_files import MAX_LEVELS

MAX_OBJECT_BYTES = 8 * 2**20
MAX_RATIO = 100
"""Of unpacked to packed bytes."""
_BLOCK = 2**20
Attributes = dict[str, str]
_KINDS: dict[str, Kind] = {"node": "node", "way": "way", "relation": "relation"}


class _Child(NamedTuple):
    name: str
    attributes: Attributes
    corners: list[Attributes]
    """With `out geom`, Overpass gives a relation's member the positions along its way."""


def read_xml(file: BinaryIO | BufferedIOBase, contents: OsmContents) -> None:
    if not (block := file.read(_BLOCK).lstrip()):
        raise InputError(f"{contents.path} is empty, and so is not OpenStreetMap XML or PBF.")
    reader = _Reader(contents)
    while block:
        reader.feed(block)
        block = file.read(_BLOCK)
    reader.feed(b"")


class _Reader:
    def __init__(self, contents: OsmContents) -> None:
        self._contents, self._parser = contents, expat.ParserCreate()
        self._parser.StartElementHandler, self._parser.EndElementHandler = self._start, self._end
        self._parser.StartDoctypeDeclHandler = self._refuse_doctype
        self._depth = self._bytes = self._object_start = 0
        self._object: Attributes = {}
        self._children: list[_Child] = []

    def feed(self, block: bytes) -> None:
        """An empty block ends the file."""
        if self._bytes - self._object_start > MAX_OBJECT_BYTES:
            raise self._fault(f"one object is past the limit of {MAX_OBJECT_BYTES >> 20} MB")
        self._bytes += len(block)
        if self._bytes > min(MAX_BYTES, _BLOCK + MAX_RATIO * self._contents.path.stat().st_size):
            raise self._contents.too_large(f"{MAX_BYTES >> 20:,} MB unpacked, or {MAX_RATIO} times its size")
        try:
            self._parser.Parse(block, not block)
        except expat.ExpatError as error:
            raise self._fault(expat.ErrorString(error.code), "Save it as UTF-8, or export it again") from None
        except KeyError as error:
            raise self._fault(f"the attribute {error} is missing") from None
        except (ValueError, LookupError) as error:
            raise self._fault(str(error)[:100]) from None

    def _fault(self, cause: str, remedy: str = "Export it again") -> InputError:
        place = f"{self._contents.path}, line {self._parser.CurrentLineNumber}"
        return InputError(f"{place}: this is not OpenStreetMap XML or PBF ({cause}). {remedy}.")

    def _refuse_doctype(self, name: str, *_: object) -> None:
        if name.lower() == "html":
            raise self._fault("it is a web page", "Open it in a browser to see why the export failed")
        raise self._fault("it has a DOCTYPE, whose entities could grow without end")

    def _start(self, name: str, attributes: Attributes) -> None:
        self._contents.count_object()
        self._depth += 1
        if self._depth == 3:
            self._children.append(_Child(name, attributes, []))
        elif self._depth == 4 and name == "nd":
            self._children[-1].corners.append(attributes)
        elif self._depth == 2 and name == "action":
            raise self._fault("it is Overpass's list of changes", "Export it without [diff] or [adiff]")
        elif self._depth == 2:
            self._object, self._children, self._object_start = attributes, [], self._bytes
        elif self._depth == 1 and name != "osm":
            raise self._fault(f"it starts with <{name:.40}>, not <osm>")
        elif self._depth > MAX_LEVELS:
            raise self._fault(f"it is past the limit of {MAX_LEVELS} levels")

    def _end(self, name: str) -> None:
        self._depth -= 1
        if self._depth == 1:
            _add(name, self._object, self._children, self._contents)


def _add(name: str, own: Attributes, children: list[_Child], contents: OsmContents) -> None:
    if name in _KINDS:
        _add_object(Identity(_KINDS[name], int(own["id"]), _version(own)), own, children, contents)
    elif name == "bounds":
        contents.add_bounds(*_degrees(own, "min"), *_degrees(own, "max"))
    elif name == "remark":
        contents.has_remark = True


def _add_object(listed: Identity, own: Attributes, children: list[_Child], contents: OsmContents) -> None:
    if own.get("action") == "delete" or own.get("visible") == "false":
        contents.delete(listed)
        return
    tags = [(tag["k"], tag.get("v", "")) for name, tag, _ in children if name == "tag"]
    if listed.kind == "node":
        contents.add_node(listed, _degrees(own), tags)
    elif listed.kind == "way":
        contents.add_way(listed, [_ref(nd, contents) for name, nd, _ in children if name == "nd"], tags)
    else:
        ways = (each for each in children if each.name == "member" and each.attributes["type"] == "way")
        contents.add_relation(listed, (_member(way, contents) for way in ways), tags)


def _version(own: Attributes) -> int:
    return int(version) if (version := own.get("version", "")).isdecimal() else 0


def _member(way: _Child, contents: OsmContents) -> Member:
    key = int(way.attributes["ref"])
    _, known = contents.ways.get(key, ({}, []))
    if not known and (refs := [_ref(nd, contents) for nd in way.corners if "lat" in nd]):
        contents.add_way(Identity("way", key), refs, ())
    return key, way.attributes.get("role") == "inner"


def _ref(nd: Attributes, contents: OsmContents) -> Ref:
    """With `out geom`, Overpass gives a way's positions in place of its nodes."""
    if "lat" not in nd:
        return int(nd["ref"])
    return contents.add_corner(int(nd["ref"]) if "ref" in nd else None, _degrees(nd))


def _degrees(attributes: Attributes, prefix: str = "") -> Position:
    """To seven places, as a PBF file holds them."""
    longitude, latitude = attributes.get(f"{prefix}lon", math.nan), attributes.get(f"{prefix}lat", math.nan)
    return round(float(longitude), 7), round(float(latitude), 7)
