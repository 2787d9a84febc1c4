"""A robot's campaign. Its episodes are not planned: each goal makes a new one, so nothing is ever replayed."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from industrynav_ros.core.camera import Mount
from industrynav_ros.core.drivers import Drivers
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.core.protocol import Protocol
from industrynav_ros.core.records import Ending, Episode
from industrynav_ros.core.robot_settings import RobotSettings
from industrynav_ros.core.schema import to_data
from industrynav_ros.runs.campaign import Campaign, Job, Progress
from industrynav_ros.runs.manifest import ROBOT, Manifest, WorldEntry, sha256
from industrynav_ros.runs.plan import Plan, spent_in
from industrynav_ros.runs.run_folder import RunFolder, find_runs
from industrynav_ros.runs.suite import episode_seed


@dataclass(frozen=True)
class Robot:
    """What every node of a robot's graph is told."""

    settings: RobotSettings
    drivers: Drivers
    protocol: Protocol


class Mission(Campaign):
    def __init__(self, robot: Robot, plan: Plan, out: Path, on_progress: Callable[[Progress], None]) -> None:
        self._robot, self._entrant, self._run = robot, plan.entrants[0], RunFolder(out)
        self._manifest = _manifest(robot, plan)
        self._camera: Mount | None = None
        self.last_ending: Ending | None = None
        if find_runs(out) not in ([], [self._run]) or (self._run.exists() and not self._run.manifest().robot):
            raise InputError(f"{out} holds another kind of run. Choose another --out.")
        self._run.check_resumable(self._manifest)
        super().__init__([], on_progress, robot.settings.cost_limit, spent_in(out))

    def note_camera(self, camera: Mount) -> None:
        self._camera = camera

    def camera(self) -> Mount | None:
        return self._camera

    def add(self, frame: str, start: Pose, goal: Point) -> Job:
        with self._lock:
            task = next(f"g{n}" for n in count(1) if not self._is_taken(f"{ROBOT}-g{n}-r1"))
            seed = episode_seed(self._robot.settings.seed, ROBOT, task, 1)
            episode = Episode(
                ROBOT, task, 1, seed, start, goal, self._robot.protocol, frame=frame, camera=self._camera
            )
            tasks = {f"{ROBOT}-{task}": {"start": tuple(start), "goal": tuple(goal)}}
            self._run.open(replace(self._manifest, tasks=tasks, episodes=(episode.id,)), {})
            job = Job(
                self._entrant.label, self._entrant.agent, episode, self._run, self._run.world_file(ROBOT)
            )
            self.jobs[job.key] = job
            return job

    def note_end(self, key: tuple[str, str], ending: Ending) -> None:
        self.last_ending = ending
        super().note_end(key, ending)

    def close(self, reason: str) -> None:
        """Once the nodes are gone, end what they left running, so that the report shows how far it got."""
        for job in self.jobs.values():
            if not job.folder.ending():
                job.folder.finish(job.episode, Ending("cut", reason))

    def _is_taken(self, episode_id: str) -> bool:
        listed = self._run.exists() and episode_id in self._run.manifest().episodes
        return listed or self._run.episode(episode_id).path.exists()


def _manifest(robot: Robot, plan: Plan) -> Manifest:
    settings, rules, plain = robot.settings, robot.protocol, plan.manifest(plan.entrants[0])
    facts = {"dry_run": settings.dry_run, "safety": to_data(settings.safety), **to_data(robot.drivers)}
    del facts["format"]
    site = WorldEntry(sha256(json.dumps(facts, sort_keys=True)), 0, rules.stride, rules.goal_radius)
    tags = (*plain.tags, *["dry run"] * settings.dry_run)
    return replace(plain, worlds={ROBOT: site}, tags=tags, robot=facts)
