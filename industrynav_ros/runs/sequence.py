"""The course of an episode. Every engine runs this one function, over its own wiring."""

import typing
from dataclasses import dataclass

from industrynav_ros.core.actions import Action, Cause, Result
from industrynav_ros.core.observation import PastStep
from industrynav_ros.core.pose import Pose
from industrynav_ros.core.records import Ending, StepRecord
from industrynav_ros.core.truth import Truth
from industrynav_ros.perception.monitor import SafetyStatus
from industrynav_ros.runs.campaign import Campaign, Job
from industrynav_ros.runs.wire.payloads import Answer, Command, Request, Stamps


@dataclass(frozen=True)
class Reading:
    """How things stand after a reset or an action."""

    stamp: int
    pose: Pose
    safety: SafetyStatus
    result: Result = Result.DONE
    truth: Truth | None = None


class Rig(typing.Protocol):
    """A body, its sensors, a planner and a store, wired up for one episode. Each call waits for its end."""

    def reset(self) -> Reading: ...
    def ask(self, request: Request) -> Answer: ...
    def execute(self, command: Command) -> Reading: ...
    def store(self, record: StepRecord) -> None: ...
    def finish(self, ending: Ending) -> None: ...


def run_episode(job: Job, rig: Rig, campaign: Campaign) -> None:
    campaign.note_start(job.key)
    ending = _run_steps(job, rig, campaign)
    rig.finish(ending)
    campaign.note_end(job.key, ending)


def record_step(command: Command, before: Reading, after: Reading, reasoning: str) -> StepRecord:
    return StepRecord(
        step=command.step,
        action=command.action,
        proposed=command.proposed,
        cause=command.cause,
        result=after.result,
        pose=before.pose,
        pose_after=after.pose,
        collision=after.safety.collision,
        warning=before.safety.warning,
        nearest=before.safety.nearest,
        thinking=command.thinking,
        reasoning=reasoning,
        truth=after.truth,
    )


def _run_steps(job: Job, rig: Rig, campaign: Campaign) -> Ending:
    episode, last = job.episode, None
    reading = rig.reset()
    for step in range(episode.protocol.max_steps):
        if episode.has_arrived(reading.pose) and not episode.protocol.stop_is_final:
            _take_step(rig, Command(step, None, Action.STOP, Cause.ARRIVAL), reading, "")
            return Ending("arrival")
        if reason := campaign.reason_to_halt(job.key):
            return Ending("cut", reason)
        stamps = Stamps(reading.stamp, reading.stamp, reading.stamp)
        answer = rig.ask(Request(episode.id, job.row, step, stamps, episode.goal, last))
        if answer.status == "outage":
            if answer.lasting:
                campaign.stop_row(job.key, answer.error)
            return Ending("outage", answer.error)
        command = _command(job, step, answer, reading.safety)
        reading, last = _take_step(rig, command, reading, answer.reasoning)
        campaign.note_step(job.key, step)
        if episode.protocol.stop_is_final and command.proposed is Action.STOP:
            return Ending("stop")
    return Ending("budget")


def _command(job: Job, step: int, answer: Answer, safety: SafetyStatus) -> Command:
    # A replayed reply carries its stored latency, so a resumed run moves the world on by the same time.
    thinking = round(answer.usage.latency, 3) if job.episode.protocol.latency else 0.0
    if answer.action is None:
        return Command(step, None, Action.STOP, Cause.INVALID, thinking)
    if job.agent.shield and answer.action is Action.FORWARD and not safety.corridor_clear:
        return Command(step, answer.action, Action.STOP, Cause.VETO, thinking)
    return Command(step, answer.action, answer.action, Cause.PLANNER, thinking)


def _take_step(rig: Rig, command: Command, before: Reading, reasoning: str) -> tuple[Reading, PastStep]:
    after = rig.execute(command)
    rig.store(record_step(command, before, after, reasoning))
    return after, PastStep(command.step, before.pose, command.action, command.cause, after.result)
