"""Starting `doctor_node`, with the user's own DDS settings."""

import tempfile
from contextlib import closing

from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.robot.drivers import Drivers
from industrynav_ros.robot.findings import Finding
from industrynav_ros.ros.environment import robot_environment
from industrynav_ros.ros.namespaces import absolute
from industrynav_ros.ros.processes.standalone import StandaloneNode


def check_drivers(drivers: Drivers, namespace: str | None) -> list[Finding]:
    """A middleware that cannot start ends the process itself, so its last printed line is the cause."""
    with tempfile.TemporaryFile() as output:
        node = StandaloneNode(
            ".doctor.doctor_node", absolute(namespace), robot_environment(), drivers, output=output
        )
        try:
            with closing(node):
                return list(node.wait())
        except IndustryNavError as error:
            output.seek(0)
            cause = output.read().decode(errors="replace").strip().rpartition("\n")[2] or str(error)
    fix = "Check RMW_IMPLEMENTATION and its profile."
    return [Finding("Graph", "FAIL", f"Cannot listen to ROS: {cause.rstrip('.')}. {fix}")]
