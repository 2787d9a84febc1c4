"""Reading OpenStreetMap's binary format."""

import math
from typing import Any

from industrynav_ros.city.building.osm.contents import Identity, Kind, OsmContents, Position, Ref
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.extras import require_extra

_KINDS: dict[str, Kind] = {"n": "node", "w": "way", "r": "relation"}


def read_pbf(contents: OsmContents) -> None:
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
                _add(item, contents)
    except (RuntimeError, ValueError, IndexError, TypeError, osmium.InvalidLocationError) as error:
        cause = str(error).strip()[:200]
        raise InputError(f"{contents.path} is no whole PBF file ({cause}). Download it again.") from None


def _add(item: Any, contents: OsmContents) -> None:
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
