import numpy as np

from industrynav_ros.city.building.recording import Recording, without_conflicts
from industrynav_ros.city.building.street_map import StreetMap
from industrynav_ros.world.geography import Origin
from industrynav_ros.world.model import Bounds


def trip(asset, start, end):
    """It takes 40 s."""
    yaw = np.arctan2(*np.subtract(end, start)[::-1])
    return Recording(asset, {}, np.linspace((*start, yaw), (*end, yaw), 41), 0, 40)


def test_no_drive_is_cut_in_mid_street_and_nobody_gives_way_to_one_that_is_left_out():
    street_map = StreetMap(Origin(0, 0), Bounds(-200, -200, 200, 200), [], [], [])
    east, north = trip("car", (-200, 0), (200, 0)), trip("car", (0, -200), (0, 200))
    across_north = trip("car", (-150, -100), (450, -100)), trip("pedestrian", (-30, 100), (10, 100))
    across_east = trip("pedestrian", (100, -30), (100, 10))
    kept = without_conflicts(street_map, [], [east, north, *across_north, across_east])
    assert [(*each.poses[0, :2], each.duration) for each in kept] == [
        (-200, 0, 40),
        (-150, -100, 40),
        (-30, 100, 40),
        (100, -30, 30),
    ]
    assert list(street_map.notes.values()) == [1, 1]
