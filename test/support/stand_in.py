"""A TurtleBot 4 with a RealSense, as ROS sees one. It imports nothing of the package, and has no time-out.

The base's topics are those of the Create 3's docs (api/ros2.md; odometry at 20 Hz), with sensor-data QoS,
and TF inside the namespace as in turtlebot4's launch files. The camera's are realsense2_camera's: reliable,
with aligned depth as 16UC1 in the colour frame. The lidar is turned as a TurtleBot 4's, and sees its mast.

Run it as `stand_in.py SETTINGS`. Each line on stdin is a JSON object of changes, answered with its state.
"""

import array
import json
import math
import os
import queue
import signal
import sys
import threading
import time

import numpy as np
import rclpy
from geometry_msgs.msg import PoseStamped, Quaternion, TransformStamped, Twist, TwistStamped, Vector3
from irobot_create_msgs.msg import DockStatus, HazardDetection, HazardDetectionVector, WheelStatus
from irobot_create_msgs.srv import EStop
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from room import CAMERA, WALLS, Chassis, DepthCamera, box_ahead, lidar_ranges
from sensor_msgs.msg import CameraInfo, Image, LaserScan
from std_msgs.msg import Bool, Header, String
from tf2_msgs.msg import TFMessage

try:
    from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
except ImportError:  # Humble.
    from rclpy.qos_event import PublisherEventCallbacks, SubscriptionEventCallbacks

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
OPTICAL = "camera_color_optical_frame"
DEFAULTS = {
    "namespace": "/",
    "pose": [0, 0, 0],
    "size": [160, 120],
    "rate": 10,
    "stamped": True,
    "reliable": False,  # Of odometry.
    "clock": 0,  # Seconds by which the base's clock is ahead.
    "map": None,  # The pose of odom in map.
    "boxes": [],
    "mapped": None,  # A box that lies on a latched map, in its frame, and that no sensor sees.
    "scan": None,  # True publishes one. False keeps its publisher, and sends nothing.
    "beside_the_camera": [],  # Boxes that only the lidar sees.
    "color": True,
    "depth": True,
    "odom": True,  # False lasts until the next zero velocity.
    "covered": False,
    "stuck": False,
    "held_at": None,  # The pose from which depth is taken, whatever the wheels do.
    "noise": 0,  # Of depth, in millimetres.
    "striped": False,  # Colour never changes. Without stripes it is a blank wall, which need not.
    "slip": 0.0,  # Added to odometry's x.
    "hazard": None,
    "docked": False,
    "estop": False,
    "pendant": None,  # What a second, volatile publisher repeats on estop.
    "wheels_enabled": True,  # The e_stop service sets it (api/safety.md).
    "obeys_goals": False,
    "intends": False,  # It publishes `cmd_action`, as a planner would.
    "hears_clearance": False,  # Not for the benchmark, where one more reader costs the monitor time.
    "ambush": False,  # For the benchmark: two fixed views, and a box whenever the base is under way.
}


class LeanNode(Node):
    """Without parameter services and warnings of mismatched QoS, which rclpy prepares before each wait."""

    def __init__(self, namespace):
        super().__init__("stand_in", namespace=namespace, start_parameter_services=False)

    def create_publisher(self, *arguments):
        quiet = PublisherEventCallbacks(use_default_callbacks=False)
        return super().create_publisher(*arguments, event_callbacks=quiet)

    def create_subscription(self, *arguments):
        quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
        return super().create_subscription(*arguments, event_callbacks=quiet)


