import math

import numpy as np
import pytest

from industrynav_ros.core.pose import Pose
from industrynav_ros.world.asset import Swing
from industrynav_ros.world.states import MoverState
from support.scenery import CAMERA, block, ground, landing_points, looking, put, scene


@pytest.mark.parametrize(("walked", "angle"), [(0, 0), (0.5, 0.6), (1.5, -0.6), (2000.5, 0.6)])
def test_a_limb_rocks_about_its_pivot_with_the_distance_walked(render, walked, angle):
    leg = block((0.1, 0.1, 1), swing=Swing(x=0, z=1, amplitude=0.6, period=2))
    camera = looking(0, -1.2, math.pi / 2, z=0.5)
    _, depth = render(scene(movers=[leg])).view(camera, CAMERA, [MoverState(Pose(0, 0, 0), walked)])
    middle = np.nanmean(landing_points(camera, CAMERA, depth), axis=(0, 1))
    assert middle[[0, 2]] == pytest.approx([-0.5 * math.sin(angle), 1 - 0.5 * math.cos(angle)], abs=0.03)


def test_a_movers_shadow_darkens_the_floor_and_leaves_depth_and_instances_alone(render):
    renderer, camera = render(scene(ground(), movers=[block((1, 1, 1))])), looking(pitch=0.4)
    here, gone = ([MoverState(Pose(x, 0, 0), 0)] for x in (2, -8))
    (shaded, depth), (bare, bare_depth) = (renderer.view(camera, CAMERA, states) for states in (here, gone))
    floor = renderer.segment(camera, CAMERA, here) == 1
    gap = np.abs(landing_points(camera, CAMERA, depth)[..., :2] - (2, 0)).max(axis=-1) - 0.5
    assert (shaded[floor & (gap < 0.05)] < 0.9 * bare[floor & (gap < 0.05)]).all()
    assert (floor & (gap < 0.05)).sum() > 10
    assert np.array_equal(shaded[floor & (gap > 0.4)], bare[floor & (gap > 0.4)])
    assert np.array_equal(depth[floor], bare_depth[floor])


def test_a_mover_is_lit_like_a_static_twin_in_the_open_and_under_a_canopy(render):
    post, canopy = block((0.4, 0.4, 2)), put(block((8, 8, 0.2)), 0, 5, z=2.4)
    moving = render(scene(ground(), canopy, movers=[post]))
    standing = render(scene(ground(), canopy, put(post, 0, 5), put(post, 0, -6)))
    shades = []
    for y in (5, -6):
        camera = looking(-2, y, z=1.2)
        shades.append(int(moving.view(camera, CAMERA, [MoverState(Pose(0, y, 0), 0)])[0][48, 48, 0]))
        assert shades[-1] == pytest.approx(int(standing.view(camera, CAMERA, [])[0][48, 48, 0]), rel=0.15)
    assert shades[0] < 0.85 * shades[1]


def test_every_mover_needs_a_state(render):
    with pytest.raises(ValueError, match="1 movers, not 0"):
        render(scene(movers=[block((1, 1, 1))])).view(looking(), CAMERA, [])


def test_an_absent_mover_leaves_no_trace_and_a_raised_one_no_shadow(render):
    renderer, camera = render(scene(ground(), movers=[block((1, 1, 0.2))])), looking()
    absent, behind, raised = (
        renderer.view(camera, CAMERA, [MoverState(Pose(x, 0, 0), 0, z)])
        for x, z in ((math.nan, 0), (-8, 0), (3, 2))
    )
    assert all(map(np.array_equal, absent, behind))
    assert np.array_equal(raised[0][48:], behind[0][48:])
    heights = landing_points(camera, CAMERA, raised[1])[:48, :, 2]
    assert (np.nanmin(heights), np.nanmax(heights)) == pytest.approx((2, 2.2), abs=0.06)
