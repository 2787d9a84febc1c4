"""Sensors beside publishers of rclpy's own, over DDS."""

import math
import struct
import time

import cv2
import numpy as np
import pytest

from industrynav_ros.core.pose import Point
from industrynav_ros.core.readings import Contacts
from industrynav_ros.robot.drivers import ScanDriver, load_drivers
from industrynav_ros.ros.wheels import ros_environment
from support import publishers as say
from support.create_msgs import create_environment

rclpy = pytest.importorskip("rclpy")
from industrynav_ros.ros.drivers.sensors import STREAMS, Sensors

pytestmark = pytest.mark.slow

COLOR, DEPTH = "camera/camera/color/image_raw", "camera/camera/aligned_depth_to_color/image_raw"
INFO = "camera/camera/aligned_depth_to_color/camera_info"
WALL = np.full((24, 32), 1500, np.uint16)
BLUE = np.full((48, 64, 3), (255, 0, 0), np.uint8)


class Bench:
    def __init__(self, namespace, streams=STREAMS):
        self.drivers, self.news = say.Drivers(namespace), []
        self.node = rclpy.create_node("listener", namespace=namespace)
        self.sensors = Sensors(self.node, load_drivers("turtlebot4,realsense"), streams, self.news.append)

    def until(self, holds):
        deadline = time.monotonic() + say.PATIENCE
        while not (found := holds()):
            assert time.monotonic() < deadline, self.sensors.missing()
            self.drivers.tick()
            for _ in range(12):
                rclpy.spin_once(self.node, timeout_sec=0.002)
        return found

    def new_goal(self):
        """Why the emergency stop stays set, or an empty text."""
        answers = []
        self.sensors.switches.state.reset(time.monotonic(), time.monotonic(), answers.append)
        return self.until(lambda: answers)[0]

    def reliability(self, topic):
        listeners = self.node.get_subscriptions_info_by_topic(self.node.resolve_topic_name(topic))
        return [listener.qos_profile.reliability.name for listener in listeners]


@say.in_ros_process(ros_environment)
def test_late_drivers_with_unequal_qos_clocks_and_sizes_make_a_frame():
    bench = Bench("/tb")
    drivers, sensors = bench.drivers, bench.sensors
    assert sensors.missing()[0] == "Nobody publishes /tb/odom."
    assert sensors.age("depth") == math.inf

    drivers.skews["odom"] = -90 * 86400
    drivers.stream("odom", say.odometry(1.0, 2.0, math.pi / 2), reliable=False)
    drivers.stream(DEPTH, say.image(WALL, "16UC1"))
    drivers.stream(COLOR, say.image(BLUE, "bgr8"), reliable=False)
    bench.until(lambda: "No CameraInfo has come on /tb/camera" in "".join(sensors.missing()))

    # The root's TF is another robot's, with equal frame names.
    other = say.transforms(("base_link", "optical", (0, 0, 1.9), say.OPTICAL))
    down = (0, math.sin(0.1), 0, math.cos(0.1))
    own = say.transforms(
        ("base_link", "cam", (0.1, 0, 0.4), down), ("cam", "optical", (0, 0, 0), say.OPTICAL)
    )
    drivers.send("/tf_static", other, latched=True)
    drivers.send("tf_static", own, latched=True)
    drivers.stream("tf", say.transforms(("map", "odom", (10, 0, 0), (0, 0, 1, 0))))
    bench.until(lambda: {"map", "cam"} <= sensors.tf.tree.frames and sensors.tf.trees["/tf"].frames)
    drivers.send(INFO, say.camera_info(64, 48, 50), latched=True)

    after = time.monotonic()
    frame = bench.until(lambda: sensors.frame(after))
    assert frame.pose == pytest.approx((1, 2, math.pi / 2))
    assert (frame.rgb.shape, frame.rgb[0, 0].tolist(), frame.depth[0, 0]) == ((48, 64, 3), [0, 0, 255], 1.5)
    assert (frame.intrinsics.width, frame.intrinsics.fx, frame.intrinsics.cx) == (32, 25, 15.5)
    mount = sensors.depth().value.mount
    assert (mount.x, mount.z, mount.pitch, mount.roll, mount.yaw) == (0.1, 0.4, 0.2, 0, 0)
    assert sensors.frame(time.monotonic()) is None
    assert sensors.odom().skew == pytest.approx(90 * 86400, abs=say.PATIENCE)
    assert sensors.age("odom") < say.PATIENCE

    assert sensors.tree.carry(Point(7, 1), "map", "odom") == pytest.approx((3, -1))
    bench.until(
        lambda: (bench.reliability(DEPTH), bench.reliability(COLOR)) == (["RELIABLE"], ["BEST_EFFORT"])
    )

    # A driver comes back with another QoS, and nobody listens for a while: only the newest image waits.
    drivers.node.destroy_publisher(drivers.publishers.pop(DEPTH))
    drivers.stream(DEPTH, say.image(WALL * 2, "16UC1"), reliable=False)
    bench.until(
        lambda: sensors.depth().value.depth[0, 0] == 3 and bench.reliability(DEPTH) == ["BEST_EFFORT"]
    )
    drivers.streams.clear()
    bench.news.clear()
    for millimetres in range(4000, 4021):
        drivers.send(DEPTH, say.image(np.full_like(WALL, millimetres), "16UC1"))
    bench.until(lambda: sensors.depth().value.depth[0, 0] > 4.0195)
    assert bench.news.count("depth") < 5


