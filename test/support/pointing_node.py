"""A ROS planner that imports nothing of ours. It points, and prints what it has heard."""

import json

import rclpy
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import LaserScan
from std_msgs.msg import String

ANSWERS = ['{"waypoint": [NaN, 0]}', '{"waypoint": [7, 0]}', '{"pixel": [0.5, 0.56]}', '{"pixel": [2, 0.5]}']

rclpy.init()
node = rclpy.create_node("pointing", namespace="pointed")
actions, heard = node.create_publisher(String, "cmd_action", 10), {"fastest": 0.0, "statuses": []}


def answer(text):
    request = json.loads(text.data)
    heard["statuses"].append(request["last"] and request["last"]["status"])
    actions.publish(String(data=ANSWERS[min(request["step"], len(ANSWERS) - 1)]))


latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
node.create_subscription(OccupancyGrid, "map", lambda grid: heard.update(map=grid.info.width), latched)
node.create_subscription(LaserScan, "scan", lambda scan: heard.update(beams=len(scan.ranges)), 10)
node.create_subscription(
    Odometry, "odom", lambda odom: heard.update(fastest=max(heard["fastest"], odom.twist.twist.linear.x)), 10
)
node.create_subscription(String, "observation", answer, 10)
while not (len(heard) == 4 and len(heard["statuses"]) == 5 and heard["fastest"] > 1):
    rclpy.spin_once(node, timeout_sec=0.1)
print(json.dumps(heard), flush=True)
while rclpy.ok():
    rclpy.spin_once(node, timeout_sec=0.1)
