"""A planner that drives to one goal after another, with no run folder, and within a budget."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from industrynav_ros.control.actions import Action, Cause, Result
from industrynav_ros.control.intents import Intent, IntentStatus
from industrynav_ros.core.camera import Mount
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.json_files import parse_json
from industrynav_ros.core.pose import Pose
from industrynav_ros.core.readings import Frame
from industrynav_ros.harness.campaign import Note, RowJobs
from industrynav_ros.harness.costs import Budget
from industrynav_ros.harness.session import Backends, Session
from industrynav_ros.harness.settings import check_rows
from industrynav_ros.models.connect import check
from industrynav_ros.models.journal import Line
from industrynav_ros.navigation.drives import STILL
from industrynav_ros.navigation.intents import MAX_ACTION_TEXT, result_of
from industrynav_ros.navigation.jobs import EpisodeCampaign, EpisodeJob
from industrynav_ros.navigation.payloads import ActionRequest, Answer, Stamps
from industrynav_ros.navigation.plan import plan_rows
from industrynav_ros.navigation.planners.registry import EXTERNAL
from industrynav_ros.navigation.planners.runner import PlannerRunner
from industrynav_ros.navigation.records import Ending, Episode, PastStep
from industrynav_ros.navigation.run_folder import ROBOT, EpisodeFolder
from industrynav_ros.navigation.suite import episode_seed
from industrynav_ros.robot.alone.goals import PlacedGoal
from industrynav_ros.robot.alone.settings import PlannerParameters


@dataclass(frozen=True)
class Outcome:
    """What a base says of an action. Any message means that it is ready for the next."""

    result: Result = Result.DONE
    status: IntentStatus | None = None
    stamp: int | None = None


def read_outcome(text: str) -> Outcome:
    """A result's word, or JSON with any of `result`, `status` and `stamp`. What is neither means `done`."""
    fields: Any = {"result": text[:MAX_ACTION_TEXT].strip().lower()}
    with suppress(InputError):
        if isinstance(data := parse_json(text[:MAX_ACTION_TEXT], "action_result"), dict):
            fields = data
    drive = fields["drive"] if isinstance(fields.get("drive"), dict) else fields
    status = IntentStatus(drive["status"]) if drive.get("status") in list(IntentStatus) else None
    result = result_of(status) if status else Result.DONE
    if fields.get("result") in list(Result):
        result = Result(fields["result"])
    return Outcome(result, status, fields["stamp"] if isinstance(fields.get("stamp"), int) else None)


@dataclass(frozen=True)
class _Scratch:
    """A row that keeps nothing beyond the goal in hand."""

    path: Path

    def stored_calls(self) -> list[Line]:
        return []

    def note(self, kind: Note, value: str) -> None:
        """Tags are for a run's tables, and there are none."""


class Planning(EpisodeCampaign):
    """All goals share the cost limit. `folder` holds the model's journal while a goal is under way."""

    def __init__(self, settings: PlannerParameters, folder: Path) -> None:
        rules = settings.as_evaluation()
        (self.row,) = plan_rows(rules)
        if "privileged" in self.row.tags or self.row.agent.planner == EXTERNAL:
            raise InputError(f"Parameter planner: {self.row.label} works only in a run. Choose another.")
        check_rows([(self.row.label, self.row.agent)], settings.cost_limit)
        check(self.row.agent)
        self.protocol, self.backends = rules.protocol, Backends()
        self._seed, self._folder = settings.seed, folder
        row = RowJobs[EpisodeJob](self.row.label, self.row.agent, _Scratch(folder), [])
        super().__init__([row], Budget(settings.cost_limit))

    def pursue(self, goal: PlacedGoal, start: Pose, camera: Mount | None) -> "Pursuit":
        """Without a `camera`, the planner takes it to be where the benchmark's is."""
        seed = episode_seed(self._seed, ROBOT, goal.id, 1)
        episode = Episode(
            ROBOT, goal.id, 1, seed, start, goal.point, self.protocol, frame=goal.frame, camera=camera
        )
        job = EpisodeJob(
            row=self.row.label,
            id=episode.id,
            agent=self.row.agent,
            seed=seed,
            store=EpisodeFolder(self._folder / goal.id),
            episode=episode,
            world_file=self._folder / ROBOT,  # Only a privileged planner would read it.
        )
        with self._lock:
            self._begin(job)
        return Pursuit(Session(job, self, self.backends))


class Pursuit:
    """The decisions for one goal. Call `decide` and `close` from one thread, as a planner may expect."""

    def __init__(self, session: Session[EpisodeJob]) -> None:
        self._job, self._campaign, self._runner = session.job, session.campaign, PlannerRunner(session)
        self._last: PastStep | None = None
        self._began: float | None = None
        self.steps = 0
        """The decisions so far."""

    def decide(self, frame: Frame, stamps: Stamps, time: float) -> Answer:
        job, last, self._last = self._job, self._last, None
        self._began = time if self._began is None else self._began
        elapsed = max(time - self._began, 0.0) if job.episode.protocol.is_continuous else None
        request = ActionRequest(job.id, job.row, self.steps, stamps, job.episode.goal, last, elapsed)
        self.steps += 1
        return self._runner.answer(request, frame)

    def note(self, intent: Intent | None, before: Pose, after: Pose, outcome: Outcome | None) -> None:
        """Tell the planner what became of its last answer. Without an `outcome`, odometry tells."""
        if outcome is None:
            is_stuck = intent is Action.FORWARD and before.distance_to(after) < STILL
            status = IntentStatus.BLOCKED if is_stuck else IntentStatus.DRIVING
            outcome = Outcome(result_of(status), status)
        status = outcome.status or (
            IntentStatus.ARRIVED if outcome.result is Result.DONE else IntentStatus.BLOCKED
        )
        self._last = PastStep(
            step=self.steps - 1,
            pose=before,
            action=intent or Action.STOP,
            cause=Cause.PLANNER if intent else Cause.INVALID,
            result=outcome.result,
            status=status if self._job.episode.protocol.is_continuous else None,
        )

    def close(self) -> None:
        self._runner.close()
        self._campaign.note_end(self._job.key, Ending("cut"))
        shutil.rmtree(self._job.store.path, ignore_errors=True)
