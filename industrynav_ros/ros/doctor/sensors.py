"""`doctor`'s checks of the sensors: their topics, their frames in TF, the floor in view, and their clocks."""

import difflib
import math
from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter
from typing import Any

import numpy as np

from industrynav_ros.control.deck import deck_in_view
from industrynav_ros.control.floor import measured_mount, misplacement, pose_text
from industrynav_ros.control.stops import Safety
from industrynav_ros.core.errors import InputError
from industrynav_ros.messages.scans import LASER_SCAN
from industrynav_ros.messages.sensors import read_measured_depth
from industrynav_ros.messages.types import full_name
from industrynav_ros.ros.doctor import Diagnostic
from industrynav_ros.ros.doctor.survey import SHOWN, TopicSurvey, names
from industrynav_ros.ros.drivers import clock
from industrynav_ros.ros.drivers.driver_topic import COMPRESSED, IMAGE
from industrynav_ros.ros.drivers.sensors import ahead_or_behind
from industrynav_ros.ros.messaging.node_io import is_latched

_SUBJECTS = {"odom": "Odom", "depth": "Depth", "info": "Depth", "color": "Colour", "scan": "Scan"}
_KEYS = {
    "odom": "base.odom",
    "depth": "camera.depth",
    "info": "camera.depth_info",
    "color": "camera.color",
    "scan": "base.scan",
}
_TYPES = {"odom": ["nav_msgs/Odometry"], "info": ["sensor_msgs/CameraInfo"], "scan": [LASER_SCAN]}
_FRAGILE_BYTES = 500_000
"""Fast DDS's stock shared memory holds no more, and UDP loses a message with any one of its fragments."""
_GOOD_RATE = 9.0
_LOWER_RATES = {"color": 1.0, "scan": 5.0}
"""Colour is not in the way of a stop, and the common small lidars turn 5 to 8 times a second."""


def check_sensors(survey: TopicSurvey) -> Iterator[Diagnostic]:
    for name, source in survey.sensors.inputs.items():
        if name == "info" and not source.offered and survey.sensors.depth():
            yield Diagnostic(_SUBJECTS[name], "ok", f"Nobody publishes {source.topic}, so colour's is used.")
        elif not source.offered:
            yield _unusable(survey, name, _absence(survey, name))
        elif name in survey.sensors.streams:
            yield from _check_stream(survey, name)


def _unusable(survey: TopicSurvey, name: str, text: str) -> Diagnostic:
    scan = survey.drivers.base.scan
    if name == "scan" and scan and not (scan.required or survey.sensors.scan()):
        return Diagnostic(_SUBJECTS[name], "warn", f"{text} Until then, the robot drives by depth alone.")
    return Diagnostic(_SUBJECTS[name], "FAIL", text)


def _absence(survey: TopicSurvey, name: str) -> str:
    topic, published = survey.sensors.inputs[name].topic, survey.published()
    kinds = {full_name(kind) for kind in _TYPES.get(name, [IMAGE, COMPRESSED])}
    fitting = [other for other, found in published.items() if found & kinds]
    lack = f"Nobody publishes {topic}."
    if topic in published:
        lack = f"{topic} carries {', '.join(sorted(published[topic]))}, not {' or '.join(sorted(kinds))}."
    tail = topic.removeprefix(survey.node.get_namespace().rstrip("/"))
    if moved := [other for other in fitting if other.endswith(tail) and other != topic]:
        homes = " or ".join(f"--namespace {other.removesuffix(tail) or '/'}" for other in moved[:SHOWN])
        # A prefix may be one node's alone, as that of ros2_control's /diff_drive_controller/odom is.
        fix = f"give {homes} if all the robot's topics lie there, and else set {_KEYS[name]}"
        return f"{lack} Found {', '.join(moved[:SHOWN])}: {fix}."
    nearest = difflib.get_close_matches(topic, [other for other in fitting if _may_be(name, other)], 100, 0)
    hint = survey.drivers.camera.hint if name in ("depth", "color") else ""
    return f"{lack} {survey.offer(_KEYS[name], nearest)} {hint}".rstrip()


def _may_be(name: str, topic: str) -> bool:
    """Images share a type, so only their names tell depth from colour."""
    stem = topic.lower().removesuffix("/compresseddepth")
    is_depth = any(word in stem for word in ("depth", "stereo/image"))
    return {"depth": is_depth, "color": not is_depth and stem == topic.lower()}.get(name, True)


