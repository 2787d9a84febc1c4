import re

import numpy as np
import pytest
import shapely

from industrynav_ros.core.errors import InputError
from industrynav_ros.world.kit.catalog import BLUEPRINTS, build_asset
from industrynav_ros.world.rng import Rng


def footprint(asset, below=1.2):
    return shapely.union_all([shapely.Polygon(c.outline) for c in asset.colliders if c.bottom < below])


def count_triangles(asset, distance):
    return sum(len(surface.faces) for surface in asset.mesh if surface.near <= distance < surface.far)


def test_equal_options_give_the_same_object_however_they_are_spelled():
    first = build_asset("pallet_rack", {"bays": 2, "fill": 1})
    assert build_asset("pallet_rack", {"fill": 1.0, "seed": 0, "bays": 2}) is first
    assert build_asset("pallet_rack", {"bays": 2, "fill": 1, "seed": 1}) is not first


def test_assets_with_equal_options_but_different_names_stay_apart():
    assert [build_asset(name).label for name in ("cone", "bollard", "ibc")] == ["cone", "bollard", "ibc"]


@pytest.mark.parametrize(
    ("name", "options", "hint"),
    [
        ("palet_rack", {}, "Did you mean 'pallet_rack'?"),
        ("pallet_rack", {"bay": 2}, "Did you mean 'bays'?"),
        ("pallet_rack", {"bays": 10**9}, "bays: Input should be less than or equal to 40"),
        ("pallet_rack", {"bays": 2, "tunnel": 2}, "from 0 to 1"),
        ("cone", {"color": [1, 0, 0]}, "A cone takes no options"),
        ("box", {"texture": "concret"}, "Did you mean 'concrete'?"),
        ("box", {"color": [255, 0, 0]}, "color[0]"),
        ("box", {"size": [1, 1, float("nan")]}, "size[2]"),
        ("prism", {}, "outline: This is required"),
        ("prism", {"outline": [[0, 0], [1, 1], [1, 0], [0, 1]]}, "crosses itself"),
        ("prism", {"outline": [[0, 0], [1, 1], [0, 0]]}, "encloses nothing"),
        ("sign", {"kind": "beware"}, "'forklifts'"),
    ],
)
def test_a_wrong_asset_or_option_is_refused_with_its_place_and_a_hint(name, options, hint):
    with pytest.raises(InputError, match=rf"^a\.yaml: things\[3\]: .*{re.escape(hint)}"):
        build_asset(name, options, "a.yaml: things[3]")


@pytest.mark.parametrize(
    ("name", "options", "bounds"),
    [
        ("box", {"size": [2, 4, 1]}, (-1, -2, 1, 2)),
        ("pallet_rack", {"bays": 2}, (-2.85, -0.55, 2.85, 0.55)),
        ("pallet", {}, (-0.6, -0.5, 0.6, 0.5)),
        ("container", {}, (-3.03, -1.22, 3.03, 1.22)),
        ("forklift", {}, (-1.65, -0.6, 1.65, 0.6)),
        ("worker", {}, (-0.4, -0.4, 0.4, 0.4)),
        ("dock_door", {}, (0, -1.8, 0.3, 1.8)),
    ],
)
def test_footprints_have_their_documented_size_and_origin(name, options, bounds):
    assert footprint(build_asset(name, options)).bounds == pytest.approx(bounds)


def test_a_prism_covers_its_concave_outline_and_no_more():
    prism = build_asset("prism", {"outline": [[0, 0], [0, 3], [1, 3], [1, 1], [4, 1], [4, 0]], "height": 2})
    corners = prism.mesh[0].positions[prism.mesh[0].faces]
    lid = shapely.polygons(corners[(corners[..., 2] == 2).all(axis=1), :, :2])
    assert shapely.area(lid).sum() == footprint(prism).area == 4 * 1 + 1 * 2


def test_a_tunnel_through_a_rack_is_clear_of_colliders_and_of_anything_drawn():
    rack = build_asset("pallet_rack", {"bays": 3, "tunnel": 1, "fill": 1})
    way = shapely.box(-1.3, -2, 1.3, 2)
    corners = np.concatenate([surface.positions[surface.faces] for surface in rack.mesh])
    low = shapely.convex_hull(shapely.multipoints(corners[corners[..., 2].min(axis=1) < 3, :, :2]))
    assert not way.intersects(footprint(rack, below=3))
    assert not shapely.intersects(way, low).any()


def test_even_an_empty_rack_shows_no_gap_at_the_camera_that_the_body_would_fit():
    rack = build_asset("pallet_rack", {"fill": 0, "load": "empty"})
    corners = np.concatenate([surface.positions[surface.faces] for surface in rack.mesh if not surface.near])
    level = corners[(corners[..., 2].min(axis=1) < 0.6) & (corners[..., 2].max(axis=1) > 0.6)]
    starts, ends = np.sort(level[..., 0].min(axis=1)), np.sort(level[..., 0].max(axis=1))
    assert (starts[1:] - ends[:-1]).max() < 0.3


def test_only_workers_trucks_and_robots_can_move():
    gaits = {name: build_asset(name).gait for name in BLUEPRINTS if name != "prism"}
    moving = {"worker": "worker", "forklift": "forklift", "reach_truck": "forklift", "cargo_robot": "robot"}
    assert {name: gait for name, gait in gaits.items() if gait} == moving


def test_a_workers_arm_swings_against_the_leg_on_its_side():
    limbs = [surface for surface in build_asset("worker").mesh if surface.swing]
    swings = {(s.swing.z > 1.2, s.positions[:, 1].mean() > 0, s.swing.amplitude > 0) for s in limbs}
    assert swings == {(False, True, True), (False, False, False), (True, True, False), (True, False, True)}


def test_seeds_dress_workers_differently():
    looks = {tuple(s.color for s in build_asset("worker", {"seed": seed}).mesh) for seed in range(10)}
    assert len(looks) > 7


def test_draws_follow_the_stream_that_python_guarantees():
    # random.Random(0).random() starts 0.844, 0.758, 0.421.
    rng = Rng(0)
    assert (rng.pick(range(10)), rng.chance(0.75), round(rng.between(1, 2), 3)) == (8, False, 1.421)


@pytest.mark.parametrize(
    ("name", "options", "near", "far"),
    [("worker", {}, 700, 100), ("pallet_rack", {"bays": 10}, 4000, 600), ("forklift", {}, 1500, 160)],
)
def test_assets_keep_to_their_budget_of_triangles(name, options, near, far):
    asset = build_asset(name, options)
    assert count_triangles(asset, 0) <= near
    assert count_triangles(asset, 40) <= far
