"""Listens to a robot's drivers, and checks the graph, the sensors, `cmd_vel` and the switches in turn."""

import logging
import os
import time
from collections.abc import Iterator
from itertools import product

from rclpy.duration import Infinite
from rclpy.qos import LivelinessPolicy, QoSCompatibility, QoSProfile, qos_check_compatible

from industrynav_ros.messages.sensors import STOP_SERVICE
from industrynav_ros.robot.drivers import load_drivers, resolve
from industrynav_ros.robot.switches import release_command
from industrynav_ros.ros.doctor import Diagnostic
from industrynav_ros.ros.doctor.scan import check_scan
from industrynav_ros.ros.doctor.sensors import check_clocks, check_floor, check_sensors, check_tf
from industrynav_ros.ros.doctor.survey import TopicSurvey, names
from industrynav_ros.ros.drivers.cmd_vel import VELOCITY_TYPES
from industrynav_ros.ros.drivers.switches import NO_CREATE_MSGS, SwitchListener
from industrynav_ros.ros.executables import DriverParameters
from industrynav_ros.ros.messaging.node_io import is_latched
from industrynav_ros.ros.messaging.standalone_io import StandaloneIO
from industrynav_ros.ros.namespaces import domain_id

_OURS = QoSProfile(
    depth=1, deadline=Infinite, liveliness=LivelinessPolicy.AUTOMATIC, liveliness_lease_duration=Infinite
)
"""The default profile, reliable and volatile, as discovery reports it."""
_SUBJECTS = {"bumper": "Bumper", "hazards": "Bumper", "dock": "Dock", "estop": "E-stop"}


def check_cmd_vel(survey: TopicSurvey) -> Iterator[Diagnostic]:
    topic = resolve(survey.node.get_namespace(), survey.drivers.base.cmd_vel)
    yield _listeners(survey, topic)
    for listener in survey.subscribers(topic):
        verdict, reason = qos_check_compatible(_OURS, listener.qos_profile)
        if verdict == QoSCompatibility.ERROR:
            lack = f"{names([listener])} would not hear {topic}: {clause(reason)}."
            yield Diagnostic(
                "QoS", "FAIL", f"{lack} Let it subscribe with the default or the sensor-data profile."
            )
    if rivals := survey.publishers(topic):
        fix = "A command of theirs overrides a stop. Shut them down, or put twist_mux in between."
        yield Diagnostic("cmd_vel", "warn", f"{topic} is also published by {names(rivals)}. {fix}")


def _listeners(survey: TopicSurvey, topic: str) -> Diagnostic:
    listeners = [found for found in survey.subscribers(topic) if found.topic_type in VELOCITY_TYPES.values()]
    kinds = {key for key, kind in VELOCITY_TYPES.items() if any(f.topic_type == kind for f in listeners)}
    chosen = survey.drivers.base.cmd_vel_type
    if not listeners:
        fix = survey.offer("base.cmd_vel", _velocity_topics(survey))
        return Diagnostic("cmd_vel", "FAIL", f"Nobody takes a Twist or a TwistStamped on {topic}. {fix}")
    facts = f"{names(listeners)} takes {' and '.join(sorted(kinds))} on {topic}."
    if chosen not in ("auto", *kinds):
        return Diagnostic("cmd_vel", "FAIL", f"{facts} Set base.cmd_vel_type to auto, not {chosen}.")
    if chosen == "auto" and len(kinds) > 1:
        return Diagnostic("cmd_vel", "FAIL", f"{facts} Set base.cmd_vel_type to the one that the base takes.")
    return Diagnostic("cmd_vel", "ok", facts)


def _velocity_topics(survey: TopicSurvey) -> list[str]:
    return sorted(
        topic
        for topic, _ in survey.node.get_topic_names_and_types()
        if any(found.topic_type in VELOCITY_TYPES.values() for found in survey.subscribers(topic))
    )


