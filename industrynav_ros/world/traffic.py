"""Where the movers are at any time of one episode."""

import math

import numpy as np

from industrynav_ros.core.arrays import Floats, Indices
from industrynav_ros.core.body import Body
from industrynav_ros.core.pose import Pose, wrap
from industrynav_ros.world.fleet import fleet
from industrynav_ros.world.geometry import Points, place
from industrynav_ros.world.model import World
from industrynav_ros.world.obstacles import per_world
from industrynav_ros.world.states import MoverSettings, MoverState, MoverStates

SHUFFLE_SPAN = 600.0
"""Shuffled movers start at some time within this many seconds."""
_SHUFFLE_DRAWS = 64
_SHUFFLE_CLEARANCE = 2.0
_GRACE = np.linspace(0.0, 6.0, 13)
"""Times at which a start must stay clear, so that the body can turn and leave a mover's lane."""
_GRACE_CLEARANCE = 0.2


class Traffic:
    """Until a mover is halted, its pose depends on time alone."""

    def __init__(self, world: World, body: Body | None = None, rules: MoverSettings | None = None) -> None:
        body, rules = body or Body(), rules or MoverSettings()
        self.fleet = fleet(world, body.height)
        self._movers, self._rules, self._radius = world.movers, rules, body.radius
        self._cruise = np.array(
            [getattr(self._rules, f"{mover.asset.gait}_speed") * mover.speed_factor for mover in world.movers]
        )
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
        """From the surface of a body at `points` to each mover's."""
        return self.fleet.distance(movers, *self.poses(movers, times), points) - self._radius

    def fastest(self, movers: Indices) -> float:
        """The highest speed of any point on these movers."""
        return float((self.speeds * self.fleet.pace)[movers].max(initial=0.0))

    def halt(self, mover: int, time: float, at_least: float) -> None:
        """Stop a mover now, and send it back the way it came after the halt time, or `at_least` seconds."""
        self._anchors[mover] = self.distances(np.array([mover]), time)[0]
        self._directions[mover] *= -1
        self._departures[mover] = time + max(self._rules.halt_time, at_least)

    def states(self, time: float | Floats) -> tuple[MoverState, ...]:
        movers, waiting = np.arange(len(self._movers)), time < self._departures
        distances = self.distances(movers, time)
        centres, headings = self.fleet.poses(movers, distances)
        for index in np.flatnonzero(self.fleet.is_person):
            reversed_ = (self._directions[index] < 0) != waiting[index]
            headings[index] += math.pi * (
                reversed_ != self.fleet.routes[index].is_returning(distances[index])
            )
        return tuple(
            MoverState(Pose(centre.real, centre.imag, wrap(heading)), walked)
            for centre, heading, walked in zip(
                centres.tolist(), headings.tolist(), distances.tolist(), strict=True
            )
        )


def movers_at(world: World, time: float | Floats) -> MoverStates:
    """Every mover of a warehouse or a city, when nothing disturbs it: at one time, or each at its own."""
    if world.kind == "city":
        return world.trips.at(time) if world.trips else MoverStates.of(())
    return MoverStates.of(_undisturbed(world).states(time))


@per_world
def _undisturbed(world: World) -> Traffic:
    return Traffic(world)
