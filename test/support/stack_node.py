"""A stranger's stack in /sim, which imports nothing of ours. It prints what happens to it, as JSON lines.

$SCRIPT has a word for each goal. With $GOALS=goal_pose it serves no action.
"""

import json
import os

import rclpy
from geometry_msgs.msg import PoseStamped, TwistStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock

rclpy.init()
node = rclpy.create_node("stranger", namespace="sim")
velocities = node.create_publisher(TwistStamped, "cmd_vel", 1)
script = os.environ["SCRIPT"].split()
state = {"word": None, "clock": 0, "handle": None}


def say(*event):
    print(json.dumps(event), flush=True)


def begin(goal):
    state["word"] = script.pop(0)
    say("goal", goal.header.frame_id, goal.pose.position.x, goal.pose.position.y)
    if state["word"] == "base":
        node.create_publisher(Odometry, "odom", 1)
    if state["word"] == "leave":
        node.destroy_publisher(velocities)


def tick():
    if state["handle"] and state["handle"].is_cancel_requested:
        say("cancelled")
        state["handle"].execute()
        state.update(handle=None, word=None)
    if state["word"] in ("rush", "stand", "base"):
        velocity = TwistStamped()
        velocity.twist.linear.x = 9.0 * (state["word"] == "rush")
        velocities.publish(velocity)


def on_clock(message):
    now = message.clock.sec * 10**9 + message.clock.nanosec
    if now <= state["clock"]:
        say("rewound")
    state["clock"] = now
    tick()


def judge(_):
    if script[0] != "reject":
        return GoalResponse.ACCEPT
    say(script.pop(0))
    return GoalResponse.REJECT


def take(handle):
    begin(handle.request.pose)
    if state["word"] in ("abort", "boast"):
        handle.execute()
    else:
        state["handle"] = handle


def conclude(handle):
    if handle.is_cancel_requested:
        handle.canceled()
    elif state["word"] == "boast":
        handle.succeed()
    else:
        handle.abort()
        return NavigateToPose.Result(error_code=208, error_msg="No valid path.")
    return NavigateToPose.Result()


latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
node.create_subscription(OccupancyGrid, "map", lambda grid: say("map", grid.info.width), latched)
node.create_subscription(Clock, "clock", on_clock, 100)
if os.environ.get("GOALS") != "goal_pose":
    from nav2_msgs.action import NavigateToPose

    accept = {"goal_callback": judge, "cancel_callback": lambda _: CancelResponse.ACCEPT}
    server = ActionServer(
        node, NavigateToPose, "navigate_to_pose", conclude, handle_accepted_callback=take, **accept
    )
node.create_subscription(PoseStamped, "goal_pose", begin, 1)
say("ready")
while rclpy.ok():
    rclpy.spin_once(node, timeout_sec=0.1)
