"""Tests whether a model sees the images that it is sent. Some servers drop them and still answer."""

from contextlib import closing

import numpy as np

from industrynav_ros.core.camera import Rgb
from industrynav_ros.models.backend import Request
from industrynav_ros.models.client import Model
from industrynav_ros.models.connect import connect
from industrynav_ros.models.journal import Journal
from industrynav_ros.models.settings import ModelSettings
from industrynav_ros.models.token_check import note_failure, note_pass
from industrynav_ros.models.usage import fewest_image_tokens, fewest_text_tokens

_COLOURS = {"green": (0, 170, 0), "yellow": (255, 225, 0)}
_QUESTION = "What colour is the circle in the image? Answer with the name of the colour only."
_TEXT_QUESTION = "What colour is grass? Answer with one word."


def check_sight(settings: ModelSettings) -> bool:
    """Whether the model sees. The result is kept, with whether its service counts an image's tokens."""
    with closing(connect(settings, checks_counts=False)) as backend:
        model = Model(backend, Journal.unstored(), seed=0)
        if not sees_images(model):
            note_failure(settings)
            return False
    asked = Request(_QUESTION, (_circle((0, 0, 0)),), settings.max_tokens, 0)
    fewest, counted = fewest_text_tokens(asked) + fewest_image_tokens(asked), model.calls[-1].prompt_tokens
    note_pass(settings, counts_images=counted is None or counted >= fewest)
    return True


def check_answers(settings: ModelSettings) -> None:
    """For a model that is sent no images: one small call, which raises the cause if it fails."""
    with closing(connect(settings)) as backend:
        Model(backend, Journal.unstored(), seed=0).ask(_TEXT_QUESTION)


def sees_images(model: Model) -> bool:
    """Ask one question about two known pictures, so that no fixed guess passes. This makes paid calls."""
    return all(_colours_named(model, colour) == {name} for name, colour in _COLOURS.items())


def _colours_named(model: Model, colour: tuple[int, int, int]) -> set[str]:
    answer = model.ask(_QUESTION, [_circle(colour)]).answer.lower()
    return {name for name in _COLOURS if name in answer}


def _circle(colour: tuple[int, int, int]) -> Rgb:
    rows, columns = np.ogrid[-128:128, -128:128]
    picture = np.full((256, 256, 3), 255, np.uint8)
    picture[np.hypot(rows, columns) < 90] = colour
    return picture
