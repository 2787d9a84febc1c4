"""Three robots for `doctor`: sound, sick and as unboxed. When stdin closes, it counts velocities heard."""

import math
import select
import sys

import numpy as np
import publishers as say
import rclpy
from geometry_msgs.msg import Twist, TwistStamped
from irobot_create_msgs.msg import DockStatus, HazardDetection, HazardDetectionVector, WheelStatus
from irobot_create_msgs.srv import EStop
from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import Image
from std_msgs.msg import Bool

COLOR, ALIGNED = "camera/camera/color/image_raw", "camera/camera/aligned_depth_to_color"
DEPTH, STILL = f"{ALIGNED}/image_raw", (0, 0, 0, 1)
LENS = ("camera_link", "optical", (0, 0, 0), say.OPTICAL)
PICTURE = np.zeros((48, 64, 3), np.uint8)
heard = []


def depth(above, pitch=0.0):
    return say.image(np.rint(1000 * say.floor_and_wall(64, 48, 40, above, pitch)).astype(np.uint16), "16UC1")


good, sick, stock, twin = map(say.Drivers, ("good", "sick", "stock", "sick/twin"))
for robot in (good, sick, stock):
    robot.stream("odom", say.odometry(), reliable=False)
for robot in (good, sick):
    robot.stream(f"{ALIGNED}/camera_info", say.camera_info(64, 48, 40))
    robot.stream("dock_status", DockStatus(is_docked=robot is sick), reliable=False)
    robot.send("estop", Bool(data=robot is sick), latched=True)
    robot.stream("wheel_status", WheelStatus(wheels_enabled=robot is good), reliable=False)
    robot.node.create_service(EStop, "e_stop", lambda request, response: heard.append(request) or response)

good.stream(DEPTH, depth(0.3))
good.stream(COLOR, say.image(PICTURE, "rgb8"))
good.stream("hazard_detection", HazardDetectionVector(), reliable=False)
good.stream("tf", say.transforms(("map", "odom", (1, 0, 0), STILL)))
hanging = ("base_link", "laser", (0.05, 0, 0.2), (1, 0, 0, 0))
camera = ("base_link", "camera_link", (0.1, 0, 0.3), STILL)
good.send("tf_static", say.transforms(camera, LENS, hanging), latched=True)
good.stream("scan", say.laser_scan([1.0 if beam == 270 else 5.0 for beam in range(360)]))
good.node.create_subscription(TwistStamped, "cmd_vel", heard.append, 1)

sick.skews = {"odom": -90 * 86400, DEPTH: -2}
twin.skews = {"/sick/odom": -90 * 86400}
twin.stream("/sick/odom", say.odometry(), reliable=False)
twin.stream("/sick/estop", Bool(data=False))
sick.stream(COLOR, say.image(PICTURE, "made_up"))
sick.stream("hazard_detection", HazardDetectionVector(detections=[HazardDetection(type=2)]))
sick.stream("tf_static", say.transforms(LENS, ("map", "shelf", (0, 0, 0), STILL)))
sick.stream("scan", say.laser_scan([0.202 if beam == 270 else 5.0 for beam in range(360)]))
sick.node.create_subscription(Odometry, "odom", lambda _: None, 1)
latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
sick.node.create_subscription(TwistStamped, "cmd_vel", heard.append, latched)
twin.node.create_publisher(TwistStamped, "/sick/cmd_vel", 1)

stock.node.create_publisher(Image, "oakd/rgb/preview/image_raw", 1)
stock.node.create_subscription(Twist, "cmd_vel_unstamped", heard.append, 1)

ticks = 0
while not select.select([sys.stdin], [], [], 1 / 15)[0]:
    if ticks % 15 == 0:
        sick.send(DEPTH, depth(0.5, math.radians(10)))
    for robot in (good, sick, stock, twin):
        robot.tick()
    if ticks == 0:
        print("ready", flush=True)
    ticks += 1
for robot in (good, sick, stock):
    rclpy.spin_once(robot.node, timeout_sec=0.05)
print(len(heard))
