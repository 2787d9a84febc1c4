"""An episode told step by step, for the player and the video."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from industrynav_ros.control.actions import Action, Cause
from industrynav_ros.core.pose import Pose
from industrynav_ros.models.journal import Line
from industrynav_ros.navigation.metrics import warned
from industrynav_ros.navigation.records import StepRecord
from industrynav_ros.navigation.results import EpisodeResult

_CAUSES = {
    Cause.VETO: "forward, vetoed by the shield",
    Cause.INVALID: "no action: the reply was unreadable",
    Cause.ARRIVAL: "stop on arrival",
}
_MOVING = {"agent": "the agent moved", "mover": "the other moved", "both": "both moved"}


@dataclass(frozen=True)
class Moment:
    """One step, at the pose where it was decided. The last moment is the end of the episode."""

    pose: Pose
    title: str
    deed: str
    reasoning: str = ""
    collision: bool = False
    warning: bool = False
    contacts: Sequence[str] = ()
    nearest: float | None = None
    calls: Sequence[Line] = ()


def tell(result: EpisodeResult) -> list[Moment]:
    steps, calls = result.folder.steps(), defaultdict(list)
    for call in result.folder.calls():
        calls[call.get("step")].append(call)
    pose = steps[-1].pose_after if steps else result.episode.start
    outcome = result.outcome if result.scores else f"not scored ({result.outcome})"
    end = Moment(pose, "End", outcome, result.ending.message, calls=calls[len(steps)])
    return [*(_moment(step, len(steps), calls[step.step]) for step in steps), end]


def deed(action: Action, cause: Cause) -> str:
    return _CAUSES.get(cause, action.replace("_", " "))


def _moment(step: StepRecord, count: int, calls: Sequence[Line]) -> Moment:
    return Moment(
        pose=step.pose,
        title=f"Step {step.step + 1} of {count}",
        deed=deed(step.action, step.cause) + (f", {step.result} ({step.stop})" if step.stop else ""),
        reasoning=step.reasoning,
        collision=step.collision,
        warning=warned(step),
        contacts=list(_contacts(step)),
        nearest=step.nearest,
        calls=calls,
    )


def _contacts(step: StepRecord) -> Iterator[str]:
    """One text for each contact."""
    if step.truth:
        for contact in step.truth.contacts:
            yield f"touched {contact.label.replace('_', ' ')} ({_MOVING[contact.moving]})"
        return
    if step.collision:
        yield "drove into something"
    yield from ["touched while it stood"] * (step.touches or 0)
