"""A map of the floor as occupied cells."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from industrynav_ros.core.pose import Point


@dataclass(frozen=True, eq=False)
class OccupancyMap:
    """Treat `cells` as read-only."""

    cells: NDArray[np.bool_]
    """True where something stands. Row 0 is the southernmost."""
    corner: Point
    """The south-west corner of cell [0, 0]."""
    resolution: float
    """The side of a cell, in metres."""
