"""Takes rviz2's command line, and subscribes as the config and the Foxglove layout say, with rclpy's classes.

It draws nothing. It writes a line to $VIEWER_LOG for each message, which shows that names, types and QoS fit.
"""

import hashlib
import json
import os
import sys
from pathlib import Path

import rclpy
import yaml
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, LaserScan
from std_msgs.msg import Bool, String
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

DISPLAYS = {
    "Map": OccupancyGrid,
    "MarkerArray": MarkerArray,
    "Image": Image,
    "LaserScan": LaserScan,
    "RobotModel": String,
}
LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def subscriptions(config):
    yield from [("/tf", TFMessage, 100), ("/tf_static", TFMessage, LATCHED), ("/clock", Clock, 100)]
    yield from [("odom", Odometry, 100), ("camera/rgb", Image, 100), ("camera/camera_info", CameraInfo, 100)]
    yield from [("safety/warning", Bool, 100), ("safety/collision", Bool, 100), ("step/command", String, 100)]
    yield from [("planner/decision", String, 100), ("episode/goal", PoseStamped, LATCHED)]
    for display in sorted(config["Displays"], key=lambda display: display["Name"], reverse=True):
        if topic := display.get("Topic") or display.get("Description Topic"):
            qos = QoSProfile(
                depth=100,
                reliability=ReliabilityPolicy[topic["Reliability Policy"].upper().replace(" ", "_")],
                durability=DurabilityPolicy[topic["Durability Policy"].upper().replace(" ", "_")],
            )
            yield topic["Value"], DISPLAYS[display["Class"].removeprefix("rviz_default_plugins/")], qos


def gist(message):
    match message:
        case Image():
            return [message.encoding, message.width, message.height, hashlib.md5(message.data).hexdigest()]
        case MarkerArray():
            return {
                m.ns: [m.pose.position.x, m.pose.position.y] for m in message.markers if m.action == m.ADD
            }
        case TFMessage():
            return {link.child_frame_id: link.transform.translation.x for link in message.transforms}
        case LaserScan():
            return [message.header.frame_id, round(message.ranges[len(message.ranges) // 2], 3)]
        case Odometry():
            return message.pose.pose.position.x
        case Clock():
            return message.clock.sec + message.clock.nanosec / 1e9
        case OccupancyGrid():
            return [message.info.width, message.info.height]
        case Bool() | String():
            return message.data
    return None


def note(topic, what):
    with Path(os.environ["VIEWER_LOG"]).open("a") as log:
        print(json.dumps([topic, what]), file=log)


rclpy.init(args=sys.argv)
viewer = rclpy.create_node("rviz")
manager = yaml.safe_load(Path(sys.argv[sys.argv.index("-d") + 1]).read_text())["Visualization Manager"]
(goal,) = [viewer.resolve_topic_name(tool["Topic"]["Value"]) for tool in manager["Tools"] if "Topic" in tool]
note("start", {"pid": os.getpid(), "goal": goal, "sim_time": viewer.get_parameter("use_sim_time").value})
for name, kind, profile in subscriptions(manager):
    viewer.create_subscription(kind, name, lambda m, name=name: note(name.lstrip("/"), gist(m)), profile)
while rclpy.ok():
    rclpy.spin_once(viewer, timeout_sec=0.1)  # An endless wait can sleep through SIGTERM.
