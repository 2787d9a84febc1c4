"""The frame of the top-down view: north up, the whole bounds centred, one scale on both axes."""

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from industrynav_ros.core.camera import Rgb
from industrynav_ros.core.pose import Pose
from industrynav_ros.world.model import Bounds

Size = tuple[int, int]
"""Width and height in pixels."""

_CONE = np.array([[1.0, 0.0], [-0.6, 0.6], [-0.6, -0.6]])
_CONE_SHARE = 0.028
_SUBPIXEL_BITS = 4


def pixels_per_metre(bounds: Bounds, size: Size) -> float:
    return min(size[0] / (bounds.east - bounds.west), size[1] / (bounds.north - bounds.south))


def to_pixels(bounds: Bounds, size: Size, points: ArrayLike) -> NDArray[np.float64]:
    """Column and row of each (x, y). As in OpenCV, the centre of the top-left pixel is (0, 0)."""
    centre = ((bounds.west + bounds.east) / 2, (bounds.south + bounds.north) / 2)
    offsets = (np.asarray(points, dtype=float)[..., :2] - centre) * pixels_per_metre(bounds, size)
    pixels: NDArray[np.float64] = offsets * (1, -1) + (np.array(size) - 1) / 2
    return pixels


def draw_agent(image: Rgb, bounds: Bounds, agent: Pose) -> None:
    """Add a red cone whose tip points along the heading, equally large on a site of any size."""
    size = (image.shape[1], image.shape[0])
    cos, sin = np.cos(agent.yaw), np.sin(agent.yaw)
    outline = _CONE @ [[cos, -sin], [-sin, -cos]] * max(_CONE_SHARE * min(size), 4)
    corners = np.rint((outline + to_pixels(bounds, size, agent)) * 2**_SUBPIXEL_BITS).astype(np.int32)
    cv2.polylines(image, [corners], True, (255, 255, 255), 3, cv2.LINE_AA, _SUBPIXEL_BITS)
    cv2.fillConvexPoly(image, corners, (255, 0, 0), cv2.LINE_AA, _SUBPIXEL_BITS)
