"""The process that listens: drivers as JSON in, findings as JSON out. TF's type loads only at start-up."""

import json
import logging
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import rclpy

from industrynav_ros.core.drivers import Drivers
from industrynav_ros.core.findings import Finding
from industrynav_ros.core.schema import to_data
from industrynav_ros.nodes.checkup.base import check_cmd_vel, check_switches
from industrynav_ros.nodes.checkup.frames import check_clocks, check_floor, check_tf
from industrynav_ros.nodes.checkup.network import check_network, check_qos
from industrynav_ros.nodes.checkup.sensors import check_sensors
from industrynav_ros.nodes.checkup.survey import Survey

_CHECKS = (check_sensors, check_qos, check_tf, check_floor, check_clocks, check_cmd_vel, check_switches)


def _findings(survey: Survey) -> Iterator[Finding]:
    yield (network := check_network(survey))
    if network.verdict == "ok":
        for check in _CHECKS:
            yield from check(survey)


def main(namespace: str, report: str) -> None:
    drivers = Drivers.model_validate_json(sys.stdin.read())
    logging.disable(logging.WARNING)  # Each of them is a finding here.
    rclpy.init(args=[])
    node = rclpy.create_node(f"doctor_{os.getpid()}", namespace=namespace, start_parameter_services=False)
    try:
        Path(report).write_text(json.dumps(list(map(to_data, _findings(Survey(node, drivers))))))
    finally:
        node.destroy_node()
        rclpy.try_shutdown()


if __name__ == "__main__":
    main(*sys.argv[1:])
