"""A camera on a mast, 0.62 m high, that looks down on a round deck of 0.25 m radius and 0.34 m height."""

import math

import numpy as np
import pytest

from industrynav_ros.control.deck import deck_in_view, without_deck
from industrynav_ros.control.footprint import Footprint
from industrynav_ros.control.obstacle_guard import ObstacleGuard
from industrynav_ros.control.stops import Safety
from industrynav_ros.core.camera import Intrinsics, Mount
from industrynav_ros.core.pose import Pose
from industrynav_ros.core.readings import DepthView

BODY, PITCH, FOCAL = Footprint(radius=0.25, height=0.65), math.radians(20), 80


def view_of(*discs):
    """Each is a level disc above the floor: how far ahead its middle is, its radius and its height."""
    down, right = np.mgrid[-59.5:60, -79.5:80] / FOCAL
    ahead, falls = math.cos(PITCH) - down * math.sin(PITCH), math.sin(PITCH) + down * math.cos(PITCH)
    falls = np.maximum(falls, 1e-6)
    depth = np.minimum(0.62 / falls, 8.0)
    for middle, radius, height in discs:
        to_disc = (0.62 - height) / falls
        is_hit = np.hypot(ahead * to_disc - 0.05 - middle, right * to_disc) < radius
        depth = np.where(is_hit, np.minimum(depth, to_disc), depth)
    lens = Intrinsics(160, 120, FOCAL, FOCAL, 79.5, 59.5)
    return DepthView(depth.astype(np.float32), lens, Mount(-0.05, 0.0, 0.62, pitch=PITCH))


DECK = (0, 0.25, 0.34)


def free_space(view):
    return ObstacleGuard(BODY, Safety(), stride=0.5, min_range=0.2).look(Pose(0.0, 0.0, 0.0), view)


def test_the_robots_own_deck_stops_it_and_the_advice_frees_it():
    view = view_of(DECK)
    assert (free_space(view).free, free_space(view).can_turn) == (0, False)
    assert deck_in_view(view, BODY).endswith("set base.deck_height to 0.34.")
    room = free_space(cleared := without_deck(view, BODY, 0.34))
    assert (room.free > 1, room.can_turn, room.blind, deck_in_view(cleared, BODY)) == (
        True,
        True,
        False,
        None,
    )


@pytest.mark.parametrize(
    ("thing", "free"),
    [((0.2, 0.05, 0.42), 0), ((0.4, 0.1, 0.34), 0.05)],
    ids=["over the deck", "as high as the deck and just before it"],
)
def test_what_is_not_the_deck_still_stops_the_robot(thing, free):
    view = without_deck(view_of(DECK, thing), BODY, 0.34)
    assert free_space(view).free == pytest.approx(free, abs=0.02)


def test_a_camera_that_sees_no_part_of_the_robot_loses_no_pixel():
    view = view_of((1, 0.2, 0.3))
    assert deck_in_view(view, BODY) is None
    assert np.array_equal(without_deck(view, BODY, 0.34).depth, view.depth)
