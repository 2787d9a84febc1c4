import math

import pytest
import shapely
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from shapely import affinity

from industrynav_ros.control.actions import Action
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Pose
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.sim.motion import Dynamics, Twist
from industrynav_ros.navigation.sim.simulator import Simulator
from industrynav_ros.navigation.sim.structure import structure
from industrynav_ros.world.traffic import Traffic
from support.floors import block, floor, forklift, worker

SIDE = 12
places = st.floats(0.5, SIDE - 0.5)
angles = st.sampled_from([0, 90, 180, 270]) | st.floats(0, 360)
blocks = st.builds(block, places, places, st.floats(0.02, 5), st.floats(0.02, 2), angles)
waypoints = st.lists(st.tuples(*[st.integers(1, SIDE - 1)] * 2), min_size=3, max_size=4, unique=True)
movers = st.builds(
    lambda make, points, closed: make(*points, closed=closed),
    st.sampled_from([worker, forklift]),
    waypoints,
    st.booleans(),
)
actions = st.lists(st.sampled_from([*Action, Action.FORWARD, Action.FORWARD]), min_size=10, max_size=25)
seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)


@st.composite
def crowded_rooms(draw):
    parts = draw(st.lists(blocks, max_size=6)) + draw(st.lists(movers, min_size=1, max_size=4))
    protocol = Protocol(turn_deg=draw(st.sampled_from([90, 45, 30])))
    simulator = Simulator(floor(*parts, size=(SIDE, SIDE)), protocol)
    try:
        simulator.reset(Pose(draw(places), draw(places), math.radians(draw(angles))))
    except InputError:
        assume(False)
    return simulator


def gaps(simulator):
    """From the body to the walls and then to every thing and mover, without the simulator's geometry."""
    world, centre = simulator.world, shapely.Point(simulator.pose.point)
    poses = [part.pose for part in (*world.things, *simulator.movers)]
    distances = [min(centre.x, centre.y, SIDE - centre.x, SIDE - centre.y)]
    for part, pose in zip((*world.things, *world.movers), poses, strict=True):
        turned = affinity.rotate(shapely.Polygon(part.asset.colliders[0].outline), pose.yaw, (0, 0), True)
        distances.append(affinity.translate(turned, pose.x, pose.y).distance(centre))
    return [distance - 0.3 for distance in distances]


@pytest.mark.slow
@seeded
@given(crowded_rooms(), actions)
def test_no_actions_leave_the_body_inside_anything(simulator, script):
    for action in script:
        simulator.step(action)
        assert min(gaps(simulator)) > -2e-5


def can_move(simulator):
    """Whether trying every heading in turn gets the body 10 cm away within a few rounds."""
    origin = simulator.pose
    for _ in range(36):
        simulator.step(Action.FORWARD)
        if simulator.pose.distance_to(origin) > 0.1:
            return True
        simulator.step(Action.TURN_LEFT)
    return False


@pytest.mark.slow
@seeded
@given(crowded_rooms(), actions)
def test_no_actions_leave_the_body_unable_to_move(simulator, script):
    assume(min(gaps(simulator)) > 0.15)
    for action in script:
        simulator.step(action)
    assert can_move(simulator)


def dynamics(world):
    return Dynamics(structure(world, 1.2), Traffic(world), 0.3)


def test_speed_and_turn_together_drive_an_arc():
    pose = dynamics(floor()).advance(Pose(5, 5, 0), Twist(linear=1, angular=0.5), math.pi)
    assert pose == pytest.approx((7, 7, math.pi / 2), abs=1e-3)


def test_reversing_is_swept_too():
    pose = dynamics(floor(block(2, 5, 2, 2))).advance(Pose(5, 5, 0), Twist(linear=-1), 10)
    assert pose == pytest.approx((3.31, 5, 0))
