"""Pictures fitted into a square."""

from typing import Any

import cv2
from numpy.typing import NDArray


def resized(image: NDArray[Any], side: int, interpolation: int) -> NDArray[Any]:
    height, width = image.shape[:2]
    scale = side / max(height, width)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    return cv2.resize(image, size, interpolation=interpolation)


def shrunk(image: NDArray[Any], side: int, interpolation: int) -> NDArray[Any]:
    """The image scaled down to fit a square of `side` pixels, unless it fits already."""
    return image if max(image.shape[:2]) <= side else resized(image, side, interpolation)