def check_switches(survey: TopicSurvey) -> Iterator[Diagnostic]:
    switches = survey.sensors.switches
    assert switches
    base, inputs, state = survey.drivers.base, switches.inputs, survey.sensors.contacts()
    felt = [inputs[key].topic for key in ("bumper", "hazards") if key in inputs and inputs[key].offered]
    if switches.lacks_types:
        yield Diagnostic("Bumper", "FAIL", NO_CREATE_MSGS)
    elif not felt:
        topics = (
            " or ".join(inputs[key].topic for key in ("hazards", "bumper") if key in inputs) or "a bumper"
        )
        fix = base.hint or "If there is a bumper, publish it as std_msgs/Bool and set base.bumper."
        yield Diagnostic("Bumper", "warn", f"Nobody publishes {topics}, so a bump is not felt. {fix}")
    if pressed := ("bump" if state.bumper else state.hazard):
        yield Diagnostic(
            "Bumper", "FAIL", f"The base reports a {pressed}. Put the robot on open, level floor."
        )
    elif felt:
        yield Diagnostic("Bumper", "ok", f"Nothing is reported on {' or '.join(felt)}.")
    if state.docked:
        undock = f"{resolve(survey.node.get_namespace(), 'undock')} irobot_create_msgs/action/Undock {{}}"
        yield Diagnostic("Dock", "FAIL", f"The robot is on its dock. Run: ros2 action send_goal {undock}")
    if "estop" in inputs:
        yield _estop(survey, switches)
    yield from _shared_or_silent(survey, switches)
    if base.estop_service and not switches.lacks_types:
        yield _base_estop(survey, switches, resolve(survey.node.get_namespace(), base.estop_service))


def _shared_or_silent(survey: TopicSurvey, switches: SwitchListener) -> Iterator[Diagnostic]:
    for key, source in switches.inputs.items():
        subject, publishers = _SUBJECTS[key], survey.publishers(source.topic)
        if switches.state.switches[key].is_silent(time.monotonic()):
            lack = f"{source.topic} repeated its state and then fell silent, which stops the robot."
            yield Diagnostic(subject, "FAIL", f"{lack} Check its driver and the network.")
        if len(publishers) > 1:
            facts = (
                f"{source.topic} has {len(publishers)} publishers: {names(publishers)}. A true from any of "
                "them counts, but the others hide it if one falls silent."
            )
            yield Diagnostic(
                subject, "warn", f"{facts} Let one node combine them, or let each latch one message."
            )


def _base_estop(survey: TopicSurvey, switches: SwitchListener, service: str) -> Diagnostic:
    """Check the base's own e-stop, without calling its service."""
    if switches.state.base_estop.wheels_enabled is False:
        return Diagnostic("E-stop", "FAIL", f"The base's own stop is set. Run: {release_command(service)}")
    if STOP_SERVICE not in dict(survey.node.get_service_names_and_types()).get(service, ()):
        lack = f"Nobody serves {service}, so `estop` only sends zeros, which the base's reflexes override."
        return Diagnostic("E-stop", "warn", f"{lack} Start its driver, or set base.estop_service.")
    return Diagnostic("E-stop", "ok", f"`estop` also sets the base's own stop, by {service}.")


def _estop(survey: TopicSurvey, switches: SwitchListener) -> Diagnostic:
    topic = switches.inputs["estop"].topic
    if switches.state.switches["estop"].active:
        return Diagnostic("E-stop", "FAIL", f"A publisher says true on {topic}. Release the emergency stop.")
    if not switches.inputs["estop"].offered:
        fix = "Publish your stop button there as std_msgs/Bool, or set base.estop."
        return Diagnostic("E-stop", "warn", f"Nobody publishes {topic}. {fix}")
    if not all(is_latched(publisher.qos_profile) for publisher in survey.publishers(topic)):
        fix = "Publish it reliably and transient-local, or again and again."
        return Diagnostic(
            "E-stop", "warn", f"{topic} is volatile, so a press before the start is missed. {fix}"
        )
    return Diagnostic("E-stop", "ok", f"{topic} is latched, and not pressed.")


def clause(reason: str) -> str:
    """The reasons in rmw's "ERROR: Best effort publisher and reliable subscription;", as a clause."""
    return "; ".join(part.removeprefix("ERROR: ").lower() for part in reason.split(";") if "ERROR" in part)


_OF_ANY_NODE = {"/rosout", "/parameter_events"}


def check_network(survey: TopicSurvey) -> Diagnostic:
    if topics := survey.published().keys() - _OF_ANY_NODE:
        return Diagnostic("Graph", "ok", f"{len(topics)} topics are published in domain {domain_id()}.")
    return Diagnostic("Graph", "FAIL", f"Nothing is published in domain {domain_id()}. {_likely_fix()}")


def _likely_fix() -> str:
    fix = "Start the drivers, and use the robot's release of ROS 2, ROS_DOMAIN_ID and RMW_IMPLEMENTATION."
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


_CHECKS = (
    check_sensors,
    check_scan,
    check_qos,
    check_tf,
    check_floor,
    check_clocks,
    check_cmd_vel,
    check_switches,
)


def run(ros: StandaloneIO, settings: DriverParameters) -> None:
    logging.disable(logging.WARNING)  # Each of them is a finding here.
    survey = TopicSurvey(ros, load_drivers(settings.drivers))
    found = [check_network(survey)]
    if found[0].verdict == "ok":
        for check in _CHECKS:
            found += check(survey)
    for finding in found:
        ros.output(finding)
