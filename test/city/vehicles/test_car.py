import math

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from industrynav_ros import InputError
from industrynav_ros.city.vehicles.simulation import Simulation
from industrynav_ros.world.contacts import Contact
from support.airfields import FIELD, with_mover


@pytest.fixture
def sim():
    return Simulation(FIELD)


def fitted_circle(points):
    x, y = np.array(points).T
    a, b, c = np.linalg.lstsq(np.c_[2 * x, 2 * y, np.ones(len(x))], x**2 + y**2, rcond=None)[0]
    return a, b, math.sqrt(c + a**2 + b**2)


@pytest.mark.parametrize(("steering", "gear"), [(1, "forward"), (-0.5, "forward"), (1, "reverse")])
def test_the_turning_circle_matches_the_wheelbase(sim, steering, gear):
    car, path = sim.add_car(0, 30), []
    car.drive(steering, brake=1)
    sim.step(1)
    assert car.state().wheel_angle == approx(steering * math.radians(35))
    car.drive(steering, throttle=0.1, gear=gear)
    for _ in range(150):
        sim.step(0.1)
        path.append(car.state().position[:2])
    radius = 2.7 / math.tan(steering * math.radians(35))
    assert fitted_circle(path) == approx((0, 30 + radius, abs(radius)), abs=0.001)


def test_wheels_take_time_to_turn_and_tyres_cannot_hold_any_bend(sim):
    car = sim.add_car(-55, 25)
    car.drive(throttle=1)
    sim.step(4)
    car.drive(steering=1)
    sim.step(0.25)
    assert car.state().wheel_angle == approx(math.radians(35) / 2)
    assert car.imu().acceleration[0, 1] == approx(0.9 * 9.80665, rel=0.01)


def test_gears_and_pedals(sim):
    car = sim.add_car(0, 30)
    speeds = []
    for controls in ({"throttle": 1, "gear": "neutral"}, {"throttle": 1}, {}, {"brake": 1}):
        car.drive(**controls)
        sim.step(1)
        speeds.append(car.state().velocity[0])
    assert speeds == approx([0, 3.22, 3.1, 0], abs=0.02)
    car.drive(throttle=1, gear="reverse", seconds=1)
    sim.wait()
    assert (car.state().velocity[0] < -2, car.state().gear) == (True, "reverse")
    sim.step(1)
    assert car.state().velocity == (0, 0, 0)


def test_it_passes_under_a_bridge_stops_at_a_wall_and_backs_away(sim):
    car = sim.add_car(-50, 0)
    car.drive(throttle=1)
    sim.step(10)
    bumper = 2.7 / 2 + 4.4 / 2
    assert car.state().position == approx((20 - bumper - 0.01, 0, 0), abs=0.002)
    assert (car.state().collisions, car.state().contact) == (1, Contact("structure", "tower", "agent"))
    car.drive(throttle=1, gear="reverse")
    sim.step(2)
    assert (car.state().position[0] < 13, car.state().blocked) == (True, False)


def test_it_meets_a_forklift_head_on_and_neither_enters_the_other():
    sim = Simulation(with_mover("forklift", (30, 20), (-30, 20)))
    car = sim.add_car(0, 20)
    car.drive(throttle=0.5)
    sim.step(8)
    forks = max(x for part in sim.world.movers[0].asset.colliders for x, _ in part.outline)
    gap = sim.environment.crowd.states()[0].pose.x - forks - (car.state().position[0] + 3.55)
    assert 0 < gap < 0.02
    assert (car.state().collisions, car.state().contact.label) == (1, "forklift")


def test_it_cannot_fly(sim):
    with pytest.raises(InputError, match="stays on the ground"):
        sim.add_car(0, 30).teleport(0, 30, 5)


def test_without_a_place_it_starts_in_a_warehouse_with_room_to_drive():
    sim = Simulation("cross_dock")
    car = sim.add_car()
    start = car.state().position
    car.drive(throttle=0.5, seconds=2)
    sim.step(3)
    assert (math.dist(car.state().position, start) > 3, car.state().collisions) == (True, 0)
