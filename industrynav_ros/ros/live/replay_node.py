"""Plays an episode's bag, with its displays."""

import logging
from pathlib import Path

from industrynav_ros.core.files import user_path
from industrynav_ros.messages import spatial
from industrynav_ros.navigation import display_topics, topics
from industrynav_ros.navigation.bags.playback import PLAYED, PlayedMessage, find_bag, floor_of, instants
from industrynav_ros.navigation.report.spectator import STORY, Spectator
from industrynav_ros.robot.realtime.clock import RealTimeClock
from industrynav_ros.ros.executables import ReplayParameters
from industrynav_ros.ros.messaging.standalone_io import StandaloneIO
from industrynav_ros.ros.rviz import NO_GOALS, SIMULATED, open_rviz

log = logging.getLogger(__name__)

_PATIENCE = 10.0
_DISCOVERY = 1.0
"""Seconds for a subscriber's other topics to match, once its first has."""
_LONGEST_GAP = 10.0
_SEEN = (*STORY, topics.ODOM, topics.RGB)


def run(ros: StandaloneIO, settings: ReplayParameters) -> None:
    bag = find_bag(user_path(settings.bag))
    ros.advertise([*PLAYED, topics.CLOCK, topics.MAP, display_topics.PICTURE, display_topics.SHAPES])
    clock = RealTimeClock(settings.real_time_factor, settings.paused)
    ros.offer_pause(clock)
    if settings.rviz:
        open_rviz(ros, spatial.ODOM, SIMULATED | NO_GOALS)
    if not settings.paused:
        _await_a_subscriber(ros)
    log.info("Played %d frames.", _play(ros, bag, clock))
    ros.flush(_PATIENCE)
    ros.spin(display_topics.LAST_LOOK * settings.rviz)


def _await_a_subscriber(ros: StandaloneIO) -> None:
    log.info("Waiting up to %g s for a subscriber.", _PATIENCE)
    ros.spin_until(
        lambda: any(map(ros.is_watched, (*PLAYED, display_topics.PICTURE, display_topics.SHAPES))), _PATIENCE
    )
    ros.spin(_DISCOVERY)


def _play(ros: StandaloneIO, bag: Path, clock: RealTimeClock) -> int:
    spectator, now, frames = Spectator(), 0, 0
    clock.tick()
    for stamp, messages in instants(bag):
        _wait(ros, clock, min((stamp - now) / 1e9, _LONGEST_GAP) if frames else 0.0)
        now = max(now, stamp)
        ros.publish(now, [(topics.CLOCK, None)])
        for message in messages:
            _pass_on(ros, spectator, message)
            if message.topic is topics.EPISODE and not frames and (floor := floor_of(bag, message.value)):
                ros.publish(now, [(topics.MAP, floor)])
        ros.publish(now, spectator.posts())
        frames += any(message.topic is topics.RGB for message in messages)
    return frames


def _wait(ros: StandaloneIO, clock: RealTimeClock, seconds: float) -> None:
    while (seconds := seconds - clock.tick()) > 0 or clock.paused:
        ros.spin(clock.until_tick())
    ros.spin(0)


def _pass_on(ros: StandaloneIO, spectator: Spectator, message: PlayedMessage) -> None:
    if message.data is not None:
        ros.send(message.topic, message.data)
    if message.topic in _SEEN:
        spectator.hear(message.value)
