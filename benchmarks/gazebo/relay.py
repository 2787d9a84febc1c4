"""Runs in Gazebo's Python, which has no ROS: the half of `bridge.py` that speaks Gazebo's transport.

Its argument is the descriptor of a connection. That brings the entries of a bridge file, then ROS messages,
and takes Gazebo's as the fields of ROS messages. Like `ros_gz_bridge`, it copies every number as it is,
infinities and stamps too, and writes each `::` of a frame as `/`.
"""

import importlib
import os
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection

from gz.msgs import image_pb2
from gz.transport import Node

ENCODINGS = {image_pb2.RGB_INT8: ("rgb8", 3), image_pb2.R_FLOAT32: ("32FC1", 4)}
DISTORTIONS = ("plumb_bob", "rational_polynomial", "equidistant")


def frame(header, key):
    return next((pair.value[0].replace("::", "/") for pair in header.data if pair.key == key), "")


def stamp(time):
    return {"sec": time.sec, "nanosec": time.nsec}


def header(message):
    return {"stamp": stamp(message.header.stamp), "frame_id": frame(message.header, "frame_id")}


def numbers(vector, names="xyz"):
    return {name: getattr(vector, name) for name in names}


def transform(pose):
    placed = {"translation": numbers(pose.position), "rotation": numbers(pose.orientation, "xyzw")}
    return {
        "header": header(pose),
        "child_frame_id": frame(pose.header, "child_frame_id"),
        "transform": placed,
    }


def odometry(said):
    pose = {"position": numbers(said.pose.position), "orientation": numbers(said.pose.orientation, "xyzw")}
    return {
        "header": header(said),
        "child_frame_id": frame(said.header, "child_frame_id"),
        "pose": {"pose": pose},
        "twist": {"twist": {"linear": numbers(said.twist.linear), "angular": numbers(said.twist.angular)}},
    }


def image(said):
    encoding, size = ENCODINGS[said.pixel_format_type]
    layout = {"width": said.width, "height": said.height, "encoding": encoding, "step": said.width * size}
    return {"header": header(said), "data": said.data, **layout}


def camera_info(said):
    return {
        "header": header(said),
        **numbers(said, ("width", "height")),
        "distortion_model": DISTORTIONS[said.distortion.model],
        "d": list(said.distortion.k),
        "k": list(said.intrinsics.k),
        "p": list(said.projection.p),
        "r": list(said.rectification_matrix),
    }


def scan(said):
    first = said.vertical_count // 2 * said.count
    return {
        "header": header(said) | {"frame_id": said.frame.replace("::", "/")},
        **numbers(said, ("angle_min", "angle_max", "range_min", "range_max")),
        "angle_increment": said.angle_step,
        "ranges": said.ranges[first : first + said.count],
        "intensities": said.intensities[first : first + said.count],
    }


TO_ROS = {
    ("gz.msgs.Boolean", "std_msgs/msg/Bool"): lambda said: {"data": said.data},
    ("gz.msgs.CameraInfo", "sensor_msgs/msg/CameraInfo"): camera_info,
    ("gz.msgs.Clock", "rosgraph_msgs/msg/Clock"): lambda said: {"clock": stamp(said.sim)},
    ("gz.msgs.Image", "sensor_msgs/msg/Image"): image,
    ("gz.msgs.LaserScan", "sensor_msgs/msg/LaserScan"): scan,
    ("gz.msgs.Odometry", "nav_msgs/msg/Odometry"): odometry,
    ("gz.msgs.Pose_V", "tf2_msgs/msg/TFMessage"): lambda said: {"transforms": [*map(transform, said.pose)]},
}
TO_GAZEBO = {("gz.msgs.Twist", "geometry_msgs/msg/Twist")}
"""Those whose fields have the same names on both sides."""
MODULES = {"CameraInfo": "camera_info"}


def gazebo_type(name):
    kind = name.removeprefix("gz.msgs.")
    return getattr(importlib.import_module(f"gz.msgs.{MODULES.get(kind, kind.lower())}_pb2"), kind)


def main() -> None:
    ros, node, sending = Connection(int(sys.argv[1])), Node(), threading.Lock()

    def forwarder(index, convert):
        def forward(message):
            with sending, suppress(ConnectionError):
                ros.send((index, convert(message)))

        return forward

    publishers = {}
    for index, entry in enumerate(ros.recv()):
        types, topic = (entry["gz_type_name"], entry["ros_type_name"]), entry["gz_topic_name"]
        kind = gazebo_type(types[0])
        if entry["direction"] == "GZ_TO_ROS" and types in TO_ROS:
            node.subscribe(kind, topic, forwarder(index, TO_ROS[types]))
        elif entry["direction"] == "ROS_TO_GZ" and types in TO_GAZEBO:
            publishers[index] = node.advertise(topic, kind), kind
        else:
            print(f"This bridge cannot carry {entry}.", file=sys.stderr)
            os._exit(1)
    with suppress(EOFError, ConnectionError):
        while True:
            index, fields = ros.recv()
            publisher, kind = publishers[index]
            publisher.publish(kind(**fields))
    os._exit(0)  # Gazebo's threads would go on calling into a Python that is closing.


if __name__ == "__main__":
    main()
