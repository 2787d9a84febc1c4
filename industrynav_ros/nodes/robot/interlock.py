"""The safety monitor's side of a new goal: it alone may release a latched emergency stop."""

import time
from functools import partial

from industrynav_ros.nodes.drivers.sensors import Sensors
from industrynav_ros.nodes.messaging.graph_io import GraphIO
from industrynav_ros.nodes.robot.heartbeats import robot_of
from industrynav_ros.runs.wire import topics
from industrynav_ros.runs.wire.payloads import Reset


def serve_resets(ros: GraphIO, sensors: Sensors) -> None:
    """For as long as the node is spun. A dry run heeds no emergency stop, and leaves the base's own alone."""
    switches, is_dry = sensors.switches, robot_of(ros).settings.dry_run
    assert switches

    def answer(stamp: int, refusal: str) -> None:
        ros.publish(stamp, [(topics.RESET_RESULT, Reset(refusal))])

    def reset(stamp: int, _request: Reset) -> None:
        if is_dry:
            answer(stamp, "")
        else:
            switches.panel.reset(time.monotonic(), ros.graph.instant(stamp), partial(answer, stamp))
            switches.update()

    if not is_dry:
        switches.arm()
    ros.listen(topics.RESET, reset)
