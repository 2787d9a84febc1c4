"""Telling an OpenStreetMap file's format by its content, since browsers save an export under any name."""

import bz2
import gzip
import zlib
from pathlib import Path

from industrynav_ros.city.building.osm.contents import MAX_BYTES, Box, OsmContents
from industrynav_ros.city.building.osm.pbf import read_pbf
from industrynav_ros.city.building.osm.xml import read_xml
from industrynav_ros.core.errors import InputError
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
            read_pbf(contents)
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
