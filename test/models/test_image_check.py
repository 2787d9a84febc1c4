import base64
import io

import pytest
from PIL import Image

from industrynav_ros.models.image_check import sees_images
from support.model_server import says


def looks(handler):
    picture = Image.open(io.BytesIO(base64.b64decode(handler.received.images[0].split(",")[1])))
    red, _, _ = picture.getpixel((picture.width // 2, picture.height // 2))
    says("Yellow." if red > 128 else "It is green")(handler)


def test_a_server_that_looks_at_the_picture_passes(server, models):
    server.keep_images, server.otherwise = True, looks
    assert sees_images(models.open())


@pytest.mark.parametrize("guess", ["Green", "Yellow", "Green or yellow", "I see no image."])
def test_a_server_that_drops_the_picture_fails_whatever_it_guesses(server, models, guess):
    server.otherwise = says(guess)
    assert not sees_images(models.open())
