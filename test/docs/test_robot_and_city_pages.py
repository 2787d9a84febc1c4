"""The pages on robots and cities, followed as written."""

import shutil

import pytest

from support.extras import SDK, needs_sdk
from support.manual_commands import COMMANDS
from support.osm import crossroads
from support.reader import follow
from support.robots import stand_in
from support.runs import needs_ros


@needs_ros
def test_a_robot_makes_a_dry_run_and_a_rehearsal(tmp_path):
    (slow := tmp_path / "slow.yaml").write_text("base: {timeout: 5}\ncamera: {timeout: 5}\n")
    with stand_in():
        follow("docs/robot.md", COMMANDS, tmp_path, SLOW=slow)


@needs_ros
def test_a_city_is_made_flown_in_served_and_asked_about(tmp_path):
    for module in ("osmium", "sumo", "uvicorn"):
        pytest.importorskip(module)
    follow("docs/cities.md", COMMANDS, tmp_path, OSM=crossroads().save(tmp_path / "crossroads.osm"))


@needs_sdk
@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_server_answers_each_client(tmp_path):
    follow("docs/reference/server.md", COMMANDS, tmp_path, SDK=SDK)
