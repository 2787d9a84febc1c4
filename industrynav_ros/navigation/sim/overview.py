"""The world as an occupancy map and movers' boxes, for viewers such as RViz. No planner gets it."""

import numpy as np

from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.messages.displays import MoverBox, OccupancyMap
from industrynav_ros.navigation.sim.simulator import Simulator
from industrynav_ros.world.asset import Asset
from industrynav_ros.world.obstacles import obstacles

_RESOLUTION = 0.1


def occupancy(simulator: Simulator) -> OccupancyMap:
    world = simulator.world
    cells = obstacles(world, simulator.protocol.body.height).grid(_RESOLUTION)
    return OccupancyMap(cells, Point(world.bounds.west, world.bounds.south), _RESOLUTION)


def mover_boxes(simulator: Simulator) -> list[MoverBox]:
    states = zip(simulator.world.movers, simulator.movers, strict=True)
    return [_box(mover.asset, state.pose) for mover, state in states]


def _box(asset: Asset, pose: Pose) -> MoverBox:
    corners = np.vstack([collider.outline for collider in asset.colliders])
    low, high = corners.min(axis=0), corners.max(axis=0)
    size = (float(high[0] - low[0]), float(high[1] - low[1]), max(part.top for part in asset.colliders))
    return MoverBox(asset.label, pose.moved(float(low[0] + high[0]) / 2), size, asset.gait == "worker")
