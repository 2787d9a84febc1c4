import math
from dataclasses import replace

import numpy as np
import pytest

from industrynav_ros.core.pose import Pose
from industrynav_ros.render.top_down import to_pixels
from industrynav_ros.world.model import Bounds
from industrynav_ros.world.states import MoverState
from support.scenery import block, put, scene

SITE = Bounds(10, 20, 30, 25)
SIZE = (200, 100)


def pixels_of(image, color):
    return np.argwhere((image == color).all(axis=-1))[:, ::-1]


def test_the_bounds_are_centred_with_north_up_and_one_scale():
    assert to_pixels(SITE, SIZE, [(10, 25), (30, 20)]).tolist() == [[-0.5, 24.5], [199.5, 74.5]]


def test_things_and_movers_appear_in_place_and_the_roof_does_not(render):
    roof = replace(block((20, 5, 0.2)), overhead=True)
    green, blue = block((2, 1, 1), (0, 1, 0), glows=True, far=3.0), block((1, 1, 1), (0, 0, 1), glows=True)
    world = scene(put(roof, 20, 22.5, z=5), put(green, 12, 24), movers=[blue], bounds=SITE)
    image = render(world).top_down([MoverState(Pose(27, 21, 0), 0)], size=SIZE)
    thing, mover = pixels_of(image, (0, 255, 0)), pixels_of(image, (0, 0, 255))
    assert (thing.min(axis=0).tolist(), thing.max(axis=0).tolist()) == ([10, 30], [29, 39])
    assert mover.mean(axis=0).tolist() == [169.5, 64.5]


@pytest.mark.parametrize(("yaw", "direction"), [(0, (1, 0)), (math.pi / 2, (0, -1)), (math.pi, (-1, 0))])
def test_the_red_cone_points_along_the_heading(render, yaw, direction):
    image = render(scene(bounds=SITE)).top_down([], Pose(20, 22.5, yaw))
    offsets = pixels_of(image, (255, 0, 0)) - (511.5, 255.5)
    tip = offsets[np.hypot(*offsets.T).argmax()]
    assert tip / np.hypot(*tip) == pytest.approx(direction, abs=0.15)
