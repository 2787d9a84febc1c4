"""A second process that stops the base if a `controller_node` that runs alone is killed or hangs.

The two exchange heartbeats over a socket, whose closing tells at once of a death.
"""

import json
import math
import os
import select
import socket
import subprocess
import sys
import time
from contextlib import closing, suppress

from industrynav_ros.control.stops import Safety, Stop
from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.core.schema import to_data, validate
from industrynav_ros.navigation.payloads import Heartbeat
from industrynav_ros.robot.drivers import BaseDriver
from industrynav_ros.robot.gate import PERIOD
from industrynav_ros.robot.heartbeats import BASE, HeartbeatMonitor
from industrynav_ros.ros.drivers.cmd_vel import Motors
from industrynav_ros.ros.environment import avoid_shared_memory
from industrynav_ros.ros.messaging.node_io import NodeIO
from industrynav_ros.ros.process import end_soon, ignore_signals
from industrynav_ros.ros.robot.watchdog_node import Watchdog

_LONGEST_BEAT = 4096
# The user's folder, which Python puts first, could hide a module.
_PROGRAM = f"import sys; sys.path.pop(0); import {__name__} as brake; brake.guard(*sys.argv[1:])"


class _Line:
    """One end of the socket. Both processes have the same `time.monotonic`."""

    def __init__(self, end: socket.socket, safety: Safety) -> None:
        self.end, self._period = end, safety.heartbeat_period
        self.heartbeats = HeartbeatMonitor([BASE], "", safety, time.monotonic())
        self._sent, self._said = -math.inf, Heartbeat(BASE, "")
        end.setblocking(False)

    def beat(self, moving: bool, stop: Stop | None, skew: float = 0.0) -> None:
        """Sends one if it is due, or if there is news."""
        now = time.monotonic()
        with suppress(BlockingIOError, ConnectionError):
            if now - self._sent >= self._period or (moving, stop) != (self._said.moving, self._said.stop):
                beat = Heartbeat(BASE, "", moving, stop, skew)
                self.end.send(json.dumps([now, to_data(beat)]).encode())
                self._sent, self._said = now, beat

    def listen(self) -> bool:
        """Take the other's beats in. False once that process has gone."""
        try:
            while data := self.end.recv(_LONGEST_BEAT):
                sent, fields = json.loads(data)
                self.heartbeats.hear(sent, validate(Heartbeat, fields, "A heartbeat"), time.monotonic())
        except BlockingIOError:
            return True
        except ConnectionError:
            pass
        return False


class Brake:
    """controller_node's side. The base may move only while the other process answers, and can reach it."""

    def __init__(self, io: NodeIO, base: BaseDriver, safety: Safety) -> None:
        ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        node, self._line = io.node, _Line(ours, safety)
        facts = {
            "name": f"{node.get_name()}_brake",
            "namespace": node.get_namespace(),
            "base": {"cmd_vel": node.resolve_topic_name(base.cmd_vel), "cmd_vel_type": base.cmd_vel_type},
            "safety": to_data(safety),
        }
        path = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        with theirs:  # In a session of its own, it gets no signal that is meant for the node's group.
            words = [sys.executable, "-c", _PROGRAM, str(theirs.fileno()), json.dumps(facts)]
            self._process = subprocess.Popen(
                words,
                env=os.environ | path,
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                start_new_session=True,
            )

    def stop(self) -> Stop | None:
        if not self._line.listen():
            raise IndustryNavError(
                f"Stopped by {Stop.NODE_LOST}: the process that brakes for this node has ended."
            )
        return self._line.heartbeats.stop(time.monotonic())

    def beat(self, moving: bool, stop: Stop | None, skew: float) -> None:
        self._line.beat(moving, stop, skew)

    def close(self) -> None:
        self._line.end.close()


def guard(descriptor: str, text: str) -> None:
    """The second process, with its end of the socket and its facts as JSON."""
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    end, facts = socket.socket(fileno=int(descriptor)), json.loads(text)
    ignore_signals()  # It leaves when the node has, and no sooner.
    avoid_shared_memory()
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node(facts["name"], namespace=facts["namespace"], start_parameter_services=False)
    safety = validate(Safety, facts["safety"], "safety")
    line = _Line(end, safety)
    # Closing sends the last zeros.
    with closing(Motors(node, validate(BaseDriver, facts["base"], "base"), dry_run=False)) as motors:
        watchdog = Watchdog(motors, line.heartbeats, safety)
        with suppress(IndustryNavError):  # The node has hung for good. If it wakes, it finds us gone.
            while line.listen():
                line.beat(False, watchdog.watch())
                select.select([end], [], [], PERIOD)
    end_soon(0)
    node.destroy_node()
    rclpy.shutdown()
