"""The strategy `point`: the model points at the floor where the robot should go."""

import math
from collections.abc import Mapping
from dataclasses import replace

from industrynav_ros.control.actions import Action
from industrynav_ros.control.intents import Intent, Pixel, Waypoint
from industrynav_ros.models.backend import Message, Reply
from industrynav_ros.navigation.planners.base import Decision, Observation
from industrynav_ros.navigation.planners.replies import read_intent
from industrynav_ros.navigation.planners.strategies.base import Strategy
from industrynav_ros.navigation.planners.strategies.floor import free_ways, place_of
from industrynav_ros.navigation.planners.strategies.paper import POINTING_REMINDER, pointing_answers


class Pointing(Strategy):
    """A controller drives to the point. Without one, the point becomes the action that leads towards it."""

    uses_depth = True
    reminder = f"{POINTING_REMINDER} Both numbers of a pixel lie between 0 and 1."

    def messages(self, observation: Observation) -> list[Message]:
        return [self.message(self.prompt.render(observation), observation.rgb, observation.top_down)]

    def answers(self, observation: Observation) -> Mapping[str, Intent]:
        offered = pointing_answers(self.context.agent.image)
        steps = {text: self._step_towards(intent, observation) for text, intent in offered.items()}
        return {text: step for text, step in steps.items() if step}

    def read(self, reply: Reply, observation: Observation) -> Decision | None:
        decision = read_intent(reply)
        if decision and decision.action and (step := self._step_towards(decision.action, observation)):
            return replace(decision, action=step)
        return None

    def could_mean(self, reply: Reply, intent: Intent | None) -> bool:
        said = decision.action if (decision := read_intent(reply)) else None
        if isinstance(said, Action | None) or self.context.protocol.is_continuous:
            return repr(said) == repr(intent)  # As texts, since a point may hold a NaN.
        return intent in (None, Action.FORWARD, _turn_towards(said))

    def _step_towards(self, intent: Intent, observation: Observation) -> Intent | None:
        """A forward if that is free and leads there, or else a turn. None for a point that is nowhere."""
        protocol = self.context.protocol
        if isinstance(intent, Action) or protocol.is_continuous:
            return intent
        if (place := place_of(intent, observation, protocol)) is None:
            return None
        leads_there = place.x > protocol.stride / 2 and abs(math.atan2(place.y, place.x)) <= protocol.turn / 2
        is_free = free_ways(observation, protocol.body, [0.0])[0] >= protocol.stride
        return Action.FORWARD if leads_there and is_free else _turn_towards(intent)


def _turn_towards(point: Pixel | Waypoint) -> Action:
    is_to_the_right = point.u > 0.5 if isinstance(point, Pixel) else point.left < 0
    return Action.TURN_RIGHT if is_to_the_right else Action.TURN_LEFT
