"""The baseline that walks at the goal, whatever is in the way."""

from industrynav_ros.core.observation import Decision, Observation
from industrynav_ros.planners.baseline import Baseline
from industrynav_ros.sim.naive import toward


class GreedyPlanner(Baseline):
    def travel(self, observation: Observation) -> Decision:
        action = toward(observation.pose, observation.goal, self.context.protocol)
        return Decision(action, f"Heading straight for the goal, {observation.distance:.1f} m away.")
