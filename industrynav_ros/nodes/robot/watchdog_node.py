"""Sends zero velocity when a node falls silent. Some bases keep their last velocity for ever."""

from contextlib import closing

from industrynav_ros.nodes.link import Link
from industrynav_ros.nodes.robot.motors import Brake, Motors
from industrynav_ros.nodes.robot.pulse import Pulse, beating, roll_call
from industrynav_ros.runs.robot.base import PERIOD
from industrynav_ros.runs.robot.mission import Mission
from industrynav_ros.runs.robot.roll_call import SUPERVISOR


def run(link: Link, mission: Mission) -> None:
    with closing(Motors(link)) as motors, beating(link, SUPERVISOR, ping=mission.camera):
        pulse, brake = Pulse(link), Brake(motors, roll_call(link))
        while True:
            link.spin(PERIOD)
            brake.watch()
            pulse.beat(stop=motors.lack())  # The base waits until we too can reach the motors.
