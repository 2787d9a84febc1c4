"""What a block between four streets can hold."""

import math

import shapely

from industrynav_ros.city.building.generate.sketch import Plot, Sketch, around

_WING = 13.0


def towers(sketch: Sketch, plot: Plot) -> None:
    """Offices on podiums of shops, round a plaza."""
    dice = sketch.dice
    sketch.add(plot.shape, highway="pedestrian", area="yes")
    for lot in (lot.inset(3) for lot in plot.lots(48, dice)):
        floors, shaft = (
            sketch.dice.integer(12, 32),
            around(lot.at(), min(lot.width - 8, 30), min(lot.depth - 8, 36)),
        )
        outline = dice.pick(
            (
                shaft.shape,
                shaft.shape,
                shaft.inset(4).shape.buffer(4, join_style="bevel"),
                shaft.inset(9).shape.buffer(9, quad_segs=4),
            )
        )
        sketch.add(
            lot.shape,
            building=dice.pick(("office", "office", "hotel")),
            building__levels=3,
            building__material=dice.pick(("glass", "", "")),
            name=sketch.names.of("Tower"),
        )
        sketch.add(outline, building__part="yes", building__levels=floors)
        if dice.chance(0.5):
            sketch.add(
                outline.buffer(-4, join_style="mitre"),
                building__part="yes",
                building__min_level=floors,
                building__levels=floors + 3,
            )
        for corner in ((0.3, 0.05), (0.7, 0.95), (0.05, 0.5), (0.95, 0.5)):
            sketch.shop(lot.at(*corner))


def terraces(sketch: Sketch, plot: Plot) -> None:
    """Buildings wall to wall round a green courtyard."""
    west, south, east, north = plot
    court, floors = plot.inset(_WING), sketch.dice.integer(4, 6)
    sides = (
        Plot(west, south, east, court.south),
        Plot(west, court.north, east, north),
        Plot(west, court.south, court.west, court.north),
        Plot(court.east, court.south, east, court.north),
    )
    for lot in (lot for side in sides for lot in side.lots(27, sketch.dice)):
        sketch.add(lot.shape, building="apartments", building__levels=floors + sketch.dice.integer(-1, 1))
        if sketch.dice.chance(0.6):
            sketch.shop(lot.at())
    _courtyard(sketch, court)


def palace(sketch: Sketch, plot: Plot) -> None:
    """One building round its courtyard."""
    court, name = plot.inset(_WING + 2), sketch.names.of("Court")
    sketch.add(
        plot.shape - court.shape, building="apartments", building__levels=sketch.dice.integer(4, 7), name=name
    )
    for corner in ((0.2, 0.05), (0.8, 0.95), (0.05, 0.7), (0.95, 0.3)):
        sketch.shop(plot.at(*corner))
    _courtyard(sketch, court)


def slabs(sketch: Sketch, plot: Plot) -> None:
    """Tall blocks of flats on a lawn."""
    sketch.add(plot.shape, landuse="grass")
    floors = sketch.dice.integer(8, 14)
    for lot in plot.lots(44, sketch.dice):
        size = (14, lot.depth - 16) if plot.width > plot.depth else (lot.width - 16, 14)
        sketch.add(
            around(lot.at(), *size).shape,
            building="apartments",
            building__levels=floors + sketch.dice.integer(0, 2),
            name=sketch.names.of("House"),
        )
        for corner in ((0.12, 0.15), (0.88, 0.85)):
            sketch.node(lot.at(*corner), natural="tree")


def houses(sketch: Sketch, plot: Plot) -> None:
    """Each in a garden, behind a hedge."""
    dice = sketch.dice
    sketch.add(plot.shape, landuse="grass")
    sketch.add(plot.inset(0.8).shape.exterior.segmentize(30), barrier="hedge")
    rows = (
        list(plot.lots(max(plot.width, plot.depth) / 2, dice)) if min(plot.width, plot.depth) > 55 else [plot]
    )
    for lot in (lot for row in rows for lot in row.lots(30, dice)):
        home = around(
            lot.at(dice.between(0.42, 0.58), dice.between(0.42, 0.58)),
            dice.between(9, 14),
            dice.between(9, 13),
        )
        sketch.add(home.shape, building="house", building__levels=dice.pick((1, 2, 2)), roof__shape="hipped")
        sketch.node(
            lot.at(dice.pick((0.15, 0.85)), dice.pick((0.18, 0.82))),
            natural="tree",
            leaf_type=dice.pick(("needleleaved", "", "")),
        )


