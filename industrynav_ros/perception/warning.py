"""The paper's warning rule: is anything in the region ahead nearer than a metre?"""

import numpy as np

from industrynav_ros.core.camera import Depth, Intrinsics, to_millimetres
from industrynav_ros.core.protocol import WarningRule


class WarningRegion:
    """The rule's trapezoid in one camera's image. A pixel belongs to it if its centre does."""

    def __init__(self, rule: WarningRule, intrinsics: Intrinsics) -> None:
        down = (np.arange(intrinsics.height) + 0.5) / intrinsics.height
        off_centre = np.abs((np.arange(intrinsics.width) + 0.5) / intrinsics.width - 0.5)
        widths = np.interp(down, (rule.top, rule.bottom), (rule.top_width, rule.bottom_width), -1.0, -1.0)
        rows, columns = np.nonzero(off_centre <= widths[:, None] / 2)
        self._pixels = rows * intrinsics.width + columns
        self._range_per_millimetre = np.linalg.norm(intrinsics.rays(columns, rows), axis=-1) / 1000

    def nearest(self, depth: Depth) -> float | None:
        """The least Euclidean range of a valid pixel, in metres; None if no pixel is valid.

        Depth is rounded to millimetres first, as a bag stores it, so that a bag scores as the live run did.
        """
        millimetres = to_millimetres(depth.take(self._pixels))
        valid = (millimetres > 0) & (millimetres < 65535)
        ranges = millimetres * self._range_per_millimetre
        return float(ranges.min(where=valid, initial=np.inf)) if valid.any() else None
