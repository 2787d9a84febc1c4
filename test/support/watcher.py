"""Subscribes as RViz would, with rclpy's own message classes, and prints what one instant held."""

import json
from collections import defaultdict

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

STAMPED = {
    "camera/rgb": (Image, lambda m: m.header.stamp),
    "camera/depth": (Image, lambda m: m.header.stamp),
    "camera/camera_info": (CameraInfo, lambda m: m.header.stamp),
    "camera/top_down": (Image, lambda m: m.header.stamp),
    "odom": (Odometry, lambda m: m.header.stamp),
    "tf": (TFMessage, lambda m: m.transforms[0].header.stamp),
    "clock": (Clock, lambda m: m.clock),
    "markers": (MarkerArray, lambda m: m.markers[-1].header.stamp),
    "metrics": (DiagnosticArray, lambda m: m.header.stamp),
}
instants, latched = defaultdict(dict), {}


def keep(topic):
    def store(message):
        stamp = STAMPED[topic][1](message)
        instants[stamp.sec, stamp.nanosec][topic] = message

    return store


rclpy.init()
node = rclpy.create_node("watcher", namespace="watched")
for name, (kind, _) in STAMPED.items():
    node.create_subscription(kind, name, keep(name), 10)
durable = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
node.create_subscription(TFMessage, "tf_static", lambda m: latched.update(static=m), durable)
node.create_subscription(OccupancyGrid, "map", lambda m: latched.update(map=m), durable)
while not ((whole := [i for i in instants.values() if len(i) == len(STAMPED)]) and len(latched) == 2):
    rclpy.spin_once(node)

rgb, depth, info, top_down, odom, tf, _, markers, metrics = (whole[0][name] for name in STAMPED)
position, translation = odom.pose.pose.position, tf.transforms[0].transform.translation
report = {
    "encodings": [rgb.encoding, depth.encoding],
    "frames": [m.header.frame_id for m in (rgb, depth, info, odom)] + [odom.child_frame_id],
    "odom": [position.x, position.y],
    "tf": [translation.x, translation.y],
    "static": [link.child_frame_id for link in latched["static"].transforms],
    "map": [latched["map"].info.width, latched["map"].info.height],
    "top_down": [top_down.width, top_down.height],
    "markers": [marker.ns for marker in markers.markers if marker.action == marker.ADD],
    "metrics": [pair.key for pair in metrics.status[0].values],
    "topics": [name.rpartition("/")[2] for name, _ in node.get_topic_names_and_types()],
}
print(json.dumps(report))
