"""The course of an episode. Every engine runs this one function, over its own wiring."""

import typing
from dataclasses import dataclass, replace

from industrynav_ros.control.actions import Action, Cause, Result
from industrynav_ros.control.stops import Stop
from industrynav_ros.core.pose import Pose
from industrynav_ros.models.usage import Usage
from industrynav_ros.navigation.jobs import EpisodeCampaign, EpisodeJob
from industrynav_ros.navigation.monitor import SafetyStatus
from industrynav_ros.navigation.payloads import ActionRequest, Actual, Answer, Command, Stamps
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.records import Drive, Ending, Episode, PastStep, StepRecord, Truth

GAVE_UP = "The planner gave up."
_INSTANT = 1e-6
_NEEDS_A_CONTROLLER = (
    "The planner answered with a waypoint or a pixel, and the preset paper has only the four actions. "
    "Set preset=industrial, in a new folder."
)


@dataclass(frozen=True)
class Reading:
    """How things stand after a reset or an action."""

    stamp: int
    pose: Pose
    safety: SafetyStatus
    result: Result = Result.DONE
    truth: Truth | None = None
    stop: Stop | None = None
    ending: Ending | None = None
    """Set if a robot cannot go on."""
    touches: int | None = None
    ended_by: Stop | None = None
    """The cause of that ending, which may have come after the action."""
    drive: Drive | None = None
    odometry: Pose | None = None
    """The pose that the planner was told, where that may not be the true one."""
    goes_on: bool = False
    """Whether a robot is still under way."""

    def corrected(self, actual: Actual | None, protocol: Protocol) -> "Reading":
        """With the truth in place of all that flawed senses gave. The shield keeps what it saw."""
        if not actual:
            return self
        safety = replace(self.safety, collision=self.result is Result.BLOCKED and not protocol.is_continuous)
        if protocol.monitor != "external":
            safety = replace(safety, warning=actual.warning, nearest=actual.nearest)
        return replace(self, pose=actual.pose, safety=safety, odometry=self.pose)

    @property
    def is_lost(self) -> bool:
        """Odometry has jumped, or the wheels may have spun, so a pose inside the goal is no arrival."""
        # That is how spinning wheels look to a sensor without noise.
        if self.ended_by in (Stop.STALE_DEPTH, Stop.STALE_SCAN):
            return True
        return not {self.stop, self.ended_by}.isdisjoint((Stop.ODOMETRY_JUMP, Stop.STALL))


class Rig(typing.Protocol):
    """A body, its sensors, a planner and a store, wired up for one episode. Each call waits for its end."""

    def reset(self) -> Reading: ...
    def ask(self, request: ActionRequest) -> Answer: ...
    def execute(self, command: Command) -> Reading: ...
    def store(self, record: StepRecord) -> None: ...
    def finish(self, ending: Ending) -> None: ...


def run_episode(job: EpisodeJob, rig: Rig, campaign: EpisodeCampaign) -> None:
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
        stop=after.stop,
        touches=after.touches,
        drive=after.drive,
    )


def closing_stop(episode: Episode, step: int, pose: Pose) -> Command | None:
    """The step that arrival adds, without asking the planner."""
    arrived = episode.has_arrived(pose) and not episode.protocol.stop_is_final
    return Command(step, None, Action.STOP, Cause.ARRIVAL) if arrived else None


def ending_after(episode: Episode, command: Command, elapsed: float = 0.0, stops: int = 0) -> Ending | None:
    """`elapsed` is the continuous time since the episode began. `stops` counts the planner's earlier ones."""
    if command.cause is Cause.ARRIVAL:
        return Ending("arrival")
    if episode.protocol.stop_is_final and command.proposed is Action.STOP and stops + 1 >= episode.stops:
        return Ending("stop")
    if command.step + 1 >= episode.protocol.max_steps:
        return Ending("budget")
    return Ending("budget") if episode.protocol.time_limit - elapsed < _INSTANT else None