def _check_stream(survey: TopicSurvey, name: str) -> Iterator[Diagnostic]:
    subject, topic = _SUBJECTS[name], survey.sensors.inputs[name].topic
    stream = survey.sensors.streams[name]
    if not stream.received:
        yield _unusable(survey, name, _silence(survey, name))
        return
    stream.newest()
    if stream.problem and not (name == "depth" and _is_readable(stream.received.value) and _awaits(survey)):
        yield _unusable(survey, name, f"{topic}: {stream.problem}")
    else:
        yield _rate(survey, name, stream.received.value)
    if len(publishers := survey.publishers(topic)) > 1:
        fix = "Their messages are mixed. Stop all but one."
        yield Diagnostic(
            subject, "FAIL", f"{topic} has {len(publishers)} publishers: {names(publishers)}. {fix}"
        )
    view = survey.sensors.depth() if name == "depth" else None
    if view and (lost := np.isnan(view.value.depth).mean()) > Safety().blind_share:
        fix = "Uncover the lens, turn the projector on, or move the robot away from the wall."
        yield Diagnostic(subject, "warn", f"{lost:.0%} of depth is invalid, which counts as blind. {fix}")


def _is_readable(image: Any) -> bool:
    try:
        read_measured_depth(image)
    except InputError:
        return False
    return True


def _awaits(survey: TopicSurvey) -> bool:
    """Whether depth waits for something whose absence has a line of its own."""
    sensors = survey.sensors
    return not (sensors.inputs["info"].offered and sensors.odom())


def _silence(survey: TopicSurvey, name: str) -> str:
    topic = survey.sensors.inputs[name].topic
    likely = "Large best-effort images get lost: publish them reliably, smaller or compressed."
    if name == "scan":
        likely = "See that the lidar turns: a TurtleBot 4 stops it on the dock."
    return (
        f"{names(survey.publishers(topic))} offers {topic}, but nothing arrives. See its log, and check "
        f"that no firewall is in the way and that both sides use the same RMW_IMPLEMENTATION. {likely}"
    )


def _rate(survey: TopicSurvey, name: str, message: Any) -> Diagnostic:
    source, arrivals = survey.sensors.inputs[name], survey.arrivals[name]
    section = {"odom": "base", "scan": "base.scan"}.get(name, "camera")
    timeout = attrgetter(section)(survey.drivers).timeout
    rate = len(arrivals) / max(survey.ended - survey.began, 1e-9)
    gap = max(b - a for a, b in pairwise([survey.began, *arrivals, survey.ended]))
    is_reliable = all(channel.reliable for channel in source.offered)
    facts = f"{source.topic}: {_form(message)}{rate:.0f} Hz, {'reliable' if is_reliable else 'best-effort'}."
    if gap > timeout and name != "color":
        fix = f"Over {section}.timeout, {timeout:g} s, the robot stops. Raise the rate or lower the traffic."
        return Diagnostic(_SUBJECTS[name], "FAIL", f"{facts} No new stamp came for {gap:.1f} s. {fix}")
    if not is_reliable and len(getattr(message, "data", ())) > _FRAGILE_BYTES:
        fix = "Best-effort images this large get lost. Publish them reliably, smaller or compressed."
        return Diagnostic(_SUBJECTS[name], "warn", f"{facts} {fix}")
    if rate < _LOWER_RATES.get(name, _GOOD_RATE):
        return Diagnostic(_SUBJECTS[name], "warn", f"{facts} The robot reacts late. Raise the rate to 15 Hz.")
    return Diagnostic(_SUBJECTS[name], "ok", facts)


def _form(message: Any) -> str:
    if hasattr(message, "encoding"):
        return f"{message.width} x {message.height} {message.encoding}, "
    if hasattr(message, "ranges"):
        return f"{len(message.ranges)} beams, "
    return f"{message.format}, " if hasattr(message, "format") else ""


_SKEW = 0.25


def check_tf(survey: TopicSurvey) -> Iterator[Diagnostic]:
    sensors = survey.sensors
    if not sensors.tf.inputs:
        fix = "Source a ROS 2 install, or get a compiler: sudo apt-get install g++ make python3-dev."
        yield Diagnostic("TF", "warn", f"tf2_msgs is missing, so TF is not read. {fix}")
    static = f"{sensors.tf.topic}_static"
    if volatile := [found for found in survey.publishers(static) if not is_latched(found.qos_profile)]:
        lack = f"{names(volatile)} publishes {static} volatile, so whoever starts later misses it."
        yield Diagnostic("QoS", "warn", f"{lack} Publish it transient-local.")
    if (odom := sensors.odom()) and (depth := sensors.streams["depth"].received):
        yield _camera_link(survey, survey.drivers.camera.frame or depth.frame)
    if odom:
        yield _goal_frames(survey, odom.frame)


