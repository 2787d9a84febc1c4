"""The paper's pipeline as a solver: one prompt, two images, and the answer read from the reply."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from industrynav_ros.models.client import Model
from industrynav_ros.tasks.qa.answers import Answer
from industrynav_ros.tasks.qa.extraction import extract
from industrynav_ros.tasks.qa.pictures import Pictures
from industrynav_ros.tasks.qa.prompts import Prompting, images_for, prompt_for
from industrynav_ros.tasks.qa.records import Record

SHOWN_CHARACTERS = 2000


@dataclass(frozen=True)
class VlmSolver:
    model_for: Callable[[str], Model]
    options: Prompting

    def answer(self, record: Record, pictures: Pictures) -> Answer:
        model = self.model_for(record.id)
        images = images_for(record.image, pictures, self.options)
        reply = model.ask(prompt_for(record, self.options), images)
        answer = extract(reply.answer, reply.cut)
        return replace(answer, steps=(f"The model said: {reply.answer[-SHOWN_CHARACTERS:]}", *answer.steps))
