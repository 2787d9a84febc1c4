"""Small worlds of plain boxes, whose every distance can be worked out on paper."""

import math

from industrynav_ros.core.pose import Pose
from industrynav_ros.world.asset import Asset, Collider
from industrynav_ros.world.model import Bounds, Mover, Thing, World
from industrynav_ros.world.route import Route


def prism(length, width, bottom=0.0, top=2.0):
    x, y = length / 2, width / 2
    return Collider(((-x, -y), (x, -y), (x, y), (-x, y)), bottom, top)


def block(x, y, length, width, yaw_deg=0.0, bottom=0.0, top=2.0, z=0.0):
    """A crate centred on (x, y)."""
    asset = Asset("crate", (), (prism(length, width, bottom, top),))
    return Thing(asset, Pose(x, y, math.radians(yaw_deg)), z)


def worker(*waypoints, closed=False, offset=0.0):
    """A person 0.4 m square."""
    return Mover(Asset("worker", (), (prism(0.4, 0.4),), gait="worker"), Route(waypoints, closed), offset)


def forklift(*waypoints, closed=False, offset=0.0):
    """A vehicle 2 m long and 1 m wide."""
    return Mover(Asset("forklift", (), (prism(2, 1),), gait="forklift"), Route(waypoints, closed), offset)


def floor(*parts, size=(40, 20), tasks=()):
    things = tuple(part for part in parts if isinstance(part, Thing))
    movers = tuple(part for part in parts if isinstance(part, Mover))
    return World("floor", Bounds(0, 0, *size), things, movers, tuple(tasks))
