"""Is anything in the space that the body would sweep on its next forward?"""

import numpy as np

from industrynav_ros.core.camera import Depth, Intrinsics
from industrynav_ros.core.pose import Pose
from industrynav_ros.core.protocol import Protocol

FLOOR_CLEARANCE = 0.03
"""Points below this height are floor. An empty pallet is 0.144 m high."""
MARGIN = 0.02
"""Covers the gaps between the pixels that are sampled."""
_SAMPLED_COLUMNS = 256


class Corridor:
    """The body's cylinder, swept one stride ahead, as one camera sees it."""

    def __init__(self, protocol: Protocol, intrinsics: Intrinsics) -> None:
        self._protocol = protocol
        self._skip = max(1, intrinsics.width // _SAMPLED_COLUMNS)
        rows, columns = np.mgrid[: intrinsics.height : self._skip, : intrinsics.width : self._skip]
        camera = protocol.mount.optical_to_map(Pose(0.0, 0.0, 0.0))
        self._rays = intrinsics.rays(columns, rows) @ camera[:3, :3].T
        self._origin = camera[:3, 3]
        self._reach = protocol.stride + protocol.body.radius + protocol.body.height + 1.0

    def is_clear(self, depth: Depth) -> bool:
        sampled = depth[:: self._skip, :: self._skip]
        near = (sampled > 0) & (sampled < self._reach)
        x, y, z = (self._origin + self._rays[near] * sampled[near, None]).T
        body = self._protocol.body
        beside_path = np.hypot(np.maximum(x - self._protocol.stride, 0), y) < body.radius + MARGIN
        return not np.any(beside_path & (x > 0) & (z > FLOOR_CLEARANCE) & (z < body.height))
