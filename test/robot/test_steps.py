"""What a robot's steps report."""

import math

import pytest

from industrynav_ros.control.intents import Waypoint
from support.bench import Bench
from support.room import Chassis


@pytest.mark.parametrize("intents", [["forward"], [Waypoint(3, 0)] * 4 + ["stop"]], ids=["stride", "points"])
def test_the_steps_of_a_straight_drive_add_up_to_its_length(intents):
    bench = Bench(Chassis(), decision_period=0.35)
    driven = sum(bench.do(intent).drive.distance for intent in intents)
    assert driven == pytest.approx(math.hypot(*bench.chassis.pose[:2]), abs=0.001)
    assert driven > 0.2
