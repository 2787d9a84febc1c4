"""The `mapper` planner, the default without a model: an occupancy grid from depth, and A* at every step."""

import cmath
from collections import deque
from collections.abc import Callable

from industrynav_ros.control.actions import Action
from industrynav_ros.navigation.planners.astar import AStar
from industrynav_ros.navigation.planners.base import Baseline, Decision, Observation, PlannerContext
from industrynav_ros.navigation.planners.bumps import BumpMap
from industrynav_ros.navigation.planners.denoising import denoised
from industrynav_ros.navigation.planners.mapper_costs import StrideCosts
from industrynav_ros.navigation.planners.mapper_grid import DepthScan, OccupancyGrid
from industrynav_ros.navigation.planners.searching.orders import UNREADABLE, read_order
from industrynav_ros.world.geometry import place

_WAITS_KEPT = 1000


class MapperPlanner(Baseline):
    needs_coordinates = False

    def __init__(self, context: PlannerContext) -> None:
        super().__init__(context)
        self._map = OccupancyGrid()
        self._bumps = BumpMap(context.protocol, spread=context.protocol.body.radius)
        self._waits: deque[complex] = deque(maxlen=_WAITS_KEPT)
        self._guess: Callable[[Observation], Decision] | None = None

    def decide(self, observation: Observation) -> Decision:
        if observation.goal:
            return super().decide(observation)
        if not self._guess:
            from industrynav_ros.navigation.planners.searching.shapes import ShapeGuesser  # It loads SciPy.

            if not (order := read_order(observation.instruction or "")):
                return Decision(Action.STOP, UNREADABLE, gives_up=True)
            self._guess = ShapeGuesser(self.context, order, observation.pose, self.rng).decide
        return self._guess(observation)

    def travel(self, observation: Observation) -> Decision:
        protocol, pose = self.context.protocol, observation.pose
        self._bumps.learn(observation)
        scan = DepthScan(denoised(observation, protocol.conditions.depth_noise), protocol.body.height)
        self._map.update(scan, observation.step)
        waits = sum(abs(spot - place(pose)) < protocol.body.radius for spot in self._waits)
        costmap = StrideCosts(self.context, self._map, self._bumps, place(pose), waits)
        plan = AStar(protocol, pose, observation.known_goal, costmap.strides).find()
        if not plan.actions:
            return Decision(Action.TURN_LEFT, "The map shows no way on, so looking round.")
        if plan.actions[0] == Action.FORWARD and costmap.may_clear(place(pose), cmath.rect(1, pose.yaw)):
            self._waits.append(place(pose))
            return Decision(Action.STOP, "Something new is in the way. Waiting to see whether it moves.")
        return Decision(plan.actions[0], f"Following {plan.describe()}.")
