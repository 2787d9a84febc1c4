"""A street map that is being generated: its features, its plots and their names."""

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


class Names:
    def __init__(self, rng: Rng) -> None:
        self._rng, self._given = rng, Counter[str]()
        self._words: dict[str, list[str]] = {}

    def of(self, kind: str) -> str:
        """Such as "Maple Street" for "Street"."""
        if kind not in self._words:
            self._words[kind] = self._rng.shuffled(_WORDS.split())
        lap, word = divmod(self._given[kind], len(self._words[kind]))
        self._given[kind] += 1
        number = f" {lap}" if lap >= len(_PREFIXES) else ""
        return f"{_PREFIXES[lap % len(_PREFIXES)]}{self._words[kind][word]} {kind}{number}"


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
        self.rng, self.names = Rng(seed), Names(Rng(seed + 1))
        self.features: list[Feature] = []

    def add(self, shape: shapely.Geometry, **tags: object) -> None:
        """Add a feature with OpenStreetMap tags. In a keyword, two underscores stand for a colon."""
        self.features.append(
            Feature({key.replace("__", ":"): str(value) for key, value in tags.items() if value}, shape)
        )

    def node(self, point: tuple[float, float], **tags: object) -> None:
        self.add(shapely.Point(point), **tags)

    def shop(self, point: tuple[float, float]) -> None:
        key, value, word = self.rng.pick(TRADES)
        self.node(point, name=self.names.of(word), **{key: value})

    def warped(self) -> list[Feature]:
        """The features, gently warped so that no street runs straight for long or quite along an axis."""
        across, down = (self.rng.between(0, 6.28) for _ in range(2))

        def warp(points: Floats) -> object:
            return (points + 9 * np.sin(points[:, ::-1] / (190, 230) + (across, down))).round(2)

        shapes = shapely.transform([feature.shape for feature in self.features], warp)
        return [Feature(feature.tags, shape) for feature, shape in zip(self.features, shapes, strict=True)]
