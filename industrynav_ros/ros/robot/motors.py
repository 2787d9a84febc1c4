"""The velocity topic, in the type that the base takes. However a node ends, its last word there is zero."""

import signal
import time
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped, Vector3

from industrynav_ros.control.stops import Stop
from industrynav_ros.core.errors import InputError
from industrynav_ros.robot.base import PERIOD
from industrynav_ros.robot.heartbeats import HeartbeatMonitor
from industrynav_ros.robot.manoeuvre import ZERO, Velocity
from industrynav_ros.robot.mission import node_lost
from industrynav_ros.ros.drivers.cmd_vel import VELOCITY_TYPES, cmd_vel_types
from industrynav_ros.ros.messaging.graph_io import GraphIO
from industrynav_ros.ros.robot.heartbeats import robot_of

_LOOK_PERIOD = 0.2
_LAST_ZEROS = 10
"""A base may listen at best effort, over Wi-Fi."""


class Motors:
    """A dry run never makes the publisher."""

    def __init__(self, ros: GraphIO) -> None:
        self.skew = 0.0
        """Of the base's clock. Controllers drop a TwistStamped that is old by their own clock."""
        self.frame = "base_link"
        self._node, self._robot = ros.node, robot_of(ros)
        self._publisher: Any = None
        self._looked = 0.0

    def lack(self) -> Stop | None:
        """Also connects, once a base has appeared."""
        if self._robot.settings.dry_run:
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
            stamp = max(time.time_ns() + round(self.skew * 1e9), 0)
            message.header.stamp.sec, message.header.stamp.nanosec = divmod(stamp, 10**9)
            message.header.frame_id = self.frame
        self._publisher.publish(message)

    def close(self) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        for _ in range(_LAST_ZEROS if self._publisher else 0):
            self.send(ZERO)
            time.sleep(PERIOD)

    def _connect(self) -> None:
        drivers, self._looked = self._robot.drivers, time.monotonic()
        types = cmd_vel_types(self._node, drivers)
        if len(types) > 1:
            raise InputError(
                f"Both Twist and TwistStamped are listened for on {drivers.base.cmd_vel}. Set "
                "base.cmd_vel_type in a driver file to the one that the base takes."
            )
        if types:
            kind = Twist if VELOCITY_TYPES["twist"] in types else TwistStamped
            self._publisher = self._node.create_publisher(kind, drivers.base.cmd_vel, 1)


class Brake:
    """Stops the robot in base_node's place, and ends the run if a node stays silent."""

    def __init__(self, motors: Motors, roll: HeartbeatMonitor) -> None:
        self._motors, self._roll, self._sent = motors, roll, 0.0

    def watch(self) -> Stop | None:
        """Returns what the heartbeat must say, or base_node would drive on against the brake."""
        now, self._motors.skew = time.monotonic(), self._roll.base.skew
        is_braking = self._roll.calls_for_brake(now)
        if is_braking and now - self._sent >= PERIOD:
            self._motors.send(ZERO)
            self._sent = now
        if lost := self._roll.given_up(now):
            raise node_lost(f"{' and '.join(lost)} fell silent.")
        return Stop.NODE_LOST if is_braking else None