@say.in_ros_process(ros_environment)
def test_compressed_topics_colours_lens_and_the_files_camera_pose_serve_where_nothing_else_is_published():
    bench = Bench("/thin")
    png = struct.pack("<iff", 0, 0, 0) + cv2.imencode(".png", WALL)[1].tobytes()
    jpeg = cv2.imencode(".jpg", BLUE)[1]
    bench.drivers.skews["odom"] = -2
    bench.drivers.stream("odom", say.odometry())
    bench.drivers.stream("camera/camera/color/camera_info", say.camera_info(64, 48, 50))
    bench.drivers.stream(f"{DEPTH}/compressedDepth", say.compressed("16UC1; compressedDepth png", png))
    bench.drivers.stream(f"{COLOR}/compressed", say.compressed("rgb8; jpeg compressed bgr8", jpeg))
    frame = bench.until(lambda: bench.sensors.frame(0))
    assert (frame.depth[0, 0], frame.rgb[0, 0].tolist()) == (1.5, pytest.approx([0, 0, 255], abs=3))
    assert bench.sensors.depth().value.mount == load_drivers("realsense").camera.pose.mount
    assert frame.intrinsics.fx == 25
    bench.until(lambda: not bench.sensors.missing())

    on_root = say.transforms(("base_link", "optical", (0, 0, 0.7), say.OPTICAL))
    bench.drivers.send("/tf_static", on_root, latched=True)
    bench.until(lambda: bench.sensors.depth().value.mount.z == 0.7)


@say.in_ros_process(create_environment)
def test_hazards_the_dock_and_an_emergency_stop_latched_earlier_are_read():
    from irobot_create_msgs.msg import DockStatus, HazardDetection, HazardDetectionVector
    from std_msgs.msg import Bool

    def hazards(*kinds):
        return HazardDetectionVector(detections=[HazardDetection(type=kind) for kind in kinds])

    earlier = say.Drivers("/create")
    earlier.send("estop", Bool(data=True), latched=True)
    bench = Bench("/create", ["contacts"])
    drivers, contacts = bench.drivers, bench.sensors.contacts
    bench.until(lambda: contacts() == Contacts(estop=True, has_bumper=False))
    earlier.send("estop", Bool(data=False))
    bench.until(lambda: not bench.new_goal())

    drivers.stream("dock_status", DockStatus(is_docked=True), reliable=False)
    bench.until(lambda: contacts() == Contacts(docked=True, has_bumper=False))
    drivers.stream("dock_status", DockStatus(dock_visible=True))
    for kinds, expected in [
        ([HazardDetection.BUMP, HazardDetection.STALL], Contacts(bumper=True, hazard="stall")),
        ([HazardDetection.BACKUP_LIMIT, HazardDetection.OBJECT_PROXIMITY], Contacts()),
        ([HazardDetection.CLIFF], Contacts(hazard="cliff")),
        ([HazardDetection.WHEEL_DROP], Contacts(hazard="wheel_drop")),
        ([], Contacts()),
    ]:
        drivers.stream("hazard_detection", hazards(*kinds), reliable=False)
        bench.until(lambda: contacts() == expected)  # noqa: B023

    drivers.streams.clear()
    drivers.send("hazard_detection", hazards(HazardDetection.BUMP))
    drivers.send("hazard_detection", hazards())
    bench.until(lambda: contacts().bumper)
    bench.until(lambda: not contacts().bumper)


@say.in_ros_process(create_environment)
def test_a_true_does_not_wait_behind_the_falses_that_piled_up_while_the_node_was_busy():
    from rclpy.duration import Duration
    from std_msgs.msg import Bool

    bench = Bench("/busy", ["contacts"])
    bench.drivers.stream("estop", Bool(data=False))
    publisher = bench.drivers.publishers["estop"]
    bench.until(lambda: "RELIABLE" in bench.reliability("estop") and publisher.get_subscription_count() == 2)
    for is_pressed in [False] * 40 + [True]:
        publisher.publish(Bool(data=is_pressed))
        assert publisher.wait_for_all_acked(Duration(seconds=say.PATIENCE))
    rclpy.spin_once(bench.node, timeout_sec=0)
    assert bench.sensors.contacts().estop


@say.in_ros_process(ros_environment)
def test_a_scan_is_placed_by_the_file_until_tf_places_it_and_the_robots_own_parts_are_left_out():
    bench = Bench("/lidar", {"scan"})
    drivers, sensors = bench.drivers, bench.sensors
    drivers.stream("odom", say.odometry())
    bench.until(lambda: not sensors.missing())  # The shipped file does not require a scan.
    ranges = [0.0] * 360
    ranges[180], ranges[270], ranges[90] = 1.0, 2.0, 0.1
    drivers.stream("scan", say.laser_scan(ranges), reliable=False)
    bench.until(lambda: "TF does not place 'laser' on 'base_link'" in " ".join(sensors.missing()))
    assert bench.until(sensors.scan).value.points() == pytest.approx([-0.04 + 1j, -2.04], abs=1e-5)
    hanging = say.transforms(("base_link", "laser", (0.1, 0, 0.2), (1, 0, 0, 0)))
    drivers.send("tf_static", hanging, latched=True)
    bench.until(lambda: sensors.scan().value.pose.x == 0.1)
    assert sensors.scan().value.points() == pytest.approx([1.1, 0.1 - 2j], abs=1e-5)
    assert sensors.missing() == []


@say.in_ros_process(ros_environment)
def test_a_required_scan_is_waited_for():
    say.Drivers("/unscanned")
    drivers = load_drivers("turtlebot4,realsense")
    base = drivers.base.model_copy(update={"scan": ScanDriver(topic="front")})
    node = rclpy.create_node("listener", namespace="/unscanned")
    sensors = Sensors(node, drivers.model_copy(update={"base": base}), {"scan"})
    assert "Nobody publishes /unscanned/front." in sensors.missing()
