"""Publishing on `cmd_vel`, as Twist or TwistStamped: bases differ in that, whatever the distribution."""

import time
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped, Vector3

from industrynav_ros.control.motion import STILL, Velocity
from industrynav_ros.control.stops import Stop
from industrynav_ros.core.errors import InputError
from industrynav_ros.messages.types import serialize
from industrynav_ros.navigation.bags.streams import VELOCITY, SentVelocity
from industrynav_ros.robot.drivers import BaseDriver, resolve
from industrynav_ros.robot.gate import PERIOD
from industrynav_ros.ros.drivers import clock
from industrynav_ros.ros.messaging.node_io import QUIET_PUBLISHER, qos
from industrynav_ros.ros.messaging.types import ros_type
from industrynav_ros.ros.process import ignore_signals

VELOCITY_TYPES = {"twist": "geometry_msgs/msg/Twist", "twist_stamped": "geometry_msgs/msg/TwistStamped"}


def cmd_vel_listeners(node: Any, base: BaseDriver) -> list[Any]:
    return list(node.get_subscriptions_info_by_topic(resolve(node.get_namespace(), base.cmd_vel)))


def cmd_vel_types(node: Any, base: BaseDriver) -> set[str]:
    """The configured type, or else those that its listeners use."""
    if chosen := VELOCITY_TYPES.get(base.cmd_vel_type):
        return {chosen}
    return {listener.topic_type for listener in cmd_vel_listeners(node, base)} & {*VELOCITY_TYPES.values()}


_LOOK_PERIOD = 0.2
_LAST_ZEROS = 10
"""A base may listen at best effort, over Wi-Fi."""


class Motors:
    """The `cmd_vel` publisher. Its last messages are zeros, however the node ends. A dry run makes none."""

    def __init__(self, node: Any, base: BaseDriver, dry_run: bool) -> None:
        self.skew = 0.0
        """Of the base's clock. Controllers drop a TwistStamped that is old by their own clock."""
        self.frame = "base_link"
        self._node, self._base, self._dry_run = node, base, dry_run
        self._publisher: Any = None
        self._looked = 0.0
        # For the recorder, which on `cmd_vel` would pass for a base. Best effort never waits for it.
        kind, profile = ros_type(VELOCITY.type), qos(1, reliable=False)
        self._echo = node.create_publisher(kind, VELOCITY.name, profile, **QUIET_PUBLISHER)

    def lack(self) -> Stop | None:
        """NO_BASE if nobody subscribes. Makes the publisher once a base has appeared."""
        if self._dry_run:
            return None
        if not self._publisher and time.monotonic() - self._looked > _LOOK_PERIOD:
            self._connect()
        return None if self._publisher and self._publisher.get_subscription_count() else Stop.NO_BASE

    def send(self, velocity: Velocity) -> None:
        if not self._publisher:
            return
        message = twist = Twist(linear=Vector3(x=velocity.speed), angular=Vector3(z=velocity.turn_speed))
        if self._publisher.msg_type is TwistStamped:
            message = TwistStamped(twist=twist)
            stamp = max(clock.stamp() + round(self.skew * 1e9), 0)
            message.header.stamp.sec, message.header.stamp.nanosec = divmod(stamp, 10**9)
            message.header.frame_id = self.frame
        self._publisher.publish(message)
        if self._echo.get_subscription_count():
            self._echo.publish(serialize(VELOCITY.encode(time.time_ns(), SentVelocity(*velocity))))

    def close(self) -> None:
        ignore_signals()
        for _ in range(_LAST_ZEROS if self._publisher else 0):
            self.send(STILL)
            time.sleep(PERIOD)

    def _connect(self) -> None:
        self._looked = time.monotonic()
        types = cmd_vel_types(self._node, self._base)
        if len(types) > 1:
            raise InputError(
                f"Both Twist and TwistStamped are listened for on {self._base.cmd_vel}. Set "
                "base.cmd_vel_type in a driver file to the one that the base takes."
            )
        if types:
            kind = Twist if VELOCITY_TYPES["twist"] in types else TwistStamped
            self._publisher = self._node.create_publisher(kind, self._base.cmd_vel, 1)
