"""Repeating the proof of a world's tasks, and checking its movers' routes."""

from collections.abc import Iterator
from dataclasses import dataclass

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.protocol import Protocol
from industrynav_ros.sim.naive import naive_solver
from industrynav_ros.sim.proof import Solution, shortest_length, solve
from industrynav_ros.sim.routes import route_problems
from industrynav_ros.sim.simulator import Simulator
from industrynav_ros.world.model import Difficulty, Task, World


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


def check_world(world: World, protocol: Protocol) -> WorldCheck:
    tasks = tuple(_check_task(world, protocol, task) for task in world.tasks)
    of_tasks = [f"Task {task.id}: {problem}" for task in tasks for problem in task.problems]
    return WorldCheck(tasks, (*route_problems(world, protocol), *of_tasks))


def _check_task(world: World, protocol: Protocol, task: Task) -> TaskCheck:
    simulator, distance = Simulator(world, protocol), round(task.start.distance_to(task.goal), 2)
    try:
        simulator.reset(task.start)
    except InputError as error:
        return TaskCheck(task.id, task.difficulty, distance, None, None, (str(error),))
    length = shortest_length(world, protocol, task.start, task.goal)
    if (solution := solve(world, protocol, task.start, task.goal)) is None:
        return TaskCheck(task.id, task.difficulty, distance, None, length, (_unsolved(protocol, length),))
    problems = list(_replay(simulator, task, solution))
    if _is_default(world, protocol):
        problems += _stale_claims(world, protocol, task, solution.steps, length)
    return TaskCheck(task.id, task.difficulty, distance, solution.steps, length, tuple(problems))


def _is_default(world: World, protocol: Protocol) -> bool:
    """Whether these are the rules under which the world's file states its figures."""
    motion = {
        "max_steps",
        "stride",
        "turn_deg",
        "goal_radius",
        "step_duration",
        "stop_is_final",
        "body",
        "movers",
    }
    return protocol.model_dump(include=motion) == world.rules().model_dump(include=motion)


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
