import cProfile
import pstats

from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.navigation.planners.blind import BlindPlanner
from support.drives import Drive, darkness
from support.floors import block, floor

START, GOAL = Pose(2, 10, 0), Point(22.4, 10)


def test_open_floor_takes_no_spare_step():
    assert Drive(BlindPlanner, floor(), START, GOAL, eye=darkness).actions == ["forward"] * 8 + ["stop"]


def test_it_feels_its_way_out_of_a_pocket_and_tries_no_blocked_forward_twice():
    pocket = floor(block(12, 10, 0.5, 8), block(9, 6, 6, 0.5), block(9, 14, 6, 0.5))
    drive = Drive(BlindPlanner, pocket, START, GOAL, eye=darkness)
    assert drive.arrived
    failed = [step.pose for step in drive.steps if step.result == "blocked"]
    assert len(set(failed)) == len(failed) > 0


def test_it_goes_round_a_place_where_it_is_always_vetoed():
    drive = Drive(BlindPlanner, floor(), START, GOAL, eye=darkness, veto=lambda seen: seen.pose == START)
    assert drive.arrived


def test_a_late_step_takes_no_more_work_than_an_early_one():
    hundreds = [cProfile.Profile() for _ in range(4)]

    class Counted(BlindPlanner):
        def decide(self, observation):
            return hundreds[observation.step // 100].runcall(super().decide, observation)

    round_the_goal = (
        block(20, 10, 0.5, 6),
        block(25, 10, 0.5, 6),
        block(22.5, 7, 5, 0.5),
        block(22.5, 13, 5, 0.5),
    )
    Drive(Counted, floor(*round_the_goal), START, GOAL, eye=darkness, max_steps=400)
    calls = [pstats.Stats(profile).total_calls for profile in hundreds]
    assert calls[3] < 1.2 * calls[1]
