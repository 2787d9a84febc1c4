"""The rules by which the generator drops a question that could be read two ways."""

import math

import numpy as np
import pytest
import shapely

from industrynav_ros.core.camera import Intrinsics, Mount
from industrynav_ros.core.pose import Pose
from industrynav_ros.qa.generate.facts import (
    FrameFacts,
    PlacedCamera,
    Subject,
    SubjectRegion,
    UnclearError,
    at_place,
    find_regions,
    footprint_at,
    nearest,
)
from industrynav_ros.world.kit.catalog import build_asset
from support.blocks import depth_of

CAMERA = PlacedCamera(
    "raised", Pose(0, 0, 0), Mount(z=5, pitch=0.7), Intrinsics.from_fov(160, 120, math.pi / 2)
)


def region(x=0.0, y=0.0, kind="pallet", half=(0.5, 0.5), sideways=(0, 0), carried=False):
    outline = shapely.box(x - half[0], y - half[1], x + half[0], y + half[1])
    return SubjectRegion(Subject(kind, Pose(x, y, 0), outline, carried=carried), None, sideways)


def frame(*regions, hidden=()):
    return FrameFacts(CAMERA, [one.subject for one in (*regions, *hidden)], regions)


BUFFER = region(7, 0, "buffer", (3, 1))


@pytest.mark.parametrize("other", [(0.52, 0.6), (0.6, 0.52), (0.6, 0.4)])
def test_a_side_needs_a_margin_by_both_readings(other):
    one = region(sideways=(0.5, 0.5))
    assert at_place([region(sideways=(0.54, 0.54)), one], "left") is one
    with pytest.raises(UnclearError):
        at_place([region(sideways=other), one], "left")


@pytest.mark.parametrize(("near", "tie", "clear"), [(2, 2.35, 2.45), (10, 11.4, 11.6)])
def test_the_nearest_must_lead_in_metres_and_in_proportion(near, tie, clear):
    first = region(near)
    assert nearest(region(), [region(0, clear), first]) is first
    with pytest.raises(UnclearError):
        nearest(region(), [region(0, tie), first])


def test_a_count_is_dropped_for_a_pallet_half_in_hidden_or_carried():
    inside = region(5, 0.4)
    assert frame(BUFFER, inside, region(5, 1.6), hidden=[region(8, -2)]).stored_in(BUFFER) == [inside]
    for doubtful in (frame(region(5, 1)), frame(hidden=[inside]), frame(region(5, carried=True))):
        with pytest.raises(UnclearError):
            doubtful.stored_in(BUFFER)


def test_the_distance_to_a_buffer_is_zero_inside_and_needs_its_edge_in_view():
    assert frame().distance(region(5, 0.4), BUFFER) == 0
    assert frame().distance(region(13, 5), BUFFER) == 5
    with pytest.raises(UnclearError):
        frame().distance(region(-4), region(0, 0, "buffer", (1, 1)))


@pytest.mark.parametrize(("uncovered", "found"), [(1, 1), (0.7, 1), (0.5, 0)])
def test_a_mostly_hidden_solid_is_no_region(uncovered, found):
    crate, pose = build_asset("crate", {"size": [2, 2, 1]}), Pose(6, 0, 0)
    floor, depth = (
        depth_of(blocks, CAMERA.intrinsics, CAMERA.mount) for blocks in ((), [((5, 7), (-1, 1), (0, 1))])
    )
    pixels, instances = np.flatnonzero(depth < floor), np.zeros(depth.shape, np.int32)
    instances.flat[pixels[: round(uncovered * len(pixels))]] = 7
    subject = Subject("pallet", pose, footprint_at(crate, pose), crate, 7)
    assert len(find_regions([subject], CAMERA, instances, depth)) == found
