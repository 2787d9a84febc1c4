import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from industrynav_ros import InputError
from industrynav_ros.city.vehicles.simulation import Simulation
from industrynav_ros.world.contacts import Contact
from industrynav_ros.world.kit.catalog import build_asset
from industrynav_ros.world.model import Bounds
from support.airfields import FIELD, solid, with_mover
from support.scenery import put


@pytest.fixture
def sim():
    return Simulation(FIELD)


def test_it_takes_off_and_lands_on_the_ground_or_on_a_roof(sim):
    drone = sim.add_drone(0, 0)
    assert drone.state().landed
    heights = []
    for command in (lambda: drone.take_off(15), lambda: drone.fly_to(25, 0, 15), drone.land):
        command()
        sim.wait()
        heights.append(drone.state().position[2])
    assert heights == approx([15, 15, 12], abs=0.005)
    assert (drone.state().landed, drone.state().collisions) == (True, 0)
    drone.fly_to(25, 20, 14)
    sim.wait()
    drone.land()
    sim.wait()
    sim.step(1)
    assert (drone.state().position[2], drone.state().velocity, drone.state().collisions) == (0, (0, 0, 0), 0)


def test_a_move_is_straight_smooth_and_no_faster_than_asked(sim):
    drone, path = sim.add_drone(0, 20, 5), []
    drone.fly_to(24, 38, 15, yaw=2.0, speed=6)
    while drone.busy:
        sim.step()
        path.append(drone.state().position)
    aside = np.cross(np.array(path) - (0, 20, 5), np.array([24, 18, 10]) / math.sqrt(1000))
    assert np.linalg.norm(aside, axis=1).max() < 0.03
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).max() / 0.01 == approx(6, abs=0.15)
    assert np.linalg.norm(np.diff(path, 2, axis=0), axis=1).max() / 0.01**2 < 4
    assert (*path[-1], drone.state().attitude[2]) == approx((24, 38, 15, 2), abs=0.002)


@pytest.mark.parametrize("period", [0.05, 1])
def test_a_target_that_is_sent_again_and_again_is_reached_as_soon(sim, period):
    drone = sim.add_drone(-20, 30, 5)
    for _ in range(round(7 / period)):  # 20 m at 5 m/s take 4 s, and speeding up and slowing down 2 more.
        drone.fly_to(0, 30, 8)
        sim.step(period)
    assert drone.state().position == approx((0, 30, 8), abs=0.05)


@pytest.mark.slow
@pytest.mark.parametrize("roof", ["pitched", "pointed", "dome"])
def test_it_lands_on_a_sloping_roof_and_not_in_it(roof):
    part = {"outline": [(-6, -6), (6, -6), (6, 6), (-6, 6)], "height": 10, "roof": roof, "roof_height": 4}
    with Simulation(replace(FIELD, things=(put(build_asset("building", {"parts": [part]})),))) as sim:
        drone = sim.add_drone(0, 0, 15)
        for x in (2.3, 5.0):
            drone.teleport(x, 0, 14.1)
            drone.land()
            sim.wait()
            assert 0.14 < drone.view(width=17, height=17, tilt=math.pi / 2).depth[8, 8] < 1.6, x


def test_at_its_highest_speed_it_does_not_pass_through_a_sheet():
    sheet = solid("sheet", 900, 0, (0.01, 100, 20))
    sim = Simulation(replace(FIELD, bounds=Bounds(-1000, -60, 1000, 60), things=(sheet,)))
    drone, fastest = sim.add_drone(400, 0, 5, yaw=math.radians(50.7)), 0
    drone.set_attitude(roll=math.radians(35), pitch=math.radians(35))
    while not drone.state().blocked:
        fastest = drone.motion.speed
        sim.step()
    assert fastest > 35
    assert (drone.state().contact.label, drone.state().position[0]) == ("sheet", approx(899.685, abs=0.002))


def test_relative_moves_round_a_square_without_drift(sim):
    drone, corners = sim.add_drone(0, 20, 5), []
    for _ in range(8):
        drone.fly_by(forward=10, turn=math.pi / 2)
        sim.wait()
        corners.append(drone.state().position[:2])
    assert np.array(corners) == approx(np.array(2 * [(10, 20), (10, 30), (0, 30), (0, 20)]), abs=0.002)


@pytest.mark.parametrize(("frame", "velocity"), [("map", (3, 1, 0.5)), ("body", (-1, 3, 0.5))])
def test_it_holds_a_velocity_for_a_time_and_then_hovers(sim, frame, velocity):
    drone = sim.add_drone(0, 20, 5, yaw=math.pi / 2)
    drone.set_velocity(3, 1, 0.5, frame=frame, seconds=3)
    sim.wait()
    assert (sim.time, *drone.state().velocity) == approx((3, *velocity), abs=0.04)
    sim.step(2)
    assert drone.state().velocity == approx((0, 0, 0), abs=0.001)


def test_an_attitude_is_held_and_accelerates_it_as_the_tilted_thrust_must(sim):
    drone = sim.add_drone(-50, 40, 5)
    drone.set_attitude(pitch=0.2)
    sim.step(8)
    terminal = 9.80665 * math.tan(0.2) / 0.3
    assert drone.state().velocity == approx((terminal * (1 - math.exp(-0.3 * 8)), 0, 0), abs=0.03)
    drone.set_attitude(roll=0.3, pitch=-0.1, yaw=0.5)
    sim.step(2)
    assert (*drone.state().attitude, drone.state().position[2]) == approx((0.3, -0.1, 0.5, 5), abs=1e-3)
    assert drone.state().velocity[1] < -1


