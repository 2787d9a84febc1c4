"""A warehouse's movers: their shapes and routes as arrays, and where they are at any time of an episode."""

import math

import numpy as np
import shapely

from industrynav_ros.core.arrays import Flags, Floats, Indices
from industrynav_ros.core.fields import Body
from industrynav_ros.core.pose import Pose, wrap
from industrynav_ros.world.asset import Asset
from industrynav_ros.world.geometry import Points, place, segments, signed_distance, travel_to_segment
from industrynav_ros.world.library import require_warehouse
from industrynav_ros.world.model import World
from industrynav_ros.world.obstacles import footprint, per_world
from industrynav_ros.world.route import Route
from industrynav_ros.world.states import MoverSettings, MoverState, MoverStates

_SPACING = 0.02
_MOST_SAMPLES = 16_384
_MOST_PACE = 6.0

SHUFFLE_SPAN = 600.0
"""Shuffled movers start at some time within this many seconds."""
_SHUFFLE_DRAWS = 64
_SHUFFLE_CLEARANCE = 2.0
_GRACE = np.linspace(0.0, 6.0, 13)
"""Times at which a start must stay clear, so that the body can turn and leave a mover's lane."""
_GRACE_CLEARANCE = 0.2


class Fleet:
    """Shapes and routes. Methods take an array of mover indices, and arrays that broadcast against it."""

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
        tables = [_one_period(route) for route in self.routes]
        self.periods = np.array([route.period for route in self.routes], dtype=float)
        self._lengths = np.array([route.length for route in self.routes], dtype=float)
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

    def is_returning(self, movers: Indices, distances: Floats) -> Flags:
        """Whether these movers retrace an open route, after these distances."""
        return np.asarray(np.mod(distances, self.periods[movers]) > self._lengths[movers])

    def distance(self, movers: Indices, centres: Points, headings: Floats, points: Points) -> Floats:
        """The distance from points to the outlines of movers in these poses; negative inside."""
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


fleet = per_world(Fleet)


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


class Traffic:
    """The movers of one episode. Until a mover is halted, its pose depends on time alone."""

    def __init__(self, world: World, body: Body | None = None, rules: MoverSettings | None = None) -> None:
        body, rules = body or Body(), rules or MoverSettings()
        self.fleet = fleet(world, body.height)
        self._movers, self._rules, self._radius = world.movers, rules, body.radius
        speeds = [getattr(rules, f"{mover.asset.gait}_speed") * mover.speed_factor for mover in world.movers]
        self._cruise = np.array(speeds)
        self.speeds: Floats = self._cruise * (not self._rules.frozen)
        self._anchors = np.array([mover.offset for mover in world.movers], dtype=float)
        self._directions = np.ones(len(world.movers))
        self._departures = np.zeros(len(world.movers))

    @classmethod
    def for_episode(cls, world: World, body: Body, rules: MoverSettings, start: Pose, seed: int) -> "Traffic":
        traffic = cls(world, body, rules)
        if rules.shuffled and len(traffic.fleet.solid):
            traffic._shuffle(place(start), seed)
        return traffic

    def _shuffle(self, start: complex, seed: int) -> None:
        """Begin at a random time at which nobody is near the start, or about to run over it."""
        delays = np.random.default_rng(seed).uniform(0, SHUFFLE_SPAN, _SHUFFLE_DRAWS)
        movers, times = self.fleet.solid[:, None, None], delays[:, None] + _GRACE
        poses = self.fleet.poses(movers, self._anchors[movers] + self._cruise[movers] * times)
        room = self.fleet.distance(movers, *poses, np.array(start)).min(axis=0) - self._radius
        at_once, soon = np.minimum(room[:, 0], _SHUFFLE_CLEARANCE), room.min(axis=1) > _GRACE_CLEARANCE
        self._anchors += self._cruise * delays[np.lexsort((~soon, -at_once))[0]]

    def distances(self, movers: Indices, times: Floats | float) -> Floats:
        """How far along their routes these movers are."""
        under_way = np.maximum(times - self._departures[movers], 0.0)
        return np.asarray(self._anchors[movers] + (self._directions * self.speeds)[movers] * under_way)

    def poses(self, movers: Indices, times: Floats | float) -> tuple[Points, Floats]:
        return self.fleet.poses(movers, self.distances(movers, times))

    def gaps(self, movers: Indices, times: Floats | float, points: Points) -> Floats:
        """The distance from the surface of a body at `points` to that of each mover."""
        return self.fleet.distance(movers, *self.poses(movers, times), points) - self._radius

    def fastest(self, movers: Indices) -> float:
        """The highest speed of any point on these movers."""
        return float((self.speeds * self.fleet.pace)[movers].max(initial=0.0))

    def halt(self, mover: int, time: float, at_least: float) -> None:
        """Stop a mover now, and send it back the way it came after the halt time, or `at_least` seconds."""
        self._anchors[mover] = self.distances(np.array([mover]), time)[0]
        self._directions[mover] *= -1
        self._departures[mover] = time + max(self._rules.halt_time, at_least)

    def table(self, times: Floats) -> Floats:
        """For each time, a row of x, y and yaw for each mover: the poses of `states`, many at once."""
        movers, waiting = np.arange(len(self._movers)), times[:, None] < self._departures
        distances = self.distances(movers, times[:, None])
        centres, headings = self.fleet.poses(movers, distances)
        is_turned = (self._directions < 0) ^ waiting ^ self.fleet.is_returning(movers, distances)
        facing = np.exp(1j * (headings + math.pi * (is_turned & self.fleet.is_person)))
        return np.stack([centres.real, centres.imag, np.angle(facing)], axis=-1)

    def states(self, time: float | Floats) -> tuple[MoverState, ...]:
        movers, waiting = np.arange(len(self._movers)), time < self._departures
        distances = self.distances(movers, time)
        centres, headings = self.fleet.poses(movers, distances)
        for index in np.flatnonzero(self.fleet.is_person):
            reversed_ = (self._directions[index] < 0) != waiting[index]
            returning = self.fleet.routes[index].is_returning(distances[index])
            headings[index] += math.pi * (reversed_ != returning)
        poses = map(Pose, centres.real.tolist(), centres.imag.tolist(), map(wrap, headings.tolist()))
        return tuple(map(MoverState, poses, distances.tolist()))


_undisturbed = per_world(Traffic)


def movers_at(world: World, time: float | Floats) -> MoverStates:
    """Every mover of a warehouse or a city, when nothing disturbs it: at one time, or each at its own."""
    if world.kind == "city":
        return world.trips.at(time) if world.trips else MoverStates.of(())
    return MoverStates.of(_undisturbed(world).states(time))
