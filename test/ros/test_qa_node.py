"""`qa live` beside a run and beside a camera driver, over DDS."""

import base64
import json
import signal
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import pytest

from industrynav_ros.ros.wheels import ros_environment
from support import publishers as say
from support import runs
from support.blocks import INTRINSICS, THREE, depth_of
from support.model_server import ModelServer, error, says
from support.worlds import write_yard

rclpy = pytest.importorskip("rclpy")
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import Image
from std_msgs.msg import String

pytestmark = pytest.mark.slow

CAMERA = "camera/camera/"


class Asker:
    """A stranger's node, with rclpy's own message classes."""

    def __init__(self, namespace):
        self.drivers = say.Drivers(namespace)
        self.node, self.answers, self.regions, self.images = self.drivers.node, [], [], []
        self.questions = self.node.create_publisher(String, "qa/question", 10)
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self.node.create_subscription(
            String, "qa/answer", lambda m: self.answers.append(json.loads(m.data)), 10
        )
        self.node.create_subscription(
            String, "qa/regions", lambda m: self.regions.append(json.loads(m.data)), latched
        )
        self.node.create_subscription(Image, "qa/image", self.images.append, latched)

    def until(self, holds):
        deadline = time.monotonic() + runs.PATIENCE
        while not holds():
            assert time.monotonic() < deadline
            self.drivers.tick()
            for _ in range(5):
                rclpy.spin_once(self.node, timeout_sec=0.02)

    def ask(self, text):
        self.until(lambda: self.regions and self.images and self.questions.get_subscription_count())
        self.questions.publish(String(data=text))
        self.until(lambda: self.answers)
        return self.answers.pop()


@say.in_ros_process(ros_environment)
def test_it_answers_beside_a_run_and_leaves_on_ctrl_c():
    asker = Asker("/asked")
    actions = asker.node.create_publisher(String, "cmd_action", 10)
    asker.node.create_subscription(String, "observation", lambda _: actions.publish(String(data="stop")), 10)
    options = [
        "--planner",
        "external",
        "--tasks",
        "blocked",
        "--namespace",
        "asked",
        "--set",
        "max_steps=100000",
    ]
    with (
        tempfile.TemporaryDirectory() as folder,
        runs.started(*runs.arguments(write_yard(Path(folder)), Path(folder, "run"), *options)) as run,
        runs.started("qa", "live", "--namespace", "asked") as live,
    ):
        # The crate's face is 8 m ahead, and all else is out of reach.
        reply = asker.ask("How far is the nearest obstacle?")
        assert (reply["answer"], reply["review"], reply["error"]) == (pytest.approx(8, abs=0.02), False, None)
        assert [region["box"][0] for region in reply["regions"]] == [44]
        assert (asker.images[-1].encoding, asker.images[-1].width) == ("rgb8", 64)

        again = asker.ask(json.dumps({"question": "How many objects are there?", "stamp": reply["stamp"]}))
        assert (again["answer"], again["stamp"]) == (1, reply["stamp"])
        assert "has that stamp" in asker.ask('{"question": "Which is nearest?", "stamp": 1}')["error"]
        assert "no region 5" in asker.ask("How far is region 5?")["error"]
        assert "Send plain words" in asker.ask("{")["error"]

        node = runs.nodes_of(live)["qa_node"]
        assert run.poll() is None
        for process in (live, run):
            process.send_signal(signal.SIGINT)
            assert process.wait(runs.PATIENCE) == 130
        assert runs.is_gone(node)
        assert "Ask on /asked/qa/question" in live.stderr.read()


@say.in_ros_process(ros_environment)
def test_a_model_is_shown_a_real_cameras_marked_frame_and_its_faults_do_not_end_the_node():
    asker, depth = Asker("/real"), np.where((metres := depth_of(THREE)) < 60, metres * 1000, 0)
    drivers = asker.drivers
    drivers.send(
        "tf_static", say.transforms(("base_link", "optical", (0, 0, 0.8), say.OPTICAL)), latched=True
    )
    drivers.stream("odom", say.odometry(), reliable=False)
    drivers.stream(CAMERA + "aligned_depth_to_color/camera_info", say.camera_info(320, 240, INTRINSICS.fx))
    drivers.stream(
        CAMERA + "aligned_depth_to_color/image_raw",
        say.image(depth.astype(np.uint16), "16UC1"),
        reliable=False,
    )
    drivers.stream(
        CAMERA + "color/image_raw", say.image(np.full((240, 320, 3), (200, 0, 0), np.uint8), "bgr8")
    )
    script = [says("A blue wall."), error(500, "Down"), says("Still blue.")]
    with ModelServer(script, keep_images=True) as server:
        options = [
            "--drivers",
            "generic,realsense",
            "--model",
            "m",
            "--base-url",
            server.url,
            "--set",
            "retries=0",
        ]
        with runs.started("qa", "live", "--namespace", "real", *options) as live:
            replies = [asker.ask("What is region 1?") for _ in script]
            live.terminate()
            live.wait(runs.PATIENCE)
    assert [reply["answer"] for reply in replies] == ["A blue wall.", None, "Still blue."]
    assert "Down" in replies[1]["error"]
    assert [region["distance"] for region in replies[0]["regions"]] == [4.3, 2.0, 6.5]
    request = server.requests[0]
    assert '"region": 1, "box": [42, 57, 57, 74], "distance": 2.0' in request.text
    assert request.text.endswith("What is region 1?")
    shown = cv2.imdecode(np.frombuffer(base64.b64decode(request.images[0].partition(",")[2]), np.uint8), 1)
    assert shown[5, 5].tolist() == pytest.approx([200, 0, 0], abs=10)
    assert shown[:, :, 1].max() > 180  # The boxes are yellow.
