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
        self._drawn = None, None
        vars(self).update(changes)

    def view(self, pose):
        """The picture of `delay` calls ago."""
        if not (self.is_frozen and self._pictures):
            self.prepare(pose)
            self._pictures.append(self._flawed(self.depth(self.held_at or pose)))
        return DepthView(self._pictures[0].copy(), self._lens, self.told)

    def depth(self, pose):
        """Without flaws. A robot stands for much of a test, so the last picture is kept."""
        state = [*pose], self.mount, self.edge, self.fall, [[*box] for box in (*self.boxes, *self.shiny)]
        if state != self._drawn[0]:
            self._drawn = state, self._cast(pose)
        return self._drawn[1]

    def _cast(self, pose):
        """Each part of a ray is a row, a column or a whole image, as the mount's angles require."""
        (x, y, yaw), mount, lens = pose, self.mount, self._lens
        rows, columns = np.arange(lens.height)[:, None], np.arange(lens.width)
        left, up = _turned((lens.cx - columns) / lens.fx, (lens.cy - rows) / lens.fy, mount.roll)
        ahead, up = _turned(1.0, up, -mount.pitch)
        rays = [part + 1e-12 for part in (*_turned(ahead, left, yaw + mount.yaw), up)]
        origin = (x + mount.x * math.cos(yaw), y + mount.x * math.sin(yaw), mount.z)
        depth = np.where(up < 0, -mount.z / rays[2], 1e9)
        east, north = origin[0] + rays[0] * depth, origin[1] + rays[1] * depth
        depth = np.where(east > self.edge, depth * (1 + self.fall / mount.z), depth)
        is_shiny = np.zeros((lens.height, lens.width), bool)
        for patch in self.shiny:
            is_shiny |= (east > patch[0]) & (north > patch[1]) & (east < patch[2]) & (north < patch[3])
        depth = np.where(is_shiny, 1e9, depth)
        for box in self.boxes:
            enter, leave = _crossing(box, origin, rays)
            is_hit = (enter < leave) & (enter > 0)
            if self.shiny:
                is_hit &= ~(is_shiny & (origin[2] + enter * rays[2] < 0))
            np.minimum(depth, enter, out=depth, where=is_hit)
        return depth

    def _flawed(self, depth):
        """Noise in disparity, holes of a sixteenth of the width, and whole millimetres."""
        disparity, holes = 1 / np.minimum(depth, 1e9), np.False_
        if self.noise or self.holes:
            disparity += self._dice.normal(0, self.noise, depth.shape)
            side, blocks = self._lens.width // 16, self._dice.random((16, 16)) < self.holes
            holes = blocks.repeat(side, axis=1).repeat(side, axis=0)[: len(depth)]
        depth = 1 / np.maximum(disparity, 1e-9)
        is_valid = (depth > self.range[0]) & (depth < self.range[1]) & ~holes
        return np.where(is_valid, depth.round(3), np.nan).astype(np.float32)


def _crossing(box, origin, rays):
    """How far along each ray it enters the box, and leaves it."""
    enter, leave = -np.inf, np.inf
    for (low, high), start, ray in zip((box[0:4:2], box[1:4:2], box[4:]), origin, rays, strict=True):
        first, second = (low - start) / ray, (high - start) / ray
        enter = np.maximum(enter, np.minimum(first, second))
        leave = np.minimum(leave, np.maximum(first, second))
    return enter, leave


def _turned(first, second, angle):
    if not angle:
        return first, second
    cos, sin = math.cos(angle), math.sin(angle)
    return first * cos - second * sin, first * sin + second * cos
