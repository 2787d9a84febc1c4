"""Repeating the proof of a world's tasks, and checking its movers' routes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import shapely

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.protocol import Protocol
from industrynav_ros.sim.naive import naive_solver
from industrynav_ros.sim.proof import Solution, shortest_length, solve
from industrynav_ros.sim.routes import route_problems, trip_problems
from industrynav_ros.sim.simulator import Simulator
from industrynav_ros.world.model import Difficulty, Kind, Task, World
from industrynav_ros.world.obstacles import obstacles

MAX_ROUTE_PROBLEMS = 100
"""A heap of movers has millions, and would make every proof slow."""
_MOTION = {"stride", "turn_deg", "goal_radius", "step_duration", "body", "movers"}


@dataclass(frozen=True)
class TaskCheck:
    """`steps` and `length` are what the proof finds now, and None where it finds no route."""

    id: str
    difficulty: Difficulty | None
    distance: float
    steps: int | None
    length: float | None
    problems: tuple[str, ...]


@dataclass(frozen=True)
class WorldCheck:
    tasks: tuple[TaskCheck, ...]
    problems: tuple[str, ...]
    """Those of the routes, and those of every task."""
    kind: Kind


def check_world(world: World, protocol: Protocol) -> WorldCheck:
    found = trip_problems(world) if world.kind == "city" else route_problems(world, protocol)
    of_routes = tuple(islice(found, MAX_ROUTE_PROBLEMS))
    if next(found, None):
        return WorldCheck((), (*of_routes, "There are more. Mend these, and check again."), world.kind)
    tasks = tuple(_check_task(world, protocol, task) for task in world.tasks)
    of_tasks = [f"Task {task.id}: {problem}" for task in tasks for problem in task.problems]
    return WorldCheck(tasks, (*of_routes, *of_tasks), world.kind)


def require_goal(world: World, protocol: Protocol, task: Task) -> None:
    """Raise InputError unless the goal is on the open floor, and away from the start."""
    (x, y), (west, south, east, north) = task.goal, world.bounds
    goal = f"In {world.name}, the goal ({x:g}, {y:g}) of task {task.id}"
    if not (west <= x <= east and south <= y <= north):
        raise InputError(f"{goal} is outside the floor, x {west:g} to {east:g} and y {south:g} to {north:g}.")
    found = obstacles(world, protocol.body.height)
    if len(hits := found.tree.query(shapely.Point(x, y), "within")):
        label = world.things[found.things[hits.min()]].asset.label
        raise InputError(f"{goal} lies inside a {label}. Move it onto open floor.")
    if task.start.distance_to(task.goal) <= protocol.goal_radius:
        raise InputError(f"{goal} is within goal_radius of the start. Move it, or lower goal_radius.")


def has_own_rules(world: World, protocol: Protocol) -> bool:
    """Whether the body and the movers move as they did when the world's tasks were proved."""
    return protocol.model_dump(include=_MOTION) == world.rules().model_dump(include=_MOTION)


def _check_task(world: World, protocol: Protocol, task: Task) -> TaskCheck:
    simulator, distance = Simulator(world, protocol), round(task.start.distance_to(task.goal), 2)
    try:
        simulator.reset(task.start)
        require_goal(world, protocol, task)
    except InputError as error:
        return TaskCheck(task.id, task.difficulty, distance, None, None, (str(error),))
    length = shortest_length(world, protocol, task.start, task.goal)
    if (solution := solve(world, protocol, task.start, task.goal)) is None:
        return TaskCheck(task.id, task.difficulty, distance, None, length, (_unsolved(protocol, length),))
    problems = list(_replay(simulator, task, solution))
    if has_own_rules(world, protocol):
        problems += _stale_claims(world, protocol, task, solution.steps, length)
    return TaskCheck(task.id, task.difficulty, distance, solution.steps, length, tuple(problems))


def _unsolved(protocol: Protocol, length: float | None) -> str:
    if length is None:
        return f"No strides of {protocol.stride:g} m lead from the start to the goal. Move one of them."
    return (
        f"No route of at most {protocol.max_steps} steps keeps clear of the structure and the movers. "
        "Move the start or the goal."
    )


def _replay(simulator: Simulator, task: Task, solution: Solution) -> Iterator[str]:
    for step, action in enumerate(solution.actions):
        for contact in simulator.step(action).truth.contacts:
            yield f"The proved route touches a {contact.label} in step {step}."
    if simulator.pose.distance_to(task.goal) > simulator.protocol.goal_radius:
        yield "The proved route does not end at the goal."


def _stale_claims(
    world: World, protocol: Protocol, task: Task, steps: int, length: float | None
) -> Iterator[str]:
    if task.optimal_steps not in (None, steps):
        yield f"optimal_steps is {task.optimal_steps}, but the proof takes {steps}. Correct it."
    if task.optimal_length is not None and length is not None and abs(task.optimal_length - length) > 0.01:
        yield f"optimal_length is {task.optimal_length:g}, but the shortest path is {length:g} m. Correct it."
    if task.difficulty not in (None, "easy") and (
        policy := naive_solver(world, protocol, task.start, task.goal)
    ):
        yield f"It is graded {task.difficulty}, but {policy} solves it. Grade it easy."
