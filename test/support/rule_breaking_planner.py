"""An external planner that breaks each rule once, and then falls silent."""

import json

import rclpy
from std_msgs.msg import String


def answer(text):
    request = json.loads(text.data)

    def stamped(action, stamp=request["stamp"]):
        return json.dumps({"action": action, "stamp": stamp})

    replies = [
        [stamped("forward", stamp=1), " Turn_Left\n"],
        [stamped("turn_right"), stamped("forward")],
        ["fly"],
        [],
    ]
    for reply in replies[request["step"]]:
        actions.publish(String(data=reply))


rclpy.init()
node = rclpy.create_node("unruly")
actions = node.create_publisher(String, "cmd_action", 10)
node.create_subscription(String, "observation", answer, 10)
rclpy.spin(node)
