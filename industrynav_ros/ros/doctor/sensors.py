"""`doctor`'s checks of each sensor's topic: whether it exists, can be read, and comes often enough."""

import difflib
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from industrynav_ros.core.errors import InputError
from industrynav_ros.messages.sensors import read_measured_depth
from industrynav_ros.messages.types import full_name
from industrynav_ros.ros.doctor import Diagnostic
from industrynav_ros.ros.doctor.survey import TopicSurvey, names
from industrynav_ros.ros.drivers.driver_topic import COMPRESSED, IMAGE

_SUBJECTS = {"odom": "Odom", "depth": "Depth", "info": "Depth", "color": "Colour"}
_KEYS = {"odom": "base.odom", "depth": "camera.depth", "info": "camera.depth_info", "color": "camera.color"}
_TYPES = {"odom": ["nav_msgs/Odometry"], "info": ["sensor_msgs/CameraInfo"]}
_FRAGILE_BYTES = 500_000
"""Fast DDS's stock shared memory holds no more, and UDP loses a message with any one of its fragments."""
_GOOD_RATE = 9.0
_SHOWN = 4


def check_sensors(survey: TopicSurvey) -> Iterator[Diagnostic]:
    for name, source in survey.sensors.inputs.items():
        if name == "info" and not source.offered and survey.sensors.depth():
            yield Diagnostic(_SUBJECTS[name], "ok", f"Nobody publishes {source.topic}, so colour's is used.")
        elif not source.offered:
            yield Diagnostic(_SUBJECTS[name], "FAIL", _absence(survey, name))
        elif name in survey.sensors.streams:
            yield from _check_stream(survey, name)


def _absence(survey: TopicSurvey, name: str) -> str:
    topic, published = survey.sensors.inputs[name].topic, survey.published()
    kinds = {full_name(kind) for kind in _TYPES.get(name, [IMAGE, COMPRESSED])}
    fitting = [other for other, found in published.items() if found & kinds]
    lack = f"Nobody publishes {topic}."
    if topic in published:
        lack = f"{topic} carries {', '.join(sorted(published[topic]))}, not {' or '.join(sorted(kinds))}."
    tail = topic.removeprefix(survey.node.get_namespace().rstrip("/"))
    if moved := [other for other in fitting if other.endswith(tail) and other != topic]:
        homes = " or ".join(f"--namespace {other.removesuffix(tail) or '/'}" for other in moved[:_SHOWN])
        return f"{lack} Found {', '.join(moved[:_SHOWN])}: give {homes}, or set {_KEYS[name]}."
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
        yield Diagnostic(subject, "FAIL", _silence(survey, name))
        return
    stream.newest()
    if stream.problem and not (name == "depth" and _is_readable(stream.received.value) and _awaits(survey)):
        yield Diagnostic(subject, "FAIL", f"{topic}: {stream.problem}")
    else:
        yield _rate(survey, name, stream.received.value)
    if len(publishers := survey.publishers(topic)) > 1:
        fix = "Their messages are mixed. Stop all but one."
        yield Diagnostic(
            subject, "FAIL", f"{topic} has {len(publishers)} publishers: {names(publishers)}. {fix}"
        )
    if (
        name == "depth"
        and (view := survey.sensors.depth())
        and (lost := np.isnan(view.value.depth).mean()) > 0.6
    ):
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
    return (
        f"{names(survey.publishers(topic))} offers {topic}, but nothing arrives. See its log, and check "
        "that no firewall is in the way and that both sides use the same RMW_IMPLEMENTATION. Large "
        "best-effort images get lost: publish them reliably, smaller or compressed."
    )


def _rate(survey: TopicSurvey, name: str, message: Any) -> Diagnostic:
    source, arrivals = survey.sensors.inputs[name], survey.arrivals[name]
    section = "base" if name == "odom" else "camera"
    timeout = getattr(survey.drivers, section).timeout
    rate = len(arrivals) / (survey.ended - survey.began)
    gap = max(b - a for a, b in pairwise([survey.began, *arrivals, survey.ended]))
    is_reliable = all(channel.reliable for channel in source.offered)
    facts = f"{source.topic}: {_form(message)}{rate:.0f} Hz, {'reliable' if is_reliable else 'best-effort'}."
    if gap > timeout and name != "color":
        fix = f"Over {section}.timeout, {timeout:g} s, the robot stops. Raise the rate or lower the traffic."
        return Diagnostic(_SUBJECTS[name], "FAIL", f"{facts} No new stamp came for {gap:.1f} s. {fix}")
    if not is_reliable and len(getattr(message, "data", ())) > _FRAGILE_BYTES:
        fix = "Best-effort images this large get lost. Publish them reliably, smaller or compressed."
        return Diagnostic(_SUBJECTS[name], "warn", f"{facts} {fix}")
    if rate < (1 if name == "color" else _GOOD_RATE):
        return Diagnostic(_SUBJECTS[name], "warn", f"{facts} The robot reacts late. Raise the rate to 15 Hz.")
    return Diagnostic(_SUBJECTS[name], "ok", facts)


def _form(message: Any) -> str:
    if hasattr(message, "encoding"):
        return f"{message.width} x {message.height} {message.encoding}, "
    return f"{message.format}, " if hasattr(message, "format") else ""
