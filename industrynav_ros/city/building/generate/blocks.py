"""What a block between four streets can hold."""

import math

import shapely

from industrynav_ros.city.building.generate.draft import MapDraft, Plot, around

_WING = 13.0


def towers(draft: MapDraft, plot: Plot) -> None:
    """Offices on podiums of shops, round a plaza."""
    rng = draft.rng
    draft.add(plot.shape, highway="pedestrian", area="yes")
    for lot in (lot.inset(3) for lot in plot.lots(48, rng)):
        floors, shaft = (
            draft.rng.integer(12, 32),
            around(lot.at(), min(lot.width - 8, 30), min(lot.depth - 8, 36)),
        )
        outline = rng.pick(
            (
                shaft.shape,
                shaft.shape,
                shaft.inset(4).shape.buffer(4, join_style="bevel"),
                shaft.inset(9).shape.buffer(9, quad_segs=4),
            )
        )
        draft.add(
            lot.shape,
            building=rng.pick(("office", "office", "hotel")),
            building__levels=3,
            building__material=rng.pick(("glass", "", "")),
            name=draft.names.of("Tower"),
        )
        draft.add(outline, building__part="yes", building__levels=floors)
        if rng.chance(0.5):
            draft.add(
                outline.buffer(-4, join_style="mitre"),
                building__part="yes",
                building__min_level=floors,
                building__levels=floors + 3,
            )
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
        draft.add(lot.shape, building="apartments", building__levels=floors + draft.rng.integer(-1, 1))
        if draft.rng.chance(0.6):
            draft.shop(lot.at())
    _courtyard(draft, court)


def palace(draft: MapDraft, plot: Plot) -> None:
    """One building round its courtyard."""
    court, name = plot.inset(_WING + 2), draft.names.of("Court")
    draft.add(
        plot.shape - court.shape, building="apartments", building__levels=draft.rng.integer(4, 7), name=name
    )
    for corner in ((0.2, 0.05), (0.8, 0.95), (0.05, 0.7), (0.95, 0.3)):
        draft.shop(plot.at(*corner))
    _courtyard(draft, court)


def slabs(draft: MapDraft, plot: Plot) -> None:
    """Tall blocks of flats on a lawn."""
    draft.add(plot.shape, landuse="grass")
    floors = draft.rng.integer(8, 14)
    for lot in plot.lots(44, draft.rng):
        size = (14, lot.depth - 16) if plot.width > plot.depth else (lot.width - 16, 14)
        draft.add(
            around(lot.at(), *size).shape,
            building="apartments",
            building__levels=floors + draft.rng.integer(0, 2),
            name=draft.names.of("House"),
        )
        for corner in ((0.12, 0.15), (0.88, 0.85)):
            draft.node(lot.at(*corner), natural="tree")


def houses(draft: MapDraft, plot: Plot) -> None:
    """Each in a garden, behind a hedge."""
    rng = draft.rng
    draft.add(plot.shape, landuse="grass")
    draft.add(plot.inset(0.8).shape.exterior.segmentize(30), barrier="hedge")
    rows = (
        list(plot.lots(max(plot.width, plot.depth) / 2, rng)) if min(plot.width, plot.depth) > 55 else [plot]
    )
    for lot in (lot for row in rows for lot in row.lots(30, rng)):
        home = around(
            lot.at(rng.between(0.42, 0.58), rng.between(0.42, 0.58)),
            rng.between(9, 14),
            rng.between(9, 13),
        )
        draft.add(home.shape, building="house", building__levels=rng.pick((1, 2, 2)), roof__shape="hipped")
        draft.node(
            lot.at(rng.pick((0.15, 0.85)), rng.pick((0.18, 0.82))),
            natural="tree",
            leaf_type=rng.pick(("needleleaved", "", "")),
        )


