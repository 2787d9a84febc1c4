"""A depth camera at any pose, over a floor that may end, among boxes. Only its records are the package's."""

import math
from collections import deque

import numpy as np

from industrynav_ros.core.camera import Intrinsics, Mount
from industrynav_ros.core.readings import DepthView

LOW = Mount(x=0.1, z=0.25)


class Scene:
    """Set an attribute to break something. A box is west, south, east, north, bottom, top."""

    def __init__(self, boxes=(), mount=LOW, noise=0.0, holes=0.0, delay=0, size=(128, 96), **changes):
        self.boxes, self.noise, self.holes = list(boxes), noise, holes
        self.mount = self.told = mount
        self.range = (0.28, 10.0)
        self.edge, self.fall = math.inf, 1.2
        """East of `edge`, the floor is lower by `fall`. If that is infinite, it gives no depth."""
        self.shiny = []
        """West, south, east and north of floor that gives no depth."""
        self.held_at = None
        """The body stays at this pose, whatever its wheels do."""
        self.is_frozen, self.paint = False, None
        self.prepare = lambda pose: None
        """Called before each picture."""
        width, height = size
        self._lens = Intrinsics(width, height, 0.73 * width, 0.73 * width, (width - 1) / 2, (height - 1) / 2)
        self._pictures, self._dice = deque(maxlen=delay + 1), np.random.default_rng(0)
        vars(self).update(changes)

    def view(self, pose):
        """The picture of `delay` calls ago."""
        if not (self.is_frozen and self._pictures):
            self.prepare(pose)
            self._pictures.append(self._flawed(self.depth(self.held_at or pose)))
        return DepthView(self._pictures[0].copy(), self._lens, self.told)

    def depth(self, pose):
        (x, y, yaw), mount, lens = pose, self.mount, self._lens
        rows, columns = np.mgrid[: lens.height, : lens.width]
        left, up = _turned((lens.cx - columns) / lens.fx, (lens.cy - rows) / lens.fy, mount.roll)
        ahead, up = _turned(1.0, up, -mount.pitch)
        rays = np.array([*_turned(ahead, left, yaw + mount.yaw), up]) + 1e-12
        origin = np.array([x + mount.x * math.cos(yaw), y + mount.x * math.sin(yaw), mount.z])
        depth = np.where(up < 0, -mount.z / rays[2], 1e9)
        east, north = origin[:2, None, None] + rays[:2] * depth
        depth = np.where(east > self.edge, depth * (1 + self.fall / mount.z), depth)
        is_shiny = np.zeros(depth.shape, bool)
        for patch in self.shiny:
            is_shiny |= (east > patch[0]) & (north > patch[1]) & (east < patch[2]) & (north < patch[3])
        depth[is_shiny] = 1e9
        for box in self.boxes:
            ends = (np.array([[*box[:2], box[4]], [*box[2:4], box[5]]]) - origin)[..., None, None] / rays
            enter, leave = ends.min(axis=0).max(axis=0), ends.max(axis=0).min(axis=0)
            is_hit = (enter < leave) & (enter > 0) & ~(is_shiny & (origin[2] + enter * rays[2] < 0))
            depth = np.where(is_hit, np.minimum(depth, enter), depth)
        return depth

    def _flawed(self, depth):
        """Noise in disparity, holes of a sixteenth of the width, and whole millimetres."""
        depth = 1 / np.maximum(
            1 / np.minimum(depth, 1e9) + self._dice.normal(0, self.noise, depth.shape), 1e-9
        )
        side = self._lens.width // 16
        holes = np.kron(self._dice.random((16, 16)) < self.holes, np.ones((side, side), bool))[: len(depth)]
        is_valid = (depth > self.range[0]) & (depth < self.range[1]) & ~holes
        return np.where(is_valid, depth.round(3), np.nan).astype(np.float32)


def _turned(first, second, angle):
    return first * math.cos(angle) - second * math.sin(angle), first * math.sin(angle) + second * math.cos(
        angle
    )
