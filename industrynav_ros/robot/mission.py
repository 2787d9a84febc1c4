"""A robot's campaign. Each goal makes a new episode, so no motion is ever replayed."""

import json
import logging
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from industrynav_ros.control.actions import Action
from industrynav_ros.control.footprint import from_body, outline_of, to_body
from industrynav_ros.control.stops import Safety, Stop
from industrynav_ros.core.camera import Mount
from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.core.fields import Body
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.core.schema import to_data
from industrynav_ros.core.transforms import TransformTree
from industrynav_ros.harness.campaign import CaseEnding, Key, RowJobs
from industrynav_ros.harness.costs import Budget
from industrynav_ros.harness.manifest import WorldEntry, sha256
from industrynav_ros.navigation.jobs import EpisodeCampaign, EpisodeJob
from industrynav_ros.navigation.metrics import outcome_of
from industrynav_ros.navigation.payloads import Command
from industrynav_ros.navigation.plan import NavigationPlan
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.records import Ending, Episode
from industrynav_ros.navigation.results import write_results
from industrynav_ros.navigation.run_folder import ROBOT, NavigationManifest, NavigationRun
from industrynav_ros.navigation.suite import episode_seed
from industrynav_ros.robot.settings import Robot
from industrynav_ros.world.geometry import place

log = logging.getLogger(__name__)
STEPS_ARE_KEPT = "Every finished step is kept."
_OF_THE_DRIVING = {Stop.BUMPER, Stop.STALL, Stop.BLIND, Stop.CLIFF, Stop.WHEEL_DROP, Stop.ESTOP}


class Mission(EpisodeCampaign):
    def __init__(self, robot: Robot, plan: NavigationPlan, out: NavigationRun) -> None:
        self._robot, self._plan, self._row, self._run = robot, plan, plan.rows[0], out
        self._manifest = _manifest(robot, plan)
        self.begun: list[EpisodeJob] = []
        self._camera: Mount | None = None
        self._last = CaseEnding("arrival")
        if out.runs() not in ([], [out]) or (out.exists() and not out.manifest().robot):
            raise InputError(f"{out.path} holds another kind of run. Choose another --out.")
        self._run.check_resumable(self._manifest)
        budget = Budget(plan.settings.cost_limit, out.spent() if out.exists() else 0.0)
        super().__init__([RowJobs(self._row.label, self._row.agent, out, [])], budget)

    def note_camera(self, camera: Mount) -> None:
        self._camera = camera

    def camera(self) -> Mount | None:
        return self._camera

    def add(self, frame: str, start: Pose, goal: Point, localized: bool | None = None) -> EpisodeJob:
        with self._lock:
            task = next(f"g{n}" for n in count(1) if not self._is_taken(f"{ROBOT}-g{n}-r1"))
            seed = episode_seed(self._plan.settings.seed, ROBOT, task, 1)
            episode = Episode(
                *(ROBOT, task, 1, seed, start, goal, self._robot.protocol),
                frame=frame,
                camera=self._camera,
                localized=localized,
            )
            tasks = {f"{ROBOT}-{task}": {"start": tuple(start), "goal": tuple(goal)}}
            self._run.open(replace(self._manifest, tasks=tasks, episodes=(episode.id,)))
            self._run.keep_copies({}, self._row.prompt)
            job = self._plan.job(self._row, episode, self._run, self._run.world_file(ROBOT))
            job = replace(job, gap=self._robot.safety.gap)
            self.begun.append(job)
            self._begin(job)
            write_results(self._run, "running")
            return job

    def note_end(self, key: Key, ending: CaseEnding) -> None:
        super().note_end(key, ending)
        self._last, attempt = ending, self._run.episode(key[1]).attempt()
        write_results(self._run, "running")
        outcome = outcome_of(attempt) if attempt and ending.is_scored else "not scored"
        basis = ", by odometry alone" if attempt and attempt.episode.localized is False else ""
        log.info("%s: %s%s. %s", key[1], outcome, basis, ending.message)

    def collisions(self) -> list[tuple[str, Pose]]:
        """Where the robot has driven into something, with the frame. Earlier starts in this folder count."""
        attempts = self._run.attempts() if self._run.exists() else ()
        return [(a.episode.frame, step.pose_after) for a in attempts for step in a.steps if step.collision]

    def problem(self, out: Path) -> IndustryNavError | None:
        """Why the last episode was broken off. An InputError if the user must change something."""
        if self._last.is_scored and self._last.reason != "safety":
            return None
        advice = f" Start again with --out {out}, so that the robot keeps away from what it hit."
        message = self._last.message + (advice if self.collisions() else "")
        return (InputError if self._faults else IndustryNavError)(message)

    def close(self, reason: str) -> None:
        """Once the nodes are gone, end what they left running, so that the report shows how far it got."""
        for job in self.begun:
            if not job.store.ending():
                job.store.finish(job.episode, Ending("cut", reason))

    def _is_taken(self, episode_id: str) -> bool:
        listed = self._run.exists() and episode_id in self._run.manifest().episodes
        return listed or self._run.episode(episode_id).path.exists()


