"""The drone and the car on real DDS."""

import json
import math
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from pytest import approx  # noqa: PT013

from industrynav_ros import InputError
from industrynav_ros.robot.realtime.vehicle import read_command
from support.runs import PATIENCE, needs_ros, started


def report_of(yard, vehicle, start):
    from industrynav_ros.ros.wheels import ros_environment

    stack = [sys.executable, Path(__file__).parents[1] / "support" / "vehicle_stack.py", vehicle]
    small = "--set=width=96", "--set=height=72", "--set=camera_rate=3", "--set=command_timeout=2"
    with started("sim", "--world", yard, "--vehicle", vehicle, "--start", start, *small) as sim:
        while not (line := sim.stderr.readline()).startswith("Ready"):
            assert line
        report = subprocess.check_output(stack, env=os.environ | ros_environment(), timeout=PATIENCE)
        sim.send_signal(signal.SIGINT)
        assert "Traceback" not in sim.communicate(timeout=PATIENCE)[1]
    return json.loads(report)


@pytest.mark.slow
@needs_ros
def test_a_strangers_stack_flies_the_drone_and_reads_every_sensor(yard):
    assert report_of(yard, "drone", "6,3,0") == {
        "parents": {
            "odom": "map",
            "base_link": "odom",
            "camera_link": "base_link",
            "lidar_link": "base_link",
            "camera_optical_frame": "camera_link",
        },
        "position": approx([7, 3, 1], abs=0.005),
        "depth": approx(3, abs=0.01),
        "label": "crate",
        "lidar": approx([3, 3], abs=0.01),
        "imu": approx([0, 0, 9.81], abs=0.05),
        "gps": approx([3 / 110_574, 7 / 111_319, 1], rel=0.005),
    }


@pytest.mark.slow
@needs_ros
def test_the_car_steers_for_a_twist_and_brakes_when_they_stop_coming(yard):
    report = report_of(yard, "car", "2,9,0")
    assert report["joints"] == approx({"pan": 0.5, "tilt": 0, "steering": -math.atan(2.7 / 10)})
    assert report["camera"] == approx([0, 0, math.sin(0.25), math.cos(0.25)])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("takeoff", "Did you mean 'take_off'"),
        ("{up: 1}", "not valid JSON"),
        ('{"command": "fly_by", "up": NaN}', "finite"),
        ('{"command": "fly_by", "up": 1, "up": -1}', "'up' appears twice"),
    ],
)
def test_a_bad_command_says_what_is_wrong(text, said):
    with pytest.raises(InputError, match=said):
        read_command(text)


def test_a_command_is_read_in_any_letter_case():
    assert read_command('{"Command": "FLY_BY", "Up": "2"}').up == 2
