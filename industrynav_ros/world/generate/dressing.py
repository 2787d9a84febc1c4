"""Clutter: signs and doors on the walls, things left against them, and blocked aisles."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from industrynav_ros.world.generate.area import Area
from industrynav_ros.world.generate.site import (
    PASSAGE,
    SAFETY_SIGNS,
    Item,
    Site,
    item,
    pallet,
    parked,
    varied,
)
from industrynav_ros.world.rng import Rng

_LEFT_ABOUT: tuple[Callable[[Rng], list[Item]], ...] = (
    lambda rng: [item("hand_truck"), varied("carton", rng, stack=3), varied("carton", rng, stack=2)],
    lambda rng: [varied("barrel", rng) for _ in range(rng.integer(2, 4))],
    lambda rng: [item("pallet_jack"), item("pallet", load="empty", stack=rng.pick((5, 9)))],
    lambda rng: [varied("bin", rng), varied("bin", rng)],
    lambda rng: [parked(rng.pick(("forklift", "reach_truck")), rng)],
    lambda rng: [varied("worker", rng), item("hand_truck")],
    lambda rng: [item("crate"), item("ibc"), item("cone")],
    lambda rng: [varied("shelf", rng), item("chair")],
    lambda rng: [pallet(rng), pallet(rng, stack=2)],
)


def dress_walls(site: Site, signs: Sequence[str] = ()) -> None:
    """Exits, extinguishers and signs wherever a wall is bare, and then things that were left there."""
    for index, spot in enumerate(_bare_spots(site, 11)):
        is_exit = index % 3 == 0 and site.backs_on_outer_wall(spot)
        site.put(item("exit_door" if is_exit else "extinguisher"), spot.at(spot.length / 2, 0, 90))
        site.keep_clear(spot)
    hang_signs(site, signs)
    leave_things(site, [spot for wall in site.walls for spot in wall.slots(3.6)], 0.75)


def hang_signs(site: Site, signs: Sequence[str] = ()) -> None:
    for spot in _bare_spots(site, 5):
        sign = item("sign", kind=site.rng.pick((*SAFETY_SIGNS, *signs, *signs)), size=1.0, height=2.2)
        site.put(sign, spot.at(spot.length / 2, 0, 90))


def _bare_spots(site: Site, spacing: float) -> Iterator[Area]:
    """The floor before one bare place in about every `spacing` metres of wall."""
    for stretch in (stretch for wall in site.walls for stretch in wall.pieces(spacing)):
        spots = site.rng.shuffled(stretch.inset(0.1, 0.1).peel(1.2)[0].slots(1.4))
        yield from islice((spot for spot in spots if site.is_free(spot.polygon)), 1)


def leave_things(site: Site, spots: Sequence[Area], share: float) -> None:
    """Line things up against the front edges of some spots, wherever a passage stays open before them."""
    kinds: list[Callable[[Rng], list[Item]]] = []
    for spot in site.rng.shuffled(spots):
        kinds = kinds or site.rng.shuffled(_LEFT_ABOUT)
        things = kinds[-1](site.rng)
        strip = spot.part(0, 0.06, spot.length, max(thing.width for thing in things))
        passage = strip.from_back.before(PASSAGE)
        wanted = site.rng.chance(share)
        if wanted and site.is_free(strip.polygon) and not site.solids.overlap(passage.polygon):
            site.line_up(things, strip, 0.12)
            site.keep_clear(passage)
            kinds.pop()


def dress_row_ends(site: Site, rows: Sequence[Area]) -> None:
    """A drum, a bin or a hand truck at the ends of rows, where an aisle is wide enough to spare the room."""
    rng = site.rng
    for end in (end for row in rows if row.length for end in (row.crosswise, row.crosswise.from_back)):
        thing = rng.pick((varied("barrel", rng), varied("bin", rng), item("hand_truck"), item("cone")))
        if rng.chance(0.6) and not site.solids.overlap(end.before(PASSAGE + 1).inset(back=0.4).polygon):
            site.place(thing, end.at(end.length / 2, -0.32 - thing.length / 2, -90))


def obstruct(site: Site, aisle: Area) -> None:
    """Close an aisle somewhere along it, with dropped pallets, a spill or a truck, behind cones."""
    rng = site.rng
    across = aisle.part(rng.between(0.3, 0.7) * aisle.length - 0.8, 0, 1.6, aisle.depth).crosswise
    if rng.chance(0.3):
        site.place(parked("forklift", rng), across.centre)
    loads = rng.pick((None, None, "barrels"))
    for spot in across.slots(across.length / max(1, int(across.length / 1.45))):
        dropped = pallet(rng, loads, rng.pick((1, 1, 2)))
        site.place(dropped, spot.at(spot.length / 2, 0.8, 4 * rng.integer(-3, 3)))
    for side in (across, across.from_back):
        spill(site, side.before(1.4), 4)
        for spot in side.before(2.2).pieces(1.3):
            site.place(item("cone"), spot.at(spot.length / 2, rng.between(0, 0.5)))


def spill(site: Site, area: Area, count: int) -> None:
    """Cartons that fell where they lie."""
    rng = site.rng
    for _ in range(count):
        at = area.at(rng.between(0, area.length), rng.between(0, area.depth), 15 * rng.integer(0, 11))
        site.place(varied("carton", rng, stack=rng.pick((None, 2))), at)
