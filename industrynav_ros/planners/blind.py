"""The baseline with no camera: it remembers its bumps and replans."""

import math
from collections.abc import Iterator

from industrynav_ros.core.actions import Action
from industrynav_ros.core.observation import Decision, Observation
from industrynav_ros.planners.base import PlannerContext
from industrynav_ros.planners.baseline import Baseline
from industrynav_ros.planners.bumps import Bumps
from industrynav_ros.planners.wayfinder import Wayfinder

_WALL_STRIDES = 1.0
"""How far a wall is expected to go on from a bump."""
_DOUBT_COST = 5.0
"""In steps, for each factor of e against a forward going as planned."""
_LEAST_CHANCE = 0.05
"""Any bump may have been a mover's."""


class BlindPlanner(Baseline):
    def __init__(self, context: PlannerContext) -> None:
        super().__init__(context)
        self._bumps = Bumps(context.protocol, _WALL_STRIDES * context.protocol.stride)

    def travel(self, observation: Observation) -> Decision:
        self._bumps.learn(observation)
        way = Wayfinder(self.context.protocol, observation.pose, observation.goal, self._strides).find()
        action = way.actions[0] if way.actions else Action.FORWARD
        return Decision(action, f"Following {way.describe()}, round {len(self._bumps)} remembered bumps.")

    def _strides(self, position: complex, direction: complex) -> Iterator[tuple[float, float]]:
        walls = list(self._bumps.ahead(position, direction))
        yield self.context.protocol.stride, sum(_cost_of_trying(1 - chance) for _, chance in walls)
        # Running into a wall on purpose is the only way to a goal that lies between whole strides.
        yield from ((distance, _cost_of_trying(chance)) for distance, chance in walls if chance > 0.3)


def _cost_of_trying(chance: float) -> float:
    return -_DOUBT_COST * math.log(max(chance, _LEAST_CHANCE))
