import math
from contextlib import closing

import numpy as np
import pytest

from industrynav_ros.core.camera import Intrinsics
from industrynav_ros.render.light.daylight import SUN
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.kit.catalog import build_asset
from industrynav_ros.world.model import Bounds, World
from support.scenery import looking, put

PIXEL = Intrinsics.from_fov(1, 1, 0.02)
AWAY = -SUN[:2] / SUN[2]
"""Where the shadow of a point 1 m up falls."""


def square(half):
    return [[-half, -half], [half, -half], [half, half], [-half, half]]


def tower(height, x=0, y=0):
    return put(build_asset("building", {"parts": [{"outline": square(8), "height": height}]}), x, y)


def city(*things):
    ground = put(build_asset("ground", {"cover": "yard", "polygons": [[square(100)]]}))
    return closing(Renderer(World("town", Bounds(-100, -100, 100, 100), (ground, *things), kind="city")))


def brightness(renderer, view):
    return renderer.view(view, PIXEL, ())[0].mean()


def on_ground(renderer, point):
    return brightness(renderer, looking(*point, z=3, pitch=math.pi / 2))


def test_a_shadow_ends_where_the_sun_grazes_the_roof():
    tip = np.array([8, 8]) + 40 * AWAY
    with city(tower(40)) as renderer:
        inside, outside, sunny = (on_ground(renderer, point) for point in (tip - 1.5, tip + 1, (-60, -60)))
    assert inside < 0.75 * outside
    assert outside == pytest.approx(sunny, rel=0.08)


def test_a_crown_casts_its_shadow_away_from_its_trunk():
    with city(put(build_asset("tree", {"height": 12}))) as renderer:
        assert on_ground(renderer, 8 * AWAY) < 0.8 * on_ground(renderer, -8 * AWAY)


def test_a_building_shades_the_foot_of_the_one_behind_it_and_not_its_top():
    x, y = 35 * AWAY
    views = [looking(x, y - 10, math.pi / 2, z=z) for z in (6, 38)]
    with city(tower(45, x, y)) as alone, city(tower(45, x, y), tower(35)) as behind:
        foot, top = (brightness(behind, view) / brightness(alone, view) for view in views)
    assert foot < 0.8
    assert top > 0.97
