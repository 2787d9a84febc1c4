"""A contact that becomes the robot's fault."""

from industrynav_ros.core.pose import Pose
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.sim.continuous import ContinuousSimulator
from industrynav_ros.navigation.sim.motion import Twist
from support.floors import floor, worker


def test_running_into_a_person_who_has_just_walked_into_the_robot_counts_once_and_at_fault():
    rules = Protocol(preset="industrial", movers={"reactive": False})
    simulator = ContinuousSimulator(floor(worker((10, 10), (1, 10))), rules, Pose(5, 10, 0))
    assert any(simulator.tick(Twist(), 0.05) for _ in range(400))
    for speed in [-0.2] * 6 + [0.0] + [0.4] * 20:  # Back by 6 cm, which is no parting.
        simulator.tick(Twist(speed, 0), 0.05)
    assert [contact.at_fault for contact in simulator.take_truth().contacts] == [False, True]
