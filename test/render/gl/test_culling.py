import math

import numpy as np
import pytest

from industrynav_ros.core.camera import Intrinsics
from industrynav_ros.core.pose import Pose
from industrynav_ros.render.gl import backend, culling
from industrynav_ros.render.gl.culling import Frustum
from industrynav_ros.world.file import load_world
from industrynav_ros.world.library import find_world
from industrynav_ros.world.states import MoverState
from support.scenery import CAMERA, block, looking, put, scene


@pytest.fixture
def drawn(monkeypatch):
    """The number of static faces in each draw call."""
    counts, draw = [], backend._draw_faces
    monkeypatch.setattr(
        backend, "_draw_faces", lambda array, faces: (counts.append(len(faces)), draw(array, faces))
    )
    return counts


@pytest.mark.slow
def test_culling_changes_no_pixel_of_a_warehouse_and_saves_most_faces(render, monkeypatch, drawn):
    world = load_world(find_world("fishbone_aisles"))
    renderer, random = render(world), np.random.default_rng(1)
    movers = [MoverState(Pose(*mover.route.poses(mover.offset)), 0.4) for mover in world.movers]
    cameras = [CAMERA, Intrinsics(499, 333, 300.0, 280.0, 200.2, 190.0)] * 8
    views = [
        (looking(x, y, yaw, z=z, pitch=pitch, roll=roll), camera, movers)
        for camera in cameras
        for x, y, yaw, z, pitch, roll in [
            random.uniform((1, 1, 0, 0.3, -0.5, -0.3), (64, 38, 7, 3, 0.5, 0.3))
        ]
    ]
    culled = [(*renderer.view(*view), renderer.segment(*view)) for view in views]
    faces_with_culling = sum(drawn)
    drawn.clear()
    monkeypatch.setattr(Frustum, "shows", lambda self, outlines: np.ones(outlines.shape[1], bool))
    monkeypatch.setattr(culling, "_EDGE_ON", np.inf)
    for view, images in zip(views, culled, strict=True):
        assert all(map(np.array_equal, images, (*renderer.view(*view), renderer.segment(*view))))
    assert faces_with_culling < sum(drawn) / 4


def test_things_behind_a_wall_are_not_drawn_unless_a_slit_shows_them(render, drawn):
    crowd = [put(block((0.5, 0.5, 0.5)), 30 + x, y, z=0.55) for x in range(20) for y in range(-10, 11)]
    halves = [put(block((0.1, 6, 8)), 2, y, z=-3) for y in (-3.03, 3.03)]
    shut = render(scene(*crowd, put(block((0.1, 12, 8)), 2, z=-3)))
    shut.view(looking(), CAMERA, [])
    assert sum(drawn) < 40
    _, depth = render(scene(*crowd, *halves)).view(looking(), Intrinsics.from_fov(97, 97, math.pi / 2), [])
    assert depth[48, 48] == pytest.approx(29.75)
