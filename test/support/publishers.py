"""Drivers' messages in rclpy's own classes, and a way to run a test where those classes import."""

import array
import functools
import math
import os
import sys
import time
from pathlib import Path

import numpy as np

from support import forked

OPTICAL = (-0.5, 0.5, -0.5, 0.5)
PATIENCE = 60


def in_ros_process(variables):
    """Run a test in a process that starts with `variables()`: typesupport is found only at start-up."""

    def decorate(test):
        @functools.wraps(test)
        def run():
            more = variables()
            paths = [
                Path(__file__).parents[1],
                Path(__file__).parents[2],
                (os.environ | more).get("PYTHONPATH"),
            ]
            environment = os.environ | more | {"PYTHONPATH": os.pathsep.join(map(str, filter(None, paths)))}
            file, name = test.__code__.co_filename, test.__name__
            code = f"import runpy; runpy.run_path({file!r})[{name!r}].__wrapped__()"
            done = forked.run([sys.executable, "-c", code], env=environment, forks_too=True)
            assert done.returncode == 0, done.stderr

        return run

    return decorate


class Drivers:
    """A node that publishes whatever it was last given for each topic, every time that it ticks."""

    def __init__(self, namespace):
        import rclpy

        if not rclpy.ok():
            rclpy.init()
        self.node = rclpy.create_node("drivers", namespace=namespace, start_parameter_services=False)
        self.publishers, self.streams, self.skews = {}, {}, {}

    def send(self, topic, message, reliable=True, latched=False):
        from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

        if topic not in self.publishers:
            qos = QoSProfile(
                depth=5,
                reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
                durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
            )
            self.publishers[topic] = self.node.create_publisher(type(message), topic, qos)
        if hasattr(message, "header"):
            stamp = time.time_ns() + int(self.skews.get(topic, 0) * 1e9)
            message.header.stamp.sec, message.header.stamp.nanosec = divmod(stamp, 10**9)
        self.publishers[topic].publish(message)

    def stream(self, topic, message, **qos):
        self.send(topic, message, **qos)
        self.streams[topic] = message

    def tick(self):
        for topic, message in self.streams.items():
            self.send(topic, message)


def odometry(x=0.0, y=0.0, yaw=0.0, frame="odom", child="base_link"):
    from nav_msgs.msg import Odometry

    message = Odometry(child_frame_id=child)
    message.header.frame_id = frame
    pose = message.pose.pose
    pose.position.x, pose.position.y = x, y
    pose.orientation.z, pose.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
    return message


def image(pixels, encoding, frame="optical"):
    from sensor_msgs.msg import Image

    height, width = pixels.shape[:2]
    message = Image(height=height, width=width, encoding=encoding, step=pixels[0].nbytes)
    message.header.frame_id, message.data = frame, array.array("B", pixels.tobytes())
    return message


def compressed(image_format, data, frame="optical"):
    from sensor_msgs.msg import CompressedImage

    message = CompressedImage(format=image_format, data=array.array("B", bytes(data)))
    message.header.frame_id = frame
    return message


def camera_info(width, height, focal):
    from sensor_msgs.msg import CameraInfo

    k = np.array([focal, 0, (width - 1) / 2, 0, focal, (height - 1) / 2, 0, 0, 1], float)
    return CameraInfo(width=width, height=height, k=k)


def laser_scan(ranges, frame="laser"):
    """All round, from -180 degrees on."""
    from sensor_msgs.msg import LaserScan

    step = math.tau / len(ranges)
    message = LaserScan(angle_min=-math.pi, angle_max=math.pi - step, angle_increment=step)
    message.range_min, message.range_max, message.header.frame_id = 0.05, 12.0, frame
    message.ranges = array.array("f", ranges)
    return message


def transforms(*links):
    """Each link is parent, child, xyz and xyzw."""
    from geometry_msgs.msg import TransformStamped
    from tf2_msgs.msg import TFMessage

    message = TFMessage()
    for parent, child, xyz, xyzw in links:
        link = TransformStamped(child_frame_id=child)
        link.header.frame_id, t, q = parent, link.transform.translation, link.transform.rotation
        (t.x, t.y, t.z), (q.x, q.y, q.z, q.w) = map(float, xyz), map(float, xyzw)
        message.transforms.append(link)
    return message


def floor_and_wall(width, height, focal, above, pitch=0.0, wall=2.5):
    """Depth in metres from a camera `above` the floor, which looks down by `pitch` at a wall."""
    down = (np.arange(height) - (height - 1) / 2) / focal
    ahead, falls = np.cos(pitch) - down * np.sin(pitch), np.sin(pitch) + down * np.cos(pitch)
    depth = np.minimum(wall / ahead, above / np.maximum(falls, 1e-9))
    return np.tile(depth[:, None], (1, width)).astype(np.float32)


def read_bytes_with(read, data, type_name):
    """As a node does. A `functools.partial` of it pickles, which a message does not."""
    from industrynav_ros.messages.types import deserialize

    return read(deserialize(data, type_name))
