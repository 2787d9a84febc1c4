"""A body of radius 0.175 m has hit something at (2, 0), heading east. A stride is 0.5 m and the gap 0.25."""

import math

import pytest

from industrynav_ros.control.actions import Action, Cause
from industrynav_ros.control.footprint import Footprint
from industrynav_ros.control.stops import Safety
from industrynav_ros.core.fields import Body
from industrynav_ros.core.pose import Pose
from industrynav_ros.core.transforms import FrameLink, TransformTree
from industrynav_ros.navigation.payloads import Command
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.robot.contact_sites import ContactSites
from support.bench import Bench
from support.room import Chassis


def sites(frame="odom", home="odom", links=()):
    found, tree = ContactSites(Protocol(stride=0.5), Safety(), Body(radius=0.175)), TransformTree()
    tree.add(links)
    return found if found.add(Pose(2, 0, 0), frame, home, tree) else None


def guarded(found, x, y, degrees, action=Action.FORWARD):
    return found.guard(Command(0, action, action, Cause.PLANNER), Pose(x, y, math.radians(degrees)))


@pytest.mark.parametrize(
    ("pose", "is_refused"),
    [
        ((2, 0, 0), True),
        ((1.5, 0, 0), True),
        ((1.2, 0, 0), False),
        ((2, 0, 90), True),  # It may have touched with its left shoulder.
        ((2, 0, 175), False),
        ((1.5, 0, 90), False),
        ((1.8, 0.5, 0), False),
        ((2.1, 0.7, -90), True),
        ((3, 0, 180), True),
        ((3, 0, 0), False),
    ],
)
def test_no_forward_leads_at_the_place_from_any_side_and_the_way_back_is_open(pose, is_refused):
    assert guarded(sites(), *pose).stop == ("past_contact" if is_refused else None)


def test_a_long_robots_places_lie_on_its_polygon():
    cart = Footprint(polygon=[[0.6, 0.2], [0.6, -0.2], [-0.2, -0.2], [-0.2, 0.2]])
    found = ContactSites(Protocol(stride=0.5, body=cart.body), Safety(), cart)
    found.add(Pose(2, 0, 0), "odom", "odom", TransformTree())
    poses = [(2, 0, 0), (1.5, 0.4, 0), (1.5, 0.5, 0), (2, 0, 180)]
    assert [guarded(found, *pose).stop for pose in poses] == ["past_contact", "past_contact", None, None]


def test_the_robot_may_turn_there():
    assert guarded(sites(), 2, 0, 0, Action.TURN_LEFT).stop is None


def test_a_place_follows_its_frame_onto_the_map_and_is_reported_lost_without_a_link():
    moved = sites("odom", "map", [FrameLink("map", "odom", (10, 0, 0), (1, 0, 0, 0))])
    assert [guarded(moved, x, 0, 0).stop for x in (1.5, 11.5)] == [None, "past_contact"]
    assert sites("map", "odom") is None


def test_the_base_refuses_such_a_forward_with_the_shield_off_too():
    bench = Bench(Chassis(), shield=False)
    done = bench.do("forward", stop=guarded(sites(), 1.5, 0, 0).stop)
    assert (done.stop, done.result, done.ends_episode, bench.sent) == ("past_contact", "halted", False, [])
