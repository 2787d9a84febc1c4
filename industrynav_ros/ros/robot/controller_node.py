"""The controller in a robot's run. It only advises base_node, and no stop waits for its work."""

from industrynav_ros.control.controller import PERIOD
from industrynav_ros.core.camera import Depth
from industrynav_ros.core.readings import DepthView
from industrynav_ros.robot.controller import RobotController
from industrynav_ros.robot.localization import origin_of
from industrynav_ros.robot.orders import REQUEST, STEERING, VIEW_DEPTH, VIEW_FACTS, Request, ViewFacts
from industrynav_ros.robot.settings import Robot, RobotSettings
from industrynav_ros.ros.drivers import clock
from industrynav_ros.ros.drivers.map import MapListener
from industrynav_ros.ros.drivers.sensors import Sensors
from industrynav_ros.ros.messaging.graph_io import GraphIO
from industrynav_ros.ros.messaging.membership import join
from industrynav_ros.ros.messaging.node_io import NodeIO
from industrynav_ros.ros.robot.heartbeats import HeartbeatSender


def run(io: NodeIO, settings: RobotSettings) -> None:
    ros = join(io, on_a_robot=bool(settings.drivers))
    node = _ControllerNode(ros, settings.robot())
    while True:
        node.spin()


def place_map(controller: RobotController, maps: MapListener, sensors: Sensors) -> None:
    """Put the map where localisation has it now. Without that, it is of no use."""
    newest, odometry = maps.newest, sensors.odom()
    if newest and odometry and (origin := origin_of(newest[0], sensors.tree, odometry.frame)):
        controller.set_map(newest[1], origin)


class _ControllerNode:
    def __init__(self, ros: GraphIO, robot: Robot) -> None:
        self._ros, self._controller = ros, RobotController(robot.drivers, robot.safety)
        self._sensors = Sensors(ros.node, robot.drivers, {"odom", "scan", "tf"}, self._on_sample)
        self._maps = MapListener(ros.node, robot.drivers.base, warns=not ros.graph.planner)
        self._heartbeat = HeartbeatSender(ros, robot.safety)
        self._due = clock.now()
        self._depth: tuple[int, Depth] | None = None
        self._facts: tuple[int, ViewFacts] | None = None
        ros.listen(REQUEST, self._on_request)
        ros.listen(VIEW_DEPTH, lambda *depth: setattr(self, "_depth", depth))
        ros.listen(VIEW_FACTS, lambda *facts: setattr(self, "_facts", facts))

    def spin(self) -> None:
        self._ros.spin_once(clock.time_to_wait(self._due - clock.now()))
        if self._depth and self._facts and self._depth[0] == self._facts[0]:
            (stamp, depth), facts, self._depth = self._depth, self._facts[1], None
            view = DepthView(depth, facts.intrinsics, facts.mount)
            self._controller.see_view(clock.instant_of(stamp), view, facts.hazards)
        if (now := clock.now()) >= self._due:
            place_map(self._controller, self._maps, self._sensors)
            if steering := self._controller.step(now):
                self._ros.publish(clock.stamp(), [(STEERING, steering)])
            self._heartbeat.beat()
            # A tick that is late leaves time for the sensors before the next.
            self._due = max(self._due + PERIOD, clock.now() + PERIOD / 2)

    def _on_request(self, _stamp: int, request: Request) -> None:
        self._controller.obey(request, clock.now())

    def _on_sample(self, stream: str) -> None:
        if stream == "odom" and (odometry := self._sensors.odom()):
            self._controller.sense(odometry)
        elif stream == "scan" and (scan := self._sensors.scan()):
            self._controller.see_scan(scan)
