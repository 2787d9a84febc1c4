"""`camera/depth` with its CameraInfo and its pose, wherever a remapping has put them."""

import logging
import time
from collections.abc import Callable
from typing import Any

from industrynav_ros.control.floor import pose_text
from industrynav_ros.core.camera import Depth, Intrinsics, Mount
from industrynav_ros.messages.spatial import frame_of
from industrynav_ros.navigation import topics
from industrynav_ros.robot.alone.camera import Calibration
from industrynav_ros.robot.alone.settings import CameraParameters
from industrynav_ros.ros.alone.inputs import Feed, Inputs
from industrynav_ros.ros.drivers.driver_topic import image_candidates, info_candidates

log = logging.getLogger(__name__)


class DepthCamera:
    """`on_depth` gets each image, of which `queue` may wait. `on_info` is called after each CameraInfo."""

    def __init__(
        self,
        inputs: Inputs,
        settings: CameraParameters,
        on_depth: Callable[[Any], None] = lambda _: None,
        on_info: Callable[[], None] = lambda: None,
        queue: int = 1,
    ) -> None:
        node, depth = inputs.io.node, topics.DEPTH.name
        self._tf, self._on_info = inputs.tf, on_info
        self._needs_info = settings.camera.fov_deg is None
        self.calibration = Calibration(settings)
        images = image_candidates(node, depth, "compressedDepth")
        self.images = Feed(inputs, images, lambda image: image, settings.sensor_timeout, on_depth, queue)
        infos = info_candidates(node, topics.CAMERA_INFO.name, depth)
        self._info = inputs.subscribe(infos, self._receive_info, need="all")

    @property
    def missing(self) -> list[str]:
        lacks_info = self._needs_info and self.calibration.info is None
        return [*self.images.missing, *[self._info.topic] * lacks_info]

    def mount(self, image: Any, depth: Depth, intrinsics: Intrinsics) -> Mount | None:
        before = self.calibration.placed_by
        mount = self.calibration.mount(self._tf.tree, frame_of(image), depth, intrinsics, time.monotonic())
        if mount and self.calibration.placed_by != before:
            log.info("The camera is at %s, by %s.", pose_text(mount), self.calibration.placed_by)
        return mount

    def _receive_info(self, info: Any) -> None:
        self.calibration.info = info
        self._on_info()