def ending_by(stop: Stop, has_steps: bool) -> Ending:
    """A crash or a person's intervention counts against the planner. A fault of the equipment does not."""
    return Ending(
        "safety" if has_steps and stop in _OF_THE_DRIVING else "cut", f"Stopped by {stop.explained()}"
    )


def node_lost(how: str) -> IndustryNavError:
    return IndustryNavError(f"Stopped by {Stop.NODE_LOST}: {how} {STEPS_ARE_KEPT}")


def _manifest(robot: Robot, plan: NavigationPlan) -> NavigationManifest:
    rules, plain = robot.protocol, plan.manifest(plan.rows[0].label)
    facts: dict[str, Any] = {
        "dry_run": robot.dry_run,
        "safety": to_data(robot.safety),
    }
    facts |= robot.drivers.model_dump(
        mode="json", exclude={"format": True, "base": {"hint"}, "camera": {"hint"}}
    )
    # These two stay out of the hash and of `footprint`, which remain as earlier releases stored them.
    base = facts["base"]
    scan, polygon = base.pop("scan"), base["footprint"].pop("polygon")
    site = WorldEntry(sha256(json.dumps(facts, sort_keys=True)), 0, rules.stride, rules.goal_radius)
    base["scan"], base["polygon"] = scan or {"topic": None}, polygon
    tags = (*plain.tags, *["dry run"] * robot.dry_run)
    return replace(plain, worlds={ROBOT: site}, tags=tags, robot=facts)


_BEARINGS = np.radians(np.arange(-75, 76, 15))
"""A bumper or a stall does not tell where the body touched, so all of its front counts. Its flanks do not,
which leaves the way back open."""


class ContactSites:
    """Virtual obstacles where the robot has collided. Its camera missed the real ones, and would again."""

    def __init__(self, protocol: Protocol, safety: Safety, footprint: Body | None = None) -> None:
        self._outline = outline_of(footprint or protocol.body)
        self._protocol, self._safety = protocol, safety
        self._points: list[Point] = []

    def add(self, pose: Pose, frame: str, home: str, tree: TransformTree) -> bool:
        """Add a collision at a pose in `frame`. False if TF does not link that to the episode's, `home`."""
        front = (Point(spot.real, spot.imag) for spot in from_body(pose, self._outline.edge(_BEARINGS)))
        placed = [point for touched in front if (point := tree.carry(touched, frame, home))]
        self._points += placed
        return bool(placed)

    def guard(self, command: Command, pose: Pose) -> Command:
        """The command, marked for the base to refuse if it would drive from `pose` at such a place."""
        points = to_body(pose, np.array([place(point) for point in self._points], complex))
        free = self._outline.free_travel(points, self._safety.side_gap)
        if command.action is Action.FORWARD and free < self._protocol.stride + self._safety.gap:
            return replace(command, stop=Stop.PAST_CONTACT)
        return command
