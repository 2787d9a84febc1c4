"""The stop rules with a lidar and with a long footprint, in simulated time."""

import math

import pytest

from support.bench import Bench
from support.room import RADIUS, WALLS, Chassis, lidar_ranges

CART = {"footprint": {"polygon": [[0.6, 0.2], [0.6, -0.2], [-0.2, -0.2], [-0.2, 0.2]], "height": 0.36}}
END_WALL = [5, -7, 6, 7, 0, 3]


def with_lidar(unseen, **settings):
    """The camera does not see the boxes in `unseen`."""
    bench = Bench(Chassis(), **settings)
    bench.lidar = lambda pose: lidar_ranges(pose, WALLS + bench.boxes + unseen)
    bench.run(0.2)
    return bench


def test_what_only_the_lidar_sees_halts_a_forward_and_is_vetoed():
    unseen = []
    bench = with_lidar(unseen)
    bench.order("forward")
    bench.run(1)
    unseen.append([0.6, 0.1, 0.7, 0.3, 0, 1])
    appeared, done = bench.now, bench.finish()
    assert (done.stop, done.result) == ("obstacle", "halted")
    assert min(time for time, speed, _ in bench.sent if time > appeared and not speed) <= appeared + 0.11
    assert not bench.monitor.clearance(bench.contacts, 0, 0, 0).corridor_clear
    assert bench.do("turn_right").result == bench.do("forward").result == "done"


def test_a_round_robot_turns_beside_a_wall_and_drives_away_from_one_behind_it():
    bench = with_lidar([[-2, RADIUS + 0.03, 2, 1, 0, 1]])
    assert bench.do("turn_right").result == bench.do("forward").result == "done"


@pytest.mark.parametrize(
    ("action", "stop"), [("turn_left", "obstacle"), ("turn_right", None), ("forward", None)]
)
def test_a_long_robot_passes_a_post_and_turns_only_away_from_it(action, stop):
    bench = with_lidar([[0.1, 0.4, 0.2, 0.5, 0, 1]], base=CART)
    assert bench.do(action).stop == stop
    assert bool(bench.sent) == (stop is None)


def test_a_turn_is_halted_for_somebody_who_steps_into_the_rest_of_it():
    unseen = []
    bench = with_lidar(unseen, base=CART)
    bench.order("turn_left")
    bench.run(0.7)
    unseen.append([-0.1, 0.45, 0.1, 0.65, 0, 1.8])
    assert bench.finish().stop == "obstacle"
    assert 0.1 < bench.chassis.pose[2] < 0.6


def test_by_depth_alone_a_long_robot_drives_an_aisle_that_its_outer_circle_would_not():
    results = []
    for base in (CART, {"footprint": {"radius": 0.633, "height": 0.36}}):
        bench = Bench(Chassis(), base=base)
        bench.boxes = [[-3, 0.4, 9, 1, 0, 2], [-3, -1, 9, -0.4, 0, 2]]
        bench.run(0.3)
        results.append([bench.do(action).stop for action in ("forward", "forward", "turn_left")])
    assert results == [[None, None, "obstacle"], ["obstacle"] * 3]


def test_depth_keeps_the_gap_from_the_front_of_the_polygon():
    bench = Bench(Chassis(), base=CART)
    bench.boxes = [[1.5, -1, 2, 1, 0, 1]]
    bench.run(0.3)
    assert bench.monitor.clearance(bench.contacts, 0, 0).free == pytest.approx(0.9, abs=0.01)


def test_between_goals_a_long_robot_remembers_what_is_beside_it():
    bench = Bench(Chassis(), base=CART)
    bench.boxes = [[0.9, 0.35, 1.1, 0.5, 0, 1]]
    bench.run(0.3)
    assert bench.do("forward").stop is bench.do("forward").stop is None
    bench.monitor.end()
    bench.run(0.3)
    bench.monitor.begin()
    assert bench.do("turn_left").stop == "obstacle"


def test_a_required_scan_that_never_comes_keeps_the_robot_standing():
    bench = Bench(base={"scan": {"topic": "scan"}})
    assert (bench.do("forward").stop, bench.sent) == ("stale_scan", [])


def test_a_scan_that_is_not_required_is_missed_only_once_it_has_come():
    assert Bench().do("forward").result == "done"
    bench = with_lidar([])
    bench.order("forward")
    bench.run(0.5)
    bench.lidar, ceased = None, bench.now
    assert bench.finish().stop == "stale_scan"
    assert max(time for time, speed, _ in bench.sent if speed) < ceased + 0.51
    bench.lidar = lambda pose: lidar_ranges(pose, WALLS)
    assert bench.do("forward").result == "done"


@pytest.mark.parametrize("action", ["forward", "turn_left"])
def test_a_scan_that_repeats_under_way_stops_the_robot_until_it_changes(action, caplog):
    bench = with_lidar([END_WALL])
    working, last = bench.lidar, bench.lidar(bench.chassis.pose)
    bench.lidar = lambda pose: last
    bench.run(3)
    assert bench.monitor.clearance(bench.contacts, 0, 0, 0).stop is None
    assert bench.do(action).stop == "stale_scan"
    assert bench.chassis.pose[0] < 0.3
    assert bench.chassis.pose[2] < math.radians(45)
    assert caplog.text.count("the lidar is frozen") == 1
    bench.lidar = working
    assert bench.do(action).result == "done"


def test_a_scan_without_noise_may_stay_the_same_between_two_long_walls():
    bench = with_lidar([])
    first = bench.lidar(bench.chassis.pose)
    assert bench.do("forward").result == bench.do("forward").result == "done"
    assert (bench.lidar(bench.chassis.pose) == first).all()


@pytest.mark.parametrize(("own_age", "is_frozen"), [(0.0, True), (9.0, False)])
def test_a_repeated_scan_is_excused_by_its_own_age_and_not_by_the_gap_before_it(own_age, is_frozen, caplog):
    bench = with_lidar([END_WALL])
    last = bench.lidar(bench.chassis.pose)
    bench.lidar = lambda pose: last
    see = bench.monitor.see_scan

    def see_after_a_gap(scan, *_):
        bench.monitor.clearance(bench.contacts, 0, 0, scan_age=9.0)
        see(scan, age=own_age)

    bench.monitor.see_scan = see_after_a_gap
    bench.do("forward")
    assert ("the lidar is frozen" in caplog.text) == is_frozen
