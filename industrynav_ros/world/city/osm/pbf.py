"""Reading OpenStreetMap's binary format."""

import math
from typing import Any

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.extras import require_extra
from industrynav_ros.world.city.osm.contents import Contents


def read_pbf(contents: Contents) -> None:
    require_extra("city", "Reading a .pbf file", "osmium")
    import osmium

    try:
        # A relative name such as "http:x" would be taken for an address.
        file = osmium.FileProcessor(osmium.io.File(str(contents.path.absolute()), "pbf"))
        if (box := file.header.box()).valid():
            contents.add_bounds(*_degrees(box.bottom_left), *_degrees(box.top_right))
        for item in file:
            contents.count_object()
            if not item.deleted:
                _add(item, contents)
    except (RuntimeError, ValueError, IndexError, TypeError, osmium.InvalidLocationError) as error:
        cause = str(error).strip()[:200]
        raise InputError(f"{contents.path} is no whole PBF file ({cause}). Download it again.") from None


def _add(item: Any, contents: Contents) -> None:
    kind = item.type_str()
    if kind == "n":
        contents.add_node(item.id, *_degrees(item.location), item.tags)
    elif kind == "w":
        contents.add_way(item.id, [node.ref for node in item.nodes], item.tags)
    elif kind == "r" and item.tags.get("type") == "multipolygon":
        members = [(each.ref, each.role == "inner") for each in item.members if each.type == "w"]
        contents.add_multipolygon(members, item.tags)


def _degrees(location: Any) -> tuple[float, float]:
    return (location.lon, location.lat) if location.valid() else (math.nan, math.nan)
