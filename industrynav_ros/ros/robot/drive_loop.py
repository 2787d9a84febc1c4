"""The monitor, the controller and the gate in one process, for a `controller_node` that runs alone."""

from collections import deque
from typing import NamedTuple

from industrynav_ros.control import controller
from industrynav_ros.control.stops import Stop
from industrynav_ros.core.pose import Pose
from industrynav_ros.core.readings import DepthView, Odometry, Sample
from industrynav_ros.robot.controller import RobotController
from industrynav_ros.robot.disturbances import Disturbances
from industrynav_ros.robot.gate import VelocityGate
from industrynav_ros.robot.settings import Robot
from industrynav_ros.robot.steps import StepRunner
from industrynav_ros.ros.drivers import clock
from industrynav_ros.ros.drivers.cmd_vel import Motors
from industrynav_ros.ros.drivers.map import MapListener
from industrynav_ros.ros.drivers.sensors import STREAMS
from industrynav_ros.ros.messaging.node_io import NodeIO
from industrynav_ros.ros.robot.brake import Brake
from industrynav_ros.ros.robot.controller_node import place_map
from industrynav_ros.ros.robot.heartbeats import show_stop
from industrynav_ros.ros.robot.monitoring import Monitoring

_SPIN = 0.01
"""Seconds to wait for a message."""
_REMEMBERED_VIEWS = 300
"""About 30 s of them, and 23 MB."""
_SAME_FRAME = 0.25e9
"""Nanoseconds by which an intent's stamp may miss that of a remembered view."""


class PastView(NamedTuple):
    stamp: int
    taken: float
    pose: Pose
    """By odometry, when it was taken."""
    view: DepthView


class DriveLoop:
    """Call `spin` without a pause. A new frame reaches the gate before the controller does any work."""

    def __init__(self, io: NodeIO, robot: Robot, motors: Motors, brake: Brake) -> None:
        self._io, self._motors, self._brake = io, motors, brake
        self.gate = VelocityGate(robot.drivers.base, robot.safety)
        self.disturbances = Disturbances(self.gate)
        self.steps = StepRunner(self.gate, robot.protocol)
        self._controller, self._requested = RobotController(robot.drivers, robot.safety), self.gate.request
        self.monitoring = Monitoring(io, robot, set(STREAMS) - {"color"}, self._on_odometry)
        self.sensors, self.maps = self.monitoring.sensors, MapListener(io.node, robot.drivers.base)
        self._views: deque[PastView] = deque(maxlen=_REMEMBERED_VIEWS)
        self._due = clock.now()
        self.stop: Stop | None = Stop.NODE_LOST
        """What forbids any motion."""

    def view(self, stamp: int | None = None) -> PastView | None:
        """The newest, or that with a camera's stamp. None if there is no such view, or no longer."""
        if stamp is None or not self._views:
            return self._views[-1] if self._views else None
        nearest = min(self._views, key=lambda past: abs(past.stamp - stamp))
        return nearest if abs(nearest.stamp - stamp) <= _SAME_FRAME else None

    def spin(self) -> None:
        self._io.spin_once(_SPIN)
        small, scan = self.monitoring.check_depth(self._guard), self.monitoring.check_scan()
        self._guard()
        if small and (depth := self.sensors.depth()):
            self._views.append(PastView(depth.stamp, small.taken, self.monitoring.pose_at(depth), small.view))
            self._controller.see_view(*small)
        if scan:
            self._controller.see_scan(scan)
        if self.gate.request is not self._requested:
            self._requested = self.gate.request
            self._controller.obey(self._requested, clock.now())
        if (now := clock.now()) >= self._due:
            place_map(self._controller, self.maps, self.sensors)
            if steering := self._controller.step(now):
                self.gate.steer(now, steering)
                self._guard()
            self._due = max(self._due + controller.PERIOD, clock.now() + controller.PERIOD / 2)
        show_stop(self._io, self.stop)

    def _guard(self, _is_whole: bool = True) -> None:
        now, gate = clock.now(), self.gate
        gate.hear(now, self.monitoring.clearance())
        lack = self._motors.lack()
        outside = self._brake.stop() or lack
        if velocity := self.steps.step(now, outside):
            self._motors.send(velocity)
        self.stop = gate.stop_cause(now, outside)
        self.disturbances.watch(now, self.stop)
        self._brake.beat(gate.is_moving, self.stop, self._motors.skew)

    def _on_odometry(self, sample: Sample[Odometry]) -> None:
        self.gate.sense(sample)
        self._controller.sense(sample)
        self._motors.skew, self._motors.frame = self.sensors.offset("odom"), sample.value.body_frame
