"""The warning rule on a recorded camera, whose floor is no warning."""

from typing import Any

from industrynav_ros.core.camera import Mount
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.protocol import Protocol
from industrynav_ros.core.samples import DepthView
from industrynav_ros.perception.floor_fit import measured_mount
from industrynav_ros.perception.monitor import SafetyMonitor
from industrynav_ros.runs.wire.images import read_depth
from industrynav_ros.runs.wire.sensors import fitted_intrinsics

_PAPER = Protocol()
_FIT_EVERY = 30
"""Frames. Looking for the floor costs as much as judging that many."""


class Lookout:
    def __init__(self) -> None:
        self.info: Any = None
        self.problem: str | None = None
        """Why the last frame that could not be judged was not."""
        self._measured: Mount | None = None
        self._unplaced = 0

    def is_warning(self, image: Any, mount: Mount | None) -> bool | None:
        """None for a frame that cannot be read. Without a `mount`, the floor is looked for in the images."""
        if self.info is None:
            self.problem = "CameraInfo comes only after the last depth image"
            return None
        try:
            depth = read_depth(image)[1]
            view = DepthView(depth, fitted_intrinsics(self.info, depth.shape[1], depth.shape[0]), Mount())
        except InputError as error:
            self.problem = str(error).partition(". ")[0].rstrip(".")
            return None
        return SafetyMonitor(_PAPER, mount or self._from_floor(view)).warning(depth, view.intrinsics)[0]

    def _from_floor(self, view: DepthView) -> Mount | None:
        if not self._measured and self._unplaced % _FIT_EVERY == 0:
            self._measured = measured_mount(view)
        self._unplaced += 1
        return self._measured