def parade(draft: MapDraft, plot: Plot) -> None:
    """Low buildings with shops, along the inner side of a plot at the edge of town, and trees behind."""
    x, y = plot.at()
    halves = (
        [plot.part(0, 0, 1, 0.5), plot.part(0, 0.5, 1, 1)]
        if plot.width > plot.depth
        else [plot.part(0, 0, 0.5, 1), plot.part(0.5, 0, 1, 1)]
    )
    front, back = halves if (y if plot.width > plot.depth else x) > 0 else halves[::-1]
    draft.add(back.inset(2).shape, landuse="forest")
    for lot in front.lots(22, draft.rng):
        draft.add(lot.shape, building="yes", building__levels=draft.rng.integer(3, 4))
        draft.shop(lot.at())


def park(draft: MapDraft, plot: Plot) -> None:
    """A walk round a pond, with benches, and paths to the corners."""
    draft.add(plot.shape, leisure="park", name=draft.names.of("Park"))
    ring = [
        plot.at(0.5 + 0.3 * math.cos(step * math.pi / 8), 0.5 + 0.3 * math.sin(step * math.pi / 8))
        for step in range(16)
    ]
    draft.add(shapely.LineString([*ring, ring[0]]), highway="path")
    draft.add(shapely.Polygon(ring).buffer(-7), natural="water")
    for step, corner in zip((2, 6, 10, 14), ((1, 1), (0, 1), (0, 0), (1, 0)), strict=True):
        draft.add(
            shapely.LineString([ring[step], plot.inset(2).at(*corner), plot.at(*corner)]), highway="path"
        )
        draft.node(ring[step - 2], amenity="bench")
        draft.node(ring[step - 1], highway="street_lamp")


def square(draft: MapDraft, plot: Plot) -> None:
    """A church with a spire or a domed museum, and a monument before it."""
    name, hall = (
        draft.names.of("Square"),
        around(plot.at(0.5, 0.72), min(plot.width - 20, 42), min(plot.depth * 0.4, 24)),
    )
    draft.add(plot.shape, place="square", name=name)
    if draft.rng.chance(0.5):
        draft.add(
            hall.shape,
            building="church",
            amenity="place_of_worship",
            name=draft.names.of("Church"),
            roof__shape="gabled",
            building__levels=4,
        )
        draft.add(
            around(hall.at(0.12), 9, 9).shape,
            building__part="yes",
            height=52,
            roof__shape="pyramidal",
            roof__height=20,
            roof__colour="green",
        )
    else:
        draft.add(
            hall.shape,
            building="museum",
            tourism="museum",
            name=draft.names.of("Museum"),
            building__levels=4,
        )
        draft.add(
            shapely.Point(hall.at()).buffer(8, quad_segs=4),
            building__part="yes",
            height=31,
            roof__shape="dome",
            roof__colour="green",
        )
    draft.node(plot.at(0.5, 0.28), historic="monument", name=name.replace("Square", "Monument"))
    draft.add(shapely.LineString(plot.part(0.14, 0.12, 0.86, 0.44).shape.exterior), highway="pedestrian")
    for across in (0.07, 0.93):
        draft.add(shapely.LineString([plot.at(across, 0.05), plot.at(across, 0.95)]), natural="tree_row")
    for across in (0.3, 0.4, 0.6, 0.7):
        draft.node(plot.at(across, 0.18), amenity="bench")


def market(draft: MapDraft, plot: Plot) -> None:
    """A supermarket and its car park."""
    shop = plot.part(0, 0.55, 1, 1).inset(1)
    draft.add(
        shop.shape, building="retail", building__levels=2, building__material="metal", roof__shape="flat"
    )
    draft.node(shop.at(0.5, 0.9), shop="supermarket", name=draft.names.of("Supermarket"))
    draft.add(plot.part(0, 0, 1, 0.53).shape, amenity="parking", name=draft.names.of("Car Park"))


def _courtyard(draft: MapDraft, court: Plot) -> None:
    draft.add(court.inset(3).shape, landuse="grass")
    for lot in court.inset(6).lots(25, draft.rng):
        draft.node(lot.at(draft.rng.between(0.2, 0.8), draft.rng.between(0.2, 0.8)), natural="tree")
