"""A warehouse and a city of format 1, with every asset and option. Never write them anew."""

import math
import shutil
from pathlib import Path

import numpy as np
import pytest

from industrynav_ros import InputError, Simulation, check_world
from industrynav_ros.navigation.protocol import protocol_for
from industrynav_ros.world.file import load_world

STORED = Path(__file__).parent / "format1"


@pytest.fixture
def warehouse(tmp_path):
    return shutil.copytree(STORED / "warehouse", tmp_path / "moved") / "showroom.yaml"


@pytest.fixture
def city(tmp_path):
    return shutil.copytree(STORED / "city", tmp_path / "moved") / "hamlet.yaml"


def opened(path):
    Simulation(path).close()
    return load_world(path)


def test_a_warehouse_opens_whole(warehouse):
    world = opened(warehouse)
    assert (world.name, world.kind, world.bounds) == ("showroom", "warehouse", (0, 0, 60, 40))
    assert (world.description[:11], world.credit) == ("Every asset", "Made for this project.")
    assert (len(world.things), protocol_for(world).stride, protocol_for(world).goal_radius) == (38, 2, 0.9)
    last = world.things[-1]
    assert (last.asset.label, last.name, last.z) == ("crate", "Raised crate", 1.5)
    assert last.pose == pytest.approx((11, 36, math.pi / 4))
    worker, robot = world.movers
    assert (worker.asset.label, worker.speed_factor) == ("worker", 0.5)
    assert worker.route.poses(worker.offset) == pytest.approx((7, 6, 0))
    assert (robot.asset.label, robot.route.closed, len(robot.route.waypoints)) == ("cargo_robot", True, 4)


def test_a_warehouses_tasks_still_hold(warehouse):
    found = check_world(warehouse)
    assert found.problems == ()
    assert [(task.id, task.difficulty, task.distance, task.steps) for task in found.tasks] == [
        ("straight", "easy", 20, 11),
        ("north.1", None, 6, 4),
    ]


def test_a_city_opens_whole(city):
    world = opened(city)
    assert (world.name, world.kind, world.bounds) == ("hamlet", "city", (-100, -100, 100, 100))
    assert (world.origin.latitude_deg, world.origin.longitude_deg) == (45, -30)
    assert list(map(len, (world.things, world.movers, world.places, world.streets))) == [306, 184, 19, 12]
    assert (world.things[288].asset.label, world.things[288].name) == ("building", "Added")
    shop, street = world.places[0], world.streets[0]
    assert (shop.name, shop.category, shop.thing) == ("Pine Cycles", "bicycle", 0)
    assert (shop.position, shop.sign) == ((-19.97, -29.24), (-19.19, -32.02, 3.45))
    assert (street.name, street.category, street.ends) == ("Pearl Street", "residential", (0, 1))
    assert street.points.tolist() == [[-100, -47.3], [-48.95, -45.64]]
    assert [lane[0].tolist() for lane in street.lanes] == [[-99.95, -48.9], [-59.26, -44.37]]


def test_a_citys_traffic_still_runs_as_recorded(city):
    world = opened(city)
    assert world.movers[0].asset.label == "pedestrian"
    for time in (4.5, 184.5):
        assert world.trips.at(time).poses[0] == pytest.approx((23.47, 82.355, math.pi / 2), abs=0.01)
    assert np.isnan(world.trips.at(14.0).poses[0]).all()
    assert check_world(city).problems == ()


@pytest.mark.parametrize("kind", ["warehouse", "city"])
def test_a_newer_format_is_refused_by_name(request, kind):
    path = request.getfixturevalue(kind)
    path.write_text(path.read_text().replace("format: 1", "format: 999\nnovelty: true"))
    with pytest.raises(InputError, match=rf"{path.name} has format 999.*Upgrade"):
        check_world(path)