def parade(sketch: Sketch, plot: Plot) -> None:
    """Low buildings with shops, along the inner side of a plot at the edge of town, and trees behind."""
    x, y = plot.at()
    halves = (
        [plot.part(0, 0, 1, 0.5), plot.part(0, 0.5, 1, 1)]
        if plot.width > plot.depth
        else [plot.part(0, 0, 0.5, 1), plot.part(0.5, 0, 1, 1)]
    )
    front, back = halves if (y if plot.width > plot.depth else x) > 0 else halves[::-1]
    sketch.add(back.inset(2).shape, landuse="forest")
    for lot in front.lots(22, sketch.dice):
        sketch.add(lot.shape, building="yes", building__levels=sketch.dice.integer(3, 4))
        sketch.shop(lot.at())


def park(sketch: Sketch, plot: Plot) -> None:
    """A walk round a pond, with benches, and paths to the corners."""
    sketch.add(plot.shape, leisure="park", name=sketch.names.of("Park"))
    ring = [
        plot.at(0.5 + 0.3 * math.cos(step * math.pi / 8), 0.5 + 0.3 * math.sin(step * math.pi / 8))
        for step in range(16)
    ]
    sketch.add(shapely.LineString([*ring, ring[0]]), highway="path")
    sketch.add(shapely.Polygon(ring).buffer(-7), natural="water")
    for step, corner in zip((2, 6, 10, 14), ((1, 1), (0, 1), (0, 0), (1, 0)), strict=True):
        sketch.add(
            shapely.LineString([ring[step], plot.inset(2).at(*corner), plot.at(*corner)]), highway="path"
        )
        sketch.node(ring[step - 2], amenity="bench")
        sketch.node(ring[step - 1], highway="street_lamp")


def square(sketch: Sketch, plot: Plot) -> None:
    """A church with a spire or a domed museum, and a monument before it."""
    name, hall = (
        sketch.names.of("Square"),
        around(plot.at(0.5, 0.72), min(plot.width - 20, 42), min(plot.depth * 0.4, 24)),
    )
    sketch.add(plot.shape, place="square", name=name)
    if sketch.dice.chance(0.5):
        sketch.add(
            hall.shape,
            building="church",
            amenity="place_of_worship",
            name=sketch.names.of("Church"),
            roof__shape="gabled",
            building__levels=4,
        )
        sketch.add(
            around(hall.at(0.12), 9, 9).shape,
            building__part="yes",
            height=52,
            roof__shape="pyramidal",
            roof__height=20,
            roof__colour="green",
        )
    else:
        sketch.add(
            hall.shape,
            building="museum",
            tourism="museum",
            name=sketch.names.of("Museum"),
            building__levels=4,
        )
        sketch.add(
            shapely.Point(hall.at()).buffer(8, quad_segs=4),
            building__part="yes",
            height=31,
            roof__shape="dome",
            roof__colour="green",
        )
    sketch.node(plot.at(0.5, 0.28), historic="monument", name=name.replace("Square", "Monument"))
    sketch.add(shapely.LineString(plot.part(0.14, 0.12, 0.86, 0.44).shape.exterior), highway="pedestrian")
    for across in (0.07, 0.93):
        sketch.add(shapely.LineString([plot.at(across, 0.05), plot.at(across, 0.95)]), natural="tree_row")
    for across in (0.3, 0.4, 0.6, 0.7):
        sketch.node(plot.at(across, 0.18), amenity="bench")


def market(sketch: Sketch, plot: Plot) -> None:
    """A supermarket and its car park."""
    shop = plot.part(0, 0.55, 1, 1).inset(1)
    sketch.add(
        shop.shape, building="retail", building__levels=2, building__material="metal", roof__shape="flat"
    )
    sketch.node(shop.at(0.5, 0.9), shop="supermarket", name=sketch.names.of("Supermarket"))
    sketch.add(plot.part(0, 0, 1, 0.53).shape, amenity="parking", name=sketch.names.of("Car Park"))


def _courtyard(sketch: Sketch, court: Plot) -> None:
    sketch.add(court.inset(3).shape, landuse="grass")
    for lot in court.inset(6).lots(25, sketch.dice):
        sketch.node(lot.at(sketch.dice.between(0.2, 0.8), sketch.dice.between(0.2, 0.8)), natural="tree")
