"""Planning cases: a need, and the steps that meet it at a place in view."""

import math
import re
from collections.abc import Iterator

import numpy as np
import shapely
from numpy.typing import NDArray

from industrynav_ros.city.embodied.cases import Turn
from industrynav_ros.city.embodied.generate.scene import NamedThings
from industrynav_ros.city.embodied.generate.visibility import SeenThing
from industrynav_ros.city.vehicles.solids import solids
from industrynav_ros.world.model import World
from industrynav_ros.world.obstacles import per_world

_AT_SHOPS = {
    "pharmacy": ("I have a headache and need some medicine", "ask the pharmacist for a painkiller"),
    "cafe": ("I would like a cup of coffee", "order a coffee at the counter"),
    "bakery": ("I need a loaf of fresh bread", "buy a loaf"),
    "florist": ("I want to bring a friend some flowers", "buy a bunch of flowers"),
    "bank": ("I need some cash", "withdraw cash at the counter"),
    "post_office": ("I have a parcel to send", "post the parcel at the counter"),
    "books": ("I want a novel for my journey", "buy a novel"),
    "hotel": ("I need a bed for tonight", "ask at reception for a room"),
    "bicycle": ("My bicycle has a flat tyre", "ask them to mend the tyre"),
    "hairdresser": ("I need a haircut", "ask for an appointment"),
    "electronics": ("I have lost my phone charger", "buy a charger that fits the phone"),
    "clinic": ("I feel ill and want to see a doctor", "ask at reception to see a doctor"),
    "hardware": ("I need a hammer and some nails", "buy them"),
    "shoes": ("I need a new pair of shoes", "buy a pair that fits"),
    "clothes": ("I need a new shirt", "buy a shirt that fits"),
    "cinema": ("I would like to watch a film", "buy a ticket for the next film"),
    "restaurant": ("I would like to sit down to dinner", "ask for a table"),
    "pub": ("I would like a pint of beer", "order a beer at the bar"),
    **dict.fromkeys(("convenience", "supermarket"), ("I have run out of milk", "buy a bottle of milk")),
}
"""By OpenStreetMap's word for the trade: a need, and what to do inside."""
_TRADE_WORDS = {
    "pharmacy": "pharma|chemist|apot|apteek|farmac",
    "cafe": "caf[eé]|coffee|espresso",
    "bakery": "baker|bread",
    "florist": "flower|florist",
    "bank": "bank",
    "post_office": "post",
    "books": "book",
    "hotel": "hotel",
    "bicycle": "cycle|bike",
    "hairdresser": "hair|barber",
    "electronics": "electronic",
    "clinic": "clinic",
    "hardware": "hardware",
    "shoes": "shoe",
    "clothes": "cloth|fashion",
    "cinema": "cinema|kino",
    "restaurant": "restaurant|bistro|kitchen|grill",
    "pub": r"\bpub\b|\bbar\b",
    **dict.fromkeys(("convenience", "supermarket"), "grocer|market"),
}
"""A sign shows only a name, so the name must tell the trade."""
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
_ASK = "{}. Using what is in view, what should I do? Give a plan, step by step."


def _at_a_shop(scene: NamedThings) -> Iterator[Turn]:
    panorama = scene.panorama
    if not (abs(_trade_signs(panorama.world) - panorama.here) < _LEGIBLE).any():
        return  # Before any view is drawn.
    trades = [shop.category for shop in scene.shops]
    for shop in scene.shops:
        if (
            shop.is_clear
            and _names_trade(shop.looks.noun, shop.category)
            and trades.count(shop.category) == 1
        ):
            need, errand = _AT_SHOPS[shop.category]
            name = shop.looks.noun
            for plan in _plan(scene, shop, name, f"Go in and {errand}."):
                yield Turn(ask=_ASK.format(need), references=(plan,), answer=name)


def _outdoors(scene: NamedThings) -> Iterator[Turn]:
    """The need gives away the place, so these have no exact answer."""
    for label, (need, last) in _OUTDOORS.items():
        if thing := scene.nearest(label):
            for plan in _plan(scene, thing, f"the {thing.looks.noun}", last):
                yield Turn(ask=_ASK.format(need), references=(plan,))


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
    return trade in _TRADE_WORDS and bool(re.search(_TRADE_WORDS[trade], name.lower()))


@per_world
def _trade_signs(world: World) -> NDArray[np.complex128]:
    signs = [place.sign for place in world.places if place.sign and _names_trade(place.name, place.category)]
    return np.array([complex(x, y) for x, y, _ in signs], dtype=complex)


@per_world
def _streets(world: World) -> shapely.STRtree:
    return shapely.STRtree([shapely.LineString(street.points) for street in world.streets])


PLAN_FAMILIES = (_at_a_shop, _at_a_shop, _outdoors)
