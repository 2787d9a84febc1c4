"""A warehouse's movers: their shapes and routes as arrays, and where they are at any time of an episode."""

import math
from typing import NamedTuple

import numpy as np
import shapely

from industrynav_ros.core.arrays import Flags, Floats, Indices
from industrynav_ros.core.fields import Body
from industrynav_ros.core.pose import Pose
from industrynav_ros.world.asset import Asset
from industrynav_ros.world.geometry import (
    Points,
    distance_to_sides,
    place,
    segments,
    signed_distance,
    travel_to_segment,
)
from industrynav_ros.world.library import require_warehouse
from industrynav_ros.world.model import World
from industrynav_ros.world.obstacles import footprint, per_world
from industrynav_ros.world.route import Route
from industrynav_ros.world.states import MoverSettings, MoverStates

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

Movers = Indices | slice
EVERY = slice(None)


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
        low = self._tails.real.min(axis=1) + 1j * self._tails.imag.min(axis=1)
        high = self._tails.real.max(axis=1) + 1j * self._tails.imag.max(axis=1)
        self._box_centres, self._box_halves = (low + high) / 2, (high - low) / 2
        tables = [_one_period(route) for route in self.routes]
        self.periods = np.array([route.period for route in self.routes], dtype=float)
        self._lengths = np.array([route.length for route in self.routes], dtype=float)
        self._counts = np.array([len(table) - 1 for table in tables], dtype=np.intp)
        self._firsts = np.cumsum(self._counts + 1) - self._counts - 1
        x, y, self._headings = np.concatenate([np.empty((0, 3)), *tables]).T.copy()
        self._centres: Points = x + 1j * y
        self._moves: Points = np.diff(self._centres)
        self._turns = np.diff(self._headings)
        self._tables = list(
            zip(self.periods.tolist(), self._counts.tolist(), self._firsts.tolist(), strict=True)
        )
        turns = np.array([np.abs(np.diff(table[:, 2])).max() for table in tables], dtype=float)
        self.pace: Floats = np.minimum(1 + self.reach * turns * self._counts / self.periods, _MOST_PACE)
        """How much faster than its origin a mover's outline swings in the sharpest bend."""

    def poses(self, movers: Movers, distances: Floats) -> tuple[Points, Floats]:
        """Centres and outbound headings at these distances along the routes."""
        row, share = self._samples(movers, distances)
        centres = self._centres.take(row) + share * self._moves.take(row)
        return centres, self._headings.take(row) + share * self._turns.take(row)

    def centres(self, movers: Movers, distances: Floats) -> Points:
        row, share = self._samples(movers, distances)
        return np.asarray(self._centres.take(row) + share * self._moves.take(row))

    def centre(self, mover: int, distance: float) -> complex:
        """For one mover, plain numbers are several times quicker than arrays."""
        period, count, first = self._tables[mover]
        samples: float = distance / period % 1.0 * count
        whole = int(samples) if samples < count else count - 1
        before: complex = self._centres.item(first + whole)
        move: complex = self._moves.item(first + whole)
        return before + (samples - whole) * move

    def _samples(self, movers: Movers, distances: Floats) -> tuple[Indices, Floats]:
        """The row of the sample before each distance, and the share of the way to the next."""
        laps, counts = distances / self.periods[movers], self._counts[movers]
        samples = (laps - np.floor(laps)) * counts
        whole = np.minimum(samples.astype(np.intp), counts - 1)
        return whole + self._firsts[movers], samples - whole

    def is_returning(self, movers: Movers, distances: Floats) -> Flags:
        """Whether these movers retrace an open route, after these distances."""
        return np.asarray(np.mod(distances, self.periods[movers]) > self._lengths[movers])

    def distance(self, movers: Indices, centres: Points, headings: Floats, points: Points) -> Floats:
        """The distance from points to the outlines of movers in these poses; negative inside."""
        return self.local_distance(movers, (points - centres) * np.exp(-1j * headings))

    def box_distance(self, movers: Indices, local: Points) -> Floats:
        """No more than the distance to the outlines, from points in the movers' own frames."""
        offsets, halves = local - self._box_centres[movers], self._box_halves[movers]
        return np.asarray(np.maximum(np.abs(offsets.real) - halves.real, np.abs(offsets.imag) - halves.imag))

    def local_distance(self, movers: Indices, local: Points, is_outside: bool = False) -> Floats:
        """`distance`, from points in the movers' own frames. It is quicker if all are known to be outside."""
        measure = distance_to_sides if is_outside else signed_distance
        return measure(local[..., None], self._tails[movers], self._spans[movers])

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


