"""What things are called, and which could be taken for one another."""

from collections.abc import Sequence
from typing import NamedTuple

from industrynav_ros.world.asset import Asset


class Noun(NamedTuple):
    one: str
    many: str
    least_area: float
    """Square metres of it that must show before anyone would know what it is."""


NOUNS = {
    "building": Noun("building", "buildings", 60.0),
    "car": Noun("car or van", "cars and vans", 2.0),
    "bus": Noun("bus", "buses", 6.0),
    "pedestrian": Noun("person", "people", 0.3),
    "tree": Noun("tree", "trees", 9.0),
    "street_lamp": Noun("street lamp", "street lamps", 1.0),
    "traffic_light": Noun("traffic light pole", "traffic light poles", 1.1),
    "bench": Noun("bench", "benches", 0.5),
    "litter_bin": Noun("litter bin", "litter bins", 0.3),
    "bus_stop": Noun("bus stop", "bus stops", 3.5),
    "monument": Noun("monument", "monuments", 2.5),
}
_LOOK_ALIKE = (
    {"white", "cream", "grey", "silver"},
    {"cream", "yellow"},
    {"yellow", "orange"},
    {"orange", "pink"},
    {"orange", "red", "brown"},
)
VAGUE_COLOURS = ("cream", "grey", "white", "orange", "brown")
"""Of walls. In shade they pass for one another, so that no answer is one of them."""


class Looks(NamedTuple):
    label: str
    noun: str
    colour: str = ""

    @classmethod
    def of(cls, asset: Asset) -> "Looks":
        label, traits = asset.label, asset.traits
        if traits.get("style") == "glass":
            return cls(
                label, f"glass {'tower' if int(traits['floors']) > 9 else 'building'}", traits["color"]
            )
        noun = {"car": "van" if traits.get("body") == "van" else "car"}.get(label, NOUNS[label].one)
        noun = "house" if traits.get("style") == "house" else noun
        return cls(label, noun, traits.get("color", "") if label in ("building", "car", "bus") else "")

    @property
    def is_glass(self) -> bool:
        """Its tint then has no sure name."""
        return self.label == "building" and self.noun.startswith("glass")

    @property
    def words(self) -> str:
        return self.noun if self.is_glass else f"{self.colour} {self.noun}".strip()

    def fits(self, other: "Looks") -> bool:
        """Whether these words could mean the other thing too."""
        if self.label == "shop":
            return self == other
        if self.is_glass:
            return other.is_glass
        pair = {self.colour, other.colour}
        return self.label == other.label and (len(pair) == 1 or any(pair <= group for group in _LOOK_ALIKE))


def a(words: str) -> str:
    return f"{'an' if words[0] in 'aeiou' else 'a'} {words}"


def listing(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."
