"""The camera's stop rules in generated warehouses, in simulated time and without ROS.

A robot wanders among the movers, and every stop by those rules is false. Then one fault is put in, which
must stop it. The safety monitor of a `loaded` drive gets its frames and odometry late and unevenly.
"""

import argparse
import logging
import math
import sys
from collections import Counter, deque
from collections.abc import Iterator
from itertools import cycle, product

import numpy as np
from results import show

from industrynav_ros.control.actions import Action, Cause
from industrynav_ros.control.intents import Intent, Waypoint
from industrynav_ros.control.stops import Stop
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Pose
from industrynav_ros.core.readings import Contacts, DepthView, Odometry, Sample
from industrynav_ros.navigation.payloads import ActionResult, Command
from industrynav_ros.navigation.sim.flaws import DepthNoise
from industrynav_ros.navigation.topics import SCAN
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.robot.controller import VIEW_PERIOD, RobotController, thinned
from industrynav_ros.robot.drivers import load_drivers
from industrynav_ros.robot.gate import VelocityGate
from industrynav_ros.robot.monitor import RobotMonitor
from industrynav_ros.robot.orders import Order, target_of
from industrynav_ros.robot.realtime.base import BUMPER, ODOM, WheeledBase
from industrynav_ros.robot.realtime.settings import LiveSettings
from industrynav_ros.robot.settings import RobotSettings
from industrynav_ros.robot.steps import StepRunner
from industrynav_ros.world.file import build_world
from industrynav_ros.world.generate.layouts import LAYOUTS
from industrynav_ros.world.generate.warehouse import SMALLEST, generate_warehouse
from industrynav_ros.world.model import World

TICK, TICKS_A_FRAME = 1 / 30, 2
FLAWS = {"clean": {}, "flawed": {"noise": 0.003, "holes": 0.05, "delay": 0.05, "drift": 0.02}}
FAULTS = {
    "depth_frozen": {Stop.STALE_DEPTH},
    "color_frozen": {Stop.STALE_COLOR},
    "wheels_spin": {Stop.STALL, Stop.STALE_DEPTH, Stop.STALE_COLOR},
}
"""What must stop the robot. In a stream without noise, a view at rest is a repeated picture."""
LONGEST_NAP, NAPS_A_SECOND = 0.4, 1.0
FAULT_ACTIONS = 8
DRIVERS = load_drivers("sim")


class Warnings(logging.Handler):
    """Each finding of the camera's rules is a warning."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.said: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.said.append(record.getMessage())


class Drive:
    """The simulator's base and camera, wired to the rules of `robot`."""

    def __init__(self, world: World, renderer: Renderer, sim: LiveSettings, is_loaded: bool) -> None:
        settings = RobotSettings(drivers=("sim",))
        protocol = self._protocol = settings.as_evaluation(DRIVERS).protocol
        self._renderer, self._sim, self._is_loaded = renderer, sim, is_loaded
        self._mount = sim.protocol.mount
        self._random = np.random.default_rng(sim.seed)
        self._plant, self._noise_model = self._placed(world), DepthNoise(sim.noise, sim.holes, sim.seed)
        self._gate, self._controller = (
            VelocityGate(DRIVERS.base, settings.safety),
            RobotController(DRIVERS, settings.safety),
        )
        self._base, self._requested = StepRunner(self._gate, protocol), self._gate.request
        self._view_due = 0.0
        self._monitor = RobotMonitor(protocol, DRIVERS, settings.safety)
        self._queues: dict[str, deque] = {"odom": deque(), "camera": deque(), "scan": deque()}
        self._taken_at = dict.fromkeys(self._queues, 0.0)
        self._late_until = dict.fromkeys([*self._queues, "monitor"], 0.0)
        self._ticks, self._held, self._rgb, self._depth = 0, None, None, None
        self._contacts = Contacts()
        self.fault: str | None = None
        self.metres = self.radians = 0.0
        for _ in range(30):
            self._tick()
        self._begin()

    @property
    def time(self) -> float:
        return self._ticks * TICK

    def wander(self) -> Iterator[Stop | None]:
        """How each step ended. It drives on by strides and on arcs, and turns where it cannot."""
        stop = None
        while True:
            turn = (Action.TURN_LEFT, Action.TURN_RIGHT)[self._random.random() < 0.3]
            onward = (Action.FORWARD, Waypoint(2.0, self._random.uniform(-2, 2)))[self._random.random() < 0.6]
            result = self.do(turn if stop or self._random.random() < 0.15 else onward)
            yield result.stop
            stop = result.stop or result.drive.status.is_refusal
            if result.ends_episode:
                self._begin()

    def do(self, intent: Intent) -> ActionResult:
        pose = self._gate.odometry.pose
        target = target_of(intent, pose, None, self._protocol, DRIVERS.base.limits)
        self._base.obey(Order(Command(0, intent, intent, Cause.PLANNER), pose, target), self.time)
        while not (result := self._base.take_result()):
            self._tick()
        return result

    def _begin(self) -> None:
        self._monitor.end()
        self._monitor.begin()
        self._base.begin(self.time)
        self._base.take_result()

    def _placed(self, world: World) -> WheeledBase:
        west, south, east, north = world.bounds
        while True:
            x, y, yaw = self._random.uniform((west, south, -math.pi), (east, north, math.pi))
            try:
                return WheeledBase(world, Pose(x, y, yaw if self._sim.seed % 3 else 0.0), self._sim)
            except InputError:
                continue

    def _tick(self) -> None:
        self._ticks += 1
        self._plant.advance(TICK)
        posts, now = dict(self._plant.posts()), self.time
        motion = posts[ODOM]
        self.metres += abs(motion.speed) * TICK
        self.radians += abs(motion.turn_speed) * TICK
        odometry = Odometry(motion.pose, motion.speed, motion.turn_speed)
        self._queues["odom"].append((now, sample := Sample(odometry, round(now * 1e9), "odom", now)))
        self._gate.sense(sample)
        self._controller.sense(sample)
        if self._ticks % TICKS_A_FRAME == 0:
            self._queues["camera"].append((now, self._plant.snapshot()))
        if SCAN in posts:
            self._queues["scan"].append((now, posts[SCAN]))
            self._controller.see_scan(Sample(posts[SCAN], sample.stamp, "lidar", now))
        if not self._is_late("monitor"):
            self._contacts = Contacts(bumper=posts[BUMPER])
            self._run_monitor()
        if self._gate.request is not self._requested:
            self._requested = self._gate.request
            self._controller.obey(self._requested, now)
        if self._ticks % 3 and (steering := self._controller.step(now)):  # Twenty times a second.
            self._gate.steer(now, steering)
        if velocity := self._base.step(now):
            self._plant.command(*velocity)

    def _is_late(self, what: str) -> bool:
        if self._is_loaded and self._random.random() < NAPS_A_SECOND * TICK:
            self._late_until[what] = self.time + LONGEST_NAP * self._random.random() ** 2
        return self.time < self._late_until[what]

    def _run_monitor(self) -> None:
        """Like the node, it takes only the newest of each stream, in either order."""
        for name in self._random.permutation(list(self._queues)):
            queue, newest = self._queues[name], None
            due = -math.inf if self._is_late(name) else self.time - self._sim.delay
            while queue and queue[0][0] <= due:
                self._taken_at[name], newest = queue.popleft()
            if newest:
                {"odom": self._monitor.sense, "camera": self._look, "scan": self._scan}[name](newest)
        self._say()

    def _age(self, name: str) -> float:
        return self.time - self._sim.delay - self._taken_at[name]

    def _scan(self, scan) -> None:
        self._monitor.see_scan(scan, age=self._age("scan"))

    def _say(self, _is_whole: bool = True) -> None:
        ages = map(self._age, ("camera", "odom", "scan"))
        self._gate.hear(self.time, self._monitor.clearance(self._contacts, *ages))

    def _look(self, shot) -> None:
        if self.fault != "wheels_spin":
            self._held = shot.optical_to_map
        rgb, depth = self._renderer.view(self._held, self._sim.intrinsics, shot.movers)
        if self.fault != "depth_frozen":
            self._depth = self._noise_model.applied(depth)
        if self.fault != "color_frozen":
            self._rgb = rgb
        self._monitor.look(DepthView(self._depth, self._sim.intrinsics, self._mount), self._say)
        if (taken := self._taken_at["camera"]) >= self._view_due:
            view = thinned(DepthView(self._depth, self._sim.intrinsics, self._monitor.mount))
            self._controller.see_view(taken, view, self._monitor.hazards())
            self._view_due = taken + VIEW_PERIOD
        self._monitor.see_color(self._rgb)


