"""Listens to a robot's drivers, and returns what it finds."""

import logging
import os
from collections.abc import Iterator
from itertools import product

from rclpy.qos import QoSCompatibility, qos_check_compatible

from industrynav_ros.robot.drivers import Drivers
from industrynav_ros.ros.doctor import Diagnostic
from industrynav_ros.ros.doctor.base import check_cmd_vel, check_switches, clause
from industrynav_ros.ros.doctor.frames import check_clocks, check_floor, check_tf
from industrynav_ros.ros.doctor.sensors import check_sensors
from industrynav_ros.ros.doctor.survey import TopicSurvey, names
from industrynav_ros.ros.messaging.standalone_io import StandaloneIO
from industrynav_ros.ros.namespaces import domain_id

_OF_ANY_NODE = {"/rosout", "/parameter_events"}


def check_network(survey: TopicSurvey) -> Diagnostic:
    if topics := survey.published().keys() - _OF_ANY_NODE:
        return Diagnostic("Graph", "ok", f"{len(topics)} topics are published in domain {domain_id()}.")
    return Diagnostic("Graph", "FAIL", f"Nothing is published in domain {domain_id()}. {_likely_fix()}")


def _likely_fix() -> str:
    fix = "Start the drivers, and use the robot's ROS_DOMAIN_ID and RMW_IMPLEMENTATION."
    if os.environ.get("ROS_DISCOVERY_SERVER"):
        return f"{fix} With a discovery server, also set ROS_SUPER_CLIENT=True."
    for name in ("ROS_LOCALHOST_ONLY", "ROS_AUTOMATIC_DISCOVERY_RANGE"):
        if os.environ.get(name) in ("1", "LOCALHOST", "OFF"):
            return f"{fix} If the robot is another computer, unset {name}."
    return fix


def check_qos(survey: TopicSurvey) -> Iterator[Diagnostic]:
    """Our own subscriptions follow the publishers. RViz's, or a recorder's, may not."""
    for source in survey.sensors.inputs.values():
        for sender, sink in product(survey.publishers(source.topic), survey.subscribers(source.topic)):
            verdict, reason = qos_check_compatible(sender.qos_profile, sink.qos_profile)
            if verdict == QoSCompatibility.ERROR:
                lack = f"{names([sink])} does not hear {names([sender])} on {source.topic}: {clause(reason)}."
                yield Diagnostic("QoS", "warn", f"{lack} Give the subscriber the publisher's QoS.")


_CHECKS = (check_sensors, check_qos, check_tf, check_floor, check_clocks, check_cmd_vel, check_switches)


def run(ros: StandaloneIO, drivers: Drivers) -> list[Diagnostic]:
    logging.disable(logging.WARNING)  # Each of them is a finding here.
    return list(_diagnostics(TopicSurvey(ros, drivers)))


def _diagnostics(survey: TopicSurvey) -> Iterator[Diagnostic]:
    yield (network := check_network(survey))
    if network.verdict == "ok":
        for check in _CHECKS:
            yield from check(survey)
