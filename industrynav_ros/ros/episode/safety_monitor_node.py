"""Judges each frame from depth and odometry."""

from industrynav_ros.navigation import topics
from industrynav_ros.navigation.monitor import SafetyMonitor
from industrynav_ros.navigation.settings import Settings
from industrynav_ros.ros.messaging.membership import join
from industrynav_ros.ros.messaging.node_io import NodeIO


def run(io: NodeIO, _settings: Settings) -> None:
    """The rules are each episode's own, since a world may set its stride."""
    ros = join(io, on_a_robot=False)
    while True:
        stamp, done = ros.take(topics.ACTION_RESULT)
        if done.action is None:
            monitor = SafetyMonitor(ros.next_episode().task.protocol)
        pose, depth = ros.at(topics.ODOM, stamp), ros.at(topics.DEPTH, stamp)
        status = monitor.check(pose, depth, ros.at(topics.CAMERA_INFO, stamp), done.action, done.result)
        ros.publish(stamp, topics.safety_posts(status))
