"""Sends zero velocity when a node falls silent. Some bases keep their last velocity for ever."""

from contextlib import closing

from industrynav_ros.nodes.messaging.graph_io import GraphIO
from industrynav_ros.nodes.robot.heartbeats import HeartbeatSender, beating, roll_call
from industrynav_ros.nodes.robot.motors import Brake, Motors
from industrynav_ros.runs.robot.base import PERIOD
from industrynav_ros.runs.robot.mission import Mission
from industrynav_ros.runs.robot.roll_call import SUPERVISOR


def run(ros: GraphIO, mission: Mission) -> None:
    with closing(Motors(ros)) as motors, beating(ros, SUPERVISOR, ping=mission.camera):
        heartbeat, brake = HeartbeatSender(ros), Brake(motors, roll_call(ros))
        while True:
            ros.spin_once(PERIOD)
            lack = motors.lack()  # The base waits until we too can reach the motors.
            heartbeat.beat(stop=brake.watch() or lack)
