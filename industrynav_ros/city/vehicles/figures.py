"""How vehicles look to one another."""

from functools import cache

from industrynav_ros.world.asset import Asset
from industrynav_ros.world.kit.catalog import build_asset
from industrynav_ros.world.kit.mesh import Look, join
from industrynav_ros.world.kit.palette import BLACK, IRON
from industrynav_ros.world.kit.shapes import ALL, box, cylinder, disc


@cache
def drone() -> Asset:
    rotor = cylinder(0.11, (0.24, 0.25), IRON, 8) + disc(0.11, -0.24, IRON, 8).rolled(180)
    leg = box(0.025, 0.025, (0.0, 0.24), BLACK, ALL)
    arm = box((0.0, 0.19), 0.03, (0.18, 0.21), BLACK, ALL) + (rotor + leg).at(0.19)
    body = box(0.22, 0.14, (0.13, 0.23), Look(color=(1.0, 0.45, 0.1)), ALL)
    lens = box((0.11, 0.14), 0.05, (0.13, 0.18), BLACK, ALL)
    return Asset("drone", (body + lens + join(arm.yawed(45 + 90 * i) for i in range(4))).surfaces())


def car() -> Asset:
    return build_asset("car", {"color": "red"})
