"""A simulated differential drive with a bumper and a lidar, and the topics that its drivers would publish."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from industrynav_ros.control.motion import towards
from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.pose import Pose
from industrynav_ros.messages import spatial
from industrynav_ros.messages.description import robot_description
from industrynav_ros.messages.displays import MoverBox
from industrynav_ros.messages.topic import Post, Topic, flag_topic
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.sim.continuous import LONGEST_TICK, ContinuousSimulator
from industrynav_ros.navigation.sim.flaws import WheelOdometry
from industrynav_ros.navigation.sim.motion import Twist
from industrynav_ros.navigation.sim.overview import mover_boxes, occupancy
from industrynav_ros.navigation.sim.scan import scanner, sensor_links
from industrynav_ros.navigation.sim.simulator import Simulator
from industrynav_ros.navigation.sim.structure import structure
from industrynav_ros.robot.realtime.settings import LiveSettings
from industrynav_ros.robot.realtime.stream import TF, Snapshot
from industrynav_ros.world.contacts import Contact
from industrynav_ros.world.geometry import place
from industrynav_ros.world.model import Task, World

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class BaseMotion:
    pose: Pose
    speed: float
    turn_speed: float
    origin: Pose | None = None
    """Where `odom` lies in `map`, if that changes."""


def _odometry(stamp: int, motion: BaseMotion) -> Any:
    linear, angular = (motion.speed, 0.0, 0.0), (0.0, 0.0, motion.turn_speed)
    return spatial.odometry_message(stamp, spatial.pose_message(motion.pose), linear, angular)


ODOM = Topic[BaseMotion](topics.ODOM.name, topics.ODOM.type, _odometry)
BUMPER = flag_topic("bumper")
TOP_SPEED = Twist(2.0, 4.0)
ACCELERATION = Twist(2.5, 10.0)
SCAN_RATE = 20.0
AT_FAULT = "The robot drove into it."
BUMPER_HOLD = 0.25
"""Seconds that the bumper stays pressed, since a mover that walks into it touches for an instant only."""
ROOM_AHEAD = 3.0
"""Metres of open floor before the default start, where the world has such a task."""


def chosen_task(world: World, settings: LiveSettings) -> Task | None:
    """The task whose start the body takes. None if the settings give a start of their own."""
    if settings.start is not None:
        return None
    if not world.tasks:
        raise InputError(f"{world.name} has no task to start at. Give --start X,Y,YAW.")
    if settings.task is None:
        tasks = sorted(world.tasks, key=lambda task: _faces_an_obstacle(world, task, settings))
        return next((task for task in tasks if _is_left_alone(world, task, settings)), tasks[0])
    for task in world.tasks:
        if settings.task.lower() in (task.id.lower(), f"{world.name}-{task.id}".lower()):
            return task
    raise InputError(unknown("task", settings.task, [task.id for task in world.tasks]))


def _faces_an_obstacle(world: World, task: Task, settings: LiveSettings) -> bool:
    """Whether the structure is in the way of a first drive, which usually goes straight ahead."""
    start, heading = np.array([place(task.start)]), np.exp([1j * task.start.yaw])
    free = structure(world, settings.body.height).free_travel(
        start, heading, ROOM_AHEAD, settings.body.radius
    )
    return bool(free[0] < ROOM_AHEAD)


def _is_left_alone(world: World, task: Task, settings: LiveSettings) -> bool:
    """Whether no mover touches the task's start for five minutes, as a robot may wait there so long."""
    simulator = Simulator(world, settings.protocol)
    simulator.reset(task.start, settings.seed)
    return not any(simulator.drive(Twist(), 30.0).contacts for _ in range(10))


