"""Sends zero velocity when a node falls silent. Some bases keep their last velocity for ever."""

from contextlib import closing

from industrynav_ros.robot.base import PERIOD
from industrynav_ros.robot.heartbeats import SUPERVISOR
from industrynav_ros.robot.mission import Mission
from industrynav_ros.ros.messaging.graph_io import GraphIO
from industrynav_ros.ros.robot.heartbeats import HeartbeatSender, beating, monitor_heartbeats
from industrynav_ros.ros.robot.motors import Brake, Motors


def run(ros: GraphIO, mission: Mission) -> None:
    with closing(Motors(ros)) as motors, beating(ros, SUPERVISOR, ping=mission.camera):
        heartbeat, brake = HeartbeatSender(ros), Brake(motors, monitor_heartbeats(ros))
        while True:
            ros.spin_once(PERIOD)
            lack = motors.lack()  # The base waits until we too can reach the motors.
            heartbeat.beat(stop=brake.watch() or lack)
