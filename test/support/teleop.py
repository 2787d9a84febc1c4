"""A user's own stack, in plain rclpy: it starts a paused simulator, and drives into the crate and back."""

import json
import struct

import rclpy
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Bool
from std_srvs.srv import Empty
from tf2_msgs.msg import TFMessage

STREAMS = {
    "camera/rgb": Image,
    "camera/depth": Image,
    "camera/camera_info": CameraInfo,
    "odom": Odometry,
    "tf": TFMessage,
    "clock": Clock,
    "bumper": Bool,
}
LATCHED = {"tf_static": TFMessage, "map": OccupancyGrid}
rclpy.init()
node, last, clocks = rclpy.create_node("teleop", namespace="sim"), {}, []
node.create_subscription(Clock, "clock", lambda m: clocks.append(m.clock.sec + m.clock.nanosec / 1e9), 10)
for name, kind in (STREAMS | LATCHED).items():
    durable = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    qos = durable if name in LATCHED else qos_profile_sensor_data
    node.create_subscription(kind, name, lambda message, name=name: last.update({name: message}), qos)


def until(holds):
    while not holds():
        rclpy.spin_once(node, timeout_sec=0.1)


def call(service):
    """Fast DDS drops the reply to a client that the server has not matched yet, so it asks again."""
    client, replies = node.create_client(Empty, service), []
    client.wait_for_service()
    timer = node.create_timer(0.2, lambda: replies.append(client.call_async(Empty.Request())))
    until(lambda: any(reply.done() for reply in replies))
    node.destroy_timer(timer)


def drive(message, holds):
    publisher = node.create_publisher(type(message), "cmd_vel", 10)
    timer = node.create_timer(0.05, lambda: publisher.publish(message))
    until(holds)
    node.destroy_timer(timer)
    node.destroy_publisher(publisher)


def x():
    return last["odom"].pose.pose.position.x


def speed():
    return last["odom"].twist.twist.linear.x


def ahead():
    depth = last["camera/depth"]
    return struct.unpack_from("<f", depth.data, depth.height // 2 * depth.step + depth.width // 2 * 4)[0]


forward, back = Twist(), TwistStamped()
forward.linear.x, back.twist.linear.x = 1.0, -0.5
until(lambda: len(last) == len(STREAMS | LATCHED) and len(clocks) > 1)
report = {"paused": [sorted(set(clocks)), x(), round(ahead(), 3)]}
report["camera"] = [[last[name].encoding, last[name].width, last[name].height] for name in [*STREAMS][:2]]
call("resume")
drive(forward, lambda: last["bumper"].data and x() > 9.68 and speed() == 0 and ahead() < 0.32)
report["touching"] = round(x(), 3)
drive(back, lambda: speed() == -0.5 and not last["bumper"].data)
until(lambda: speed() == 0)
call("pause")
until(lambda: clocks[-1] == clocks[-2])
report["clock_only_rises"] = clocks == sorted(clocks)
report["outside"] = [name for name, _ in node.get_topic_names_and_types() if not name.startswith("/sim/")]
print(json.dumps(report))
