import pytest

from industrynav_ros.core.errors import InputError
from industrynav_ros.navigation.planners.oracle import OraclePlanner
from industrynav_ros.navigation.worlds import check_world, import_map, make_world
from industrynav_ros.world.file import load_world, read_world_file
from industrynav_ros.world.library import shipped_worlds
from support.drives import Drive, darkness
from support.maps import hall, write_map

pytestmark = pytest.mark.slow

PLANS = [
    "aws_small_warehouse_005/map.yaml",
    "nav2_depot/depot.yaml",
    "nav2_tenbyten/TenByTen.yaml",
    "nav2_warehouse/warehouse.yaml",
]


@pytest.mark.parametrize("name", shipped_worlds())
def test_a_shipped_world_passes_its_check_with_a_task_of_each_grade(name):
    found = check_world(name)
    assert found.problems == ()
    assert [task.difficulty for task in found.tasks] == ["easy", "medium", "hard", "expert"]
    assert all(19 <= task.distance <= 61 and task.steps <= 30 for task in found.tasks)


def test_seed_10_gives_the_tenth_shipped_world_with_its_tasks():
    assert make_world(None, 10) == read_world_file(shipped_worlds()["cold_store"])


@pytest.mark.parametrize("name", PLANS)
def test_the_oracle_solves_a_real_floor_plan_without_contact(test_data, tmp_path, name):
    assert import_map(test_data / "maps" / name, tmp_path / "site.yaml").counts["movers"]
    assert check_world(tmp_path / "site.yaml").problems == ()
    world = load_world(tmp_path / "site.yaml")
    assert len(world.tasks) == 4
    for task in world.tasks:
        drive = Drive(OraclePlanner, world, task.start, task.goal, eye=darkness, **world.protocol)
        assert (drive.arrived, drive.contacts, len(drive.steps)) == (True, [], task.optimal_steps)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("nav2_depot_speed_scale/depot_speed.yaml", "Speed masks"),
        ("nav2_testmap_rotated/testmap.yaml", "no room for a task"),
    ],
)
def test_a_real_file_that_holds_no_task_is_refused(test_data, tmp_path, name, reason):
    with pytest.raises(InputError, match=reason):
        import_map(test_data / "maps" / name, tmp_path / "site.yaml")
    assert not (tmp_path / "site.yaml").exists()


def test_a_map_is_never_overwritten_by_its_world(tmp_path):
    path = write_map(tmp_path, hall(10, 10))
    with pytest.raises(InputError, match="would be replaced"):
        import_map(path, path)
    (image,) = set(tmp_path.iterdir()) - {path}
    with pytest.raises(InputError, match=r"ends in \.yaml"):
        import_map(path, image)
