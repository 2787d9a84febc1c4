"""The building: floor, walls, roof, trusses, lamps and columns, and the partitions and fences inside it."""

from collections.abc import Sequence
from dataclasses import dataclass

from industrynav_ros.world.asset import Color
from industrynav_ros.world.generate.area import Area
from industrynav_ros.world.generate.site import PASSAGE, Site, item

WALL = 0.3
_BAY = 8.0
_SPAN = 39.0
_TRUSS = 1.2

DOOR = 3.8
_LINTEL = 3.6
THICKNESS = 0.2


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


def place_columns(site: Site) -> None:
    """Place columns under the trusses: against the walls, and inside wherever one narrows no passage."""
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


@dataclass(frozen=True)
class Partition:
    """`style` is "fence" or a wall's style. `signs` stand beside the doors."""

    style: str = "fence"
    height: float = 2.2
    band: Color | None = None
    signs: Sequence[str] = ("forklifts",)

    def build(self, site: Site, side: Area, doors: Sequence[float] = ()) -> None:
        """Along the front edge of an area and inside it, with a door centred at each of `doors`."""
        line, start = side.part(0, 0, side.length, THICKNESS), 0.0
        for door in sorted(min(max(door, DOOR / 2), line.length - DOOR / 2) for door in doors):
            self._stretch(site, line.inset(start, line.length - door + DOOR / 2))
            self._door(site, line.part(door - DOOR / 2, 0, DOOR, THICKNESS))
            start = door + DOOR / 2
        self._stretch(site, line.inset(start))

    def _stretch(self, site: Site, line: Area) -> None:
        if line.length < 0.5:
            return
        if self.style == "fence":
            for piece in line.pieces(12):
                site.place(item("fence", length=piece.length, height=self.height), piece.centre)
            return
        options = {"height": self.height, "thickness": THICKNESS, "style": self.style, "color": self.band}
        if site.place(item("wall", length=line.length, **options), line.centre):
            site.walls += [face.before(1).from_back for face in (line, line.from_back)]

    def _door(self, site: Site, gap: Area) -> None:
        if self.height > _LINTEL + 0.3:
            size = (gap.length, gap.depth, self.height - _LINTEL)
            site.put(item("box", size=size, texture=self.style, label="wall"), gap.centre, _LINTEL)
        site.mark("hatched", gap.inset(front=-0.4, back=-0.4))
        site.place(item("sign", kind=site.rng.pick(self.signs), mount="post"), gap.at(-0.6, -0.25, -90))
        site.place(item("bollard"), gap.at(gap.length + 0.2, -0.15))
        site.keep_clear(gap.inset(front=-3, back=-3))


def door_position(site: Site, side: Area) -> float:
    """A place for a door along the front edge of an area, with nothing in its way if that can be had."""
    places = [site.rng.between(DOOR / 2 + 1.4, side.length - DOOR / 2 - 1.4) for _ in range(8)]
    return min(
        places, key=lambda u: site.solids.overlap(side.part(u - DOOR / 2 - 1, -2, DOOR + 2, 4).polygon)
    )
