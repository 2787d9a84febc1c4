"""`doctor`'s checks of a planar lidar: where it sits, and what it sees of the robot and around it."""

import math
from collections.abc import Iterator

import numpy as np

from industrynav_ros.control.footprint import outline_of
from industrynav_ros.control.scan_guard import OWN_MARGIN
from industrynav_ros.core.readings import Scan
from industrynav_ros.messages.scans import LASER_SCAN
from industrynav_ros.messages.types import full_name
from industrynav_ros.ros.doctor import Diagnostic
from industrynav_ros.ros.doctor.survey import TopicSurvey

_SUSPECT = 0.1
"""Metres from the footprint within which a return may be a part of the robot."""
_MOSTLY = 0.9


def check_scan(survey: TopicSurvey) -> Iterator[Diagnostic]:
    lidar, sample = survey.sensors.lidar, survey.sensors.scan()
    if not lidar:
        yield from _unused(survey)
    elif sample and lidar.on_body is not None:
        pose = _pose_text(sample.value, is_upside_down=lidar.on_body[2, 2] < 0)
        body = survey.sensors.body_frame()
        if lidar.uses_file_pose:
            gap = f"TF does not place {sample.frame!r} on {body!r}, so base.scan.pose is used: {pose}."
            yield Diagnostic("Scan", "warn", f"{gap} Check it, or publish that transform.")
        else:
            yield Diagnostic("Scan", "ok", f"The lidar is at {pose} on {body}.")
        yield _surroundings(survey, sample.value)


def _unused(survey: TopicSurvey) -> Iterator[Diagnostic]:
    found = sorted(topic for topic, kinds in survey.published().items() if full_name(LASER_SCAN) in kinds)
    if inside := survey.in_namespace(found):
        lack = "A scan is published, but the stop rules see only what the camera does."
        yield Diagnostic("Scan", "warn", f"{lack} {survey.offer('base.scan', inside)}")


def _pose_text(scan: Scan, is_upside_down: bool) -> str:
    """As `base.scan.pose` is written."""
    x, y, yaw = (round(value, 3) + 0.0 for value in scan.pose._replace(yaw=math.degrees(scan.pose.yaw)))
    return f"{{x: {x:g}, y: {y:g}, yaw_deg: {yaw:g}{', upside_down: true' * bool(is_upside_down)}}}"


def _surroundings(survey: TopicSurvey, scan: Scan) -> Diagnostic:
    """The nearest return, by which a person can tell whether the scan is turned or mirrored."""
    lost = float(np.isnan(scan.ranges).mean())
    if lost > _MOSTLY:
        facts = f"{lost:.0%} of the beams are invalid, or end within {OWN_MARGIN:g} m of the footprint."
        return Diagnostic("Scan", "warn", f"{facts} Uncover the lidar, and check base.footprint.")
    if not len(points := scan.points()):
        return Diagnostic("Scan", "ok", "Nothing is within the lidar's range.")
    clearances = outline_of(survey.drivers.base.footprint).clearance(points)
    nearest, gap = points[clearances.argmin()], float(clearances.min())
    ahead = f"{abs(nearest.real):.2f} m {'behind' if nearest.real < 0 else 'ahead'}"
    aside = f"{abs(nearest.imag):.2f} m to the {'right' if nearest.imag < 0 else 'left'}"
    facts = f"The nearest thing is {ahead} and {aside}, {gap:.2f} m from the footprint."
    if gap < _SUSPECT:
        return Diagnostic("Scan", "warn", f"{facts} If it is a part of the robot, enlarge base.footprint.")
    return Diagnostic("Scan", "ok", facts)
