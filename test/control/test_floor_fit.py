import math

import numpy as np
import pytest

from industrynav_ros.control.floor_fit import measured_mount
from industrynav_ros.core.camera import Intrinsics, Mount
from industrynav_ros.core.readings import DepthView
from support.publishers import floor_and_wall

INTRINSICS = Intrinsics(128, 96, 80, 80, 63.5, 47.5)


def measured(above, pitch, wall):
    depth, random = floor_and_wall(128, 96, 80, above, pitch, wall), np.random.default_rng(1)
    depth += random.normal(size=depth.shape) * 0.004 * depth**2
    depth[random.random(depth.shape) < 0.1] = np.nan
    return measured_mount(DepthView(depth, INTRINSICS, Mount(z=0.3)))


@pytest.mark.parametrize(
    ("above", "pitch", "wall"), [(0.2, 0, 1), (0.8, 0, 2.5), (1.2, 0.4, 9), (0.3, -0.1, 2)]
)
def test_a_noisy_floor_gives_height_and_pitch(above, pitch, wall):
    mount = measured(above, pitch, wall)
    assert mount.z == pytest.approx(above, abs=0.02)
    assert (mount.pitch, mount.roll) == pytest.approx((pitch, 0), abs=math.radians(1))


@pytest.mark.parametrize("wall", [0.4, 1.5, 2.9])
def test_a_wall_is_no_floor(wall):
    assert measured(3, 0, wall) is None
