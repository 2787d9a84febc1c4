"""The shapes and routes of a world's movers, as arrays that answer for all of them at once."""

import math

import numpy as np
import shapely

from industrynav_ros.core.arrays import Floats, Indices
from industrynav_ros.world.asset import Asset
from industrynav_ros.world.geometry import Points, segments, signed_distance, travel_to_segment
from industrynav_ros.world.library import require_warehouse
from industrynav_ros.world.model import World
from industrynav_ros.world.obstacles import footprint, per_world
from industrynav_ros.world.route import Route

_SPACING = 0.02
_MOST_SAMPLES = 16_384
_MOST_PACE = 6.0


class Fleet:
    """Methods take an array of mover indices, and arrays that broadcast against it."""

    def __init__(self, world: World, height: float) -> None:
        self.routes = [mover.route for mover in require_warehouse(world).movers if mover.route]
        assets = [mover.asset for mover in world.movers]
        self.labels = [asset.label for asset in assets]
        self.is_person = np.array([asset.gait == "worker" for asset in assets], dtype=bool)
        self.shapes = np.array([_shape(asset, height) for asset in assets], dtype=object)
        self.solid = np.flatnonzero(~shapely.is_empty(self.shapes))
        """The movers that this body can touch."""
        self._tails, self._spans = _padded_sides(list(self.shapes))
        self.reach: Floats = np.abs(self._tails).max(axis=1)
        """The radius about its origin that holds each mover."""
        self._tabulate(self.routes)

    def _tabulate(self, routes: list[Route]) -> None:
        tables = [_one_period(route) for route in routes]
        self.periods = np.array([route.period for route in routes], dtype=float)
        self._counts = np.array([len(table) - 1 for table in tables], dtype=np.intp)
        self._firsts = np.cumsum(self._counts + 1) - self._counts - 1
        x, y, self._headings = np.concatenate([np.empty((0, 3)), *tables]).T.copy()
        self._centres = x + 1j * y
        turns = np.array([np.abs(np.diff(table[:, 2])).max() for table in tables], dtype=float)
        self.pace: Floats = np.minimum(1 + self.reach * turns * self._counts / self.periods, _MOST_PACE)
        """How much faster than its origin a mover's outline swings in the sharpest bend."""

    def poses(self, movers: Indices, distances: Floats) -> tuple[Points, Floats]:
        """Centres and outbound headings at these distances along the routes."""
        samples = np.mod(distances / self.periods[movers], 1.0) * self._counts[movers]
        whole = np.minimum(samples.astype(np.intp), self._counts[movers] - 1)
        share, row = samples - whole, whole + self._firsts[movers]
        centre, heading = self._centres[row], self._headings[row]
        return (
            centre + share * (self._centres[row + 1] - centre),
            heading + share * (self._headings[row + 1] - heading),
        )

    def distance(self, movers: Indices, centres: Points, headings: Floats, points: Points) -> Floats:
        """From points to the outlines of movers in these poses; negative inside."""
        local = (points - centres) * np.exp(-1j * headings)
        return signed_distance(local[..., None], self._tails[movers], self._spans[movers])

    def travel(
        self, movers: Indices, headings: Floats, offsets: Points, directions: Points, radius: float
    ) -> Floats:
        """How far discs at `offsets` from the movers' centres go before touching them."""
        to_local = np.exp(-1j * headings)
        starts, directions = (offsets * to_local)[..., None], (directions * to_local)[..., None]
        travels = travel_to_segment(starts, directions, radius, self._tails[movers], self._spans[movers])
        return np.asarray(travels.min(axis=-1))


@per_world
def fleet(world: World, height: float) -> Fleet:
    return Fleet(world, height)


def _shape(asset: Asset, height: float) -> shapely.Geometry:
    shape = footprint(asset, height)
    if asset.gait == "worker":  # People turn round on the spot, which must not sweep them into anything.
        shape = shapely.union(shape, shapely.transform(shape, np.negative))
    return shapely.simplify(shape, 1e-6)


def _padded_sides(shapes: list[shapely.Geometry]) -> tuple[Points, Points]:
    """A row of sides for each shape, filled up with sides of no length at one of its corners."""
    sides = [segments([shape]) for shape in shapes]
    tails = np.zeros((len(shapes), max([1, *(len(tail) for tail, _, _ in sides)])), dtype=complex)
    spans = np.zeros_like(tails)
    for row, (tail, span, _) in enumerate(sides):
        tails[row] = np.resize(tail, tails.shape[1])
        spans[row, : len(span)] = span
    return tails, spans


def _one_period(route: Route) -> Floats:
    """Evenly spaced poses. Their count is odd, so that one lies at the far end of an open route."""
    intervals = 2 * math.ceil(min(route.period / _SPACING, _MOST_SAMPLES) / 2)
    table = route.poses(np.linspace(0, route.period, intervals + 1))
    table[:, 2] = np.unwrap(table[:, 2])
    return table
