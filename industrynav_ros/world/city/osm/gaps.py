"""What an OpenStreetMap file lacks. Most forms of Overpass's `out` leave out either shapes or tags."""

from industrynav_ros.core.errors import InputError
from industrynav_ros.world.city.osm.contents import Contents

_WHOLE = "In Overpass, end the query with `out geom;`."


def is_map(contents: Contents) -> bool:
    """Whether its ways have both positions and tags."""
    has_tags = bool(contents.multipolygons) or any(tags for tags, _ in contents.ways.values())
    return has_tags and _is_placed(contents)


def _is_placed(contents: Contents) -> bool:
    return any(ref in contents.nodes for _, refs in contents.ways.values() for ref in refs)


def why_no_map(contents: Contents) -> InputError:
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


def note_gaps(contents: Contents) -> None:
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
