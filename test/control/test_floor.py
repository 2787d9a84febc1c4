import math
from contextlib import closing

import numpy as np
import pytest

from industrynav_ros.control.depth_grid import DepthGrid
from industrynav_ros.control.floor import FloorTracker, measured_mount
from industrynav_ros.core.camera import Intrinsics, Mount
from industrynav_ros.core.pose import Pose
from industrynav_ros.core.readings import DepthView
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.sim.simulator import Simulator
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.file import load_world
from industrynav_ros.world.library import find_world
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


def test_a_strip_of_floor_and_the_edges_of_pallets_are_no_tilted_floor():
    """The robot drives up to a row of loaded pallets, until they hide all but a hand's breadth of floor."""
    world, mount = load_world(find_world("bulk_storage")), Mount(z=0.8)
    lens, chance = Intrinsics(640, 480, 320, 320, 319.5, 239.5), np.random.default_rng(0)
    simulator, tracker, doubts = Simulator(world, Protocol()), FloorTracker(), []
    simulator.reset(world.tasks[0].start, 0)
    with closing(Renderer(world)) as renderer:
        for second, y in enumerate(np.linspace(7.4, 7.55, 6)):
            pose = Pose(29.63, y, 1.576)
            depth = renderer.view(mount.optical_to_map(pose), lens, simulator.movers)[1]
            depth = (depth * (1 + chance.normal(0, 0.003, depth.shape) * depth)).astype(np.float32)
            tracker.update(second, pose, DepthGrid(DepthView(depth, lens, tracker.mount(mount))), False)
            doubts.append(tracker.doubt)
    assert (doubts, tracker.forbids_motion) == ([None] * 6, False)
