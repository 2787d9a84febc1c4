"""`doctor`'s checks of the base: `cmd_vel`, bumper, dock and e-stop."""

import time
from collections.abc import Iterator

from rclpy.duration import Infinite
from rclpy.qos import LivelinessPolicy, QoSCompatibility, QoSProfile, qos_check_compatible

from industrynav_ros.messages.sensors import STOP_SERVICE
from industrynav_ros.robot.drivers import resolve
from industrynav_ros.robot.switches import release_command
from industrynav_ros.ros.doctor import Diagnostic
from industrynav_ros.ros.doctor.survey import TopicSurvey, names
from industrynav_ros.ros.drivers.cmd_vel import VELOCITY_TYPES
from industrynav_ros.ros.drivers.switches import NO_CREATE_MSGS, SwitchListener
from industrynav_ros.ros.messaging.node_io import is_latched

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
    assert survey.sensors.switches
    base, inputs, state = survey.drivers.base, survey.sensors.switches.inputs, survey.sensors.contacts()
    felt = [inputs[key].topic for key in ("bumper", "hazards") if key in inputs and inputs[key].offered]
    if survey.sensors.switches.lacks_types:
        yield Diagnostic("Bumper", "warn", NO_CREATE_MSGS)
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
        is_pressed = bool(survey.sensors.switches.state.switches["estop"].active)
        yield _estop(survey, inputs["estop"].topic, bool(inputs["estop"].offered), is_pressed)
    yield from _shared_or_silent(survey, survey.sensors.switches)
    if base.estop_service and not survey.sensors.switches.lacks_types:
        yield _base_estop(survey, resolve(survey.node.get_namespace(), base.estop_service))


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


def _base_estop(survey: TopicSurvey, service: str) -> Diagnostic:
    """Check the base's own e-stop, without calling its service."""
    assert survey.sensors.switches
    if survey.sensors.switches.state.base_estop.wheels_enabled is False:
        return Diagnostic("E-stop", "FAIL", f"The base's own stop is set. Run: {release_command(service)}")
    if STOP_SERVICE not in dict(survey.node.get_service_names_and_types()).get(service, ()):
        lack = f"Nobody serves {service}, so `estop` only sends zeros, which the base's reflexes override."
        return Diagnostic("E-stop", "warn", f"{lack} Start its driver, or set base.estop_service.")
    return Diagnostic("E-stop", "ok", f"`estop` also sets the base's own stop, by {service}.")


def _estop(survey: TopicSurvey, topic: str, is_published: bool, is_pressed: bool) -> Diagnostic:
    if is_pressed:
        return Diagnostic("E-stop", "FAIL", f"A publisher says true on {topic}. Release the emergency stop.")
    if not is_published:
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
