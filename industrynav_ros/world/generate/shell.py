"""The building: floor, walls, roof, trusses, lamps and columns."""

from dataclasses import dataclass

from industrynav_ros.world.asset import Color
from industrynav_ros.world.generate.area import Area
from industrynav_ros.world.generate.site import PASSAGE, Site, outline
from industrynav_ros.world.generate.stock import item

WALL = 0.3
_BAY = 8.0
_SPAN = 39.0


@dataclass(frozen=True)
class Finish:
    """What gives a hall its look. None leaves a colour to the kit."""

    height: float = 9.0
    style: str = "cladding"
    band: Color | None = None
    floor: Color | None = None
    light: Color | None = None


def build_walls(site: Site, hall: Area, finish: Finish) -> None:
    for index, side in enumerate(hall.sides):
        corner = WALL * (index < 2)
        for piece in side.before(WALL).inset(-corner, -corner).pieces(66):
            look = {"style": finish.style, "color": finish.band}
            site.put(item("wall", length=piece.length, height=site.height, **look), piece.centre)
    site.outer_walls += hall.sides
    site.walls += hall.sides


def build_floor_and_roof(site: Site, hall: Area, finish: Finish) -> None:
    size = {"length": hall.length + 2 * WALL, "width": hall.depth + 2 * WALL}
    site.put(item("floor", **size, color=finish.floor), hall.centre)
    site.put(item("roof", **size, height=site.height), hall.centre)
    for span in _truss_spans(hall):
        site.put(item("truss", length=span.length, height=site.height), span.centre)
    lamp = item("lamp", height=site.height - 1.5, color=finish.light)
    for bay in hall.pieces(_BAY):
        for cell in bay.crosswise.pieces(6.5):
            site.put(lamp, (*cell.centre[:2], 0))


def raise_columns(site: Site, hall: Area) -> None:
    """Under the trusses: against the walls, and inside wherever one narrows no passage."""
    column = item("column", height=site.height - 1.2)
    for span in _truss_spans(hall):
        for u in (column.length / 2, span.length - column.length / 2):
            site.place(column, span.at(u, 0))
        for third in span.pieces(13)[1:]:
            for u in sorted((step / 4 for step in range(-10, 11)), key=abs):
                gap = site.solids.distance(outline(column, third.at(u, 0)), PASSAGE)
                if not 0.2 < gap < PASSAGE and site.place(column, third.at(u, 0)):
                    break


def _truss_spans(hall: Area) -> list[Area]:
    lines = [bay.part(0, 0, 0, bay.depth).crosswise for bay in hall.pieces(_BAY)[1:]]
    return [span for line in lines for span in line.pieces(_SPAN)]
