"""One of our executables, started as `ros2 run` would, beside a stranger's node of rclpy's own."""

import json
import signal
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager

from industrynav_ros.ros.launching.processes import _PROGRAM
from support import publishers as say
from support.forked import Forked


def command_line(executable, *rules):
    """A rule whose name starts with `-r ` is a remapping, and any other a parameter."""
    words = [word for rule in rules for word in (rule.split(" ", 1) if rule[:3] == "-r " else ["-p", rule])]
    return [sys.executable, "-c", _PROGRAM, executable, "--ros-args", "--disable-external-lib-logs", *words]


def goal(x, y, frame="odom"):
    from geometry_msgs.msg import PoseStamped

    message = PoseStamped()
    message.header.frame_id, message.pose.position.x, message.pose.position.y = frame, float(x), float(y)
    return message


class Stranger:
    """It streams what `drivers` were given, and keeps what it hears in `heard`, by topic."""

    def __init__(self, namespace):
        from diagnostic_msgs.msg import DiagnosticArray

        self.drivers = say.Drivers(namespace)
        self.node, self.heard, self._process = self.drivers.node, defaultdict(list), None
        self._log = tempfile.TemporaryFile("a+")  # noqa: SIM115
        self.listen("diagnostics", DiagnosticArray)

    def listen(self, topic, kind):
        self.node.create_subscription(kind, topic, self.heard[topic].append, 100)

    @contextmanager
    def beside(self, executable, *rules):
        """The node must still run at the end, and leave on Ctrl-C with status 0."""
        line = command_line(executable, f"-r __ns:={self.node.get_namespace()}", *rules)
        with Forked(line, stderr=self._log) as self._process:
            try:
                yield
                self._process.send_signal(signal.SIGINT)
                assert self._process.wait(say.PATIENCE) == 0, self.log()
            finally:
                self._process.kill()
        self._process = None

    def log(self):
        self._log.seek(0)
        return self._log.read()

    def until(self, holds):
        import rclpy

        deadline = time.monotonic() + say.PATIENCE
        while not (found := holds()):
            is_alive = self._process is None or self._process.poll() is None
            assert is_alive and time.monotonic() < deadline, (self.log(), self.health())  # noqa: PT018
            self.drivers.tick()
            for _ in range(4):
                rclpy.spin_once(self.node, timeout_sec=0.02)
        return found

    def health(self):
        """The newest level and text."""
        statuses = [message.status[0] for message in self.heard["diagnostics"][-1:]]
        return next(((ord(status.level), status.message) for status in statuses), (None, ""))

    def await_health(self, level, words):
        """A message that is published from now on."""
        self.heard["diagnostics"].clear()
        self.until(lambda: self.health()[0] == level and words in self.health()[1])

    def send_once(self, topic, message):
        """Reliably, once the node is known to listen that way."""
        from rclpy.qos import ReliabilityPolicy

        if topic not in self.drivers.publishers:
            self.drivers.publishers[topic] = self.node.create_publisher(type(message), topic, 10)

        def is_heard():
            listeners = self.node.get_subscriptions_info_by_topic(topic)
            is_reliable = any(one.qos_profile.reliability == ReliabilityPolicy.RELIABLE for one in listeners)
            return is_reliable and self.drivers.publishers[topic].get_subscription_count() == len(listeners)

        self.until(is_heard)
        self.drivers.publishers[topic].publish(message)

    def texts(self, topic):
        return [json.loads(message.data) for message in self.heard[topic]]
