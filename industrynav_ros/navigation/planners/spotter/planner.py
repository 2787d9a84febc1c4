"""The `spotter` planner. It has no map, but knows the class, colour and text of what is large in view."""

from dataclasses import replace
from functools import partial

import shapely

from industrynav_ros.control.actions import Action
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.navigation.instructions.wording import VEHICLES
from industrynav_ros.navigation.planners.base import Decision, Observation, Planner, PlannerContext
from industrynav_ros.navigation.planners.searching.explorer import Explorer
from industrynav_ros.navigation.planners.searching.orders import UNREADABLE, Leg, Order, Sought, read_order
from industrynav_ros.navigation.planners.searching.routes import RouteFollower
from industrynav_ros.navigation.planners.searching.targets import Target
from industrynav_ros.navigation.planners.spotter.errands import Errands
from industrynav_ros.navigation.planners.spotter.memory import Memory
from industrynav_ros.navigation.planners.spotter.sight import spot

_SIGN_SIGHT, _VEHICLE_SIGHT = 0.027, 0.037
"""Metres for each pixel of focal length. Floor that was in view from so near counts as searched."""
_DRIVING_MARGIN = 0.3
"""Metres from a closed zone, since the controller does not keep to the straight line."""


class SpotterPlanner(Planner):
    privileged = True

    def __init__(self, context: PlannerContext) -> None:
        if context.world is None:
            raise InputError("The spotter needs a simulated world. On a robot, choose another planner.")
        if context.protocol.conditions.drift:
            raise InputError("The spotter needs its true pose to be told what it sees. Run it without drift.")
        self._spot = partial(spot, context.world)
        super().__init__(replace(context, world=None, key=None))
        self._memory = Memory(_DRIVING_MARGIN if context.protocol.is_continuous else 0.0)
        self._explorer: Explorer
        self._job: Errands | RouteFollower | None = None
        self._has_begun = False

    def decide(self, observation: Observation) -> Decision:
        if not self._has_begun:
            self._begin(read_order(observation.instruction or "") or Order(), observation.pose)
        self._memory.add(self._spot(observation))
        self._explorer.update(observation)
        if observation.goal:
            return self._go_to(observation.goal)
        if not self._job:
            return Decision(Action.STOP, UNREADABLE, gives_up=True)
        return self._job.decide(observation.pose)

    def _begin(self, order: Order, start: Pose) -> None:
        seeks_a_vehicle = any(sought.label in VEHICLES for sought in order.stops)
        sight = (_VEHICLE_SIGHT if seeks_a_vehicle else _SIGN_SIGHT) * self.context.protocol.intrinsics.fx
        self._explorer, self._has_begun = Explorer(self.context, sight, self._memory.forbids), True
        if order.legs:
            self._job = RouteFollower(order.legs, start, self._landmarks, self._explorer)
        elif order.stops:
            self._job = Errands(order.stops, self._memory, self._explorer)

    def _landmarks(self, sought: Sought, leg: Leg, start: Pose) -> list[Target]:
        return self._memory.targets(sought)

    def _go_to(self, goal: Point) -> Decision:
        area = shapely.Point(goal).buffer(self.context.protocol.goal_radius)
        if self._explorer.is_in(area):
            return Decision(Action.STOP, "At the goal.")
        if move := self._explorer.go_to(area):
            return Decision(move, "Going to the goal.")
        return Decision(self._explorer.search(), "The map shows no way to the goal, so looking further.")
