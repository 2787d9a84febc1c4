"""The paper's pipeline as a solver: one prompt, two images, and the answer read from the reply."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from industrynav_ros.models.client import Model
from industrynav_ros.models.sight import has_passed
from industrynav_ros.qa.answers import Prediction
from industrynav_ros.qa.extraction import extract
from industrynav_ros.qa.pictures import Pictures
from industrynav_ros.qa.prompts import images_for, prompt_for
from industrynav_ros.qa.records import Record
from industrynav_ros.qa.settings import Answering

SHOWN_CHARACTERS = 2000


@dataclass(frozen=True)
class VlmSolver:
    model_for: Callable[[str], Model]
    options: Answering

    def answer(self, record: Record, pictures: Pictures) -> Prediction:
        model = self.model_for(record.id)
        images = images_for(record.image, pictures, self.options)
        reply = model.ask(prompt_for(record, self.options), images)
        said = reply.answer or reply.text
        answer, agent = extract(said, reply.cut), self.options
        is_unchecked = reply.prompt_tokens is None and not has_passed(agent.model, agent.base_url)
        doubts = ["Sight unchecked: the service counted no tokens."] * is_unchecked
        return replace(answer, steps=(f"The model said: {said[-SHOWN_CHARACTERS:]}", *answer.steps, *doubts))
