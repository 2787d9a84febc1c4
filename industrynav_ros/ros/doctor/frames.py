"""`doctor`'s checks of TF, of the camera's pose against the floor, and of the drivers' clocks."""

import math
from collections.abc import Iterator

from industrynav_ros.control.floor_fit import measured_mount, misplacement, pose_text
from industrynav_ros.ros.doctor import Diagnostic
from industrynav_ros.ros.doctor.survey import TopicSurvey, names
from industrynav_ros.ros.drivers.sensors import ahead_or_behind
from industrynav_ros.ros.messaging.node_io import is_latched

_SKEW = 0.25


def check_tf(survey: TopicSurvey) -> Iterator[Diagnostic]:
    sensors = survey.sensors
    assert sensors.tf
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
    assert sensors.tf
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
    told, seen = sample.value.mount, measured_mount(sample.value)
    if not seen:
        fix = "Point the robot at 2 m of open floor, and run this again."
        yield Diagnostic("Floor", "warn", f"Too little floor is in view to check the camera's pose. {fix}")
    elif fault := misplacement(told, seen):
        yield Diagnostic("Floor", "FAIL", fault)
    else:
        yield Diagnostic("Floor", "ok", f"The floor in view agrees: the camera is {seen.z:.2f} m above it.")


def check_clocks(survey: TopicSurvey) -> Iterator[Diagnostic]:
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
            fix = "Freshness goes by arrival. Unless that is simulated time, synchronise the clocks (chrony)."
            yield Diagnostic("Clock", "warn", f"{facts} {fix}")
    if skews and not off:
        worst = max(map(abs, skews.values()))
        yield Diagnostic(
            "Clock", "ok", f"All stamps are within {math.ceil(1000 * worst)} ms of this computer."
        )
