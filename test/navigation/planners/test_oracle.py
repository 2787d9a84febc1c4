import pytest

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.navigation.planners.base import PlannerContext
from industrynav_ros.navigation.planners.oracle import OraclePlanner
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.settings import Agent
from support.drives import Drive, darkness
from support.floors import block, floor, forklift, worker

START, GOAL = Pose(2, 2, 0), Point(12.2, 2)
BUSY = floor(forklift((6, 9.5), (6, 1.1)), worker((9.6, 1), (9.6, 6)), size=(14, 12))


def drive(world, **settings):
    return Drive(OraclePlanner, world, START, GOAL, eye=darkness, **settings)


def test_it_takes_the_fewest_steps_round_a_wall():
    assert len(drive(floor(block(6, 1.5, 0.5, 3))).steps) == 6 + 3 + 1


@pytest.mark.parametrize("seed", range(4))
def test_it_touches_none_of_the_shuffled_movers(seed):
    episode = drive(BUSY, seed=seed, movers={"shuffled": True})
    assert (episode.arrived, episode.contacts) == (True, [])


def test_it_plans_again_after_a_veto():
    episode = drive(BUSY, veto=lambda seen: seen.step < 9 and seen.pose.x > 4)
    assert "veto" in [step.cause for step in episode.steps]
    assert (episode.arrived, episode.contacts) == (True, [])


def test_it_squeezes_through_a_door_too_tight_for_a_proof_and_says_so():
    episode = drive(floor(block(6, 0.65, 0.5, 2), block(6, 3.35, 0.5, 2), size=(14, 4)))
    assert (episode.arrived, episode.contacts) == (True, [])
    assert "close to things" in episode.reasons[0]


def test_it_says_when_there_is_no_route():
    assert "No route" in drive(floor(block(6, 10, 1, 20)), max_steps=2).reasons[0]


def test_it_cannot_run_without_a_world():
    with pytest.raises(InputError, match="simulated world"):
        OraclePlanner(PlannerContext(Protocol(), Agent(), seed=0))
