"""Reads a `nav_msgs/OccupancyGrid`."""

from typing import Any

import numpy as np

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.occupancy import OccupancyMap
from industrynav_ros.core.pose import Point, is_near
from industrynav_ros.messages.types import stamp_of

MAX_CELLS, FINEST = 2**27, 0.005
"""The controller looks at every cell within its reach, twice a second."""
_OCCUPIED = 65
"""In percent, as map_server's usual threshold. Unknown cells are -1, and so count as free."""


def read_map(grid: Any) -> tuple[int, OccupancyMap]:
    """The stamp, and the map. Raises InputError if it is malformed, or turned against its frame."""
    info, cells = grid.info, np.asarray(grid.data)
    corner, turn = Point(info.origin.position.x, info.origin.position.y), info.origin.orientation
    # The message has the resolution as a 32-bit number, in which 0.1 is not quite that.
    resolution = float(f"{info.resolution:.6g}")
    if not 0 < len(cells) == info.width * info.height:
        raise InputError(
            f"The map has {len(cells):,} cells, and says that it has {info.width} x {info.height}."
        )
    if not (is_near((*corner, resolution)) and resolution > 0):
        raise InputError("The map's origin or resolution is no sound number.")
    if len(cells) > MAX_CELLS or resolution < FINEST:
        raise InputError(
            f"The map has {len(cells):,} cells of {resolution:g} m. The limit is {MAX_CELLS:,} cells of "
            f"at least {FINEST:g} m. Publish a coarser one."
        )
    if not all(abs(part) < 1e-6 for part in (turn.x, turn.y, turn.z)):
        raise InputError("The map's origin is turned. Publish a map whose rows run along its frame's x axis.")
    is_occupied = cells.reshape(info.height, info.width) >= _OCCUPIED
    return stamp_of(grid), OccupancyMap(is_occupied, corner, resolution)
