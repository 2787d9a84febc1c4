"""Where a vehicle is and how it moves. Level vectors are complex numbers, x + iy."""

import math
from typing import NamedTuple

import numpy as np
from transforms3d.euler import euler2mat

from industrynav_ros.core.arrays import Floats

TICK = 0.01
"""Seconds in one step of the physics, and between two samples of the IMU."""
GRAVITY = 9.80665


class Spot(NamedTuple):
    """The body's origin is at its foot. The yaw is not wrapped, so that it never jumps."""

    xy: complex
    z: float
    yaw: float

    def towards(self, other: "Spot", share: float) -> "Spot":
        return Spot(
            self.xy + (other.xy - self.xy) * share,
            self.z + (other.z - self.z) * share,
            self.yaw + (other.yaw - self.yaw) * share,
        )

    def distance_to(self, other: "Spot") -> float:
        return math.hypot(abs(other.xy - self.xy), other.z - self.z)


class VehicleMotion(NamedTuple):
    spot: Spot
    velocity: complex = 0j
    climb: float = 0.0
    roll: float = 0.0
    pitch: float = 0.0

    @property
    def speed(self) -> float:
        return math.hypot(abs(self.velocity), self.climb)

    def body_to_map(self) -> Floats:
        matrix = np.eye(4)
        matrix[:3, :3] = euler2mat(self.roll, self.pitch, self.spot.yaw)
        matrix[:3, 3] = self.spot.xy.real, self.spot.xy.imag, self.spot.z
        return matrix


def clamp(value: float, limit: float) -> float:
    return max(-limit, min(value, limit))


def shorten(vector: complex, limit: float) -> complex:
    return vector if abs(vector) <= limit else vector * (limit / abs(vector))
