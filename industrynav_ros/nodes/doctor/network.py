"""Whether a robot can be heard at all, and whether others on its topics hear each other."""

import os
from collections.abc import Iterator
from itertools import product

from rclpy.qos import QoSCompatibility, qos_check_compatible

from industrynav_ros.core.findings import Finding
from industrynav_ros.nodes.doctor.base import clause
from industrynav_ros.nodes.doctor.survey import Survey, names
from industrynav_ros.nodes.namespaces import domain_id

_OF_ANY_NODE = {"/rosout", "/parameter_events"}


def check_network(survey: Survey) -> Finding:
    if topics := survey.published().keys() - _OF_ANY_NODE:
        return Finding("Graph", "ok", f"{len(topics)} topics are published in domain {domain_id()}.")
    return Finding("Graph", "FAIL", f"Nothing is published in domain {domain_id()}. {_likely_fix()}")


def _likely_fix() -> str:
    fix = "Start the drivers, and use the robot's ROS_DOMAIN_ID and RMW_IMPLEMENTATION."
    if os.environ.get("ROS_DISCOVERY_SERVER"):
        return f"{fix} With a discovery server, also set ROS_SUPER_CLIENT=True."
    for name in ("ROS_LOCALHOST_ONLY", "ROS_AUTOMATIC_DISCOVERY_RANGE"):
        if os.environ.get(name) in ("1", "LOCALHOST", "OFF"):
            return f"{fix} If the robot is another computer, unset {name}."
    return fix


def check_qos(survey: Survey) -> Iterator[Finding]:
    """Our own subscriptions follow the publishers. RViz's, or a recorder's, may not."""
    for source in survey.sensors.inputs.values():
        for sender, sink in product(survey.publishers(source.topic), survey.subscribers(source.topic)):
            verdict, reason = qos_check_compatible(sender.qos_profile, sink.qos_profile)
            if verdict == QoSCompatibility.ERROR:
                lack = f"{names([sink])} does not hear {names([sender])} on {source.topic}: {clause(reason)}."
                yield Finding("QoS", "warn", f"{lack} Give the subscriber the publisher's QoS.")