class StandIn:
    def __init__(self, settings):
        self.settings = DEFAULTS | settings
        self.node = node = LeanNode(self.settings["namespace"])
        self.chassis, self.camera = Chassis(self.settings["pose"]), DepthCamera(*self.settings["size"])
        self.commands, self.results, self.latencies = [], [], []
        self.counts = {"frames": 0, "checked": 0, "goals": 0}
        self.sprung, self.views, self.requests = None, {}, queue.SimpleQueue()
        self.odom = node.create_publisher(
            Odometry, "odom", 10 if self.settings["reliable"] else qos_profile_sensor_data
        )
        self.hazards = node.create_publisher(
            HazardDetectionVector, "hazard_detection", qos_profile_sensor_data
        )
        self.dock = node.create_publisher(DockStatus, "dock_status", qos_profile_sensor_data)
        self.wheels = node.create_publisher(WheelStatus, "wheel_status", qos_profile_sensor_data)
        node.create_service(EStop, "e_stop", self.on_stop)
        self.pendant, self.stop_calls = None, []
        self.tf = node.create_publisher(TFMessage, "tf", 100)
        self.estop = node.create_publisher(Bool, "estop", LATCHED)
        self.goals = node.create_publisher(PoseStamped, "goal_pose", 10)
        self.instructions = node.create_publisher(String, "instruction", 10)
        self.intents = node.create_publisher(String, "cmd_action", 10) if self.settings["intends"] else None
        self.strays = node.create_publisher(String, "step/order", 10)
        self.images = {
            name: (
                node.create_publisher(Image, f"camera/camera/{name}/image_raw", 1),
                node.create_publisher(CameraInfo, f"camera/camera/{name}/camera_info", 10),
            )
            for name in ("color", "aligned_depth_to_color")
        }
        self.static = node.create_publisher(TFMessage, "tf_static", LATCHED)
        lens = self.link("camera_link", OPTICAL, (0, 0, 0), Quaternion(x=-0.5, y=0.5, z=-0.5, w=0.5))
        camera = self.link("base_link", "camera_link", CAMERA, turned(0))
        lidar = self.link("base_link", "rplidar_link", (-0.04, 0, 0.193), turned(math.pi / 2))
        self.static.publish(TFMessage(transforms=[camera, lens, lidar]))
        if self.settings["scan"] is not None:
            self.scans = node.create_publisher(LaserScan, "scan", 10)
            node.create_timer(1 / 8, self.publish_scan)
        if self.settings["mapped"]:
            self.publish_map(*self.settings["mapped"])
        self.estop.publish(Bool(data=self.settings["estop"]))
        kind = TwistStamped if self.settings["stamped"] else Twist
        node.create_subscription(kind, "cmd_vel", self.on_velocity, qos_profile_sensor_data)
        node.create_subscription(String, "action_result", self.on_result, 10)
        self.clearance = {}
        if self.settings["hears_clearance"]:
            node.create_subscription(
                String, "safety/status", lambda m: self.clearance.update(json.loads(m.data)), 1
            )
        node.create_subscription(Bool, "safety/warning", lambda _: self.count("checked"), 100)
        node.create_subscription(PoseStamped, "/goal_pose", self.on_goal, 10)
        node.create_timer(1 / 20, self.publish_base)
        node.create_timer(1 / self.settings["rate"], self.publish_camera)

    def count(self, what):
        self.counts[what] += 1

    def header(self, frame, ahead=0):
        header = Header(frame_id=frame)
        header.stamp.sec, header.stamp.nanosec = divmod(time.time_ns() + round(ahead * 1e9), 10**9)
        return header

    def link(self, parent, child, offset, rotation):
        link = TransformStamped(header=self.header(parent, self.settings["clock"]), child_frame_id=child)
        link.transform.translation = Vector3(**dict(zip("xyz", map(float, offset), strict=True)))
        link.transform.rotation = rotation
        return link

    def on_goal(self, _goal):
        self.count("goals")
        if self.settings["obeys_goals"]:  # As Nav2 would.
            self.drive(0.2, 0.0)

    def on_result(self, message):
        self.results.append(json.loads(message.data) | {"pose": self.chassis.pose})

    def on_stop(self, request, response):
        self.stop_calls.append(request.e_stop_on)
        self.settings["wheels_enabled"], response.success = not request.e_stop_on, True
        return response

    def on_velocity(self, message):
        if isinstance(message, TwistStamped):
            if abs(message.header.stamp.sec - time.time() - self.settings["clock"]) > 10:
                return  # As ros2_control's diff_drive_controller drops a command that is old by its clock.
            message = message.twist
        self.drive(message.linear.x, message.angular.z)

    def drive(self, speed, turn_speed):
        if self.sprung and not speed:
            self.latencies.append(time.monotonic() - self.sprung)
            self.sprung = None
        if not (speed or turn_speed):
            self.settings["odom"] = True
        self.commands.append((speed, turn_speed))
        self.chassis.gain = 0.95 if self.settings["wheels_enabled"] and not self.settings["stuck"] else 0.0
        self.chassis.command(time.monotonic(), speed, turn_speed)

    def publish_base(self):
        self.chassis.advance(time.monotonic())
        settings, (x, y, yaw) = self.settings, self.chassis.pose
        header = self.header("odom", settings["clock"])
        found = (
            [HazardDetection(type=getattr(HazardDetection, settings["hazard"]))] if settings["hazard"] else []
        )
        self.hazards.publish(HazardDetectionVector(header=header, detections=found))
        self.dock.publish(DockStatus(header=header, is_docked=settings["docked"]))
        self.wheels.publish(WheelStatus(header=header, wheels_enabled=settings["wheels_enabled"]))
        if settings["pendant"] is not None:
            self.pendant = self.pendant or self.node.create_publisher(Bool, "estop", 10)
            self.pendant.publish(Bool(data=settings["pendant"]))
        if not settings["odom"]:
            return
        odom = Odometry(header=header, child_frame_id="base_link")
        odom.pose.pose.position.x, odom.pose.pose.position.y = float(x + settings["slip"]), float(y)
        odom.pose.pose.orientation = turned(yaw)
        odom.twist.twist.linear.x, odom.twist.twist.angular.z = self.chassis.velocity
        self.odom.publish(odom)
        links = [self.link("odom", "base_link", (x + settings["slip"], y, 0), turned(yaw))]
        if origin := settings["map"]:
            links.append(self.link("map", "odom", (*origin[:2], 0), turned(origin[2])))
        self.tf.publish(TFMessage(transforms=links))

    def publish_camera(self):
        header, pixels = self.header(OPTICAL), self.camera.width * self.camera.height
        if self.settings["color"]:
            self.send("color", header, "rgb8", 3, self.views.get("rgb") or self.paint(pixels))
        if not self.settings["depth"]:
            return
        if self.settings["ambush"]:
            springs = self.chassis.commanded[0] > 0.1
            data = self.views.get(springs) or self.views.setdefault(springs, self.fixed_view(springs))
            data[0] ^= springs  # A millimetre in one pixel, or a box that keeps pace is a frozen picture.
            self.sprung = (self.sprung or time.monotonic()) if springs else None
        else:
            pose, noise = self.settings["held_at"] or self.chassis.pose, self.settings["noise"]
            depth = self.camera.millimetres(pose, WALLS + self.settings["boxes"])
            depth += (depth > 0) * np.random.default_rng().integers(
                noise + 1, size=depth.shape, dtype=np.uint16
            )
            data = array.array("B", (depth * (not self.settings["covered"])).tobytes())
        self.send("aligned_depth_to_color", header, "16UC1", 2, data)
        self.count("frames")

    def publish_map(self, west, south, east, north):
        """20 m square about the frame's origin, in cells of 0.1 m."""
        y, x = np.mgrid[:200, :200] * 0.1 - 9.95
        cells = 100 * ((x > west) & (x < east) & (y > south) & (y < north))
        grid = OccupancyGrid(header=self.header("map"), data=array.array("b", cells.ravel().tolist()))
        grid.info.resolution, grid.info.width, grid.info.height = 0.1, 200, 200
        grid.info.origin.position.x = grid.info.origin.position.y = -10.0
        self.map = self.node.create_publisher(OccupancyGrid, "map", LATCHED)
        self.map.publish(grid)

    def publish_scan(self):
        if not self.settings["scan"]:
            return
        pose, boxes = self.chassis.pose, WALLS + self.settings["boxes"] + self.settings["beside_the_camera"]
        ranges = lidar_ranges(
            pose, [*boxes, box_ahead(pose, 0.14, half=0.005, left=0.05)], -0.04, math.pi / 2
        )
        ranges += np.random.default_rng().normal(0, 0.003, len(ranges)).astype(np.float32)
        scan = LaserScan(header=self.header("rplidar_link"), range_min=0.15, range_max=12.0)
        scan.angle_min, scan.angle_max, scan.angle_increment = map(math.radians, (-180, 179, 1))
        scan.ranges = array.array("f", ranges.tobytes())
        self.scans.publish(scan)

    def paint(self, pixels):
        grey = np.linspace(60, 200, pixels) + 50 * self.settings["striped"] * (np.arange(pixels) // 8 % 2)
        self.views["rgb"] = array.array("B", np.repeat(grey, 3).astype(np.uint8).tobytes())
        return self.views["rgb"]

    def fixed_view(self, with_box):
        """The aisle has no end in range, or a view that never nears it would rightly count as frozen."""
        aisle = [[-9, 0.6, 19, 1, 0, 2], [-9, -1, 19, -0.6, 0, 2]]
        # Its foot is nearest, and has floor behind it. So the controller sees it go, and keeps straight.
        box = [box_ahead((0, 0, 0), 0.8, half=0.2), box_ahead((0, 0, 0), 0.77, half=0.21, top=0.15)]
        boxes = aisle + box * with_box
        return array.array("B", self.camera.millimetres((0, 0, 0), boxes).tobytes())

    def send(self, name, header, encoding, depth, data):
        width, height, focal = self.camera.width, self.camera.height, self.camera.focal
        images, infos = self.images[name]
        k = [focal, 0.0, (width - 1) / 2, 0.0, focal, (height - 1) / 2, 0.0, 0.0, 1.0]
        p = [*k[:3], 0.0, *k[3:6], 0.0, *k[6:], 0.0]
        image = Image(header=header, width=width, height=height, encoding=encoding, step=depth * width)
        image.data = data
        images.publish(image)
        infos.publish(
            CameraInfo(header=header, width=width, height=height, k=k, p=p, distortion_model="plumb_bob")
        )

    def answer(self, changes):
        if goal := changes.pop("goal", None):
            while self.goals.get_subscription_count() < 1 + (self.settings["namespace"] == "/"):
                time.sleep(0.01)  # Our own subscription to /goal_pose counts too.
            message = PoseStamped(header=self.header(goal[2]))
            message.pose.position.x, message.pose.position.y = map(float, goal[:2])
            self.goals.publish(message)
        if text := changes.pop("instruction", None):
            while not self.instructions.get_subscription_count():
                time.sleep(0.01)
            self.instructions.publish(String(data=text))
        if text := changes.pop("command", None):
            self.strays.publish(String(data=text))
        if text := changes.pop("intent", None):
            while not self.intents.get_subscription_count():
                time.sleep(0.01)
            self.intents.publish(String(data=text))
        if "estop" in changes:
            self.estop.publish(Bool(data=changes["estop"]))
        self.settings |= changes
        self.chassis.advance(time.monotonic())
        return {
            "pose": self.chassis.pose,
            "velocity": self.chassis.velocity,
            "commanded": self.chassis.commanded,
            "commands": len(self.commands),
            "commands_to_move": sum(map(any, self.commands)),
            "fastest": [max((abs(command[part]) for command in self.commands), default=0) for part in (0, 1)],
            "results": self.results,
            "clearance": self.clearance,
            "has_odom": self.settings["odom"],
            "odom_readers": self.odom.get_subscription_count(),
            "stop_calls": self.stop_calls,
            "latencies": self.latencies,
            "drivers": self.node.count_publishers("cmd_vel"),
            **self.counts,
        }


def turned(yaw):
    return Quaternion(z=math.sin(yaw / 2), w=math.cos(yaw / 2))


def main():
    rclpy.init()
    robot, executor = StandIn(json.loads(sys.argv[1])), SingleThreadedExecutor()
    executor.add_node(robot.node)
    reader = threading.Thread(target=lambda: [robot.requests.put(line) for line in sys.stdin], daemon=True)
    reader.start()
    while reader.is_alive():
        executor.spin_once()  # Its timers end each wait.
        while not robot.requests.empty():
            print(json.dumps(robot.answer(json.loads(robot.requests.get()))), flush=True)
    signal.alarm(5)  # Fast DDS can spin for ever as it leaves.
    robot.node.destroy_node()
    rclpy.shutdown()
    os._exit(0)  # Freeing every module costs more than a second of its work.


if __name__ == "__main__":
    main()
