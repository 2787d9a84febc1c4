"""safety_monitor_node with nothing else of ours, beside a camera driver, over DDS."""

import math
import struct
import subprocess
import tempfile
from pathlib import Path

import cv2
import numpy as np
import pytest

from industrynav_ros.ros.wheels import ros_environment
from support import publishers as say
from support import runs
from support.lone_nodes import Stranger, command_line
from support.worlds import write_yard

rclpy = pytest.importorskip("rclpy")
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Bool, String

pytestmark = pytest.mark.slow
OK, WARN, ERROR = range(3)


def camera(namespace):
    stranger = Stranger(namespace)
    stranger.listen("safety/warning", Bool)
    stranger.listen("safety/status", String)
    return stranger


def wall(millimetres, stamp=0):
    image = say.image(np.full((48, 64), millimetres, np.uint16), "16UC1")
    image.header.stamp.sec = stamp
    return image


def await_status(stranger, **wanted):
    stranger.heard["safety/status"].clear()
    stranger.until(lambda: any(wanted == {k: s[k] for k in wanted} for s in stranger.texts("safety/status")))


@say.in_ros_process(ros_environment)
def test_each_frame_of_a_remapped_topic_is_answered_once_even_before_its_camera_info():
    driver, depth = camera("/lone"), "/any/driver/depth"
    with driver.beside("safety_monitor_node", f"-r camera/depth:={depth}", "warning.distance:=0.5"):
        driver.await_health(WARN, "Waiting for /any/driver/depth, /any/driver/camera_info.")
        driver.send_once(depth, wall(400, stamp=1))
        driver.await_health(ERROR, "/any/driver/depth has ceased")
        assert not driver.heard["safety/status"]

        driver.drivers.send("/any/driver/camera_info", say.camera_info(640, 480, 500), latched=True)
        driver.until(lambda: driver.heard["safety/status"])
        for stamp, millimetres in enumerate((700, 0, 480), start=2):
            driver.send_once(depth, wall(millimetres, stamp))
        driver.send_once(depth, say.image(np.zeros((48, 64, 3), np.uint8), "rgb8"))
        driver.until(lambda: len(driver.heard["safety/status"]) == len(driver.heard["safety/warning"]) == 5)
        assert [flag.data for flag in driver.heard["safety/warning"]] == [True, False, True, True, True]
        said = driver.texts("safety/status")
        assert [status["stamp"] for status in said] == [10**9, 2 * 10**9, 3 * 10**9, 4 * 10**9, 0]
        assert [status["blind"] for status in said] == [False, False, True, False, True]
        # The region's nearest pixel is half a pixel aside and 2.5 down, at a focal length of 50.
        assert said[0]["nearest"] == pytest.approx(0.4 * math.hypot(1, 0.01, 0.05), abs=1e-4)

        # The driver comes back compressed and at best effort. Then TF says that this is the floor.
        driver.node.destroy_publisher(driver.drivers.publishers.pop(depth))
        png = cv2.imencode(".png", np.full((24, 32), 450, np.uint16))[1].tobytes()
        packed = say.compressed("16UC1; compressedDepth png", struct.pack("<iff", 0, 0, 0) + png)
        driver.drivers.stream(f"{depth}/compressedDepth", packed, reliable=False)
        await_status(driver, warning=True, nearest=pytest.approx(0.45, abs=0.002))
        looking_down = (math.sqrt(0.5), -math.sqrt(0.5), 0, 0)
        links = say.transforms(("base_link", "optical", (0, 0, 0.45), looking_down))
        driver.drivers.send("/tf_static", links, latched=True)
        await_status(driver, warning=False, nearest=None)
        driver.await_health(OK, "Running")


@say.in_ros_process(ros_environment)
def test_depth_ages_by_simulated_time_and_its_camera_info_can_be_remapped():
    driver, clock = camera("/timed"), Clock()
    clock.clock.sec = 100
    driver.drivers.stream("/clock", clock)
    driver.drivers.stream("/lens", say.camera_info(64, 48, 50), reliable=False)
    driver.drivers.stream("/cam/camera_info", say.camera_info(64, 64, 5))
    rules = ("-r camera/depth:=/cam/depth", "-r camera/camera_info:=/lens", "use_sim_time:=true")
    with driver.beside("safety_monitor_node", *rules):
        driver.await_health(WARN, "Waiting for /cam/depth.")
        frame = say.image(np.full((48, 64), 3, np.float32), "32FC1")
        frame.header.stamp.sec = 100
        driver.send_once("/cam/depth", frame)
        driver.await_health(WARN, "simulated time stands still")
        assert [status["warning"] for status in driver.texts("safety/status")] == [False]
        clock.clock.sec = 102
        driver.await_health(ERROR, "has ceased")
        assert driver.heard["diagnostics"][-1].header.stamp.sec == 102


@say.in_ros_process(ros_environment)
def test_as_a_runs_own_monitor_it_warns_as_the_built_in_one_does():
    options = ["--planner", "greedy", "--tasks", "blocked", "--set", "max_steps=5", "--no-record"]
    with tempfile.TemporaryDirectory() as folder, Stranger("/judged").beside("safety_monitor_node"):
        yard, ours, theirs = write_yard(Path(folder)), Path(folder, "ours"), Path(folder, "theirs")
        runs.quick(yard, ours, planner="greedy", tasks="blocked", max_steps=5, record=False)
        external = ["--namespace", "judged", "--set", "monitor=external"]
        done = runs.command(*runs.arguments(yard, theirs, *options, *external))
        assert done.returncode == 0, done.stderr
        built_in, alone = (
            [s["warning"] for s in runs.lines(out, "yard-blocked-r1")] for out in (ours, theirs)
        )
    assert alone == built_in
    assert set(alone) == {True, False}


def test_a_bad_parameter_ends_it_with_one_line_that_names_it():
    line = command_line("safety_monitor_node", "warning.distance:=-1")
    done = subprocess.run(line, env=runs.environment(), capture_output=True, text=True, check=False)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert "warning.distance" in done.stderr
