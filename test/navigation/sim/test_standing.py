"""People who stand and vehicles that are parked, on floors where every gap can be worked out on paper."""

import math
from dataclasses import replace

import pytest

from industrynav_ros.city.vehicles.simulation import Simulation
from industrynav_ros.control.actions import Action
from industrynav_ros.core.pose import Pose
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.sim.simulator import Simulator
from industrynav_ros.world.contacts import Contact
from industrynav_ros.world.kit.catalog import BLUEPRINTS, CITY_BLUEPRINTS, build_asset
from industrynav_ros.world.model import Thing
from support.airfields import FIELD
from support.floors import block, floor, forklift, worker

SPEED = 2.55 / 2


def still(mover, x, y, z=0.0):
    return Thing(mover((0, 0), (1, 0)).asset, Pose(x, y, 0), z)


def forward(*parts):
    """From (5, 10) to (7.55, 10), unless something is in the way."""
    simulator = Simulator(floor(*parts), Protocol())
    simulator.reset(Pose(5, 10, 0))
    return simulator.step(Action.FORWARD).truth


def test_walking_into_a_worker_who_stands_is_a_contact_with_a_person():
    truth = forward(still(worker, 7, 10), worker((30, 2), (30, 18)))
    assert truth.contacts == (Contact("person", "worker", "agent"),)
    assert (truth.person_clearance, truth.time_to_collision) == (0.01, 0)
    # The gap is 1.5 m at first.
    assert truth.personal_time == pytest.approx(2 - 0.3 / SPEED, abs=1e-3)
    assert truth.intimate_time == pytest.approx(2 - 1.05 / SPEED, abs=1e-3)


def test_passing_a_worker_who_stands_is_measured_in_a_world_without_movers():
    truth = forward(still(worker, 6.3, 11.5))
    assert (truth.contacts, truth.person_clearance, truth.time_to_collision) == ((), 1, None)
    assert truth.personal_time == pytest.approx(2 * (0.2 + math.sqrt(1.5**2 - 1.3**2)) / SPEED, abs=0.01)


def test_time_near_two_people_counts_once_if_one_walks_and_one_stands():
    truth = forward(still(worker, 6.3, 10.8), worker((5, 9.2), (30, 9.2)))
    assert truth.personal_time == 2


@pytest.mark.parametrize(("mover", "half_length"), [(worker, 0.2), (forklift, 1)])
def test_the_time_to_collision_counts_whoever_stands_ahead(mover, half_length):
    gap = 12 - half_length - 0.3 - 7.55
    assert forward(still(mover, 12, 10)).time_to_collision == pytest.approx(gap / SPEED, abs=1e-3)


def test_a_parked_forklift_is_a_vehicle_and_no_person():
    truth = forward(still(forklift, 8, 10))
    assert (truth.contacts, truth.person_clearance) == ((Contact("vehicle", "forklift", "agent"),), None)


def test_a_crate_and_a_worker_on_a_gallery_are_near_nobody():
    truth = forward(block(12, 10, 1, 1), still(worker, 6, 10, z=3))
    assert (truth.contacts, truth.person_clearance, truth.time_to_collision) == ((), None, None)


@pytest.mark.parametrize(
    "name",
    [
        name
        for name, blueprint in {**BLUEPRINTS, **CITY_BLUEPRINTS}.items()
        if not any(option.is_required() for option in blueprint.model_fields.values())
        and (name in ("car", "bus") or build_asset(name).gait)
    ],
)
def test_whatever_can_move_is_of_the_same_kind_when_a_car_meets_it_at_rest(name):
    asset = build_asset(name)
    sim = Simulation(replace(FIELD, things=(*FIELD.things, Thing(asset, Pose(12, 20, 0)))))
    car = sim.add_car(0, 20)
    car.drive(throttle=0.5)
    sim.step(5)
    assert car.state().contact == Contact("person" if asset.gait == "worker" else "vehicle", name, "agent")


def test_the_nearest_person_may_be_one_who_was_far_when_the_step_began():
    truth = forward(still(worker, 4, 10), still(worker, 8.25, 10), still(forklift, 5, 11))
    assert truth.person_clearance == pytest.approx(8.25 - 0.2 - 0.3 - 7.55)
