"""The shipped city's traffic, judged by what is drawn: its lanes, pavements and signal lamps."""

import numpy as np
import pytest
import shapely

from industrynav_ros.world.file import load_world
from industrynav_ros.world.library import find_world
from industrynav_ros.world.traffic import movers_at


@pytest.fixture(scope="module")
def world():
    return load_world(find_world("riverside"))


@pytest.fixture(scope="module")
def tracks(world):
    """Seconds x movers x pose, over more than one period."""
    return np.array([movers_at(world, time).poses for time in range(200)])


def labelled(world, *labels):
    return np.array([mover.asset.label in labels for mover in world.movers])


def drawn(world, *labels):
    surfaces = [each for thing in world.things if thing.asset.label in labels for each in thing.asset.mesh]
    return shapely.STRtree(
        shapely.polygons(np.concatenate([each.positions[each.faces, :2] for each in surfaces]))
    )


def share_on(tree, poses, within=0.01):
    points = shapely.points(poses[~np.isnan(poses[..., 0])][:, :2])
    return len(set(tree.query(points, "dwithin", within)[0])) / len(points)


def test_the_streets_are_busy_at_every_moment(world, tracks):
    present = ~np.isnan(tracks[..., 0])
    assert present[:, labelled(world, "car", "bus")].sum(axis=1).min() > 40
    assert present[:, labelled(world, "pedestrian")].sum(axis=1).min() > 200
    assert present[:, labelled(world, "bus")].any()


def test_vehicles_stay_on_the_road_and_drive_the_way_of_their_lane(world, tracks):
    poses = tracks[::3, labelled(world, "car", "bus")].reshape(-1, 3)
    poses = poses[(np.abs(poses[:, :2]) < np.array(world.bounds[2:]) - 1).all(axis=1)]
    assert share_on(drawn(world, "road", "cycle_lane"), poses) == 1
    lanes = [lane for street in world.streets for lane in street.lanes]
    cars, near = shapely.STRtree(list(map(shapely.LineString, lanes))).query(
        shapely.points(poses[:, :2]), "dwithin", 0.3
    )
    ways = np.array([np.arctan2(*(lane[-1] - lane[0])[::-1]) for lane in lanes])
    assert len(cars) > 0.7 * len(poses)  # The others are in a junction, or changing lanes.
    assert np.cos(poses[cars, 2] - ways[near]).min() > 0.7


def test_vehicles_leave_by_the_edge_of_the_town_and_never_vanish_within_it(world, tracks):
    cars = tracks[:, labelled(world, "car", "bus")]
    last = cars[:-1][~np.isnan(cars[:-1, :, 0]) & np.isnan(cars[1:, :, 0])]
    assert len(last) > 100
    assert (np.array(world.bounds[2:]) - np.abs(last[:, :2])).min(axis=1).max() < 35


def test_people_step_on_the_road_only_at_crossings(world, tracks):
    poses = tracks[::5, labelled(world, "pedestrian")].reshape(-1, 3)
    poses = poses[~np.isnan(poses[:, 0])]
    on_road = poses[np.unique(drawn(world, "road").query(shapely.points(poses[:, :2]), "within")[0])]
    assert 0 < len(on_road) < 0.2 * len(poses)
    assert share_on(drawn(world, "crossing"), on_road, within=2.5) > 0.98


def test_vehicles_pass_a_signal_on_green_and_amber_and_never_on_red(world, tracks):
    passed, cars = {"red": 0, "amber": 0, "green": 0}, tracks[:, labelled(world, "car")]
    fronts = cars[..., 0] + 1j * cars[..., 1] + 2 * np.exp(1j * cars[..., 2])
    for index in np.flatnonzero(labelled(world, "signal_lamp")):
        lit = ~np.isnan(tracks[:, index, 0])
        x, y, yaw = tracks[lit, index][0]
        local = (fronts - complex(x, y)) * np.exp(
            -1j * yaw
        ) + 1.5  # The lamp faces the traffic, beside its lanes.
        in_lane = (local.imag > -8) & (local.imag < 0) & (np.cos(cars[..., 2] - yaw) < -0.9)
        crossing = in_lane[:-1] & (local.real[:-1] > 0) & (local.real[1:] <= 0)
        passed[world.movers[index].asset.traits["color"]] += crossing[lit[:-1] & lit[1:]].sum()
    assert passed["green"] > 100
    assert passed["red"] == 0


def test_every_signal_shows_one_lamp_at_a_time(world, tracks):
    poles = sum(thing.asset.label == "traffic_light" for thing in world.things)
    for lamps in tracks[:, labelled(world, "signal_lamp")]:
        lit = lamps[~np.isnan(lamps[:, 0])]
        assert len(lit) == len(np.unique(lit, axis=0)) == poles > 0


def test_nobody_jumps_when_the_traffic_starts_over(world):
    travellers = ~labelled(world, "signal_lamp")
    before, after = (movers_at(world, 180 + shift).poses[travellers] for shift in (-0.25, 0.25))
    steps = np.hypot(*(after - before)[:, :2].T)
    assert (~np.isnan(steps)).sum() > 0.97 * (~np.isnan(before[:, 0])).sum()
    assert np.nanmax(steps) < 0.5 * 50 / 3.6 + 0.1
