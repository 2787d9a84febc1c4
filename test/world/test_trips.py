import math

import numpy as np
import pytest

from industrynav_ros.city.building.recording import Recording, packed
from industrynav_ros.core.pose import Pose
from industrynav_ros.world.file import load_world
from industrynav_ros.world.states import MoverState
from industrynav_ros.world.traffic import movers_at


def trips(*recordings):
    return packed([Recording("car", {}, np.array(poses, float), *times) for poses, *times in recordings])[1]


def test_a_mover_is_between_its_samples_while_under_way_and_absent_otherwise():
    both = trips(([(90, 90, 0), (99, 90, 0)], 0, 1, 60), ([(0, 0, 3), (4, 0, -3), (4, 2, -3)], 10, 2, 60))
    for time in (10.5, 70.5, -49.5):
        (x, y, yaw), walked, _ = both.at(time)[1]
        assert (x, y, abs(yaw), walked) == pytest.approx((2, 0, math.pi, 2))
    assert both.at(11.5).walked[1] == pytest.approx(5)
    assert [both.at(time).present[1] for time in (9.9, 10, 11.9, 12)] == [False, True, True, False]
    assert both.at(np.array([0.5, 11.0])).poses[:, 0] == pytest.approx([94.5, 4])


def test_a_trip_longer_than_its_period_is_under_way_twice():
    assert sorted(trips(([(0, 0, 0), (100, 0, 0)], 0, 100, 60)).at(70).poses[:, 0]) == pytest.approx([10, 70])


def test_a_warehouses_movers_come_in_the_same_form(yard):
    world = load_world(yard)
    states = movers_at(world, 0).joined([MoverState(Pose(1, 2, 3), 4, 5)])
    starts = [mover.route.poses(mover.offset)[:2] for mover in world.movers]
    assert states.poses[:-1, :2] == pytest.approx(np.reshape(starts, (-1, 2)), abs=0.01)
    assert (states[-1], states.present.all()) == (MoverState(Pose(1, 2, 3), 4, 5), True)
