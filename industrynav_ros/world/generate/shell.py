"""The building: floor, walls, roof, trusses, lamps and columns."""

from dataclasses import dataclass

from industrynav_ros.world.asset import Color
from industrynav_ros.world.generate.area import Area
from industrynav_ros.world.generate.site import PASSAGE, Site
from industrynav_ros.world.generate.stock import item

WALL = 0.3
_BAY = 8.0
_SPAN = 39.0
_TRUSS = 1.2


@dataclass(frozen=True)
class HallFinish:
    """What gives a hall its look. None leaves a colour to the kit."""

    height: float = 9.0
    style: str = "cladding"
    band: Color | None = None
    floor: Color | None = None
    light: Color | None = None


def build_walls(site: Site, finish: HallFinish) -> None:
    for index, side in enumerate(site.hall.sides):
        corner = WALL * (index < 2)
        for piece in side.before(WALL).inset(-corner, -corner).pieces(66):
            look = {"style": finish.style, "color": finish.band}
            site.put(item("wall", length=piece.length, height=site.height, **look), piece.centre)
    site.walls += site.hall.sides


def build_floor_and_roof(site: Site, finish: HallFinish) -> None:
    hall = site.hall
    size = {"length": hall.length + 2 * WALL, "width": hall.depth + 2 * WALL}
    site.put(item("floor", **size, color=finish.floor), hall.centre)
    site.put(item("roof", **size, height=site.height), hall.centre)
    for span in _truss_spans(site.hall):
        site.put(item("truss", length=span.length, height=site.height), span.centre)
    lamp = item("lamp", height=site.height - 1.5, color=finish.light)
    for bay in hall.pieces(_BAY):
        for cell in bay.crosswise.pieces(6.5):
            site.put(lamp, (*cell.centre[:2], 0))


def raise_columns(site: Site) -> None:
    """Under the trusses: against the walls, and inside wherever one narrows no passage."""
    column = item("column", height=site.height - _TRUSS)
    side = column.length
    for span in _truss_spans(site.hall):
        plots = [[span.part(u, -side / 2, side, side)] for u in (0, span.length - side)]
        shifts = sorted((step / 4 for step in range(-12, 13)), key=abs)
        plots += [[third.part(u, -side / 2, side, side) for u in shifts] for third in span.pieces(13)[1:]]
        for choices in plots:
            any(_narrows_nothing(site, plot) and site.place(column, plot.centre) for plot in choices)


def _narrows_nothing(site: Site, plot: Area) -> bool:
    """Whether a plot stands against something with a passage before it, or has passages all round."""
    if not site.is_free(plot.polygon):
        return False
    backed = [side.from_back for side in plot.sides if site.solids.overlap(side.before(0.3).polygon)]
    ways = [side.before(PASSAGE).inset(-1, -1) for side in backed] or [plot.shrunk(-PASSAGE)]
    return not any(site.solids.overlap(way.polygon) for way in ways)


def _truss_spans(hall: Area) -> list[Area]:
    lines = [bay.part(0, 0, 0, bay.depth).crosswise for bay in hall.pieces(_BAY)[1:]]
    return [span for line in lines for span in line.pieces(_SPAN)]
