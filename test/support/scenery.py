"""Small scenes of boxes at known places, and a camera to look at them."""

import math
from dataclasses import replace

import numpy as np

from industrynav_ros.core.camera import Intrinsics, Mount
from industrynav_ros.core.pose import Pose
from industrynav_ros.world.asset import Asset
from industrynav_ros.world.kit.catalog import build_asset
from industrynav_ros.world.model import Bounds, Mover, Thing, World
from industrynav_ros.world.route import Route

CAMERA = Intrinsics.from_fov(96, 96, math.pi / 2)
GREY = (0.5, 0.5, 0.5)


def block(size, color=GREY, **changes):
    """A box whose origin is the middle of its base. `changes` apply to each of its surfaces."""
    asset = build_asset("box", {"size": list(size), "color": list(color)})
    return replace(asset, mesh=tuple(replace(surface, **changes) for surface in asset.mesh))


def put(asset, x=0.0, y=0.0, yaw=0.0, z=0.0):
    return Thing(asset, Pose(x, y, yaw), z)


def ground():
    return put(block((20, 20, 0.1)), z=-0.1)


def lamp(light, x=0.0, y=0.0, yaw=0.0):
    return put(Asset("lamp", (), lights=(light,), overhead=True), x, y, yaw)


def scene(*things, movers=(), bounds=(-10, -10, 10, 10)):
    route = Route([(0, 0), (1, 0)], closed=False)
    return World("scene", Bounds(*bounds), things, tuple(Mover(asset, route) for asset in movers))


def looking(x=0.0, y=0.0, yaw=0.0, **mount):
    return Mount(**{"z": 0.8, **mount}).optical_to_map(Pose(x, y, yaw))


def landing_points(optical_to_map, camera, depth):
    """Where each pixel's ray ends in the map."""
    rows, columns = np.indices(depth.shape)
    points = camera.rays(columns, rows) * np.where(np.isfinite(depth), depth, np.nan)[..., None]
    return points @ optical_to_map[:3, :3].T + optical_to_map[:3, 3]
