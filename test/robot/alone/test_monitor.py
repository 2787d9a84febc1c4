"""The warning rule on a real camera's frames, and what places that camera."""

import math

import numpy as np
import pytest

from industrynav_ros.core.camera import Intrinsics
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.transforms import FrameLink, TransformTree
from industrynav_ros.messages.images import camera_info_message
from industrynav_ros.robot.alone.camera import Calibration
from industrynav_ros.robot.alone.monitor import DepthStatus, judge
from industrynav_ros.robot.alone.settings import MonitorParameters
from support.publishers import floor_and_wall

LENS = Intrinsics(160, 120, 110, 110, 79.5, 59.5)
RULES = MonitorParameters()
LEVEL, OPTICAL = (1, 0, 0, 0), (0.5, -0.5, 0.5, -0.5)


def filled(metres):
    return np.full((120, 160), metres, np.float32)


def scene(above, pitch_deg=0.0, wall=2.8):
    return floor_and_wall(160, 120, 110, above, math.radians(pitch_deg), wall)


def tree_of(*links):
    tree = TransformTree()
    tree.add(FrameLink(parent, child, (0, 0, z), turn) for parent, child, z, turn in links)
    return tree


def warns(calibration, depth, time=0.0):
    return judge(RULES, depth, LENS, calibration.mount(TransformTree(), "optical", depth, LENS, time)).warning


def test_nothing_in_range_is_clear_and_too_close_is_a_warning():
    depth = filled(np.inf)
    assert judge(RULES, depth, LENS, None) == DepthStatus(False, None)
    depth[:20] = -np.inf  # Above the region.
    assert not judge(RULES, depth, LENS, None).warning
    depth[80:83, 80:83] = -np.inf
    assert judge(RULES, depth, LENS, None) == DepthStatus(True, 0.0)


@pytest.mark.parametrize("invalid", [np.nan, 0, -1])
@pytest.mark.parametrize(("valid_every", "is_blind"), [(2, False), (4, True)])
def test_a_region_that_is_mostly_invalid_is_blind(invalid, valid_every, is_blind):
    depth = filled(invalid)
    depth[:, ::valid_every] = 3
    status = judge(RULES, depth, LENS, None)
    assert (status.warning, status.blind, status.nearest) == (is_blind, is_blind, pytest.approx(3, abs=0.01))


def test_an_image_too_small_to_have_a_region_is_blind():
    assert judge(RULES, filled(3)[:1, :1], Intrinsics(1, 1, 1, 1, 0, 0), None).blind


@pytest.mark.parametrize(("above", "pitch_deg"), [(0.15, 0), (0.3, 15), (0.5, 28)])
def test_the_floor_in_view_is_no_warning_but_a_wall_on_it_is(above, pitch_deg):
    calibration, hall = Calibration(RULES), scene(above, pitch_deg)
    assert judge(RULES, hall, LENS, None).warning
    assert not warns(calibration, hall)
    assert warns(calibration, scene(above, pitch_deg, wall=0.5), time=5)
    assert warns(Calibration(RULES), scene(above, pitch_deg, wall=0.5))


def test_a_pallets_top_does_not_become_the_floor_but_a_lowered_camera_is_followed():
    calibration = Calibration(RULES)
    assert not warns(calibration, scene(0.3))
    assert warns(calibration, scene(0.15, wall=1.3), time=5)
    assert not warns(calibration, scene(0.15), time=10)


def test_a_pallet_that_was_seen_first_gives_way_to_the_floor():
    calibration, pallet = Calibration(RULES), scene(0.15, wall=1.3)
    warns(calibration, pallet)
    assert not warns(calibration, scene(0.3, wall=1.5), time=5)
    assert warns(calibration, pallet, time=10)


@pytest.mark.parametrize("camera", [{"pitch_deg": 40}, {"pitch_deg": 50, "height": 0.5}])
def test_a_steep_camera_needs_its_pitch(camera):
    assert warns(Calibration(RULES), scene(0.5, 50))
    assert not warns(Calibration(MonitorParameters(camera=camera)), scene(0.5, 50))


@pytest.mark.parametrize(
    ("links", "base_frame", "height"),
    [
        ([("base_link", "optical", 0.3, OPTICAL)], None, 0.3),
        ([("base_footprint", "base_link", 0.1, LEVEL), ("base_link", "optical", 0.3, OPTICAL)], None, 0.4),
        (
            [("a/base_link", "a/base_footprint", -0.1, LEVEL), ("a/base_link", "optical", 0.3, OPTICAL)],
            None,
            0.4,
        ),
        ([("chassis", "optical", 0.3, OPTICAL)], "chassis", 0.3),
        ([("camera_link", "optical", 0.01, OPTICAL)], None, 0.7),
        ([("base_link", "optical", 0.0, OPTICAL)], None, 0.7),
    ],
)
def test_tf_places_the_camera_where_it_reaches_the_floor_and_else_the_parameters_do(
    links, base_frame, height
):
    calibration = Calibration(MonitorParameters(camera={"height": 0.7}, base_frame=base_frame))
    mount = calibration.mount(tree_of(*links), "optical", filled(3), LENS, 0.0)
    assert (mount.z, mount.pitch, mount.roll) == (height, 0, 0)


def test_the_field_of_view_serves_until_a_camera_info_comes_and_one_of_another_shape_is_refused():
    assert Calibration(RULES).intrinsics(filled(3)) is None
    calibration = Calibration(MonitorParameters(camera={"fov_deg": 90}))
    assert calibration.intrinsics(filled(3)).fx == 80
    calibration.info = camera_info_message(0, LENS)
    assert calibration.intrinsics(filled(3)).fx == 110
    with pytest.raises(InputError, match=r"160 x 120\. Remap camera/camera_info"):
        calibration.intrinsics(filled(3)[:60])
