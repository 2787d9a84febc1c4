"""Frames and regions, made small enough that one page can hold thousands."""

import base64
from typing import Protocol, TypedDict

import cv2
import numpy as np
from numpy.typing import NDArray

from industrynav_ros.core.camera import Rgb
from industrynav_ros.report.sizing import shrunk

_WIDTHS = ((200, 800), (1000, 560), (2500, 400))
"""Up to so many frames are so many pixels wide."""
_NARROWEST = 320
_QUALITY = 60
_TOLERANCE = 1 / 800
"""How far an outline may stray from its mask, in frame widths."""
_MOST_RINGS = 12


class Shape(Protocol):
    """A region of a frame. Equal regions are equal, and are stored once."""

    @property
    def width(self) -> int: ...

    @property
    def height(self) -> int: ...

    @property
    def box(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom pixel."""

    def patch(self) -> NDArray[np.bool_]:
        """The pixels within the box."""


class Outline(TypedDict):
    path: str
    """For SVG, in pixels of the frame."""
    at: tuple[int, int]
    """The point deepest inside it, for its number."""


def outline_of(shape: Shape) -> Outline:
    pixels, corner = np.pad(shape.patch(), 1).astype(np.uint8), np.subtract(shape.box[:2], 1)
    rings = cv2.findContours(pixels, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    largest = sorted(rings, key=cv2.contourArea)[-_MOST_RINGS:]
    simple = (cv2.approxPolyDP(ring, _TOLERANCE * shape.width, closed=True) + corner for ring in largest)
    x, y = (cv2.minMaxLoc(cv2.distanceTransform(pixels, cv2.DIST_L1, 3))[3] + corner).tolist()
    return {"path": "".join(f"M{' '.join(map(str, ring.ravel()))}Z" for ring in simple), "at": (x, y)}


def width_for(frames: int) -> int:
    return next((width for most, width in _WIDTHS if frames <= most), _NARROWEST)


def data_url(frame: Rgb, longest_side: int) -> str:
    small = cv2.cvtColor(shrunk(frame, longest_side, cv2.INTER_AREA), cv2.COLOR_RGB2BGR)
    encoded = cv2.imencode(".webp", small, (cv2.IMWRITE_WEBP_QUALITY, _QUALITY))[1]
    return f"data:image/webp;base64,{base64.b64encode(encoded.tobytes()).decode()}"
