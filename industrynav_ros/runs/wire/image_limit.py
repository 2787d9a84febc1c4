"""The largest image that is read from a message."""

from industrynav_ros.core.errors import InputError

MAX_PIXELS = 2**25
"""Of any image in a message. An 8K frame is within it."""


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(f"An image of {width} x {height} is past the limit of {MAX_PIXELS:,} pixels.")
