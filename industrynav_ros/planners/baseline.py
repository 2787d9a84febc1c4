"""What the built-in planners without a model share."""

from abc import abstractmethod

from industrynav_ros.core.actions import Action
from industrynav_ros.core.observation import Decision, Observation
from industrynav_ros.planners.base import Planner


class Baseline(Planner):
    """Stops at the goal, which matters where only a stop ends an episode."""

    def decide(self, observation: Observation) -> Decision:
        if observation.distance <= self.context.protocol.goal_radius:
            return Decision(Action.STOP, "At the goal.")
        return self.travel(observation)

    @abstractmethod
    def travel(self, observation: Observation) -> Decision:
        """Choose an action while the goal is not yet reached."""