@pytest.mark.parametrize(
    ("start", "target", "end", "label"),
    [
        ((-10, 0, 6), (40, 0, 6), (19.69, 0, 6), "tower"),
        ((0, 0, 12.05), (40, 0, 12.05), (40, 0, 12.05), None),
        ((0, 0, 2.6), (-40, 0, 2.6), (-40, 0, 2.6), None),
        ((0, 0, 2.8), (-40, 0, 2.8), (-19.69, 0, 2.8), "bridge"),
        ((-21, 0, 1), (-21, 0, 9), (-21, 0, 2.69), "bridge"),
        ((0, 0, 5), (0, 0, -5), (0, 0, 0), "ground"),
        ((0, 0, 5), (0, 900, 5), (0, 59.69, 5), "boundary"),
    ],
)
def test_it_passes_over_and_under_things_but_not_through(sim, start, target, end, label):
    drone = sim.add_drone(*start)
    drone.fly_to(*target, speed=15)
    sim.wait()
    state = drone.state()
    assert state.position == approx(end, abs=0.003)
    assert (state.blocked, state.contact) == (bool(label), label and Contact("structure", label, "agent"))


@pytest.mark.parametrize("move", [{"forward": -1}, {"left": 1}, {"up": 1}])
@pytest.mark.parametrize("pressing", [False, True])
def test_from_a_wall_that_stopped_it_it_flies_away_or_along(sim, move, pressing):
    drone = sim.add_drone(19, 0, 5)
    drone.fly_by(forward=10)
    sim.wait()
    if pressing:
        drone.set_velocity(vx=5)
        sim.step(0.3)
    drone.fly_by(**move)
    sim.wait()
    end = 19.69 + move.get("forward", 0), move.get("left", 0), 5 + move.get("up", 0)
    assert drone.state().position == approx(end, abs=0.003)
    assert pressing or (drone.state().blocked, drone.state().collisions) == (False, 1)


def test_under_velocity_control_it_slides_along_a_wall_which_is_one_collision(sim):
    drone = sim.add_drone(19, -4, 5)
    drone.set_velocity(2, 1)
    sim.step(6)
    assert drone.state().position[0] == approx(19.69)
    assert drone.state().velocity == approx((0, 1, 0), abs=0.03)
    assert drone.state().collisions == 1


def test_a_warehouse_has_a_roof_for_it():
    sim = Simulation("cross_dock")
    drone = sim.add_drone()
    drone.fly_by(up=20)
    sim.wait()
    assert drone.state().contact.label in ("roof", "truss", "lamp")
    assert 6 < drone.state().position[2] < 12


def test_a_person_waits_for_a_drone_at_head_height_and_walks_under_a_higher_one():
    sim = Simulation(with_mover("worker", (0, 20), (40, 20)))
    high, low = sim.add_drone(2, 20, 2.5), sim.add_drone(5, 20, 1.2)
    sim.step(10)
    assert (high.state().collisions, low.state().collisions) == (0, 1)
    assert low.state().contact == Contact("person", "worker", "mover")
    waiting = sim.environment.crowd.states()[0].pose.x
    assert 4 < waiting < 4.7
    low.teleport(5, 30, 1.2)
    sim.step(5)
    assert sim.environment.crowd.states()[0].pose.x == approx(waiting + 5 * 1.2)


def test_it_runs_into_a_mover_from_behind():
    sim = Simulation(with_mover("forklift", (0, 20), (50, 20)))
    drone = sim.add_drone(-10, 20, 0.8)
    drone.fly_to(50, 20, 0.8, speed=12)
    sim.wait()
    assert drone.state().contact == Contact("vehicle", "forklift", "agent")
    assert 0.5 < 2.5 * sim.time - drone.state().position[0] < 2.5


def test_two_drones_head_on_both_stop(sim):
    one, other = sim.add_drone(-40, 30, 5), sim.add_drone(40, 30, 5)
    one.fly_to(50, 30, 5, speed=15)
    other.fly_to(-50, 30, 5, speed=15)
    sim.wait()
    assert other.state().position[0] - one.state().position[0] == approx(0.61, abs=0.01)
    assert one.state().contact.label == other.state().contact.label == "drone"


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (lambda drone: drone.fly_to(math.nan, 0, 1), "fly_to: x: Input should be a finite number"),
        (lambda drone: drone.set_velocity(12, 12, 1), "top speed"),
        (lambda drone: drone.set_attitude(roll=20), "roll"),
        (lambda drone: drone.teleport(25, 0, 3), "would overlap the tower"),
        (lambda drone: drone.teleport(99, 0, 3), "would overlap the boundary"),
        (lambda drone: drone.fly_by(forward=1), "take_off first"),
    ],
)
def test_a_refused_command_moves_nothing(sim, command, said):
    drone = sim.add_drone(0, 0)
    with pytest.raises(InputError, match=said):
        command(drone)
    sim.step(1)
    assert (drone.state().position, drone.state().landed) == ((0, 0, 0), True)
