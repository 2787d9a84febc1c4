"""The paper's pipeline as a solver: one prompt, two images, and the answer read from the reply."""

from dataclasses import replace

from industrynav_ros.models.client import Model
from industrynav_ros.models.token_check import has_passed
from industrynav_ros.qa.answers import Prediction
from industrynav_ros.qa.extraction import extract
from industrynav_ros.qa.pictures import Pictures
from industrynav_ros.qa.prompts import images_for, prompt_for
from industrynav_ros.qa.records import Record
from industrynav_ros.qa.settings import SolverSettings

SHOWN_CHARACTERS = 2000


def answer_by_vlm(record: Record, pictures: Pictures, model: Model, settings: SolverSettings) -> Prediction:
    reply = model.ask(prompt_for(record, settings), images_for(record.image, pictures, settings))
    said = reply.answer or reply.text
    answer = extract(said, reply.cut)
    is_unchecked = reply.prompt_tokens is None and not has_passed(settings.model, settings.base_url)
    doubts = ["Sight unchecked: the service counted no tokens."] * is_unchecked
    return replace(answer, steps=(f"The model said: {said[-SHOWN_CHARACTERS:]}", *answer.steps, *doubts))
