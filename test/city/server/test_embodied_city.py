"""The unmodified client from PyPI, which scripts/test installs."""

import json
import math
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from support.extras import SDK, needs_sdk
from support.runs import PATIENCE
from support.serving import TOKEN

pytestmark = [pytest.mark.slow, needs_sdk]


@pytest.fixture(scope="module")
def report(url):
    command = [sys.executable, Path(__file__).parents[2] / "support" / "sdk_user.py", url, TOKEN]
    environment = os.environ | {"no_proxy": "*", "PYTHONPATH": str(SDK)}
    return json.loads(subprocess.check_output(command, env=environment, timeout=PATIENCE))


def test_it_flies_in_a_frame_with_z_down(report):
    left = -math.pi / 4
    places = [(10, 0, -5), (11, 0, -5), (11, -0.5, -5), (11, -0.5, -5.5), (11, -0.5, -5.5), (11, 0, -6)]
    states = np.array(report["states"])
    assert states[:, :3] == approx(np.array(places), abs=0.003)
    assert states[:, 3:] == approx(np.array([(0, 0, yaw) for yaw in (0, 0, 0, 0, left, left)]), abs=0.01)


def test_it_gets_all_three_kinds_of_image(report):
    assert report["shapes"] == 3 * [[480, 640, 3]]
    blue, green, red = report["scene"]
    assert red > 1.5 * green > 1.5 * blue
    assert report["depth"] == approx(3 * [255 * 10 / 100], abs=1)
    tower, same_tower, floor, nothing = report["classes"]
    assert (tower, nothing) == (same_tower, [0, 0, 0])
    assert min(math.dist(tower, floor), math.dist(floor, nothing)) > 30


def test_its_five_cameras_look_where_airsims_do(report):
    assert report["tower_from"] == [160, 156, 164]  # 320 - 320 * (5 +- 0.125) / 10
    assert (report["below"], report["behind"]) == (13, 255)


def test_its_places_lie_in_the_frame_that_it_flies_in(report):
    assert report["pois"] == [
        [
            7,
            approx(20, abs=0.001),
            approx(-4, abs=0.001),
            "Apteekki <b>Ö</b>",
            "pharmacy",
            approx(4, abs=0.001),
        ]
    ]


def test_a_wrong_token_raises(report):
    assert "token is missing or wrong" in report["refusal"]
