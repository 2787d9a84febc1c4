"""Vehicles among a city's recorded movers, and among everything else at random."""

import math
from dataclasses import replace

import numpy as np
import pytest
import shapely
from pytest import approx  # noqa: PT013

from industrynav_ros.city.vehicles import crowd
from industrynav_ros.city.vehicles.simulation import Simulation
from industrynav_ros.world.contacts import Contact
from industrynav_ros.world.kit.catalog import build_asset
from industrynav_ros.world.model import Mover
from industrynav_ros.world.trips import Trips
from support.airfields import FIELD


def street(*starts, period=1000.0):
    """Cars that set off at these times, and drive east along y = 30 from x = -50 to 50 at 10 m/s."""
    each = np.ones(len(starts), np.int64)
    samples = np.array([(-50, 30, 0), (50, 30, 0)], np.float32)
    trips = Trips(samples, 0 * each, 2 * each, np.array(starts, float), 10.0 * each, period * each)
    return replace(FIELD, kind="city", movers=len(starts) * (Mover(build_asset("car")),), trips=trips)


def xs(sim):
    return sim.environment.crowd.states().poses[:, 0]


def test_traffic_lines_up_behind_a_car_and_drives_on_when_it_leaves():
    sim = Simulation(street(0, 2, 4))
    car = sim.add_car(0, 30)
    sim.step(15)
    waiting = xs(sim)
    gaps = -np.diff([2.7 / 2, *waiting]) - 4.4
    assert ((gaps > 1) & (gaps < 3)).all(), gaps
    assert car.state().collisions == 0
    car.teleport(0, 40)
    sim.step(1)
    assert xs(sim) == approx(waiting + 10)


def test_crossing_traffic_hits_a_car_and_the_rest_waits_until_its_patience_ends(monkeypatch):
    monkeypatch.setattr(crowd, "LONGEST_DELAY", 5.0)
    sim = Simulation(street(0, 2))
    car = sim.add_car(0, 29, yaw=math.pi / 2)
    sim.step(9)
    first, second = xs(sim)
    assert (first, 5 < first - second < 8) == (approx(-0.9 - 2.2, abs=0.11), True)
    assert (car.state().collisions, car.state().contact) == (1, Contact("vehicle", "car", "mover"))
    sim.step(4)
    assert np.isnan(xs(sim)).all()


def test_a_mover_that_was_held_up_is_on_time_for_its_next_trip():
    sim = Simulation(street(0, period=30))
    car = sim.add_car(0, 30)
    sim.step(9)
    car.teleport(0, 40)
    sim.step(23)
    assert xs(sim) == approx([-30])


def test_a_mover_that_appears_on_top_of_a_car_traps_neither():
    sim = Simulation(street(1))
    car = sim.add_car(-52, 30)
    sim.step(4)
    assert (xs(sim)[0] > -25, car.state().position) == (True, (-52, 30, 0))


def solids_of(placed):
    """Outlines, bottoms and tops, worked out from the colliders alone."""
    for asset, pose, z in placed:
        for part in asset.colliders:
            corners = np.array(part.outline) @ (1, 1j) * np.exp(1j * pose.yaw) + complex(pose.x, pose.y)
            yield shapely.Polygon(np.c_[corners.real, corners.imag]), part.bottom + z, part.top + z


@pytest.mark.slow
def test_wild_commands_never_put_a_vehicle_inside_anything():
    sim, rng = Simulation("cross_dock"), np.random.default_rng(1)
    drones, car = [sim.add_drone() for _ in range(3)], sim.add_car()
    standing = [*solids_of((thing.asset, thing.pose, thing.z) for thing in sim.world.things)]
    for _ in range(20):
        for drone in drones:
            drone.set_velocity(*rng.uniform(-10, 10, 2), rng.uniform(-4, 1.5), rng.uniform(-2, 2))
        car.drive(rng.uniform(-1, 1), throttle=1, gear=rng.choice(["forward", "reverse"]))
        sim.step(1)
        movers = zip(sim.world.movers, sim.environment.crowd.states(), strict=True)
        moving = solids_of((mover.asset, state.pose, 0) for mover, state in movers)
        outlines, bottoms, tops = map(np.array, zip(*standing, *moving, strict=True))
        for x, y, z in (drone.state().position for drone in drones):
            level = (bottoms < z + 0.3) & (tops > z + 0.01)
            assert z > -1e-6
            assert shapely.distance(shapely.Point(x, y), outlines[level]).min(initial=1) > 0.29
        (x, y, _), yaw = car.state().position, car.state().attitude[2]
        corners = (
            np.array([3.25 + 0.6j, -0.55 + 0.6j, -0.55 - 0.6j, 3.25 - 0.6j]) * np.exp(1j * yaw) + x + 1j * y
        )
        body = shapely.Polygon(np.c_[corners.real, corners.imag])
        assert shapely.distance(body, outlines[(bottoms < 1.5) & (tops > 0.15)]).min() > 0.29
    assert min(vehicle.state().collisions for vehicle in (*drones, car)) >= 2


def test_in_the_shipped_city_a_drone_starts_in_open_air_and_a_car_in_a_lane():
    sim = Simulation("riverside")
    drone, car = sim.add_drone(), sim.add_car()
    lanes = shapely.MultiLineString([lane for street in sim.world.streets for lane in street.lanes])
    drone.fly_by(forward=10, left=5, up=-10)
    car.drive(throttle=0.5, seconds=2)
    sim.wait()
    assert lanes.distance(shapely.Point(car.state().position[:2])) < 0.5
    assert (drone.state().collisions, car.state().collisions) == (0, 0)
