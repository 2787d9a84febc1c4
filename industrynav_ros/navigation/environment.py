"""The simulator as a Gymnasium environment."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import lru_cache, partial
from pathlib import Path
from typing import Annotated, Any, Literal

import gymnasium
import numpy as np
from gymnasium import spaces
from pydantic import BeforeValidator, model_validator

from industrynav_ros.control.actions import Action
from industrynav_ros.core.camera import MAX_DEPTH, Rgb
from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.fields import Goal, Start
from industrynav_ros.core.pose import bearing
from industrynav_ros.core.schema import Schema, validate
from industrynav_ros.core.settings_files import listed
from industrynav_ros.navigation.environment_arguments import (
    instruction_letters,
    is_benchmark,
    observation_space,
    world_sources,
)
from industrynav_ros.navigation.metrics import score_episode, succeeded
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.rollout import Rollout
from industrynav_ros.navigation.settings import JobKinds
from industrynav_ros.navigation.signed_worlds import find_any_world, signed_world
from industrynav_ros.navigation.sim.fresh_tasks import PREFIX, fresh_task
from industrynav_ros.navigation.sim.job_proof import solve_job
from industrynav_ros.navigation.sim.proof import solve
from industrynav_ros.navigation.suite import OWN_TASK, episode_of, own_task
from industrynav_ros.render.pool import RendererPool, shared_world
from industrynav_ros.world.density import with_density
from industrynav_ros.world.model import Task, World

Arrays = dict[str, Any]
Info = dict[str, Any]

ACTIONS = (Action.FORWARD, Action.TURN_LEFT, Action.TURN_RIGHT, Action.STOP)
STEP_PENALTY, COLLISION_PENALTY, BREACH_PENALTY, SUCCESS_REWARD = 0.05, 1.0, 1.0, 10.0
_INTEGER = int | np.integer
_FARTHEST = np.array(MAX_DEPTH, np.float32)
# The environments of a process share renderers, and a reset seldom has to load one.
_KEPT_WORLDS = 12
_renderers = RendererPool(spare=_KEPT_WORLDS)


class ResetOptions(Schema):
    world: str | Path | None = None
    task: str | None = None
    start: Start | None = None
    """The paper's teleport: x, y and yaw in degrees, as on the command line."""
    goal: Goal | None = None


class _Arguments(Schema):
    sensors: Annotated[tuple[Literal["rgb", "depth"], ...], BeforeValidator(listed)]
    tasks: Literal["fresh", "stored"] | None
    jobs: JobKinds

    @model_validator(mode="after")
    def _has_one_observation_space(self) -> "_Arguments":
        if "point" in self.jobs and len(self.jobs) > 1:
            raise ValueError("jobs: Observations have either a goal or an instruction. Leave out point.")
        if "point" not in self.jobs and self.tasks == "fresh":
            raise ValueError("tasks: Jobs in words are never fresh. For more of them, use more worlds.")
        return self


