"""A camera above a floor, and the priors for a frame without metric depth. Metres and radians.

Floor coordinates run to the camera's right, ahead of it, and up.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from industrynav_ros.core.camera import Intrinsics

Points = NDArray[np.float64]
"""The last axis holds the coordinates."""
LEAST_DROP = 0.02
"""A ray that falls less steeply than this, or rises, is taken to meet the floor far away."""


def centred(width: int, height: int, focal: float) -> Intrinsics:
    return Intrinsics(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)


@dataclass(frozen=True)
class FloorCamera:
    intrinsics: Intrinsics
    height: float
    pitch: float
    roll: float = 0.0

    def __str__(self) -> str:
        fov = math.degrees(2 * math.atan(self.intrinsics.width / 2 / self.intrinsics.fx))
        return f"{self.height:.1f} m high, {math.degrees(self.pitch):.0f} deg down, {fov:.0f} deg wide"

    @cached_property
    def _axes(self) -> Points:
        sine, cosine = math.sin(self.pitch), math.cos(self.pitch)
        right = np.array([math.cos(self.roll), -math.sin(self.roll), 0.0])
        up = -np.array([cosine * math.sin(self.roll), cosine * math.cos(self.roll), sine])
        return np.stack([right, np.cross(up, right), up], axis=1)

    def rays(self, pixels: Points) -> Points:
        """Each pixel's direction, as long as one metre of depth."""
        flat = (pixels - (self.intrinsics.cx, self.intrinsics.cy)) / (self.intrinsics.fx, self.intrinsics.fy)
        return np.asarray(flat @ self._axes[:2] + self._axes[2])

    def on_floor(self, pixels: Points, above: float = 0.0) -> Points:
        """Where each pixel's ray comes down to a height of `above`."""
        rays = self.rays(pixels)
        drop = max(self.height - above, self.height / 4)
        return np.asarray(rays[..., :2] * drop / np.maximum(-rays[..., 2:], LEAST_DROP))

    def in_space(self, pixels: Points, depths: Points) -> Points:
        return np.asarray(self.rays(pixels) * depths[..., None] + (0.0, 0.0, self.height))


@dataclass(frozen=True)
class Priors:
    """Chosen on 67 records of NVIDIA's data set. benchmarks/qa_fit.py fits them anew and cross-validates.

    The camera comes from the buffers of 20 frames, the sizes from 33 distances, and `overlap` from 11
    counts. Those distances trade a pallet's side against its middle, so both are those of a real pallet.
    """

    focal: float = 0.68
    """In image widths."""
    pitch: float = 0.87
    height: float = 8.4
    pallet_side: float = 1.2
    pallet_middle: float = 0.6
    """The height of the middle of a pallet with its load."""
    buffer_length: float = 6.2
    buffer_shape: float = 0.355
    """Its width over its length."""
    overlap: float = 0.14
    """The share of a pallet's mask that lies on a buffer's when it stands there."""
    overhang: float = 0.4
    """A centre so near a buffer may count as in it: the data set has no distance between 0 and 0.45."""


FITTED = Priors()
