"""Walls and fences inside the hall."""

from collections.abc import Sequence
from dataclasses import dataclass

from industrynav_ros.world.asset import Color
from industrynav_ros.world.generate.area import Area
from industrynav_ros.world.generate.site import Site
from industrynav_ros.world.generate.stock import item

DOOR = 3.8
_LINTEL = 3.6
THICKNESS = 0.2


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
        site.place(item("sign", kind=site.dice.pick(self.signs), mount="post"), gap.at(-0.6, -0.25, -90))
        site.place(item("bollard"), gap.at(gap.length + 0.2, -0.15))
        site.keep_clear(gap.inset(front=-3, back=-3))


def somewhere(site: Site, side: Area) -> float:
    """A place for a door along the front edge of an area, with nothing in its way if that can be had."""
    places = [site.dice.between(DOOR / 2 + 1.4, side.length - DOOR / 2 - 1.4) for _ in range(8)]
    return min(
        places, key=lambda u: site.solids.overlap(side.part(u - DOOR / 2 - 1, -2, DOOR + 2, 4).polygon)
    )
