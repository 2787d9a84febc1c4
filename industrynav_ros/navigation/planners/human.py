"""A person drives, with the camera and the facts that a model gets."""

import math

from industrynav_ros.control.actions import Cause
from industrynav_ros.navigation.observation import Decision, Observation
from industrynav_ros.navigation.planners.base import Planner
from industrynav_ros.navigation.planners.window import the_window

_COMPASS = ("east", "north", "west", "south")


class HumanPlanner(Planner):
    def decide(self, observation: Observation) -> Decision:
        images = [image for image in (observation.rgb, observation.top_down) if image is not None]
        return Decision(the_window().ask(images, self._facts(observation)), "Chosen at the keyboard.")

    def _facts(self, observation: Observation) -> str:
        (x, y, yaw), goal = observation.pose, observation.goal
        quarters = math.degrees(yaw) / 90
        on_axis = abs(quarters - round(quarters)) < 1e-6
        heading = (
            _COMPASS[round(quarters) % 4] if on_axis else f"{math.degrees(yaw):.0f} degrees left of east"
        )
        vetoed = observation.history and observation.history[-1].cause is Cause.VETO
        return (
            f"Step {observation.step + 1} of {self.context.protocol.max_steps}. x runs east, and y north.\n"
            f"You are at ({x:.1f}, {y:.1f}), facing {heading}."
            f"{' The shield vetoed your forward.' if vetoed else ''}\n"
            f"The goal is at ({goal.x:.1f}, {goal.y:.1f}), {observation.distance:.1f} m away."
        )
