"""soak.py's client of `navigate_to_pose`. It sends the goals on its stdin, and prints each one's result."""

import json
import sys
import time

import rclpy
from action_msgs.msg import GoalStatus
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionClient
from rclpy.node import Node


def drive(node: Node, client: ActionClient, x: float, y: float) -> dict[str, object]:
    """`start_s` is the time until the first feedback, which comes once the episode has begun."""
    goal, sent_at, heard_at = NavigateToPose.Goal(), time.monotonic(), []
    goal.pose.header.frame_id, goal.pose.pose.position.x, goal.pose.pose.position.y = "map", x, y
    sent = client.send_goal_async(goal, lambda _: heard_at.append(time.monotonic()))
    rclpy.spin_until_future_complete(node, sent)
    rclpy.spin_until_future_complete(node, answer := sent.result().get_result_async())
    is_reached = answer.result().status == GoalStatus.STATUS_SUCCEEDED
    failure = "" if is_reached else getattr(answer.result().result, "error_msg", "") or "It was aborted."
    return {"failure": failure, "start_s": heard_at[0] - sent_at if heard_at else None}


def main() -> None:
    goals = json.load(sys.stdin)
    rclpy.init(signal_handler_options=rclpy.SignalHandlerOptions.NO)
    node = rclpy.create_node("soak_goals")
    client = ActionClient(node, NavigateToPose, "navigate_to_pose")
    client.wait_for_server()
    for x, y in goals:
        print(json.dumps(drive(node, client, x, y)), flush=True)


if __name__ == "__main__":
    main()
