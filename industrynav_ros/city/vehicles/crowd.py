"""The movers of a vehicle simulation. Each has its own clock, which stops while its way is blocked.

Recorded traffic knows nothing of the cars that users drive, so it is made to queue behind them here.
"""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from industrynav_ros.city.vehicles.motion import Spot
from industrynav_ros.city.vehicles.solids import Prisms
from industrynav_ros.core.arrays import Flags, Floats, Indices
from industrynav_ros.world.asset import Asset
from industrynav_ros.world.geometry import Points
from industrynav_ros.world.model import World
from industrynav_ros.world.states import MoverStates
from industrynav_ros.world.traffic import movers_at

_HEADWAY = 1.0
"""Metres that are left between bumpers, at least."""
_HALF_LANE = 1.6

BROAD_PHASE_PERIOD = 0.1
"""Seconds between broad phases, which place all movers. In between, the near ones are interpolated."""
LONGEST_DELAY = 60.0
"""A city's mover that is this many seconds late jumps to where it should be, as SUMO's do in a jam."""


class Leader(NamedTuple):
    centre: complex
    reach: float
    heading: float | None = None
    """If it has one, only those who go its way wait for it. Crossing traffic runs into it."""


def queued(centres: Points, steps: Points, reach: Floats, leaders: Sequence[Leader]) -> Flags:
    """The movers whose next step would close up to a leader, or to a mover that waits for one."""
    waiting, ahead = np.zeros(len(centres), bool), list(leaders)
    going = np.flatnonzero((steps != 0) & ~np.isnan(reach))
    while ahead:
        found = going[_follows(ahead.pop(), centres[going], steps[going], reach[going]) & ~waiting[going]]
        waiting[found] = True
        ahead += map(Leader, centres[found].tolist(), reach[found].tolist())
    return waiting


def _follows(leader: Leader, centres: Points, steps: Points, reach: Floats) -> Flags:
    lengths = np.abs(steps)
    backwards = steps.conj() / lengths
    seen = (leader.centre - centres) * backwards
    close = (seen.real > 0) & (seen.real < reach + leader.reach + _HEADWAY + lengths)
    in_line = np.abs(seen.imag) < np.minimum((reach + leader.reach) / 2, _HALF_LANE)
    same_way = leader.heading is None or (cmath.rect(1, leader.heading) * backwards).real > 0.7
    return np.asarray(close & in_line & same_way)


class Crowd:
    def __init__(self, world: World, time: float) -> None:
        self._world = world
        assets = [mover.asset for mover in world.movers]
        shapes = {asset: Prisms.of(asset.colliders) for asset in set(assets)}
        reach = {asset: _reach(asset) for asset in shapes}
        self._shapes = [shapes[asset] for asset in assets]
        self.reach: Floats = np.array([reach[asset] for asset in assets], dtype=float)
        """NaN for a mover that nothing can touch, such as a signal's light."""
        self.top = max((float(shape.tops.max(initial=0)) for shape in shapes.values()), default=0.0)
        self.first_owner = len(world.things) + 1
        self._clocks = np.full(len(assets), time, dtype=float)
        self._time = time
        self._queued: Flags = np.zeros(len(assets), bool)
        self._blocked: set[int] = set()
        self._snapshot: tuple[Floats, Floats, Floats] | None = None

    def states(self, ahead: float = 0.0) -> MoverStates:
        return movers_at(self._world, self._clocks + ahead)

    def advance(self, dt: float, blocked: list[int]) -> None:
        steps = dt * ~self._queued
        steps[blocked] = 0.0
        self._clocks += steps
        self._time += dt
        self._blocked.update(blocked)

    def reset_broad_phase(self) -> None:
        self._snapshot = None

    def broad_phase(self, cars: list[Leader]) -> None:
        self._snapshot = None
        if self._world.kind == "city":
            self._catch_up()
            self._line_up(cars)
        self._blocked.clear()

    def _catch_up(self) -> None:
        """Whoever was held up is back in step with the signals by its next trip."""
        late = self._time - self._clocks
        if late.max(initial=0.0) > 0:
            unseen = ~(self.states().present | movers_at(self._world, self._time).present)
            self._clocks[unseen | (late > LONGEST_DELAY)] = self._time

    def _line_up(self, cars: list[Leader]) -> None:
        self._queued[:] = False
        if cars or self._blocked:
            _, poses, change = self._interpolation()
            centres, steps = (table[:, 0] + 1j * table[:, 1] for table in (poses, change))
            stuck = [Leader(centres[mover], self.reach[mover]) for mover in self._blocked]
            self._queued = queued(centres, steps, self.reach, [*cars, *stuck])

    def near(self, spot: Spot, reach: float) -> Indices:
        """The movers that may come within `reach` of a spot before the next broad phase."""
        if spot.z - reach > self.top:
            return np.zeros(0, np.intp)
        _, poses, change = self._interpolation()
        away = np.hypot(poses[:, 0] - spot.xy.real, poses[:, 1] - spot.xy.imag)
        return np.flatnonzero(away < reach + self.reach + np.hypot(change[:, 0], change[:, 1]))

    def prisms(self, movers: Indices, ahead: float = 0.0) -> Prisms:
        clocks, poses, change = self._interpolation()
        shares = (self._clocks[movers] + ahead * ~self._queued[movers] - clocks[movers]) / BROAD_PHASE_PERIOD
        spots = np.zeros((len(movers), 4))
        spots[:, :3] = poses[movers] + change[movers] * shares[:, None]
        return Prisms.arranged([self._shapes[mover] for mover in movers], spots, movers + self.first_owner)

    def _interpolation(self) -> tuple[Floats, Floats, Floats]:
        """The clocks and poses at the latest broad phase, and how the poses change until the next."""
        if self._snapshot is None:
            poses = self.states().poses
            change = np.nan_to_num(self.states(BROAD_PHASE_PERIOD).poses - poses)
            change[:, 2] -= math.tau * np.rint(change[:, 2] / math.tau)
            self._snapshot = self._clocks.copy(), poses, change
        return self._snapshot


def _reach(asset: Asset) -> float:
    return max((math.hypot(*corner) for part in asset.colliders for corner in part.outline), default=math.nan)
