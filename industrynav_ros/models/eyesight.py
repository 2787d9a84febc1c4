"""Whether a model sees the images that it is sent. Some servers drop them and answer all the same."""

import numpy as np

from industrynav_ros.core.camera import Rgb
from industrynav_ros.models.client import Model

_COLOURS = {"green": (0, 170, 0), "yellow": (255, 225, 0)}
_QUESTION = "What colour is the circle in the image? Answer with the name of the colour only."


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
