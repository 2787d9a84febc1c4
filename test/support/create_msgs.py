"""irobot_create_msgs, built once into the cache where ROS comes from wheels.

The fields are those of github.com/iRobotEducation/irobot_create_msgs (BSD-3-Clause), commit a4b9440.
"""

import importlib.util
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from filelock import FileLock

from industrynav_ros.core.resources import cache_dir
from industrynav_ros.ros import wheels

NAME = "irobot_create_msgs"
KINDS = ["BACKUP_LIMIT", "BUMP", "CLIFF", "STALL", "WHEEL_DROP", "OBJECT_PROXIMITY"]
MESSAGES = {
    "msg/HazardDetection.msg": "".join(f"uint8 {kind}={number}\n" for number, kind in enumerate(KINDS))
    + "std_msgs/Header header\nuint8 type\n",
    "msg/HazardDetectionVector.msg": f"std_msgs/Header header\n{NAME}/HazardDetection[] detections\n",
    "msg/DockStatus.msg": "std_msgs/Header header\nbool dock_visible\nbool is_docked\n",
    "msg/WheelStatus.msg": "std_msgs/Header header\nint16 current_ma_left\nint16 current_ma_right\n"
    "int16 pwm_left\nint16 pwm_right\nbool wheels_enabled\n",
    "srv/EStop.srv": "bool e_stop_on\n---\nbool success\nstring message\n",
}


def create_environment():
    """The variables of a process that has both tf2_msgs and irobot_create_msgs."""
    environment = wheels.ros_environment()
    if importlib.util.find_spec(NAME):
        return environment
    if "PYTHONPATH" not in environment:
        pytest.skip(f"needs {NAME}, or ROS from wheels and a compiler")
    prefix = built()
    more = {"AMENT_PREFIX_PATH": prefix, "LD_LIBRARY_PATH": prefix / "lib", "PYTHONPATH": prefix / "python"}
    return {name: f"{folder}{os.pathsep}{environment[name]}" for name, folder in more.items()}


def built():
    files = wheels.package_files(NAME, "std_msgs", MESSAGES)
    prefix = cache_dir() / NAME / wheels.build_key(files)
    prefix.parent.mkdir(parents=True, exist_ok=True)
    (prefix.parent / "COLCON_IGNORE").touch()
    with FileLock(f"{prefix}.lock"), tempfile.TemporaryDirectory(dir=prefix.parent) as scratch:
        if not prefix.is_dir():
            shutil.move(wheels.build_messages(files, Path(scratch), Path(f"{prefix}.log")), prefix)
    return prefix
