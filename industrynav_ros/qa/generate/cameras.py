"""The two ways of looking at a yard: from above, as a fixed camera does, and from a robot."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from industrynav_ros.core.camera import Intrinsics, Mount
from industrynav_ros.core.pose import Pose
from industrynav_ros.qa.generate.yard import Yard
from industrynav_ros.world.rng import Rng

Vantage = Literal["raised", "robot"]
Size = tuple[int, int]
"""Width and height."""
_ROOM = 1.5
"""Metres between a robot's camera and anything that stands in the yard."""


@dataclass(frozen=True)
class PlacedCamera:
    vantage: Vantage
    pose: Pose
    mount: Mount
    intrinsics: Intrinsics

    @cached_property
    def optical_to_map(self) -> NDArray[np.float64]:
        return self.mount.optical_to_map(self.pose)

    def project(self, points: ArrayLike) -> NDArray[np.float64]:
        """Rows of column, row and depth, for rows of x, y and z in the map."""
        intrinsics, matrix = self.intrinsics, self.optical_to_map
        x, y, z = ((np.reshape(points, (-1, 3)) - matrix[:3, 3]) @ matrix[:3, :3]).T
        ahead = np.maximum(z, 1e-6)
        return np.column_stack(
            [intrinsics.cx + intrinsics.fx * x / ahead, intrinsics.cy + intrinsics.fy * y / ahead, z]
        )

    def frames(self, projected: NDArray[np.float64]) -> NDArray[np.bool_]:
        """Which rows of `project` lie in the image."""
        limits = (self.intrinsics.width - 1, self.intrinsics.height - 1, np.inf)
        return np.asarray(((projected > 0) & (projected < limits)).all(axis=1))


def place_camera(
    vantage: Vantage, yard: Yard, taken: Sequence[shapely.Polygon], size: Size, dice: Rng
) -> PlacedCamera:
    floor = yard.floor.polygon
    while True:
        camera = _raised(yard, size, dice) if vantage == "raised" else _robot(yard, size, dice)
        foot = shapely.Point(camera.pose.point)
        if floor.contains(foot) and (vantage == "raised" or shapely.distance(foot, taken).min() > _ROOM):
            return camera


def _raised(yard: Yard, size: Size, dice: Rng) -> PlacedCamera:
    height, reach = dice.between(4.5, 6.3), dice.between(6.5, 10.0)
    pitch = math.atan2(height, reach) + math.radians(dice.between(-1, 7))
    intrinsics = Intrinsics.from_fov(*size, math.radians(dice.between(75, 100)))
    return PlacedCamera("raised", _facing(yard, reach, 10, dice), Mount(z=height, pitch=pitch), intrinsics)


def _robot(yard: Yard, size: Size, dice: Rng) -> PlacedCamera:
    mount = Mount(z=dice.between(0.8, 1.6), pitch=math.radians(dice.between(0, 12)))
    intrinsics = Intrinsics.from_fov(*size, math.radians(dice.between(80, 100)))
    return PlacedCamera("robot", _facing(yard, dice.between(6.5, 10.0), 20, dice), mount, intrinsics)


def _facing(yard: Yard, reach: float, stray_deg: float, dice: Rng) -> Pose:
    """A place `reach` metres from the stage's centre that looks roughly at it, most often down the lanes."""
    x, y, _ = yard.stage.centre
    yaw_deg = dice.pick((90, -90)) + dice.between(-1, 1) * dice.pick((25, 45, 90))
    stray = math.radians(dice.between(-stray_deg, stray_deg))
    return Pose(x, y, math.radians(yaw_deg)).moved(-reach).turned(stray)
