"""Judges each frame from depth and odometry."""

from industrynav_ros.navigation import topics
from industrynav_ros.navigation.jobs import EpisodeCampaign
from industrynav_ros.navigation.monitor import SafetyMonitor
from industrynav_ros.ros.messaging.graph_io import GraphIO


def run(ros: GraphIO, _campaign: EpisodeCampaign) -> None:
    while True:
        stamp, done = ros.take(topics.ACTION_RESULT)
        if done.action is None:
            monitor = SafetyMonitor(ros.next_episode().task.protocol)
        pose, depth = ros.at(topics.ODOM, stamp), ros.at(topics.DEPTH, stamp)
        status = monitor.check(pose, depth, ros.at(topics.CAMERA_INFO, stamp), done.action, done.result)
        ros.publish(stamp, topics.safety_posts(status))
