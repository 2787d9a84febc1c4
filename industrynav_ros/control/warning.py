"""The paper's warning rule: is anything in the region ahead nearer than a metre?"""

import numpy as np
from pydantic import Field

from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.camera import Depth, Intrinsics, Mount, to_millimetres
from industrynav_ros.core.pose import Pose
from industrynav_ros.core.schema import Schema

FLOOR_SLOPE = 0.02
"""A real camera's pitch is known to about a degree, so the floor seems to rise by this much a metre."""
FLOOR_HEIGHT = 0.04
"""What is lower than this, beside that rise, is floor."""
_THOUSAND = np.array(1000, np.float32)


class WarningRule(Schema):
    distance: float = Field(1.0, gt=0, le=100, description="A range below this in the region is a warning.")
    top: float = Field(0.55, ge=0, le=1, description="The region's upper edge, as a share of the image.")
    bottom: float = Field(0.80, ge=0, le=1, description="Its lower edge.")
    top_width: float = Field(0.28, gt=0, le=1, description="The width of its upper edge, which is centred.")
    bottom_width: float = Field(0.76, gt=0, le=1, description="The width of its lower edge.")


class WarningRegion:
    """The rule's trapezoid in one camera's image. A pixel belongs to it if its centre does.

    A robot's low camera sees the floor within a metre. Given its `mount`, the floor is left out.
    """

    def __init__(self, rule: WarningRule, intrinsics: Intrinsics, mount: Mount | None = None) -> None:
        down = (np.arange(intrinsics.height) + 0.5) / intrinsics.height
        off_centre = np.abs((np.arange(intrinsics.width) + 0.5) / intrinsics.width - 0.5)
        widths = np.interp(down, (rule.top, rule.bottom), (rule.top_width, rule.bottom_width), -1.0, -1.0)
        rows, columns = np.nonzero(off_centre <= widths[:, None] / 2)
        self._pixels = rows * intrinsics.width + columns
        rays = intrinsics.rays(columns, rows)
        self._range_per_millimetre = np.linalg.norm(rays, axis=-1) / 1000
        floor = np.full(len(rays), np.inf) if mount is None else _floor_depths(rays, mount)
        self._limit = np.minimum(1000 * floor, 65535)
        self._last: tuple[bytes, float | None] = b"", None

    def values(self, depth: Depth) -> Depth:
        """The depths of the region's pixels, valid or not."""
        return depth.take(self._pixels)

    def nearest(self, depth: Depth) -> float | None:
        """The least Euclidean range of a valid pixel, in metres; None if no pixel is valid.

        Depth is rounded to millimetres first, as a bag stores it, so that a bag scores as the live run did.
        """
        # Open floor looks the same from everywhere, so a simulator's frame is often like the one before.
        values, (last_content, nearest) = self.values(depth), self._last
        if (content := values.tobytes()) != last_content:
            nearest = self._nearest_of(values)
            self._last = content, nearest
        return nearest

    def _nearest_of(self, values: Depth) -> float | None:
        # Mostly the nearest of all pixels is a valid one, which spares checking the rest.
        rounded = np.rint(values * _THOUSAND).astype(float)
        ranges = rounded * self._range_per_millimetre
        if 0 < rounded.item(index := ranges.argmin()) < self._limit.item(index):
            return float(ranges.item(index))
        millimetres = to_millimetres(values)
        ranges = (millimetres * self._range_per_millimetre)[(millimetres > 0) & (millimetres < self._limit)]
        return ranges.item(ranges.argmin()) if len(ranges) else None


def _floor_depths(rays: Floats, mount: Mount) -> Floats:
    """The depth from which on each ray is in the floor."""
    descent = FLOOR_SLOPE - rays @ mount.optical_to_map(Pose(0.0, 0.0, 0.0))[2, :3]
    return np.asarray(max(mount.z - FLOOR_HEIGHT, 1e-3) / np.maximum(descent, 1e-9))
