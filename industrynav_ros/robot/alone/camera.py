"""The lens and the pose of any driver's depth camera, with no driver file and no odometry."""

import math
from typing import Any

from industrynav_ros.control.floor import FloorFinder
from industrynav_ros.core.camera import Depth, Intrinsics, Mount
from industrynav_ros.core.transforms import TransformTree
from industrynav_ros.messages.sensors import fitted_intrinsics, mount_of
from industrynav_ros.messages.spatial import BODY_FRAMES
from industrynav_ros.robot.alone.settings import CameraParameters


class Calibration:
    def __init__(self, settings: CameraParameters) -> None:
        self._camera, self._base_frame = settings.camera, settings.base_frame
        self._floor = FloorFinder(settings.camera.mount)
        self.info: Any = None
        """The newest CameraInfo."""
        self.placed_by: str | None = None
        """What gave the last mount, in words."""

    def intrinsics(self, depth: Depth) -> Intrinsics | None:
        """None until the lens is known. Raises InputError for a CameraInfo that does not fit the image."""
        height, width = depth.shape
        if self.info is None:
            fov = self._camera.fov_deg
            return Intrinsics.from_fov(width, height, math.radians(fov)) if fov else None
        remedy = "Remap camera/camera_info to that of the depth image."
        return fitted_intrinsics(self.info, width, height, remedy)

    def mount(
        self, tree: TransformTree, frame: str, depth: Depth, intrinsics: Intrinsics, time: float
    ) -> Mount | None:
        """The camera's pose by TF, else by the parameters, else by the floor in view. None if none tells."""
        mount = None
        if (base := self._base_of(tree, frame)) and (placed := tree.lookup(base, frame)) is not None:
            mount, self.placed_by = mount_of(placed, 0.0), "TF"
        if mount and mount.z > 0:
            return mount
        if self._camera.height:
            self.placed_by = "camera.height"
            return self._camera.mount
        mount = self._floor.mount(time, depth, intrinsics)
        self.placed_by = "the floor in view" if mount else None
        return mount

    def _base_of(self, tree: TransformTree, camera: str) -> str | None:
        """The body that carries the camera. In a tree with several robots, each has a prefix of its own."""
        if self._base_frame:
            return self._base_frame
        for ancestor in tree.ancestry(camera):
            for name in BODY_FRAMES:
                if ancestor.endswith(name):
                    footprint = ancestor.removesuffix(name) + BODY_FRAMES[0]
                    return footprint if tree.joint(footprint, camera) else ancestor
        return None
