import numpy as np

from industrynav_ros.world.asset import Light
from industrynav_ros.world.kit.catalog import build_asset
from support.scenery import CAMERA, block, ground, lamp, looking, put, scene


def test_light_varies_along_one_long_wall(render):
    world = scene(ground(), put(block((0.2, 20, 4)), 5), lamp(Light((0, 0, 4)), 3, 0))
    rgb, _ = render(world).view(looking(-6, z=1.5), CAMERA, [])
    left, middle, right = rgb[48, [10, 48, 85], 0].astype(int)
    assert middle > 1.15 * max(left, right)


def test_no_crack_opens_between_the_panels_of_a_wall(render):
    wall = build_asset("wall", {"length": 61.3, "height": 30})
    renderer = render(scene(put(wall, 5, yaw=1.87)))
    for y in np.linspace(-8, 8, 60):
        assert np.isfinite(renderer.view(looking(2.5 - 0.31 * y, y, 0.3, z=3.5, roll=y), CAMERA, [])[1]).all()