class NavigationEnv(gymnasium.Env[Arrays, np.integer[Any]]):
    """The benchmark's simulator and rules, registered as `IndustryNav-v0`.

    Args:
        worlds: A number of generated training worlds, "benchmark", or a list of names and files.
        sensors: The images of an observation: "rgb", "depth", both or neither. Colour that nobody asks for is
            not drawn.
        tasks: "fresh" for a new start and goal at every reset, or "stored" for those in the world's file. It
            is "stored" for the benchmark, and otherwise "fresh".
        jobs: "point", or kinds of job in words. Then an observation has an `instruction`, and neither it nor
            the reward nor `info` says where the goal is.
        render_mode: With "rgb_array", `render()` returns the camera's image.
        **settings: Settings of the protocol. `image_size` is 256 unless given.

    Raises:
        InputError: A world or a setting is unknown or invalid.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 2}  # noqa: RUF012

    def __init__(
        self,
        worlds: int | str | Sequence[str | Path] = 12,
        *,
        sensors: Sequence[str] = ("rgb", "depth"),
        tasks: str | None = None,
        jobs: str | Sequence[str] = "point",
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise InputError(unknown("render_mode", str(render_mode), ["rgb_array"]))
        self.render_mode = render_mode
        self._protocol = validate(Protocol, {"image_size": 256, **settings}, "IndustryNav-v0")
        given = validate(_Arguments, {"sensors": sensors, "tasks": tasks, "jobs": jobs}, "IndustryNav-v0")
        self._sensors, self._has_invalid_depth = given.sensors, self._protocol.conditions.flaws_depth
        self._jobs, self._in_words = given.jobs, "point" not in given.jobs
        self._is_fresh = given.tasks == "fresh" if given.tasks else not is_benchmark(worlds)
        self._worlds = world_sources(worlds)
        self._loaded = lru_cache(_KEPT_WORLDS)(partial(_load, in_words=self._in_words))
        self._held = ExitStack()
        self._rollout: Rollout | None = None
        self.action_space = spaces.Discrete(len(ACTIONS))
        letters = instruction_letters(worlds) if self._in_words else None
        self.observation_space = observation_space(self._protocol.image_size, self._sensors, letters)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Arrays, Info]:
        """Start an episode, and return its first observation and `world`, `task` and `distance`.

        `options` may name a `world` and a `task`, or give `start` (x, y, yaw in degrees) and `goal` (x, y).
        Raises InputError for an unknown name, or for a place inside something.
        """
        super().reset(seed=seed)
        chosen = validate(ResetOptions, options or {}, "reset options")
        if chosen.world:
            world = _load(partial(find_any_world, chosen.world), self._in_words)
        else:
            world = self._loaded(self._pick(self._worlds))
        task = self._job_in_words(world, chosen) if self._in_words else self._task(world, chosen)
        run_seed, is_fresh = (
            int(self.np_random.integers(2**31)),
            task not in world.tasks and task.id != OWN_TASK,
        )
        episode = episode_of(world, task, 1, run_seed, self._protocol, is_checked=is_fresh)
        world = with_density(world, self._protocol.movers.density)
        self.close()
        renderer = self._held.enter_context(_renderers.showing(world))
        self._rollout = Rollout(episode, world, renderer, "rgb" in self._sensors or bool(self.render_mode))
        return self._observation(), {"world": world.name, "task": task.id, **self._distance()}

    def step(self, action: int | np.integer[Any]) -> tuple[Arrays, float, bool, bool, Info]:
        """Execute 0 (forward), 1 (left), 2 (right) or 3 (stop), and return Gymnasium's five values.

        Raises InputError for any other action, or if no episode is running.
        """
        is_number = isinstance(action, _INTEGER)  # The space's own check is slow.
        if not (0 <= action < len(ACTIONS) if is_number else self.action_space.contains(action)):
            raise InputError(f"An action is 0 (forward), 1 (left), 2 (right) or 3 (stop), not {action!r}.")
        rollout, before = self._current, self._distance().get("distance", 0.0)
        record = rollout.step(ACTIONS[int(action)])
        warning = rollout.reading.safety.warning
        contacts = record.truth.contacts if record.truth else ()
        collision = record.collision or any(contact.at_fault for contact in contacts)
        info: Info = {**self._distance(), "collision": collision, "warning": warning}
        info["contacts"] = len(contacts)
        reward = (before - info.get("distance", 0.0)) / rollout.episode.protocol.stride - STEP_PENALTY
        reward -= COLLISION_PENALTY * collision
        if record.truth and (breaches := record.truth.rule_violations) is not None:
            info["rule_violations"] = breaches
            reward -= BREACH_PENALTY * breaches
        if not (attempt := rollout.attempt):
            return self._observation(), reward, False, False, info
        success = bool(succeeded(attempt))
        metrics = {name: value for name, value in score_episode(attempt).items() if value is not None}
        info |= {"is_success": success, "metrics": metrics}
        terminated = success or attempt.ending.reason != "budget"
        return self._observation(), reward + SUCCESS_REWARD * success, terminated, not terminated, info

    def render(self) -> Rgb | None:
        return self._current.frame.rgb.copy() if self.render_mode else None

    def close(self) -> None:
        self._rollout = None
        self._held.close()

    def oracle_actions(self) -> list[int]:
        """The fewest actions that solve the current episode from its start, without contact.

        Raises InputError if there is no episode, or no such route.
        """
        episode = self._current.episode
        if episode.protocol.is_continuous:
            raise InputError(
                "The oracle's routes hold only in the preset paper, where a step has a fixed time."
            )
        world, rules = self._current.world, episode.protocol
        if episode.key:
            route = solve_job(world, rules, episode.start, episode.key, rules.max_steps, episode.seed)
        else:
            route = solve(world, rules, episode.start, episode.known_goal, episode.seed)
        if route is None:
            raise InputError(f"Task {episode.task} of {episode.world} has no route without contact.")
        return [ACTIONS.index(action) for action in (route if episode.protocol.stop_is_final else route[:-1])]

    @property
    def _current(self) -> Rollout:
        if self._rollout is None:
            raise InputError("The environment has no episode. Call reset first.")
        return self._rollout

    def _pick(self, choices: Sequence[Any]) -> Any:
        return choices[int(self.np_random.integers(len(choices)))]

    def _task(self, world: World, chosen: ResetOptions) -> Task:
        if chosen.start and chosen.goal:
            return own_task(chosen.start, chosen.goal)
        if named := re.fullmatch(rf"{PREFIX}([0-9]{{1,20}})", chosen.task or ""):
            tasks = self._fresh(world, int(named[1]))
        elif self._is_fresh and not (chosen.task or chosen.start or chosen.goal):
            tasks = self._fresh(world, int(self.np_random.integers(2**48))) or _stored(world)
        else:
            tasks = [task for task in _stored(world) if (chosen.task or task.id).lower() == task.id.lower()]
        if not tasks:
            raise InputError(unknown("task", str(chosen.task), [task.id for task in _stored(world)]))
        task: Task = self._pick(tasks)
        if not (chosen.start or chosen.goal):
            return task
        stored_start = (task.start.x, task.start.y, math.degrees(task.start.yaw))
        return own_task(chosen.start or stored_start, chosen.goal or task.goal)

    def _job_in_words(self, world: World, chosen: ResetOptions) -> Task:
        if chosen.start or chosen.goal:
            raise InputError("reset options: A job in words has its own start and goal. Leave them out.")
        offered = [task for task in world.tasks if task.kind in self._jobs]
        if not offered:
            raise InputError(f"{world.name} has no {self._jobs[0]} job. `industrynav world sign` says why.")
        if not (tasks := [task for task in offered if (chosen.task or task.id).lower() == task.id.lower()]):
            raise InputError(unknown("task", str(chosen.task), [task.id for task in offered]))
        task: Task = self._pick(tasks)
        return task

    def _fresh(self, world: World, number: int) -> list[Task]:
        """Empty if the world is too small."""
        task = fresh_task(with_density(world, self._protocol.movers.density), self._protocol, number)
        return [task] if task else []

    def _distance(self) -> dict[str, float]:
        """As a part of `info`. It would lead to the goal of a job in words, which therefore has none."""
        if self._in_words:
            return {}
        rollout = self._current
        return {"distance": rollout.reading.pose.distance_to(rollout.episode.known_goal)}

    def _observation(self) -> Arrays:
        rollout = self._current
        frame, episode = rollout.frame, rollout.episode
        observation: Arrays = {}
        if "rgb" in self._sensors:
            observation["rgb"] = frame.rgb.copy()
        if "depth" in self._sensors:
            depth = np.minimum(frame.depth, _FARTHEST)
            if self._has_invalid_depth:
                depth[np.isnan(depth)] = 0
            observation["depth"] = depth[..., None]
        # NumPy reads a plain tuple several times quicker than a named one.
        observation["pose"] = np.array((*frame.pose,), np.float32)
        if episode.instruction:
            observation["instruction"] = episode.instruction
            observation["stops_left"] = np.int64(episode.stops - rollout.stops)
        else:
            goal = episode.known_goal
            way = frame.pose.distance_to(goal), bearing(frame.pose, goal)
            observation["goal"] = np.array((*goal,), np.float32)
            observation["pointgoal"] = np.array(way, np.float32)
        return observation


def demonstrations(
    env: gymnasium.Env[Any, Any], episodes: int, *, seed: int | None = None
) -> Iterator[list[tuple[Any, int, float]]]:
    """Play episodes with the oracle, for imitation learning.

    Args:
        env: One `IndustryNav-v0` environment, inside any wrappers.
        episodes: How many to play.
        seed: For the first reset.

    Yields:
        For each episode, the (observation, action, reward) of every step.

    Raises:
        InputError: `env` is of another kind, or a task has no route without contact.
    """
    navigation = env.unwrapped
    if not isinstance(navigation, NavigationEnv):
        raise InputError("demonstrations needs one IndustryNav-v0 environment.")
    for index in range(validate(int, episodes, "episodes")):
        observation, _ = env.reset(seed=None if index else seed)
        steps = []
        for action in navigation.oracle_actions():
            following, reward, *_ = env.step(action)
            steps.append((observation, action, float(reward)))
            observation = following
        yield steps


def _stored(world: World) -> list[Task]:
    tasks = [task for task in world.tasks if task.kind == "point"]
    if not tasks:
        raise InputError(f"{world.name} has no tasks. Give the reset options start and goal.")
    return tasks


def _load(source: Callable[[], Path], in_words: bool) -> World:
    return shared_world(signed_world(source()) if in_words else source())
