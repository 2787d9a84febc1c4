"""A stranger's client of `navigate_to_pose`. It imports nothing of the package.

Each line on stdin is a goal, as the JSON list [x, y, yaw, frame], or "cancel" for the last one, or "state".
It is answered with what is known of every goal so far.
"""

import json
import math
import queue
import signal
import sys
import threading

import rclpy
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionClient

STATUSES = {4: "succeeded", 5: "canceled", 6: "aborted"}


def send(client, known, x, y, yaw, frame):
    goal, state = NavigateToPose.Goal(), {"status": None, "remaining": []}
    goal.pose.header.frame_id, pose = frame, goal.pose.pose
    pose.position.x, pose.position.y = float(x), float(y)
    pose.orientation.z, pose.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)

    def on_result(future):
        answer = future.result()
        state.update(status=STATUSES[answer.status], error=getattr(answer.result, "error_msg", None))

    client.wait_for_server()
    sent = client.send_goal_async(
        goal, lambda said: state["remaining"].append(said.feedback.distance_remaining)
    )
    sent.add_done_callback(lambda future: future.result().get_result_async().add_done_callback(on_result))
    known.append(state)
    return sent


def main():
    rclpy.init()
    node, requests, known, last = rclpy.create_node("fleet_adapter"), queue.SimpleQueue(), [], None
    client = ActionClient(node, NavigateToPose, "navigate_to_pose")
    reader = threading.Thread(target=lambda: [requests.put(line) for line in sys.stdin], daemon=True)
    reader.start()
    while reader.is_alive():
        rclpy.spin_once(node, timeout_sec=0.02)
        while not requests.empty():
            request = json.loads(requests.get())
            if request == "cancel":
                last.add_done_callback(lambda future: future.result().cancel_goal_async())
            elif request != "state":
                last = send(client, known, *request)
            print(json.dumps(known), flush=True)
    signal.alarm(5)  # Fast DDS can spin for ever as it leaves.
    node.destroy_node()
    rclpy.shutdown()


if __name__ == "__main__":
    main()
