"""A robot's streams on their way to its bag, beside publishers of rclpy's own, over DDS."""

import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from rosbags.highlevel import AnyReader

from industrynav_ros.control.actions import Result
from industrynav_ros.control.motion import Velocity
from industrynav_ros.core.camera import Intrinsics, Mount
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.core.readings import Frame
from industrynav_ros.navigation.bags.recorder import Recorder
from industrynav_ros.navigation.monitor import SafetyStatus
from industrynav_ros.navigation.payloads import ActionResult, EpisodeState
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.records import Episode
from industrynav_ros.robot.drivers import load_drivers
from industrynav_ros.ros.wheels import ros_environment
from support import publishers as say

rclpy = pytest.importorskip("rclpy")
from industrynav_ros.ros.drivers.cmd_vel import Motors, cmd_vel_listeners
from industrynav_ros.ros.drivers.recording import StreamRecorder

pytestmark = pytest.mark.slow


class Noting(Recorder):
    """A bag with its first frame, which also notes the last value of each stream."""

    def __init__(self, folder):
        task = Episode("robot", "g1", 1, 0, Pose(0, 0, 0), Point(2, 0), Protocol())
        super().__init__(folder, EpisodeState(task.id, "greedy", "running", task, Mount()))
        self.last = {}
        rgb, depth = np.zeros((4, 4, 3), np.uint8), np.ones((4, 4), np.float32)
        frame, reset = (
            Frame(task.start, rgb, depth, Intrinsics.from_fov(4, 4, 1)),
            ActionResult(-1, None, Result.DONE),
        )
        self.add_frame(time.time_ns(), frame, reset, None, SafetyStatus(False, None, False, True))

    def add_streamed(self, stamp, post):
        super().add_streamed(stamp, post)
        self.last[post[0].name] = post[1]

    def add_static_link(self, link):
        super().add_static_link(link)
        self.last[link.child] = link


@say.in_ros_process(ros_environment)
def test_a_bag_gets_what_was_sent_and_heard_and_its_recorder_is_no_base():
    from geometry_msgs.msg import Twist
    from std_msgs.msg import Bool

    robot, drivers = say.Drivers("/kept"), load_drivers("turtlebot4,realsense")
    node = rclpy.create_node("recorder", namespace="/kept")
    streams = StreamRecorder(node, drivers)
    motors = Motors(robot.node, drivers.base.model_copy(update={"cmd_vel_type": "twist"}), dry_run=False)

    def until(holds):
        deadline = time.monotonic() + say.PATIENCE
        while not holds():
            assert time.monotonic() < deadline
            robot.tick()
            motors.lack()
            motors.send(Velocity(0.2, -0.1))
            for _ in range(12):
                rclpy.spin_once(node, timeout_sec=0.002)

    robot.send("estop", Bool(data=True), latched=True)
    robot.send("tf_static", say.transforms(("base_link", "laser", (0.1, 0, 0.2), (1, 0, 0, 0))), latched=True)
    robot.stream("odom", say.odometry())
    robot.stream("bumper", Bool(data=True), reliable=False)
    robot.stream("scan", say.laser_scan([2.0, 0.0, 3.0]), reliable=False)
    with tempfile.TemporaryDirectory() as folder:
        with closing(Noting(Path(folder, "first"))) as bag, streams.into(bag):
            until(
                lambda: (
                    bag.last.keys() == {"recorded/cmd_vel", "recorded/estop", "bumper", "scan", "lidar_link"}
                )
            )
        with closing(Noting(Path(folder, "second"))) as later, streams.into(later):
            assert later.last == {"recorded/estop": True, "bumper": True}
        with AnyReader([Path(folder, "first")]) as reader:
            last = {to.topic: reader.deserialize(data, to.msgtype) for to, _, data in reader.messages()}
    assert (last["/recorded/cmd_vel"].linear.x, last["/bumper"].data, last["/recorded/estop"].data) == (
        0.2,
        True,
        True,
    )
    assert last["/scan"].ranges.tolist() == [2, 0, 3]
    lidar = last["/tf_static"].transforms[-1].transform
    assert (lidar.translation.x, lidar.translation.z, abs(lidar.rotation.x)) == pytest.approx((0.1, 0.2, 1))
    assert (motors.lack(), cmd_vel_listeners(node, drivers.base)) == ("no_base", [])
    robot.node.create_subscription(Twist, "cmd_vel", lambda _: None, 1)
    until(lambda: motors.lack() is None)
