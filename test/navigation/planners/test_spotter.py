"""The spotter does each kind of job from what it sees, and from nothing else."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

from industrynav_ros import InputError, verify
from industrynav_ros.navigation.planners.base import PlannerContext
from industrynav_ros.navigation.planners.searching.orders import Sought
from industrynav_ros.navigation.planners.spotter import planner, sight
from industrynav_ros.navigation.planners.spotter.clues import likelihood, viewpoints
from industrynav_ros.navigation.planners.spotter.memory import Memory
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.settings import Agent
from support.runs import lines, quick
from support.signed_hall import BLUE, GREEN, RED, square, thing, wall, write_hall

SCREEN = wall(9, 8, 0, 18)
"""It hides the north of the hall from the start, and leaves a way round at the east."""
BEHIND_THE_SCREEN = [SCREEN, thing("station", 6, 12, number=4), thing("station", 13, 4, number=5)]


def run(hall, kind, **settings):
    options = {"planner": "spotter", "image_size": 640, "record": False, "jobs": kind} | settings
    return quick(hall, hall.parent / "out", **options)


def poses(done):
    return [step["pose_after"] for step in lines(done.out, "hall-job-r1")]


@pytest.mark.slow
def test_it_searches_for_the_places_of_a_pick_list_and_its_run_verifies(tmp_path):
    words = "Visit station 4 and station 5."
    done = run(
        write_hall(tmp_path, BEHIND_THE_SCREEN, "pick_list", words, square(6, 12), square(13, 4)), "pick_list"
    )
    assert (done.summary.metrics["SR"], done.summary.tags) == (100, ("privileged",))
    assert verify(done.out).difference is None


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["paper", "industrial"])
def test_it_goes_round_a_wet_floor_that_lies_on_the_straight_way(tmp_path, preset):
    things = [thing("dock_board", 16, 3, 180, number=7), thing("wet_floor", 7.5, 3, length=3, width=3)]
    done = run(
        write_hall(tmp_path, things, "place", "Go to dock 7.", square(13.7, 3)), "place", preset=preset
    )
    assert (done.summary.metrics["SR"], done.summary.metrics["rule_violations"]) == (100, 0)
    assert shapely.LineString([pose[:2] for pose in poses(done)]).disjoint(shapely.box(6, 1.5, 9, 4.5))
    assert verify(done.out).difference is None


@pytest.mark.slow
def test_it_passes_the_near_misses_and_stops_on_the_vehicles_side_of_a_wall(tmp_path):
    robots = [(8, 1, BLUE, "totes"), (13, 1, GREEN, "cartons"), (12, 8.7, BLUE, "cartons")]
    things = [SCREEN, *(thing("cargo_robot", x, y, color=color, load=load) for x, y, color, load in robots)]
    words = "Find the blue mobile robot with cardboard boxes on it."
    done = run(write_hall(tmp_path, things, "object", words, square(12, 11.2, 3.1)), "object")
    assert done.summary.metrics["SR"] == 100


@pytest.mark.slow
def test_it_turns_at_the_first_landmark_and_passes_by_the_last_ones_twin(tmp_path):
    cones = [thing("cone", *at) for at in ((5, 4.5), (13.5, 13), (21, 13))]
    things = [*cones, thing("bin", 12.3, 1, color=RED), thing("bin", 20, 1, color=RED)]
    words = "Drive forward, then turn left at the red bin. Stop at the next traffic cone."
    hall = write_hall(tmp_path, things, "route", words, square(13.5, 13, 2.7), via=[square(12.3, 2, 2)])
    done = run(hall, "route")
    assert done.summary.metrics["SR"] == 100
    assert [round(x, 2) for x, y, _ in poses(done) if y > 3.1] == [12.2] * 5  # Four strides, and the stop.


@pytest.mark.slow
def test_it_decides_the_same_from_its_sightings_with_no_world_and_no_key(tmp_path, monkeypatch):
    frames = []

    def recording(world, observation):
        frames.append((observation, sight.spot(world, observation)))
        return frames[-1][1]

    monkeypatch.setattr(planner, "spot", recording)
    done = run(write_hall(tmp_path, BEHIND_THE_SCREEN, "place", "Go to station 4.", square(6, 12)), "place")
    assert done.summary.metrics["SR"] == 100
    named = [any(seen.traits.get("station") == "4" for seen in spotted) for _, spotted in frames]
    assert frames[named.index(True)][0].pose.y > 7.5  # Not before it has come round the screen.

    monkeypatch.setattr(planner, "spot", lambda _, observation: frames[observation.step][1])
    context = PlannerContext(Protocol(image_size=640), Agent(), 0, world=object(), key=object())
    again = planner.SpotterPlanner(context)
    actions = [again.decide(observation).action for observation, _ in frames]
    assert actions == [step["action"] for step in lines(done.out, "hall-job-r1")]
    assert (again.context.world, again.context.key) == (None, None)


def test_it_reaches_a_goal_that_is_given_as_coordinates(yard, tmp_path):
    assert (
        quick(yard, tmp_path, planner="spotter", tasks="blocked", record=False).summary.metrics["SR"] == 100
    )


@pytest.mark.parametrize(
    ("world", "drift", "message"), [(None, 0, "simulated world"), (object(), 0.1, "drift")]
)
def test_it_refuses_to_run_where_it_cannot_be_told_what_it_sees(world, drift, message):
    with pytest.raises(InputError, match=message):
        planner.SpotterPlanner(PlannerContext(Protocol(conditions={"drift": drift}), Agent(), 0, world=world))


def remembering(*signs):
    memory, blank = Memory(0.0), sight.Spotted(0, "", {}, 0j, 0.0, shapely.box(0, 0, 1, 1), {})
    memory.add(replace(blank, identity=index, **sign) for index, sign in enumerate(signs))
    return memory


@pytest.mark.parametrize(("aisle", "likelier"), [("B", 10), ("F", 10), ("E", 10j)])
def test_it_follows_the_arrow_of_the_line_that_names_its_aisle(aisle, likelier):
    arrows = {"AISLES A-D, F": 0.0, "AISLE E": np.pi / 2, "DOCKS 1-9": np.pi}
    memory, places = (
        remembering({"label": "direction_sign", "arrows": arrows}),
        np.array([-10, -10j, 10j, 10]),
    )
    chances = likelihood(Sought("bay_label", {"aisle": aisle, "bay": "3"}), memory, places)
    assert places[chances > 0.5].tolist() == [likelier]


def test_it_expects_a_dock_where_the_numbering_leads():
    docks = [
        {"label": "dock_board", "traits": {"dock": n}, "middle": x + 0j, "yaw": np.pi / 2}
        for n, x in (("12", 0), ("11", 8))
    ]
    places = np.arange(-40, 41, 8) + 0j
    assert places[likelihood(Sought("dock_board", {"dock": "8"}), remembering(*docks), places).argmax()] == 32


def test_it_looks_for_a_bay_from_just_before_where_the_numbering_leads():
    bays = [
        {"label": "bay_label", "traits": {"aisle": "C", "bay": bay}, "middle": x + 0j, "yaw": np.pi / 2}
        for bay, x in (("1", 0), ("2", 3))
    ]
    first = next(viewpoints(Sought("bay_label", {"aisle": "C", "bay": "11"}), remembering(*bays), 0j))
    assert first.heading == pytest.approx(0)
    assert first.area.contains(shapely.Point(25, 0))
