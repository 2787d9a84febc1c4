"""The CPU time of a control tick with 640 x 480 depth, and at ten times the floor area or the movers.

A tick is all that the controller is asked in one period: odometry and a velocity, in every second tick a
depth image and a scan, and once a second a new target. The navigator gives the targets, and is not timed.
"""

import argparse
import math
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from results import show

from industrynav_ros import generate_world
from industrynav_ros.control.controller import PERIOD, Controller
from industrynav_ros.control.intents import Target, Waypoint
from industrynav_ros.control.motion import Velocity
from industrynav_ros.core.camera import Intrinsics
from industrynav_ros.core.pose import Point
from industrynav_ros.core.readings import DepthView, Odometry
from industrynav_ros.navigation.planners.navigator_route import RouteFinder
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.sim.continuous import ContinuousSimulator
from industrynav_ros.navigation.sim.motion import Twist
from industrynav_ros.navigation.sim.overview import occupancy
from industrynav_ros.navigation.sim.scan import scanner
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.file import load_world
from industrynav_ros.world.generate.warehouse import PAPER_SIZE
from industrynav_ros.world.model import Task, World

SEED = 300
RULES = Protocol.model_validate({"preset": "industrial", "movers": {"reactive": False, "shuffled": True}})
LENS = Intrinsics.from_fov(640, 480, math.pi / 2)


def crowded(world: World) -> World:
    """Ten of each mover, evenly spaced along its route."""
    movers = [
        replace(mover, offset=mover.offset + copy * mover.route.period / 10)
        for mover in world.movers
        for copy in range(10)
        if mover.route
    ]
    return replace(world, movers=tuple(movers))


def tick_times(world: World, task: Task, renderer: Renderer, seconds: float) -> list[float]:
    simulator = ContinuousSimulator(world, RULES, task.start)
    floor_map, limits = occupancy(simulator), RULES.drive.limits
    controller = Controller(RULES.body, limits)
    controller.set_map(floor_map)
    finder = RouteFinder(RULES.body, RULES.goal_radius, RULES.intents.reach)
    times = []
    for tick in range(round(seconds / PERIOD)):
        now, pose = simulator.time, simulator.pose
        velocity = Velocity(simulator.velocity.linear, simulator.velocity.angular)
        if pose.distance_to(task.goal) < RULES.goal_radius:
            break
        if tick % 2 == 0:
            _, depth = renderer.view(RULES.mount.optical_to_map(pose), LENS, simulator.movers)
            view, scan = DepthView(depth, LENS, RULES.mount), scanner(world).scan(pose, simulator.movers)
        waypoint = None if tick % 20 else finder.next_waypoint(now, pose, task.goal, view, scan, floor_map)

        began = time.thread_time()
        controller.add_odometry(now, Odometry(pose, *velocity))
        if tick % 2 == 0:
            controller.add_scan(now, scan)
            controller.add_depth(now, view)
        if isinstance(waypoint, Waypoint):
            controller.follow(now, Target(pose.carried(Point(waypoint.ahead, waypoint.left)).point))
        wanted = controller.step(now)
        times.append(time.thread_time() - began)

        simulator.tick(Twist(*limits.ramp(velocity, wanted, PERIOD)), PERIOD)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--seconds", type=float, default=30, help="of each of a world's four tasks")
    options = parser.parse_args()
    large = (round(PAPER_SIZE[0] * math.sqrt(10)), round(PAPER_SIZE[1] * math.sqrt(10)) + 1)
    with tempfile.TemporaryDirectory() as folder:
        plain = load_world(generate_world(Path(folder, "plain.yaml"), seed=SEED).path)
        wide = load_world(generate_world(Path(folder, "wide.yaml"), seed=SEED, size=large).path)
    figures = {}
    for name, world in {"plain": plain, "ten_times_area": wide, "ten_times_movers": crowded(plain)}.items():
        renderer = Renderer(world)
        times = np.concatenate([tick_times(world, task, renderer, options.seconds) for task in world.tasks])
        renderer.close()
        figures[f"{name}_mean_ms"] = 1000 * float(times.mean())
        figures[f"{name}_p99_ms"] = 1000 * float(np.percentile(times, 99))
    targets = {"10 ms": figures["plain_p99_ms"] <= 10}
    for name in ("area", "movers"):
        targets[f"twice that at ten times the {name}"] = (
            figures[f"ten_times_{name}_p99_ms"] <= 2 * figures["plain_p99_ms"]
        )
    show(figures, targets, options.json)


if __name__ == "__main__":
    main()
