"""A world for vehicles whose geometry is easy to work with on paper."""

from dataclasses import replace

from industrynav_ros.world.kit.catalog import build_asset
from industrynav_ros.world.model import Bounds, Mover, World
from industrynav_ros.world.route import Route
from support.scenery import put


def solid(label, x, y, size, z=0.0, yaw=0.0):
    return put(
        build_asset("box", {"size": list(size), "label": label, "color": [0.7, 0.3, 0.2]}), x, y, yaw, z
    )


# A tower fills x 20 to 30, y -5 to 5, up to 12 m. A bridge fills x -22 to -20, y -10 to 10, from 3 to 4 m.
FIELD = World(
    "field",
    Bounds(-60, -60, 60, 60),
    (
        put(build_asset("floor", {"length": 120, "width": 120})),
        solid("tower", 25, 0, (10, 10, 12)),
        solid("bridge", -21, 0, (2, 20, 1), z=3),
    ),
)


def with_mover(name, start, end):
    return replace(FIELD, movers=(Mover(build_asset(name), Route([start, end], closed=False)),))
