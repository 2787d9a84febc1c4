import math

import numpy as np
import pytest

from industrynav_ros.world.route import Route

SQUARE = [(0, 0), (10, 0), (10, 10), (0, 10)]


def test_an_open_route_is_retraced_with_its_outbound_heading():
    route = Route([(1, 1), (4, 5)], closed=False)
    heading = math.atan2(4, 3)
    assert (route.length, route.period) == pytest.approx((5, 10))
    expected = [(1, 1, heading), (2.5, 3, heading), (4, 5, heading), (1.6, 1.8, heading), (1.6, 1.8, heading)]
    assert route.poses([0, 2.5, 5, 9, -1]) == pytest.approx(np.array(expected))
    assert [route.is_returning(distance) for distance in (4, 6, 11, -1)] == [False, True, False, True]


def test_a_loop_is_four_parabolas_between_the_midpoints_of_its_legs():
    route = Route(SQUARE, closed=True)
    parabola = 5 * (1 + math.asinh(1) / math.sqrt(2))
    assert route.period == pytest.approx(4 * parabola, rel=1e-3)
    quarters = route.poses(np.arange(5) * route.length / 4)[:, :2]
    assert quarters == pytest.approx(np.array([(5, 0), (10, 5), (5, 10), (0, 5), (5, 0)]), abs=1e-6)


def test_a_corner_is_cut_and_never_swung_wide():
    points = Route(SQUARE[:3], closed=False).points
    assert points.min() >= 0
    assert points.max() <= 10 + 1e-9
    assert np.hypot(*(points - (10, 0)).T).min() == pytest.approx(math.hypot(2.5, 2.5))


def test_equal_distances_cover_equal_ground():
    places = Route([(0, 0), (1, 0), (20, 0), (20, 3)], closed=False).poses(np.arange(0, 20, 0.1))[:, :2]
    assert np.hypot(*np.diff(places, axis=0).T) == pytest.approx(0.1, rel=0.01)
