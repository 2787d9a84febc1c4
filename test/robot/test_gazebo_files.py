"""The Gazebo robot's model, bridge file and driver file describe one robot. No Gazebo is run.

The bridge's keys and pairs of types are those of gazebosim/ros_gz at a4d00a9, in bridge_config.cpp and
mappings.py. The topics that a sensor or a system adds are those that Gazebo 10.1 lists.
"""

import math
from xml.etree import ElementTree as ET

import pytest
import yaml

from industrynav_ros.core.resources import shipped
from industrynav_ros.robot.drivers import load_drivers

CONFIG = shipped("config") / "gazebo"
MODEL = ET.parse(CONFIG / "robot.sdf").find("model")
BRIDGE = yaml.safe_load((CONFIG / "bridge.yaml").read_text())
DRIVERS = load_drivers("gazebo")
BASE, CAMERA = DRIVERS.base, DRIVERS.camera
DRIVE, POSES, TRIGGER = MODEL.findall("plugin")
SENSORS = {sensor.get("type"): sensor for sensor in MODEL.iterfind("link[@name='body']/sensor")}
LENS, LIDAR = SENSORS["rgbd_camera"], SENSORS["gpu_lidar"]


def numbers(element, path):
    return [float(word) for word in element.findtext(path).split()]


def test_the_bridge_carries_each_topic_of_the_driver_file_from_or_to_the_model_and_no_other():
    images = LENS.findtext("topic")
    from_gazebo = [
        (BASE.clock, "rosgraph_msgs/msg/Clock", "/clock", "Clock"),
        (BASE.odom, "nav_msgs/msg/Odometry", DRIVE.findtext("odom_topic"), "Odometry"),
        (BASE.tf, "tf2_msgs/msg/TFMessage", DRIVE.findtext("tf_topic"), "Pose_V"),
        (BASE.tf, "tf2_msgs/msg/TFMessage", POSES.findtext("topic"), "Pose_V"),
        (BASE.tf, "tf2_msgs/msg/TFMessage", f"/{MODEL.get('name')}/pose", "Pose_V"),
        (BASE.scan.topic, "sensor_msgs/msg/LaserScan", LIDAR.findtext("topic"), "LaserScan"),
        (BASE.bumper, "std_msgs/msg/Bool", TRIGGER.find("output").get("topic"), "Boolean"),
        (CAMERA.color, "sensor_msgs/msg/Image", f"{images}/image", "Image"),
        (CAMERA.depth, "sensor_msgs/msg/Image", f"{images}/depth_image", "Image"),
        (CAMERA.info, "sensor_msgs/msg/CameraInfo", f"{images}/camera_info", "CameraInfo"),
    ]
    velocity = (BASE.cmd_vel, "geometry_msgs/msg/Twist", DRIVE.findtext("topic"), "Twist", "ROS_TO_GZ")
    keys = ("ros_topic_name", "ros_type_name", "gz_topic_name", "gz_type_name", "direction")
    wanted = [
        dict(zip(keys, (*names, f"gz.msgs.{kind}", direction), strict=True))
        for *names, kind, direction in [velocity, *((*row, "GZ_TO_ROS") for row in from_gazebo)]
    ]
    assert sorted(sorted(entry.items()) for entry in BRIDGE) == sorted(
        sorted(entry.items()) for entry in wanted
    )


def test_tf_links_odometry_to_the_sensors_and_has_one_parent_for_the_body():
    assert DRIVE.findtext("child_frame_id") == MODEL.get("name")
    flags = ("publish_link_pose", "publish_sensor_pose", "use_pose_vector_msg", "publish_model_pose")
    assert [POSES.findtext(flag) for flag in flags] == ["true", "true", "true", "false"]


def test_the_driver_file_has_the_sensors_where_the_model_has_them():
    assert MODEL.find("pose") is MODEL.find("link[@name='body']/pose") is None
    mount, scan = CAMERA.pose.mount, BASE.scan.pose
    placed = [mount.x, mount.y, mount.z, mount.roll, mount.pitch, mount.yaw]
    assert numbers(LENS, "pose") == pytest.approx(placed, abs=1e-4)
    x, y, _, *angles = numbers(LIDAR, "pose")
    assert (x, y, angles) == (scan.x, scan.y, [0, 0, math.radians(scan.yaw_deg)])
    assert numbers(LENS, "camera/clip/near") == [CAMERA.min_range]


def test_the_footprint_holds_every_part_and_the_deck_all_that_lies_before_the_camera():
    for part in [
        *MODEL.iterfind("link[@name='body']/visual"),
        *MODEL.iterfind("link[@name='body']/collision"),
    ]:
        (x, y, z, *_), [shape] = numbers(part, "pose"), part.find("geometry")
        if shape.tag == "box":
            length, width, height = numbers(shape, "size")
            radius = math.hypot(length, width) / 2
        else:
            radius = float(shape.findtext("radius"))
            height, length = float(shape.findtext("length") or 2 * radius), 2 * radius
        assert math.hypot(x, y) + radius <= BASE.footprint.radius
        assert z + height / 2 <= (
            BASE.deck_height if x + length / 2 > CAMERA.pose.x else BASE.footprint.height
        )


def test_odometry_has_the_wheels_true_track_and_radius():
    left, right = (MODEL.find(f"link[@name='{side}_wheel']") for side in ("left", "right"))
    assert numbers(DRIVE, "wheel_separation") == [numbers(left, "pose")[1] - numbers(right, "pose")[1]]
    for wheel in (left, right):
        assert (
            numbers(wheel, "collision//radius")
            == numbers(DRIVE, "wheel_radius")
            == numbers(wheel, "pose")[2:3]
        )


def test_the_base_brakes_as_hard_as_the_stop_rules_count_on_and_no_sensor_is_too_slow_for_them():
    assert -float(DRIVE.findtext("min_linear_acceleration")) >= BASE.limits.acceleration
    assert -float(DRIVE.findtext("min_angular_acceleration")) >= BASE.limits.turn_acceleration
    assert float(DRIVE.findtext("odom_publish_frequency")) * BASE.timeout >= 4
    assert float(LENS.findtext("update_rate")) * CAMERA.timeout >= 4
    assert float(LIDAR.findtext("update_rate")) * BASE.scan.timeout >= 4


def test_the_bumper_feels_the_shell_and_is_released_by_time_since_it_only_says_true():
    contact = SENSORS["contact"].find("contact")
    assert TRIGGER.find("input").get("topic") == contact.findtext("topic")
    assert (
        MODEL.find(f"link/collision[@name='{contact.findtext('collision')}']/geometry/cylinder") is not None
    )
    assert (TRIGGER.findtext("output"), BASE.bumper_release > 0) == ("data: true", True)