def _wrapped(angles: Floats) -> Floats:
    """`wrap` for an array. Taking off double turns first keeps it exact, and a half turn's sign the same."""
    rest = np.fmod(angles, 2 * math.tau)
    return np.asarray(rest - math.tau * np.rint(rest / math.tau))


class Timetable(NamedTuple):
    """Each mover stands at its anchor until its departure, and then goes along its route at its rate."""

    anchors: Floats
    rates: Floats
    departures: Floats

    def distances(self, which: Movers | tuple[Indices, ...], times: Floats | float) -> Floats:
        under_way = np.maximum(times - self.departures[which], 0.0)
        return self.anchors[which] + self.rates[which] * under_way


class Traffic:
    """The movers of one episode. Until a mover is halted, its pose depends on time alone."""

    def __init__(self, world: World, body: Body | None = None, rules: MoverSettings | None = None) -> None:
        body, rules = body or Body(), rules or MoverSettings()
        self.fleet = fleet(world, body.height)
        self._rules, self._radius = rules, body.radius
        speeds = [getattr(rules, f"{mover.asset.gait}_speed") * mover.speed_factor for mover in world.movers]
        self._cruise = np.array(speeds)
        self.speeds: Floats = self._cruise * (not self._rules.frozen)
        offsets = np.array([mover.offset for mover in world.movers], dtype=float)
        self.timetable = Timetable(offsets, self.speeds, np.zeros(len(offsets)))
        """A halt makes a new one, so whoever keeps the old one can still look back."""
        self._is_reversed = np.zeros(len(offsets), dtype=bool)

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
        anchors = self.timetable.anchors
        poses = self.fleet.poses(movers, anchors[movers] + self._cruise[movers] * times)
        room = self.fleet.distance(movers, *poses, np.array(start)).min(axis=0) - self._radius
        at_once, soon = np.minimum(room[:, 0], _SHUFFLE_CLEARANCE), room.min(axis=1) > _GRACE_CLEARANCE
        delay = delays[np.lexsort((~soon, -at_once))[0]]
        self.timetable = self.timetable._replace(anchors=anchors + self._cruise * delay)

    def distances(self, movers: Indices, times: Floats | float) -> Floats:
        """How far along their routes these movers are."""
        return self.timetable.distances(movers, times)

    def centre(self, mover: int, time: float) -> complex:
        anchors, rates, departures = self.timetable
        distance, under_way = anchors.item(mover), time - departures.item(mover)
        if under_way > 0:
            distance += rates.item(mover) * under_way
        return self.fleet.centre(mover, distance)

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
        anchors, rates, departures = (column.copy() for column in self.timetable)
        anchors[mover] = self.distances(np.array([mover]), time)[0]
        rates[mover] *= -1
        departures[mover] = time + max(self._rules.halt_time, at_least)
        self.timetable = Timetable(anchors, rates, departures)
        self._is_reversed[mover] ^= True

    def table(self, times: Floats) -> Floats:
        """For each time, a row of x, y and yaw for each mover: the poses of `states`, many at once."""
        _, centres, yaws = self._everyone(times[:, None])
        return np.stack([centres.real, centres.imag, np.angle(np.exp(1j * yaws))], axis=-1)

    def states(self, time: float | Floats) -> MoverStates:
        """At one time, or each mover at its own."""
        return MoverStates(self.states_at_each(np.reshape(time, (1, -1)))[0])

    def states_at_each(self, times: Floats) -> Floats:
        """The table of `states` for each row of `times`."""
        distances, centres, yaws = self._everyone(times)
        tables = np.zeros((*centres.shape, 5))
        tables[..., 0], tables[..., 1] = centres.real, centres.imag
        tables[..., 2], tables[..., 3] = _wrapped(yaws), distances
        return tables

    def _everyone(self, times: float | Floats) -> tuple[Floats, Points, Floats]:
        """Distances along the routes, centres and yaws. People face the way they go, and vehicles back up."""
        distances = self.timetable.distances(EVERY, times)
        centres, yaws = self.fleet.poses(EVERY, distances)
        is_waiting = times < self.timetable.departures
        is_turned = self._is_reversed ^ is_waiting ^ self.fleet.is_returning(EVERY, distances)
        yaws[is_turned & self.fleet.is_person] += math.pi
        return distances, centres, yaws


_undisturbed = per_world(Traffic)


def movers_at(world: World, time: float | Floats) -> MoverStates:
    """Every mover of a warehouse or a city, when nothing disturbs it: at one time, or each at its own."""
    if world.kind == "city":
        return world.trips.at(time) if world.trips else MoverStates.of(())
    return _undisturbed(world).states(time)
