"""A robot's sensors follow the remappings of their node."""

import struct

import cv2
import numpy as np
import pytest

from industrynav_ros.robot.drivers import load_drivers
from industrynav_ros.ros.wheels import ros_environment
from support import publishers as say
from support.lone_nodes import Stranger

rclpy = pytest.importorskip("rclpy")
from industrynav_ros.ros.drivers.sensors import Sensors

pytestmark = pytest.mark.slow


@say.in_ros_process(ros_environment)
def test_a_remapped_image_takes_its_compressed_topic_and_its_camera_info_along():
    far = Stranger("/far")
    rules = ["-r", "camera/camera/aligned_depth_to_color/image_raw:=/far/cam/depth", "-r", "odom:=/far/odom"]
    node = rclpy.create_node("listener", namespace="/near", cli_args=["--ros-args", *rules])
    sensors = Sensors(node, load_drivers("generic,realsense"), {"depth"})
    assert sensors.missing() == ["Nobody publishes /far/odom.", "Nobody publishes /far/cam/depth."]

    png = struct.pack("<iff", 0, 0, 0) + cv2.imencode(".png", np.full((24, 32), 1500, np.uint16))[1].tobytes()
    far.drivers.stream("odom", say.odometry())
    far.drivers.stream("cam/camera_info", say.camera_info(32, 24, 25))
    far.drivers.stream("cam/depth/compressedDepth", say.compressed("16UC1; compressedDepth png", png))

    def depth():
        for _ in range(12):
            rclpy.spin_once(node, timeout_sec=0.002)
        return sensors.depth()

    view = far.until(depth).value
    assert (view.depth[0, 0], view.intrinsics.fx) == (1.5, 25)