def _camera_link(survey: TopicSurvey, optical: str) -> Diagnostic:
    sensors, body = survey.sensors, survey.sensors.body_frame() or ""
    if (mount := sensors.mount_from_tf(optical)) and mount.z > 0:
        return Diagnostic("TF", "ok", f"{sensors.tf.topic} puts {optical} at {pose_text(mount)} on {body}.")
    if sensors.tree.joint(body, optical):
        gap = f"TF does not hold {optical!r} above the floor on {body!r}."
        fix = "Let the camera hang on the body, not on odometry, and check base.frame_height."
    elif any(optical in tree.frames for tree in sensors.tf.trees.values() if tree is not sensors.tree):
        gap = f"{optical!r} is on /tf_static, but the robot's TF is on {sensors.tf.topic}."
        fix = "Start the camera with /tf_static remapped to tf_static, and link it to the body there."
    else:
        gap = f"Nothing on {sensors.tf.topic} links {body!r} to {optical!r}."
        fix = (
            f"Run, with your measures: ros2 run tf2_ros static_transform_publisher --frame-id {body} "
            f"--child-frame-id {sensors.tree.root(optical)} --x X --z Z --pitch RADIANS --ros-args -r "
            f"/tf_static:={sensors.tf.topic}_static"
        )
        if optical not in sensors.tree.frames:  # That command would need the optical axes.
            fix = "Start the camera's TF publisher, or measure the camera and set camera.pose."
    if pose := survey.drivers.camera.pose:
        return Diagnostic("TF", "warn", f"{gap} So camera.pose is used: {pose_text(pose.mount)}. {fix}")
    return Diagnostic("TF", "FAIL", f"{gap} {fix}")


def _goal_frames(survey: TopicSurvey, odom: str) -> Diagnostic:
    tree = survey.sensors.tree
    if maps := [name for name in tree.frames if name.endswith("map") and not tree.joint(name, odom)]:
        fix = "Start localisation, or give goals in the odometry's frame."
        return Diagnostic("TF", "warn", f"Nothing links {min(maps)!r} to {odom!r}. {fix}")
    frames = " or ".join(dict.fromkeys([odom, tree.root(odom)]))
    if home := survey.sensors.localization_frame():
        basis = f"They are pinned and judged in {home}."
    else:
        basis = "No localisation is on TF, so they are judged by odometry alone."
    return Diagnostic("TF", "ok", f"Goals can be given in {frames}. {basis}")


def check_floor(survey: TopicSurvey) -> Iterator[Diagnostic]:
    if not (sample := survey.sensors.depth()):
        return
    if advice := deck_in_view(sample.value, survey.drivers.base.footprint):
        yield Diagnostic("Depth", "FAIL", advice)
    told, seen = sample.value.mount, measured_mount(sample.value)
    if not seen:
        fix = "Point the robot at 2 m of open floor, and run this again."
        yield Diagnostic("Floor", "warn", f"Too little floor is in view to check the camera's pose. {fix}")
    elif fault := misplacement(told, seen):
        yield Diagnostic("Floor", "FAIL", fault)
    else:
        yield Diagnostic("Floor", "ok", f"The floor in view agrees: the camera is {seen.z:.2f} m above it.")


def _simulated_time(survey: TopicSurvey) -> Diagnostic:
    if lack := clock.lack() or survey.sensors.wrong_clock():
        return Diagnostic("Clock", "FAIL", lack)
    if survey.ended == survey.began:
        return Diagnostic("Clock", "FAIL", "Simulated time stands still. Let the simulator run.")
    return Diagnostic("Clock", "ok", "The robot goes by simulated time.")


def check_clocks(survey: TopicSurvey) -> Iterator[Diagnostic]:
    if clock.is_simulated():
        yield _simulated_time(survey)
        return
    sensors = survey.sensors
    heard = {name: sample for name, stream in sensors.streams.items() if (sample := stream.received)}
    # The quickest message tells of the clock, and the others of the network.
    skews = {name: sample.skew - sample.lag for name, sample in heard.items()}
    off = {name: skew for name, skew in skews.items() if abs(skew) > _SKEW}
    for name, skew in off.items():
        topic = sensors.inputs[name].topic
        facts = f"{topic} is stamped {ahead_or_behind(-skew)} this computer."
        if not heard[name].stamp:
            yield Diagnostic("Clock", "warn", f"{topic} has no stamps, so a delay goes unseen. Stamp it.")
        elif sensors.lateness(name):
            fix = "That counts as stale. Synchronise the clocks (chrony), or lower the traffic."
            yield Diagnostic("Clock", "FAIL", f"{facts} {fix}")
        else:
            fix = (
                "Freshness goes by arrival. Synchronise the clocks (chrony), or in simulation set base.clock."
            )
            yield Diagnostic("Clock", "warn", f"{facts} {fix}")
    if skews and not off:
        worst = max(map(abs, skews.values()))
        yield Diagnostic(
            "Clock", "ok", f"All stamps are within {math.ceil(1000 * worst)} ms of this computer."
        )
