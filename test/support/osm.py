"""Small OpenStreetMap files, drawn in metres east and north of 60 N, 25 E."""

from xml.sax.saxutils import quoteattr

import pytest

# The lengths of a degree at 60 N on WGS 84, from the usual tables.
NORTH, EAST = 111_412.3, 55_800.0


def rectangle(west, south, east, north):
    return [(west, south), (east, south), (east, north), (west, north), (west, south)]


class Osm:
    def __init__(self, half=90):
        self._half, self._nodes, self._rest = half, {}, []

    def node(self, point, tags=None):
        number, known = self._nodes.setdefault(point, (len(self._nodes) + 1, {}))
        known.update(tags or {})
        return number

    def way(self, points, tags=None):
        """A point that is None stands for a node that the file lacks."""
        refs = "".join(f'<nd ref="{self.node(point) if point else 99999}"/>' for point in points)
        self._rest.append(f'<way id="{len(self._rest) + 1}">{refs}{_tags(tags or {})}</way>')
        return len(self._rest)

    def multipolygon(self, outer, inner, tags):
        ways = [
            (self.way(ring), role) for role, rings in (("outer", outer), ("inner", inner)) for ring in rings
        ]
        members = "".join(f'<member type="way" ref="{way}" role="{role}"/>' for way, role in ways)
        tagged = _tags({"type": "multipolygon", **tags})
        self._rest.append(f'<relation id="{len(self._rest) + 1}">{members}{tagged}</relation>')

    def save(self, path):
        (south, west), (north, east) = (_degrees(side, side) for side in (-self._half, self._half))
        lines = [f'<bounds minlat="{south}" minlon="{west}" maxlat="{north}" maxlon="{east}"/>']
        for corner in rectangle(-self._half, -self._half, self._half, self._half):
            self.node(corner)
        for point, (number, tags) in self._nodes.items():
            latitude, longitude = _degrees(*point)
            lines.append(f'<node id="{number}" lat="{latitude}" lon="{longitude}">{_tags(tags)}</node>')
        path.write_text("\n".join(['<osm version="0.6">', *lines, *self._rest, "</osm>"]), encoding="utf-8")
        return path


def crossroads():
    """Two streets that meet at signals, and one of everything beside them."""
    osm = Osm()
    osm.node((0, 0), {"highway": "traffic_signals"})
    high = {"highway": "secondary", "name": "High Street", "lanes": "4", "cycleway": "lane"}
    osm.way([(-120, 0), (0, 0), (120, 0)], high)
    osm.way([None, (0, -85), (0, 0), (0, 85)], {"highway": "residential", "name": "Mäkitie", "lanes": "many"})
    hall = {
        "building": "yes",
        "height": "65 ft",
        "roof:shape": "flat",
        "name": "Hall",
        "building:colour": "#a03020",
    }
    osm.way(rectangle(15, 15, 45, 35), hall)
    osm.node((25, 18), {"name": "Bäckerei <1>", "shop": "bakery"})
    halves = [[(-15, 15), (-15, 65), (-65, 65)], [(-65, 65), (-65, 15), (-15, 15)]]
    court = {"building": "apartments", "building:levels": "5", "roof:shape": "gabled", "name": "Court"}
    osm.multipolygon(halves, [rectangle(-52, 28, -28, 52)], court)
    osm.way([(15, -15), (35, -35), (35, -15), (15, -35), (15, -15)], {"building": "yes", "height": "tall"})
    osm.way(rectangle(-70, -70, -20, -20), {"leisure": "park", "name": "Green"})
    osm.way(rectangle(-55, -55, -35, -35), {"natural": "water"})
    osm.way(rectangle(50, -70, 80, -45), {"amenity": "parking"})
    osm.node((-60, -25), {"natural": "tree"})
    osm.node((60, 6.5), {"highway": "bus_stop"})
    osm.node((-30, -16), {"amenity": "bench"})
    return osm


def _degrees(x, y):
    return round(60 + y / NORTH, 7), round(25 + x / EAST, 7)


def _tags(tags):
    return "".join(f"<tag k={quoteattr(key)} v={quoteattr(value)}/>" for key, value in tags.items())


def to_pbf(source, path, kind="pbf"):
    osmium = pytest.importorskip("osmium")
    items = osmium.FileProcessor(str(source))
    with osmium.SimpleWriter(osmium.io.File(str(path), kind), header=items.header) as writer:
        for item in items:
            writer.add(item)
    return path
