import hashlib
import io
import json

import numpy as np
import pytest

from industrynav_ros.api.worlds import list_worlds
from industrynav_ros.city.building.recording import Recording, packed
from industrynav_ros.core.errors import InputError
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.settings import TaskChoice
from industrynav_ros.navigation.suite import plan_suites
from industrynav_ros.navigation.worlds import check_world, renew_tasks
from industrynav_ros.world import conflicts
from industrynav_ros.world.city_data import CityData
from industrynav_ros.world.entries import ThingEntry
from industrynav_ros.world.file import WorldFile, load_world, write_city


@pytest.fixture
def city(tmp_path):
    """A tree, and a car that drives east along y = 0 at 10 m/s."""
    movers, trips = packed([Recording("car", {}, np.array([(-40.0, 0, 0), (40, 0, 0)]), 0, 8)])
    file = WorldFile(format=1, name="lane", kind="city", origin=(1, 2), bounds=(-50, -9, 50, 9), things=())
    data = CityData((ThingEntry(asset="tree", at=(0, 5, 0)),), tuple(movers), (), (), trips)
    write_city(file, data, tmp_path / "lane.yaml")
    return tmp_path / "lane.yaml"


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def repack(city, **changes):
    """Change the data, and its digest in the world file to match."""
    data = city.with_suffix(".npz")
    old = data.read_bytes()
    np.savez(data, **(dict(np.load(io.BytesIO(old))) | changes))
    edit(city, hashlib.sha256(old).hexdigest(), hashlib.sha256(data.read_bytes()).hexdigest())


def test_a_thing_added_by_hand_comes_last_and_the_check_finds_it_in_the_road(city):
    assert check_world(city).problems == ()
    edit(city, "things: []", "things: [{asset: barrel, at: [10, 0, 0], name: Lost load}]")
    assert [(thing.asset.label, thing.name) for thing in load_world(city).things] == [
        ("tree", ""),
        ("barrel", "Lost load"),
    ]
    assert check_world(city).problems == (
        "movers[0] (car) runs into things[1] (barrel) at 5 s near (10.0, 0.0).",
    )


def test_a_heap_of_movers_is_refused_before_every_pair_is_compared(city):
    contents = {"format": 1, "things": [], "movers": [{"asset": "car"}] * 1_001, "places": [], "streets": []}
    timetable = np.tile([0.0, 2, 0, 8, 180], (1_001, 1))
    repack(city, contents=np.frombuffer(json.dumps(contents).encode(), np.uint8), timetable=timetable)
    with pytest.raises(InputError, match="1,001 are within 10 m"):
        check_world(city)


def test_a_heap_of_things_in_the_road_is_listed_in_part_or_refused(city, monkeypatch):
    edit(city, "things: []", f"things: [{'{asset: barrel, at: [10, 0, 0]},' * 150}]")
    assert len(check_world(city).problems) == 101
    monkeypatch.setattr(conflicts, "MAX_CROWDING", 149)
    with pytest.raises(InputError, match="things stand in each other"):
        check_world(city)


def test_missing_or_foreign_data_is_refused_by_name(city):
    city.with_suffix(".npz").write_bytes(b"other")
    with pytest.raises(InputError, match=r"lane\.npz is damaged, or belongs to another world"):
        load_world(city)
    city.with_suffix(".npz").unlink()
    with pytest.raises(InputError, match="A city is two files"):
        load_world(city)


def test_the_data_must_lie_beside_the_world_file(city):
    edit(city, "file: lane.npz", "file: ../lane.npz")
    with pytest.raises(InputError, match=r"data\.file"):
        load_world(city)


def test_the_data_may_be_a_link_only_to_where_the_world_file_lies(city):
    (other := city.parent / "other").mkdir()
    (other / "lane.npz").symlink_to(city.with_suffix(".npz"))
    (other / "linked.yaml").symlink_to(city)
    (other / "copied.yaml").write_text(city.read_text())
    assert len(load_world(other / "linked.yaml").movers) == 1
    with pytest.raises(InputError, match="not a file in the same folder"):
        load_world(other / "copied.yaml")


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"steps": np.array([{"pickled": 1}])}, "is not a city's data.*allow_pickle"),
        ({"timetable": np.array([[1.0, 2, 0, 8, 180]])}, "timetable does not fit"),
        ({"timetable": np.array([[0.0, 2, np.nan, 8, 180]])}, "timetable does not fit"),
        ({"timetable": np.array([[0.0, 2, 0, 1e-320, 1e-320]])}, "timetable does not fit"),
        ({"steps": np.full((3, 2), 2**31 - 1, np.int32)}, "over 10,000 m from the origin"),
        ({"contents": np.frombuffer(json.dumps({"format": 2}).encode(), np.uint8)}, "has format 2"),
    ],
)
def test_data_that_is_not_ours_is_refused(city, changes, said):
    repack(city, **changes)
    with pytest.raises(InputError, match=said):
        load_world(city)


def test_the_shipped_city_is_listed_but_is_no_part_of_the_benchmark(tmp_path):
    assert [(each.name, each.tasks) for each in list_worlds() if each.kind == "city"] == [("riverside", 0)]
    with pytest.raises(InputError, match="riverside is a city"):
        plan_suites(TaskChoice(worlds=["riverside"]), [(Protocol(), 0)], None)
    with pytest.raises(InputError, match="riverside is a city"):
        renew_tasks("riverside", tmp_path / "copy.yaml")
