"""Cases that are answered in a paragraph: a description of the place, and a plan that meets a need there."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import shapely
from numpy.typing import NDArray

from industrynav_ros.city.embodied.cases import Turn
from industrynav_ros.city.embodied.generate.scene import NamedThings
from industrynav_ros.city.embodied.generate.visibility import NOUNS, SIDES, SeenThing, a, listing
from industrynav_ros.city.embodied.views import SIZE
from industrynav_ros.city.vehicles.solids import solids
from industrynav_ros.world.model import World
from industrynav_ros.world.obstacles import per_world

GROUNDS = {
    **dict.fromkeys(("road", "lane_marking", "centre_line"), "over a street"),
    "crossing": "over a pedestrian crossing",
    "pavement": "over the pavement beside a street",
    "cycle_lane": "over a cycle lane",
    "square": "over a paved square",
}
_ASK_TO_DESCRIBE = "Describe where you are, and what is around you in each direction."
_OPENINGS = {"forward": "Ahead of me", "left": "On my left", "rear": "Behind me", "right": "On my right"}
_COVERS = {"water": ("water", 0.01), "lawn": ("a lawn", 0.04), "crossing": ("a pedestrian crossing", 0.006)}
"""Each with the share of a view that it must fill."""
_NEAR, _LARGE_PIXELS, _MOST_SMALL = 30.0, 0.02 * SIZE**2, 3
_MIDDLE = slice(SIZE * 3 // 8, SIZE * 5 // 8)
_PLURALS = {"car": "cars", "traffic_light": "traffic lights"}

_AT_SHOPS = {
    "pharmacy": (
        "pharma|chemist|apot|apteek|farmac",
        "I have a headache and need some medicine",
        "ask the pharmacist for a painkiller",
    ),
    "cafe": ("caf[eé]|coffee|espresso", "I would like a cup of coffee", "order a coffee at the counter"),
    "bakery": ("baker|bread", "I need a loaf of fresh bread", "buy a loaf"),
    "florist": ("flower|florist", "I want to bring a friend some flowers", "buy a bunch of flowers"),
    "bank": ("bank", "I need some cash", "withdraw cash at the counter"),
    "post_office": ("post", "I have a parcel to send", "post the parcel at the counter"),
    "books": ("book", "I want a novel for my journey", "buy a novel"),
    "hotel": ("hotel", "I need a bed for tonight", "ask at reception for a room"),
    "bicycle": ("cycle|bike", "My bicycle has a flat tyre", "ask them to mend the tyre"),
    "hairdresser": ("hair|barber", "I need a haircut", "ask for an appointment"),
    "electronics": ("electronic", "I have lost my phone charger", "buy a charger that fits the phone"),
    "clinic": ("clinic", "I feel ill and want to see a doctor", "ask at reception to see a doctor"),
    "hardware": ("hardware", "I need a hammer and some nails", "buy them"),
    "shoes": ("shoe", "I need a new pair of shoes", "buy a pair that fits"),
    "clothes": ("cloth|fashion", "I need a new shirt", "buy a shirt that fits"),
    "cinema": ("cinema|kino", "I would like to watch a film", "buy a ticket for the next film"),
    "restaurant": (
        "restaurant|bistro|kitchen|grill",
        "I would like to sit down to dinner",
        "ask for a table",
    ),
    "pub": (r"\bpub\b|\bbar\b", "I would like a pint of beer", "order a beer at the bar"),
    "convenience": ("grocer|market", "I have run out of milk", "buy a bottle of milk"),
    "supermarket": ("grocer|market", "I have run out of milk", "buy a bottle of milk"),
}
"""By OpenStreetMap's word for the trade: a pattern, a need, and what to do inside.

