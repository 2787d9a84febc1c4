"""Listens to a robot's drivers, and returns what it finds."""

import logging
from collections.abc import Iterator

from industrynav_ros.core.drivers import Drivers
from industrynav_ros.core.findings import Finding
from industrynav_ros.nodes.doctor.base import check_cmd_vel, check_switches
from industrynav_ros.nodes.doctor.frames import check_clocks, check_floor, check_tf
from industrynav_ros.nodes.doctor.network import check_network, check_qos
from industrynav_ros.nodes.doctor.sensors import check_sensors
from industrynav_ros.nodes.doctor.survey import Survey
from industrynav_ros.nodes.messaging.standalone_io import StandaloneIO

_CHECKS = (check_sensors, check_qos, check_tf, check_floor, check_clocks, check_cmd_vel, check_switches)


def run(ros: StandaloneIO, drivers: Drivers) -> list[Finding]:
    logging.disable(logging.WARNING)  # Each of them is a finding here.
    return list(_findings(Survey(ros, drivers)))


def _findings(survey: Survey) -> Iterator[Finding]:
    yield (network := check_network(survey))
    if network.verdict == "ok":
        for check in _CHECKS:
            yield from check(survey)
