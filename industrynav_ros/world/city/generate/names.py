"""Invented names, none given twice."""

from collections import Counter

from industrynav_ros.world.dice import Dice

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
    def __init__(self, dice: Dice) -> None:
        self._dice, self._given = dice, Counter[str]()
        self._words: dict[str, list[str]] = {}

    def of(self, kind: str) -> str:
        """Such as "Maple Street" for "Street"."""
        if kind not in self._words:
            self._words[kind] = self._dice.shuffled(_WORDS.split())
        lap, word = divmod(self._given[kind], len(self._words[kind]))
        self._given[kind] += 1
        number = f" {lap}" if lap >= len(_PREFIXES) else ""
        return f"{_PREFIXES[lap % len(_PREFIXES)]}{self._words[kind][word]} {kind}{number}"
