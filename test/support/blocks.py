"""Depth images of blocks on a floor, by ray casting that shares nothing with the renderer."""

import math

import numpy as np

from industrynav_ros.core.camera import Intrinsics, Mount

INTRINSICS, MOUNT = Intrinsics.from_fov(320, 240, math.pi / 2), Mount(z=0.8)
THREE = (((4, 5), (1.5, 2.5), (0, 1)), ((2, 2.6), (-0.3, 0.3), (0, 0.5)), ((6, 7), (-3.5, -2.5), (0, 1.4)))
"""Each block's spans ahead, to the left and upwards, from left to right."""


def depth_of(blocks, intrinsics=INTRINSICS, mount=MOUNT):
    rows, columns = np.indices((intrinsics.height, intrinsics.width))
    right, down = (columns - intrinsics.cx) / intrinsics.fx, (rows - intrinsics.cy) / intrinsics.fy
    cos, sin = math.cos(mount.pitch), math.sin(mount.pitch)
    rays, eye = np.stack([cos - down * sin, -right, -sin - down * cos], -1), (mount.x, mount.y, mount.z)
    depth = np.full(rows.shape, np.inf)
    for spans in (*blocks, ((-99, 99), (-99, 99), (-1, 0))):
        with np.errstate(divide="ignore"):
            hits = (np.transpose(spans) - eye) / rays[..., None, :]
        enters, leaves = hits.min(axis=-2).max(axis=-1), hits.max(axis=-2).min(axis=-1)
        depth = np.where((enters > 0) & (enters < leaves), np.minimum(depth, enters), depth)
    return depth.astype(np.float32)
