"""Starting the process that listens, with the user's own DDS settings."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from industrynav_ros.core.drivers import Drivers
from industrynav_ros.core.files import read_json
from industrynav_ros.core.findings import Finding
from industrynav_ros.nodes.wheels import ros_environment


def check_drivers(drivers: Drivers, namespace: str) -> list[Finding]:
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch) / "findings.json"
        done = subprocess.run(
            [sys.executable, "-m", "industrynav_ros.nodes.checkup", "/" + namespace.strip("/"), report],
            input=drivers.model_dump_json(),
            env=os.environ | ros_environment(),
            cwd=Path(__file__).parents[3],  # `-m` imports from here first, and nothing of the user's.
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        if report.exists():
            return [Finding(**found) for found in read_json(report)]
    cause = done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}"
    return [
        Finding("Graph", "FAIL", f"Cannot listen to ROS: {cause}. Check RMW_IMPLEMENTATION and its profile.")
    ]
