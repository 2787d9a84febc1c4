"""Bags of real drivers' topics, which no node of ours took part in."""

from dataclasses import replace

import numpy as np
import pytest
from rosbags.rosbag2 import StoragePlugin, Writer

from industrynav_ros import InputError, score
from industrynav_ros.core.camera import Intrinsics, Mount
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.messages import images, spatial
from industrynav_ros.messages.sensors import HAZARDS
from industrynav_ros.messages.types import STORE, deserialize, header, message, serialize
from industrynav_ros.robot.drivers import load_drivers
from support.encoders import depth_image, raw
from support.publishers import floor_and_wall

START, TICK, MONTHS = 1_700_000_000 * 10**9, 10**8, 9 * 10**15
# So low that the floor within a metre fills much of the warning region.
LOW = Mount(z=0.15)


def record(path, messages):
    connections = {}
    with Writer(path, version=8, storage_plugin=StoragePlugin.MCAP) as writer:
        for index, (name, sent) in enumerate(messages):
            if name not in connections:
                connections[name] = writer.add_connection(name, sent.__msgtype__, typestore=STORE)
            writer.write(connections[name], START + index, serialize(sent))
    return path


def odometry(tick, x, name="/odom"):
    return name, spatial.resting_odometry(START + tick * TICK, Pose(x, 0.0, 0.0))


def static_transforms(mount):
    return spatial.links_message(0, [spatial.ODOM_ON_MAP, *spatial.camera_links(mount)])


def goal(x, frame="odom", stamp=0, name="/goal_pose"):
    return name, replace(spatial.goal_message(0, Point(x, 0.0)), header=header(stamp, frame))


def towards_a_wall(depth="/depth/image", info="/depth/camera_info", form="16UC1", prefix=""):
    """Ten frames, of which the last three are within a metre. The camera has a clock of its own."""
    for tick, wall in enumerate([3, 2.7, 2.4, 2.1, 1.8, 1.5, 1.2, 0.9, 0.6, 0.5]):
        stamp, metres = START + MONTHS + tick * TICK, floor_and_wall(64, 48, 40, LOW.z, wall=wall)
        yield odometry(tick, 3 - wall, f"{prefix}/odom")
        yield prefix + info, images.camera_info_message(stamp, Intrinsics(128, 96, 80, 80, 63.5, 47.5))
        yield prefix + depth, depth_image(metres, form, stamp=stamp, frame=spatial.OPTICAL)


@pytest.mark.parametrize(
    ("driver", "form", "has_tf"),
    [
        ("realsense", "16UC1", True),
        ("realsense", "16UC1 rvl", False),
        ("turtlebot4", "16UC1 png", True),
        ("oakd", "16UC1", False),
        ("zed", "32FC1", True),
        ("zed", "32FC1 png", True),
    ],
)
def test_each_cameras_depth_gives_the_warning_ratio_without_its_floor(tmp_path, driver, form, has_tf):
    camera = load_drivers(driver).camera
    depth = f"/{camera.depth}" + "/compressedDepth" * (" " in form)
    others = [
        (f"/r1/{camera.color}", raw(np.zeros((2, 2, 3), np.uint8), "bgr8")),
        ("/r1/camera/confidence_map", raw(np.ones((2, 2), np.float32), "32FC1")),
        *[("/r1/tf_static", static_transforms(LOW))] * has_tf,
    ]
    summary = score(
        record(tmp_path / "bag", [*others, *towards_a_wall(depth, f"/{camera.info}", form, "/r1")])
    )
    assert [summary.metrics[name] for name in ("WR", "path_length", "CR")] == [30, 2.5, None]
    assert "no bumper" in summary.missing["CR"]


def test_tf_is_believed_over_the_floor_in_view(tmp_path):
    too_high = ("/tf_static", static_transforms(Mount(z=1.0)))
    assert score(record(tmp_path / "bag", [too_high, *towards_a_wall()])).metrics["WR"] == 100


