"""Judges each frame from depth and odometry."""

from industrynav_ros.nodes.link import Link
from industrynav_ros.perception.monitor import SafetyMonitor
from industrynav_ros.runs.campaign import Campaign
from industrynav_ros.runs.wire import topics


def run(link: Link, _campaign: Campaign) -> None:
    while True:
        stamp, done = link.take(topics.ACTION_RESULT)
        if done.action is None:
            monitor = SafetyMonitor(link.next_episode().task.protocol)
        pose, depth = link.at(topics.ODOM, stamp), link.at(topics.DEPTH, stamp)
        status = monitor.check(pose, depth, link.at(topics.CAMERA_INFO, stamp), done.action, done.result)
        link.publish(stamp, topics.safety_posts(status))
