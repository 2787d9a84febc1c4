"""Reading an OpenStreetMap file: PBF, XML or packed XML.

The format is told by the content, since browsers save an export under any name.
"""

import bz2
import gzip
import math
import zlib
from pathlib import Path
from typing import Any

from industrynav_ros.city.building.osm.contents import (
    MAX_BYTES,
    Box,
    Identity,
    Kind,
    OsmContents,
    Position,
    Ref,
)
from industrynav_ros.city.building.osm.xml import read_xml
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.extras import require_extra
from industrynav_ros.core.files import reading


def read_contents(path: Path, wanted: Box | None) -> OsmContents:
    contents = _read(OsmContents(path, wanted))
    if contents.has_late_nodes:  # As Overpass writes them. Only now is it known which ways are wanted.
        contents = _read(OsmContents(path, wanted, nodes=contents.nodes))
    return contents


def _read(contents: OsmContents) -> OsmContents:
    path = contents.path
    with reading(path, MAX_BYTES) as file:
        start = file.read(16)
        file.seek(0)
        if start[6:].startswith(b"OSMHeader"):
            _read_pbf(contents)
        elif start.startswith(b"PK"):
            raise InputError(f"{path} is a zip archive. Unpack it, and give the .osm or .pbf file in it.")
        elif start.lstrip().startswith(b"{"):
            raise InputError(
                f"{path} is JSON or GeoJSON. Export the area as OpenStreetMap XML or PBF: "
                "in Overpass, begin the query with [out:xml]."
            )
        elif start.startswith((b"\x1f\x8b", b"BZh")):
            _read_packed(bz2.BZ2File(file) if start[:1] == b"B" else gzip.GzipFile(fileobj=file), contents)
        else:
            read_xml(file, contents)
    return contents


def _read_packed(file: bz2.BZ2File | gzip.GzipFile, contents: OsmContents) -> None:
    try:
        with file:
            read_xml(file, contents)
    except (EOFError, OSError, zlib.error) as error:
        raise InputError(f"Cannot unpack {contents.path} ({error}). Download it again.") from None


_KINDS: dict[str, Kind] = {"n": "node", "w": "way", "r": "relation"}


def _read_pbf(contents: OsmContents) -> None:
    require_extra("city", "Reading a .pbf file", "osmium")
    import osmium

    try:
        # A relative name such as "http:x" would be taken for an address.
        file = osmium.FileProcessor(osmium.io.File(str(contents.path.absolute()), "pbf"))
        if (box := file.header.box()).valid():
            contents.add_bounds(*_degrees(box.bottom_left), *_degrees(box.top_right))
        for item in file:
            contents.count_object()
            if item.type_str() in _KINDS:
                _add_pbf_object(item, contents)
    except (RuntimeError, ValueError, IndexError, TypeError, osmium.InvalidLocationError) as error:
        cause = str(error).strip()[:200]
        raise InputError(f"{contents.path} is no whole PBF file ({cause}). Download it again.") from None


def _add_pbf_object(item: Any, contents: OsmContents) -> None:
    listed = Identity(_KINDS[item.type_str()], item.id, item.version)
    if item.deleted:
        contents.delete(listed)
    elif listed.kind == "node":
        contents.add_node(listed, _degrees(item.location), item.tags)
    elif listed.kind == "way":
        contents.add_way(listed, _refs(item.nodes, contents), item.tags)
    else:
        members = ((each.ref, each.role == "inner") for each in item.members if each.type == "w")
        contents.add_relation(listed, members, ((tag.k, tag.v) for tag in item.tags))


def _refs(nodes: Any, contents: OsmContents) -> list[Ref]:
    """After `osmium add-locations-to-ways`, a way holds the positions of its nodes."""
    if len(nodes) and nodes[0].location.valid():
        return [contents.add_corner(node.ref, _degrees(node.location)) for node in nodes]
    return [node.ref for node in nodes]


def _degrees(location: Any) -> Position:
    return (location.lon, location.lat) if location.valid() else (math.nan, math.nan)
