"""The episodes of a run: which tasks of which worlds, how often, and with which seeds."""

import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice, product
from pathlib import Path

from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.outputs import text_without_checksum
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.harness.manifest import sha256
from industrynav_ros.harness.run_folder import MAX_EPISODES
from industrynav_ros.harness.sampling import first, spread
from industrynav_ros.navigation.protocol import (
    SEARCH_BUDGETS,
    Protocol,
    budget_for,
    job_protocol,
    protocol_for,
)
from industrynav_ros.navigation.records import Episode
from industrynav_ros.navigation.run_folder import NavigationRun, task_of
from industrynav_ros.navigation.settings import SHIPPED, TaskChoice
from industrynav_ros.navigation.signed_worlds import SUFFIX, find_any_world, signed_world
from industrynav_ros.navigation.sim.check import has_own_rules, require_goal
from industrynav_ros.navigation.sim.job_proof import solve_job
from industrynav_ros.navigation.sim.proof import shortest_length, solve
from industrynav_ros.navigation.sim.simulator import Simulator
from industrynav_ros.navigation.suites import signed_suite_worlds, suite_worlds, world_name
from industrynav_ros.world.density import with_density
from industrynav_ros.world.file import build_task, build_world, read_world_file
from industrynav_ros.world.library import require_warehouse, shipped_worlds
from industrynav_ros.world.model import Task, World

OWN_TASK = "custom"
_LARGEST_PROOF = 1e6
"""Places times steps. A search of more would hold up a run's start, and only decides about a warning."""
_HAS_ITS_OWN = "It has jobs in words of its own, so none are made for it."
log = logging.getLogger(__name__)


class SuiteWorld:
    """A world file. Its scene is built only if one of its tasks is run."""

    def __init__(self, path: Path) -> None:
        self.path, self.file = path, require_warehouse(read_world_file(path))
        self.text = text_without_checksum(path)

    @cached_property
    def world(self) -> World:
        return build_world(self.file, str(self.path))

    @cached_property
    def signed(self) -> "SuiteWorld":
        """The world in which its jobs in words run."""
        return self if (path := signed_world(self.path, self.file)) == self.path else SuiteWorld(path)


@dataclass(frozen=True)
class Suite:
    episodes: Sequence[Episode]
    world_texts: dict[str, str]
    imported: dict[str, SuiteWorld] = field(default_factory=dict)
    """The worlds that have meshes beside them."""


def plan_suites(choice: TaskChoice, rules: Sequence[tuple[Protocol, int]], out: Path | None) -> list[Suite]:
    """The same tasks under each protocol and seed. A limit first takes those that `out` has begun."""
    if choice.start is not None and len(choice.worlds) != 1:
        raise InputError("A start and a goal belong to one world. Name it with --worlds.")
    sites = _sites(_world_files(choice))
    # Worlds that the user named are all checked. Of the suite's, a short run reads only what it needs.
    chosen = _chosen_tasks(list(sites) if choice.worlds else sites, choice)
    tasks = list(chain(*chosen)) if choice.limit is None else _sample(chosen, choice.limit, out)
    if min(len(tasks) * choice.repeats, choice.limit or math.inf) > MAX_EPISODES:
        raise InputError(f"That is past the limit of {MAX_EPISODES:,} episodes a row. Lower --repeats.")
    # With what was chosen, since a world may replace a default.
    keys = [(protocol, frozenset(protocol.model_fields_set), seed) for protocol, seed in rules]
    suites = {key: _suite_of(tasks, choice, key[0], key[2]) for key in dict.fromkeys(keys)}
    return [suites[key] for key in keys]


def _suite_of(
    tasks: list[tuple[SuiteWorld, Task]], choice: TaskChoice, protocol: Protocol, seed: int
) -> Suite:
    episodes = [
        episode_of(site.world, task, repeat, seed, protocol)
        for repeat, (site, task) in islice(product(range(1, choice.repeats + 1), tasks), choice.limit)
    ]
    if len({episode.id.lower() for episode in episodes}) < len(episodes):
        raise InputError("Two tasks give the same WORLD-TASK name, or nearly. Rename a world or a task.")
    if not protocol.is_continuous:
        _warn_of_lost_proofs(tasks, protocol)
    imported = {site.file.name: site for site, _ in tasks if site.file.meshes}
    return Suite(episodes, {site.file.name: site.text for site, _ in tasks}, imported)


def episode_seed(seed: int, world: str, task: str, repeat: int) -> int:
    """It never depends on what else is run, or in which order."""
    return int(sha256(f"{seed}/{world}/{task}/{repeat}")[:8], 16)


def _world_files(choice: TaskChoice) -> Iterable[Path]:
    """In an unseen suite, a world goes by its own name or by its layout's."""
    offered = suite_worlds(choice.suite)
    if not choice.worlds:
        return (file() for file in offered.values())
    if choice.suite == SHIPPED:
        return dict.fromkeys(map(find_any_world, choice.worlds))
    names, offered = [], offered | signed_suite_worlds(choice.suite)
    for given in choice.worlds:
        layout = given.lower().removesuffix(SUFFIX)
        in_suite = world_name(choice.suite, layout) + given.lower().removeprefix(layout)
        names.append(given.lower() if given.lower() in offered else in_suite)
        if names[-1] not in offered:
            raise InputError(f"{unknown('world', given, shipped_worlds())} An unseen suite takes no files.")
    return [offered[name]() for name in dict.fromkeys(names)]


