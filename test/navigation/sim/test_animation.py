import time
from contextlib import closing

import pytest

from industrynav_ros.control.actions import Action, Cause
from industrynav_ros.control.intents import Waypoint
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.navigation.payloads import Command
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.records import Episode
from industrynav_ros.navigation.sim.overview import Viewer, in_betweens
from industrynav_ros.navigation.sim.simulation import open_simulation
from industrynav_ros.navigation.sim.simulator import Simulator
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.file import load_world


def test_a_blocked_step_is_acted_out_at_its_speed_up_to_the_crate_and_takes_its_time(yard):
    simulator = Simulator(load_world(yard), Protocol())
    simulator.reset(Pose(8.5, 3, 0))
    twin, began = simulator.fork(), time.monotonic()
    simulator.step(Action.FORWARD, wait=3.0)
    command = Command(0, Action.FORWARD, Action.FORWARD, Cause.PLANNER, thinking=3.0)
    shown = [(at, twin.pose.x, twin.movers[0].pose.y) for at in in_betweens(twin, command, simulator.pose, 5)]
    assert time.monotonic() - began >= 2 / 5
    assert shown
    for at, x, worker in shown:
        assert 3 < at < 5
        assert (x, worker) == pytest.approx((min(8.5 + 2.55 / 2 * (at - 3), 9.69), 1.5 + 1.2 * at))


def test_a_worker_whom_the_copy_halts_walks_on_in_the_original(yard):
    simulator = Simulator(load_world(yard), Protocol())
    simulator.reset(Pose(20.5, 3, 0))
    assert simulator.fork().step(Action.STOP).truth.contacts
    assert [contact.label for contact in simulator.step(Action.FORWARD).truth.contacts] == ["wall"]
    assert simulator.movers[0].pose.y == pytest.approx(1.5 + 2 * 1.2)


def test_watching_a_drive_shows_it_on_its_way_and_changes_nothing(yard):
    world, shown = load_world(yard), []
    episode = Episode(
        "yard", "open", 1, 0, Pose(2, 9, 0), Point(12, 9), Protocol(preset="industrial", image_size=32)
    )
    command, outcomes = Command(0, None, Waypoint(6, 0), Cause.PLANNER), []
    with closing(Renderer(world)) as renderer:
        for viewer in (None, Viewer(100, lambda seconds, scene: shown.append((seconds, scene.pose.x)))):
            simulation = open_simulation(world, episode, renderer)
            simulation.frame()
            outcomes.append((simulation.execute(command, viewer), simulation.scene.pose))
    assert outcomes[0] == outcomes[1]
    assert shown
    assert all(0 < seconds < 1 and 2 <= x <= 2.5 for seconds, x in shown)
