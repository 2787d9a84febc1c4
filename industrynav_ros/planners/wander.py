"""The baseline that marks the bottom of the scale."""

from industrynav_ros.core.actions import Action
from industrynav_ros.core.observation import Decision, Observation
from industrynav_ros.planners.baseline import Baseline

_MOVES = (Action.FORWARD, Action.TURN_LEFT, Action.TURN_RIGHT)


class RandomPlanner(Baseline):
    def travel(self, observation: Observation) -> Decision:
        return Decision(_MOVES[self.rng.integers(len(_MOVES))], "Drawn at random.")
