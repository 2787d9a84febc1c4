"""A user's own stack, in plain rclpy, that flies the simulated drone or drives the car."""

import json
import struct
import sys

import rclpy
from geometry_msgs.msg import PoseStamped, Twist
from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import Image, Imu, JointState, NavSatFix, PointCloud2
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

STREAMS = {
    "camera/rgb": Image,
    "camera/depth": Image,
    "camera/segmentation": Image,
    "camera/labels": String,
    "lidar/points": PointCloud2,
    "imu": Imu,
    "gps/fix": NavSatFix,
    "odom": Odometry,
    "joint_states": JointState,
    "state": String,
    "tf": TFMessage,
    "tf_static": TFMessage,
}
rclpy.init()
node, last, steady = rclpy.create_node("stack", namespace="sim"), {}, []
for name, kind in STREAMS.items():
    qos = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL) if name == "tf_static" else 1
    node.create_subscription(kind, name, lambda message, name=name: last.update({name: message}), qos)


def until(holds):
    while not holds():
        rclpy.spin_once(node, timeout_sec=0.1)


def send(topic, message, holds):
    publisher = node.create_publisher(type(message), topic, 10)
    timer = node.create_timer(0.1, lambda: publisher.publish(message))
    until(holds)
    node.destroy_timer(timer)


def state():
    return json.loads(last["state"].data)


def xyz(vector):
    return [vector.x, vector.y, vector.z]


def fly():
    send("command", String(data="take_off"), lambda: not state()["landed"])
    target = PoseStamped()
    target.pose.position.x, target.pose.position.y, target.pose.position.z = 7.0, 3.0, 1.0
    send("cmd_pose", target, lambda: abs(state()["position"][0] - 7) < 0.5)
    until(lambda: not state()["busy"])
    arrival = state()["stamp"]
    sensors = ("camera/depth", "camera/segmentation", "lidar/points", "imu", "odom", "gps/fix")
    until(lambda: all(stamp_of(last[name]) > arrival for name in sensors))
    middle = (36 * 96 + 48) * 4
    (instance,) = struct.unpack_from("<i", last["camera/segmentation"].data, middle)
    ahead = [
        x
        for x, y, z in struct.iter_unpack("<3f", last["lidar/points"].data)
        if x > 0 and abs(y) + abs(z) < 0.2
    ]
    return {
        "position": xyz(last["odom"].pose.pose.position),
        "depth": struct.unpack_from("<f", last["camera/depth"].data, middle)[0],
        "label": json.loads(last["camera/labels"].data)["labels"][str(instance)],
        "lidar": [min(ahead), max(ahead)],
        "imu": xyz(last["imu"].linear_acceleration),
        "gps": [last["gps/fix"].latitude, last["gps/fix"].longitude, last["gps/fix"].altitude],
    }


def stamp_of(message):
    return message.header.stamp.sec * 10**9 + message.header.stamp.nanosec


def is_turning_steadily():
    """Topics arrive in no order, so the joints and TF must be no older than the odometry that shows it."""
    odom, others = last["odom"], (last["joint_states"], last["tf"].transforms[1])
    if abs(odom.twist.twist.angular.z + 0.05) >= 1e-4:
        steady.clear()
        return False
    steady.append(stamp_of(odom))
    return all(stamp_of(other) >= steady[0] for other in others)


def drive():
    send("command", String(data='{"command": "aim", "pan": 0.5}'), lambda: state()["pan"])
    twist = Twist()
    twist.linear.x, twist.angular.z = 0.5, -0.05
    send("cmd_vel", twist, is_turning_steadily)
    report = {"joints": dict(zip(last["joint_states"].name, last["joint_states"].position, strict=True))}
    turn = last["tf"].transforms[1].transform.rotation
    until(lambda: last["odom"].twist.twist.linear.x == 0)
    return report | {"camera": [*xyz(turn), turn.w]}


until(lambda: len(last) == len(STREAMS))
links = [link for name in ("tf", "tf_static") for link in last[name].transforms]
parents = {link.child_frame_id: link.header.frame_id for link in links}
print(json.dumps({"parents": parents} | {"drone": fly, "car": drive}[sys.argv[1]]()))
