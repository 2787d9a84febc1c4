"""The `vlm` planner, as in the paper: image, odometry and history in, reasoning and an action out."""

import json

from industrynav_ros.control.actions import Action
from industrynav_ros.core.camera import Rgb
from industrynav_ros.core.errors import InputError
from industrynav_ros.models.connect import chooses_by_likelihood
from industrynav_ros.navigation.observation import Decision, Observation
from industrynav_ros.navigation.planners.base import Planner, PlannerContext
from industrynav_ros.navigation.planners.prompt import Prompt
from industrynav_ros.navigation.planners.replies import read_decision

_REMINDER = (
    'Your reply must be one JSON object with the keys "reasoning" and "action". '
    f"The action must be exactly one of: {', '.join(Action)}."
)
_ANSWERS = {json.dumps({"action": action.value}): action for action in Action}


class VlmPlanner(Planner):
    def __init__(self, context: PlannerContext) -> None:
        super().__init__(context)
        if context.model is None:
            raise InputError("The planner `vlm` needs a model. Name one with --model.")
        self._model = context.model
        self._prompt = Prompt(context.agent, context.protocol)

    def decide(self, observation: Observation) -> Decision:
        text, images = self._prompt.render(observation), self._images(observation)
        if chooses_by_likelihood(self.context.agent):
            return self._likeliest(text, images)
        decision = self._model.ask_until(read_decision, text, images, reminder=_REMINDER)
        last = self._model.calls[-1]
        return decision or Decision(None, last.reasoning, reply=last.text)

    def _images(self, observation: Observation) -> list[Rgb]:
        images = [observation.rgb] if self.context.agent.image else []
        if not self.context.agent.top_down:
            return images
        if observation.top_down is None:
            raise InputError("top_down is set, but there is no top-down view here. Set top_down=false.")
        return [*images, observation.top_down]

    def _likeliest(self, text: str, images: list[Rgb]) -> Decision:
        reply = self._model.choose(text, images, list(_ANSWERS))
        odds = ", ".join(f"{_ANSWERS[answer]} {p:.3f}" for answer, p in (reply.probabilities or {}).items())
        return Decision(
            _ANSWERS[reply.text], f"Chosen by likelihood among the four actions: {odds}.", reply=reply.text
        )