def _run_steps(job: EpisodeJob, rig: Rig, campaign: EpisodeCampaign) -> Ending:
    episode, reading = job.episode, rig.reset()
    last: PastStep | None = None
    elapsed, stops, given_up = 0.0, 0, None
    while True:
        step = last.step + 1 if last else 0
        command, reasoning = closing_stop(episode, step, reading.pose), ""
        if reading.ending and (command is None or reading.is_lost):
            return reading.ending
        if command is None:
            answer = _ask(job, rig, campaign, _request(job, step, reading, last, elapsed, stops))
            if isinstance(answer, Ending):
                return _abort(job, rig, step, reading, answer) if reading.goes_on else answer
            command, reasoning = _command(job, step, answer, reading.safety), answer.reasoning
            given_up = Ending("stop", f"{GAVE_UP} {reasoning}".strip()) if answer.gives_up else None
        before, reading = reading, rig.execute(command)
        rig.store(record_step(command, before, reading, reasoning))
        campaign.note_step(job.key, step)
        elapsed += reading.drive.duration if reading.drive else 0.0
        if command.cause is Cause.ARRIVAL and not (reading.truth or episode.has_arrived(reading.pose)):
            command = replace(command, cause=Cause.PLANNER)  # A robot has come to rest outside, and goes on.
        if ending := given_up or ending_after(episode, command, elapsed, stops):
            return _final_ending(episode, ending, reading)
        stops += command.proposed is Action.STOP
        status = reading.drive.status if reading.drive else None
        told = before.odometry or before.pose
        last = PastStep(step, told, command.action, command.cause, reading.result, status)


def _abort(job: EpisodeJob, rig: Rig, step: int, before: Reading, ending: Ending) -> Ending:
    """A robot has driven on while its planner failed. One more step stores what it met meanwhile."""
    command = Command(step, None, Action.STOP, Cause.ABORT)
    after = rig.execute(command)
    rig.store(record_step(command, before, after, ""))
    return _final_ending(job.episode, ending, after)


def _final_ending(episode: Episode, ending: Ending, last: Reading) -> Ending:
    """A safety stop in the last step is named, unless the robot has arrived all the same."""
    if last.ending is None:
        return ending
    is_stopped_short = last.ending.reason == "safety" and not episode.has_arrived(last.pose)
    return last.ending if last.is_lost or is_stopped_short else ending


def _request(
    job: EpisodeJob, step: int, reading: Reading, last: PastStep | None, elapsed: float, stops: int
) -> ActionRequest:
    episode, stamps = job.episode, Stamps(reading.stamp, reading.stamp, reading.stamp)
    time = round(elapsed, 6) if episode.protocol.is_continuous else None
    request = ActionRequest(
        episode.id, job.row, step, stamps, episode.as_told().goal, last, time, reading.drive
    )
    if not episode.instruction:
        return request
    return replace(request, instruction=episode.instruction, stops_left=episode.stops - stops)


def _ask(job: EpisodeJob, rig: Rig, campaign: EpisodeCampaign, request: ActionRequest) -> Answer | Ending:
    if reason := campaign.reason_to_halt(job.key):
        return Ending("cut", reason)
    answer = rig.ask(request)
    if not (isinstance(answer.action, Action | None) or job.episode.protocol.is_continuous):
        answer = Answer("outage", error=_NEEDS_A_CONTROLLER, lasting=True)
    if answer.status != "outage":
        return answer
    if answer.lasting:
        campaign.stop_row(job.key, answer.error)
    elif reason := campaign.reason_to_halt(job.key):
        return Ending("cut", reason)
    return Ending("outage", answer.error)


def _command(job: EpisodeJob, step: int, answer: Answer, safety: SafetyStatus) -> Command:
    thinking = _thinking(job.episode.protocol, answer.usage)
    if answer.action is None:
        return Command(step, None, Action.STOP, Cause.INVALID, thinking)
    if job.agent.shield and answer.action is Action.FORWARD and not safety.corridor_clear:
        return Command(step, answer.action, Action.STOP, Cause.VETO, thinking)
    return Command(step, answer.action, answer.action, Cause.PLANNER, thinking)


def _thinking(protocol: Protocol, usage: Usage) -> float:
    """The world time that a decision takes."""
    if protocol.latency:
        # A replayed reply carries its stored latency, so a resumed run moves the world on by the same time.
        return round(usage.latency, 3)
    return protocol.thinking_time if protocol.is_continuous and usage.calls else 0.0