A sign shows only a name, so the name must tell the trade, by matching the pattern.
"""
_LEGIBLE = 30.0
_OUTDOORS = {
    "bench": ("My legs are tired and I need a rest", "Sit down on the bench and rest."),
    "litter_bin": ("I want to get rid of an empty bottle", "Drop the bottle into the litter bin."),
    "bus_stop": ("I want to catch a bus", "Wait at the bus stop, and get on when the bus comes."),
}
_TURNS = (
    "Keep facing forward",
    "Turn half left",
    "Turn left",
    "Turn sharply left",
    "Turn around",
    "Turn sharply right",
    "Turn right",
    "Turn half right",
)
_BARRIERS = ("building", "water", "hedge", "wall", "fence")
_ASK_FOR_A_PLAN = "{}. Using what is in view, what should I do? Give a plan, step by step."


def describe(scene: NamedThings) -> Iterator[Turn]:
    """The ground below, and what stands out on each of four sides."""
    sides = [_side(scene, view) for view in SIDES]
    if all(sides):
        text = " ".join([f"I am in a town, {GROUNDS[scene.panorama.ground]}.", *sides])
        yield Turn(ask=_ASK_TO_DESCRIBE, references=(text,))


def _side(scene: NamedThings, view: str) -> str:
    in_view = [each for each in scene.panorama.things if each.main_view == view]
    here = [each for each in in_view if each.detections[view].is_clear]
    parts = [*_buildings(here, view), *_signs(scene, view), *_covers(scene, view), *_small(here)]
    if _street_runs_on(scene, view):
        return f"{_OPENINGS[view]} a street runs on{f', and I can see {listing(parts)}' if parts else ''}."
    return f"{_OPENINGS[view]} I can see {listing(parts)}." if parts else ""


def _buildings(here: list[SeenThing], view: str) -> list[str]:
    buildings = [each for each in here if each.looks.label == "building"]
    large = [each for each in buildings if each.detections[view].pixels > _LARGE_PIXELS]
    words = [each.looks.words for each in sorted(large, key=lambda each: -each.detections[view].pixels)[:2]]
    return [f"{words[0]}s"] if len(words) == 2 and words[0] == words[1] else list(map(a, words))


def _signs(scene: NamedThings, view: str) -> list[str]:
    names = [shop.looks.noun for shop in scene.shops if shop.is_clear and shop.main_view == view]
    return [f"the sign of {name}" for name in names[:2]]


def _covers(scene: NamedThings, view: str) -> list[str]:
    panorama = scene.panorama
    pixels = np.bincount(panorama.images[view].instances.ravel(), minlength=len(panorama.labels))
    shares = {label: pixels[panorama.labels == label].sum() / SIZE**2 for label in _COVERS}
    return [words for label, (words, least) in _COVERS.items() if shares[label] > least]


def _small(here: list[SeenThing]) -> list[str]:
    """The nearest few classes. No number is given, since more may stand farther off."""
    classes = defaultdict(list)
    for each in here:
        if each.looks.label != "building":
            classes[each.looks.label].append(each)
    near = {label: found for label, found in classes.items() if found[0].distance < _NEAR}
    return [
        _PLURALS.get(label, NOUNS[label].many)
        if len(found) > 1
        else a(found[0].looks.words.removesuffix(" pole"))
        for label, found in list(near.items())[:_MOST_SMALL]
    ]


def _street_runs_on(scene: NamedThings, view: str) -> bool:
    """Road shows in the middle of the view both near and far."""
    image = scene.panorama.images[view]
    ranges = image.ranges[:, _MIDDLE][(scene.panorama.labels == "road")[image.instances[:, _MIDDLE]]]
    return bool((np.histogram(ranges, (12, 20, 30, 45, 70))[0] > 15).all())


def _at_a_shop(scene: NamedThings) -> Iterator[Turn]:
    panorama = scene.panorama
    if not (abs(_trade_signs(panorama.world) - panorama.here) < _LEGIBLE).any():
        return  # Before any view is drawn.
    trades = [shop.category for shop in scene.shops]
    for shop in scene.shops:
        name = shop.looks.noun
        if shop.is_clear and _names_trade(name, shop.category) and trades.count(shop.category) == 1:
            _, need, errand = _AT_SHOPS[shop.category]
            for plan in _plan(scene, shop, name, f"Go in and {errand}."):
                yield Turn(ask=_ASK_FOR_A_PLAN.format(need), references=(plan,), answer=name)


def _outdoors(scene: NamedThings) -> Iterator[Turn]:
    """The need gives away the place, so these have no exact answer."""
    for label, (need, last) in _OUTDOORS.items():
        if thing := scene.nearest(label):
            for plan in _plan(scene, thing, f"the {thing.looks.noun}", last):
                yield Turn(ask=_ASK_FOR_A_PLAN.format(need), references=(plan,))


def _plan(scene: NamedThings, target: SeenThing, name: str, last: str) -> Iterator[str]:
    panorama = scene.panorama
    if panorama.ground not in ("pavement", "square") or target.distance < 5:
        return
    way = shapely.LineString([(xy.real, xy.imag) for xy in (panorama.here, target.xy)])
    crosses = len(_streets(panorama.world).query(way, "intersects"))
    turn = _TURNS[round(panorama.bearing(target.xy) / (math.pi / 4)) % len(_TURNS)]
    steps = [
        f"{turn}, towards {name}, which is about {round(target.distance)} metres away.",
        *["Wait for a gap in the traffic, and cross the street."] * crosses,
        f"Walk to {name}.",
        last,
    ]
    if crosses < 2 and not _is_barred(scene, way, target):
        yield " ".join(f"{number}. {step}" for number, step in enumerate(steps, 1))


def _is_barred(scene: NamedThings, way: shapely.LineString, target: SeenThing) -> bool:
    found = solids(scene.panorama.world)
    owners = set(found.all.owners[found.tree.query(way, "intersects")].tolist()) - {target.instance}
    return any(scene.panorama.labels[owner] in _BARRIERS for owner in owners if owner > 0)


def _names_trade(name: str, trade: str) -> bool:
    return trade in _AT_SHOPS and bool(re.search(_AT_SHOPS[trade][0], name.lower()))


@per_world
def _trade_signs(world: World) -> NDArray[np.complex128]:
    signs = [place.sign for place in world.places if place.sign and _names_trade(place.name, place.category)]
    return np.array([complex(x, y) for x, y, _ in signs], dtype=complex)


@per_world
def _streets(world: World) -> shapely.STRtree:
    return shapely.STRtree([shapely.LineString(street.points) for street in world.streets])


PLAN_FAMILIES = (_at_a_shop, _at_a_shop, _outdoors)