def _sites(paths: Iterable[Path]) -> Iterator[SuiteWorld]:
    named: dict[str, Path] = {}
    for site in map(SuiteWorld, paths):
        if (other := named.setdefault(site.file.name, site.path)) != site.path:
            raise InputError(f"{other} and {site.path} both have the name {site.file.name!r}. Change one.")
        yield site


def _sample(
    by_world: Iterable[list[tuple[SuiteWorld, Task]]], limit: int, out: Path | None
) -> list[tuple[SuiteWorld, Task]]:
    """Tasks of as many worlds and grades as there is room for. Those that `out` has planned go first."""
    runs = NavigationRun(out).runs() if out else []
    begun = (task_of(name) for run in runs for name in run.manifest().episodes)
    tasks = spread(by_world, lambda pair: (pair[1].kind, pair[1].difficulty))
    return first(tasks, limit, begun, lambda pair: f"{pair[0].file.name}-{pair[1].id}")


def _chosen_tasks(sites: Iterable[SuiteWorld], choice: TaskChoice) -> Iterable[list[tuple[SuiteWorld, Task]]]:
    """A list for each world."""
    by_world = (_tasks_of(site, choice) for site in sites)
    if not choice.tasks:
        return by_world
    offered = list(by_world)
    names = {(site, task): {task.id, f"{site.file.name}-{task.id}"} for site, task in chain(*offered)}
    known = {name.lower() for both in names.values() for name in both}
    if wrong := [name for name in choice.tasks if name.lower() not in known]:
        raise InputError(unknown("task", wrong[0], {task.id for _, task in names}))
    wanted = {name.lower() for name in choice.tasks}
    return [[pair for pair in own if wanted & {name.lower() for name in names[pair]}] for own in offered]


def _tasks_of(site: SuiteWorld, choice: TaskChoice) -> list[tuple[SuiteWorld, Task]]:
    """Each with the world that it runs in."""
    if choice.start is not None and choice.goal is not None:
        return [(site, own_task(choice.start, choice.goal))]
    if "point" in choice.jobs and not site.file.tasks:
        raise InputError(
            f"{site.path} has no tasks. Give --start and --goal, or add some with `industrynav world check "
            "--new-tasks`."
        )
    homes = {kind: site if kind == "point" else site.signed for kind in choice.jobs}
    for kind, home in homes.items():
        if all(entry.kind != kind for entry in home.file.tasks):
            reason = "" if kind == "point" else f"{home.file.lacks.get(kind, _HAS_ITS_OWN)} "
            raise InputError(f"{site.path} has no {kind} job. {reason}Choose other --jobs.")
    worlds = dict.fromkeys(homes.values())
    return [(home, build_task(t)) for home in worlds for t in home.file.tasks if homes.get(t.kind) is home]


def own_task(start: Sequence[float], goal: Sequence[float]) -> Task:
    """`start` is x, y and yaw in degrees."""
    x, y, yaw_deg = start
    return Task(OWN_TASK, Pose(x, y, math.radians(yaw_deg)).rounded(), Point(*goal))


def episode_of(
    world: World, task: Task, repeat: int, run_seed: int, chosen: Protocol, is_checked: bool = False
) -> Episode:
    """Raises InputError if the task cannot start, unless it `is_checked` already under these rules."""
    protocol, seed = protocol_for(world, chosen), episode_seed(run_seed, world.name, task.id, repeat)
    if not is_checked:
        Simulator(with_density(world, protocol.movers.density), protocol).reset(task.start, seed)
        require_goal(world, protocol, task)
    length = task.optimal_length
    if task.key and task.instruction:
        # A search's shortest path depends on the rules of the site, and is known only from its proof.
        length = length if has_own_rules(world, protocol) and not protocol.is_continuous else None
        told = (world.name, task.id, repeat, seed, task.start, task.goal, job_protocol(protocol, task.kind))
        episode = Episode(*told, task.difficulty, length, instruction=task.instruction, job=task.kind)
        return replace(episode, places=len(task.key.destinations), key=task.key)
    if protocol.is_continuous:  # The shortest path of the four actions is no measure for a body that drives.
        length = None
    elif length is None or not has_own_rules(world, protocol):
        length = shortest_length(world, protocol, task.start, task.goal)
    return Episode(
        world.name, task.id, repeat, seed, task.start, task.goal, protocol, task.difficulty, length
    )


def _warn_of_lost_proofs(tasks: Sequence[tuple[SuiteWorld, Task]], chosen: Protocol) -> None:
    """A proof holds under the world's own rules. Frozen movers or another body need their own."""
    lost, unsought = [], 0
    for site, task in tasks:
        rules = protocol_for(site.world, chosen).model_copy(update={"max_steps": budget_for(chosen.stride)})
        if not task.optimal_steps or rules.movers.shuffled or has_own_rules(site.world, rules):
            continue
        west, south, east, north = site.world.bounds
        size = (east - west) * (north - south) / rules.stride**2 * rules.max_steps
        if size > _LARGEST_PROOF and rules.max_steps > Protocol().max_steps:
            unsought += 1
            continue
        world, start, key = with_density(site.world, rules.movers.density), task.start, task.key
        steps = rules.max_steps * SEARCH_BUDGETS.get(task.kind, 1)
        if not (solve_job(world, rules, start, key, steps) if key else solve(world, rules, start, task.goal)):
            lost.append(f"{site.file.name}-{task.id}")
    if lost:
        log.warning("Under these settings, no safe route to the goal was found for %s.", ", ".join(lost))
    if unsought:
        log.info("A stride of %g m is too short to prove %d of the tasks again.", chosen.stride, unsought)
