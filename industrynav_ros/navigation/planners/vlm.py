"""The `vlm` planner: image, odometry and history in, reasoning and an action or a point out."""

import json
from collections.abc import Iterable

from industrynav_ros.control.actions import Action
from industrynav_ros.control.intents import Intent, Pixel, Waypoint
from industrynav_ros.core.camera import Rgb
from industrynav_ros.core.errors import InputError
from industrynav_ros.models.connect import chooses_by_likelihood
from industrynav_ros.navigation.intents import described, intent_data
from industrynav_ros.navigation.planners.base import Decision, Observation, Planner, PlannerContext
from industrynav_ros.navigation.planners.prompt import Prompt
from industrynav_ros.navigation.planners.replies import read_decision, read_intent

_REMINDER = (
    'Your reply must be one JSON object with the keys "reasoning" and "action". '
    f"The action must be exactly one of: {', '.join(Action)}."
)
_POINTING_REMINDER = (
    'Your reply must be one JSON object with the key "reasoning" and one more: "pixel" or "waypoint", with a '
    f'list of two numbers, or "action", with exactly one of: {", ".join(Action)}.'
)
_TURNS_AND_STOP = (Action.TURN_LEFT, Action.TURN_RIGHT, Action.STOP)
_PIXELS = tuple(Pixel(u, 0.55) for u in (0.1, 0.3, 0.5, 0.7, 0.9))
"""With the default camera, that row shows the floor 8 m ahead."""
_WAYPOINTS = tuple(Waypoint(6, left) for left in (5, 2, 0, -2, -5))


class VlmPlanner(Planner):
    def __init__(self, context: PlannerContext) -> None:
        super().__init__(context)
        if context.model is None:
            raise InputError("The planner `vlm` needs a model. Name one with --model.")
        self._model, self._points = context.model, context.protocol.is_continuous
        self._prompt = Prompt(context.agent, context.protocol)

    def decide(self, observation: Observation) -> Decision:
        text = self.prompt_for(observation)
        images = [observation.rgb] if self.context.agent.image else []
        if self.context.agent.top_down:
            if observation.top_down is None:
                raise InputError("top_down is set, but there is no top-down view here. Set top_down=false.")
            images.append(observation.top_down)
        if chooses_by_likelihood(self.context.agent):
            return self._likeliest(text, images)
        read, reminder = (read_intent, _POINTING_REMINDER) if self._points else (read_decision, _REMINDER)
        decision = self._model.ask_until(read, text, images, reminder=reminder)
        last = self._model.calls[-1]
        return decision or Decision(None, last.reasoning, reply=last.text)

    def prompt_for(self, observation: Observation) -> str:
        return self._prompt.render(observation)

    def _likeliest(self, text: str, images: list[Rgb]) -> Decision:
        answers, among = _answers(Action), "the four actions"
        if self._points:
            # A point has more tokens than a word, and would always lose to it. So the kind is chosen first.
            key, points = ("pixel", _PIXELS) if self.context.agent.image else ("waypoint", _WAYPOINTS)
            openings = [f'{{"{key}":', '{"action":']
            if self._model.choose(text, images, openings).text == openings[0]:
                answers, among = _answers(points), "five points"
            else:
                answers, among = _answers(_TURNS_AND_STOP), "the turns and stop"
        reply = self._model.choose(text, images, list(answers))
        name = described if self._points else str
        odds = ", ".join(f"{name(answers[said])} {p:.3f}" for said, p in (reply.probabilities or {}).items())
        return Decision(answers[reply.text], f"Chosen by likelihood among {among}: {odds}.", reply=reply.text)


def _answers(intents: Iterable[Intent]) -> dict[str, Intent]:
    """By the text with which a model would give each."""
    answers = {}
    for intent in intents:
        data = intent_data(intent)
        answers[json.dumps(data if isinstance(data, dict) else {"action": data})] = intent
    return answers
