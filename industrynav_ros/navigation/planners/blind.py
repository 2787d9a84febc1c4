"""The `blind` planner, which replans with A* round its collisions."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import replace

from industrynav_ros.control.actions import Action, Result
from industrynav_ros.core.pose import Point
from industrynav_ros.navigation.planners.astar import ActionPlan, AStar
from industrynav_ros.navigation.planners.base import Baseline, Decision, Observation, PlannerContext
from industrynav_ros.navigation.planners.bumps import BumpMap
from industrynav_ros.navigation.planners.searching.habits import budget_spent, guess_points
from industrynav_ros.navigation.planners.searching.orders import UNREADABLE, read_order
from industrynav_ros.world.geometry import place

_WALL_STRIDES = 1.0
"""How far a wall is expected to go on from a bump."""
_DOUBT_COST = 5.0
"""In steps, for each factor of e against a forward going as planned."""
_LEAST_CHANCE = 0.05
"""Any bump may have been a mover's."""
_WORK_A_STEP, _MOST_WORK_SAVED = 1_000, 50_000
"""What searching may take, in tests against a bump. Each bump makes a search wider and dearer."""
_WORK_A_STATE = 15
"""Besides its tests."""
_LIKELY = 0.3
_NO_PLAN = ActionPlan((), complete=False)


class BlindPlanner(Baseline):
    needs_coordinates = False

    def __init__(self, context: PlannerContext) -> None:
        super().__init__(context)
        self._bumps = BumpMap(context.protocol, _WALL_STRIDES * context.protocol.stride)
        self._plan, self._allowance = _NO_PLAN, _MOST_WORK_SAVED
        self._guesses: list[Point] = []
        self._reached = 0

    def decide(self, observation: Observation) -> Decision:
        """For a job in words it walks to one guess after another. Each gets an equal share of the budget."""
        if observation.goal:
            return super().decide(observation)
        protocol = self.context.protocol
        if not self._guesses:
            if not (order := read_order(observation.instruction or "")):
                return Decision(Action.STOP, UNREADABLE, gives_up=True)
            self._guesses = guess_points(order, observation.pose, protocol.stride, self.rng)
        for guess in self._guesses[self._reached :]:
            is_late = budget_spent(observation, protocol) > 0.9 * (self._reached + 1) / len(self._guesses)
            if not is_late and observation.pose.distance_to(guess) > protocol.goal_radius:
                return self.travel(replace(observation, goal=guess))
            self._reached, self._plan = self._reached + 1, _NO_PLAN
            if len(self._guesses) - self._reached < (observation.stops_left or 1):  # It is no mere turn.
                break
        return Decision(Action.STOP, "As near to the best guess as it gets.")

    def travel(self, observation: Observation) -> Decision:
        self._bumps.learn(observation)
        self._allowance = min(self._allowance + _WORK_A_STEP, _MOST_WORK_SAVED)
        if not (plan := self._rest_of_plan(observation)):
            search = AStar(self.context.protocol, observation.pose, observation.known_goal, self._strides)
            work_a_state = _WORK_A_STATE + len(self._bumps)
            plan = search.find(self._allowance // work_a_state)
            self._allowance -= plan.states_searched * work_a_state
        self._plan = plan
        action = plan.actions[0] if plan.actions else Action.FORWARD
        ahead = self._bumps.ahead(place(observation.pose), cmath.rect(1, observation.pose.yaw))
        if action == Action.FORWARD and any(chance > _LIKELY for _, chance in ahead):
            self._plan = _NO_PLAN  # It may count on that wall, so getting through would be news too.
        return Decision(action, f"Following {plan.describe()}, round {len(self._bumps)} remembered bumps.")

    def _rest_of_plan(self, observation: Observation) -> ActionPlan | None:
        """The remaining actions if the last step went as planned, which saves a new search."""
        if len(self._plan.actions) < 2:
            return None
        last = observation.history[-1]
        as_planned = last.action == self._plan.actions[0] and last.result == Result.DONE
        return ActionPlan(self._plan.actions[1:], self._plan.complete) if as_planned else None

    def _strides(self, position: complex, direction: complex) -> Iterator[tuple[float, float]]:
        walls = list(self._bumps.ahead(position, direction))
        yield self.context.protocol.stride, sum(_cost_of_trying(1 - chance) for _, chance in walls)
        # Running into a wall on purpose is the only way to a goal that lies between whole strides.
        yield from ((distance, _cost_of_trying(chance)) for distance, chance in walls if chance > _LIKELY)


def _cost_of_trying(chance: float) -> float:
    return -_DOUBT_COST * math.log(max(chance, _LEAST_CHANCE))
