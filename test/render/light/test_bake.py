import math

import numpy as np
import pytest

from industrynav_ros.render.light.grid import Grid, scatter
from industrynav_ros.render.top_down import to_pixels
from industrynav_ros.world.asset import Light
from support.scenery import CAMERA, block, ground, lamp, looking, put, scene


@pytest.fixture
def floor_colors(render):
    def at(points, *things):
        world = scene(ground(), *things)
        columns, rows = to_pixels(world.bounds, (400, 400), points).round().astype(int).T
        return render(world).top_down([], size=(400, 400))[rows, columns].astype(int)

    return at


def test_without_lamps_the_floor_is_bright_and_even(floor_colors):
    colors = floor_colors([(0, 0), (9, 9), (-9, 2)])
    assert np.ptp(colors) <= 1
    assert 128 <= colors.min() <= 160


def test_the_floor_is_brightest_under_a_lamp_and_takes_its_colour(floor_colors):
    turned = lamp(Light((5, 0, 4), color=(1, 0.5, 0.5)), yaw=math.pi / 2)
    under, beside, away = floor_colors([(0, 5), (5, 0), (0, -9)], turned)
    assert under[0] > 1.5 * max(beside[0], away[0])
    assert under[0] > 1.4 * under[2]


def test_a_table_casts_a_shadow_with_a_soft_edge(render):
    renderer = render(scene(ground(), put(block((4, 4, 0.1)), z=1.5)))
    shades = [
        int(renderer.view(looking(x, pitch=math.pi / 2), CAMERA, [])[0][48, 48, 0])
        for x in (0, 1.6, 2, 2.4, 6)
    ]
    assert shades[0] < 0.6 * shades[-1]
    assert np.diff(shades).min() > 3


def test_the_floor_darkens_where_a_box_stands_on_it(floor_colors):
    touching, near, clear = floor_colors([(0.58, 0), (0.9, 0), (3, 0)], put(block((1, 1, 0.3))))[:, 0]
    assert touching < 0.9 * near < 0.9 * clear


def test_a_glowing_surface_keeps_its_colour_in_the_dark(render):
    lid, sign = put(block((9, 9, 0.2)), z=1.6), put(block((0.1, 1, 1.5), (0.2, 0.8, 0.4), glows=True), 2)
    rgb, _ = render(scene(ground(), lid, sign)).view(looking(), CAMERA, [])
    assert rgb[48, 48] == pytest.approx([51, 204, 102], abs=1)


def test_scattered_points_lie_on_their_triangle_and_add_up_to_its_area():
    [(points, areas)] = scatter(np.array([[[0, 0, 1], [6, 0, 1], [0, 3, 1]]], np.float32), 0.1)
    assert areas.sum() == pytest.approx(9)
    assert points.mean(axis=1) == pytest.approx([2, 1, 1], abs=0.03)
    assert (points[0] / 6 + points[1] / 3).max() <= 1


def test_the_grid_of_a_vast_site_stays_within_its_budget():
    grid = Grid.over(np.zeros(3), np.array([20_000, 20_000, 50]), 0.2, most_cells=1_000_000, longest=4096)
    assert 700_000 < math.prod(grid.counts) <= 1_000_000
    assert grid.counts[0] * grid.cell >= 20_000
