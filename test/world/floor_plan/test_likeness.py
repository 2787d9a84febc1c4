"""Floor stays floor and walls stay walls, within 0.3 m."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from shapely import Point, Polygon, affinity, box

from industrynav_ros import import_map
from industrynav_ros.core.errors import InputError
from industrynav_ros.world.file import build_world, load_world
from industrynav_ros.world.floor_plan import scene
from industrynav_ros.world.floor_plan.scene import read_scene
from industrynav_ros.world.obstacles import obstacles
from support.maps import UNKNOWN, hall, write_map
from support.plans import cluttered_site, departure, scanned

pytestmark = pytest.mark.slow

HALL = box(1, 1, 17, 12)
ROOMS = box(1, 1, 8, 8) | box(9.5, 1, 16.5, 8)
FLOORS = {
    "a slanted bay": Polygon([(1, 1), (12, 1), (10.5, 2.6), (10.7, 4.2), (12, 5), (12, 12), (1, 12)]),
    "a pointed end": Polygon([(1, 1), (9, 1), (22, 3), (9, 8), (1, 8)]),
    "a star": Polygon(
        [(9 + r * np.cos(a * 0.628), 9 + r * np.sin(a * 0.628)) for a, r in enumerate([8, 3] * 5)]
    ),
    "a ring": Point(9, 9).buffer(8) - Point(9, 9).buffer(4),
    "a curved partition": HALL - (Point(9, 1).buffer(6.1) - Point(9, 1).buffer(6) - box(8, 0, 10, 9)),
    "a deep store": HALL - box(4, 4, 13, 6.7),
    "a block": HALL - box(4, 4, 7, 7),
    "a rounded block": HALL - box(5, 5, 8, 7).buffer(0.7),
    "a diagonal passage": affinity.rotate(ROOMS | box(7, 4, 10, 4.85), 45, (4, 12)),
}
REAL = [
    "aws_small_warehouse_005/map.yaml",
    "kobuki_lab/lab.yaml",
    "nav2_depot/depot.yaml",
    "nav2_tenbyten/TenByTen.yaml",
    "nav2_warehouse/warehouse.yaml",
]


def imported(path):
    return build_world(read_scene(path).file)


def assert_alike(world, path, **options):
    lost, opened, pieces = departure(world, path, **options)
    assert lost <= 0.3
    assert opened <= 0.3
    assert pieces == 1


@pytest.mark.parametrize("noise", [0, 0.15], ids=["drawn", "ragged"])
@pytest.mark.parametrize("name", FLOORS)
def test_a_world_is_like_its_plan(tmp_path, name, noise):
    path = write_map(tmp_path, scanned(FLOORS[name], noise=noise), resolution=0.05, origin=[-3, 2, 0.4])
    assert_alike(imported(path), path)


@settings(max_examples=15)
@given(st.randoms(use_true_random=True), st.sampled_from([0.025, 0.05, 0.1, 0.25]), st.sampled_from([0, 0.2]))
def test_any_cluttered_site_is_like_its_plan(tmp_path_factory, chance, resolution, noise):
    pixels = scanned(cluttered_site(chance), resolution, noise * (resolution < 0.2), chance.getrandbits(32))
    keys = {"resolution": resolution, "origin": [4, -9, chance.uniform(-3, 3)]}
    path = write_map(tmp_path_factory.mktemp("plan"), pixels, **keys)
    assert_alike(imported(path), path)


def test_a_plan_so_large_that_it_is_read_in_larger_cells_keeps_its_floor(tmp_path):
    posts = shapely.union_all([Point(x, 4.5).buffer(0.2 + x / 200) for x in range(5, 220, 9)])
    path = write_map(
        tmp_path, scanned(Polygon([(1, 1), (230, 2), (228, 9), (3, 8)]) - posts), resolution=0.05
    )
    assert_alike(imported(path), path)


def test_furniture_does_not_shut_a_door(tmp_path):
    # Two stores meet corner to corner. Boxes round them would leave 0.5 m of the 0.85 m between their bevels.
    stores = (box(5, 1, 8, 6) | box(8.35, 6.35, 11.35, 12)) - shapely.LineString(
        [(7, 7.35), (9.35, 5)]
    ).buffer(0.425)
    path = write_map(tmp_path, scanned(HALL - stores, 0.025), resolution=0.025)
    assert obstacles(imported(path), 1.2).clearance(np.array([[8.175, 6.175]]))[0] > 0.3


@pytest.mark.parametrize("name", REAL)
def test_a_real_plan_imports_with_its_floor_and_its_walls(test_data, tmp_path, name):
    import_map(test_data / "maps" / name, tmp_path / "site.yaml")
    assert_alike(load_world(tmp_path / "site.yaml"), test_data / "maps" / name, reach=0)


def test_every_other_real_map_is_no_floor_plan_with_room_for_a_task(test_data):
    others = {*test_data.glob("maps/*/*.yaml")} - {test_data / "maps" / name for name in REAL}
    assert others
    for path in others:
        with pytest.raises(InputError, match=r"is no floor plan|has no room for a task"):
            read_scene(path)


def test_a_room_after_a_public_bug_report_is_open_in_spite_of_its_specks(test_data):
    world = imported(test_data / "cases" / "maps" / "specks.yaml")
    assert not {thing.asset.label for thing in world.things} & {"bollard", "cone", "goods"}


def test_unexplored_specks_leave_a_room_open(tmp_path):
    specks = [(x, y, 0.1 * (1 + x % 2), 0.1, UNKNOWN) for x in range(2, 19) for y in (3, 6, 6.3)]
    found = read_scene(write_map(tmp_path, hall(20, 10, *specks)))
    places = np.array([speck[:2] for speck in specks], float)
    assert obstacles(build_world(found.file), 1.2).clearance(places).min() > 1.5
    assert found.notes == (
        "Unexplored specks in open floor, where nothing was seen, are taken as floor: 51.",
    )


@pytest.mark.parametrize(
    "blocks",
    [
        [(10, 5, 0.1, 0.1)],
        [(10, 5, 0.1, 0.1, 110)],
        [(10, 5, 0.2, 0.1, UNKNOWN), (10.2, 5, 0.1, 0.1)],
        [(10, 5, 0.4, 0.4, UNKNOWN)],
    ],
    ids=["a leg", "a dark speck", "the shadow of a leg", "an unknown patch"],
)
def test_what_was_seen_or_could_hide_something_is_no_speck(tmp_path, blocks):
    world = imported(write_map(tmp_path, hall(20, 10, *blocks)))
    assert obstacles(world, 1.2).clearance(np.array([[10.05, 5.05]]))[0] < 0.05


@pytest.mark.parametrize(
    ("spoiled", "expected"),
    [
        (lambda shape: shape.buffer(0.5), r"at \((9|10)\.\d, 3\.\d\), open floor would be built over"),
        (lambda shape: shape.buffer(-0.5), r"at \(1[01]\.\d, 4\.\d\), an obstacle would be open"),
    ],
    ids=["too large", "too small"],
)
def test_an_import_that_is_unlike_its_plan_is_refused_with_the_place(
    tmp_path, monkeypatch, spoiled, expected
):
    monkeypatch.setattr(
        scene, "furnish", lambda site, shape, *_: scene.build_solid(site, spoiled(shape), 3.0)
    )
    monkeypatch.setattr(scene, "fill_gaps", lambda *_: None, raising=False)
    with pytest.raises(InputError, match=expected):
        read_scene(write_map(tmp_path, hall(20, 10, (10, 4, 2, 2))))
