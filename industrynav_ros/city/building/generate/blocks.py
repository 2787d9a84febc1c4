"""What a block between four streets can hold, and the draft of a street map that it is drawn on."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely

from industrynav_ros.city.building.street_map import Feature
from industrynav_ros.core.arrays import Floats
from industrynav_ros.world.rng import Rng

_WORDS = (
    "Alder Amber Anchor Apple Ash Aspen Bell Birch Bluebell Bridge Canal Castle Cedar Cherry Clover "
    "Copper Coral Crown Daisy Eagle Elm Falcon Fern Forest Fox Garden Granite Harbour Hazel Heron Hill "
    "Holly Ivy Juniper Lake Lantern Laurel Lemon Lime Lion Maple Meadow Mill Moon Oak Olive Orchard Otter "
    "Pearl Pine Poplar Raven Robin Rose Rowan Silver Spring Star Stone Summit Sun Swan Tulip Valley "
    "Violet Walnut Willow Wren "
)
_PREFIXES = ("", "Old ", "New ", "Little ", "Grand ", "Royal ")
TRADES = (
    ("amenity", "cafe", "Cafe"),
    ("amenity", "restaurant", "Restaurant"),
    ("amenity", "pharmacy", "Pharmacy"),
    ("amenity", "bank", "Bank"),
    ("amenity", "pub", "Pub"),
    ("amenity", "fast_food", "Burgers"),
    ("amenity", "post_office", "Post Office"),
    ("amenity", "clinic", "Clinic"),
    ("amenity", "cinema", "Cinema"),
    ("shop", "bakery", "Bakery"),
    ("shop", "books", "Books"),
    ("shop", "clothes", "Fashion"),
    ("shop", "convenience", "Grocery"),
    ("shop", "electronics", "Electronics"),
    ("shop", "florist", "Flowers"),
    ("shop", "hairdresser", "Hair Salon"),
    ("shop", "hardware", "Hardware"),
    ("shop", "shoes", "Shoes"),
    ("shop", "bicycle", "Cycles"),
    ("tourism", "hotel", "Hotel"),
)
"""A key, its value, and the word on the sign."""

_WING = 13.0


class Plot(NamedTuple):
    west: float
    south: float
    east: float
    north: float

    @property
    def shape(self) -> shapely.Geometry:
        return shapely.box(*self)

    @property
    def width(self) -> float:
        return self.east - self.west

    @property
    def depth(self) -> float:
        return self.north - self.south

    def at(self, across: float = 0.5, up: float = 0.5) -> tuple[float, float]:
        """A point, by its shares of the width and the depth."""
        return self.west + across * self.width, self.south + up * self.depth

    def part(self, west: float, south: float, east: float, north: float) -> "Plot":
        return Plot(*self.at(west, south), *self.at(east, north))

    def inset(self, by: float) -> "Plot":
        return Plot(self.west + by, self.south + by, self.east - by, self.north - by)

    def lots(self, size: float, rng: Rng) -> Iterator["Plot"]:
        """Cut across its longer side, into pieces of roughly `size`."""
        count = max(round(max(self.width, self.depth) / size), 1)
        cuts = [0.0, *((index + rng.between(-0.2, 0.2)) / count for index in range(1, count)), 1.0]
        for low, high in pairwise(cuts):
            yield self.part(low, 0, high, 1) if self.width > self.depth else self.part(0, low, 1, high)


def around(point: tuple[float, float], width: float, depth: float) -> Plot:
    x, y = point
    return Plot(x - width / 2, y - depth / 2, x + width / 2, y + depth / 2)


class MapDraft:
    def __init__(self, seed: int) -> None:
        self.rng, self._naming = Rng(seed), Rng(seed + 1)
        self.features: list[Feature] = []
        self._words: dict[str, list[str]] = {}
        self._given = Counter[str]()

    def name(self, kind: str) -> str:
        """A new name, such as "Maple Street" for "Street"."""
        if kind not in self._words:
            self._words[kind] = self._naming.shuffled(_WORDS.split())
        lap, word = divmod(self._given[kind], len(self._words[kind]))
        self._given[kind] += 1
        number = f" {lap}" if lap >= len(_PREFIXES) else ""
        return f"{_PREFIXES[lap % len(_PREFIXES)]}{self._words[kind][word]} {kind}{number}"

    def add(self, shape: shapely.Geometry, **tags: object) -> None:
        """Add a feature with OpenStreetMap tags. In a keyword, two underscores stand for a colon."""
        named = {key.replace("__", ":"): str(value) for key, value in tags.items() if value}
        self.features.append(Feature(named, shape))

    def building(self, shape: shapely.Geometry, kind: str, floors: int, **tags: object) -> None:
        self.add(shape, building=kind, building__levels=floors, **tags)

    def part(self, shape: shapely.Geometry, **tags: object) -> None:
        self.add(shape, building__part="yes", **tags)

    def node(self, point: tuple[float, float], **tags: object) -> None:
        self.add(shapely.Point(point), **tags)

    def shop(self, point: tuple[float, float]) -> None:
        key, value, word = self.rng.pick(TRADES)
        self.node(point, name=self.name(word), **{key: value})

    def warped(self) -> list[Feature]:
        """The features, gently warped so that no street runs straight for long or quite along an axis."""
        across, down = (self.rng.between(0, 6.28) for _ in range(2))

        def warp(points: Floats) -> object:
            return (points + 9 * np.sin(points[:, ::-1] / (190, 230) + (across, down))).round(2)

        shapes = shapely.transform([feature.shape for feature in self.features], warp)
        return [Feature(feature.tags, shape) for feature, shape in zip(self.features, shapes, strict=True)]


def towers(draft: MapDraft, plot: Plot) -> None:
    """Offices on podiums of shops, round a plaza."""
    rng = draft.rng
    draft.add(plot.shape, highway="pedestrian", area="yes")
    for lot in (lot.inset(3) for lot in plot.lots(48, rng)):
        floors = rng.integer(12, 32)
        shaft = around(lot.at(), min(lot.width - 8, 30), min(lot.depth - 8, 36))
        bevelled = shaft.inset(4).shape.buffer(4, join_style="bevel")
        rounded = shaft.inset(9).shape.buffer(9, quad_segs=4)
        outline = rng.pick((shaft.shape, shaft.shape, bevelled, rounded))
        kind, material = rng.pick(("office", "office", "hotel")), rng.pick(("glass", "", ""))
        draft.building(lot.shape, kind, 3, building__material=material, name=draft.name("Tower"))
        draft.part(outline, building__levels=floors)
        if rng.chance(0.5):
            crown = outline.buffer(-4, join_style="mitre")
            draft.part(crown, building__min_level=floors, building__levels=floors + 3)
        for corner in ((0.3, 0.05), (0.7, 0.95), (0.05, 0.5), (0.95, 0.5)):
            draft.shop(lot.at(*corner))


def terraces(draft: MapDraft, plot: Plot) -> None:
    """Buildings wall to wall round a green courtyard."""
    west, south, east, north = plot
    court, floors = plot.inset(_WING), draft.rng.integer(4, 6)
    sides = (
        Plot(west, south, east, court.south),
        Plot(west, court.north, east, north),
        Plot(west, court.south, court.west, court.north),
        Plot(court.east, court.south, east, court.north),
    )
    for lot in (lot for side in sides for lot in side.lots(27, draft.rng)):
        draft.building(lot.shape, "apartments", floors + draft.rng.integer(-1, 1))
        if draft.rng.chance(0.6):
            draft.shop(lot.at())
    _courtyard(draft, court)


def palace(draft: MapDraft, plot: Plot) -> None:
    """One building round its courtyard."""
    court, name = plot.inset(_WING + 2), draft.name("Court")
    draft.building(plot.shape - court.shape, "apartments", draft.rng.integer(4, 7), name=name)
    for corner in ((0.2, 0.05), (0.8, 0.95), (0.05, 0.7), (0.95, 0.3)):
        draft.shop(plot.at(*corner))
    _courtyard(draft, court)


def slabs(draft: MapDraft, plot: Plot) -> None:
    """Tall blocks of flats on a lawn."""
    draft.add(plot.shape, landuse="grass")
    floors = draft.rng.integer(8, 14)
    for lot in plot.lots(44, draft.rng):
        size = (14, lot.depth - 16) if plot.width > plot.depth else (lot.width - 16, 14)
        slab, name = around(lot.at(), *size), draft.name("House")
        draft.building(slab.shape, "apartments", floors + draft.rng.integer(0, 2), name=name)
        for corner in ((0.12, 0.15), (0.88, 0.85)):
            draft.node(lot.at(*corner), natural="tree")


def houses(draft: MapDraft, plot: Plot) -> None:
    """Each in a garden, behind a hedge."""
    rng = draft.rng
    draft.add(plot.shape, landuse="grass")
    draft.add(plot.inset(0.8).shape.exterior.segmentize(30), barrier="hedge")
    is_deep = min(plot.width, plot.depth) > 55
    rows = list(plot.lots(max(plot.width, plot.depth) / 2, rng)) if is_deep else [plot]
    for lot in (lot for row in rows for lot in row.lots(30, rng)):
        middle = lot.at(rng.between(0.42, 0.58), rng.between(0.42, 0.58))
        home = around(middle, rng.between(9, 14), rng.between(9, 13))
        draft.building(home.shape, "house", rng.pick((1, 2, 2)), roof__shape="hipped")
        corner = lot.at(rng.pick((0.15, 0.85)), rng.pick((0.18, 0.82)))
        draft.node(corner, natural="tree", leaf_type=rng.pick(("needleleaved", "", "")))


def parade(draft: MapDraft, plot: Plot) -> None:
    """Low buildings with shops, along the inner side of a plot at the edge of town, and trees behind."""
    x, y = plot.at()
    if plot.width > plot.depth:
        halves, outward = [plot.part(0, 0, 1, 0.5), plot.part(0, 0.5, 1, 1)], y
    else:
        halves, outward = [plot.part(0, 0, 0.5, 1), plot.part(0.5, 0, 1, 1)], x
    front, back = halves if outward > 0 else halves[::-1]
    draft.add(back.inset(2).shape, landuse="forest")
    for lot in front.lots(22, draft.rng):
        draft.building(lot.shape, "yes", draft.rng.integer(3, 4))
        draft.shop(lot.at())


def park(draft: MapDraft, plot: Plot) -> None:
    """A walk round a pond, with benches, and paths to the corners."""
    draft.add(plot.shape, leisure="park", name=draft.name("Park"))
    angles = [step * math.pi / 8 for step in range(16)]
    ring = [plot.at(0.5 + 0.3 * math.cos(angle), 0.5 + 0.3 * math.sin(angle)) for angle in angles]
    draft.add(shapely.LineString([*ring, ring[0]]), highway="path")
    draft.add(shapely.Polygon(ring).buffer(-7), natural="water")
    for step, corner in zip((2, 6, 10, 14), ((1, 1), (0, 1), (0, 0), (1, 0)), strict=True):
        path = [ring[step], plot.inset(2).at(*corner), plot.at(*corner)]
        draft.add(shapely.LineString(path), highway="path")
        draft.node(ring[step - 2], amenity="bench")
        draft.node(ring[step - 1], highway="street_lamp")


def square(draft: MapDraft, plot: Plot) -> None:
    """A church with a spire or a domed museum, and a monument before it."""
    name = draft.name("Square")
    hall = around(plot.at(0.5, 0.72), min(plot.width - 20, 42), min(plot.depth * 0.4, 24))
    draft.add(plot.shape, place="square", name=name)
    if draft.rng.chance(0.5):
        church, spire = draft.name("Church"), around(hall.at(0.12), 9, 9).shape
        draft.building(hall.shape, "church", 4, amenity="place_of_worship", name=church, roof__shape="gabled")
        draft.part(spire, height=52, roof__shape="pyramidal", roof__height=20, roof__colour="green")
    else:
        museum, dome = draft.name("Museum"), shapely.Point(hall.at()).buffer(8, quad_segs=4)
        draft.building(hall.shape, "museum", 4, tourism="museum", name=museum)
        draft.part(dome, height=31, roof__shape="dome", roof__colour="green")
    draft.node(plot.at(0.5, 0.28), historic="monument", name=name.replace("Square", "Monument"))
    draft.add(shapely.LineString(plot.part(0.14, 0.12, 0.86, 0.44).shape.exterior), highway="pedestrian")
    for across in (0.07, 0.93):
        draft.add(shapely.LineString([plot.at(across, 0.05), plot.at(across, 0.95)]), natural="tree_row")
    for across in (0.3, 0.4, 0.6, 0.7):
        draft.node(plot.at(across, 0.18), amenity="bench")


def market(draft: MapDraft, plot: Plot) -> None:
    """A supermarket and its car park."""
    shop = plot.part(0, 0.55, 1, 1).inset(1)
    draft.building(shop.shape, "retail", 2, building__material="metal", roof__shape="flat")
    draft.node(shop.at(0.5, 0.9), shop="supermarket", name=draft.name("Supermarket"))
    draft.add(plot.part(0, 0, 1, 0.53).shape, amenity="parking", name=draft.name("Car Park"))


def _courtyard(draft: MapDraft, court: Plot) -> None:
    draft.add(court.inset(3).shape, landuse="grass")
    for lot in court.inset(6).lots(25, draft.rng):
        draft.node(lot.at(draft.rng.between(0.2, 0.8), draft.rng.between(0.2, 0.8)), natural="tree")
