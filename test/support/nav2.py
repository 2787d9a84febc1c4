"""Calling `navigate_to_pose` as others do: with Nav2's own definition, and ROS's own tools."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from industrynav_ros.ros.environment import without_type_lookup
from support.runs import PATIENCE, wait_until

TOOLS = Path(sys.prefix, "ros2-tools")
IS_SOURCED = "AMENT_PREFIX_PATH" in os.environ
needs_nav2 = pytest.mark.skipif(
    not (IS_SOURCED or TOOLS.exists()), reason="needs `ros2 action`: source a ROS 2"
)


def sourced(*words):
    sourcing = "" if IS_SOURCED else f'. "{TOOLS.read_text().strip()}"; '
    return ["bash", "-c", f'{sourcing}exec "$@"', "bash", *map(str, words)]


def ros2(*words):
    """What the command prints. Two strangers with the stock lookup of types can crash each other."""
    variables = os.environ | without_type_lookup()
    done = subprocess.run(
        sourced("ros2", *words), env=variables, capture_output=True, text=True, timeout=PATIENCE, check=False
    )
    return done.stdout + done.stderr


def send_goal(goal):
    return ros2(
        "action", "send_goal", "--feedback", "/navigate_to_pose", "nav2_msgs/action/NavigateToPose", goal
    )


class Client:
    def __init__(self, process):
        self._process = process

    def __call__(self, request="state"):
        print(json.dumps(request), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def answer(self, index=-1):
        return wait_until(lambda: (goal := self()[index])["status"] and goal, "the goal's result")


@contextmanager
def action_client():
    words = sourced(sys.executable, Path(__file__).with_name("nav2_client.py"))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(words, env=os.environ | without_type_lookup(), **pipes) as process:
        try:
            yield Client(process)
        finally:
            process.kill()