class WheeledBase:
    def __init__(self, world: World, start: Pose, settings: LiveSettings) -> None:
        self._settings = settings
        self.simulator = ContinuousSimulator(world, settings.protocol, start, settings.seed)
        self._wheels = WheelOdometry(self.simulator.pose, settings.drift, settings.seed)
        self._wanted = Twist()
        self._commanded_at = self._touched_at = self._posted_at = -math.inf
        self._scanner, self._is_scan_due = scanner(world), True
        self._was_at_fault = False

    def command(self, linear: float, angular: float) -> None:
        """Take a `cmd_vel`. A velocity that is not a number stops the base."""
        is_number = math.isfinite(linear) and math.isfinite(angular)
        limited = Twist(towards(0.0, linear, TOP_SPEED.linear), towards(0.0, angular, TOP_SPEED.angular))
        self._wanted, self._commanded_at = limited if is_number else Twist(), self.simulator.time

    def advance(self, dt: float) -> None:
        steps, sweeps = math.ceil(dt / LONGEST_TICK), self._sweeps()
        for _ in range(steps):
            self._step(dt / steps)
        self._is_scan_due = self._sweeps() > sweeps

    def latched_posts(self) -> list[Post]:
        settings = self._settings
        on_map = [spatial.ODOM_ON_MAP] if settings.localized and not settings.drift else []
        floor: list[Post] = [(topics.MAP, occupancy(self.simulator))] if settings.localized else []
        links = sensor_links(settings.protocol.mount)
        description = robot_description(settings.body, links)
        return [(topics.TF_STATIC, [*on_map, *links]), (topics.DESCRIPTION, description), *floor]

    def posts(self) -> list[Post]:
        origin = self._wheels.origin() if self._settings.localized and self._settings.drift else None
        motion = BaseMotion(
            self._wheels.pose, self.simulator.velocity.linear, self.simulator.velocity.angular, origin
        )
        links = [spatial.planar_link(spatial.ODOM, spatial.BASE, motion.pose)]
        if origin:
            links.append(spatial.planar_link(spatial.MAP, spatial.ODOM, origin))
        posts: list[Post] = [(TF, links), (ODOM, motion), (BUMPER, self._is_pressed())]
        simulator = self.simulator
        # An instant that is asked for again is that of a pause, which whoever joins must get whole.
        if self._is_scan_due or simulator.time == self._posted_at:
            posts.append((topics.SCAN, self._scanner.scan(simulator.pose, simulator.movers)))
        self._posted_at = simulator.time
        return posts

    def snapshot(self) -> Snapshot:
        simulator = self.simulator
        return Snapshot(simulator.protocol.mount.optical_to_map(simulator.pose), simulator.movers)

    def boxes(self) -> Sequence[MoverBox] | None:
        return mover_boxes(self.simulator) if self._settings.localized else None

    def _sweeps(self) -> int:
        return math.floor(round(self.simulator.time * SCAN_RATE, 6))

    def _step(self, dt: float) -> None:
        before = self.simulator.pose
        contact = self.simulator.tick(self._accelerated(dt), dt)
        self._wheels.follow(self.simulator.pose)
        if contact:
            self._touch(contact, before)

    def _accelerated(self, dt: float) -> Twist:
        is_stale = self.simulator.time - self._commanded_at >= (self._settings.command_timeout or math.inf)
        wanted, now = Twist() if is_stale else self._wanted, self.simulator.velocity
        return Twist(
            towards(now.linear, wanted.linear, ACCELERATION.linear * dt),
            towards(now.angular, wanted.angular, ACCELERATION.angular * dt),
        )

    def _touch(self, contact: Contact, at: Pose) -> None:
        if not self._is_pressed():
            self._was_at_fault = False
        if not self._is_pressed() or (contact.at_fault and not self._was_at_fault):
            blame = f" {AT_FAULT}" if contact.at_fault else ""
            log.info("Bumper: %s, at (%.2f, %.2f).%s", contact.label.replace("_", " "), at.x, at.y, blame)
        self._was_at_fault |= bool(contact.at_fault)
        self._touched_at = self.simulator.time

    def _is_pressed(self) -> bool:
        return self.simulator.time - self._touched_at < BUMPER_HOLD