def test_depth_alone_gives_warnings_and_each_lack_is_named(tmp_path):
    def without(word):
        return score(record(tmp_path / word, [sent for sent in towards_a_wall() if word not in sent[0]]))

    assert (without("odom").metrics["WR"], without("info").missing["WR"]) == (
        30,
        "the bag has no CameraInfo for /depth/image",
    )
    garbled = [(n, replace(m, data=m.data[:9]) if n == "/depth/image" else m) for n, m in towards_a_wall()]
    summary = score(record(tmp_path / "garbled", garbled))
    assert (summary.metrics["path_length"], "too few bytes" in summary.missing["WR"]) == (2.5, True)


def test_several_cameras_are_listed_and_one_can_be_chosen(tmp_path):
    rear = [sent for sent in towards_a_wall(prefix="/rear") if "odom" not in sent[0]][:2]
    bag = record(tmp_path / "bag", [*rear, *towards_a_wall()])
    assert "/depth/image, /rear/depth/image. Choose one with --depth" in score(bag).missing["WR"]
    assert [score(bag, depth=name).metrics["WR"] for name in ("depth/image", "/rear/depth/image")] == [30, 0]
    with pytest.raises(InputError, match="Did you mean '/depth/image'"):
        score(bag, depth="/depth/img")


def test_another_robots_goal_and_camera_are_left_out(tmp_path):
    other = [goal(2.5, name="/b/goal_pose"), *towards_a_wall(prefix="/b")]
    bag = record(tmp_path / "bag", [*other, goal(9, name="/a/goal_pose"), odometry(0, 0, "/a/odom")])
    assert [score(bag, odom="/a/odom").metrics[name] for name in ("SR", "WR")] == [0, None]


def hazards(pressed):
    empty = deserialize(b"\0\1\0\0" + bytes(8) + b"\1\0\0\0\0\0\0\0" + bytes(4), HAZARDS)
    found = [message("irobot_create_msgs/HazardDetection", empty.header, kind) for kind in (5, 1)]
    return "/hazard_detection", replace(empty, detections=found[: 1 + pressed])


@pytest.mark.parametrize("switch", [hazards, lambda pressed: ("/bumper", message("std_msgs/Bool", pressed))])
def test_a_bump_ends_a_forward_and_counts_once(tmp_path, switch):
    # 3 m are a stride and a forward that is cut short. The 5 m after it are two more.
    there = [odometry(tick, tick / 2) for tick in range(7)]
    chatter = map(switch, [False, True, True, False, True, False])
    back = [odometry(7 + tick, 2.5 - tick / 2) for tick in range(10)]
    assert score(record(tmp_path / "bag", [*there, *chatter, *back])).metrics["CR"] == 25


def test_a_reset_of_odometry_begins_a_drive_and_adds_no_path(tmp_path):
    def drive(first, count):
        return [odometry(first + tick, tick / 2) for tick in range(count)]

    messages = [goal(10), *drive(0, 21), *drive(21, 13), *drive(34, 1), goal(3), *drive(35, 5)]
    summary = score(record(tmp_path / "bag", messages))
    assert summary.episodes == 3
    assert [summary.metrics[name] for name in ("SR", "path_length")] == pytest.approx([200 / 3, 6])


def test_stamps_order_what_was_recorded_out_of_order(tmp_path):
    late_goal = goal(4, stamp=START - TICK)
    messages = [odometry(0, 0), odometry(2, 1), late_goal, odometry(1, 0.5), odometry(3, 2)]
    metrics = score(record(tmp_path / "bag", messages)).metrics
    assert (metrics["path_length"], metrics["DR"]) == (2, 50)


def test_a_goal_is_carried_through_a_chain_of_frames_or_left_where_the_body_was(tmp_path):
    links = static_transforms(LOW)
    site = replace(links.transforms[0], header=header(0, "site"), child_frame_id="map")
    site.transform = replace(site.transform, translation=message("geometry_msgs/Vector3", 100.0, 0.0, 0.0))
    tf = ("/tf_static", replace(links, transforms=[site, *links.transforms]))
    far = [goal(104, "site"), odometry(0, 0), odometry(1, 1)]
    ahead = [goal(4, "base_link"), odometry(2, 1), odometry(3, 4)]
    assert score(record(tmp_path / "bag", [tf, *far, *ahead])).metrics["DR"] == (25 + 75) / 2
