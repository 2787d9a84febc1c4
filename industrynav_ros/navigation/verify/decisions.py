"""The decisions of a replayed episode: its planner's, where that is ours, or else the stored ones."""

from dataclasses import replace

from industrynav_ros.core.readings import Frame
from industrynav_ros.harness.session import Session
from industrynav_ros.models.credentials import DIGEST
from industrynav_ros.models.usage import Usage
from industrynav_ros.navigation.jobs import EpisodeJob
from industrynav_ros.navigation.payloads import ActionRequest, Answer
from industrynav_ros.navigation.planners.base import Planner, PlannerContext
from industrynav_ros.navigation.planners.registry import BUILT_IN, planner_class
from industrynav_ros.navigation.planners.runner import PlannerRunner
from industrynav_ros.navigation.planners.strategies.registry import STRATEGIES
from industrynav_ros.navigation.records import StepRecord
from industrynav_ros.navigation.sequence import GAVE_UP
from industrynav_ros.navigation.settings import Agent
from industrynav_ros.navigation.verify.differences import MismatchError
from industrynav_ros.navigation.verify.replies import MissingReplyError, ReplayedVlm, StoredReplies
from industrynav_ros.navigation.verify.stored import StoredEpisode
from industrynav_ros.world.model import World

REPEATABLE = frozenset(BUILT_IN) - {"human"}
"""The planners that are run again. No other name from a run folder is ever imported."""
_SIGHTLESS = ("oracle", "greedy", "blind", "random")


def _uses_depth(agent: Agent) -> bool:
    return agent.grounded or STRATEGIES[agent.strategy].uses_depth


class Decisions:
    def __init__(
        self, stored: StoredEpisode, session: Session[EpisodeJob], world: World, is_alike: bool
    ) -> None:
        row, episode = stored.row, session.job.episode
        self._stored, self._row, self._is_alike = stored, row, is_alike
        self._replies = StoredReplies(row, stored.folder, episode)
        planner: Planner | None = None
        if row.planner == "vlm":
            planner = ReplayedVlm(row, stored.folder, episode, self._replies)
        elif row.planner in REPEATABLE:
            kind = planner_class(row.planner)
            known, key = (world, episode.key) if kind.privileged else (None, None)
            planner = kind(PlannerContext(episode.protocol, row.agent, episode.seed, world=known, key=key))
        self._runner = PlannerRunner(session, planner) if planner else None

    def answer(self, request: ActionRequest, frame: Frame) -> Answer:
        record = self._stored.steps[request.step]
        if not self._runner:
            return self._recorded(record)
        excuse = self._excuse()
        try:
            answer = self._runner.answer(request, frame)
        except MissingReplyError:
            if not excuse:
                raise
        else:
            if answer.status == "outage":
                raise MismatchError(answer.error)
            is_same = answer.action == record.proposed
            if is_same and self._stored.is_of_first_release:
                return replace(answer, reasoning=record.reasoning)
            if not excuse or (is_same and (answer.reasoning == record.reasoning or self._row.agent.model)):
                return answer
        self._row.cannot_check(excuse)
        if self._row.planner == "vlm":
            has_other_text = _uses_depth(self._row.agent) and not self._is_alike
            # The request that failed may be a second try, whose last paragraph is a reminder.
            prompt = "" if has_other_text else self._replies.last_prompt.rsplit("\n\n", 1)[0]
            self._replies.require_reply_for(record, prompt, self._stored.is_of_first_release)
        else:
            self._runner = None  # It has lost the thread.
        return self._recorded(record)

    def _excuse(self) -> str:
        """What cannot be checked if the planner now decides otherwise. Empty if that is a difference."""
        row, agent = self._row, self._row.agent
        if row.planner != "vlm":
            if row.planner == "blind" and self._stored.is_of_first_release:
                return "That the decisions are those of blind, which searched otherwise in 0.1.0."
            if row.planner not in _SIGHTLESS and not self._is_alike:
                return f"That {row.planner} made the decisions, as it had another renderer or platform."
            return ""
        if (agent.image or agent.top_down or _uses_depth(agent)) and not self._is_alike:
            return "The pixels and options that the model was sent, which another renderer or platform drew."
        if DIGEST.search(str(agent.extra_body)):
            return "The pixels and options that the model was sent, since extra_body holds a hidden value."
        if self._stored.is_of_first_release:
            return "Some requests of 0.1.0, which read fewer replies, and asked again by other rules."
        return ""

    def _recorded(self, record: StepRecord) -> Answer:
        stored, rules = self._stored, self._row.protocol
        waited = min(record.thinking, self._replies.latency(record.step))
        has_asked = self._row.planner == "vlm" or bool(self._row.agent.model and record.thinking)
        usage = Usage(calls=int(has_asked), latency=waited if rules.latency else 0.0)
        is_last = record.step == len(stored.steps) - 1
        may_give_up = self._row.planner != "vlm" and is_last
        gives_up = bool(may_give_up and stored.ending and stored.ending.message.startswith(GAVE_UP))
        if record.proposed is None:
            return Answer("invalid", None, record.reasoning, usage=usage, gives_up=gives_up)
        return Answer("action", record.proposed, record.reasoning, usage=usage, gives_up=gives_up)