def drives(options: argparse.Namespace) -> Iterator[tuple[str, Drive]]:
    seed = options.seed
    for _, layout in zip(range(options.worlds), cycle(LAYOUTS)):
        world = build_world(generate_warehouse(layout, seed, SMALLEST))
        renderer = Renderer(world)
        for flaws, is_loaded in product(FLAWS, (False, True)):
            size = {"width": options.width, "height": options.width * 3 // 4}
            sim = LiveSettings(seed=(seed := seed + 1), **size, **FLAWS[flaws])
            yield f"{world.name} {flaws}{' loaded' * is_loaded}", Drive(world, renderer, sim, is_loaded)
        renderer.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--worlds", type=int, default=12, help="Each gets four drives.")
    parser.add_argument("--actions", type=int, default=30, help="Of a drive, before its fault.")
    parser.add_argument("--width", type=int, default=320)
    parser.add_argument("--seed", type=int, default=5000)
    options = parser.parse_args()
    logging.getLogger("industrynav_ros").addHandler(warnings := Warnings())
    totals: Counter[str] = Counter(drives=0, false_stops=0, faults_missed=0)
    metres: dict[str, list[float]] = {fault: [] for fault in FAULTS}
    for (name, drive), fault in zip(drives(options), cycle(FAULTS)):
        actions = drive.wander()
        stops = Counter(str(next(actions)) for _ in range(options.actions))
        totals.update(drives=1, false_stops=len(warnings.said), metres=drive.metres, seconds=drive.time)
        print(name, dict(stops), *warnings.said, end=" ", file=sys.stderr)
        drive.fault, start = fault, drive.metres
        warnings.said.clear()
        # A stream that is merely late has the same cause, but no warning.
        is_caught = any(next(actions) in FAULTS[fault] and warnings.said for _ in range(FAULT_ACTIONS))
        totals.update(faults_missed=not is_caught)
        metres[fault] += [drive.metres - start] * is_caught
        print(
            fault, "caught" if is_caught else "MISSED", f"after {drive.metres - start:.2f} m", file=sys.stderr
        )
        warnings.said.clear()
    figures = dict(totals)
    for fault, covered in metres.items():
        if covered:
            figures |= {f"{fault}_median_m": float(np.median(covered)), f"{fault}_most_m": max(covered)}
    show(
        figures,
        {"no false stop": not totals["false_stops"], "every fault caught": not totals["faults_missed"]},
        options.json,
    )


if __name__ == "__main__":
    main()
