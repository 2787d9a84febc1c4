import json

import pytest
import yaml
from click.testing import CliRunner
from PIL import Image

from industrynav_ros.cli.world import world
from industrynav_ros.core.errors import InputError
from support.maps import hall, write_map
from support.runs import command

ROOM = """format: 1
name: room
bounds: [0, 0, 30, 16]
tasks: [{id: walled_in, start: [2, 2, 0], goal: [15, 8]}]
things:
  - {asset: box, at: [12, 8, 0], options: {size: [1, 7, 2]}}
  - {asset: box, at: [18, 8, 0], options: {size: [1, 7, 2]}}
  - {asset: box, at: [15, 5, 0], options: {size: [5, 1, 2]}}
  - {asset: box, at: [15, 11, 0], options: {size: [5, 1, 2]}}
"""
BAFFLES = """  - {asset: box, at: [7, 5.5, 0], options: {size: [0.5, 11, 2]}}
  - {asset: box, at: [23, 10.5, 0], options: {size: [0.5, 11, 2]}}
"""


def run(*words):
    return CliRunner().invoke(world, [str(word) for word in words], catch_exceptions=False)


@pytest.fixture
def room(tmp_path):
    (tmp_path / "room.yaml").write_text(ROOM)
    return tmp_path / "room.yaml"


def test_list_gives_twelve_warehouses_of_four_tasks_and_a_city():
    rows = json.loads(run("list", "--json").stdout)
    assert [(row["kind"], row["tasks"]) for row in rows] == [("warehouse", 4)] * 12 + [("city", 0)]
    assert rows[0] == {"name": "bulk_storage", "kind": "warehouse", "tasks": 4}


def test_check_fails_with_the_problem_and_keeps_its_json_clean(room):
    done = command("world", "check", room, "--json")
    assert done.returncode == 1
    assert "Task walled_in: No strides" in done.stderr
    assert json.loads(done.stdout)["tasks"][0]["steps"] is None


def test_check_writes_new_tasks_into_a_copy(room, tmp_path):
    room.write_text(ROOM + BAFFLES)
    assert "passes" in run("check", room, "--new-tasks", "--out", tmp_path / "copy.yaml").stdout
    assert room.read_text() == ROOM + BAFFLES
    assert len(yaml.safe_load((tmp_path / "copy.yaml").read_text())["tasks"]) == 4


@pytest.mark.slow
def test_generate_writes_a_world_that_passes_its_check(tmp_path):
    run("generate", "--layout", "cross_dock", "--seed", 40, "--size", "36x24", "--out", tmp_path / "new.yaml")
    file = yaml.safe_load((tmp_path / "new.yaml").read_text())
    assert (file["name"], file["bounds"]) == ("cross_dock_40", [-0.3, -0.3, 36.3, 24.3])
    assert "every task can be solved" in run("check", tmp_path / "new.yaml").stdout


def test_import_map_stores_a_shorter_stride_and_says_so(tmp_path):
    winding = hall(16, 10, (5, 0, 1, 7), (10, 3, 1, 7))  # In a plain hall, hard tasks are sought for long.
    said = run("import-map", write_map(tmp_path, winding), "--out", tmp_path / "site.yaml")
    assert "stores a stride of 1 m and a goal radius of 0.59 m" in said.output
    assert yaml.safe_load((tmp_path / "site.yaml").read_text())["protocol"] == {
        "stride": 1,
        "goal_radius": 0.59,
    }


def test_show_writes_a_png_named_after_the_world(room, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("show", room)
    assert Image.open(tmp_path / "room.png").format == "PNG"


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["generate", "--size", "big", "--out", "x.yaml"], "such as 65x39"),
        (["generate", "--seed", "-1", "--out", "x.yaml"], "A seed is a whole number"),
        (["generate", "--city", "--layout", "cold_store", "--out", "x.yaml"], "Leave it out"),
        (["import-osm", "map.osm", "--bbox", "1,2,north", "--out", "x.yaml"], "not four numbers"),
        (["import-osm", "map.osm", "--out", "x.npz"], "ends in .yaml"),
        (["check", "cold_store", "--new-tasks"], "go together"),
        (["check", "cold_stor"], "Did you mean 'cold_store'"),
        (["show", "cold_store", "--out", "x.yaml"], "ends in .png"),
    ],
)
def test_wrong_options_are_refused_and_write_nothing(tmp_path, monkeypatch, words, expected):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=expected):
        run(*words)
    assert not list(tmp_path.glob("x.*"))
